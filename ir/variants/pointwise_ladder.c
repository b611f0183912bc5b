// The variants of a pointwise kernel, which also get tiles that fit the call.
#include "ir/variants/retile.h"
#include "ir/variants/streaming.h"

enum {
    // Up to this many elements, a launch costs what fetching its code does, so a thread takes few.
    SMALL_ELEMENTS = 1 << 15,
    SMALL_BLOCK_ELEMENTS = 256,
    // Rows are narrow when they would fill no more than one lane in this many.
    NARROW_SHARE = 3,
    NARROW_BLOCK_ELEMENTS = 1024,
    NARROW_BOX_BYTES = 64,
    // Idle lanes of a wider tile are whole warps, which cost little.
    MOST_HALVED_COLUMNS = 128,
    LEAST_HALVED_COLUMNS = 64,
    SHORT_BOX_ROWS = 8,
    SHORT_BOX_COLUMNS = 256,
    // A line of the cache; but a square of bytes would be too large, so only its rows are that
    // long.
    SQUARE_SIDE_BYTES = 128,
    LONGEST_SQUARE_SIDE = 64,
    FLAT_BOX_ROWS = 4,
    // Rows that are looked up stay in the cache when squares are taken down their columns.
    SQUARES_A_COLUMN = 4096,
    MOST_STRAY_INPUTS = 2,
};

// Takes over `retiled`, which may be NULL.
static void add_retiled(variant_maker *maker, ir_function *retiled, tensor_layout layout,
                        const char *name, const char *condition) {
    if (!retiled)
        return;
    streaming_add_variant(maker, retiled, (streaming_layouts){layout, layout, NULL}, name,
                          condition);
    ir_function_destroy(retiled);
}

static bool is_halved(int64_t columns) {
    return columns >= LEAST_HALVED_COLUMNS && columns <= MOST_HALVED_COLUMNS;
}

static void add_narrow(variant_maker *maker, const kernel_domain *domain, int64_t columns,
                       int element_bytes) {
    tiling boxes = {RETILE_BLOCK_BYTES / NARROW_BOX_BYTES, NARROW_BOX_BYTES / element_bytes,
                    .longest_row = columns / NARROW_SHARE};
    if (boxes.columns <= boxes.longest_row)
        add_retiled(maker, retile(domain, &boxes), aligned, "narrow_aligned",
                    arena_format(maker->memory,
                                 "rows are contiguous, start and end on 16 bytes, and have at "
                                 "most %d elements",
                                 (int)boxes.longest_row));
    tiling in_order = {.columns = NARROW_BLOCK_ELEMENTS,
                       .longest_row = is_halved(columns) ? columns / 4 - 1 : boxes.longest_row};
    if (in_order.longest_row > 0)
        add_retiled(maker, retile(domain, &in_order), contiguous, "narrow",
                    arena_format(maker->memory, "rows are contiguous, and have at most %d elements",
                                 (int)in_order.longest_row));
}

// Tensors that have too few rows or columns for the tiles.
static void add_reshaped(variant_maker *maker, const kernel_domain *domain, tiling tiles) {
    tiling low = {SHORT_BOX_ROWS, SHORT_BOX_COLUMNS, .most_rows = tiles.rows / 2};
    if (low.most_rows > low.rows)
        add_retiled(maker, retile(domain, &low), contiguous, "few_rows",
                    arena_format(maker->memory, "rows are contiguous, and there are at most %d",
                                 (int)low.most_rows));
    tiling half = {2 * tiles.rows, tiles.columns / 2, .longest_row = tiles.columns / 2};
    if (is_halved(tiles.columns))
        add_retiled(maker, retile(domain, &half), contiguous, "half_width",
                    arena_format(maker->memory, "rows are contiguous, and have at most %d elements",
                                 (int)half.longest_row));
}

// A warp that moves single bytes or halves leaves most of each request to memory empty.
static void add_partly_aligned(variant_maker *maker, int rank, int element_bytes) {
    if (rank > 1 && element_bytes == 1)
        streaming_add_variant(maker, maker->kernel, (streaming_layouts){contiguous, aligned, NULL},
                              "aligned_outputs",
                              "rows are contiguous, and the outputs' start and end on 16 bytes");
    const ir_argument *inputs[MOST_STRAY_INPUTS];
    int count = 0;
    VECTOR_EACH (argument, maker->kernel->signature->arguments)
        if (!argument->is_writable && maker->usages[argument->index].run_bytes &&
            count < MOST_STRAY_INPUTS)
            inputs[count++] = argument;
    for (int i = 0; i < count && count > 1 && rank == 1 && element_bytes <= 2; i++)
        streaming_add_variant(
            maker, maker->kernel, (streaming_layouts){aligned, aligned, inputs[i]},
            arena_format(maker->memory, "aligned_but_%s", inputs[i]->name),
            arena_format(maker->memory, "as aligned, but %s may start anywhere", inputs[i]->name));
}

// Squares suit tensors whose rows run different ways. But a kernel that turns its input finds a
// transposed one running its own way.
static void add_retiled_transposed(variant_maker *maker, const kernel_domain *domain,
                                   int element_bytes) {
    int64_t side = SQUARE_SIDE_BYTES / element_bytes;
    side = side < LONGEST_SQUARE_SIDE ? side : LONGEST_SQUARE_SIDE;
    tiling tiles = {.rows = side, .columns = side};
    for (int i = 0; i < variant_argument_count(maker); i++)
        if (maker->usages[i].looks_up_rows)
            tiles.swizzle = SQUARES_A_COLUMN;
    if (!tiles.swizzle)
        tiles.columns = SQUARE_SIDE_BYTES / element_bytes;
    ir_function *square = retile(domain, &tiles);
    if (!square)
        return;
    const tensor_usage *usages = usage_analyse(square->memory, square);
    bool runs_alike = true;
    VECTOR_EACH (argument, square->signature->arguments)
        runs_alike &= argument->is_writable || !usage_is_wide_matrix(&usages[argument->index]) ||
                      usages[argument->index].is_turned;
    if (runs_alike) {
        ir_function_destroy(square);
        tiles.rows = FLAT_BOX_ROWS;
        tiles.columns = RETILE_BLOCK_BYTES / FLAT_BOX_ROWS / element_bytes;
        square = retile(domain, &tiles);
    }
    streaming_add_transposed(maker, square, true);
    ir_function_destroy(square);
}

// `small` is the kernel for few elements, whose making showed that it is pointwise.
static void add_pointwise(variant_maker *maker, const kernel_domain *domain, ir_function *small) {
    int rank = domain->pattern.rank, bytes = retile_element_bytes(domain);
    tiling tiles;
    ir_function *widened = retile_widen(domain, &tiles) ? retile(domain, &tiles) : NULL;
    if (rank > 1 || widened)
        streaming_add_variant(
            maker, small, (streaming_layouts){contiguous, contiguous, NULL}, "small",
            arena_format(maker->memory,
                         "rows are contiguous, and the output has at most %d elements",
                         SMALL_ELEMENTS));
    ir_function *flat = retile_flat(maker->kernel);
    bool is_elementwise = flat;
    add_retiled(maker, flat, aligned, "flat", "tensors are dense, alike, and aligned to 16 bytes");
    if (rank > 1)
        add_narrow(maker, domain, tiles.columns, bytes);

    variant_maker base = *maker;
    if (widened) {
        base.kernel = widened;
        base.usages = usage_analyse(widened->memory, widened);
    }
    streaming_add_aligned(&base);
    if (rank > 1)
        add_reshaped(maker, domain, tiles);
    streaming_add_misaligned(&base, !is_elementwise);
    add_partly_aligned(&base, rank, bytes);
    streaming_add_contiguous(&base);
    if (rank > 1)
        add_retiled_transposed(maker, domain, bytes);
    if (widened)
        ir_function_destroy(widened);
}

bool ladder_add_pointwise(variant_maker *maker) {
    ir_function *bounded = layout_bound_extents(maker->kernel, maker->usages);
    kernel_domain domain;
    tiling few = {.columns = SMALL_BLOCK_ELEMENTS, .most_elements = SMALL_ELEMENTS};
    ir_function *small =
        domain_find(bounded->memory, bounded, &domain) ? retile(&domain, &few) : NULL;
    bool is_pointwise = small;
    if (is_pointwise) {
        add_pointwise(maker, &domain, small);
        ir_function_destroy(small);
    }
    ir_function_destroy(bounded);
    return is_pointwise;
}
