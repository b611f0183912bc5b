// tileiras puts whatever follows a conditional `break` under an `if`, where it drops barriers. So a
// loop whose accesses must keep their order gets a single exit, at its end. The guards that take
// the place of the breaks are left to ordered_branches.c.
#include "ir/analysis/footprint.h"
#include "ir/passes/guarded.h"
#include "ir/passes/passes.h"

// Ops of one block in a loop. The outcome of copying them without their breaks is whether they
// broke, then the loop's results, then what they otherwise hand on.
typedef struct {
    const ir_op *loop;
    const ir_op *first, *end; // with no end, through the block's terminator
    ir_values handed;         // with no end, only their types matter
} stretch;

static ir_values copy_block(ir_rewriter *rewriter, const ir_op *loop, const ir_block *block,
                            const ir_values *handed);
static ir_values copy_stretch(ir_rewriter *rewriter, stretch ops);

static bool may_break(const ir_op *op, const ir_op *loop) {
    for (int i = 0; i < 2 && op->code == IR_IF; i++)
        IR_EACH_NESTED_OP (inner, op->regions[i])
            if (inner->code == IR_BREAK && ir_terminator_target(inner) == loop)
                return true;
    return false;
}

static ir_values add_results_like(ir_op *op, const ir_values *values) {
    VECTOR_EACH (value, *values)
        ir_add_result(op, (*value)->type);
    return op->results;
}

static ir_values outcome_of(ir_rewriter *rewriter, const stretch *ops, const ir_values *given,
                            bool has_broken) {
    ir_builder *builder = &rewriter->builder;
    ir_values outcome = {0};
    VECTOR_PUSH(builder->block->function->scratch, &outcome, ir_bool(builder, has_broken));
    if (!has_broken)
        guarded_add_placeholders(builder, &ops->loop->results, &outcome);
    guarded_add_mapped(rewriter, given, &outcome);
    if (has_broken)
        guarded_add_placeholders(builder, &ops->handed, &outcome);
    return outcome;
}

// Copies `ops` under a test of the outcome before them, which hands on the old values `handed`.
static ir_values copy_unless_broken(ir_rewriter *rewriter, ir_values before,
                                    const ir_values *handed, stretch ops) {
    ir_builder *builder = &rewriter->builder;
    int fixed = 1 + ops.loop->results.count;
    ir_map_all(rewriter, handed, &(ir_values){before.items + fixed, handed->count, 0});
    ir_op *guard = ir_build_if(builder, before.items[0]);
    builder->block = guard->regions[0];
    ir_values outcome = {0};
    for (int i = 0; i < fixed; i++)
        VECTOR_PUSH(builder->block->function->scratch, &outcome, before.items[i]);
    guarded_add_placeholders(builder, &ops.handed, &outcome);
    ir_build_yield(builder, outcome.items, outcome.count);
    builder->block = guard->regions[1];
    outcome = copy_stretch(rewriter, ops);
    ir_build_yield(builder, outcome.items, outcome.count);
    builder->block = guard->block;
    return add_results_like(guard, &outcome);
}

// Nests the rest of the stretch behind each of its exits.
static ir_values copy_stretch(ir_rewriter *rewriter, stretch ops) {
    ir_builder *builder = &rewriter->builder;
    const ir_op *op = ops.first;
    for (; op != ops.end && op->next && !may_break(op, ops.loop); op = op->next)
        ir_rewrite_ops(rewriter, op, op->next);
    if (op == ops.end)
        return outcome_of(rewriter, &ops, &ops.handed, false);
    if (!op->next)
        return outcome_of(rewriter, &ops, &op->operands, op->code == IR_BREAK);
    guarded_restore_operands(rewriter, op);
    ir_op *branch = ir_build_if(builder, ir_mapped_operand(rewriter, op, 0));
    ir_values outcome;
    for (int i = 0; i < 2; i++) {
        builder->block = branch->regions[i];
        outcome = copy_block(rewriter, ops.loop, op->regions[i], &op->results);
        ir_build_yield(builder, outcome.items, outcome.count);
    }
    builder->block = branch->block;
    ops.first = op->next;
    return copy_unless_broken(rewriter, add_results_like(branch, &outcome), &op->results, ops);
}

// The longest stretch from `first` whose exits may nest. `handed` is what the whole block hands on.
static stretch find_stretch(ir_rewriter *rewriter, const ir_op *loop, const ir_op *first,
                            const ir_values *handed) {
    int exits = 0;
    for (const ir_op *op = first; op; op = op->next)
        if (may_break(op, loop) && ++exits > MOST_NESTED_GUARDS)
            return (stretch){loop, first, op, guarded_results(rewriter, first, op)};
    return (stretch){loop, first, NULL, *handed};
}

static ir_values copy_block(ir_rewriter *rewriter, const ir_op *loop, const ir_block *block,
                            const ir_values *handed) {
    stretch ops = find_stretch(rewriter, loop, block->first, handed);
    ir_values outcome = copy_stretch(rewriter, ops);
    while (ops.end) {
        stretch next = find_stretch(rewriter, loop, ops.end, handed);
        outcome = copy_unless_broken(rewriter, outcome, &ops.handed, next);
        ops = next;
    }
    return outcome;
}

static bool visit(ir_rewriter *rewriter, const ir_op *op) {
    guarded_restore_operands(rewriter, op);
    if (op->code != IR_LOOP || !footprint_of(op->regions[0]).is_ordered)
        return false;
    ir_builder *builder = &rewriter->builder;
    ir_values operands = ir_mapped_operands(rewriter, op);
    ir_op *copy = ir_begin_loop(rewriter, op, &operands);
    ir_values outcome = copy_block(rewriter, op, op->regions[0], &op->operands);
    ir_op *exit = ir_build_if(builder, outcome.items[0]);
    int count = op->results.count;
    ir_build_op(&(ir_builder){exit->regions[0], op->location}, IR_BREAK, outcome.items + 1, count,
                NULL);
    ir_build_yield(&(ir_builder){exit->regions[1], op->location}, NULL, 0);
    ir_build_op(builder, IR_CONTINUE, outcome.items + 1 + count, operands.count, NULL);
    builder->block = copy->block;
    ir_copy_results(rewriter, op, copy);
    return true;
}

ir_function *pass_join_exits(const ir_function *kernel, pass_context *context) {
    return ir_block_has(&kernel->body, IR_LOOP) ? ir_rewrite(kernel, visit, context) : NULL;
}
