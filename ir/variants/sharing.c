// Chooses on the host how many blocks share a sum, and whether that pays.
#include "ir/variants/sharing.h"

#include "ir/passes/grid.h"
#include "ir/passes/hints.h"
#include "ir/variants/traffic.h"

// From an H100.
enum {
    LEAST_SHARE_NANOSECONDS = 1000,
    LEAST_TRIP_NANOSECONDS = 250,
    MOST_IDLE_SHARE = 5,         // one in this many places for a block may stay empty
    TERMS_A_NANOSECOND = 3500,   // of one SM, on 16-bit factors
    TMA_BYTES_A_NANOSECOND = 54, // of one SM
    PARTS_SLOWDOWN = 12,
    F32_SLOWDOWN = 24,
    LIGHT_F32_SLOWDOWN = 48,
    LIGHT_F32_BLOCKS = 8,            // for each SM, so that all finish together
    POINTER_LANES_A_NANOSECOND = 4,  // of one block
    FOUR_BLOCKS_LANES = 8192,        // of the factors; with more, registers allow two blocks
    TWO_BLOCKS_F32_LANES = 4096,     // with more, they allow one
    LAUNCH_NANOSECONDS = 6000,       // what the second kernel adds, with a small tile
    SCRATCH_BYTES_A_NANOSECOND = 32, // of one SM
    MEMORY_BYTES_A_NANOSECOND = 2560,
};

// How an SM works through the first kernel's blocks.
typedef struct {
    int64_t together, most; // blocks at once, and in all
    int64_t trip_nanoseconds;
    bool may_double; // its shares cost so little that a second round of them may fill gaps
} pace;

static int64_t larger(int64_t x, int64_t y) {
    return x > y ? x : y;
}

static pace pace_of(const ir_op *product, sharing_loads loads) {
    const ir_type *left = ir_operand(product, 0)->type;
    int64_t lanes = ir_shape_lanes(&ir_result(product)->type->shape);
    int64_t loaded =
        ir_shape_lanes(&left->shape) + ir_shape_lanes(&ir_operand(product, 1)->type->shape);
    bool by_pointers = loads == SHARING_BY_POINTERS, is_light = false;
    int64_t together = 1, slowdown = 1;
    if (loads == SHARING_AS_PARTS) {
        slowdown = PARTS_SLOWDOWN;
    } else if (scalar_bytes(left->element) >= 4) {
        is_light = hints_is_light_product(product);
        slowdown = is_light ? LIGHT_F32_SLOWDOWN : F32_SLOWDOWN;
        together =
            lanes > MOST_POINTER_LANES || (by_pointers && loaded > TWO_BLOCKS_F32_LANES) ? 1 : 2;
    } else if (by_pointers) {
        together = loaded < FOUR_BLOCKS_LANES ? 4 : 2;
    }
    int64_t multiplying = together * slowdown * lanes * left->shape.sizes[1] / TERMS_A_NANOSECOND;
    int64_t loading = by_pointers ? loaded / POINTER_LANES_A_NANOSECOND
                                  : loaded * scalar_bytes(left->element) / TMA_BYTES_A_NANOSECOND;
    return (pace){together, is_light ? LIGHT_F32_BLOCKS : together,
                  larger(larger(multiplying, loading), LEAST_TRIP_NANOSECONDS),
                  by_pointers && !is_light};
}

static ir_value *nanoseconds(variant_maker *maker, pace own, ir_value *blocks, ir_value *trips) {
    ir_builder *host = &maker->host;
    ir_value *rounds =
        ir_binary(host, SCALAR_CEIL_DIV, blocks, variant_times_sm_count(maker, own.together));
    return ir_binary_with(host, SCALAR_MUL, ir_binary(host, SCALAR_MUL, rounds, trips),
                          own.trip_nanoseconds);
}

static ir_value *shares_that_fit(ir_builder *host, pace own, ir_value *room, ir_value *blocks) {
    ir_value *shares = ir_binary(host, SCALAR_DIV, room, blocks);
    if (!own.may_double)
        return shares;
    ir_value *idle = ir_binary(host, SCALAR_REM, room, blocks);
    ir_value *is_wasteful =
        ir_binary(host, SCALAR_GT, ir_binary_with(host, SCALAR_MUL, idle, MOST_IDLE_SHARE), room);
    ir_value *in_two_rounds =
        ir_binary(host, SCALAR_DIV, ir_binary_with(host, SCALAR_MUL, room, 2), blocks);
    return ir_select(host, is_wasteful, in_two_rounds, shares);
}

static ir_value *choose_shares(sharing *self, pace own) {
    variant_maker *maker = self->first.whole;
    ir_builder *host = &maker->host;
    int64_t tile_bytes = ir_tile_bytes(ir_result(self->sum.loop));
    ir_rewriter header = variant_bind(maker, maker->kernel, &maker->arguments);
    ir_values counts = ir_mapped_operands(&header, ir_kernel_grid(maker->kernel));
    ir_value *blocks = grid_block_count(host, &counts);
    ir_value *trips = ir_copy_early(&header, ir_operand(self->sum.loop, 1));
    trips = ir_convert(host, trips, SCALAR_I64, true);
    ir_value *room = variant_times_sm_count(maker, own.most);
    int64_t least_trips = (LEAST_SHARE_NANOSECONDS - 1) / own.trip_nanoseconds + 1;
    ir_value *shares = ir_binary(host, SCALAR_MIN, shares_that_fit(host, own, room, blocks),
                                 ir_binary_with(host, SCALAR_DIV, trips, least_trips));
    shares =
        ir_binary_with(host, SCALAR_MAX, ir_binary_with(host, SCALAR_MIN, shares, MOST_SHARES), 2);
    ir_value *all_shares = ir_binary(host, SCALAR_MUL, blocks, shares);
    // However many share the sums, the factors must come from memory.
    ir_value *shared = ir_binary(
        host, SCALAR_MAX,
        nanoseconds(maker, own, all_shares, ir_binary(host, SCALAR_CEIL_DIV, trips, shares)),
        ir_binary_with(host, SCALAR_DIV, traffic_factor_bytes(maker), MEMORY_BYTES_A_NANOSECOND));
    ir_value *saved = ir_binary(host, SCALAR_SUB, nanoseconds(maker, own, blocks, trips), shared);
    self->gains[0] = ir_binary(host, SCALAR_LE, ir_binary_with(host, SCALAR_MUL, blocks, 2), room);
    self->gains[1] = ir_binary_with(host, SCALAR_GT, saved,
                                    LAUNCH_NANOSECONDS + tile_bytes / SCRATCH_BYTES_A_NANOSECOND);
    self->scratch.bytes = ir_binary_with(host, SCALAR_MUL, all_shares, tile_bytes);
    return ir_convert(host, shares, SCALAR_I32, true);
}

// The host's values for the parameters of both kernels. The scratch's strides are not used.
static ir_values bind_arguments(variant_maker *maker, sharing *self) {
    const ir_signature *signature = maker->kernel->signature;
    const ir_values *parameters = &self->sum.first->body.arguments;
    ir_values values = {ARENA_ARRAY(maker->memory, ir_value *, parameters->count),
                        parameters->count, 0};
    VECTOR_EACH (value, values)
        *value = ir_integer(&maker->host, SCALAR_I64, 0);
    for (int i = 0; i < maker->arguments.count; i++)
        values.items[shared_sum_parameter(signature, i)] = maker->arguments.items[i];
    int index = signature->arguments.count;
    values.items[index] = self->scratch.pointer =
        ir_add_argument(maker->host.block, parameters->items[index]->type);
    return values;
}

// The kernels say themselves how the scratch lies, so no facts are made of it.
static void turn_to(variant_maker *maker, const ir_function *kernel) {
    maker->kernel = kernel;
    maker->usages = variant_find_usages(kernel);
    maker->usages[variant_argument_count(maker) - 2] = (tensor_usage){0};
}

bool sharing_create(variant_maker *maker, sharing *self) {
    if (!shared_sum_create(maker->kernel, &self->sum))
        return false;
    self->first = *maker;
    self->first.whole = maker;
    self->first.arguments = bind_arguments(maker, self);
    self->second = self->first;
    turn_to(&self->first, self->sum.first);
    turn_to(&self->second, self->sum.second);
    self->adding = variant_describe(&self->second, (tensor_layout){0}, -1, (tensor_layout){0});
    return true;
}

void sharing_open(sharing *self, sharing_loads loads) {
    self->first_variant = self->first.plan->variants.count;
    self->first.arguments.items[variant_argument_count(&self->first) - 1] =
        choose_shares(self, pace_of(self->sum.product, loads));
}

void sharing_close(sharing *self) {
    variant_maker *second = &self->second;
    for (int i = self->first_variant; i < second->plan->variants.count; i++) {
        ir_variant *variant = &second->plan->variants.items[i];
        ir_values tests = variant->tests;
        variant->tests = (ir_values){0};
        for (int j = 0; j < COUNT_OF(self->gains); j++)
            variant_add_gain_test(second, variant, self->gains[j]);
        VECTOR_EACH (test, tests)
            VECTOR_PUSH(second->memory, &variant->tests, *test);
        VECTOR_PUSH(second->memory, &variant->scratch, self->scratch);
        ir_rewriter header = variant_bind(second, second->kernel, &second->arguments);
        variant_add_tests(variant, &header, self->adding);
        variant_add_launch(second, variant, &header, self->adding, "add_shares", NULL);
    }
}

void sharing_destroy(sharing *self) {
    ir_function_destroy(self->sum.first);
    ir_function_destroy(self->sum.second);
}
