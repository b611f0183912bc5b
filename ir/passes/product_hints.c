// The hints for a kernel with an mma, from the size of its accumulators and how its tiles move.
#include "ir/analysis/access.h"
#include "ir/passes/hints.h"

enum {
    // Lanes of accumulators.
    SMALL_ACCUMULATOR = 16 * 64,
    LONE_BLOCK_MANY_WARPS = 64 * 128,
    FEW_WARPS_ACCUMULATE = 128 * 128,
    SMALL_ACCUMULATOR_OCCUPANCY = 4,
    LIGHT_PRODUCT_LANES = 64 * 64,
    LIGHT_STEP_BYTES = 12 << 10,
    // With larger factors, two blocks cannot both keep enough steps in shared memory.
    TWO_BLOCKS_STEP_BYTES = 48 << 10,
    // From this size, one block with all of it is faster, unless its stores or its epilogue need
    // another block to hide behind.
    ONE_BLOCK_STEP_BYTES = 32 << 10,
    MOST_PLAIN_EPILOGUE_OPS = 4,

    CHAINED_PRODUCT_LATENCY = 4,
    BUFFERING_LATENCY = 8,
};

typedef struct {
    int64_t accumulated; // the most lanes that one region's products hold
    int64_t step_bytes;  // of the largest product's factors
    bool is_chained;     // a product's factor comes from an earlier one in its region
    bool has_several;    // a region has several products
    bool has_f32_factors, has_heavy_product;
    int epilogue_ops; // on large float tiles, outside any loop
    bool loads_by_tma, stores_by_tma;
    bool *follows; // by value id: it depends on a product of its region
} product_summary;

static int64_t factor_bytes(const ir_op *product) {
    return ir_tile_bytes(ir_operand(product, 0)) + ir_tile_bytes(ir_operand(product, 1));
}

bool hints_is_light_product(const ir_op *product) {
    return ir_operand(product, 0)->type->element == SCALAR_F32 &&
           ir_shape_lanes(&ir_result(product)->type->shape) <= LIGHT_PRODUCT_LANES &&
           factor_bytes(product) <= LIGHT_STEP_BYTES;
}

// Gives the f32 lanes that it holds. An f32 product keeps each step's sum beside the running one,
// or else sums in f64.
static int64_t note_product(const ir_op *op, product_summary *summary) {
    bool is_f32 = ir_operand(op, 0)->type->element == SCALAR_F32;
    int64_t bytes = factor_bytes(op);
    summary->has_heavy_product |= !hints_is_light_product(op);
    summary->has_f32_factors |= is_f32;
    summary->step_bytes = bytes > summary->step_bytes ? bytes : summary->step_bytes;
    return ir_tile_bytes(ir_result(op)) / (int64_t)sizeof(float) * (is_f32 ? 2 : 1);
}

static bool suits_tma(const pass_context *context, const ir_op *op) {
    access_pattern pattern;
    return !access_analyse_op(context->memory, op, &pattern) ||
           __builtin_popcount(shape_axes(&pattern.access.shape)) < 2 ||
           (access_is_box(&pattern) &&
            access_aligned_lanes(&pattern) * scalar_bytes(pattern.access.tensor->type->element) >=
                VECTOR_BYTES);
}

static void note_chain(const ir_op *op, product_summary *summary) {
    bool follows = ir_is_product(op);
    for (int i = 0; i < op->operands.count; i++) {
        const ir_value *operand = ir_operand(op, i);
        if (!operand || operand->block != op->block || !summary->follows[operand->id])
            continue;
        summary->is_chained |= ir_is_product(op) && i < 2;
        follows = true;
    }
    VECTOR_EACH (result, op->results)
        summary->follows[(*result)->id] = follows;
}

static bool is_epilogue_arithmetic(const ir_op *op) {
    return !op->block->owner && ir_has_trait(op, IR_LANEWISE) &&
           scalar_is_float(ir_result(op)->type->element) &&
           ir_shape_lanes(&ir_result(op)->type->shape) > SMALL_ACCUMULATOR;
}

static void summarise(const pass_context *context, const ir_block *block,
                      product_summary *summary) {
    int64_t together = 0;
    IR_EACH_OP (op, block) {
        int64_t own = ir_is_product(op) ? note_product(op, summary) : 0;
        note_chain(op, summary);
        summary->has_several |= own && together;
        summary->epilogue_ops += is_epilogue_arithmetic(op);
        together += own;
        *(op->code == IR_READ ? &summary->loads_by_tma : &summary->stores_by_tma) &=
            suits_tma(context, op);
        for (int i = 0; i < 2 && op->regions[i]; i++)
            summarise(context, op->regions[i], summary);
    }
    summary->accumulated = together > summary->accumulated ? together : summary->accumulated;
}

static product_summary summarise_kernel(const ir_function *kernel, const pass_context *context) {
    product_summary summary = {.loads_by_tma = true,
                               .stores_by_tma = true,
                               .follows = ARENA_ARRAY(context->memory, bool, kernel->value_count)};
    summarise(context, &kernel->body, &summary);
    return summary;
}

bool hints_load_by_tma(const ir_function *kernel, const pass_context *context) {
    return summarise_kernel(kernel, context).loads_by_tma;
}

// TMA needs shared memory for several steps of each block.
static bool fits_four_blocks(const product_summary *summary) {
    if (summary->has_f32_factors)
        return !summary->has_heavy_product && !summary->has_several;
    return summary->accumulated <= SMALL_ACCUMULATOR &&
           (summary->step_bytes <= LIGHT_STEP_BYTES || !summary->loads_by_tma);
}

ir_hints hints_for_products(const ir_function *kernel, const pass_context *context) {
    product_summary summary = summarise_kernel(kernel, context);
    ir_hints hints = {.occupancy = 2, .latency = summary.is_chained ? CHAINED_PRODUCT_LATENCY : 0};
    if (fits_four_blocks(&summary))
        hints.occupancy = SMALL_ACCUMULATOR_OCCUPANCY;
    // Left alone, tileiras loads such factors only once the step before is done.
    if (summary.has_f32_factors && summary.accumulated <= SMALL_ACCUMULATOR &&
        summary.loads_by_tma && !summary.is_chained)
        hints.latency = BUFFERING_LATENCY;
    bool stands_alone = summary.step_bytes >= ONE_BLOCK_STEP_BYTES && summary.loads_by_tma &&
                        summary.stores_by_tma && !summary.is_chained && !summary.has_f32_factors &&
                        summary.epilogue_ops <= MOST_PLAIN_EPILOGUE_OPS;
    if (stands_alone || (summary.step_bytes > TWO_BLOCKS_STEP_BYTES && !summary.is_chained))
        hints.occupancy = 1;
    // At the limit, pointers and masks leave too few registers.
    bool fits_few_warps = summary.accumulated < FEW_WARPS_ACCUMULATE ||
                          (summary.accumulated == FEW_WARPS_ACCUMULATE && summary.loads_by_tma);
    if (stands_alone ? summary.accumulated < LONE_BLOCK_MANY_WARPS : fits_few_warps)
        return hints;
    hints.occupancy = 1;
    hints.worker_warps = MANY_WARPS;
    // In a loop over blocks, tileiras waits for each step of several products.
    if (summary.has_several || !summary.loads_by_tma || summary.has_f32_factors)
        return hints;
    if (summary.accumulated > ONE_SM_ACCUMULATES && hints_allow_clusters(kernel, context))
        hints.ctas = 2;
    // With one block an SM, only a loop over blocks overlaps a tile's stores with the next one's
    // loads.
    hints.persistent = !hints.ctas || summary.stores_by_tma;
    return hints;
}
