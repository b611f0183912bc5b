// A reverse scan becomes a forward one between two flips. Where a reverse scan crosses warps,
// tileiras may put their partial results at overlapping places, and past its shared memory.
#include "ir/passes/passes.h"

// Swaps each lane with the one whose flat index differs in the bit `distance`.
static ir_value *swap_halves(ir_builder *builder, ir_value *tile, int64_t distance) {
    ir_shape shape = {3, {ir_shape_lanes(&tile->type->shape) / distance / 2, 2, distance}};
    tile = ir_reshape(builder, tile, &shape);
    shape.sizes[1] = 1;
    const ir_type *half = ir_reshaped_type(ir_builder_context(builder), tile->type, &shape);
    ir_value *zero = ir_integer(builder, SCALAR_I32, 0), *halves[2];
    for (int i = 0; i < 2; i++)
        halves[i] = ir_build(builder, IR_EXTRACT, half,
                             (ir_value *[]){tile, zero, ir_integer(builder, SCALAR_I32, !i), zero},
                             4, NULL);
    return ir_build(builder, IR_CAT, tile->type, halves, 2, &(ir_attributes){.axis = 1});
}

static ir_value *flip(ir_builder *builder, ir_value *tile, int axis) {
    const ir_shape *shape = &tile->type->shape;
    int64_t step = 1;
    for (int inner = axis + 1; inner < shape->rank; inner++)
        step *= shape->sizes[inner];
    for (int64_t distance = 1; distance < shape->sizes[axis]; distance *= 2)
        tile = swap_halves(builder, tile, distance * step);
    return ir_reshape(builder, tile, shape);
}

static bool visit(ir_rewriter *rewriter, const ir_op *op) {
    if (op->code != IR_SCAN || !op->attributes.reverse)
        return false;
    ir_values operands = ir_mapped_operands(rewriter, op);
    operands.items[0] = flip(&rewriter->builder, operands.items[0], op->attributes.axis);
    ir_op *forward = ir_copy_op_with(rewriter, op, &operands);
    forward->attributes.reverse = false;
    return ir_replace(rewriter, op,
                      flip(&rewriter->builder, ir_result(forward), op->attributes.axis));
}

ir_function *pass_forward_scans(const ir_function *kernel, pass_context *context) {
    return ir_block_has(&kernel->body, IR_SCAN) ? ir_rewrite(kernel, visit, context) : NULL;
}
