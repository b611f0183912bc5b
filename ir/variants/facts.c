// Lists of facts, and their two readings.
#include "ir/variants/facts.h"

#include "ir/analysis/guards.h"

static ir_fact *fact_about(arena *memory, ir_facts *facts, ir_value *subject) {
    while (ir_defined_by(subject, IR_EXTI) && subject->op->attributes.is_signed)
        subject = ir_operand(subject->op, 0);
    VECTOR_EACH (fact, *facts)
        if (fact->subject == subject)
            return fact;
    VECTOR_PUSH(memory, facts, (ir_fact){subject, INT64_MIN, INT64_MAX, 1, NULL});
    return &facts->items[facts->count - 1];
}

void facts_bound(arena *memory, ir_facts *facts, ir_value *subject, int64_t low, int64_t high) {
    ir_fact *fact = fact_about(memory, facts, subject);
    fact->low = low > fact->low ? low : fact->low;
    fact->high = high < fact->high ? high : fact->high;
}

void facts_divide(arena *memory, ir_facts *facts, ir_value *subject, int64_t divisor) {
    ir_fact *fact = fact_about(memory, facts, subject);
    fact->divisor = divisor > fact->divisor ? divisor : fact->divisor;
}

void facts_equate(arena *memory, ir_facts *facts, ir_value *subject, ir_value *earlier) {
    fact_about(memory, facts, subject)->same_as = earlier;
}

bool facts_equal(const ir_facts *a, const ir_facts *b) {
    return a->count == b->count &&
           (!a->count || memcmp(a->items, b->items, a->count * sizeof *a->items) == 0);
}

// `x % constant == 0`, or the same by a mask.
static void add_divisibility(arena *memory, ir_facts *facts, const ir_op *op) {
    int64_t constant;
    if (op && (op->code == IR_REMI || op->code == IR_ANDI) &&
        ir_is_integer(ir_operand(op, 1), &constant) && constant > 0)
        facts_divide(memory, facts, ir_operand(op, 0),
                     power_of_two_in(op->code == IR_REMI ? constant : ~constant, 1 << 30));
}

void facts_add_requirements(arena *memory, ir_facts *facts, const ir_function *kernel) {
    guard_list guards = {0};
    for (const ir_op *op = kernel->body.first; op->code != IR_GRID; op = op->next)
        if (op->code == IR_REQUIRE)
            guards_collect(memory, ir_operand(op, 0), true, &guards);
    VECTOR_EACH (guard, guards) {
        const linear *slack = &guard->slack;
        if (guard->opaque || slack->count != 1)
            continue;
        ir_value *atom = slack->terms[0].atom;
        int64_t scale = slack->terms[0].coefficient;
        int64_t limit =
            (int64_t)scalar_divide(SCALAR_FLOOR_DIV, slack->constant, scale < 0 ? -scale : scale);
        if (!atom->op)
            facts_bound(memory, facts, atom, scale > 0 ? -limit : INT64_MIN,
                        scale > 0 ? INT64_MAX : limit);
        else if (scale < 0 && !limit && value_range(atom).low == 0)
            add_divisibility(memory, facts, atom->op);
    }
}

// What a fact adds to the range that its subject has anyway. A contradiction adds nothing.
static interval narrowed_range(const ir_fact *fact) {
    interval known = value_range(fact->subject);
    interval range = {fact->low > known.low ? fact->low : known.low,
                      fact->high < known.high ? fact->high : known.high};
    return range.low <= range.high ? range : known;
}

static ir_value *assume(ir_rewriter *rewriter, const ir_fact *fact, ir_value *value) {
    ir_builder *builder = &rewriter->builder;
    if (value->type->is_pointer)
        return ir_assume_divisible(builder, value, fact->divisor);
    scalar_type element = value->type->element;
    interval range = narrowed_range(fact);
    if (fact->same_as)
        return ir_mapped(rewriter, fact->same_as);
    if (range.low == range.high)
        return ir_integer(builder, element, range.low);
    if (!value->op && element == SCALAR_I64 && interval_fits(range, SCALAR_I32))
        value->type = ir_scalar_type(ir_builder_context(builder), SCALAR_I32);
    value = ir_assume_bounded(builder, value, range.low, range.high);
    return ir_convert(builder, ir_assume_divisible(builder, value, fact->divisor), element, true);
}

static bool visit(ir_rewriter *rewriter, const ir_op *op) {
    const ir_fact *const *by_value = rewriter->state;
    const ir_fact *fact = op->results.count == 1 ? by_value[ir_result(op)->id] : NULL;
    if (!fact)
        return false;
    ir_copy_op(rewriter, op);
    // An assumption would hide a linear form, which says more.
    ir_value *value = ir_mapped(rewriter, fact->subject);
    linear form = linear_of(value);
    if (form.count == 1 && form.terms[0].atom == value && value->op)
        ir_map(rewriter, fact->subject, assume(rewriter, fact, value));
    return true;
}

ir_function *facts_specialise(const ir_function *kernel, const ir_facts *facts) {
    ir_rewriter rewriter = ir_rewrite_begin(kernel, visit, NULL);
    const ir_fact **by_value =
        ARENA_ARRAY(rewriter.builder.block->function->memory, const ir_fact *, kernel->value_count);
    rewriter.state = by_value;
    VECTOR_EACH (fact, *facts)
        by_value[fact->subject->id] = fact;
    VECTOR_EACH (parameter, kernel->body.arguments)
        if (by_value[(*parameter)->id])
            ir_map(&rewriter, *parameter,
                   assume(&rewriter, by_value[(*parameter)->id], ir_mapped(&rewriter, *parameter)));
    return ir_rewrite_finish(&rewriter);
}

static void add_test(ir_builder *host, ir_values *tests, ir_value *test) {
    VECTOR_EACH (earlier, *tests)
        if (*earlier == test)
            return;
    if (!ir_equals(test, 1))
        VECTOR_PUSH(host->block->function->memory, tests, test);
}

void facts_add_tests(ir_rewriter *header, const ir_fact *fact, ir_values *tests) {
    ir_builder *host = &header->builder;
    ir_value *value = ir_mapped(header, fact->subject);
    if (value->type->is_pointer)
        value = ir_build(host, IR_PTR_TO_INT, ir_scalar_type(ir_builder_context(host), SCALAR_I64),
                         &value, 1, NULL);
    interval known = value_range(value);
    value = ir_convert(host, value, SCALAR_I64, true);
    if (fact->same_as)
        add_test(host, tests,
                 ir_binary(host, SCALAR_EQ, value,
                           ir_convert(host, ir_mapped(header, fact->same_as), SCALAR_I64, true)));
    if (fact->divisor > 1)
        add_test(host, tests,
                 ir_binary_with(host, SCALAR_EQ,
                                ir_binary_with(host, SCALAR_AND, value, fact->divisor - 1), 0));
    if (fact->low == fact->high) {
        add_test(host, tests, ir_binary_with(host, SCALAR_EQ, value, fact->low));
        return;
    }
    if (fact->low > known.low)
        add_test(host, tests, ir_binary_with(host, SCALAR_GE, value, fact->low));
    if (fact->high < known.high)
        add_test(host, tests, ir_binary_with(host, SCALAR_LE, value, fact->high));
}
