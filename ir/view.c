// Makes views, and takes lanes through their stages.
#include "ir/view.h"

#define FAR (INT64_C(1) << 61)

static int packed_axis_of(const ir_view *view) {
    if (view->kind == IR_VIEW_TENSOR)
        return view->packed_bits ? ir_tensor_argument(view->tensor)->packed_axis : -1;
    int inherited = view->parent ? view->parent->packed_axis : -1;
    if (inherited < 0)
        return -1;
    if (view->kind == IR_VIEW_WINDOW)
        return view->maps[inherited].indices ? -1 : view->maps[inherited].axis;
    if (view->kind == IR_VIEW_CLAMP)
        return view->clamped_axes >> inherited & 1 ? -1 : inherited;
    return view->is_in_words ? -1 : view->kept_axis;
}

const ir_view *ir_view_create(ir_builder *builder, const ir_view *stage) {
    ir_view *view = arena_copy(builder->block->function->scratch, stage, sizeof *stage);
    const ir_view *parent = view->parent;
    view->depth = parent ? parent->depth + 1 : 0;
    view->has_clamp = view->kind == IR_VIEW_CLAMP || (parent && parent->has_clamp);
    view->packed_bits = parent ? parent->packed_bits : 0;
    if (view->kind == IR_VIEW_TENSOR)
        view->packed_bits = ir_tensor_argument(view->tensor)->packed_bits;
    else if (view->kind == IR_VIEW_PROJECTION && view->is_in_words)
        view->packed_bits = 0;
    view->packed_axis = packed_axis_of(view);
    return view;
}

const ir_view *ir_view_of_tensor(ir_builder *builder, ir_value *tensor) {
    ir_view view = {.kind = IR_VIEW_TENSOR, .rank = tensor->type->shape.rank, .tensor = tensor};
    for (int axis = 0; axis < view.rank; axis++)
        view.sizes[axis] = ir_tensor_extent(tensor, axis);
    return ir_view_create(builder, &view);
}

ir_view ir_view_whole(const ir_view *parent) {
    ir_view view = {.kind = IR_VIEW_WINDOW, .rank = parent->rank, .parent = parent};
    for (int axis = 0; axis < view.rank; axis++) {
        view.sizes[axis] = parent->sizes[axis];
        view.maps[axis] = (ir_view_map){.axis = axis};
    }
    return view;
}

static bool is_within(const ir_value *number, int64_t bound) {
    int64_t constant;
    if (ir_is_integer(number, &constant))
        return constant >= -bound && constant <= bound;
    const ir_op *extension = ir_defined_by(number, IR_EXTI);
    return extension && bound >= INT64_C(1) << (extension->attributes.is_signed ? 31 : 32);
}

static ir_value *clamp(ir_builder *builder, ir_value *number, ir_value *low, ir_value *high) {
    return ir_binary(builder, SCALAR_MAX, ir_binary(builder, SCALAR_MIN, number, high), low);
}

static ir_value *clamp_size(ir_builder *builder, ir_value *number, ir_value *bound) {
    return clamp(builder, number, ir_binary(builder, SCALAR_NEG, bound, NULL), bound);
}

ir_value *ir_view_bounded(ir_builder *builder, ir_value *number) {
    if (is_within(number, FAR))
        return number;
    return clamp_size(builder, number, ir_integer(builder, SCALAR_I64, FAR));
}

ir_value *ir_view_scaled(ir_builder *builder, ir_value *index, ir_value *step) {
    bool is_exact = (is_within(index, INT64_C(1) << 31) && is_within(step, INT64_C(1) << 31)) ||
                    (is_within(index, INT64_C(1) << 32) && is_within(step, INT64_C(1) << 30));
    if (!is_exact) {
        ir_value *bound = ir_binary(builder, SCALAR_CEIL_DIV, ir_integer(builder, SCALAR_I64, FAR),
                                    ir_binary(builder, SCALAR_ABS, step, NULL));
        index = clamp_size(builder, index, bound);
    }
    return ir_binary(builder, SCALAR_MUL, index, step);
}

static ir_view_range intersect(ir_builder *builder, ir_view_range range, ir_value *size) {
    ir_value *zero = ir_integer(builder, SCALAR_I64, 0);
    return (ir_view_range){range.begin ? ir_binary(builder, SCALAR_MAX, range.begin, zero) : zero,
                           range.end ? ir_binary(builder, SCALAR_MIN, range.end, size) : size};
}

// Where the guards on an axis hold. A clamped axis has no bounds, which is two NULLs.
static ir_view_range readable(ir_builder *builder, const ir_view *view, int axis) {
    if (view->kind == IR_VIEW_CLAMP)
        return view->clamped_axes >> axis & 1 ? (ir_view_range){0}
                                              : readable(builder, view->parent, axis);
    ir_view_range range = {0};
    for (int i = 0; view->kind == IR_VIEW_WINDOW && i < view->parent->rank; i++) {
        const ir_view_map *map = &view->maps[i];
        if (map->axis != axis || map->indices)
            continue;
        range = readable(builder, view->parent, i);
        if (!map->start)
            return range;
        if (map->limit)
            range = intersect(builder, range, map->limit);
        if (range.end) {
            range.begin =
                map->starts_inside ? NULL : ir_binary(builder, SCALAR_SUB, range.begin, map->start);
            range.end = ir_binary(builder, SCALAR_SUB, range.end, map->start);
        }
    }
    return intersect(builder, range, view->sizes[axis]);
}

ir_view_range ir_view_present(ir_builder *builder, const ir_view *view, int axis) {
    ir_view_range range = readable(builder, view, axis);
    return range.end ? range : intersect(builder, range, view->sizes[axis]);
}

ir_view_lanes ir_view_all_lanes(ir_builder *builder, const ir_view *view, const ir_shape *shape) {
    ir_view_lanes lanes = {
        .view = view, .shape = *shape, .mask = ir_bool(builder, true), .is_known_inside = true};
    for (int axis = 0; axis < view->rank; axis++)
        lanes.coordinates[axis] =
            ir_lanes(builder, SCALAR_I64, shape->rank, axis, shape->sizes[axis]);
    return lanes;
}

ir_value *ir_view_guard(ir_builder *builder, ir_value *mask, ir_value *coordinate,
                        ir_value *bound) {
    ir_value *above = ir_binary_with(builder, SCALAR_GE, coordinate, 0);
    ir_value *below = ir_binary(builder, SCALAR_LT, coordinate, bound);
    return ir_binary(builder, SCALAR_AND, mask, ir_binary(builder, SCALAR_AND, above, below));
}

// indices[position]. Tile IR cannot gather from a tile, so unless the positions are the lanes of
// one axis, each picks its index by a comparison and a sum.
static ir_value *look_up(ir_builder *builder, ir_value *indices, ir_value *position) {
    int64_t count = indices->type->shape.sizes[0];
    if (ir_defined_by(position, IR_BROADCAST))
        position = ir_operand(position->op, 0);
    ir_shape shape = position->type->shape;
    const ir_value *line =
        ir_defined_by(position, IR_RESHAPE) ? ir_operand(position->op, 0) : position;
    if (count == 1)
        return ir_reshape(builder, indices, &(ir_shape){0});
    if (ir_defined_by(line, IR_IOTA) && line->type->shape.sizes[0] == count)
        return ir_reshape(builder, indices, &shape);
    shape.sizes[shape.rank++] = 1;
    ir_value *is_chosen = ir_binary(builder, SCALAR_EQ, ir_reshape(builder, position, &shape),
                                    ir_lanes(builder, SCALAR_I64, 1, 0, count));
    ir_value *chosen = ir_select(builder, is_chosen, indices, ir_integer(builder, SCALAR_I64, 0));
    return ir_reduce(builder, SCALAR_ADD, true, chosen, shape.rank - 1);
}

static void guard_box(ir_builder *builder, ir_view_lanes *lanes, unsigned skipped_axes) {
    for (int axis = 0; axis < lanes->view->rank && !lanes->is_known_inside; axis++)
        if (!(skipped_axes >> axis & 1))
            lanes->mask = ir_view_guard(builder, lanes->mask, lanes->coordinates[axis],
                                        lanes->view->sizes[axis]);
}

static void pass_window(ir_builder *builder, ir_view_lanes *lanes) {
    const ir_view *view = lanes->view;
    unsigned whole_axes = 0; // these are the parent's to guard, or to clamp
    for (int i = 0; i < view->parent->rank; i++)
        if (!view->maps[i].start && !view->maps[i].indices)
            whole_axes |= 1U << view->maps[i].axis;
    guard_box(builder, lanes, whole_axes);
    ir_value *mapped[IR_MAX_TENSOR_RANK] = {0};
    for (int i = 0; i < view->parent->rank; i++) {
        const ir_view_map *map = &view->maps[i];
        if (map->axis < 0)
            mapped[i] = map->start;
        else if (map->indices)
            mapped[i] = look_up(builder, map->indices, lanes->coordinates[map->axis]);
        else if (map->start)
            mapped[i] = ir_binary(builder, SCALAR_ADD, map->start, lanes->coordinates[map->axis]);
        else
            mapped[i] = lanes->coordinates[map->axis];
        if (map->limit)
            lanes->mask = ir_view_guard(builder, lanes->mask, mapped[i], map->limit);
        lanes->is_indexed |= map->indices != NULL;
    }
    memcpy(lanes->coordinates, mapped, sizeof mapped);
    lanes->view = view->parent;
}

static void pass_clamp(ir_builder *builder, ir_view_lanes *lanes) {
    const ir_view *view = lanes->view;
    for (int axis = 0; axis < view->rank; axis++) {
        if (!(view->clamped_axes >> axis & 1))
            continue;
        ir_view_range range = ir_view_present(builder, view->parent, axis);
        lanes->coordinates[axis] = clamp(builder, lanes->coordinates[axis], range.begin,
                                         ir_binary_with(builder, SCALAR_SUB, range.end, 1));
    }
    lanes->view = view->parent;
}

bool ir_view_resolve(ir_builder *builder, ir_view_lanes *lanes) {
    for (;; lanes->is_known_inside = false) {
        const ir_view *view = lanes->view;
        switch (view->kind) {
        case IR_VIEW_TENSOR:
        case IR_VIEW_PROCEDURE: guard_box(builder, lanes, 0); return true;
        case IR_VIEW_WINDOW: pass_window(builder, lanes); break;
        case IR_VIEW_CLAMP: pass_clamp(builder, lanes); break;
        case IR_VIEW_PROJECTION:
            guard_box(builder, lanes, 0);
            if (!view->project(view->closure, lanes))
                return false;
            if (view->is_in_words)
                lanes->view = ir_view_words(builder, lanes->view);
            break;
        }
    }
}
