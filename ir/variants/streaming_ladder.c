// The variants of a kernel with no mma, whose speed depends on how wide its accesses are.
#include "ir/analysis/access.h"
#include "ir/variants/streaming.h"

static ir_lowered *describe_aligned(variant_maker *maker, int64_t alignment) {
    tensor_layout layout = {.alignment = alignment};
    return variant_describe(maker, layout, -1, layout);
}

void streaming_add_variant(variant_maker *maker, const ir_function *kernel, streaming_layouts given,
                           const char *name, const char *condition) {
    ir_lowered lowered = {.kernel = kernel};
    bool is_source = kernel == maker->kernel, turns = false;
    const tensor_usage *usages = is_source ? maker->usages : usage_analyse(kernel->memory, kernel);
    VECTOR_EACH (argument, kernel->signature->arguments) {
        const tensor_usage *usage = &usages[argument->index];
        tensor_layout layout = argument->is_writable     ? given.outputs
                               : argument == given.stray ? contiguous
                                                         : given.inputs;
        layout.is_transposed &= usage->has_column_run || (usage->looks_up_rows && !is_source);
        turns |= layout.is_transposed;
        if (usage->is_accessed)
            layout_add_facts(maker->memory, &lowered.facts, usage, layout);
    }
    if (turns == given.inputs.is_transposed)
        variant_add_direct(maker, &lowered, name, condition);
}

// Rows may start anywhere, but tensors of one shape agree on where, so one rotation aligns them.
static bool add_windows(variant_maker *maker) {
    ir_lowered *lowered = describe_aligned(maker, 1);
    lowered->needs_pass = pass_realign_rows;
    for (int i = 0; i < variant_argument_count(maker); i++)
        if (maker->usages[i].run_bytes == VECTOR_BYTES)
            facts_divide(maker->memory, &lowered->facts, ir_tensor_pointer(maker->usages[i].tensor),
                         VECTOR_BYTES);
    layout_equate_strides(maker->memory, &lowered->facts, maker->usages,
                          variant_argument_count(maker));
    variant_add_direct(
        maker, lowered, "windows",
        "tensors are aligned to 16 bytes, and those of one shape have the same strides");
    return lowered->code;
}

static void add_weaker_alignments(variant_maker *maker) {
    const ir_lowered *previous = describe_aligned(maker, VECTOR_BYTES),
                     *unaligned = describe_aligned(maker, 1);
    for (int bytes = VECTOR_BYTES / 2; bytes >= 4; bytes /= 2) {
        ir_lowered *weaker = describe_aligned(maker, bytes);
        if (!facts_equal(&weaker->facts, &previous->facts) &&
            !facts_equal(&weaker->facts, &unaligned->facts))
            variant_add_direct(maker, weaker, arena_format(maker->memory, "aligned%d", bytes),
                               arena_format(maker->memory,
                                            "rows are contiguous, and start and end on %d bytes",
                                            bytes));
        previous = weaker;
    }
}

void streaming_add_transposed(variant_maker *maker, const ir_function *kernel,
                              bool may_be_aligned) {
    if (may_be_aligned)
        streaming_add_variant(
            maker, kernel,
            (streaming_layouts){(tensor_layout){VECTOR_BYTES, true, false}, aligned, NULL},
            "transposed_aligned",
            "the inputs' columns and the outputs' rows are contiguous, and start and end "
            "on 16 bytes");
    streaming_add_variant(
        maker, kernel,
        (streaming_layouts){(tensor_layout){.is_transposed = true}, contiguous, NULL}, "transposed",
        "the inputs' columns and the outputs' rows are contiguous");
}

static bool has_wide_matrix(const variant_maker *maker) {
    for (int i = 0; i < variant_argument_count(maker); i++)
        if (usage_is_wide_matrix(&maker->usages[i]))
            return true;
    return false;
}

void streaming_add_aligned(variant_maker *maker) {
    streaming_add_variant(maker, maker->kernel, (streaming_layouts){aligned, aligned, NULL},
                          "aligned", "rows are contiguous, and start and end on 16 bytes");
}

void streaming_add_misaligned(variant_maker *maker, bool may_rotate) {
    if (has_wide_matrix(maker) && !(may_rotate && add_windows(maker)))
        add_weaker_alignments(maker);
}

void streaming_add_contiguous(variant_maker *maker) {
    streaming_add_variant(maker, maker->kernel, (streaming_layouts){contiguous, contiguous, NULL},
                          "contiguous", "rows are contiguous");
}

void ladder_add_streaming(variant_maker *maker) {
    if (ladder_add_pointwise(maker))
        return;
    streaming_add_aligned(maker);
    streaming_add_misaligned(maker, true);
    streaming_add_contiguous(maker);
    if (has_wide_matrix(maker))
        streaming_add_transposed(maker, maker->kernel, false);
}
