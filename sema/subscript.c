// Subscripts: each one on a view or a partition adds a window to the view's stages.
#include "sema/expression.h"

enum { MOST_SELECTORS = 2 * IR_MAX_TENSOR_RANK, STAGE_STEPS = 3 };

sema_value sema_add_stage(sema_state *sema, sema_value view, const ir_view *stage) {
    sema_view *result = ARENA_NEW(sema->memory, sema_view);
    sema_charge(sema, STAGE_STEPS);
    result->stages = ir_view_create(&sema->builder, stage);
    result->read_only = view.view->read_only;
    if (result->stages->depth > SEMA_MAX_VIEW_DEPTH)
        return sema_error(sema, view.span, "views nest too deeply: the limit is %d",
                          SEMA_MAX_VIEW_DEPTH);
    view.kind = SEMA_VIEW;
    view.view = result;
    return view;
}

static void refuse_range(sema_state *sema, const ast_node *node) {
    const char *start = node->left ? sema_quote(sema, node->left->span) : "0";
    const char *end = node->right ? sema_quote(sema, node->right->span) : "length";
    bool has_both = node->left && node->right;
    sema_error(sema, node->span,
               "a slice is written 'start +: length', not 'start : end'\nwrite %s +: %s%s%s%s",
               start, end, has_both ? " - " : "", has_both && node->left->left ? "(" : "",
               !has_both          ? ""
               : node->left->left ? arena_format(sema->memory, "%s)", start)
                                  : start);
}

static bool evaluate_slice(sema_state *sema, const ast_node *node, sema_selector *selector) {
    selector->kind = node->left ? SEMA_SLICE : SEMA_WHOLE;
    if (!node->left)
        return true;
    selector->index = sema_evaluate(sema, node->left);
    selector->start = sema_scalar_index(sema, selector->index, "a slice's start");
    sema_value length = sema_evaluate(sema, node->right);
    selector->length = sema_scalar_index(sema, length, "a slice's length");
    if (selector->length && length.is_constant && sema_integer_value(length) < 0) {
        sema_error(sema, length.span, "a slice's length cannot be negative");
        return false;
    }
    return selector->start && selector->length;
}

static bool evaluate_selector(sema_state *sema, const ast_node *node, sema_selector *selector) {
    *selector = (sema_selector){.kind = SEMA_INDEX, .span = node->span};
    if (node->kind == AST_RANGE) {
        refuse_range(sema, node);
        return false;
    }
    if (node->kind == AST_SLICE)
        return evaluate_slice(sema, node, selector);
    sema_value index = selector->index = sema_evaluate(sema, node);
    if (index.kind == SEMA_NEW_AXIS) {
        selector->kind = SEMA_ADDED;
    } else if (index.kind == SEMA_CHUNK) {
        selector->kind = SEMA_SLICE;
        selector->start = index.chunk->start;
        selector->length = ir_integer(&sema->builder, SCALAR_I64, index.chunk->length);
        selector->limit = index.chunk->count;
    } else if (sema_is_tile(index) && index.element == &sema_bool && !sema->mode.is_view_body) {
        sema_error(sema, node->span,
                   "an index tile must hold integers, not bools\n"
                   "to leave lanes out, give the access a .mask");
        return false;
    } else {
        selector->start = sema_index(sema, index, "an index");
    }
    return selector->kind == SEMA_ADDED || selector->start;
}

static bool is_tile_index(const sema_selector *selector) {
    return selector->kind == SEMA_INDEX && selector->start->type->shape.rank;
}

static sema_value refuse_count(sema_state *sema, sema_value base, int count, source_span span,
                               const char *hint) {
    return sema_error(sema, span,
                      "the number of subscripts, %d, does not match the rank of '%s', "
                      "which is %d%s",
                      count, sema_quote(sema, base.span), base.view->stages->rank, hint);
}

static sema_value partition_tile(sema_state *sema, sema_value partition,
                                 const sema_selector *selectors, int count, source_span span) {
    ir_builder *builder = &sema->builder;
    const sema_view *grid = partition.view;
    ir_view window = ir_view_whole(grid->stages);
    if (count != window.rank)
        return refuse_count(sema, partition, count, span, "");
    for (int axis = 0; axis < count; axis++) {
        if (selectors[axis].kind != SEMA_INDEX || is_tile_index(&selectors[axis]))
            return sema_error(sema, selectors[axis].span,
                              "a partition takes one scalar for each axis: the tile's number");
        window.sizes[axis] = grid->sizes[axis];
        window.maps[axis].start = ir_view_scaled(builder, selectors[axis].start, grid->steps[axis]);
    }
    return sema_add_stage(sema, partition, &window);
}

static sema_value elements(sema_state *sema, sema_value base, const sema_selector *selectors,
                           int count, source_span span) {
    sema_view *result = ARENA_NEW(sema->memory, sema_view);
    *result = base.kind == SEMA_ELEMENTS
                  ? *base.view
                  : (sema_view){.stages = base.view->stages, .read_only = base.view->read_only};
    if (result->index_count + count > result->stages->rank)
        return refuse_count(sema, base, result->index_count + count, span, "");
    for (const sema_selector *selector = selectors; selector < selectors + count; selector++) {
        if (selector->kind != SEMA_INDEX)
            return sema_error(
                sema, selector->span,
                "a view's body reads single elements, so it cannot take a slice here");
        if (!sema_join_shape(sema, &result->shape, sema_number_of(&sema_i64, selector->start, span),
                             span))
            return SEMA_FAILED;
        result->indices[result->index_count++] = selector->start;
    }
    base.kind = SEMA_ELEMENTS;
    base.view = result;
    return base;
}

static sema_value window(sema_state *sema, sema_value base, const sema_selector *selectors,
                         int count, source_span span) {
    ir_builder *builder = &sema->builder;
    const ir_view *parent = base.view->stages;
    ir_view view = {.kind = IR_VIEW_WINDOW, .parent = parent};
    for (int i = 0, axis = 0; i < count || axis < parent->rank; i++) {
        sema_selector selector = i < count ? selectors[i] : (sema_selector){.kind = SEMA_WHOLE};
        if (selector.kind == SEMA_INDEX && !is_tile_index(&selector)) {
            view.maps[axis++] = (ir_view_map){.axis = -1, .start = selector.start};
            continue;
        }
        if (view.rank == IR_MAX_TENSOR_RANK)
            return sema_error(sema, span, "too many axes: the limit is %d", IR_MAX_TENSOR_RANK);
        ir_view_map map = {.axis = view.rank, .limit = selector.limit};
        ir_value **size = &view.sizes[view.rank++];
        if (selector.kind == SEMA_ADDED) {
            *size = ir_integer(builder, SCALAR_I64, 1);
            continue;
        }
        if (selector.kind == SEMA_WHOLE) {
            *size = parent->sizes[axis];
        } else if (selector.kind == SEMA_SLICE) {
            *size = ir_view_bounded(builder, selector.length);
            map.start = selector.limit ? selector.start : ir_view_bounded(builder, selector.start);
        } else {
            map.indices = selector.start;
            *size = ir_integer(builder, SCALAR_I64, map.indices->type->shape.sizes[0]);
        }
        view.maps[axis++] = map;
    }
    return sema_add_stage(sema, base, &view);
}

static sema_value subscript_view(sema_state *sema, sema_value base, const sema_selector *selectors,
                                 int count, source_span span) {
    int rank = base.view->stages->rank, given = 0, indices = 0, tiles = 0;
    const sema_selector *extra = NULL; // a second tile, or one of several axes
    for (const sema_selector *selector = selectors; selector < selectors + count; selector++) {
        given += selector->kind != SEMA_ADDED;
        indices += selector->kind == SEMA_INDEX;
        tiles += is_tile_index(selector);
        if (is_tile_index(selector) && (tiles > 1 || selector->start->type->shape.rank > 1))
            extra = selector;
    }
    if (given > rank)
        return refuse_count(sema, base, given, span, "");
    if (sema->mode.is_view_body && (tiles || (indices == rank && count == rank)))
        return elements(sema, base, selectors, count, span);
    if (extra && indices == rank && count == rank)
        return elements(sema, base, selectors, count, span);
    if (extra)
        return sema_refuse_indices(sema, tiles, &extra->start->type->shape, extra->span);
    if (tiles && given < rank)
        return refuse_count(sema, base, given, span,
                            "\nwith an index tile every axis is given; ':' is a whole one");
    return window(sema, base, selectors, count, span);
}

sema_value sema_refuse_indices(sema_state *sema, int tile_count, const ir_shape *shape,
                               source_span span) {
    static const char hint[] = "for element by element, give every axis an index and use gather "
                               "or scatter";
    if (tile_count > 1)
        return sema_error(sema, span, "exactly one index may be a tile, but %d are\n%s", tile_count,
                          hint);
    return sema_error(sema, span, "an index tile must be 1D, but this one has shape %s\n%s",
                      sema_shape_text(sema, shape), hint);
}

sema_value sema_subscript(sema_state *sema, const ast_node *node) {
    sema_value base = sema_evaluate(sema, node->left);
    int count = 0;
    if (ast_count(node->arguments) > MOST_SELECTORS)
        return sema_error(sema, node->span, "too many axes: the limit is %d", IR_MAX_TENSOR_RANK);
    sema_selector selectors[MOST_SELECTORS] = {0};
    bool is_valid = base.kind;
    AST_EACH (argument, node->arguments)
        is_valid &= evaluate_selector(sema, argument, &selectors[count++]);
    if (!is_valid)
        return SEMA_FAILED;
    sema_locate(sema, node->span);
    if (base.kind == SEMA_PARTITION)
        return partition_tile(sema, base, selectors, count, node->span);
    if (base.kind == SEMA_NUMBER && sema->mode.flat)
        return sema_error(sema, node->span, "only views can be subscripted in %s", sema->mode.flat);
    if (base.kind == SEMA_NUMBER)
        return sema_subtile(sema, base, selectors, count, node->span);
    if (base.kind == SEMA_ELEMENTS && sema->mode.is_view_body)
        return elements(sema, base, selectors, count, node->span);
    base = sema_expect(sema, base, SEMA_VIEW);
    return base.kind ? subscript_view(sema, base, selectors, count, node->span) : base;
}
