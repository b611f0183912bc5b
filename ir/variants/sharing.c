// Chooses on the host how many blocks share a sum, and whether that pays.
#include "ir/variants/sharing.h"

#include "ir/passes/grid.h"
#include "ir/variants/traffic.h"

// From an H100.
enum {
    ONE_BLOCK_LANES = 128 * 128, // below this, two blocks of an f32 product share an SM well
    LEAST_TRIPS_A_SHARE = 4,
    LEAST_TRIP_NANOSECONDS = 250,
    TERMS_A_NANOSECOND = 3500, // of one SM, on 16-bit factors
    F32_SLOWDOWN = 12,
    LAUNCH_NANOSECONDS = 6000,       // what the second kernel adds, with a small tile
    SCRATCH_BYTES_A_NANOSECOND = 32, // of one SM
    MEMORY_BYTES_A_NANOSECOND = 2048,
};

static bool is_slow(const ir_op *product) {
    return scalar_bytes(ir_operand(product, 0)->type->element) >= 4;
}

static int64_t trip_nanoseconds(const ir_op *product) {
    int64_t terms = ir_shape_lanes(&ir_result(product)->type->shape) *
                    ir_operand(product, 0)->type->shape.sizes[1];
    int64_t time = terms * (is_slow(product) ? F32_SLOWDOWN : 1) / TERMS_A_NANOSECOND;
    return time > LEAST_TRIP_NANOSECONDS ? time : LEAST_TRIP_NANOSECONDS;
}

// However many share the sums, the factors must come from memory.
static ir_value *saves_time(variant_maker *maker, const ir_op *product, ir_value *trips,
                            ir_value *shares) {
    ir_builder *host = &maker->host;
    int64_t trip = trip_nanoseconds(product);
    ir_value *shared =
        ir_binary_with(host, SCALAR_MUL, ir_binary(host, SCALAR_CEIL_DIV, trips, shares), trip);
    ir_value *fetching =
        ir_binary_with(host, SCALAR_DIV, traffic_factor_bytes(maker), MEMORY_BYTES_A_NANOSECOND);
    ir_value *saved = ir_binary(host, SCALAR_SUB, ir_binary_with(host, SCALAR_MUL, trips, trip),
                                ir_binary(host, SCALAR_MAX, shared, fetching));
    return ir_binary_with(host, SCALAR_GT, saved,
                          LAUNCH_NANOSECONDS +
                              ir_tile_bytes(ir_result(product)) / SCRATCH_BYTES_A_NANOSECOND);
}

static ir_value *choose_shares(variant_maker *maker, sharing *self) {
    ir_builder *host = &maker->host;
    const ir_value *tile = ir_result(self->sum.loop);
    ir_rewriter header = variant_bind(maker, maker->kernel, &maker->arguments);
    ir_values counts = ir_mapped_operands(&header, ir_kernel_grid(maker->kernel));
    ir_value *blocks = grid_block_count(host, &counts);
    ir_value *trips = ir_copy_early(&header, ir_operand(self->sum.loop, 1));
    trips = ir_convert(host, trips, SCALAR_I64, true);
    ir_value *room = ir_convert(host, ir_parameter(maker->plan->host, IR_PARAMETER_SM_COUNT, 0),
                                SCALAR_I64, true);
    if (is_slow(self->sum.product) && ir_shape_lanes(&tile->type->shape) < ONE_BLOCK_LANES)
        room = ir_binary_with(host, SCALAR_MUL, room, 2);
    ir_value *shares = ir_binary(host, SCALAR_MIN, ir_binary(host, SCALAR_DIV, room, blocks),
                                 ir_binary_with(host, SCALAR_DIV, trips, LEAST_TRIPS_A_SHARE));
    shares =
        ir_binary_with(host, SCALAR_MAX, ir_binary_with(host, SCALAR_MIN, shares, MOST_SHARES), 2);
    self->gains[0] = ir_binary(host, SCALAR_LE, ir_binary_with(host, SCALAR_MUL, blocks, 2), room);
    self->gains[1] = saves_time(maker, self->sum.product, trips, shares);
    self->scratch.bytes = ir_binary_with(
        host, SCALAR_MUL, ir_binary(host, SCALAR_MUL, blocks, shares), ir_tile_bytes(tile));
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
    values.items[index + 1] = choose_shares(maker, self);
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
    self->first_variant = maker->plan->variants.count;
    ir_values arguments = bind_arguments(maker, self);
    self->first = *maker;
    self->first.arguments = arguments;
    turn_to(&self->first, self->sum.first);
    return true;
}

void sharing_end(sharing *self) {
    variant_maker second = self->first;
    turn_to(&second, self->sum.second);
    ir_lowered *lowered = variant_describe(&second, (tensor_layout){0}, -1, (tensor_layout){0});
    for (int i = self->first_variant; i < second.plan->variants.count; i++) {
        ir_variant *variant = &second.plan->variants.items[i];
        ir_values tests = variant->tests;
        variant->tests = (ir_values){0};
        for (int j = 0; j < COUNT_OF(self->gains); j++)
            variant_add_gain_test(&second, variant, self->gains[j]);
        VECTOR_EACH (test, tests)
            VECTOR_PUSH(second.memory, &variant->tests, *test);
        VECTOR_PUSH(second.memory, &variant->scratch, self->scratch);
        ir_rewriter header = variant_bind(&second, second.kernel, &second.arguments);
        variant_add_tests(variant, &header, lowered);
        variant_add_launch(&second, variant, &header, lowered, "add_shares", NULL);
    }
    ir_function_destroy(self->sum.first);
    ir_function_destroy(self->sum.second);
}
