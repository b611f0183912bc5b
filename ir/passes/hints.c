// Chooses the hints that the source left open, from how much data the kernel holds in registers.
#include "ir/passes/hints.h"
#include "ir/analysis/pressure.h"

enum {
    REGISTERS_PER_SM = 65536,
    MOST_REGISTERS = 255,   // of one thread
    ROOMY_REGISTERS = 128,  // past this, a tile is spread over more warps
    FIXED_REGISTERS = 24,   // addresses, masks and counters
    SQUEEZED_PERCENT = 130, // of the registers that one more block would leave
    MOST_CTAS = 8,
    MOST_OCCUPANCY = 8,
    MOST_SQUEEZED_OCCUPANCY = 3,
};

static int64_t least_registers(int64_t bytes, int warps, int ctas) {
    return bytes / (int64_t)sizeof(float) / WARP_THREADS / warps / ctas + FIXED_REGISTERS;
}

// With a quarter more for temporaries, in the hardware's steps of 8.
static int64_t registers_for(int64_t bytes, int warps, int ctas) {
    int64_t least = least_registers(bytes, warps, ctas);
    int64_t roomy = (least + (least - FIXED_REGISTERS) / 4 + 7) / 8 * 8;
    return roomy < MOST_REGISTERS ? roomy : MOST_REGISTERS;
}

bool hints_allow_clusters(const ir_function *kernel, const pass_context *context) {
    return context->options->architecture >= 90 && !ir_block_has(&kernel->body, IR_UPDATE);
}

// With wider elements, a few blocks keep enough bytes in flight.
bool hints_may_spill(const ir_function *kernel, int occupancy) {
    bool has_narrow_tensor = false;
    VECTOR_EACH (parameter, kernel->body.arguments)
        has_narrow_tensor |=
            (*parameter)->type->is_pointer && scalar_bytes((*parameter)->type->element) <= 2;
    return has_narrow_tensor && occupancy <= MOST_SQUEEZED_OCCUPANCY &&
           !ir_block_has(&kernel->body, IR_FOR) && !ir_block_has(&kernel->body, IR_LOOP);
}

// Left alone, tileiras spends registers as if one block had the SM to itself.
static ir_hints streaming_hints(const ir_function *kernel, const pass_context *context) {
    int64_t bytes = pressure_peak_bytes(context->memory, kernel);
    int warps = kernel->hints.worker_warps, ctas = kernel->hints.ctas ? kernel->hints.ctas : 1;
    if (!warps)
        warps = registers_for(bytes, FEW_WARPS, ctas) > ROOMY_REGISTERS ? MANY_WARPS : FEW_WARPS;
    // A cluster's barriers are slow, but not as slow as a tile that spills.
    if (!kernel->hints.ctas && hints_allow_clusters(kernel, context))
        while (ctas < MOST_CTAS && least_registers(bytes, warps, ctas) > MOST_REGISTERS)
            ctas *= 2;
    int64_t occupancy =
        REGISTERS_PER_SM / (registers_for(bytes, warps, ctas) * warps * WARP_THREADS);
    // So few blocks hide little of each other's waiting, and tileiras may well fit in another.
    int64_t squeezed = least_registers(bytes, warps, ctas) * warps * WARP_THREADS * (occupancy + 1);
    if (ctas == 1 && hints_may_spill(kernel, (int)occupancy + 1) &&
        squeezed <= REGISTERS_PER_SM * SQUEEZED_PERCENT / 100)
        occupancy++;
    return (ir_hints){.occupancy = occupancy > MOST_OCCUPANCY ? MOST_OCCUPANCY : (int)occupancy,
                      .worker_warps = warps == FEW_WARPS ? 0 : warps,
                      .ctas = ctas > 1 ? ctas : 0};
}

// Blocks that may meet cannot share a hardware block: no token would order them, and one may wait
// for another. And a loop over blocks has no early exit.
static bool can_persist(const ir_function *kernel) {
    IR_EACH_NESTED_OP (op, &kernel->body)
        if (op->code == IR_UPDATE || op->attributes.indexed ||
            (op->code == IR_RETURN && op->block->owner))
            return false;
    return true;
}

static int given_or(int given, int chosen) {
    return given ? given : chosen;
}

ir_function *pass_choose_hints(const ir_function *kernel, pass_context *context) {
    ir_hints chosen =
        (ir_has_product(&kernel->body) ? hints_for_products : streaming_hints)(kernel, context);
    ir_hints *hints = &kernel->body.function->hints;
    hints->occupancy = given_or(hints->occupancy, chosen.occupancy);
    hints->worker_warps = given_or(hints->worker_warps, chosen.worker_warps);
    hints->ctas = given_or(hints->ctas, chosen.ctas);
    hints->latency = given_or(hints->latency, chosen.latency);
    hints->persistent = (hints->persistent || chosen.persistent) && can_persist(kernel);
    return kernel->body.function;
}
