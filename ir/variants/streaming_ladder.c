// The variants of a kernel with no mma, whose speed depends on how wide its accesses are.
#include "ir/analysis/access.h"
#include "ir/passes/passes.h"
#include "ir/variants/elementwise.h"
#include "ir/variants/variant.h"

static ir_lowered *describe_aligned(variant_maker *maker, int64_t alignment) {
    tensor_layout layout = {.alignment = alignment};
    return variant_describe(maker, layout, -1, layout);
}

static bool is_wide_matrix(const tensor_usage *usage) {
    return usage->run_bytes && ir_tensor_argument(usage->tensor)->rank > 1;
}

static void add_flat(variant_maker *maker, const ir_value *domain) {
    ir_function *kernel = elementwise_flatten(maker->kernel, domain);
    ir_lowered lowered = {.kernel = kernel};
    const tensor_usage *usages = usage_analyse(kernel->memory, kernel);
    for (int i = 0; i < variant_argument_count(maker); i++)
        if (usages[i].has_run)
            layout_add_facts(maker->memory, &lowered.facts, &usages[i],
                             (tensor_layout){.alignment = VECTOR_BYTES});
    variant_add_direct(maker, &lowered, "flat",
                       "tensors are dense, alike, and aligned to 16 bytes");
    ir_function_destroy(kernel);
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

// An element-wise kernel gets square tiles for this. Any other needs tiles of several rows.
static void add_transposed(variant_maker *maker, const ir_value *domain) {
    ir_function *square = domain ? elementwise_square(maker->kernel, domain) : NULL;
    ir_lowered lowered = {.kernel = square ? square : maker->kernel};
    const tensor_usage *usages = square ? usage_analyse(square->memory, square) : maker->usages;
    bool gains = false;
    VECTOR_EACH (argument, maker->kernel->signature->arguments) {
        const tensor_usage *usage = &usages[argument->index];
        bool turns = !argument->is_writable && usage->has_column_run;
        gains |= turns;
        if (usage->tensor)
            layout_add_facts(maker->memory, &lowered.facts, usage,
                             (tensor_layout){.is_transposed = turns});
    }
    if (gains)
        variant_add_direct(maker, &lowered, "transposed",
                           "the inputs' columns and the outputs' rows are contiguous");
    if (square)
        ir_function_destroy(square);
}

void ladder_add_streaming(variant_maker *maker) {
    bool has_matrix = false;
    for (int i = 0; i < variant_argument_count(maker); i++)
        has_matrix |= is_wide_matrix(&maker->usages[i]);
    const ir_value *domain = elementwise_domain(maker->kernel);
    if (domain && ir_tensor_argument(domain)->rank == 1)
        domain = NULL; // It is flat already.
    if (domain)
        add_flat(maker, domain);
    variant_add_direct(maker, describe_aligned(maker, VECTOR_BYTES), "aligned",
                       "rows are contiguous, and start and end on 16 bytes");
    if (has_matrix && (domain || !add_windows(maker)))
        add_weaker_alignments(maker);
    variant_add_direct(maker, describe_aligned(maker, 0), "contiguous", "rows are contiguous");
    if (has_matrix)
        add_transposed(maker, domain);
}
