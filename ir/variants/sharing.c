// Chooses on the host how many blocks share a sum, and whether that pays.
#include "ir/variants/sharing.h"

#include "ir/passes/grid.h"
#include "ir/passes/hints.h"
#include "ir/variants/traffic.h"

// From an H100.
enum {
    LEAST_TRIPS_A_SHARE = 4,
    TMA_TRIP_NANOSECONDS = 250,      // the least that a trip takes
    POINTER_TRIP_NANOSECONDS = 1000, // with no pipeline, it waits for memory
    POINTER_TRIP_LANES = 8192,       // of the factors; with fewer, four blocks have the registers
    TERMS_A_NANOSECOND = 3500,       // of one SM, on 16-bit factors
    F32_SLOWDOWN = 12,
    LIGHT_F32_SLOWDOWN = 48,
    LIGHT_F32_BLOCKS = 8,            // for each SM, so that all finish together
    LAUNCH_NANOSECONDS = 6000,       // what the second kernel adds, with a small tile
    SCRATCH_BYTES_A_NANOSECOND = 32, // of one SM
    MEMORY_BYTES_A_NANOSECOND = 2048,
};

// How an SM works through the first kernel's blocks.
typedef struct {
    int64_t together; // blocks at once
    int64_t trip_nanoseconds;
} pace;

static bool is_slow(const ir_op *product) {
    return scalar_bytes(ir_operand(product, 0)->type->element) >= 4;
}

static pace pace_of(const ir_op *product, bool by_tma) {
    const ir_shape *left = &ir_operand(product, 0)->type->shape;
    int64_t lanes = ir_shape_lanes(&ir_result(product)->type->shape);
    int64_t work = lanes * left->sizes[1];
    pace own = {1, TMA_TRIP_NANOSECONDS};
    if (is_slow(product)) {
        own.together = lanes <= MOST_POINTER_LANES ? 2 : 1;
        work *= hints_is_light_product(product) ? LIGHT_F32_SLOWDOWN : F32_SLOWDOWN;
    } else if (!by_tma) {
        int64_t loaded =
            ir_shape_lanes(left) + ir_shape_lanes(&ir_operand(product, 1)->type->shape);
        own = (pace){loaded < POINTER_TRIP_LANES ? 4 : 2, POINTER_TRIP_NANOSECONDS};
    }
    int64_t busy = work * own.together / TERMS_A_NANOSECOND;
    return (pace){own.together, busy > own.trip_nanoseconds ? busy : own.trip_nanoseconds};
}

static ir_value *times_sm_count(variant_maker *maker, int64_t count) {
    ir_value *sms = ir_parameter(maker->plan->host, IR_PARAMETER_SM_COUNT, 0);
    return ir_binary_with(&maker->host, SCALAR_MUL, ir_convert(&maker->host, sms, SCALAR_I64, true),
                          count);
}

static ir_value *nanoseconds(variant_maker *maker, pace own, ir_value *blocks, ir_value *trips) {
    ir_builder *host = &maker->host;
    ir_value *rounds =
        ir_binary(host, SCALAR_CEIL_DIV, blocks, times_sm_count(maker, own.together));
    return ir_binary_with(host, SCALAR_MUL, ir_binary(host, SCALAR_MUL, rounds, trips),
                          own.trip_nanoseconds);
}

// How many blocks to make at most. Light products that read their factors often are better staged.
static ir_value *find_room(variant_maker *maker, const ir_op *product, pace own) {
    ir_value *resident = times_sm_count(maker, own.together);
    return hints_is_light_product(product)
               ? ir_select(&maker->host, traffic_outweighs_splitting(maker), resident,
                           times_sm_count(maker, LIGHT_F32_BLOCKS))
               : resident;
}

static ir_value *choose_shares(sharing *self, pace own) {
    variant_maker *maker = self->source;
    ir_builder *host = &maker->host;
    int64_t tile_bytes = ir_tile_bytes(ir_result(self->sum.loop));
    ir_rewriter header = variant_bind(maker, maker->kernel, &maker->arguments);
    ir_values counts = ir_mapped_operands(&header, ir_kernel_grid(maker->kernel));
    ir_value *blocks = grid_block_count(host, &counts);
    ir_value *trips = ir_copy_early(&header, ir_operand(self->sum.loop, 1));
    trips = ir_convert(host, trips, SCALAR_I64, true);
    ir_value *room = find_room(maker, self->sum.product, own);
    ir_value *shares = ir_binary(host, SCALAR_MIN, ir_binary(host, SCALAR_DIV, room, blocks),
                                 ir_binary_with(host, SCALAR_DIV, trips, LEAST_TRIPS_A_SHARE));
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

bool sharing_begin(variant_maker *maker, sharing *self) {
    if (!shared_sum_create(maker->kernel, &self->sum))
        return false;
    self->source = maker;
    self->first_variant = maker->plan->variants.count;
    self->first = *maker;
    self->first.arguments = bind_arguments(maker, self);
    self->second = self->first;
    turn_to(&self->first, self->sum.first);
    turn_to(&self->second, self->sum.second);
    self->adding = variant_describe(&self->second, (tensor_layout){0}, -1, (tensor_layout){0});
    return true;
}

static void complete_variants(sharing *self) {
    variant_maker *second = &self->second;
    for (; self->first_variant < second->plan->variants.count; self->first_variant++) {
        ir_variant *variant = &second->plan->variants.items[self->first_variant];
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

void sharing_set_loads(sharing *self, bool by_tma) {
    complete_variants(self);
    self->first.arguments.items[variant_argument_count(&self->first) - 1] =
        choose_shares(self, pace_of(self->sum.product, by_tma));
}

void sharing_end(sharing *self) {
    complete_variants(self);
    ir_function_destroy(self->sum.first);
    ir_function_destroy(self->sum.second);
}
