// Declarations, branches and jumps. Tile IR has no jump to the end of a helper or of one iteration,
// so those set a hidden flag, and the statements that follow are guarded by it.
#include "sema/statement.h"

sema_variable *sema_flag_create(sema_state *sema) {
    return sema_variable_create(
        sema, sema_number_of(&sema_bool, ir_bool(&sema->builder, false), (source_span){0}));
}

void sema_flag_set(sema_state *sema, sema_variable *flag, bool truth) {
    sema_write(sema, flag,
               sema_number_of(&sema_bool, ir_bool(&sema->builder, truth), (source_span){0}));
}

static void declare_variable(sema_state *sema, const ast_node *node) {
    int tuned_reads = sema->tuned_reads;
    sema_value value = sema_initial_value(sema, node);
    bool is_const = node->type->flags & AST_CONST;
    value.is_constant &= is_const;
    sema_variable *variable = sema_declare(sema, node, value, is_const ? "const" : NULL);
    variable->is_tuned = sema->tuned_reads != tuned_reads;
}

sema_value sema_condition(sema_state *sema, const ast_node *node) {
    sema_value condition = sema_truth(sema, sema_evaluate(sema, node));
    if (sema_is_tile(condition) && !sema->mode.is_view_body)
        return sema_error(sema, node->span,
                          "a condition must be a scalar, but this is a tile of shape %s\n"
                          "choose lane by lane with ?:, or reduce with any() or all()",
                          sema_shape_text(sema, sema_shape(condition)));
    return condition;
}

static void execute_if(sema_state *sema, const ast_node *node) {
    sema_value condition = sema_condition(sema, node->condition);
    if (condition.is_constant) {
        sema_execute(sema, ir_equals(condition.ir, 1) ? node->then : node->otherwise);
        return;
    }
    sema_branch branch;
    sema_locate(sema, node->span);
    sema_branch_open(sema, &branch, condition.kind ? condition.ir : ir_bool(&sema->builder, true),
                     sema->mode.flat);
    sema_execute(sema, node->then);
    sema_branch_switch(sema, &branch);
    sema_execute(sema, node->otherwise);
    sema_branch_close(sema, &branch, NULL);
}

static void execute_break_or_continue(sema_state *sema, const ast_node *node) {
    sema_loop *loop = sema->frame->loop;
    bool is_break = node->kind == AST_BREAK;
    if (!loop) {
        sema_error(sema, node->span, "'%s' is not inside a loop", is_break ? "break" : "continue");
        return;
    }
    sema_locate(sema, node->span);
    loop->has_plain_exit |= is_break;
    if (is_break && loop->op) {
        sema_loop_jump(sema, loop, IR_BREAK);
        return;
    }
    sema_flag_set(sema, loop->skipped, true);
    if (is_break)
        sema_flag_set(sema, loop->broke, true);
}

void sema_jump_out(sema_state *sema) {
    const sema_frame *frame = sema->frame;
    sema_flag_set(sema, frame->returned, true);
    for (sema_loop *loop = frame->loop; loop; loop = loop->outer) {
        if (loop->op) {
            sema_loop_jump(sema, loop, IR_BREAK);
            return;
        }
        sema_flag_set(sema, loop->skipped, true);
        sema_flag_set(sema, loop->broke, true);
    }
    if (frame->node->kind == AST_KERNEL)
        ir_build_op(&sema->builder, IR_RETURN, NULL, 0, NULL);
}

// Until the first return, nothing tells the type of the zero that the result starts as.
static void type_result(sema_state *sema, sema_value first) {
    sema_frame *frame = sema->frame;
    frame->result_type =
        (sema_value){.kind = SEMA_TYPE, .element = first.element, .shape = sema_shape(first)};
    VECTOR_EACH (value, frame->untyped)
        (*value)->type = first.ir->type;
}

// A later return of an `auto` helper may only widen to the first one's type.
static sema_value match_first_return(sema_state *sema, sema_value value, sema_value type) {
    bool is_float = sema_is_float(type.element);
    bool widens =
        value.is_literal
            ? sema_fits(value, type.element)
            : value.element == type.element ||
                  (sema_is_float(value.element) == is_float &&
                   scalar_bits(value.element->scalar) < scalar_bits(type.element->scalar) &&
                   (value.element->is_unsigned || !type.element->is_unsigned));
    if (!widens)
        return sema_error(sema, value.span,
                          "this returns %s, but an earlier return gave %s\n"
                          "cast one of them, or name the helper's type in place of auto",
                          value.element->name, type.element->name);
    return value;
}

static sema_value returned_number(sema_state *sema, sema_value value) {
    sema_frame *frame = sema->frame;
    value = sema_expect(sema, value, SEMA_NUMBER);
    if (value.kind && !frame->result_type.kind) {
        value = sema_settle(sema, value);
        if (value.kind)
            type_result(sema, value);
        return value;
    }
    if (value.kind && ast_is_named(frame->node->type, "auto"))
        value = match_first_return(sema, value, frame->result_type);
    if (!value.kind)
        return value;
    return sema_convert_to_type(sema, value, frame->result_type.element, frame->result_type.shape);
}

static void set_result(sema_state *sema, const ast_node *node) {
    sema_frame *frame = sema->frame;
    sema_value value = node->value ? sema_evaluate(sema, node->value) : SEMA_NOTHING;
    if (!frame->result_type.kind && value.kind == SEMA_VOID)
        frame->result_type = SEMA_NOTHING;
    if (frame->result_type.kind == SEMA_VOID) {
        if (value.kind > SEMA_VOID)
            sema_error(sema, value.span, "'%s' returns nothing, so this return cannot have a value",
                       frame->node->name);
        return;
    }
    if (!node->value) {
        sema_error(sema, node->span, "'%s' must return a value", frame->node->name);
        value = SEMA_FAILED;
    }
    // A return that is sure to be the one taken may give a view or a constant.
    bool is_only = !frame->branch_depth && ir_equals(frame->returned->value.ir, 0);
    if (is_only && !frame->result_type.kind) {
        frame->result->value = sema->mode.is_view_body ? value : sema_settle(sema, value);
    } else if (is_only) {
        frame->result->value = returned_number(sema, value);
    } else if (value.kind == SEMA_VIEW && !sema->mode.is_view_body) {
        sema_error(sema, value.span, "a view cannot be chosen at run time\nchoose its indices");
        sema_write(sema, frame->result, SEMA_FAILED);
    } else {
        sema_write(sema, frame->result, returned_number(sema, value));
    }
}

static void dispatch(sema_state *sema, const ast_node *node) {
    switch (node->kind) {
    case AST_BLOCK: sema_execute(sema, node); break;
    case AST_DECLARATION:
        AST_EACH (variable, node->body)
            declare_variable(sema, variable);
        break;
    case AST_TYPEDEF:
        sema_declare(sema, node, sema_evaluate_as(sema, node->value, SEMA_TYPE), "a type");
        break;
    case AST_VIEW: sema_declare(sema, node, sema_define_view(sema, node), "a view"); break;
    case AST_IF: execute_if(sema, node); break;
    case AST_FOR:
    case AST_DO:
    case AST_FOR_EACH: sema_execute_loop(sema, node); break;
    case AST_BREAK:
    case AST_CONTINUE: execute_break_or_continue(sema, node); break;
    case AST_RETURN:
        set_result(sema, node);
        sema_locate(sema, node->span);
        sema_jump_out(sema);
        break;
    default: sema_evaluate(sema, node); break;
    }
}

static void execute_unless(sema_state *sema, sema_variable *flag, const ast_node *statements) {
    sema_branch branch;
    sema_branch_open(sema, &branch, flag->value.ir, sema->mode.flat);
    sema_flag_set(sema, flag, true);
    sema_branch_switch(sema, &branch);
    sema_flag_set(sema, flag, false);
    sema_execute_list(sema, statements);
    sema_branch_close(sema, &branch, NULL);
}

void sema_execute_list(sema_state *sema, const ast_node *statements) {
    sema_variable *flag = sema->frame->loop ? sema->frame->loop->skipped : sema->frame->returned;
    AST_EACH (statement, statements) {
        if (ir_is_terminated(sema->builder.block) || ir_equals(flag->value.ir, 1) ||
            !sema_enter(sema, statement->span))
            return;
        bool may_have_jumped = !ir_equals(flag->value.ir, 0);
        if (may_have_jumped)
            execute_unless(sema, flag, statement);
        else
            dispatch(sema, statement);
        sema_leave(sema);
        if (may_have_jumped)
            return;
    }
}

void sema_execute(sema_state *sema, const ast_node *statement) {
    if (!statement)
        return;
    int outer = sema_open_scope(sema);
    if (statement->kind == AST_BLOCK)
        sema_execute_list(sema, statement->body);
    else
        dispatch(sema, statement);
    sema_close_scope(sema, outer);
}

// Not built by ir_constant, which would share it: its type may change.
static sema_value initial_result(sema_state *sema) {
    sema_frame *frame = sema->frame;
    if (frame->result_type.kind)
        return frame->result_type.kind == SEMA_TYPE ? sema_zero(sema, frame->result_type)
                                                    : SEMA_NOTHING;
    ir_op *op = ir_build_op(&sema->builder, IR_CONSTANT, NULL, 0, NULL);
    ir_value *zero = ir_add_result(op, ir_scalar_type(sema->unit->context, SCALAR_I32));
    VECTOR_PUSH(sema->memory, &frame->untyped, zero);
    return sema_number_of(&sema_i32, zero, frame->node->span);
}

sema_value sema_execute_body(sema_state *sema) {
    sema_frame *frame = sema->frame;
    const ast_node *node = frame->node, *type = node->kind == AST_HELPER ? node->type : NULL;
    if (!type || ast_is_named(type, "void") ||
        (ast_is_named(type, "auto") && !(node->flags & AST_RETURNS))) {
        frame->result_type = SEMA_NOTHING;
    } else if (!ast_is_named(type, "auto")) {
        frame->result_type = sema_value_type(sema, type);
        if (!frame->result_type.kind)
            return SEMA_FAILED;
    }
    int error_count = sema->report->error_count;
    frame->returned = sema_flag_create(sema);
    frame->result = sema_variable_create(sema, initial_result(sema));
    sema_execute_list(sema, node->body->body);
    if (frame->result_type.kind == SEMA_VOID)
        return SEMA_NOTHING;
    if (sema->report->error_count > error_count || sema->unit->has_stopped)
        return SEMA_FAILED;
    if (!ir_equals(frame->returned->value.ir, 1))
        return frame->result->value.ir == (frame->untyped.count ? frame->untyped.items[0] : NULL)
                   ? SEMA_NOTHING // every return was in a dropped branch
                   : sema_error(sema, node->span,
                                "'%s' can reach its end without returning a value", node->name);
    sema_value result = frame->result->value;
    if (result.kind == SEMA_NUMBER && frame->result_type.kind)
        result.element = frame->result_type.element;
    return result;
}
