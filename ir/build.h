// Builds ops at the end of a block. Pure ops are folded, and merged with an equal op that is
// already in scope, so the value returned may be an old one.
#ifndef IR_BUILD_H
#define IR_BUILD_H

#include "ir/kernel.h"

typedef struct {
    ir_block *block;
    const ir_location *location; // given to each new op
} ir_builder;

static inline ir_context *ir_builder_context(const ir_builder *builder) {
    return builder->block->function->context;
}

// An op as given, with no results yet: for effects, regions and terminators.
ir_op *ir_build_op(ir_builder *builder, ir_opcode code, ir_value *const *operands, int count,
                   const ir_attributes *attributes);
// Any op with one result and no regions. `attributes` may be NULL.
ir_value *ir_build(ir_builder *builder, ir_opcode code, const ir_type *type,
                   ir_value *const *operands, int count, const ir_attributes *attributes);

ir_value *ir_constant(ir_builder *builder, const ir_type *type, uint64_t bits);
ir_value *ir_integer(ir_builder *builder, scalar_type element, int64_t number);
ir_value *ir_float(ir_builder *builder, scalar_type element, double number);
ir_value *ir_bool(ir_builder *builder, bool truth);
// 0, 1, 2... along one axis of a tile of `rank` axes; the others have length 1.
ir_value *ir_lanes(ir_builder *builder, scalar_type element, int rank, int axis, int64_t length);

// The op for `operation` on this element type, with exact rounding. The operands share an element
// type and broadcast together; `y` is NULL for one operand.
ir_value *ir_apply(ir_builder *builder, scalar_op operation, bool is_signed, ir_value *x,
                   ir_value *y);
// ir_apply on the source's unsigned operands, whose overflow the host allows in a header.
ir_value *ir_apply_wrapping(ir_builder *builder, scalar_op operation, ir_value *x, ir_value *y);
// ir_apply on signed or float operands; ir_binary_with takes an integer constant for `y`.
ir_value *ir_binary(ir_builder *builder, scalar_op operation, ir_value *x, ir_value *y);
ir_value *ir_binary_with(ir_builder *builder, scalar_op operation, ir_value *x, int64_t y);
ir_value *ir_not(ir_builder *builder, ir_value *condition);
ir_value *ir_select(ir_builder *builder, ir_value *condition, ir_value *x, ir_value *y);
// As scalar_convert. To an i1 it keeps the low bit, so compare with zero to make a bool.
ir_value *ir_convert(ir_builder *builder, ir_value *x, scalar_type to, bool is_signed);
ir_value *ir_bitcast(ir_builder *builder, ir_value *x, scalar_type to);
// Tell later passes and tileiras a fact about an integer or a pointer, through the value returned.
ir_value *ir_assume_divisible(ir_builder *builder, ir_value *x, int64_t power_of_two);
ir_value *ir_assume_bounded(ir_builder *builder, ir_value *x, int64_t low, int64_t high);

ir_value *ir_reshape(ir_builder *builder, ir_value *x, const ir_shape *shape);
// `x` with a new axis of length 1 after `axis`.
ir_value *ir_open_axis(ir_builder *builder, ir_value *x, int axis);
// NumPy's rule: missing leading axes are added.
ir_value *ir_broadcast(ir_builder *builder, ir_value *x, const ir_shape *shape);
// Axis i of the result is axis `order[i]` of `x`.
ir_value *ir_permute(ir_builder *builder, ir_value *x, const int8_t *order);
// Combines the lanes along `axis`, which disappears.
ir_value *ir_reduce(ir_builder *builder, scalar_op operation, bool is_signed, ir_value *x,
                    int axis);
// For a float min or max, `x` with the identity in place of NaN; otherwise `x`.
ir_value *ir_with_identity(ir_builder *builder, scalar_op operation, ir_value *x);
// What ir_reduce gives for no lanes. For a float min or max it is an infinity.
uint64_t ir_identity(scalar_op operation, scalar_type element, bool is_signed);

// Makes a condition in the header one of the tests of the variants that run this kernel.
void ir_require(ir_builder *builder, ir_value *condition);
// An `if` with two empty regions, and the yield that ends one unless it has ended already.
ir_op *ir_build_if(ir_builder *builder, ir_value *condition);
void ir_build_yield(ir_builder *builder, ir_value *const *values, int count);
// Moves the builder into a new `for`, and gives its counter. The body's arguments take the place
// of the initial values in `operands`.
ir_value *ir_open_for(ir_builder *builder, ir_value **operands, int count);
// Ends the body with the next trip's values, whose place the loop's results take.
void ir_close_for(ir_builder *builder, ir_value **carried, int count);

// `extents` and `strides` hold one i64 for each axis.
ir_value *ir_tensor(ir_builder *builder, const ir_argument *argument, ir_value *pointer,
                    ir_value *const *extents, ir_value *const *strides);
// This block's index on an axis of the grid, which has `count` blocks.
ir_value *ir_block_index(ir_builder *builder, ir_value *count, int axis);

// The same memory as a tensor of one axis, with a stride of 1.
ir_value *ir_tensor_as_line(ir_builder *builder, const ir_argument *argument, ir_value *pointer,
                            ir_value *length);

// The operands of a ctile.read, write or update. They are broadcast to `shape`.
typedef struct {
    ir_value *tensor, *mask, *value, *expected;
    ir_value *coordinates[IR_MAX_TENSOR_RANK];
    ir_shape shape;
    ir_attributes attributes;
} ir_access;

// Gives NULL for a write.
ir_value *ir_build_access(ir_builder *builder, ir_opcode code, const ir_access *access);
ir_access ir_access_of(const ir_op *op);

#endif
