// Names: scopes, variables, and what a name means where it is used.
#include "sema/builtin.h"

static sema_binding **binding_slot(sema_state *sema, const char *name) {
    return (sema_binding **)map_slot(sema->memory, &sema->names, name, strlen(name));
}

static const sema_binding *visible_binding(const sema_state *sema, const char *name) {
    const sema_binding *binding = map_get(&sema->names, name, strlen(name));
    return binding && binding->frame == sema->frame ? binding : NULL;
}

int sema_open_scope(sema_state *sema) {
    int outer = sema->scope;
    sema->scope = sema->bindings.count;
    return outer;
}

void sema_close_scope(sema_state *sema, int outer) {
    while (sema->bindings.count > sema->scope) {
        const sema_binding *binding = sema->bindings.items[--sema->bindings.count];
        *binding_slot(sema, binding->name) = binding->shadowed;
    }
    sema->scope = outer;
}

void sema_open_frame(sema_state *sema, sema_frame *frame, const ast_node *node) {
    *frame = (sema_frame){.caller = sema->frame,
                          .node = node,
                          .call = sema->builder.location,
                          .depth = sema->frame ? sema->frame->depth + 1 : 0,
                          .outer_scope = sema_open_scope(sema)};
    sema->frame = frame;
    if (frame->depth > SEMA_MAX_CALLS)
        sema_stop(sema, node->span, "helpers and views nest too deeply: the limit is %d",
                  SEMA_MAX_CALLS);
}

void sema_close_frame(sema_state *sema) {
    sema_close_scope(sema, sema->frame->outer_scope);
    sema->builder.location = sema->frame->call;
    sema->frame = sema->frame->caller;
}

sema_variable *sema_variable_create(sema_state *sema, sema_value value) {
    sema_variable *variable = ARENA_NEW(sema->memory, sema_variable);
    variable->value = value;
    variable->serial = sema->variable_count++;
    return variable;
}

void sema_bind(sema_state *sema, const ast_node *declaration, sema_variable *variable) {
    sema_binding *binding = ARENA_NEW(sema->memory, sema_binding);
    sema_binding **slot = binding_slot(sema, declaration->name);
    *binding = (sema_binding){declaration->name, declaration->span,    variable,
                              sema->frame,       sema->bindings.count, *slot};
    *slot = binding;
    VECTOR_PUSH(sema->memory, &sema->bindings, binding);
}

sema_variable *sema_declare(sema_state *sema, const ast_node *declaration, sema_value value,
                            const char *fixed) {
    const sema_binding *earlier = visible_binding(sema, declaration->name);
    if (earlier && earlier->index >= sema->scope && earlier->variable->value.kind) {
        sema_error(sema, declaration->span, "'%s' is already declared", declaration->name);
        diagnostics_note(sema->report, earlier->span, "the first declaration is here");
    }
    sema_variable *variable = sema_variable_create(sema, value);
    variable->fixed = fixed;
    sema_bind(sema, declaration, variable);
    return variable;
}

sema_variable *sema_find_local(const sema_state *sema, const char *name) {
    const sema_binding *binding = visible_binding(sema, name);
    return binding ? binding->variable : NULL;
}

sema_global *sema_find_global(const sema_state *sema, const char *name) {
    return map_get(&sema->unit->globals, name, strlen(name));
}

// A constant may come from another region or function, so it is made again where it is used.
static sema_value refreshed(sema_state *sema, sema_value value) {
    uint64_t bits;
    if (value.is_constant && ir_is_constant(value.ir, &bits))
        value.ir = ir_constant(&sema->builder, value.ir->type, bits);
    return value;
}

sema_value sema_read(sema_state *sema, const sema_variable *variable) {
    sema->tuned_reads += variable->is_tuned;
    return refreshed(sema, variable->value);
}

void sema_write(sema_state *sema, sema_variable *variable, sema_value value) {
    if (!variable->is_unrolled) {
        VECTOR_PUSH(sema->memory, &sema->trail, (sema_change){variable, variable->value});
        value.is_constant = false;
    }
    variable->value = value;
}

static sema_value evaluate_global(sema_state *sema, const ast_node *node) {
    sema_frame frame;
    sema_mode outer = sema->mode;
    sema->mode = (sema_mode){.flat = "a file-scope constant"};
    sema_open_frame(sema, &frame, node);
    sema_value value = node->kind == AST_TYPEDEF ? sema_evaluate_as(sema, node->value, SEMA_TYPE)
                                                 : sema_initial_value(sema, node);
    if (node->kind == AST_VARIABLE && value.kind && !value.is_constant)
        value = sema_error(sema, node->span,
                           "'%s' is at file scope, so it must be a constant scalar", node->name);
    sema_close_frame(sema);
    sema->mode = outer;
    return value;
}

sema_value sema_global_value(sema_state *sema, sema_global *global) {
    const ast_node *node = global->node;
    if (global->progress == SEMA_PENDING)
        return sema_error(sema, node->span, "'%s' is defined in terms of itself", node->name);
    if (global->progress == SEMA_KNOWN && !global->is_tuned)
        return refreshed(sema, global->value);
    const sema_value *known = map_get(&sema->tuned_globals, node->name, strlen(node->name));
    if (known) {
        sema->tuned_reads++;
        return refreshed(sema, *known);
    }
    int tuned_reads = sema->tuned_reads;
    global->progress = SEMA_PENDING;
    sema_value value = global->value = evaluate_global(sema, node);
    global->progress = SEMA_KNOWN;
    global->is_tuned |= sema->tuned_reads != tuned_reads;
    if (global->is_tuned)
        *map_slot(sema->memory, &sema->tuned_globals, node->name, strlen(node->name)) =
            arena_copy(sema->memory, &value, sizeof value);
    return value;
}

static const char *const predefined_names[] = {"true", "false",    "INFINITY",
                                               "NAN",  "SM_COUNT", "newaxis"};

static sema_value predefined(sema_state *sema, const ast_node *name) {
    ir_builder *builder = &sema->builder;
    if (ast_is_named(name, "true") || ast_is_named(name, "false"))
        return sema_constant(sema, &sema_bool, ast_is_named(name, "true"), name->span);
    if (ast_is_named(name, "INFINITY") || ast_is_named(name, "NAN"))
        return sema_real_literal(sema, ast_is_named(name, "NAN") ? NAN : INFINITY, name->span);
    if (ast_is_named(name, "SM_COUNT"))
        return sema_number_of(&sema_i32,
                              ir_parameter(builder->block->function, IR_PARAMETER_SM_COUNT, 0),
                              name->span);
    if (ast_is_named(name, "newaxis"))
        return (sema_value){.kind = SEMA_NEW_AXIS};
    const sema_builtin *builtin = sema_builtin_named(name->name);
    return builtin ? (sema_value){.kind = SEMA_BUILTIN, .builtin = builtin} : SEMA_FAILED;
}

static sema_value report_unknown(sema_state *sema, const ast_node *name) {
    bool is_type = name->kind == AST_TYPE;
    diagnostics_spelling spelling = {.wanted = name->name};
    // Errors that are not shown have no limit, so they must not pay for the search.
    if (sema->report->stream && !diagnostics_has_error_at(sema->report, name->span)) {
        for (int i = sema->bindings.count - 1; i >= 0; i--) {
            const sema_binding *binding = sema->bindings.items[i];
            sema_kind kind = binding->variable->value.kind;
            if (binding->frame == sema->frame && kind && (kind == SEMA_TYPE) == is_type)
                diagnostics_offer(&spelling, binding->name);
        }
        VECTOR_EACH (global, sema->unit->global_list)
            if (((*global)->node->kind == AST_TYPEDEF) == is_type)
                diagnostics_offer(&spelling, (*global)->node->name);
        for (const sema_type_name *type = sema_type_names; is_type && type->name; type++)
            diagnostics_offer(&spelling, type->name);
        for (int i = 0; !is_type && i < COUNT_OF(predefined_names); i++)
            diagnostics_offer(&spelling, predefined_names[i]);
        if (!is_type)
            sema_offer_builtins(&spelling);
    }
    const char *idiom = sema_foreign_name_hint(name->name);
    if (!is_type && !spelling.nearest && !sema->grid && sema->frame->node->kind == AST_KERNEL)
        idiom = "an extent must stand alone in some tensor's shape; or pass it as an int parameter";
    sema_error(sema, name->span, "unknown %s '%s'%s%s", is_type ? "type" : "name", name->name,
               idiom ? "\n" : "", idiom ? idiom : sema_suggestion(sema, &spelling));
    sema_bind(sema, name, sema_variable_create(sema, SEMA_FAILED)); // one report is enough
    return SEMA_FAILED;
}

sema_value sema_look_up(sema_state *sema, const ast_node *name) {
    static const ir_shape scalar = {0};
    const sema_variable *variable = sema_find_local(sema, name->name);
    if (variable)
        return sema_read(sema, variable);
    sema_global *global = sema_find_global(sema, name->name);
    if (global && global->node->kind == AST_HELPER)
        return (sema_value){.kind = SEMA_HELPER, .helper = global->node};
    if (global && global->node->kind != AST_KERNEL)
        return sema_global_value(sema, global);
    const sema_element *element = name->kind == AST_TYPE ? sema_element_named(name->name) : NULL;
    if (element)
        return (sema_value){.kind = SEMA_TYPE, .element = element, .shape = &scalar};
    // A kernel may share its name with a builtin that it uses.
    sema_value value = predefined(sema, name);
    if (!value.kind && global)
        return sema_error(sema, name->span,
                          "'%s' is a kernel, which only the host can launch\n"
                          "move the shared code to a helper",
                          name->name);
    return value.kind ? value : report_unknown(sema, name);
}
