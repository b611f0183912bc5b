// What code may do, read from its syntax before it is evaluated: loops must know what they carry,
// and an expression with no effects may be evaluated early.
#include "sema/builtin.h"

typedef enum { ANY_NAMES, SCALAR_NAMES, UNASSIGNED_NAMES, HELPER_BODY } name_rule;

static bool is_pure(sema_state *sema, const ast_node *node, name_rule rule);

static bool is_pure_helper(sema_state *sema, sema_global *global) {
    if (global->purity == SEMA_UNSEEN) {
        global->purity = SEMA_PENDING;
        global->is_pure = is_pure(sema, global->node, HELPER_BODY);
        global->purity = SEMA_KNOWN;
    }
    return global->is_pure;
}

static bool is_pure_function(sema_state *sema, const char *name) {
    sema_global *global = sema_find_global(sema, name);
    if (global && global->node->kind == AST_HELPER)
        return is_pure_helper(sema, global);
    const sema_builtin *builtin = sema_builtin_named(name);
    return builtin && !(builtin->traits & (SEMA_READS | SEMA_EFFECT));
}

static bool is_function_name(const sema_state *sema, const char *name) {
    const sema_global *global = sema_find_global(sema, name);
    return sema_builtin_named(name) || (global && global->node->kind == AST_HELPER);
}

static bool is_pure_itself(sema_state *sema, const ast_node *node, name_rule rule) {
    const sema_variable *variable = NULL;
    switch (node->kind) {
    case AST_ASSIGN:
    case AST_POSTFIX: return rule == HELPER_BODY; // a helper's variables are its own
    case AST_FOR:
    case AST_DO:
    case AST_FOR_EACH: return false;
    case AST_VARIABLE: return !(node->flags & AST_REFERENCE) && !is_function_name(sema, node->name);
    case AST_CALL:
        return (rule == HELPER_BODY || !sema_find_local(sema, node->callee->name)) &&
               is_pure_function(sema, node->callee->name);
    case AST_NAME:
        variable = rule == HELPER_BODY ? NULL : sema_find_local(sema, node->name);
        if (variable && rule == SCALAR_NAMES)
            return !sema_is_tile(variable->value);
        return !variable || rule == ANY_NAMES || variable->walk != sema->walk_count;
    default: return true;
    }
}

static bool is_pure(sema_state *sema, const ast_node *node, name_rule rule) {
    if (!sema_enter(sema, node->span))
        return false;
    bool result = is_pure_itself(sema, node, rule);
    AST_EACH_CHILD (child, node)
        result = result && is_pure(sema, child, rule);
    sema_leave(sema);
    return result;
}

bool sema_is_pure(sema_state *sema, const ast_node *node) {
    return is_pure(sema, node, ANY_NAMES);
}

bool sema_is_cheap(sema_state *sema, const ast_node *node) {
    return is_pure(sema, node, SCALAR_NAMES);
}

bool sema_is_invariant(sema_state *sema, const ast_node *node) {
    return is_pure(sema, node, UNASSIGNED_NAMES);
}

void sema_begin_walk(sema_state *sema) {
    sema->walk_count++;
}

static void add_target(sema_state *sema, const ast_node *target, sema_variables *assigned) {
    sema_variable *variable = target->kind == AST_NAME ? sema_find_local(sema, target->name) : NULL;
    if (!variable || variable->walk == sema->walk_count || variable->fixed ||
        variable->value.kind != SEMA_NUMBER)
        return;
    variable->walk = sema->walk_count;
    VECTOR_PUSH(sema->memory, assigned, variable);
}

static void add_references(sema_state *sema, const ast_node *call, sema_variables *assigned) {
    const sema_variable *local = sema_find_local(sema, call->callee->name);
    const sema_global *global = sema_find_global(sema, call->callee->name);
    bool is_unknown = local && !local->value.kind; // declared inside the loop
    const ast_node *helper = global && global->node->kind == AST_HELPER ? global->node : NULL;
    if (local)
        helper = local->value.kind == SEMA_HELPER ? local->value.helper : NULL;
    const ast_node *parameter = helper ? helper->parameters : NULL;
    AST_EACH (argument, call->arguments) {
        if (is_unknown || (parameter && sema_is_reference(parameter)))
            add_target(sema, argument, assigned);
        parameter = parameter ? parameter->next : NULL;
    }
}

void sema_find_assigned(sema_state *sema, const ast_node *node, sema_variables *assigned) {
    if (!node || !sema_enter(sema, node->span))
        return;
    bool has_scope = node->kind == AST_BLOCK || node->kind == AST_FOR || node->kind == AST_DO ||
                     node->kind == AST_FOR_EACH || node->kind == AST_VIEW;
    int outer = has_scope ? sema_open_scope(sema) : 0;
    if (node->kind == AST_ASSIGN || node->kind == AST_POSTFIX)
        add_target(sema, node->left, assigned);
    else if (node->kind == AST_CALL)
        add_references(sema, node, assigned);
    if (node->kind == AST_FOR)
        sema_find_assigned(sema, node->start, assigned);
    AST_EACH_CHILD (child, node) {
        // A declaration that is the whole of an arm or a body ends with it.
        bool is_own_scope = child->kind == AST_DECLARATION && node->kind != AST_BLOCK;
        int around = is_own_scope ? sema_open_scope(sema) : 0;
        if (node->kind != AST_FOR || child != node->start)
            sema_find_assigned(sema, child, assigned);
        if (is_own_scope)
            sema_close_scope(sema, around);
    }
    if (has_scope)
        sema_close_scope(sema, outer);
    if (node->kind == AST_VARIABLE)
        sema_bind(sema, node, sema_variable_create(sema, SEMA_FAILED)); // hides an outer one
    sema_leave(sema);
}
