// Summarises the accesses to each tensor.
#include "ir/analysis/usage.h"

#include "ir/analysis/access.h"

// A shorter run down a column wastes most of each sector that it touches.
enum { LEAST_COLUMN_LANES = 4 };

// The read that an operand of an mma comes from, if nothing but its shape or type changed since.
static const ir_op *factor_source(const ir_value *factor) {
    while (ir_defined_by(factor, IR_RESHAPE) || ir_defined_by(factor, IR_PERMUTE) ||
           ir_defined_by(factor, IR_FTOF))
        factor = ir_operand(factor->op, 0);
    return ir_defined_by(factor, IR_READ);
}

static unsigned grid_axes_of(const linear *form) {
    unsigned axes = 0;
    for (int i = 0; i < form->count; i++) {
        const ir_op *block = ir_defined_by(form->terms[i].atom, IR_BLOCK);
        axes |= block ? 1U << block->attributes.axis : 0;
    }
    return axes;
}

static void note_access(tensor_usage *usage, const access_pattern *pattern, bool is_factor) {
    const ir_argument *argument = ir_tensor_argument(pattern->access.tensor);
    const axis_pattern *last = &pattern->axes[pattern->rank - 1];
    usage->is_accessed = true;
    usage->has_run |= last->lanes.count > 0;
    if (last->run_axis >= 0 && ir_shape_lanes(&pattern->access.shape) >= WIDE_ACCESS_LANES) {
        bool packs_last = argument->packed_bits && argument->packed_axis == pattern->rank - 1;
        int64_t bits =
            packs_last ? argument->packed_bits : scalar_bits(ir_storage_element(argument));
        int64_t bytes = pattern->access.shape.sizes[last->run_axis] * bits / 8;
        bytes = bytes < VECTOR_BYTES ? bytes : VECTOR_BYTES;
        usage->run_bytes = bytes > usage->run_bytes ? bytes : usage->run_bytes;
        int column = pattern->rank > 1 && !argument->packed_bits ? last[-1].run_axis : -1;
        usage->has_column_run |=
            column >= 0 && pattern->access.shape.sizes[column] >= LEAST_COLUMN_LANES;
        usage->is_turned |= column > last->run_axis;
        usage->looks_up_rows |= pattern->rank > 1 && !linear_is_affine(&last[-1].lanes);
    }
    usage->is_boxed_factor &= is_factor && !argument->packed_bits && pattern->rank > 1 &&
                              access_is_box(pattern) && last->run_axis >= 0 &&
                              last[-1].run_axis >= 0;
    for (int axis = 0; axis < pattern->rank; axis++)
        usage->grid_axes |= grid_axes_of(&pattern->axes[axis].start);
}

tensor_usage *usage_analyse(arena *memory, const ir_function *kernel) {
    tensor_usage *usages = ARENA_ARRAY(memory, tensor_usage, kernel->signature->arguments.count);
    bool *is_factor = ARENA_ARRAY(memory, bool, kernel->op_count);
    IR_EACH_NESTED_OP (op, &kernel->body) {
        if (op->code == IR_TENSOR && !usages[op->attributes.tensor->index].tensor)
            usages[op->attributes.tensor->index].tensor = ir_result(op);
        for (int i = 0; i < 2 && ir_is_product(op); i++) {
            const ir_op *read = factor_source(ir_operand(op, i));
            if (read) {
                is_factor[read->id] = true;
                usages[ir_accessed_argument(read)->index].is_boxed_factor = true;
            }
        }
    }
    IR_EACH_NESTED_OP (op, &kernel->body) {
        access_pattern pattern;
        if (access_analyse_op(memory, op, &pattern))
            note_access(&usages[ir_accessed_argument(op)->index], &pattern, is_factor[op->id]);
    }
    return usages;
}
