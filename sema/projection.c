// `view w[i < I] = body;`. The body is written for one element, and is evaluated again at each
// access with tiles for its coordinates.
#include "sema/expression.h"

typedef struct {
    const ast_node *name;
    sema_value value;
} capture;

typedef struct {
    sema_state *sema;
    const ast_node *node;
    VECTOR(capture) captures;
    const sema_element *coordinate_types[IR_MAX_TENSOR_RANK];
} closure;

static bool capture_names(closure *view, const ast_node *node) {
    sema_state *sema = view->sema;
    bool is_name = node->kind == AST_NAME || node->kind == AST_TYPE;
    sema_variable *variable = is_name && !ast_find(view->node->parameters, node->name)
                                  ? sema_find_local(sema, node->name)
                                  : NULL;
    bool is_valid = true;
    sema_charge(sema, 1);
    if (variable && sema_is_tile(variable->value)) {
        sema_error(sema, node->span,
                   "a view's body works on single elements, so it cannot use the tile '%s'\n"
                   "read from a view, or index the finished view by the tile",
                   node->name);
        is_valid = false;
    } else if (variable && variable->walk != sema->walk_count) {
        variable->walk = sema->walk_count;
        VECTOR_PUSH(sema->memory, &view->captures, (capture){node, sema_read(sema, variable)});
    }
    AST_EACH_CHILD (child, node)
        is_valid = is_valid && capture_names(view, child);
    return is_valid;
}

// Gives SEMA_ELEMENTS for a projection, and a number for a procedure.
static sema_value evaluate_body(const closure *view, ir_value *const *coordinates) {
    sema_state *sema = view->sema;
    sema_mode outer = sema->mode;
    sema_frame frame;
    sema->mode = (sema_mode){.flat = "a view's body", .is_view_body = true};
    sema_open_frame(sema, &frame, view->node);
    sema_charge(sema, (size_t)view->captures.count);
    VECTOR_EACH (captured, view->captures)
        sema_declare(sema, captured->name, captured->value, "captured by the view");
    const sema_element *const *type = view->coordinate_types;
    AST_EACH (name, view->node->parameters) {
        ir_value *lanes = ir_convert(&sema->builder, *coordinates++, (*type)->scalar, true);
        sema_declare(sema, name, sema_number_of(*type++, lanes, name->span), "a coordinate");
    }
    sema_value value = sema_evaluate(sema, view->node->body);
    if (value.kind == SEMA_VIEW && value.view->stages->rank)
        value = sema_error(sema, value.span,
                           "a view's body must give one element, but this has "
                           "rank %d\nindex every axis",
                           value.view->stages->rank);
    if (value.kind != SEMA_ELEMENTS || value.view->index_count < value.view->stages->rank)
        value = sema_settle(sema, sema_expect(sema, value, SEMA_NUMBER));
    sema_close_frame(sema);
    sema->mode = outer;
    return value;
}

static bool project(void *view, ir_view_lanes *lanes) {
    sema_value target = evaluate_body(view, lanes->coordinates);
    if (target.kind != SEMA_ELEMENTS)
        return false;
    lanes->view = target.view->stages;
    memcpy(lanes->coordinates, target.view->indices, sizeof lanes->coordinates);
    return true;
}

static ir_value *compute(void *view, const ir_view_lanes *lanes) {
    sema_value value = evaluate_body(view, lanes->coordinates);
    return value.kind == SEMA_NUMBER ? value.ir : NULL;
}

static bool evaluate_box(closure *view, ir_view *stage) {
    sema_state *sema = view->sema;
    bool is_valid = true;
    AST_EACH (coordinate, view->node->parameters) {
        sema_value bound = sema_evaluate(sema, coordinate->value);
        ir_value *size = sema_scalar_index(sema, bound, "a coordinate's bound");
        is_valid &= size != NULL;
        if (!size)
            continue;
        view->coordinate_types[stage->rank] = sema_element_below(sema, bound);
        stage->sizes[stage->rank++] = ir_view_bounded(&sema->builder, size);
    }
    return is_valid;
}

static int count_uses(const ast_node *node, const char *name) {
    int count = node->kind == AST_NAME && ast_is_named(node, name);
    AST_EACH_CHILD (child, node)
        count += count_uses(child, name);
    return count;
}

// The coordinate that passes to the target's packed axis unchanged, and goes nowhere else.
static int kept_axis(const ast_node *node, const ir_view_probe *probe, int packed_axis) {
    const ir_value *output = packed_axis < 0 ? NULL : probe->outputs[packed_axis];
    if (output && ir_defined_by(output, IR_EXTI))
        output = ir_operand(output->op, 0);
    const ast_node *name = node->parameters;
    for (int axis = 0; name; axis++, name = name->next)
        if (output == probe->inputs[axis] && count_uses(node->body, name->name) == 1)
            return axis;
    return -1;
}

static const char *overlap_of(sema_state *sema, const ast_node *node, const ir_view_probe *probe) {
    int input = ir_view_overlapping_input(probe);
    if (input < 0)
        return NULL;
    const ast_node *name = node->parameters;
    while (input--)
        name = name->next;
    return arena_format(sema->memory,
                        "the elements of '%s' may overlap, as its subscripts do not tell '%s'\n"
                        "each coordinate must appear as c * i + b with a constant c, or be split "
                        "whole by / and %%",
                        node->name, name->name);
}

// Evaluates the body once on unknown coordinates, to check it and to see what it does with them.
static sema_value probe_body(closure *view, ir_view *stage, sema_view *result) {
    sema_state *sema = view->sema;
    sema_branch trial;
    ir_value *inputs[IR_MAX_TENSOR_RANK] = {0};
    sema_trial_open(sema, &trial);
    for (int axis = 0; axis < stage->rank; axis++)
        inputs[axis] =
            ir_add_argument(sema->builder.block,
                            ir_tile_type(sema->unit->context, view->coordinate_types[axis]->scalar,
                                         &(ir_shape){1, {2}}));
    sema_value body = evaluate_body(view, inputs);
    sema_trial_close(sema, &trial);
    if (body.kind != SEMA_ELEMENTS) {
        result->read_only = "a procedural view is read-only\n"
                            "only a view whose body is one subscripted view can be written";
        return body;
    }
    const sema_view *target = body.view;
    ir_view_probe probe = {stage->rank, target->index_count, inputs, stage->sizes, target->indices};
    stage->kind = IR_VIEW_PROJECTION;
    stage->parent = target->stages;
    stage->kept_axis = kept_axis(view->node, &probe, target->stages->packed_axis);
    result->read_only =
        target->read_only ? target->read_only : overlap_of(sema, view->node, &probe);
    return body;
}

sema_value sema_define_view(sema_state *sema, const ast_node *node) {
    if (sema->mode.flat)
        return sema_error(sema, node->span, "a view cannot be declared in %s", sema->mode.flat);
    if (ast_count(node->parameters) > IR_MAX_TENSOR_RANK)
        return sema_error(sema, node->span, "too many axes: the limit is %d", IR_MAX_TENSOR_RANK);
    closure *view = ARENA_NEW(sema->memory, closure);
    *view = (closure){.sema = sema, .node = node};
    ir_view stage = {
        .kind = IR_VIEW_PROCEDURE, .project = project, .compute = compute, .closure = view};
    if (!evaluate_box(view, &stage))
        return SEMA_FAILED;
    sema_begin_walk(sema);
    if (!capture_names(view, node->body))
        return SEMA_FAILED;
    sema_locate(sema, node->span);
    sema_view access = {0};
    sema_value body = probe_body(view, &stage, &access);
    if (!body.kind)
        return body;
    sema_value result = {.element = body.element, .span = node->span, .view = &access};
    return sema_add_stage(sema, result, &stage);
}
