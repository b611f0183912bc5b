// In a loop of products, a `?:` that masks a tile by position, such as a causal mask, moves under a
// scalar test. Most trips then skip it, and the loop with its pipelined loads stays one loop.
#include "ir/passes/lower.h"

static ir_value *product_loop_counter(const ir_op *op) {
    const ir_op *loop = op->block->owner;
    return loop && loop->code == IR_FOR && ir_has_product(op->block) ? op->block->arguments.items[0]
                                                                     : NULL;
}

// The guards under which every lane keeps the operand that is not a constant.
static bool find_guards(arena *memory, const ir_op *select, bool keeps_first, guard_list *guards) {
    const ir_value *counter = product_loop_counter(select);
    bool moves = false;
    guards_collect(memory, ir_operand(select, 0), keeps_first, guards);
    VECTOR_EACH (guard, *guards) {
        linear least = guard_least_slack(guard);
        if (guard->opaque || !linear_is_affine(&guard->slack) ||
            !interval_fits(linear_range(&least), SCALAR_I64))
            return false;
        moves |= counter && linear_coefficient(&guard->slack, counter);
    }
    return moves;
}

static bool visit(ir_rewriter *rewriter, const ir_op *op) {
    pass_context *context = rewriter->state;
    if (op->code != IR_SELECT || ir_shape_lanes(&ir_result(op)->type->shape) < WIDE_ACCESS_LANES)
        return false;
    bool keeps_first = ir_is_constant(ir_operand(op, 2), NULL);
    guard_list guards = {0}, worst = {0};
    if ((!keeps_first && !ir_is_constant(ir_operand(op, 1), NULL)) ||
        !find_guards(context->memory, op, keeps_first, &guards))
        return false;
    VECTOR_EACH (own, guards) {
        own->slack = linear_mapped(rewriter, &own->slack);
        VECTOR_PUSH(context->memory, &worst, (guard){.slack = guard_least_slack(own)});
    }
    ir_builder *builder = &rewriter->builder;
    pass_remark(context, builder, "the mask is skipped in the trips where it changes nothing");
    ir_value *kept = ir_mapped_operand(rewriter, op, keeps_first ? 1 : 2);
    ir_op *branch =
        ir_build_if(builder, ir_not(builder, guards_build(builder, &worst, 0, guard_build)));
    ir_builder edge = {branch->regions[0], builder->location};
    ir_value *masked =
        ir_select(&edge, guards_build(&edge, &guards, kept->type->shape.rank, lower_guard), kept,
                  ir_mapped_operand(rewriter, op, keeps_first ? 2 : 1));
    ir_build_yield(&edge, &masked, 1);
    ir_build_yield(&(ir_builder){branch->regions[1], builder->location}, &kept, 1);
    ir_map(rewriter, ir_result(op), ir_add_result(branch, kept->type));
    return true;
}

ir_function *pass_skip_masks(const ir_function *kernel, pass_context *context) {
    bool may_apply = ir_has_product(&kernel->body) && ir_block_has(&kernel->body, IR_SELECT);
    return may_apply ? ir_rewrite(kernel, visit, context) : NULL;
}
