// tileiras drops the barriers between accesses under an `if` in a loop. It also makes such an `if`
// itself, out of the last trips of an inner `for` that it pipelines. So where accesses must keep
// their order, a branch becomes a loop of one trip or none, and an inner `for` becomes a `loop`.
#include "ir/analysis/footprint.h"
#include "ir/passes/guarded.h"
#include "ir/passes/passes.h"

static bool is_in_loop(const ir_op *op) {
    const ir_op *owner = op->block->owner;
    while (owner && owner->code == IR_IF)
        owner = owner->block->owner;
    return owner || op->block->function->hints.persistent;
}

// Marks the block's branches that would lose barriers; true if there are any. tileiras merges those
// whose conditions it finds equal, so the earlier ones that stay count as part of each.
static bool mark_branches(const ir_block *block, bool *loses_barriers) {
    footprint earlier = {0};
    bool has_any = false;
    IR_EACH_OP (op, block) {
        if (op->code != IR_IF)
            continue;
        footprint taken = footprint_of_both(earlier, footprint_of(op->regions[0])),
                  other = footprint_of_both(earlier, footprint_of(op->regions[1]));
        if (taken.is_ordered || other.is_ordered) {
            has_any = loses_barriers[op->id] = true;
        } else {
            earlier = footprint_of_both(taken, other);
            earlier.is_ordered = false;
        }
    }
    return has_any;
}

// True when a branch that loses barriers lies this many branches down. So then do those around it.
static bool nests_branches(const bool *loses_barriers, const ir_op *op, int levels) {
    if (!levels)
        return loses_barriers[op->id];
    for (int i = 0; i < 2 && op->code == IR_IF; i++)
        IR_EACH_OP (inner, op->regions[i])
            if (nests_branches(loses_barriers, inner, levels - 1))
                return true;
    return false;
}

// Gives the old values `handed` if the ops from `first` up to `end` run, else `otherwise`.
static ir_values run_if(ir_rewriter *rewriter, ir_value *condition, const ir_op *first,
                        const ir_op *end, const ir_values *handed, const ir_values *otherwise) {
    ir_builder *builder = &rewriter->builder;
    int count = IR_FOR_BOUNDS + otherwise->count;
    ir_value **operands = ARENA_ARRAY(builder->block->function->scratch, ir_value *, count);
    operands[0] = ir_integer(builder, SCALAR_I32, 0);
    operands[1] = ir_convert(builder, condition, SCALAR_I32, false);
    operands[2] = ir_integer(builder, SCALAR_I32, 1);
    for (int i = IR_FOR_BOUNDS; i < count; i++)
        operands[i] = otherwise->items[i - IR_FOR_BOUNDS];
    ir_open_for(builder, operands, count);
    ir_rewrite_ops(rewriter, first, end);
    ir_values results = {0};
    guarded_add_mapped(rewriter, handed, &results);
    ir_close_for(builder, results.items, results.count);
    return results;
}

// An inner branch that nests too deeply comes out of its arm, between the ops before and after it.
static void copy_branch(ir_rewriter *rewriter, const ir_op *op, ir_value *is_reached) {
    ir_builder *builder = &rewriter->builder;
    guarded_restore_operands(rewriter, op);
    ir_value *condition = ir_mapped_operand(rewriter, op, 0);
    ir_values results = {0};
    guarded_add_placeholders(builder, &op->results, &results);
    for (int i = 0; i < 2; i++) {
        ir_value *runs =
            ir_binary(builder, SCALAR_AND, i ? ir_not(builder, condition) : condition, is_reached);
        const ir_op *first = op->regions[i]->first, *yield = op->regions[i]->last;
        IR_EACH_OP (inner, op->regions[i]) {
            if (!nests_branches(rewriter->state, inner, MOST_NESTED_GUARDS))
                continue;
            ir_values handed = guarded_results(rewriter, first, inner), values = {0};
            guarded_add_placeholders(builder, &handed, &values);
            values = run_if(rewriter, runs, first, inner, &handed, &values);
            ir_map_all(rewriter, &handed, &values);
            copy_branch(rewriter, inner, runs);
            first = inner->next;
        }
        results = run_if(rewriter, runs, first, yield, &yield->operands, &results);
    }
    ir_map_all(rewriter, &op->results, &results);
}

static bool visit_branches(ir_rewriter *rewriter, const ir_op *op) {
    const bool *loses_barriers = rewriter->state;
    guarded_restore_operands(rewriter, op);
    if (!loses_barriers[op->id])
        return false;
    copy_branch(rewriter, op, ir_bool(&rewriter->builder, true));
    return true;
}

ir_function *pass_order_branches(const ir_function *kernel, pass_context *context) {
    bool *loses_barriers = ARENA_ARRAY(context->memory, bool, kernel->op_count), has_any = false;
    IR_EACH_NESTED_OP (op, &kernel->body)
        if (!op->previous && is_in_loop(op))
            has_any |= mark_branches(op->block, loses_barriers);
    return has_any ? ir_rewrite(kernel, visit_branches, loses_barriers) : NULL;
}

static bool stands_for_branch(const ir_op *loop) {
    const ir_value *upper = ir_operand(loop, 1);
    return ir_defined_by(upper, IR_EXTI) && ir_operand(upper->op, 0)->type->element == SCALAR_I1;
}

static bool must_not_pipeline(const ir_op *op) {
    if (op->code != IR_FOR || !is_in_loop(op))
        return false;
    footprint all = footprint_of(op->regions[0]);
    // A single trip gains nothing from a pipeline, and tileiras takes seconds over a dozen of them.
    return all.is_ordered || all.written & ~op->attributes.alias_sets ||
           (all.accessed && stands_for_branch(op));
}

// The test travels in a flag, so that tileiras does not see a counted loop again.
static bool visit_inner_loops(ir_rewriter *rewriter, const ir_op *op) {
    if (!must_not_pipeline(op))
        return false;
    ir_builder *builder = &rewriter->builder;
    ir_values bounds = ir_mapped_operands(rewriter, op), carried = {0};
    ir_value *upper = bounds.items[1], *step = bounds.items[2];
    bool is_signed = !op->attributes.unsigned_compare;
    bounds.items[2] = bounds.items[0];
    bounds.items[1] = ir_apply(builder, SCALAR_LT, is_signed, bounds.items[0], upper);
    ir_op *loop = ir_build_op(builder, IR_LOOP, bounds.items + 1, bounds.count - 1, NULL);
    builder->block = ir_add_region(loop);
    VECTOR_EACH (operand, loop->operands)
        ir_add_argument(builder->block, (*operand)->type);
    ir_value **arguments = builder->block->arguments.items;
    ir_map_all(rewriter, &op->regions[0]->arguments,
               &(ir_values){arguments + 1, bounds.count - 2, 0});
    ir_op *exit = ir_build_if(builder, arguments[0]);
    ir_build_yield(&(ir_builder){exit->regions[0], op->location}, NULL, 0);
    ir_build_op(&(ir_builder){exit->regions[1], op->location}, IR_BREAK, arguments + 2,
                op->results.count, NULL);

    const ir_op *last = op->regions[0]->last;
    ir_rewrite_ops(rewriter, op->regions[0]->first, last);
    ir_value *next = ir_binary(builder, SCALAR_ADD, arguments[1], step);
    VECTOR_PUSH(builder->block->function->scratch, &carried,
                ir_apply(builder, SCALAR_LT, is_signed, next, upper));
    VECTOR_PUSH(builder->block->function->scratch, &carried, next);
    guarded_add_mapped(rewriter, &last->operands, &carried);
    ir_build_op(builder, IR_CONTINUE, carried.items, carried.count, NULL);
    builder->block = loop->block;
    ir_copy_results(rewriter, op, loop);
    return true;
}

ir_function *pass_uncount_inner_loops(const ir_function *kernel, pass_context *context) {
    IR_EACH_NESTED_OP (op, &kernel->body)
        if (must_not_pipeline(op))
            return ir_rewrite(kernel, visit_inner_loops, context);
    return NULL;
}
