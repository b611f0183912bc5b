// Recovers runs, boxes and alignment from an access's coordinates and mask.
#include "ir/analysis/access.h"

void access_analyse(arena *memory, const ir_access *access, access_pattern *pattern) {
    pattern->access = *access;
    pattern->rank = ir_tensor_argument(access->tensor)->rank;
    pattern->guards = (guard_list){0};
    for (int axis = 0; axis < pattern->rank; axis++) {
        linear coordinate = linear_of(access->coordinates[axis]);
        axis_pattern *own = &pattern->axes[axis];
        own->start = linear_uniform_part(&coordinate);
        own->lanes = linear_varying_part(&coordinate);
        const linear_term *term = own->lanes.terms;
        bool is_run = own->lanes.count == 1 && !term->atom && term->coefficient == 1;
        own->run_axis = is_run ? __builtin_ctz(term->axes) : -1;
    }
    guards_collect(memory, access->mask, true, &pattern->guards);
}

bool access_analyse_op(arena *memory, const ir_op *op, access_pattern *pattern) {
    if (!ir_is_access(op))
        return false;
    ir_access access = ir_access_of(op);
    access_analyse(memory, &access, pattern);
    return true;
}

bool access_is_box(const access_pattern *pattern) {
    unsigned covered = 0;
    for (int axis = 0; axis < pattern->rank; axis++) {
        const axis_pattern *own = &pattern->axes[axis];
        if (own->lanes.count && (own->run_axis < 0 || covered >> own->run_axis & 1))
            return false;
        covered |= linear_axes(&own->lanes);
    }
    return covered == shape_axes(&pattern->access.shape);
}

int access_contiguous_axis(const access_pattern *pattern) {
    for (int axis = pattern->rank - 1; axis >= 0; axis--)
        if (pattern->axes[axis].run_axis >= 0 &&
            ir_equals(ir_tensor_stride(pattern->access.tensor, axis), 1))
            return axis;
    return -1;
}

static int element_bytes(const access_pattern *pattern) {
    return scalar_bytes(pattern->access.tensor->type->element);
}

int64_t access_most_lanes(const access_pattern *pattern) {
    return VECTOR_BYTES / element_bytes(pattern);
}

int64_t access_aligned_lanes(const access_pattern *pattern) {
    int inner = access_contiguous_axis(pattern);
    if (inner < 0)
        return 1;
    int run_axis = pattern->axes[inner].run_axis;
    ir_value *tensor = pattern->access.tensor;
    int64_t lanes = power_of_two_in(value_divisor(ir_tensor_pointer(tensor)), VECTOR_BYTES) /
                    element_bytes(pattern);
    lanes = power_of_two_in(pattern->access.shape.sizes[run_axis], lanes ? lanes : 1);
    for (int axis = 0; axis < pattern->rank; axis++) {
        const axis_pattern *own = &pattern->axes[axis];
        int64_t step = power_of_two_in(value_divisor(ir_tensor_stride(tensor, axis)), lanes);
        if (axis != inner && linear_axes(&own->lanes) >> run_axis & 1)
            return 1;
        if (axis != inner)
            lanes =
                power_of_two_in(step * power_of_two_in(linear_divisor(&own->lanes), lanes), lanes);
        lanes = power_of_two_in(step * power_of_two_in(linear_divisor(&own->start), lanes), lanes);
    }
    return lanes;
}

int64_t access_vector_lanes(const access_pattern *pattern) {
    int64_t lanes = access_aligned_lanes(pattern);
    VECTOR_EACH (guard, pattern->guards)
        if (lanes > 1)
            lanes = guard_granularity(
                guard, pattern->axes[access_contiguous_axis(pattern)].run_axis, lanes);
    return lanes;
}

ir_value *access_start_offset(ir_builder *builder, const access_pattern *pattern) {
    ir_value *offset = ir_integer(builder, SCALAR_I64, 0);
    for (int axis = 0; axis < pattern->rank; axis++) {
        ir_value *start = linear_build(builder, &pattern->axes[axis].start, SCALAR_I64, 0);
        offset = ir_binary(
            builder, SCALAR_ADD, offset,
            ir_binary(builder, SCALAR_MUL, start, ir_tensor_stride(pattern->access.tensor, axis)));
    }
    return offset;
}

void access_add_bounds(ir_builder *builder, const ir_access *access, guard_list *guards) {
    arena *memory = builder->block->function->memory;
    for (int axis = 0; axis < ir_tensor_argument(access->tensor)->rank; axis++) {
        ir_value *at = ir_broadcast(builder, access->coordinates[axis], &access->shape);
        ir_value *extent = ir_tensor_extent(access->tensor, axis);
        guards_collect(memory, ir_binary_with(builder, SCALAR_GE, at, 0), true, guards);
        guards_collect(memory, ir_binary(builder, SCALAR_LT, at, extent), true, guards);
    }
}
