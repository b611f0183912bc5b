// Run-time branches. Assignments go on a trail, so each arm's can be undone and then merged.
#include "sema/state.h"

void sema_region_enter(sema_state *sema, ir_op *op) {
    sema->builder.block = ir_add_region(op);
    sema->region_depth++;
}

void sema_region_leave(sema_state *sema) {
    sema->builder.block = ir_parent_block(sema->builder.block);
    sema->region_depth--;
}

void sema_branch_open(sema_state *sema, sema_branch *branch, ir_value *condition, bool is_flat) {
    *branch = (sema_branch){.condition = condition,
                            .outer = sema->builder.block,
                            .trail_mark = sema->trail.count,
                            .variable_count = sema->variable_count};
    sema->frame->branch_depth++;
    if (!is_flat) {
        branch->op = ir_build_op(&sema->builder, IR_IF, &condition, 1, NULL);
        sema_region_enter(sema, branch->op);
    }
    branch->arms[0] = sema->builder.block;
}

// Notes what the arm left in each older variable, and puts back what was there before.
static void end_arm(sema_state *sema, sema_branch *branch, int arm) {
    sema_charge(sema, 4 * (size_t)(sema->trail.count - branch->trail_mark));
    for (int i = 0; i < branch->merges.count; i++)
        branch->merges.items[i].variable->merge_index = i;
    for (int i = branch->trail_mark; i < sema->trail.count; i++) {
        sema_change change = sema->trail.items[i];
        sema_variable *variable = change.variable;
        if (variable->serial >= branch->variable_count)
            continue;
        if (variable->merge_index >= branch->merges.count ||
            branch->merges.items[variable->merge_index].variable != variable) {
            variable->merge_index = branch->merges.count;
            VECTOR_PUSH(sema->memory, &branch->merges,
                        (sema_merge){variable, {change.old, change.old}});
        }
        branch->merges.items[variable->merge_index].arms[arm] = variable->value;
    }
    while (sema->trail.count > branch->trail_mark) {
        sema_change change = sema->trail.items[--sema->trail.count];
        change.variable->value = change.old;
    }
    if (branch->op)
        sema_region_leave(sema);
}

void sema_branch_switch(sema_state *sema, sema_branch *branch) {
    end_arm(sema, branch, 0);
    if (branch->op)
        sema_region_enter(sema, branch->op);
    branch->arms[1] = sema->builder.block;
}

// The value as seen after the branch, if it needs no result of the `if` to get there.
static ir_value *outside(sema_state *sema, const sema_branch *branch, ir_value *value) {
    uint64_t bits;
    if (value->block->owner != branch->op)
        return value;
    return ir_is_constant(value, &bits) ? ir_constant(&sema->builder, value->type, bits) : NULL;
}

static ir_value *join(sema_state *sema, const sema_branch *branch, ir_value *const *arms,
                      ir_values *yields) {
    if (!branch->op)
        return ir_select(&sema->builder, branch->condition, arms[0], arms[1]);
    bool is_live[] = {!ir_is_terminated(branch->arms[0]), !ir_is_terminated(branch->arms[1])};
    ir_value *first = outside(sema, branch, arms[!is_live[0]]);
    ir_value *second = outside(sema, branch, arms[is_live[1]]);
    if (first && second && (first == second || first->type->shape.rank == 0))
        return first == second ? first
                               : ir_select(&sema->builder, branch->condition, first, second);
    for (int arm = 0; arm < 2; arm++)
        VECTOR_PUSH(sema->memory, &yields[arm], arms[arm]);
    return ir_add_result(branch->op, arms[!is_live[0]]->type);
}

static sema_value merged(sema_state *sema, const sema_branch *branch, const sema_merge *merge,
                         ir_values *yields) {
    sema_value value = merge->arms[0];
    if (value.kind != SEMA_NUMBER || merge->arms[1].kind != SEMA_NUMBER)
        return SEMA_FAILED;
    ir_value *arms[2];
    for (int arm = 0; arm < 2; arm++) {
        sema->builder.block = branch->arms[arm];
        arms[arm] = merge->arms[arm].ir;
        if (merge->arms[arm].is_constant && !ir_is_terminated(branch->arms[arm]))
            arms[arm] = sema_read(sema, &(sema_variable){.value = merge->arms[arm]}).ir;
    }
    sema->builder.block = branch->outer;
    value.ir = join(sema, branch, arms, yields);
    return value;
}

static bool does_nothing(const ir_block *block) {
    IR_EACH_OP (op, block)
        if (op->code != IR_CONSTANT)
            return false;
    return true;
}

ir_value *sema_branch_close(sema_state *sema, sema_branch *branch, ir_value *const *results) {
    end_arm(sema, branch, 1);
    sema->frame->branch_depth--;
    ir_values yields[2] = {0};
    bool is_reached = !ir_is_terminated(branch->arms[0]) || !ir_is_terminated(branch->arms[1]);
    for (int i = 0; is_reached && i < branch->merges.count; i++)
        sema_write(sema, branch->merges.items[i].variable,
                   merged(sema, branch, &branch->merges.items[i], yields));
    ir_value *result = results ? join(sema, branch, results, yields) : NULL;
    if (!branch->op)
        return result;
    if (!yields[0].count && does_nothing(branch->arms[0]) && does_nothing(branch->arms[1])) {
        ir_remove(branch->op);
        return result;
    }
    for (int arm = 0; arm < 2; arm++)
        if (!ir_is_terminated(branch->arms[arm]))
            ir_build_op(&(ir_builder){branch->arms[arm], branch->op->location}, IR_YIELD,
                        yields[arm].items, yields[arm].count, NULL);
    return result;
}

void sema_trial_open(sema_state *sema, sema_branch *trial) {
    sema_branch_open(sema, trial, ir_bool(&sema->builder, false), false);
}

void sema_trial_close(sema_state *sema, sema_branch *trial) {
    end_arm(sema, trial, 0);
    sema->frame->branch_depth--;
    ir_remove(trial->op);
}
