// Compile-time parameters, of kernels and of helpers.
#include "sema/expression.h"

// The parameter that an argument is for, or NULL after an error. `index` is its place.
static const ast_node *parameter_for(sema_state *sema, const ast_node *function,
                                     const ast_node *argument, int position, int *index) {
    bool is_named = argument->kind == AST_OPTION;
    diagnostics_spelling spelling = {.wanted = is_named ? argument->name : ""};
    *index = 0;
    AST_EACH (parameter, function->generics) {
        if (is_named ? ast_is_named(parameter, argument->name) : *index == position)
            return parameter;
        diagnostics_offer(&spelling, parameter->name);
        ++*index;
    }
    if (is_named)
        sema_error(sema, argument->span, "'%s' has no compile-time parameter '%s'%s",
                   function->name, argument->name, sema_suggestion(sema, &spelling));
    else
        sema_error(sema, argument->span, "too many compile-time arguments: '%s' takes %d",
                   function->name, *index);
    return NULL;
}

static void evaluate_into(sema_state *sema, const ast_node *node, const ast_node *parameter,
                          sema_variable *given) {
    int tuned_reads = sema->tuned_reads;
    given->value = sema_evaluate_named(sema, node, parameter->name);
    given->is_tuned = sema->tuned_reads != tuned_reads;
}

bool sema_match_generics(sema_state *sema, const ast_node *function, const ast_node *arguments,
                         sema_variable *given) {
    for (int i = ast_count(function->generics) - 1; i >= 0; i--)
        given[i] = (sema_variable){.value = SEMA_NOTHING};
    int position = 0, index;
    AST_EACH (argument, arguments) {
        const ast_node *parameter = parameter_for(sema, function, argument, position, &index);
        if (!parameter)
            return false;
        if (given[index].value.kind != SEMA_VOID) {
            sema_error(sema, argument->span, "'%s' is given twice", parameter->name);
            return false;
        }
        evaluate_into(sema, argument->kind == AST_OPTION ? argument->value : argument, parameter,
                      &given[index]);
        if (!given[index].value.kind)
            return false;
        position = index + 1;
    }
    return true;
}

static sema_value converted(sema_state *sema, const ast_node *parameter, sema_value value) {
    if (ast_is_named(parameter->type, "type"))
        return sema_expect(sema, value, SEMA_TYPE);
    if (ast_is_named(parameter->type, "auto") &&
        (value.kind == SEMA_HELPER || value.kind == SEMA_BUILTIN))
        return value;
    if (!sema_require_constant(sema, value, arena_format(sema->memory, "'%s'", parameter->name)))
        return SEMA_FAILED;
    sema_value result = sema_declared_value(sema, parameter->type, value);
    if (result.kind && !result.is_constant)
        return sema_error(sema, parameter->span, "a compile-time parameter cannot be a tile");
    if (result.kind && !sema_fits(value, result.element))
        return sema_error(sema, value.span, "%s does not fit in '%s', which is %s",
                          sema_describe_constant(sema->memory, value), parameter->name,
                          result.element->name);
    return result;
}

bool sema_declare_generics(sema_state *sema, const ast_node *function, sema_variable *given,
                           source_span use) {
    bool is_valid = true;
    AST_EACH (parameter, function->generics) {
        if (given->value.kind == SEMA_VOID && parameter->value)
            evaluate_into(sema, parameter->value, parameter, given);
        else if (given->value.kind == SEMA_VOID)
            given->value =
                sema_error(sema, use, "'%s' needs a value for '%s', which has no default",
                           function->name, parameter->name);
        given->value = converted(sema, parameter, given->value);
        sema_declare(sema, parameter, given->value, "a compile-time parameter")->is_tuned =
            given->is_tuned;
        is_valid &= given++->value.kind != SEMA_ERROR;
    }
    return is_valid;
}
