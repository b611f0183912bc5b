// The thresholds come from an H100, where a copy and its launch cost about what the limits say.
#include "ir/variants/traffic.h"

#include "ir/passes/grid.h"

enum {
    // A launch costs more than the general variant's slow accesses, unless each block moves this
    // many bytes, or all of them move the second amount.
    LEAST_BYTES_A_BLOCK = 1 << 15,
    LEAST_BYTES_MOVED = 1 << 20,
    SECTOR_BYTES = 32, // what it costs there to store one element
    // Otherwise the blocks must read the factors this many times, and this many bytes more.
    LANE_LOADS_REUSE = 2,
    LANE_LOADS_BYTES = 4 << 20,
    WORD_LOADS_REUSE = 8,
    WORD_LOADS_BYTES = 64 << 20,
    SPLITTING_REUSE = 4,
    SPLITTING_BYTES = 4 << 20,
    HIDDEN_BYTES_A_STORE = 4, // of loads, which the store of one element takes as long as
};

typedef struct {
    ir_value *blocks;
    ir_value *factors, *read, *written; // bytes: of the factors, read from them, and of the outputs
} traffic;

// Counts the factor `only`, or all if that is negative. Shares read no more than the whole would.
static traffic estimate_for(variant_maker *maker, int only) {
    maker = maker->whole ? maker->whole : maker;
    ir_builder *host = &maker->host;
    ir_rewriter header = variant_bind(maker, maker->kernel, &maker->arguments);
    ir_values counts = ir_mapped_operands(&header, ir_kernel_grid(maker->kernel));
    ir_value *zero = ir_integer(host, SCALAR_I64, 0);
    traffic sums = {grid_block_count(host, &counts), zero, zero, zero};
    VECTOR_EACH (argument, maker->kernel->signature->arguments) {
        const tensor_usage *usage = &maker->usages[argument->index];
        bool is_counted = usage->is_boxed_factor && (only < 0 || only == argument->index);
        if (!is_counted && !(argument->is_writable && usage->is_accessed))
            continue;
        ir_value *bytes =
            ir_integer(host, SCALAR_I64,
                       argument->is_writable ? SECTOR_BYTES : scalar_bytes(argument->element));
        for (int axis = 0; axis < argument->rank; axis++)
            bytes = ir_binary(host, SCALAR_MUL, bytes,
                              ir_mapped(&header, ir_tensor_extent(usage->tensor, axis)));
        ir_value **sum = argument->is_writable ? &sums.written : &sums.factors;
        *sum = ir_binary(host, SCALAR_ADD, *sum, bytes);
        if (argument->is_writable)
            continue;
        // Each block along a grid axis that a factor's coordinates ignore reads all of it again.
        for (int axis = 0; axis < counts.count; axis++)
            if (!(usage->grid_axes >> axis & 1))
                bytes = ir_binary(host, SCALAR_MUL, bytes, counts.items[axis]);
        sums.read = ir_binary(host, SCALAR_ADD, sums.read, bytes);
    }
    return sums;
}

static traffic estimate(variant_maker *maker) {
    return estimate_for(maker, -1);
}

ir_value *traffic_factor_bytes(variant_maker *maker) {
    return estimate(maker).factors;
}

ir_value *traffic_outweighs_general_loads(variant_maker *maker) {
    ir_builder *host = &maker->host;
    traffic sums = estimate(maker);
    ir_value *least = ir_binary_with(host, SCALAR_MUL, sums.blocks, LEAST_BYTES_A_BLOCK);
    return ir_binary(host, SCALAR_GE, ir_binary(host, SCALAR_ADD, sums.read, sums.written),
                     ir_binary_with(host, SCALAR_MIN, least, LEAST_BYTES_MOVED));
}

static ir_value *reads_more_than(ir_builder *host, traffic sums, int64_t reuse, int64_t bytes) {
    ir_value *least = ir_binary_with(host, SCALAR_MUL, sums.factors, reuse);
    return ir_binary(host, SCALAR_GT, sums.read, ir_binary_with(host, SCALAR_ADD, least, bytes));
}

// Loads can hide behind the stores of a large output. But a few blocks that each read much leave
// the GPU waiting, unless they share their sums.
ir_value *traffic_outweighs_lane_loads(variant_maker *maker) {
    ir_builder *host = &maker->host;
    traffic sums = estimate(maker);
    ir_value *hidden =
        ir_binary_with(host, SCALAR_DIV, sums.written, SECTOR_BYTES / HIDDEN_BYTES_A_STORE);
    ir_value *is_reused =
        ir_binary(host, SCALAR_AND,
                  reads_more_than(host, sums, LANE_LOADS_REUSE,
                                  maker->whole ? LEAST_BYTES_MOVED : LANE_LOADS_BYTES),
                  ir_binary(host, SCALAR_GT, sums.read, hidden));
    if (maker->whole)
        return is_reused;
    ir_value *is_long =
        ir_binary(host, SCALAR_GT, sums.read,
                  ir_binary_with(host, SCALAR_MUL, sums.blocks, LEAST_BYTES_A_BLOCK));
    ir_value *is_few = ir_binary(host, SCALAR_LT, sums.blocks, variant_times_sm_count(maker, 1));
    return ir_binary(host, SCALAR_OR, is_reused, ir_binary(host, SCALAR_AND, is_long, is_few));
}

ir_value *traffic_outweighs_word_loads(variant_maker *maker) {
    return reads_more_than(&maker->host, estimate(maker), WORD_LOADS_REUSE, WORD_LOADS_BYTES);
}

ir_value *traffic_outweighs_splitting(variant_maker *maker, int only) {
    return reads_more_than(&maker->host, estimate_for(maker, only), SPLITTING_REUSE,
                           SPLITTING_BYTES);
}
