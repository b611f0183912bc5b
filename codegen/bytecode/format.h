// The byte format. A bare name is an LEB128 varint, `signed` one in zigzag form, and uN is N
// little-endian bits. A string, type, constant or place is an index into its table.
//
//   file      magic, u8 major, u8 minor, u16 tag, section..., u8 0
//   section   u8 id, size, [alignment and padding, if id has SECTION_IS_ALIGNED], bytes
//   table     count, padding, an offset for each entry, the entries' bytes
//   functions count, function...
//   function  string, type, u8 flags, 1 + its place list or 0, [hints], [13.5: argument
//             attributes], size, op...
//   op        opcode, [result count], type..., [flags], attributes, operands, [count, region...]
//   region    block count (0 or 1), argument count, type..., op count, op...
//   debug     count, padding, u32 start of each place list, count, padding, u64 places
//             (a function's own, then one an op; from 1, with 0 for none), table
//
// An op's results are counted if anything of it is variadic. Its flags have a bit for each flag or
// optional attribute, then for each optional operand. An operand is a number that values take in
// order, and give back at the end of their region. A lone variadic group is counted with the other
// operands; beside an optional or a second variadic, it has a count of its own.
#ifndef CODEGEN_BYTECODE_FORMAT_H
#define CODEGEN_BYTECODE_FORMAT_H

#include "codegen/bytecode/bytecode.h"
#include "ir/layout.h"

#define BYTECODE_MAGIC "\x7fTileIR"

enum { MAJOR_VERSION = 13, OLDEST_VERSION = 3, WRITTEN_VERSION = 4, NEWEST_VERSION = 5 };
enum { PADDING_BYTE = 0xcb };
enum { FUNCTION_IS_ENTRY = 2, FUNCTION_HAS_HINTS = 4 };

enum {
    SECTION_END,
    SECTION_STRINGS,
    SECTION_FUNCTIONS,
    SECTION_DEBUG,
    SECTION_CONSTANTS,
    SECTION_TYPES,
    SECTION_GLOBALS,
    SECTION_PRODUCER,
    SECTION_COUNT,
    SECTION_IS_ALIGNED = 0x80,
};

// The tags below these are scalar_type's. A list is a count and fixed-width numbers.
enum {
    TYPE_POINTER = 12,   // [13.4: flags], element, [u8 reach]
    TYPE_TILE,           // element, i64 sizes
    TYPE_TENSOR_VIEW,    // [13.4: flags], element, i64 sizes, i64 strides, [u8 reach]
    TYPE_PARTITION_VIEW, // flags, i32 sizes, tensor view, i32 axes, [u8 padding]
    TYPE_FUNCTION,       // count, parameter..., count, result...
    TYPE_TOKEN,
    TYPE_F8E8M0,
    TYPE_F4E2M1,
    TYPE_GATHER_VIEW,  // flags, i32 sizes, tensor view, sparse axis, [u8 padding]
    TYPE_STRIDED_VIEW, // flags, i32 sizes, i32 steps, tensor view, i32 axes, [u8 padding]
    TYPE_I4,
    TYPE_F8E5M3 = 130,
};

enum {
    ATTRIBUTE_INTEGER = 1,   // element, value
    ATTRIBUTE_FLOAT,         // element, u8 bits if they fit, else signed bits
    ATTRIBUTE_BOOL,          // u8
    ATTRIBUTE_ARRAY = 6,     // count, attribute...
    ATTRIBUTE_DIVISIBLE = 8, // divisor, u8 presence, [signed every], [signed along]
    ATTRIBUTE_SAME_ELEMENTS,
    ATTRIBUTE_DICTIONARY, // count, (string, attribute)...
    ATTRIBUTE_HINTS,      // a dictionary of targets, each with a dictionary
    ATTRIBUTE_BOUNDED,    // u8 presence, [signed low], [signed high]
};

enum {
    DEBUG_UNKNOWN,
    DEBUG_COMPILE_UNIT, // file
    DEBUG_FILE,         // name, folder
    DEBUG_LOCATION = 4, // scope, file name, line, column
    DEBUG_SUBPROGRAM,   // file, line, name, linkage name, compile unit, line
    DEBUG_CALL_SITE,    // callee, caller
};

typedef enum { HINT_NO_TMA, HINT_LATENCY, HINT_CTAS, HINT_WARPS, HINT_OCCUPANCY, HINT_COUNT } hint;

static inline const char *hint_name(hint key) {
    static const char *const names[HINT_COUNT] = {"allow_tma", "latency", "num_cta_in_cga",
                                                  "num_worker_warps_per_cta", "occupancy"};
    return names[key];
}

static inline bool counts_results(const ir_layout *layout) {
    return layout->operands.variadic_count || layout->results.variadic_count;
}

static inline bool counts_operands_together(const ir_layout *layout) {
    return layout->operands.variadic_count == 1 && !layout->operands.optional_count;
}

static inline bool takes_a_flag(const ir_field *field, int version) {
    return field->since <= version &&
           (field->kind == IR_FIELD_FLAG || field->kind == IR_FIELD_SCOPE ||
            field->kind == IR_FIELD_HINTS);
}

// A dense constant holds one lane, or all of them. Several i1 lanes are packed a bit each.
static inline int lane_bytes(const ir_type *type) {
    return (ir_encoded_bits(type) + 7) / 8;
}

#endif
