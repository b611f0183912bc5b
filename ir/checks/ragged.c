// Rules out the guards that follow from a kernel's own tests, or from each other.
#include "ir/checks/ragged.h"

#include "ir/variants/facts.h"

enum { ORDINARY_SIZE = 1 << 20, ORDINARY_COUNT = 1 << 24, MOST_TRIED_CONDITIONS = 4 };

// What each trip of a `loop` adds to a carried integer, or NULL if it does anything else.
static ir_value *step_of(const ir_op *loop, const ir_value *carried) {
    const ir_op *next = loop->regions[0]->last;
    if (next->code != IR_CONTINUE || carried->type->shape.rank ||
        carried->type->element != SCALAR_I32)
        return NULL;
    const ir_op *sum = ir_defined_by(ir_operand(next, carried->index), IR_ADDI);
    return sum && ir_operand(sum, 0) == carried ? ir_operand(sum, 1) : NULL;
}

static bool bound_counters(ir_rewriter *rewriter, const ir_op *op) {
    if (op->code != IR_LOOP)
        return false;
    ir_values starts = ir_mapped_operands(rewriter, op);
    ir_op *copy = ir_begin_loop(rewriter, op, &starts);
    VECTOR_EACH (carried, op->regions[0]->arguments) {
        ir_value *start = starts.items[(*carried)->index], *step = step_of(op, *carried);
        if (!step || value_range(start).low < 0 || value_range(step).low < 0)
            continue;
        int64_t divisor = greatest_common_divisor(value_divisor(start), value_divisor(step));
        ir_value *counter =
            ir_assume_bounded(&rewriter->builder, ir_mapped(rewriter, *carried), 0, ORDINARY_COUNT);
        ir_map(rewriter, *carried,
               ir_assume_divisible(&rewriter->builder, counter,
                                   power_of_two_in(divisor, ORDINARY_SIZE)));
    }
    ir_finish_loop(rewriter, op, copy);
    return true;
}

static void add_ordinary_bounds(arena *memory, ir_facts *facts, ir_value *parameter, int64_t low) {
    VECTOR_EACH (fact, *facts)
        if (fact->subject == parameter &&
            (fact->low > ORDINARY_SIZE || fact->high < low || fact->divisor > ORDINARY_SIZE))
            return;
    facts_bound(memory, facts, parameter, low, ORDINARY_SIZE);
}

ir_function *ragged_assume_ordinary(const ir_function *kernel) {
    arena *memory = arena_create(NULL);
    ir_facts facts = {0};
    facts_add_requirements(memory, &facts, kernel);
    for (int i = 0; i < kernel->signature->extents.count; i++)
        add_ordinary_bounds(memory, &facts, ir_parameter(kernel, IR_PARAMETER_EXTENT, i), 1);
    VECTOR_EACH (argument, kernel->signature->arguments)
        if (!argument->rank && !argument->is_unsigned && argument->element == SCALAR_I32)
            add_ordinary_bounds(memory, &facts,
                                ir_parameter(kernel, IR_PARAMETER_ARGUMENT, argument->index),
                                -ORDINARY_SIZE);
    ir_function *bounded = facts_specialise(kernel, &facts);
    ir_function *ordinary = ir_rewrite(bounded, bound_counters, NULL);
    ir_function_destroy(bounded);
    arena_destroy(memory);
    return ordinary;
}

struct ragged_context {
    ir_value *condition;
    bool truth;
    const ragged_context *earlier;
};

static const ragged_context *entering(arena *memory, const ragged_context *outside,
                                      const ir_op *branch, int region) {
    ragged_context inside = {ir_operand(branch, 0), region == 0, outside};
    return arena_copy(memory, &inside, sizeof inside);
}

static bool leaves(const ir_block *region) {
    return ir_is_terminated(region) && region->last->code != IR_YIELD;
}

const ragged_context **ragged_find_contexts(arena *memory, const ir_function *kernel) {
    const ragged_context **contexts = ARENA_ARRAY(memory, const ragged_context *, kernel->op_count);
    IR_EACH_NESTED_OP (op, &kernel->body) {
        const ir_op *before = op->previous ? op->previous : op->block->owner;
        const ragged_context *known = before ? contexts[before->id] : NULL;
        for (int i = 0; before && before->code == IR_IF && i < 2; i++)
            if (op->previous ? leaves(before->regions[!i]) : op->block == before->regions[i])
                known = entering(memory, known, before, i);
        contexts[op->id] = known;
    }
    return contexts;
}

// The multiple of `known` that has the same first term as `slack`, or 1.
static int64_t scale_between(const linear *slack, const linear *known) {
    const linear_term *first = known->terms;
    for (int i = 0; known->count && i < slack->count; i++)
        if (slack->terms[i].atom == first->atom && slack->terms[i].axes == first->axes &&
            slack->terms[i].coefficient / first->coefficient > 0)
            return slack->terms[i].coefficient / first->coefficient;
    return 1;
}

// Only guards along fewer axes count: where they fail, the lanes are past an edge of theirs.
static bool follows_from(const ir_block *block, const guard *wanted, const guard_list *others) {
    VECTOR_EACH (known, *others) {
        if (known->opaque || known->axes == wanted->axes || known->axes & ~wanted->axes)
            continue;
        linear rest = wanted->slack, tight = known->slack;
        linear_tighten(&tight);
        linear_add(&rest, &tight, -scale_between(&wanted->slack, &tight));
        if (prove_nonnegative(block, &rest))
            return true;
    }
    return false;
}

guard_list ragged_guards(arena *memory, ir_value *condition, const ir_block *block,
                         const ragged_context *context) {
    guard_list all = {0}, tested = {0}, open = {0};
    guards_collect(memory, condition, true, &all);
    for (int i = 0; context && i < MOST_TRIED_CONDITIONS; i++, context = context->earlier)
        guards_collect(memory, context->condition, context->truth, &tested);
    VECTOR_EACH (guard, all)
        if (guard->axes && (guard->opaque || !(prove_nonnegative(block, &guard->slack) ||
                                               follows_from(block, guard, &tested) ||
                                               follows_from(block, guard, &all))))
            VECTOR_PUSH(memory, &open, *guard);
    return open;
}
