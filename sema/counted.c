// Recognises `for (int i = a; i < b; i += s)` and its kin, which run faster as a counted loop.
#include "sema/statement.h"

typedef struct {
    const char *counter;
    scalar_op comparison; // with the counter on the left
    scalar_op direction;  // SCALAR_ADD or SCALAR_SUB
    const ast_node *bound, *step;
} loop_syntax;

static bool is_name(const ast_node *node, const char *name) {
    return node->kind == AST_NAME && ast_is_named(node, name);
}

static bool match_step(const ast_node *step, loop_syntax *syntax) {
    if ((step->kind != AST_ASSIGN && step->kind != AST_POSTFIX) || step->left->kind != AST_NAME)
        return false;
    syntax->counter = step->left->name;
    if (!step->operation) { // i = i + s
        step = step->right;
        if (step->kind != AST_BINARY || !is_name(step->left, syntax->counter))
            return false;
    }
    syntax->direction = step->operation;
    syntax->step = step->right;
    return step->operation == SCALAR_ADD || step->operation == SCALAR_SUB;
}

static bool match_condition(const ast_node *condition, loop_syntax *syntax) {
    static const scalar_op mirrored[SCALAR_OP_COUNT] = {[SCALAR_LT] = SCALAR_GT,
                                                        [SCALAR_LE] = SCALAR_GE,
                                                        [SCALAR_GT] = SCALAR_LT,
                                                        [SCALAR_GE] = SCALAR_LE};
    if (condition->kind != AST_BINARY || !mirrored[condition->operation])
        return false;
    bool is_on_left = is_name(condition->left, syntax->counter);
    syntax->comparison = is_on_left ? condition->operation : mirrored[condition->operation];
    syntax->bound = is_on_left ? condition->right : condition->left;
    bool rises = syntax->comparison == SCALAR_LT || syntax->comparison == SCALAR_LE;
    return (is_on_left || is_name(condition->right, syntax->counter)) &&
           rises == (syntax->direction == SCALAR_ADD);
}

// A positive constant, a count of blocks, or the number of SMs.
static bool is_positive(const sema_state *sema, sema_value step) {
    if (step.element != &sema_i32 && step.element != &sema_i64 && step.element != &sema_u32)
        return false;
    if (ir_is_constant(step.ir, NULL))
        return sema_integer_value(step) > 0 && sema_integer_value(step) <= INT32_MAX;
    if (step.element == &sema_u32)
        return false;
    const ir_value *count =
        ir_defined_by(step.ir, IR_TRUNCI) ? ir_operand(step.ir->op, 0) : step.ir;
    VECTOR_EACH (axis, sema->grid->operands)
        if (*axis == count ||
            (ir_defined_by(*axis, IR_EXTI) && ir_operand((*axis)->op, 0) == count))
            return true;
    return step.ir == ir_parameter(sema->builder.block->function, IR_PARAMETER_SM_COUNT, 0);
}

typedef enum { NEVER_WRAPS, MAY_WRAP, WRAPS_AT_BOUND } wrapping;

// Whether the step after the last one can leave the counter's type.
static wrapping wrapping_of(const loop_syntax *syntax, const sema_element *element,
                            sema_value bound, sema_value step) {
    bool is_strict = syntax->comparison == SCALAR_LT || syntax->comparison == SCALAR_GT;
    if (is_strict && ir_equals(step.ir, 1) && bound.element == element)
        return NEVER_WRAPS;
    if (!ir_is_constant(bound.ir, NULL) || !ir_is_constant(step.ir, NULL))
        return MAY_WRAP;
    __int128 reach = sema_integer_value(step) - is_strict;
    __int128 past = sema_integer_value(bound) + (syntax->direction == SCALAR_ADD ? reach : -reach);
    __int128 largest = scalar_largest(element->scalar, !element->is_unsigned);
    return past <= largest && past >= (element->is_unsigned ? 0 : -largest - 1) ? NEVER_WRAPS
                                                                                : WRAPS_AT_BOUND;
}

// A signed counter that would overflow stops at its bound, which C allows; an unsigned one wraps.
static bool build_count(sema_state *sema, const loop_syntax *syntax, sema_value bound,
                        sema_value step, sema_count *count) {
    sema_value start = count->variable->value;
    wrapping wraps = wrapping_of(syntax, start.element, bound, step);
    bool is_long = start.element == &sema_i64;
    count->is_negated = syntax->direction == SCALAR_SUB;
    if (wraps == WRAPS_AT_BOUND || (wraps == MAY_WRAP && start.element == &sema_u32) ||
        (is_long && count->is_negated))
        return false;
    bool is_native = wraps == NEVER_WRAPS && start.element == &sema_i32 && !count->is_negated;
    const sema_element *element = is_native ? &sema_i32 : &sema_i64;
    ir_builder *builder = &sema->builder;
    count->lower = sema_cast(sema, start, element).ir;
    count->upper = sema_cast(sema, bound, element).ir;
    count->step = sema_cast(sema, step, element).ir;
    if (count->is_negated) {
        count->lower = ir_binary(builder, SCALAR_NEG, count->lower, NULL);
        count->upper = ir_binary(builder, SCALAR_NEG, count->upper, NULL);
    }
    if (syntax->comparison == SCALAR_LE || syntax->comparison == SCALAR_GE)
        count->upper = ir_binary_with(builder, SCALAR_ADD, count->upper, 1);
    return true;
}

static bool is_scalar_integer(sema_value value) {
    return value.kind == SEMA_NUMBER && !sema_is_tile(value) && !sema_is_float(value.element);
}

bool sema_recognize_count(sema_state *sema, const ast_node *node, sema_count *count) {
    loop_syntax syntax;
    if (!node->start || node->start->kind != AST_DECLARATION || !node->condition || !node->step ||
        node->body->flags & (AST_BREAKS | AST_RETURNS) || !match_step(node->step, &syntax) ||
        !match_condition(node->condition, &syntax) || !ast_find(node->start->body, syntax.counter))
        return false;
    sema_variable *counter = count->variable = sema_find_local(sema, syntax.counter);
    if (!counter || !is_scalar_integer(counter->value) || counter->fixed ||
        counter->walk == sema->walk_count || counter->value.element == &sema_u64 ||
        scalar_bits(counter->value.element->scalar) < 32)
        return false;
    counter->walk = sema->walk_count; // neither the bound nor the step may use it
    bool is_invariant =
        sema_is_invariant(sema, syntax.bound) && sema_is_invariant(sema, syntax.step);
    counter->walk = 0;
    if (!is_invariant)
        return false;
    sema_value bound = sema_evaluate(sema, syntax.bound), step = sema_evaluate(sema, syntax.step);
    sema_value start = counter->value;
    sema_locate(sema, node->condition->span);
    return is_scalar_integer(bound) && is_scalar_integer(step) && is_positive(sema, step) &&
           (step.element != &sema_u32 || start.element != &sema_i32) &&
           sema_unify(sema, &start, &bound, syntax.comparison, node->condition->span) &&
           build_count(sema, &syntax, bound, step, count);
}
