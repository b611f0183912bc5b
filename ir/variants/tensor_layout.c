// From a tensor's layout to facts about its pointer, extents and strides.
#include "ir/variants/tensor_layout.h"

#include "ir/analysis/access.h"
#include "ir/passes/parts.h"

static int64_t values_per_word(const ir_argument *argument, int axis) {
    return argument->packed_bits && axis == argument->packed_axis
               ? IR_WORD_BITS / argument->packed_bits
               : 1;
}

// How many elements make an aligned vector. A dense tensor must qualify whenever its shape allows.
static int64_t vector_elements(const tensor_usage *usage, tensor_layout layout, int inner) {
    const ir_argument *argument = ir_tensor_argument(usage->tensor);
    int64_t bytes = layout.alignment < usage->run_bytes ? layout.alignment : usage->run_bytes;
    int64_t elements = bytes / scalar_bytes(ir_storage_element(argument)), length;
    if (argument->holds_parts)
        return VECTOR_BYTES / scalar_bytes(SCALAR_BF16);
    if (elements > 1 && argument->rank > 1 &&
        ir_is_integer(ir_tensor_extent(usage->tensor, inner), &length))
        return power_of_two_in(
            (int64_t)scalar_divide(SCALAR_CEIL_DIV, length, values_per_word(argument, inner)),
            elements);
    return elements > 1 ? elements : 1;
}

static void add_extent_facts(arena *memory, ir_facts *facts, ir_value *extent, int rank,
                             int64_t divisor) {
    if (ir_is_constant(extent, NULL))
        return;
    facts_bound(memory, facts, extent, 1,
                rank > 1 && value_range(extent).high <= INT32_MAX ? LAYOUT_MAX_EXTENT
                                                                  : IR_MAX_EXTENT);
    if (rank > 1)
        facts_divide(memory, facts, extent, divisor);
}

void layout_add_facts(arena *memory, ir_facts *facts, const tensor_usage *usage,
                      tensor_layout layout) {
    ir_value *tensor = usage->tensor;
    const ir_argument *argument = ir_tensor_argument(tensor);
    int inner = argument->rank - 1 - layout.is_transposed;
    int64_t elements = vector_elements(usage, layout, inner);
    if (elements > 1)
        facts_divide(memory, facts, ir_tensor_pointer(tensor),
                     elements * scalar_bytes(ir_storage_element(argument)));
    for (int axis = 0; axis < argument->rank; axis++) {
        ir_value *stride = ir_tensor_stride(tensor, axis);
        int64_t whole = elements > 1 ? values_per_word(argument, axis) : 1;
        add_extent_facts(memory, facts, ir_tensor_extent(tensor, axis), argument->rank,
                         axis == inner && !layout.may_end_ragged ? whole * elements : whole);
        if (axis == inner && usage->has_run) {
            facts_bound(memory, facts, stride, 1, 1);
            continue;
        }
        // Views need positive strides. Without alignment there is nothing for them to gain.
        facts_bound(memory, facts, stride, layout.alignment ? 1 : -LAYOUT_MAX_STRIDE,
                    LAYOUT_MAX_STRIDE / (argument->holds_parts ? PART_COUNT : 1));
        facts_divide(memory, facts, stride, elements);
    }
}

ir_function *layout_bound_extents(const ir_function *kernel, const tensor_usage *usages) {
    ir_facts facts = {0};
    VECTOR_EACH (argument, kernel->signature->arguments)
        for (int axis = 0; axis < argument->rank; axis++) {
            ir_value *extent = ir_tensor_extent(usages[argument->index].tensor, axis);
            // A bound that left one value would give a constant, and no assumption to test.
            interval range = value_range(extent);
            if (range.high > 1 && range.low < LAYOUT_MAX_EXTENT)
                add_extent_facts(kernel->memory, &facts, extent, argument->rank, 1);
        }
    return facts_specialise(kernel, &facts);
}

void layout_equate_strides(arena *memory, ir_facts *facts, const tensor_usage *usages, int count) {
    for (int i = 0; i < count; i++) {
        int first = 0;
        while (usages[i].run_bytes &&
               !(usages[first].run_bytes &&
                 ir_tensors_have_same_extents(usages[first].tensor, usages[i].tensor)))
            first++;
        for (int axis = 0; usages[i].run_bytes && first < i &&
                           axis < ir_tensor_argument(usages[i].tensor)->rank - 1;
             axis++)
            facts_equate(memory, facts, ir_tensor_stride(usages[i].tensor, axis),
                         ir_tensor_stride(usages[first].tensor, axis));
    }
}
