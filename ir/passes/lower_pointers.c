// Lowers an access to a tile of pointers and a mask.
#include "ir/passes/lower.h"

// The limit that lanes in `range` are compared with, in 32 bits: past their range, any will do.
static ir_value *narrow_limit(ir_builder *builder, const linear *limit, interval range) {
    if (interval_fits(linear_range(limit), SCALAR_I32))
        return linear_build(builder, limit, SCALAR_I32, 0);
    ir_value *wide = linear_build(builder, limit, SCALAR_I64, 0);
    wide = ir_binary_with(builder, SCALAR_MAX, wide, range.low & -VECTOR_BYTES);
    wide = ir_binary_with(builder, SCALAR_MIN, wide, (range.high & -VECTOR_BYTES) + VECTOR_BYTES);
    return ir_convert(builder, wide, SCALAR_I32, true);
}

ir_value *lower_guard(ir_builder *builder, const guard *guard, int rank) {
    if (guard->opaque || !guard->axes)
        return guard_build(builder, guard, rank);
    linear varying = linear_varying_part(&guard->slack),
           uniform = linear_uniform_part(&guard->slack);
    bool is_upper = varying.terms[0].coefficient < 0;
    linear lanes = linear_constant(0), limit = linear_constant(is_upper);
    linear_add(&lanes, &varying, is_upper ? -1 : 1);
    linear_add(&limit, &uniform, is_upper ? 1 : -1);
    interval range = linear_range(&lanes), limits = linear_range(&limit);
    if (!interval_fits(range, SCALAR_I64) || !interval_fits(limits, SCALAR_I64))
        return guard_build(builder, guard, rank);
    bool is_narrow = interval_fits(range, SCALAR_I32) &&
                     (interval_fits(limits, SCALAR_I32) || range.high < INT32_MAX - VECTOR_BYTES);
    ir_value *bound = is_narrow ? narrow_limit(builder, &limit, range)
                                : linear_build(builder, &limit, SCALAR_I64, 0);
    bound =
        ir_assume_divisible(builder, bound, power_of_two_in(linear_divisor(&limit), VECTOR_BYTES));
    return ir_binary(builder, is_upper ? SCALAR_LT : SCALAR_GE,
                     linear_build(builder, &lanes, bound->type->element, rank), bound);
}

static ir_value *advance(ir_builder *builder, ir_value *pointers, ir_value *offsets) {
    ir_shape shape;
    ir_shape_join(&pointers->type->shape, &offsets->type->shape, &shape);
    ir_value *operands[] = {ir_broadcast(builder, pointers, &shape),
                            ir_broadcast(builder, offsets, &shape)};
    return ir_build(builder, IR_OFFSET, operands[0]->type, operands, 2, NULL);
}

static ir_value *plain_pointers(ir_builder *builder, const access_pattern *pattern) {
    const ir_access *access = &pattern->access;
    ir_value *offsets = ir_integer(builder, SCALAR_I64, 0);
    for (int axis = 0; axis < pattern->rank; axis++)
        offsets = ir_binary(builder, SCALAR_ADD, offsets,
                            ir_binary(builder, SCALAR_MUL, access->coordinates[axis],
                                      ir_tensor_stride(access->tensor, axis)));
    return advance(builder, ir_tensor_pointer(access->tensor), offsets);
}

// One 64-bit pointer for the block, then each axis's lanes at their own shape and width.
static ir_value *planned_pointers(ir_builder *builder, const access_pattern *pattern) {
    const ir_access *access = &pattern->access;
    ir_value *base = ir_tensor_pointer(access->tensor),
             *start = access_start_offset(builder, pattern);
    int64_t alignment =
        power_of_two_in(value_divisor(start), VECTOR_BYTES) * scalar_bytes(base->type->element);
    alignment = power_of_two_in(alignment, power_of_two_in(value_divisor(base), VECTOR_BYTES));
    ir_value *pointers = ir_assume_divisible(builder, advance(builder, base, start), alignment);
    // Offsets of one shape are summed first, so that a loop which changes only the start hoists
    // them.
    ir_value *pending = ir_integer(builder, SCALAR_I64, 0);
    for (int axis = 0; axis < pattern->rank; axis++) {
        const linear *own = &pattern->axes[axis].lanes;
        ir_value *lanes = linear_build(builder, own, SCALAR_I64, access->shape.rank);
        pending = ir_binary(
            builder, SCALAR_ADD, pending,
            ir_binary(builder, SCALAR_MUL, lanes, ir_tensor_stride(access->tensor, axis)));
        if (axis + 1 < pattern->rank &&
            linear_axes(&pattern->axes[axis + 1].lanes) == linear_axes(own))
            continue;
        if (interval_fits(value_range(pending), SCALAR_I32))
            pending = value_rebuild(builder, pending, SCALAR_I32);
        pointers = advance(builder, pointers, pending);
        pending = ir_integer(builder, SCALAR_I64, 0);
    }
    return pointers;
}

ir_value *lower_to_pointers(ir_builder *builder, ir_opcode code, const access_pattern *pattern,
                            bool is_plain) {
    const ir_access *access = &pattern->access;
    ir_value *pointers = (is_plain ? plain_pointers : planned_pointers)(builder, pattern);
    ir_value *mask = is_plain
                         ? access->mask
                         : guards_build(builder, &pattern->guards, access->shape.rank, lower_guard);
    pointers = ir_broadcast(builder, pointers, &access->shape);
    mask = ir_equals(mask, 1) ? NULL : ir_broadcast(builder, mask, &access->shape);
    ir_value *value = access->value;
    ir_attributes attributes = access->attributes;
    attributes.no_tma = false;
    if (code == IR_READ)
        return lower_memory_op(builder, IR_LOAD_PTR, value->type,
                               (ir_value *[]){pointers, mask, mask ? value : NULL, NULL}, 4,
                               &attributes);
    if (access->expected)
        return lower_memory_op(builder, IR_ATOMIC_CAS, value->type,
                               (ir_value *[]){pointers, access->expected, value, mask, NULL}, 5,
                               &attributes);
    return lower_memory_op(builder, code == IR_WRITE ? IR_STORE_PTR : IR_ATOMIC_RMW,
                           code == IR_WRITE ? NULL : value->type,
                           (ir_value *[]){pointers, value, mask, NULL}, 4, &attributes);
}
