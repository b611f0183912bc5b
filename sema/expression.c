// Evaluates an expression: literals, types, casts and assignments here, and the rest by dispatch.
#include "sema/expression.h"

// The first type that holds the number, in C's order.
static sema_value integer_literal(sema_state *sema, const ast_node *node) {
    bool is_unsigned = node->flags & AST_UNSIGNED, is_long = node->flags & AST_LONG;
    const sema_element *element = is_unsigned || node->integer > INT64_MAX ? &sema_u64 : &sema_i64;
    if (!is_long && !is_unsigned && node->integer <= INT32_MAX)
        element = &sema_i32;
    else if (!is_long && node->integer <= UINT32_MAX &&
             (is_unsigned || !(node->flags & AST_DECIMAL)))
        element = &sema_u32;
    sema_value value = sema_constant(sema, element, node->integer, node->span);
    value.is_literal = !is_unsigned && !is_long;
    return value;
}

static sema_value real_literal(sema_state *sema, const ast_node *node) {
    sema_value value = sema_real_literal(sema, node->real, node->span);
    if (node->flags & (AST_SINGLE | AST_LONG))
        return sema_cast(sema, value, node->flags & AST_LONG ? &sema_f64 : &sema_f32);
    return value;
}

static sema_value evaluate_list(sema_state *sema, const ast_node *items, source_span span) {
    int count = ast_count(items);
    if (count > IR_MAX_TENSOR_RANK)
        return sema_error(sema, span, "%d axes are too many: the limit is %d", count,
                          IR_MAX_TENSOR_RANK);
    sema_value *values = ARENA_ARRAY(sema->memory, sema_value, count);
    sema_value list = {.kind = SEMA_LIST, .span = span, .items = values};
    AST_EACH (item, items) {
        values[list.count] = sema_evaluate_as(sema, item, SEMA_NUMBER);
        if (!values[list.count++].kind)
            list.kind = SEMA_ERROR;
    }
    return list;
}

static sema_value evaluate_type(sema_state *sema, const ast_node *node) {
    if (ast_is_named(node, "auto") || ast_is_named(node, "void"))
        return sema_error(sema, node->span, "'%s' cannot be used here: name a type", node->name);
    sema_value type = sema_look_up(sema, node);
    type.span = node->span;
    type = sema_expect(sema, type, SEMA_TYPE);
    if (!type.kind || !node->shape)
        return type;
    if (type.shape->rank)
        return sema_error(sema, node->span, "'%s' is already a tile type", node->name);
    ir_shape *shape = ARENA_NEW(sema->memory, ir_shape);
    if (!sema_shape_of_list(sema, evaluate_list(sema, node->shape, node->span), shape))
        return SEMA_FAILED;
    // A file-scope typedef outlives this export's memory, and interned types last.
    type.shape = &ir_tile_type(sema->unit->context, type.element->scalar, shape)->shape;
    return type;
}

sema_value sema_value_type(sema_state *sema, const ast_node *type) {
    sema_value result = sema_evaluate_as(sema, type, SEMA_TYPE);
    if (result.kind && result.element->field_bits)
        return sema_error(sema, type->span,
                          "%s is only for packed tensors\nits values load and store as %s",
                          result.element->name, result.element->is_unsigned ? "u8" : "i8");
    return result;
}

static sema_value evaluate_cast(sema_state *sema, const ast_node *node) {
    sema_value type = sema_value_type(sema, node->type);
    sema_value value = sema_evaluate_as(sema, node->value, SEMA_NUMBER);
    if (!type.kind)
        return type;
    sema_locate(sema, node->span);
    value = sema_cast(sema, value, type.element);
    return type.shape->rank ? sema_convert_to_type(sema, value, type.element, type.shape) : value;
}

sema_value sema_declared_value(sema_state *sema, const ast_node *type, sema_value value) {
    if (ast_is_named(type, "auto")) {
        bool is_read = sema->mode.is_view_body && value.kind == SEMA_ELEMENTS &&
                       value.view->index_count == value.view->stages->rank;
        return is_read || value.kind == SEMA_VOID ? sema_expect(sema, value, SEMA_NUMBER)
                                                  : sema_settle(sema, value);
    }
    sema_value declared = sema_value_type(sema, type);
    if (!declared.kind)
        return declared;
    if (declared.shape->rank && sema->mode.is_view_body)
        return sema_error(sema, type->span, "a view's body works on single elements, not tiles");
    bool is_int = declared.element->scalar == SCALAR_I32;
    if (value.is_literal && is_int && scalar_bits(value.element->scalar) == 64 &&
        !sema_fits(value, &sema_i32) && !sema_fits(value, &sema_u32))
        return sema_error(sema, value.span, "%s does not fit in %s",
                          sema_describe_constant(sema->memory, value), declared.element->name);
    return sema_convert_to_type(sema, value, declared.element, declared.shape);
}

sema_value sema_initial_value(sema_state *sema, const ast_node *variable) {
    const ast_node *type = variable->type;
    if (variable->shape)
        return sema_error(sema, variable->span,
                          "there are no arrays\na tile's shape is part of its type: '%s[...] %s'",
                          type->name, variable->name);
    if (variable->value) {
        sema_value value = sema_evaluate_named(sema, variable->value, variable->name);
        sema_locate(sema, variable->span);
        return sema_declared_value(sema, type, value);
    }
    if (ast_is_named(type, "auto") || type->flags & AST_CONST)
        return sema_error(sema, variable->span, "'%s' needs an initial value", variable->name);
    sema_value declared = sema_value_type(sema, type);
    return declared.kind ? sema_zero(sema, declared) : declared;
}

static void refuse_target(sema_state *sema, const ast_node *target) {
    const ast_node *base = target;
    while (base->kind == AST_SUBSCRIPT)
        base = base->left;
    sema_value value = base->kind == AST_NAME ? sema_evaluate(sema, base) : SEMA_NOTHING;
    const char *text = sema_quote(sema, target->span);
    if (value.kind == SEMA_VIEW || value.kind == SEMA_ELEMENTS || value.kind == SEMA_PARTITION)
        sema_error(sema, target->span,
                   "cannot assign to '%s', which is a view\nwrite to it with store(%s, value)",
                   text, text);
    else if (sema_is_tile(value) && base != target)
        sema_error(sema, target->span,
                   "cannot assign to part of a tile\nbuild the new tile with ?: or cat");
    else if (value.kind)
        sema_error(sema, target->span, "cannot assign to '%s', which is %s", text,
                   value.is_constant ? "a constant" : "not a variable");
}

sema_variable *sema_assignable(sema_state *sema, const ast_node *target) {
    sema_variable *variable = target->kind == AST_NAME ? sema_find_local(sema, target->name) : NULL;
    if (!variable || variable->value.kind != SEMA_NUMBER)
        refuse_target(sema, target);
    else if (variable->fixed)
        sema_error(sema, target->span, "cannot assign to '%s', which is %s", target->name,
                   variable->fixed);
    else
        return variable;
    return NULL;
}

static sema_value evaluate_assignment(sema_state *sema, const ast_node *node) {
    sema_variable *variable = sema_assignable(sema, node->left);
    sema_value value = sema_evaluate(sema, node->right);
    if (!variable || !variable->value.kind)
        return SEMA_FAILED;
    sema_locate(sema, node->span);
    sema_value old = sema_read(sema, variable);
    old.span = node->left->span;
    if (node->operation)
        value = sema_binary(sema, node->operation, node->name, old, value, node->span);
    value = sema_convert_to_type(sema, value, old.element, sema_shape(old));
    if (!value.kind)
        return value;
    sema_write(sema, variable, value);
    return node->kind == AST_POSTFIX ? old : variable->value;
}

static sema_value evaluate_operator(sema_state *sema, const ast_node *node) {
    sema_value left = sema_evaluate(sema, node->left);
    sema_value right = node->right ? sema_evaluate(sema, node->right) : SEMA_NOTHING;
    if (node->kind == AST_COMMA)
        return right;
    sema_locate(sema, node->span);
    return node->right ? sema_binary(sema, node->operation, node->name, left, right, node->span)
                       : sema_unary(sema, node->name[0], left, node->span);
}

static sema_value dispatch(sema_state *sema, const ast_node *node) {
    switch (node->kind) {
    case AST_INTEGER: return integer_literal(sema, node);
    case AST_REAL: return real_literal(sema, node);
    case AST_STRING:
        sema_charge(sema, (node->span.end - node->span.begin) / 8);
        return (sema_value){.kind = SEMA_STRING, .text = node->name};
    case AST_NAME: return sema_look_up(sema, node);
    case AST_TYPE: return evaluate_type(sema, node);
    case AST_LIST: return evaluate_list(sema, node->arguments, node->span);
    case AST_UNARY:
    case AST_BINARY:
    case AST_COMMA: return evaluate_operator(sema, node);
    case AST_AND:
    case AST_OR: return sema_logical(sema, node);
    case AST_CONDITIONAL: return sema_conditional(sema, node);
    case AST_ASSIGN:
    case AST_POSTFIX: return evaluate_assignment(sema, node);
    case AST_CAST: return evaluate_cast(sema, node);
    case AST_CALL: return sema_call_expression(sema, node);
    case AST_SUBSCRIPT: return sema_subscript(sema, node);
    default: return sema_error(sema, node->span, "only builtins take options");
    }
}

sema_value sema_evaluate(sema_state *sema, const ast_node *node) {
    if (!sema_enter(sema, node->span))
        return SEMA_FAILED;
    sema_value value = dispatch(sema, node);
    sema_leave(sema);
    if (!value.kind)
        value = SEMA_FAILED;
    value.span = node->span;
    return value;
}

sema_value sema_evaluate_as(sema_state *sema, const ast_node *node, sema_kind kind) {
    return sema_expect(sema, sema_evaluate(sema, node), kind);
}

sema_value sema_evaluate_named(sema_state *sema, const ast_node *node, const char *name) {
    const char *outer = sema->initialising;
    sema->initialising = name;
    sema_value value = sema_evaluate(sema, node);
    sema->initialising = outer;
    return value;
}
