// tileiras drops the barriers between accesses under an `if` in a loop. It also makes such an `if`
// itself, of whatever follows a conditional `break`, and of the last trips of an inner `for` that
// it pipelines. So where accesses must keep their order, a loop gets a single exit, a branch
// becomes a loop of one trip or none, and an inner `for` becomes a `loop`.
#include "ir/passes/passes.h"

typedef struct {
    uint64_t accessed, written; // alias sets
    bool is_ordered;            // two of the accesses must keep their order
} traffic;

static traffic traffic_of(const ir_block *block) {
    traffic all = {0};
    bool has_fence = false;
    IR_EACH_NESTED_OP (op, block) {
        if (!ir_has_trait(op, IR_READS | IR_WRITES))
            continue;
        uint64_t sets = op->attributes.alias_sets;
        has_fence |= op->attributes.ordering > IR_RELAXED;
        all.is_ordered |= (has_fence && all.accessed) ||
                          sets & (ir_has_trait(op, IR_WRITES) ? all.accessed : all.written);
        all.accessed |= sets;
        all.written |= ir_has_trait(op, IR_WRITES) ? sets : 0;
    }
    return all;
}

static bool orders_accesses(const ir_block *block) {
    return traffic_of(block).is_ordered;
}

// Appends a value that nothing will read for each of `like`.
static void add_placeholders(ir_builder *builder, const ir_values *like, ir_values *values) {
    VECTOR_EACH (value, *like)
        VECTOR_PUSH(builder->block->function->memory, values,
                    ir_constant(builder, (*value)->type, 0));
}

static void add_mapped(ir_rewriter *rewriter, const ir_values *old, ir_values *values) {
    VECTOR_EACH (value, *old)
        VECTOR_PUSH(rewriter->builder.block->function->memory, values, ir_mapped(rewriter, *value));
}

static ir_values add_results_like(ir_op *op, const ir_values *values) {
    VECTOR_EACH (value, *values)
        ir_add_result(op, (*value)->type);
    return op->results;
}

static bool may_break(const ir_op *op, const ir_op *loop) {
    for (int i = 0; i < 2 && op->code == IR_IF; i++)
        IR_EACH_NESTED_OP (inner, op->regions[i])
            if (inner->code == IR_BREAK && ir_terminator_target(inner) == loop)
                return true;
    return false;
}

// Copies the rest of a block without its breaks. The outcome is whether it broke, then the loop's
// results, then what the block otherwise hands on, which has the types of `handed`.
static ir_values copy_without_breaks(ir_rewriter *rewriter, const ir_op *loop, const ir_op *op,
                                     const ir_values *handed) {
    ir_builder *builder = &rewriter->builder;
    arena *memory = builder->block->function->memory;
    for (; !may_break(op, loop) && op->next; op = op->next)
        ir_rewrite_ops(rewriter, op, op->next);
    ir_values outcome = {0};
    if (!op->next) {
        VECTOR_PUSH(memory, &outcome, ir_bool(builder, op->code == IR_BREAK));
        if (op->code != IR_BREAK)
            add_placeholders(builder, &loop->results, &outcome);
        add_mapped(rewriter, &op->operands, &outcome);
        if (op->code == IR_BREAK)
            add_placeholders(builder, handed, &outcome);
        return outcome;
    }
    ir_op *branch = ir_build_if(builder, ir_mapped_operand(rewriter, op, 0));
    for (int i = 0; i < 2; i++) {
        builder->block = branch->regions[i];
        outcome = copy_without_breaks(rewriter, loop, op->regions[i]->first, &op->results);
        ir_build_yield(builder, outcome.items, outcome.count);
    }
    builder->block = branch->block;
    ir_values first = add_results_like(branch, &outcome), broken = {0};
    int fixed = 1 + loop->results.count;
    ir_map_all(rewriter, &op->results, &(ir_values){first.items + fixed, op->results.count, 0});

    ir_op *rest = ir_build_if(builder, first.items[0]);
    builder->block = rest->regions[0];
    for (int i = 0; i < fixed; i++)
        VECTOR_PUSH(memory, &broken, first.items[i]);
    add_placeholders(builder, handed, &broken);
    ir_build_yield(builder, broken.items, broken.count);
    builder->block = rest->regions[1];
    outcome = copy_without_breaks(rewriter, loop, op->next, handed);
    ir_build_yield(builder, outcome.items, outcome.count);
    builder->block = rest->block;
    return add_results_like(rest, &outcome);
}

static bool visit_exits(ir_rewriter *rewriter, const ir_op *op) {
    if (op->code != IR_LOOP || !orders_accesses(op->regions[0]))
        return false;
    ir_builder *builder = &rewriter->builder;
    ir_values operands = ir_mapped_operands(rewriter, op);
    ir_op *copy = ir_begin_loop(rewriter, op, &operands);
    ir_values outcome = copy_without_breaks(rewriter, op, op->regions[0]->first, &op->operands);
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

static bool is_in_loop(const ir_op *op) {
    const ir_op *owner = op->block->owner;
    while (owner && owner->code == IR_IF)
        owner = owner->block->owner;
    return owner || op->block->function->hints.persistent;
}

static bool loses_barriers(const ir_op *op) {
    return op->code == IR_IF && is_in_loop(op) &&
           (orders_accesses(op->regions[0]) || orders_accesses(op->regions[1]));
}

static bool visit_branches(ir_rewriter *rewriter, const ir_op *op) {
    if (!loses_barriers(op))
        return false;
    ir_builder *builder = &rewriter->builder;
    ir_value *condition = ir_mapped_operand(rewriter, op, 0);
    ir_values results = {0};
    add_placeholders(builder, &op->results, &results);
    for (int i = 0; i < 2; i++) {
        ir_value *trips =
            ir_convert(builder, i ? ir_not(builder, condition) : condition, SCALAR_I32, false);
        ir_value *bounds[] = {ir_integer(builder, SCALAR_I32, 0), trips,
                              ir_integer(builder, SCALAR_I32, 1)};
        ir_op *once = ir_build_op(builder, IR_FOR, bounds, 3, NULL);
        builder->block = ir_add_region(once);
        ir_add_argument(builder->block, trips->type);
        VECTOR_EACH (result, results) {
            ir_add_operand(once, *result);
            ir_add_argument(builder->block, (*result)->type);
        }
        const ir_op *yield = op->regions[i]->last;
        ir_rewrite_ops(rewriter, op->regions[i]->first, yield);
        results = ir_mapped_operands(rewriter, yield);
        ir_build_op(builder, IR_CONTINUE, results.items, results.count, NULL);
        builder->block = once->block;
        results = add_results_like(once, &results);
    }
    ir_map_all(rewriter, &op->results, &results);
    return true;
}

ir_function *pass_join_exits(const ir_function *kernel, pass_context *context) {
    return ir_block_has(&kernel->body, IR_LOOP) ? ir_rewrite(kernel, visit_exits, context) : NULL;
}

ir_function *pass_order_branches(const ir_function *kernel, pass_context *context) {
    IR_EACH_NESTED_OP (op, &kernel->body)
        if (loses_barriers(op))
            return ir_rewrite(kernel, visit_branches, context);
    return NULL;
}

static bool must_not_pipeline(const ir_op *op) {
    if (op->code != IR_FOR || !is_in_loop(op))
        return false;
    traffic all = traffic_of(op->regions[0]);
    return all.is_ordered || all.written & ~op->attributes.alias_sets;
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
    VECTOR_PUSH(builder->block->function->memory, &carried,
                ir_apply(builder, SCALAR_LT, is_signed, next, upper));
    VECTOR_PUSH(builder->block->function->memory, &carried, next);
    add_mapped(rewriter, &last->operands, &carried);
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
