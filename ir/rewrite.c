// Copying ops and regions into a new function.
#include "ir/rewrite.h"

static void copy_arguments(ir_rewriter *rewriter, const ir_block *old, ir_block *block) {
    VECTOR_EACH (argument, old->arguments)
        ir_map(rewriter, *argument, ir_add_argument(block, (*argument)->type));
}

ir_rewriter ir_rewrite_begin(const ir_function *from, ir_visitor *visit, void *state) {
    ir_function *function = ir_function_create(from->context, from->name);
    function->location = from->location;
    function->signature = from->signature;
    function->hints = from->hints;
    ir_rewriter rewriter = {{&function->body, from->location},
                            from,
                            ARENA_ARRAY(function->scratch, ir_value *, from->value_count),
                            visit,
                            state};
    copy_arguments(&rewriter, &from->body, &function->body);
    return rewriter;
}

ir_function *ir_rewrite_finish(ir_rewriter *rewriter) {
    ir_function *function = rewriter->builder.block->function;
    ir_rewrite_ops(rewriter, rewriter->from->body.first, NULL);
    ir_remove_dead_code(function);
    return function;
}

ir_function *ir_rewrite(const ir_function *from, ir_visitor *visit, void *state) {
    ir_rewriter rewriter = ir_rewrite_begin(from, visit, state);
    return ir_rewrite_finish(&rewriter);
}

void ir_map_all(ir_rewriter *rewriter, const ir_values *old, const ir_values *values) {
    for (int i = 0; i < old->count; i++)
        ir_map(rewriter, old->items[i], values->items[i]);
}

ir_values ir_mapped_operands(const ir_rewriter *rewriter, const ir_op *op) {
    int count = op->operands.count;
    arena *scratch = rewriter->builder.block->function->scratch;
    ir_values operands = {ARENA_ARRAY(scratch, ir_value *, count), count, count};
    for (int i = 0; i < count; i++)
        operands.items[i] = ir_mapped_operand(rewriter, op, i);
    return operands;
}

ir_access ir_mapped_access(const ir_rewriter *rewriter, const ir_op *op) {
    ir_op mapped = *op;
    mapped.operands = ir_mapped_operands(rewriter, op);
    return ir_access_of(&mapped);
}

void ir_rewrite_ops(ir_rewriter *rewriter, const ir_op *first, const ir_op *end) {
    for (const ir_op *op = first; op != end && !ir_is_terminated(rewriter->builder.block);
         op = op->next) {
        rewriter->builder.location = op->location;
        if (!rewriter->visit || !rewriter->visit(rewriter, op))
            ir_copy_op(rewriter, op);
    }
}

void ir_inline_region(ir_rewriter *rewriter, const ir_op *op, const ir_block *region) {
    const ir_op *last = region->last;
    bool gives_results = last && ir_terminator_target(last) == op;
    ir_rewrite_ops(rewriter, region->first, gives_results ? last : NULL);
    if (gives_results && !ir_is_terminated(rewriter->builder.block)) {
        ir_values results = ir_mapped_operands(rewriter, last);
        ir_map_all(rewriter, &op->results, &results);
    }
}

bool ir_has_one_exit(const ir_op *loop) {
    IR_EACH_NESTED_OP (op, loop->regions[0])
        if (op != loop->regions[0]->last && ir_has_trait(op, IR_TERMINATOR) &&
            ir_terminator_target(op) == loop)
            return false;
    return true;
}

void ir_copy_results(ir_rewriter *rewriter, const ir_op *op, ir_op *copy) {
    VECTOR_EACH (result, op->results)
        ir_map(rewriter, *result, ir_add_result(copy, (*result)->type));
}

ir_op *ir_copy_op_with(ir_rewriter *rewriter, const ir_op *op, const ir_values *operands) {
    ir_builder outside = rewriter->builder;
    ir_op *copy =
        ir_build_op(&outside, op->code, operands->items, operands->count, &op->attributes);
    for (int i = 0; i < 2 && op->regions[i]; i++) {
        rewriter->builder.block = ir_add_region(copy);
        copy_arguments(rewriter, op->regions[i], copy->regions[i]);
        ir_rewrite_ops(rewriter, op->regions[i]->first, NULL);
    }
    rewriter->builder = outside;
    ir_copy_results(rewriter, op, copy);
    return copy;
}

ir_op *ir_begin_loop(ir_rewriter *rewriter, const ir_op *op, const ir_values *operands) {
    ir_op *copy = ir_build_op(&rewriter->builder, op->code, operands->items, operands->count,
                              &op->attributes);
    ir_block *body = rewriter->builder.block = ir_add_region(copy);
    // A `for` has one counter for its three bounds.
    for (int i = op->code == IR_FOR ? 2 : 0; i < operands->count; i++)
        ir_add_argument(body, operands->items[i]->type);
    ir_map_all(rewriter, &op->regions[0]->arguments, &body->arguments);
    return copy;
}

void ir_finish_loop(ir_rewriter *rewriter, const ir_op *op, ir_op *copy) {
    ir_rewrite_ops(rewriter, op->regions[0]->first, NULL);
    rewriter->builder = (ir_builder){copy->block, copy->location};
    ir_copy_results(rewriter, op, copy);
}

void ir_fold_op_with(ir_rewriter *rewriter, const ir_op *op, const ir_values *operands) {
    uint64_t truth;
    const ir_value *condition = op->code == IR_IF ? operands->items[0] : NULL;
    if (condition && ir_is_constant(condition, &truth))
        ir_inline_region(rewriter, op, op->regions[!truth]);
    else if (op->results.count == 1 && !op->regions[0])
        ir_map(rewriter, ir_result(op),
               ir_build(&rewriter->builder, op->code, ir_result(op)->type, operands->items,
                        operands->count, &op->attributes));
    else
        ir_copy_op_with(rewriter, op, operands);
}

void ir_copy_op(ir_rewriter *rewriter, const ir_op *op) {
    ir_value *few[4] = {0};
    ir_values operands = {few, op->operands.count, COUNT_OF(few)};
    if (operands.count > operands.capacity)
        operands = ir_mapped_operands(rewriter, op);
    for (int i = 0; i < operands.count; i++)
        operands.items[i] = ir_mapped_operand(rewriter, op, i);
    ir_fold_op_with(rewriter, op, &operands);
}

ir_value *ir_copy_early(ir_rewriter *rewriter, const ir_value *old) {
    if (!ir_mapped(rewriter, old)) {
        VECTOR_EACH (operand, old->op->operands)
            ir_copy_early(rewriter, *operand);
        ir_copy_op(rewriter, old->op);
    }
    return ir_mapped(rewriter, old);
}
