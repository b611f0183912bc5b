// What an expression can be. The front end interprets the syntax tree: numbers become IR values,
// and all else (views, types, helpers) exists only while compiling.
#ifndef SEMA_VALUE_H
#define SEMA_VALUE_H

#include "ir/view.h"
#include "parser/ast.h"

typedef struct {
    const char *name;
    scalar_type scalar;
    bool is_unsigned;
    bool is_storage_only;
    int field_bits; // for the types that only packed tensors hold
} sema_element;

extern const sema_element sema_bool, sema_i8, sema_u8, sema_i32, sema_u32, sema_i64, sema_u64,
    sema_f16, sema_f32, sema_f64;

typedef struct {
    const char *name;
    const sema_element *element;
} sema_type_name;

// Ends with a zeroed entry.
extern const sema_type_name sema_type_names[];

typedef enum {
    SEMA_ERROR, // already reported; whatever uses it is an error too, in silence
    SEMA_VOID,
    SEMA_NUMBER, // a scalar or a tile
    SEMA_VIEW,
    SEMA_ELEMENTS, // a view under index tiles that broadcast together, for gather and scatter
    SEMA_PARTITION,
    SEMA_CHUNKS,
    SEMA_CHUNK,
    SEMA_NEW_AXIS,
    SEMA_TYPE,
    SEMA_LIST,
    SEMA_STRING,
    SEMA_HELPER,
    SEMA_BUILTIN,
} sema_kind;

typedef struct {
    const ir_view *stages;
    const char *read_only; // why it cannot be written, as "cause\nhint"; NULL if it can
    union {
        struct { // SEMA_ELEMENTS; in a view's body, the rest may follow in another subscript
            int index_count;
            ir_value *indices[IR_MAX_TENSOR_RANK];
            ir_shape shape;
        };
        struct { // SEMA_PARTITION
            ir_value *sizes[IR_MAX_TENSOR_RANK], *steps[IR_MAX_TENSOR_RANK];
        };
    };
} sema_view;

// SEMA_CHUNKS has no start. The values are i64, and the element is that of the positions.
typedef struct {
    ir_value *start, *count;
    int64_t length;
} sema_chunk;

typedef struct sema_value {
    sema_kind kind;
    bool is_constant;   // a scalar that the language knows, not merely one that folded
    bool is_literal;    // it takes the type of the other operand
    bool is_complement; // it is ~ of a bool, which is never zero
    const sema_element *element;
    source_span span;
    union {
        double exact; // of a float literal: `ir` holds it as an f32
        int count;    // of a list's items
    };
    union {
        ir_value *ir;
        const sema_view *view;
        const sema_chunk *chunk;
        const ir_shape *shape; // of a type
        const struct sema_value *items;
        const char *text;
        const ast_node *helper;
        const struct sema_builtin *builtin;
    };
} sema_value;

#define SEMA_FAILED ((sema_value){.kind = SEMA_ERROR})
#define SEMA_NOTHING ((sema_value){.kind = SEMA_VOID})

static inline sema_value sema_number_of(const sema_element *element, ir_value *ir,
                                        source_span span) {
    return (sema_value){.kind = SEMA_NUMBER, .element = element, .span = span, .ir = ir};
}

static inline const ir_shape *sema_shape(sema_value number) {
    return &number.ir->type->shape;
}

static inline bool sema_is_tile(sema_value value) {
    return value.kind == SEMA_NUMBER && sema_shape(value)->rank > 0;
}

static inline bool sema_is_float(const sema_element *element) {
    return scalar_is_float(element->scalar);
}

static inline bool sema_is_power_of_two(int64_t number) {
    return number > 0 && !(number & (number - 1));
}

// NULL for a name that is not a built-in type's.
const sema_element *sema_element_named(const char *name);
// For messages: "[64, 32]", and "f32[64, 32]" or "a view of f32".
const char *sema_describe_shape(arena *memory, const ir_shape *shape);
const char *sema_describe(arena *memory, sema_value value);
// A constant's value: "128", "true" or "0.5".
const char *sema_describe_constant(arena *memory, sema_value constant);
// The value of a number whose lanes are all one constant.
__int128 sema_integer_value(sema_value constant);
double sema_real_value(sema_value constant);

#endif
