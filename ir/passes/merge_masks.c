// Joins the guards of a `?:` that end the same run of lanes, as a causal mask and the last key do.
// The nearer end is found once for each row, which leaves each lane one comparison and one select.
#include "ir/analysis/access.h"
#include "ir/passes/passes.h"

// True for `lane <= *last` along `axis`, where `*last` is the same for all of those lanes.
static bool ends_run(const guard *own, int axis, linear *last) {
    *last = own->slack;
    return !own->opaque && linear_take_lanes(last, axis) == -1 &&
           !(linear_axes(last) >> axis & 1) && interval_fits(linear_range(last), SCALAR_I64);
}

static ir_value *merged_mask(ir_builder *builder, arena *memory, ir_value *condition) {
    const ir_shape *shape = &condition->type->shape;
    int axis = shape->rank - 1;
    guard_list guards = {0}, others = {0};
    guards_collect(memory, condition, true, &guards);
    ir_value *nearest = NULL;
    VECTOR_EACH (own, guards) {
        linear last;
        if (!ends_run(own, axis, &last)) {
            VECTOR_PUSH(memory, &others, *own);
            continue;
        }
        ir_value *end = linear_build(builder, &last, SCALAR_I64, shape->rank);
        nearest = nearest ? ir_binary(builder, SCALAR_MIN, nearest, end) : end;
    }
    if (guards.count - others.count < 2)
        return NULL;
    nearest = ir_binary_with(builder, SCALAR_MAX, nearest, -1);
    nearest = ir_binary_with(builder, SCALAR_MIN, nearest, shape->sizes[axis]);
    ir_value *lanes = ir_lanes(builder, SCALAR_I32, shape->rank, axis, shape->sizes[axis]);
    ir_value *mask =
        ir_binary(builder, SCALAR_LE, lanes, ir_convert(builder, nearest, SCALAR_I32, true));
    return ir_binary(builder, SCALAR_AND, mask,
                     guards_build(builder, &others, shape->rank, guard_build));
}

static bool visit(ir_rewriter *rewriter, const ir_op *op) {
    const pass_context *context = rewriter->state;
    if (op->code != IR_SELECT || ir_shape_lanes(&ir_result(op)->type->shape) < WIDE_ACCESS_LANES)
        return false;
    ir_builder *builder = &rewriter->builder;
    ir_values operands = ir_mapped_operands(rewriter, op);
    ir_value *mask = merged_mask(builder, context->memory, operands.items[0]);
    return mask &&
           ir_replace(rewriter, op, ir_select(builder, mask, operands.items[1], operands.items[2]));
}

ir_function *pass_merge_masks(const ir_function *kernel, pass_context *context) {
    return ir_has_product(&kernel->body) && ir_block_has(&kernel->body, IR_SELECT)
               ? ir_rewrite(kernel, visit, context)
               : NULL;
}
