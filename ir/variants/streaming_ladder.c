// The variants of a kernel with no mma, whose speed depends on how wide its accesses are.
#include "ir/passes/passes.h"
#include "ir/variants/retile.h"
#include "ir/variants/variant.h"

enum {
    // Up to this many elements, a launch costs what fetching its code does, so a thread takes few.
    SMALL_ELEMENTS = 1 << 15,
    SMALL_BLOCK_ELEMENTS = 256,
    // Rows are narrow when they would fill no more than one lane in this many.
    NARROW_SHARE = 3,
    NARROW_BLOCK_ELEMENTS = 1024,
    NARROW_BOX_BYTES = 64,
    // A line of the cache; but a square of bytes would then be too large.
    SQUARE_SIDE_BYTES = 128,
    LONGEST_SQUARE_SIDE = 64,
    FLAT_BOX_ROWS = 4,
    // Rows that are looked up stay in the cache when squares are taken down their columns.
    SQUARES_A_COLUMN = 4096,
    MOST_STRAY_INPUTS = 2,
};

static const tensor_layout aligned = {.alignment = VECTOR_BYTES}, contiguous = {0};

static ir_lowered *describe_aligned(variant_maker *maker, int64_t alignment) {
    tensor_layout layout = {.alignment = alignment};
    return variant_describe(maker, layout, -1, layout);
}

static bool is_wide_matrix(const tensor_usage *usage) {
    return usage->run_bytes && ir_tensor_argument(usage->tensor)->rank > 1;
}

typedef struct {
    tensor_layout inputs, outputs; // inputs turn only if they are read along their columns
    const ir_argument *stray;      // an input that is only contiguous, or NULL
} layouts;

// There is no variant if inputs should turn, and none does.
static void add_variant(variant_maker *maker, const ir_function *kernel, layouts given,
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

// Takes over `retiled`, which may be NULL.
static void add_retiled(variant_maker *maker, ir_function *retiled, tensor_layout layout,
                        const char *name, const char *condition) {
    if (!retiled)
        return;
    add_variant(maker, retiled, (layouts){layout, layout, NULL}, name, condition);
    ir_function_destroy(retiled);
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

static void add_transposed(variant_maker *maker, const ir_function *kernel, bool may_be_aligned) {
    if (may_be_aligned)
        add_variant(maker, kernel,
                    (layouts){(tensor_layout){VECTOR_BYTES, true, false}, aligned, NULL},
                    "transposed_aligned",
                    "the inputs' columns and the outputs' rows are contiguous, and start and end "
                    "on 16 bytes");
    add_variant(maker, kernel, (layouts){(tensor_layout){.is_transposed = true}, contiguous, NULL},
                "transposed", "the inputs' columns and the outputs' rows are contiguous");
}

static bool has_wide_matrix(const variant_maker *maker) {
    for (int i = 0; i < variant_argument_count(maker); i++)
        if (is_wide_matrix(&maker->usages[i]))
            return true;
    return false;
}

static void add_row_alignments(variant_maker *maker, bool may_rotate) {
    add_variant(maker, maker->kernel, (layouts){aligned, aligned, NULL}, "aligned",
                "rows are contiguous, and start and end on 16 bytes");
    if (has_wide_matrix(maker) && !(may_rotate && add_windows(maker)))
        add_weaker_alignments(maker);
}

static void add_contiguous(variant_maker *maker) {
    add_variant(maker, maker->kernel, (layouts){contiguous, contiguous, NULL}, "contiguous",
                "rows are contiguous");
}

static void add_narrow(variant_maker *maker, const ir_function *bounded, int64_t columns,
                       int element_bytes) {
    tiling boxes = {RETILE_BLOCK_BYTES / NARROW_BOX_BYTES, NARROW_BOX_BYTES / element_bytes,
                    .longest_row = columns / NARROW_SHARE};
    if (boxes.columns <= boxes.longest_row)
        add_retiled(maker, retile(bounded, &boxes), aligned, "narrow_aligned",
                    arena_format(maker->memory,
                                 "rows are contiguous, start and end on 16 bytes, and have at "
                                 "most %d elements",
                                 (int)boxes.longest_row));
    tiling in_order = {.columns = NARROW_BLOCK_ELEMENTS, .longest_row = boxes.longest_row};
    if (in_order.longest_row)
        add_retiled(maker, retile(bounded, &in_order), contiguous, "narrow",
                    arena_format(maker->memory, "rows are contiguous, and have at most %d elements",
                                 (int)in_order.longest_row));
}

// A warp that moves single bytes or halves leaves most of each request to memory empty.
static void add_partly_aligned(variant_maker *maker, int rank, int element_bytes) {
    if (rank > 1 && element_bytes == 1)
        add_variant(maker, maker->kernel, (layouts){contiguous, aligned, NULL}, "aligned_outputs",
                    "rows are contiguous, and the outputs' start and end on 16 bytes");
    const ir_argument *inputs[MOST_STRAY_INPUTS];
    int count = 0;
    VECTOR_EACH (argument, maker->kernel->signature->arguments)
        if (!argument->is_writable && maker->usages[argument->index].run_bytes &&
            count < MOST_STRAY_INPUTS)
            inputs[count++] = argument;
    for (int i = 0; i < count && count > 1 && rank == 1 && element_bytes <= 2; i++)
        add_variant(
            maker, maker->kernel, (layouts){aligned, aligned, inputs[i]},
            arena_format(maker->memory, "aligned_but_%s", inputs[i]->name),
            arena_format(maker->memory, "as aligned, but %s may start anywhere", inputs[i]->name));
}

// Squares suit tensors whose rows run different ways. But a kernel that turns its input finds a
// transposed one running its own way.
static void add_retiled_transposed(variant_maker *maker, const ir_function *bounded,
                                   int element_bytes) {
    int64_t side = SQUARE_SIDE_BYTES / element_bytes;
    side = side < LONGEST_SQUARE_SIDE ? side : LONGEST_SQUARE_SIDE;
    tiling tiles = {side, side, 0, 0, 0};
    for (int i = 0; i < variant_argument_count(maker); i++) {
        if (maker->usages[i].looks_up_rows)
            tiles.swizzle = SQUARES_A_COLUMN;
    }
    ir_function *square = retile(bounded, &tiles);
    if (!square)
        return;
    const tensor_usage *usages = usage_analyse(square->memory, square);
    bool runs_alike = true;
    VECTOR_EACH (argument, bounded->signature->arguments)
        runs_alike &= argument->is_writable || !is_wide_matrix(&usages[argument->index]) ||
                      usages[argument->index].is_turned;
    if (runs_alike) {
        ir_function_destroy(square);
        tiles.rows = FLAT_BOX_ROWS;
        tiles.columns = RETILE_BLOCK_BYTES / FLAT_BOX_ROWS / element_bytes;
        square = retile(bounded, &tiles);
    }
    add_transposed(maker, square, true);
    ir_function_destroy(square);
}

// `small` is the kernel for few elements, whose making showed that it is pointwise.
static void add_pointwise(variant_maker *maker, const ir_function *bounded,
                          const kernel_domain *domain, ir_function *small) {
    int rank = domain->pattern.rank, bytes = retile_element_bytes(domain);
    tiling tiles;
    ir_function *widened = retile_widen(domain, &tiles) ? retile(bounded, &tiles) : NULL;
    if (rank > 1 || widened)
        add_variant(maker, small, (layouts){contiguous, contiguous, NULL}, "small",
                    arena_format(maker->memory,
                                 "rows are contiguous, and the output has at most %d elements",
                                 SMALL_ELEMENTS));
    ir_function *flat = retile_flat(maker->kernel);
    bool is_elementwise = flat;
    add_retiled(maker, flat, aligned, "flat", "tensors are dense, alike, and aligned to 16 bytes");
    if (rank > 1)
        add_narrow(maker, bounded, tiles.columns, bytes);

    variant_maker base = *maker;
    if (widened) {
        base.kernel = widened;
        base.usages = usage_analyse(widened->memory, widened);
    }
    add_row_alignments(&base, !is_elementwise);
    add_partly_aligned(&base, rank, bytes);
    add_contiguous(&base);
    if (rank > 1)
        add_retiled_transposed(maker, bounded, bytes);
    if (widened)
        ir_function_destroy(widened);
}

void ladder_add_streaming(variant_maker *maker) {
    ir_function *bounded = layout_bound_extents(maker->kernel, maker->usages);
    kernel_domain domain;
    tiling few = {.columns = SMALL_BLOCK_ELEMENTS, .most_elements = SMALL_ELEMENTS};
    ir_function *small =
        domain_find(bounded->memory, bounded, &domain) ? retile(bounded, &few) : NULL;
    if (small) {
        add_pointwise(maker, bounded, &domain, small);
        ir_function_destroy(small);
    } else {
        add_row_alignments(maker, true);
        add_contiguous(maker);
        if (has_wide_matrix(maker))
            add_transposed(maker, maker->kernel, false);
    }
    ir_function_destroy(bounded);
}
