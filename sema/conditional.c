// ?:, && and ||. On a scalar they only evaluate the operand that counts; on a tile they select.
#include "sema/expression.h"

bool sema_unify_choices(sema_state *sema, sema_value *pair, source_span span) {
    for (int i = 0; i < 2; i++)
        if (pair[i].is_literal && pair[!i].element->is_storage_only)
            pair[i] = sema_cast(sema, pair[i], pair[!i].element);
    if (pair[0].element != pair[1].element || pair[0].is_literal || pair[1].is_literal)
        return sema_unify(sema, &pair[0], &pair[1], SCALAR_NONE, span);
    ir_shape shape = *sema_shape(pair[0]);
    return sema_join_shape(sema, &shape, pair[1], span);
}

// The type that holds both arms. Conversions made to find it are thrown away.
static sema_value common_type(sema_state *sema, const sema_value *arms, ir_shape *shape,
                              source_span span) {
    sema_value unified[] = {arms[0], arms[1]};
    sema_branch trial;
    sema_trial_open(sema, &trial);
    bool agree = arms[0].kind == SEMA_NUMBER && arms[1].kind == SEMA_NUMBER &&
                 sema_unify_choices(sema, unified, span);
    sema_trial_close(sema, &trial);
    if (!agree)
        return SEMA_FAILED;
    ir_shape_join(sema_shape(arms[0]), sema_shape(arms[1]), shape);
    return (sema_value){.kind = SEMA_TYPE, .element = unified[0].element, .shape = shape};
}

static sema_value as_type(sema_state *sema, sema_value value, sema_value type) {
    if (value.element != type.element)
        value = sema_cast(sema, value, type.element);
    value.ir = ir_broadcast(&sema->builder, value.ir, type.shape);
    value.is_constant &= !type.shape->rank;
    value.is_literal &= !type.shape->rank;
    return value;
}

// The other arm need not be valid. If it is, it still has its say in the type, as in C.
static sema_value choose_now(sema_state *sema, const ast_node *node, bool truth) {
    sema_value arms[2] = {sema_evaluate(sema, truth ? node->then : node->otherwise)};
    if (arms[0].kind != SEMA_NUMBER)
        return arms[0];
    diagnostics *report = sema->report, discarded = {.memory = sema->memory};
    sema_branch trial;
    ir_shape shape;
    sema->report = &discarded;
    int scope = sema_open_scope(sema);
    sema_trial_open(sema, &trial);
    arms[1] = sema_evaluate_as(sema, truth ? node->otherwise : node->then, SEMA_NUMBER);
    sema_value type = common_type(sema, arms, &shape, node->span);
    sema_trial_close(sema, &trial);
    sema_close_scope(sema, scope);
    sema->report = report;
    if (!type.kind)
        return arms[0];
    if (!arms[1].is_literal)
        arms[0] = sema_cast(sema, arms[0], type.element);
    return as_type(sema, arms[0], type);
}

static sema_value evaluate_arm(sema_state *sema, const ast_node *node) {
    sema_value value = sema_evaluate(sema, node);
    return value.kind == SEMA_VOID ? value : sema_expect(sema, value, SEMA_NUMBER);
}

// Ends a branch whose arms gave `arms`.
static sema_value close_with(sema_state *sema, sema_branch *branch, sema_value *arms,
                             source_span span) {
    sema_locate(sema, span);
    bool is_void = arms[0].kind == SEMA_VOID && arms[1].kind == SEMA_VOID;
    for (int arm = 0; arm < 2 && !is_void; arm++)
        arms[arm] = sema_expect(sema, arms[arm], SEMA_NUMBER);
    ir_shape shape, with_condition = branch->condition->type->shape;
    sema_value type = common_type(sema, arms, &shape, span);
    ir_value *results[2];
    for (int arm = 0; arm < 2 && type.kind; arm++) {
        sema->builder.block = branch->arms[arm];
        arms[arm] = as_type(sema, arms[arm], type);
        results[arm] = arms[arm].ir;
    }
    bool agree = type.kind && sema_join_shape(sema, &with_condition, arms[0], span);
    ir_value *result = sema_branch_close(sema, branch, agree ? results : NULL);
    return agree     ? sema_number_of(type.element, result, span)
           : is_void ? SEMA_NOTHING
                     : SEMA_FAILED;
}

// On a tile both arms run, so what they assign must not be merged as if one had.
static bool runs_both_arms(const sema_state *sema, sema_value condition) {
    return !condition.kind || (sema_is_tile(condition) && !sema->mode.is_view_body);
}

sema_value sema_conditional(sema_state *sema, const ast_node *node) {
    sema_value condition = sema_truth(sema, sema_evaluate(sema, node->condition)), arms[2];
    if (condition.is_constant)
        return choose_now(sema, node, ir_equals(condition.ir, 1));
    sema_branch branch;
    if (runs_both_arms(sema, condition)) {
        arms[0] = sema_evaluate_as(sema, node->then, SEMA_NUMBER);
        arms[1] = sema_evaluate_as(sema, node->otherwise, SEMA_NUMBER);
        if (!condition.kind)
            return SEMA_FAILED;
        sema_branch_open(sema, &branch, condition.ir, true);
        sema_branch_switch(sema, &branch);
    } else {
        sema_branch_open(sema, &branch, condition.ir,
                         sema->mode.flat || (sema_is_cheap(sema, node->then) &&
                                             sema_is_cheap(sema, node->otherwise)));
        arms[0] = evaluate_arm(sema, node->then);
        sema_branch_switch(sema, &branch);
        arms[1] = evaluate_arm(sema, node->otherwise);
    }
    return close_with(sema, &branch, arms, node->span);
}

sema_value sema_logical(sema_state *sema, const ast_node *node) {
    bool is_and = node->kind == AST_AND;
    sema_value left = sema_truth(sema, sema_evaluate(sema, node->left));
    if (left.is_constant && ir_equals(left.ir, !is_and))
        return left;
    bool is_flat = left.is_constant || runs_both_arms(sema, left) ||
                   (sema->mode.flat ? sema_is_pure : sema_is_cheap)(sema, node->right);
    if (is_flat) {
        sema_value right = sema_truth(sema, sema_evaluate(sema, node->right));
        sema_locate(sema, node->span);
        return sema_binary(sema, is_and ? SCALAR_AND : SCALAR_OR, is_and ? "&&" : "||", left, right,
                           node->span);
    }
    sema_branch branch;
    sema_value arms[2];
    sema_branch_open(sema, &branch, left.ir, sema->mode.flat);
    for (int arm = 0; arm < 2; arm++) {
        if (arm)
            sema_branch_switch(sema, &branch);
        arms[arm] = arm == is_and ? sema_constant(sema, &sema_bool, !is_and, node->span)
                                  : sema_truth(sema, sema_evaluate(sema, node->right));
    }
    return close_with(sema, &branch, arms, node->span);
}
