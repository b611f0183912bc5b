// Lowers an access to a partition, strided or gather view, whose shape does the guards' work.
#include "ir/passes/lower.h"

static ir_padding padding_for(const ir_value *pad) {
    uint64_t bits;
    if (!ir_is_constant(pad, &bits))
        return IR_PAD_NONE;
    if (!bits || !scalar_is_float(pad->type->element))
        return bits ? IR_PAD_NONE : IR_PAD_ZERO;
    double number = scalar_to_double(pad->type->element, bits);
    if (isinf(number) && scalar_bits(pad->type->element) > 8)
        return number > 0 ? IR_PAD_INFINITY : IR_PAD_NEGATIVE_INFINITY;
    return IR_PAD_NONE;
}

// The tile axis that an axis of the tensor varies over, or -1.
static int tile_axis(const access_pattern *pattern, int axis) {
    unsigned axes = linear_axes(&pattern->axes[axis].lanes);
    return axes ? __builtin_ctz(axes) : -1;
}

static int64_t tile_length(const access_pattern *pattern, int axis) {
    return tile_axis(pattern, axis) < 0 ? 1 : pattern->access.shape.sizes[tile_axis(pattern, axis)];
}

// The one axis that takes an index tile, if the access is otherwise a box.
static int find_sparse_axis(const access_pattern *pattern) {
    for (int axis = 0; axis < pattern->rank; axis++) {
        const axis_pattern *own = &pattern->axes[axis];
        if (own->run_axis >= 0 || __builtin_popcount(linear_axes(&own->lanes)) != 1)
            continue;
        access_pattern rest = *pattern;
        rest.axes[axis].run_axis = tile_axis(pattern, axis);
        bool has_rows = value_range(ir_tensor_extent(pattern->access.tensor, axis)).low > 0;
        return has_rows && access_is_box(&rest) ? axis : -1;
    }
    return -1;
}

// Where a guard ends an axis, in the tensor's coordinates.
static linear guard_end(const access_pattern *pattern, const guard *own, int axis) {
    linear end = linear_uniform_part(&own->slack);
    linear_add(&end, &pattern->axes[axis].start, 1);
    linear_add_constant(&end, 1);
    return end;
}

static bool place_guard(const ir_builder *builder, arena *memory, const access_pattern *pattern,
                        const guard *own, view_plan *plan) {
    if (!own->axes) {
        VECTOR_PUSH(memory, &plan->conditions, *own);
        return true;
    }
    int axis = 0;
    while (axis < pattern->rank && linear_axes(&pattern->axes[axis].lanes) != own->axes)
        axis++;
    if (axis == pattern->rank)
        return false;
    VECTOR_PUSH(memory, &plan->limits[axis], *own);
    if (axis == plan->sparse_axis)
        return true;
    // A view clips only the far edge: it has no start below zero.
    if (own->opaque || !linear_is_affine(&own->slack) || own->slack.terms[0].coefficient != -1)
        return false;
    linear end = guard_end(pattern, own, axis);
    if (!interval_fits(linear_range(&end), SCALAR_I64))
        return false;
    for (int i = 0; i < end.count; i++)
        plan->varies_by_block |= !value_is_uniform(end.terms[i].atom);
    guard first_lane = {.slack = linear_uniform_part(&own->slack)};
    if (!prove_nonnegative(builder->block, &first_lane.slack))
        VECTOR_PUSH(memory, &plan->conditions, first_lane);
    return true;
}

bool lower_plan_view(const ir_builder *builder, arena *memory, ir_opcode code,
                     const access_pattern *pattern, ir_type_kind kind, view_plan *plan) {
    *plan = (view_plan){.kind = kind, .sparse_axis = -1};
    if (kind == IR_TYPE_GATHER_VIEW)
        plan->sparse_axis = find_sparse_axis(pattern);
    if (code == IR_UPDATE || pattern->access.attributes.ordering != IR_WEAK ||
        (kind == IR_TYPE_GATHER_VIEW ? plan->sparse_axis < 0 : !access_is_box(pattern)))
        return false;
    for (int axis = 0; axis < pattern->rank; axis++)
        if (value_range(ir_tensor_stride(pattern->access.tensor, axis)).low < 1 ||
            (kind == IR_TYPE_PARTITION_VIEW &&
             linear_divisor(&pattern->axes[axis].start) % tile_length(pattern, axis)))
            return false;
    plan->is_clipped = kind == IR_TYPE_GATHER_VIEW;
    VECTOR_EACH (guard, pattern->guards) {
        if (!place_guard(builder, memory, pattern, guard, plan))
            return false;
        plan->is_clipped |= guard->axes != 0;
    }
    if (code == IR_READ && plan->is_clipped)
        plan->padding = padding_for(pattern->access.value);
    return code != IR_READ || !plan->is_clipped || plan->padding;
}

// A mask may end far past the tensor, and TMA takes no such shape, so the extent counts too.
static ir_value *build_limit(ir_builder *builder, const access_pattern *pattern,
                             const view_plan *plan, int axis) {
    ir_value *extent = ir_tensor_extent(pattern->access.tensor, axis), *limit = NULL;
    if (axis == plan->sparse_axis)
        return extent;
    if (!plan->limits[axis].count) {
        // Plain loads are wide only if the view ends on a vector, even when they are all inside.
        bool is_plain_run =
            axis == access_contiguous_axis(pattern) && pattern->access.attributes.no_tma;
        int64_t lanes = is_plain_run ? access_aligned_lanes(pattern) : 1;
        return value_divisor(extent) % lanes ? ir_binary_with(builder, SCALAR_AND, extent, -lanes)
                                             : extent;
    }
    VECTOR_EACH (guard, plan->limits[axis]) {
        linear end = guard_end(pattern, guard, axis);
        ir_value *own = linear_build(builder, &end, SCALAR_I64, 0);
        limit = limit ? ir_binary(builder, SCALAR_MIN, limit, own) : own;
    }
    return prove_at_most(builder->block, limit, 0, extent)
               ? limit
               : ir_binary(builder, SCALAR_MIN, limit, extent);
}

// A constant goes in the type, and anything else among the operands.
static int64_t add_size(ir_builder *builder, ir_value *size, scalar_type width, ir_value **operands,
                        int *count) {
    int64_t constant;
    if (ir_is_integer(size, &constant) && constant > 0)
        return constant;
    ir_value *narrow = value_rebuild(builder, size, width);
    operands[(*count)++] =
        ir_assume_divisible(builder, narrow, power_of_two_in(value_divisor(size), VECTOR_BYTES));
    return IR_DYNAMIC;
}

static ir_value *build_tensor_view(ir_builder *builder, const access_pattern *pattern,
                                   const view_plan *plan, scalar_type *width) {
    ir_value *tensor = pattern->access.tensor, *limits[IR_MAX_TENSOR_RANK];
    *width = SCALAR_I32;
    for (int axis = 0; axis < pattern->rank; axis++) {
        limits[axis] = build_limit(builder, pattern, plan, axis);
        if (value_range(limits[axis]).high > INT32_MAX ||
            value_range(ir_tensor_stride(tensor, axis)).high > INT32_MAX)
            *width = SCALAR_I64;
    }
    ir_type type = *tensor->type;
    ir_value *operands[1 + 2 * IR_MAX_TENSOR_RANK] = {ir_tensor_pointer(tensor)};
    int count = 1;
    for (int axis = 0; axis < pattern->rank; axis++)
        type.shape.sizes[axis] = add_size(builder, limits[axis], *width, operands, &count);
    for (int axis = 0; axis < pattern->rank; axis++)
        type.strides[axis] =
            add_size(builder, ir_tensor_stride(tensor, axis), *width, operands, &count);
    return ir_build(builder, IR_MAKE_TENSOR_VIEW,
                    ir_intern_type(ir_builder_context(builder), &type), operands, count, NULL);
}

// A row that a guard turns off is sent just past the tensor.
static ir_value *build_rows(ir_builder *builder, const access_pattern *pattern,
                            const view_plan *plan, scalar_type width) {
    int axis = plan->sparse_axis;
    const ir_access *access = &pattern->access;
    ir_value *on = guards_build(builder, &plan->limits[axis], access->shape.rank, lower_guard);
    ir_value *rows =
        ir_select(builder, on, value_rebuild(builder, access->coordinates[axis], width),
                  value_rebuild(builder, ir_tensor_extent(access->tensor, axis), width));
    return ir_reshape(builder, rows, &(ir_shape){1, {tile_length(pattern, axis)}});
}

// Fills in the view and one index for each axis.
static void build_indices(ir_builder *builder, const access_pattern *pattern, const view_plan *plan,
                          ir_value **operands) {
    static const ir_opcode makers[] = {[IR_TYPE_PARTITION_VIEW] = IR_MAKE_PARTITION_VIEW,
                                       [IR_TYPE_STRIDED_VIEW] = IR_MAKE_STRIDED_VIEW,
                                       [IR_TYPE_GATHER_VIEW] = IR_MAKE_GATHER_VIEW};
    scalar_type width;
    ir_value *whole = build_tensor_view(builder, pattern, plan, &width);
    ir_type type = {.kind = plan->kind,
                    .element = whole->type->element,
                    .shape.rank = pattern->rank,
                    .tensor = whole->type,
                    .padding = plan->padding};
    for (int axis = 0; axis < pattern->rank; axis++) {
        const linear *start = &pattern->axes[axis].start;
        int64_t step = type.shape.sizes[axis] = tile_length(pattern, axis);
        if (plan->kind == IR_TYPE_GATHER_VIEW)
            step = 1;
        else
            type.axes[axis] = (int8_t)axis;
        if (plan->kind == IR_TYPE_STRIDED_VIEW)
            step = type.strides[axis] = power_of_two_in(linear_divisor(start), step);
        ir_value *index =
            ir_binary_with(builder, SCALAR_DIV, linear_build(builder, start, SCALAR_I64, 0), step);
        operands[1 + axis] = value_rebuild(builder, index, width);
    }
    if (plan->kind == IR_TYPE_GATHER_VIEW) {
        type.sparse_axis = plan->sparse_axis;
        operands[1 + plan->sparse_axis] = build_rows(builder, pattern, plan, width);
    }
    operands[0] = ir_build(builder, makers[plan->kind],
                           ir_intern_type(ir_builder_context(builder), &type), &whole, 1, NULL);
}

// Moves the long axes of a tile between the access's order and the tensor's.
static ir_value *reorder(ir_builder *builder, const access_pattern *pattern, ir_value *tile,
                         const ir_shape *shape, bool to_tensor) {
    unsigned long_axes = shape_axes(&pattern->access.shape);
    int8_t order[IR_MAX_RANK];
    int rank = 0;
    for (int axis = 0; axis < pattern->rank; axis++) {
        int own = tile_axis(pattern, axis);
        if (own < 0)
            continue;
        int place = __builtin_popcount(long_axes & ((1U << own) - 1));
        order[to_tensor ? rank : place] = (int8_t)(to_tensor ? place : rank);
        rank++;
    }
    tile = value_place(builder, tile, (1U << rank) - 1, rank);
    return ir_reshape(builder, rank > 1 ? ir_permute(builder, tile, order) : tile, shape);
}

static ir_value *build_access(ir_builder *builder, ir_opcode code, const access_pattern *pattern,
                              const view_plan *plan) {
    const ir_access *access = &pattern->access;
    ir_value *operands[3 + IR_MAX_TENSOR_RANK] = {0};
    build_indices(builder, pattern, plan, operands + 1);
    const ir_shape *shape = &operands[1]->type->shape;
    ir_attributes attributes = access->attributes;
    // All axes or none: tileiras folds a permute into a view, but leaves these flags unpermuted.
    if (!plan->is_clipped)
        attributes.in_bounds = (1U << pattern->rank) - 1;
    if (code == IR_WRITE) {
        operands[0] = reorder(builder, pattern, access->value, shape, true);
        return lower_memory_op(builder, IR_STORE_VIEW, NULL, operands, pattern->rank + 3,
                               &attributes);
    }
    const ir_type *type = ir_reshaped_type(ir_builder_context(builder), access->value->type, shape);
    ir_value *tile =
        lower_memory_op(builder, IR_LOAD_VIEW, type, operands + 1, pattern->rank + 2, &attributes);
    return reorder(builder, pattern, tile, &access->shape, false);
}

ir_value *lower_to_view(ir_builder *builder, ir_opcode code, const access_pattern *pattern,
                        const view_plan *plan) {
    if (!plan->conditions.count)
        return build_access(builder, code, pattern, plan);
    ir_op *branch = ir_build_if(builder, guards_build(builder, &plan->conditions, 0, lower_guard));
    ir_builder inside = {branch->regions[0], builder->location},
               outside = {branch->regions[1], builder->location};
    ir_value *tile = build_access(&inside, code, pattern, plan);
    ir_build_yield(&inside, &tile, tile != NULL);
    ir_build_yield(&outside, &pattern->access.value, tile != NULL);
    return tile ? ir_add_result(branch, tile->type) : NULL;
}
