// [[unroll]] loops, whose counters are constants. A run-time `break` guards the steps after it.
#include "sema/statement.h"

static void declare_counters(sema_state *sema, const ast_node *declaration) {
    AST_EACH (node, declaration->body) {
        sema_value value = sema_initial_value(sema, node);
        sema_variable *counter = sema_declare(sema, node, value, NULL);
        counter->is_unrolled = value.is_constant;
    }
}

static void fix_counters(sema_state *sema, const ast_node *declaration, const char *fixed) {
    AST_EACH (node, declaration->body) {
        sema_variable *counter = sema_find_local(sema, node->name);
        sema_charge(sema, 1);
        if (!counter->is_unrolled)
            continue;
        counter->fixed = fixed;
        if (counter->value.kind && !counter->value.is_constant)
            counter->value =
                sema_error(sema, node->span, "the step of an unrolled loop must keep '%s' constant",
                           node->name);
    }
}

// Each of these gives false when the loop is over.
static bool run_body(sema_state *sema, const ast_node *node) {
    fix_counters(sema, node->start, "the counter of an unrolled loop");
    if (node->condition) {
        sema_value condition = sema_condition(sema, node->condition);
        if (!sema_require_constant(sema, condition, "the condition of an unrolled loop") ||
            ir_equals(condition.ir, 0))
            return false;
    }
    int error_count = sema->report->error_count;
    sema_flag_set(sema, sema->frame->loop->skipped, false);
    sema_execute(sema, node->body);
    return !ir_is_terminated(sema->builder.block) && sema->report->error_count == error_count;
}

static bool run_step(sema_state *sema, const ast_node *node) {
    fix_counters(sema, node->start, NULL);
    return !node->step || sema_evaluate(sema, node->step).kind;
}

static bool unless_broken(sema_state *sema, const ast_node *node,
                          bool (*run)(sema_state *, const ast_node *)) {
    sema_variable *broke = sema->frame->loop->broke;
    if (ir_is_constant(broke->value.ir, NULL))
        return ir_equals(broke->value.ir, 0) && run(sema, node);
    sema_branch branch;
    sema_branch_open(sema, &branch, broke->value.ir, sema->mode.flat);
    sema_flag_set(sema, broke, true);
    sema_branch_switch(sema, &branch);
    sema_flag_set(sema, broke, false);
    bool goes_on = run(sema, node);
    sema_branch_close(sema, &branch, NULL);
    return goes_on;
}

void sema_unroll(sema_state *sema, const ast_node *node) {
    sema_frame *frame = sema->frame;
    declare_counters(sema, node->start);
    sema_loop loop = {
        .outer = frame->loop, .skipped = sema_flag_create(sema), .broke = sema_flag_create(sema)};
    frame->loop = &loop;
    for (int count = 0; !sema->unit->has_stopped; count++) {
        if (count > SEMA_MAX_UNROLL)
            sema_stop(sema, node->span, "this loop is too long to unroll: the limit is %d steps",
                      SEMA_MAX_UNROLL);
        if (!unless_broken(sema, node, run_body) || !unless_broken(sema, node, run_step))
            break;
    }
    frame->loop = loop.outer;
}
