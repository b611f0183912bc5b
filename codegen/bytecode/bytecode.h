// Tile IR bytecode: low-level functions to bytes, and back.
#ifndef CODEGEN_BYTECODE_BYTECODE_H
#define CODEGEN_BYTECODE_BYTECODE_H

#include "ir/print.h"

enum { BYTECODE_MAX_BYTES = 64 << 20 };

typedef VECTOR(ir_function *) bytecode_functions;

typedef struct {
    const uint8_t *data;
    size_t size;
} bytecode_bytes;

typedef struct {
    int architecture; // that the hints are for: 90 for sm_90, or 0 for any
    bool lines;       // without them, the bytes do not depend on any location
} bytecode_options;

// Writes version 13.4, in `memory`. Equal functions give equal bytes.
bytecode_bytes bytecode_write(arena *memory, ir_function *const *functions, int count,
                              const bytecode_options *options);

// The same in steps, so that each function can be freed once it is added. Their types must last.
typedef struct bytecode_writer bytecode_writer;
bytecode_writer *bytecode_begin(arena *memory, const bytecode_options *options);
void bytecode_add(bytecode_writer *state, const ir_function *function);
bytecode_bytes bytecode_finish(arena *memory, bytecode_writer *state);

typedef struct {
    bytecode_functions functions;  // verified; they live in the context's arena
    bytecode_options options;      // those that write it again
    const ir_target_hints **hints; // each function's, for every target; it holds the first itself
    int version;                   // 4 for 13.4
} bytecode_module;

// Reads versions 13.3 to 13.5, and keeps no pointer into `data`. Gives NULL, or what is wrong with
// the bytes, in the context's arena.
const char *bytecode_read(ir_context *context, const void *data, size_t size,
                          bytecode_module *module);
// The same, but lets through the foreign types of ir/type.h, which can only be printed.
const char *bytecode_read_to_print(ir_context *context, const void *data, size_t size,
                                   bytecode_module *module);

#endif
