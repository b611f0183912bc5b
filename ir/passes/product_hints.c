// The hints for a kernel with an mma, from the size of its accumulators.
#include "ir/analysis/access.h"
#include "ir/passes/hints.h"

enum {
    FEW_WARPS_ACCUMULATE = 128 * 128, // lanes
    ONE_SM_ACCUMULATES = 128 * 256,
    CHAINED_PRODUCT_LATENCY = 4,
};

static bool stores_by_tma(const ir_function *kernel, const pass_context *context) {
    IR_EACH_NESTED_OP (op, &kernel->body) {
        access_pattern pattern;
        if (op->code == IR_WRITE && access_analyse_op(context->memory, op, &pattern) &&
            access_aligned_lanes(&pattern) * scalar_bytes(pattern.access.tensor->type->element) <
                VECTOR_BYTES)
            return false;
    }
    return true;
}

ir_hints hints_for_products(const ir_function *kernel, const pass_context *context) {
    int64_t accumulated = 0;
    bool is_chained = false;
    IR_EACH_NESTED_OP (op, &kernel->body) {
        if (op->code != IR_MMAF && op->code != IR_MMAI)
            continue;
        int64_t own = ir_shape_lanes(&ir_result(op)->type->shape), together = 0;
        IR_EACH_OP (neighbour, op->block)
            if (neighbour->code == op->code)
                together += ir_shape_lanes(&ir_result(neighbour)->type->shape);
        accumulated = together > accumulated ? together : accumulated;
        is_chained |= together > own;
    }
    ir_hints hints = {.occupancy = 2, .latency = is_chained ? CHAINED_PRODUCT_LATENCY : 0};
    if (accumulated <= FEW_WARPS_ACCUMULATE)
        return hints;
    hints.occupancy = 1;
    hints.worker_warps = MANY_WARPS;
    if (accumulated > ONE_SM_ACCUMULATES && !is_chained && hints_allow_clusters(kernel, context))
        hints.ctas = 2;
    // With one block an SM, only a loop over blocks overlaps a tile's stores with the next one's
    // loads. Blocks that may wait for each other must all be free to run.
    hints.persistent = !is_chained && !ir_block_has(&kernel->body, IR_UPDATE) &&
                       (!hints.ctas || stores_by_tma(kernel, context));
    return hints;
}
