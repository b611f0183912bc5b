// Calls. A helper is inlined: its body is interpreted in a frame of its own.
#include "sema/builtin.h"
#include "sema/statement.h"

// An argument is held as a variable: the caller's own if it is passed by reference.
typedef struct {
    const ast_node *helper;
    source_span span;
    sema_variable *generics;
    sema_variable **arguments;
    int count;
} helper_call;

static bool check_helper_call(sema_state *sema, const ast_node *helper, int count,
                              source_span span) {
    int expected = ast_count(helper->parameters);
    if (count != expected) {
        sema_error(sema, span, "'%s' takes %d argument%s, not %d", helper->name, expected,
                   expected == 1 ? "" : "s", count);
        diagnostics_note(sema->report, helper->span, "'%s' is declared here", helper->name);
        return false;
    }
    for (const sema_frame *frame = sema->frame; frame && frame->node->kind == AST_HELPER;
         frame = frame->caller)
        if (frame->node == helper) {
            sema_error(sema, span, "'%s' calls itself\nhelpers are inlined, so they cannot recurse",
                       helper->name);
            return false;
        }
    return true;
}

static void deduce(const helper_call *call, const ast_node *use, sema_value value) {
    int index = 0;
    AST_EACH (generic, call->helper->generics) {
        bool is_type = ast_is_named(generic->type, "type");
        if (ast_is_named(use, generic->name) && use->kind == (is_type ? AST_TYPE : AST_NAME) &&
            call->generics[index].value.kind == SEMA_VOID)
            call->generics[index].value = value;
        index++;
    }
}

// A parameter `T[M, N] t` gives T, M and N, unless the call did.
static void deduce_generics(sema_state *sema, const helper_call *call) {
    static const ir_shape scalar = {0};
    const ast_node *parameter = call->helper->parameters;
    for (int i = 0; i < call->count; i++, parameter = parameter->next) {
        sema_value value = call->arguments[i]->value;
        if (value.kind != SEMA_NUMBER)
            continue;
        deduce(call, parameter->type,
               (sema_value){.kind = SEMA_TYPE, .element = value.element, .shape = &scalar});
        if (ast_count(parameter->type->shape) != sema_shape(value)->rank)
            continue;
        const int64_t *size = sema_shape(value)->sizes;
        AST_EACH (extent, parameter->type->shape)
            deduce(call, extent, sema_constant(sema, &sema_i32, (uint64_t)*size++, value.span));
    }
}

static bool bind_reference(sema_state *sema, const ast_node *parameter, sema_variable *variable) {
    if (!ast_is_named(parameter->type, "auto")) {
        sema_value type = sema_value_type(sema, parameter->type), value = variable->value;
        if (!type.kind)
            return false;
        bool has_shape = sema->mode.is_view_body || ir_shape_equal(type.shape, sema_shape(value));
        if (type.element != value.element || !has_shape) {
            sema_error(sema, parameter->span, "'%s' is a reference to %s, so it cannot take %s",
                       parameter->name, sema_quote(sema, parameter->type->span),
                       sema_type_text(sema, value));
            return false;
        }
    }
    sema_bind(sema, parameter, variable);
    return true;
}

static bool bind_parameter(sema_state *sema, const ast_node *parameter, sema_variable *argument) {
    if (sema_is_reference(parameter) && argument->value.kind == SEMA_NUMBER)
        return bind_reference(sema, parameter, argument);
    sema_value value = sema_declared_value(sema, parameter->type, argument->value);
    sema_declare(sema, parameter, value, parameter->type->flags & AST_CONST ? "const" : NULL);
    return value.kind;
}

static sema_value inline_helper(sema_state *sema, const helper_call *call) {
    const ast_node *helper = call->helper;
    sema_frame frame;
    sema_locate(sema, call->span);
    deduce_generics(sema, call);
    sema_open_frame(sema, &frame, helper);
    const char *initialising = sema->initialising;
    sema->initialising = NULL;
    bool is_valid = sema_declare_generics(sema, helper, call->generics, call->span);
    const ast_node *parameter = helper->parameters;
    for (int i = 0; is_valid && i < call->count; i++, parameter = parameter->next)
        is_valid = bind_parameter(sema, parameter, call->arguments[i]);
    sema_value result = is_valid ? sema_execute_body(sema) : SEMA_FAILED;
    sema->initialising = initialising;
    sema_close_frame(sema);
    return result;
}

// NULL after an error.
static sema_variable *evaluate_argument(sema_state *sema, const ast_node *argument,
                                        const ast_node *parameter) {
    sema_value value = sema_evaluate(sema, argument);
    if (value.kind == SEMA_NUMBER && sema_is_reference(parameter))
        return sema_assignable(sema, argument);
    return value.kind ? sema_variable_create(sema, value) : NULL;
}

static sema_value call_helper(sema_state *sema, const ast_node *helper, const ast_node *node,
                              int count) {
    sema_variable *arguments[SEMA_MAX_ARGUMENTS] = {0}, generics[ast_count(helper->generics) + 1];
    if (!check_helper_call(sema, helper, count, node->span))
        return SEMA_FAILED;
    bool is_valid = sema_match_generics(sema, helper, node->generics, generics);
    const ast_node *argument = node->arguments, *parameter = helper->parameters;
    for (int i = 0; i < count; i++, argument = argument->next, parameter = parameter->next) {
        arguments[i] = evaluate_argument(sema, argument, parameter);
        is_valid &= arguments[i] != NULL;
    }
    return is_valid
               ? inline_helper(sema, &(helper_call){helper, node->span, generics, arguments, count})
               : SEMA_FAILED;
}

static sema_value call_builtin(sema_state *sema, const sema_builtin *builtin, const ast_node *node,
                               int count) {
    sema_value arguments[count + 1];
    sema_call call = {.builtin = builtin, .span = node->span};
    bool is_valid = true;
    AST_EACH (argument, node->arguments) {
        if (argument->kind == AST_OPTION)
            is_valid &= sema_add_option(sema, &call, argument);
        else if (sema_refuse_undotted_option(sema, builtin, argument))
            is_valid = false;
        else
            arguments[call.count++] = sema_evaluate(sema, argument);
    }
    return is_valid ? sema_call_builtin(sema, &call, arguments) : SEMA_FAILED;
}

// `f32 max = max(v);` is fine, but the next `max(w)` then finds the variable.
static sema_value refuse_callee(sema_state *sema, const ast_node *node, sema_value callee) {
    const char *name = node->callee->name;
    if (callee.kind)
        return sema_error(sema, node->callee->span, "'%s' is %s, which cannot be called%s", name,
                          sema_type_text(sema, callee),
                          sema_builtin_named(name) ? "\nit hides the builtin: rename it" : "");
    AST_EACH (argument, node->arguments) // they may have errors of their own
        if (argument->kind != AST_OPTION)
            sema_evaluate(sema, argument);
    return SEMA_FAILED;
}

sema_value sema_call_expression(sema_state *sema, const ast_node *node) {
    sema_value callee = sema_evaluate(sema, node->callee);
    int count = ast_count(node->arguments);
    if (count > SEMA_MAX_ARGUMENTS)
        return sema_error(sema, node->span, "too many arguments: the limit is %d",
                          SEMA_MAX_ARGUMENTS);
    if (callee.kind == SEMA_HELPER)
        return call_helper(sema, callee.helper, node, count);
    if (callee.kind != SEMA_BUILTIN)
        return refuse_callee(sema, node, callee);
    return callee.builtin->build ? call_builtin(sema, callee.builtin, node, count)
                                 : sema_tune(sema, node);
}

sema_value sema_call_function(sema_state *sema, sema_value function, const sema_value *arguments,
                              int count, source_span span) {
    if (function.kind == SEMA_BUILTIN) {
        sema_call call = {.builtin = function.builtin, .span = span, .count = count};
        return sema_call_builtin(
            sema, &call, arena_copy(sema->memory, arguments, (size_t)count * sizeof *arguments));
    }
    const ast_node *helper = function.helper;
    sema_variable *variables[SEMA_MAX_ARGUMENTS] = {0}, generics[ast_count(helper->generics) + 1];
    if (!check_helper_call(sema, helper, count, span))
        return SEMA_FAILED;
    sema_match_generics(sema, helper, NULL, generics);
    for (int i = 0; i < count; i++)
        variables[i] = sema_variable_create(sema, arguments[i]);
    return inline_helper(sema, &(helper_call){helper, span, generics, variables, count});
}
