// Chooses the occupancy and the worker warps that the source left open, from how much data the
// kernel holds in registers at once.
#include "ir/analysis/pressure.h"
#include "ir/passes/passes.h"

enum {
    REGISTERS_PER_SM = 65536,
    WARP_THREADS = 32,
    FEW_WARPS = 4,
    MANY_WARPS = 8,
    MOST_CTAS = 8,
    FIXED_REGISTERS = 24,  // addresses, masks and counters
    ROOMY_REGISTERS = 128, // past this, a tile is spread over more threads
    LARGE_ACCUMULATOR = 128 * 128,
};

static int64_t registers_for(int64_t bytes, int warps, int ctas) {
    int64_t data = bytes / (int64_t)sizeof(float) / WARP_THREADS / warps / ctas;
    return (data + data / 4 + FIXED_REGISTERS + 7) / 8 * 8;
}

// Left alone, tileiras spends registers as if one block had the SM to itself.
static ir_hints streaming_hints(const ir_function *kernel, const pass_context *context) {
    int64_t bytes = pressure_peak_bytes(context->memory, kernel);
    int warps = kernel->hints.worker_warps, ctas = kernel->hints.ctas ? kernel->hints.ctas : 1;
    if (!warps)
        warps = registers_for(bytes, FEW_WARPS, ctas) > ROOMY_REGISTERS ? MANY_WARPS : FEW_WARPS;
    // A cluster holds a tile that is too large for one SM, where it would otherwise spill.
    bool has_clusters = context->options->architecture >= 90 && !kernel->hints.ctas &&
                        !ir_block_has(&kernel->body, IR_UPDATE);
    while (has_clusters && ctas < MOST_CTAS && registers_for(bytes, warps, ctas) > ROOMY_REGISTERS)
        ctas *= 2;
    int64_t occupancy =
        REGISTERS_PER_SM / (registers_for(bytes, warps, ctas) * warps * WARP_THREADS);
    return (ir_hints){.occupancy = occupancy > 8 ? 8 : (int)occupancy,
                      .worker_warps = warps == FEW_WARPS ? 0 : warps,
                      .ctas = ctas > 1 ? ctas : 0};
}

static ir_hints product_hints(const ir_function *kernel) {
    int64_t accumulated = 0;
    IR_EACH_NESTED_OP (op, &kernel->body) {
        if (op->code != IR_MMAF && op->code != IR_MMAI)
            continue;
        int64_t together = 0;
        IR_EACH_OP (neighbour, op->block)
            if (neighbour->code == op->code)
                together += ir_shape_lanes(&ir_result(neighbour)->type->shape);
        accumulated = together > accumulated ? together : accumulated;
    }
    if (accumulated > LARGE_ACCUMULATOR)
        return (ir_hints){.occupancy = 1, .worker_warps = MANY_WARPS};
    return (ir_hints){.occupancy = 2};
}

ir_function *pass_choose_hints(const ir_function *kernel, pass_context *context) {
    ir_hints chosen =
        ir_has_product(&kernel->body) ? product_hints(kernel) : streaming_hints(kernel, context);
    ir_function *copy = ir_rewrite(kernel, NULL, context);
    ir_hints *hints = &copy->hints;
    hints->occupancy = hints->occupancy ? hints->occupancy : chosen.occupancy;
    hints->worker_warps = hints->worker_warps ? hints->worker_warps : chosen.worker_warps;
    hints->ctas = hints->ctas ? hints->ctas : chosen.ctas;
    return copy;
}
