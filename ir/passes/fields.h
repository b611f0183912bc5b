// Fields of 32-bit words, and atomics that the hardware lacks: what packed tensors and narrow
// atomics share.
#ifndef IR_PASSES_FIELDS_H
#define IR_PASSES_FIELDS_H

#include "ir/build.h"

typedef struct {
    ir_value *shift; // i32: the place of each lane's field in its word
    int bits;
    bool is_signed;
} word_field;

// Field number `position`, an i64, of a line of words. Sets `index` to the number of its word.
word_field field_at(ir_builder *builder, ir_value *position, int bits, bool is_signed,
                    ir_value **index);
// The field's value, extended to an i32.
ir_value *field_extract(ir_builder *builder, const word_field *field, ir_value *word);
// A word with the low bits of the integer `value` in the field, and zeros elsewhere.
ir_value *field_place(ir_builder *builder, const word_field *field, ir_value *value);
// A word with ones in the field.
ir_value *field_ones(ir_builder *builder, const word_field *field);
// The bits of `x` where `ones` is set, and of `y` elsewhere.
ir_value *bits_select(ir_builder *builder, ir_value *ones, ir_value *x, ir_value *y);

// These do a ctile.update and give the old values. `update` has its operands and attributes.
// On the bits of a float, by compare-and-swap.
ir_value *atomic_by_swapping(ir_builder *builder, const ir_access *update);
// On a field. The tensor holds words, and the operands and result have the field's own type.
ir_value *atomic_on_field(ir_builder *builder, const ir_access *update, const word_field *field);
// Replaces the bits `ones` of each word with update->value, in one step.
void atomic_replace_bits(ir_builder *builder, const ir_access *update, ir_value *ones);
// One of the hardware's own.
ir_value *atomic_apply(ir_builder *builder, const ir_access *update, ir_atomic operation,
                       ir_value *operand);

#endif
