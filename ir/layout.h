// What a row of the op table says about an op's operands, results and attributes.
#ifndef IR_LAYOUT_H
#define IR_LAYOUT_H

#include "ir/ir.h"

typedef enum {
    IR_FIELD_FLAG,   // a bool, kept in the op's flags
    IR_FIELD_CHOICE, // one of `words`
    IR_FIELD_SCOPE,  // a choice that a weak access lacks
    IR_FIELD_AXIS,
    IR_FIELD_NUMBER, // an int64_t
    IR_FIELD_HINTS,
    IR_FIELD_IN_BOUNDS,
    IR_FIELD_TEXT,
    IR_FIELD_ASSUMPTION,
    IR_FIELD_CONSTANT,
    IR_FIELD_PERMUTATION,
    IR_FIELD_IDENTITIES,
    IR_FIELD_TENSOR,
} ir_field_kind;

// One attribute.
typedef struct ir_field {
    ir_field_kind kind;
    size_t offset; // in ir_attributes
    // A choice with a name prints as name<word>, and not at all when it is the `usual` one.
    const char *name;
    const char *const *words;
    unsigned allowed; // a bit for each word
    int usual;
    int since; // the version that brought it
} ir_field;

#define IR_EACH_FIELD(field, code)                                                                 \
    for (const ir_field *const *next = ir_op_table[code].fields, *field; (field = *next); next++)

static inline uint8_t ir_field_byte(const ir_field *field, const ir_attributes *attributes) {
    return ((const uint8_t *)attributes)[field->offset];
}

static inline int64_t ir_field_number(const ir_field *field, const ir_attributes *attributes) {
    return *(const int64_t *)((const char *)attributes + field->offset);
}

static inline bool ir_field_allows(const ir_field *field, unsigned choice) {
    return choice < 32 && field->allowed >> choice & 1;
}

// False for a flag, scope or hints that the op goes without.
bool ir_field_is_present(const ir_field *field, const ir_attributes *attributes);

// A run of operands or results that one letter of the table describes.
typedef struct {
    char letter;
    bool is_optional, is_variadic;
    int count; // once fitted to an op; an absent value is not counted
    ir_value *const *values;
} ir_group;

typedef struct {
    ir_group items[5];
    int count, optional_count, variadic_count;
} ir_groups;

typedef struct {
    ir_groups operands, results;
    int region_count;
} ir_layout;

void ir_layout_read(ir_opcode code, ir_layout *layout);
int ir_region_count(ir_opcode code);
// The layout with the op's values shared out. False, with some left out, if their number is wrong.
bool ir_layout_fit(const ir_op *op, ir_layout *layout);
// The indices of a view access.
const ir_group *ir_layout_indices(const ir_layout *layout);

int ir_dynamic_count(const int64_t *numbers, int count);
// How many bits an element's encoding has: 19 for tf32.
int ir_encoded_bits(const ir_type *type);
// How far the IR holds those bits to the left: 13 for tf32.
int ir_encoded_shift(const ir_type *type);

#endif
