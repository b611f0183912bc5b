// What the simulator computes where the language's own tests do not reach.
// RUN: %unit | FileCheck %s
#include "test/unit/Inputs/sim_rig.h"

#include <fenv.h>

#include "sim/ops.h"

enum { LANES = 67 };

static void fill_randomly(scalar_type type, uint64_t *data, unsigned *state) {
    static const double floats[] = {0, -0.0, 1, -1, 0.5, 1e-40, 65520, INFINITY, -INFINITY, NAN};
    static const int64_t integers[] = {0, 1, -1, 7, 31, 32, 64, INT32_MIN, INT64_MIN, INT64_MAX};
    for (int lane = 0; lane < LANES; lane++) {
        uint64_t bits = (uint64_t)rand_r(state) << 33 ^ (uint64_t)rand_r(state) << 11 ^ lane;
        int edge = rand_r(state) % (2 * COUNT_OF(floats));
        if (edge < COUNT_OF(floats))
            bits = scalar_is_float(type) ? scalar_from_double(type, floats[edge])
                                         : (uint64_t)integers[edge];
        sim_set_lane(data, scalar_bytes(type), lane, scalar_wrap(type, bits));
    }
}

static bool agree(scalar_type type, const uint64_t *data, int lane, uint64_t expected) {
    uint64_t found = sim_lane(data, scalar_bytes(type), lane);
    return found == expected || (scalar_is_float(type) && isnan(scalar_to_double(type, found)) &&
                                 isnan(scalar_to_double(type, expected)));
}

static void loops_match_scalars(scalar_type type, bool is_signed, unsigned *state) {
    uint64_t x[LANES], y[LANES], result[LANES];
    int bytes = scalar_bytes(type);
    fill_randomly(type, x, state);
    fill_randomly(type, y, state);
    for (scalar_op op = SCALAR_ADD; op < SCALAR_OP_COUNT; op++) {
        sim_apply(op, type, is_signed, LANES, result, x, y);
        for (int i = 0; i < LANES; i++)
            CHECK(agree(
                scalar_is_comparison(op) ? SCALAR_I1 : type, result, i,
                scalar_apply(op, type, is_signed, sim_lane(x, bytes, i), sim_lane(y, bytes, i))));
    }
    for (scalar_type to = 0; to < SCALAR_TYPE_COUNT; to++) {
        sim_convert(type, to, is_signed, LANES, result, x);
        for (int i = 0; i < LANES; i++)
            CHECK(agree(to, result, i, scalar_convert(type, to, is_signed, sim_lane(x, bytes, i))));
    }
}

static void float_attributes(void) {
    enum { ONE = 0x3f800000 };
    const struct {
        ir_opcode code;
        float x, y;
        int32_t bits;
        ir_attributes attributes;
    } cases[] = {
        {IR_ADDF, 1, 1e-30, ONE, {.rounding = IR_ROUND_NEAREST_EVEN}},
        {IR_ADDF, 1, 1e-30, ONE + 1, {.rounding = IR_ROUND_UP}},
        {IR_SUBF, 1, 1e-30, ONE - 1, {.rounding = IR_ROUND_ZERO}},
        {IR_MULF, 0x1p-130, 0x1p100, 0, {.flush_to_zero = true}},
        {IR_MULF, 0x1p-100, -0x1p-30, INT32_MIN, {.flush_to_zero = true}},
        {IR_MAXF, NAN, 1, ONE, {.propagate_nan = false}},
        {IR_MAXF, NAN, 1, 0x7fc00000, {.propagate_nan = true}},
        {IR_CMPF, NAN, 1, 1, {.predicate = SCALAR_LT - SCALAR_EQ, .is_ordered = false}},
        {IR_CMPF, NAN, 1, 0, {.predicate = SCALAR_NE - SCALAR_EQ, .is_ordered = true}},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        begin();
        ir_value *x = ir_float(b, SCALAR_F32, cases[i].x), *y = ir_float(b, SCALAR_F32, cases[i].y);
        bool compares = cases[i].code == IR_CMPF;
        ir_value *result = make(cases[i].code, like(x, compares ? SCALAR_I1 : SCALAR_F32),
                                LIST(x, y), &cases[i].attributes);
        show(compares ? ir_convert(b, result, SCALAR_I32, false)
                      : ir_bitcast(b, result, SCALAR_I32));
        fesetround(FE_UPWARD); // the host's own mode must not matter, or change
        EXPECT_Y(cases[i].bits);
        CHECK(fegetround() == FE_UPWARD);
        fesetround(FE_TONEAREST);
    }
}

// The region keeps its first argument unless that is odd: through a branch, or through a select.
static void scan(bool branches, bool reverse, int axis) {
    static const uint64_t identity = 1;
    begin();
    ir_value *one = number(1);
    ir_value *tile = ir_reshape(b, plus(iota(8), 1), &(ir_shape){2, {2, 4}});
    ir_op *op = raw(IR_SCAN, tile->type, &tile, 1,
                    WITH(.identities = &identity, .axis = axis, .reverse = reverse));
    ir_value *prefix = ir_add_argument(enter(op), one->type),
             *next = ir_add_argument(builder.block, one->type);
    ir_value *is_odd = is(ir_binary(b, SCALAR_AND, prefix, one), 1), *chosen;
    if (branches) {
        ir_op *branch = raw(IR_IF, one->type, &is_odd, 1, NULL);
        enter(branch);
        leave(IR_YIELD, &next, 1);
        enter(branch);
        leave(IR_YIELD, &prefix, 1);
        chosen = ir_result(branch);
    } else {
        chosen = ir_select(b, is_odd, next, prefix);
    }
    leave(IR_YIELD, &chosen, 1);
    show(ir_result(op));
}

static uint64_t multiply_add(scalar_type type, uint64_t x, uint64_t y, uint64_t sum) {
    return scalar_apply(SCALAR_ADD, type, false, sum, scalar_apply(SCALAR_MUL, type, false, x, y));
}

static ir_value *random_tile(scalar_type type, ir_shape shape, unsigned *state,
                             const uint64_t **lanes) {
    uint64_t *data = ARENA_ARRAY(context.memory, uint64_t, ir_shape_lanes(&shape));
    for (int64_t lane = 0; lane < ir_shape_lanes(&shape); lane++)
        data[lane] = scalar_is_float(type) ? scalar_from_double(type, rand_r(state) / 1e7 - 100)
                                           : (uint64_t)rand_r(state) % 128;
    *lanes = data;
    return make(IR_CONSTANT, ir_tile_type(&context, type, &shape), NULL, 0, WITH(.data = data));
}

// Whatever loop a shape takes, each sum is in order of k and has no fused steps.
static void product(scalar_type type, int rows, int columns, unsigned *state) {
    enum { BATCHES = 2, DEPTH = 8 };
    begin();
    bool is_float = scalar_is_float(type);
    scalar_type factor = is_float ? type : SCALAR_I8;
    const uint64_t *x, *y, *z;
    ir_value *left = random_tile(factor, (ir_shape){3, {BATCHES, rows, DEPTH}}, state, &x);
    ir_value *right = random_tile(factor, (ir_shape){3, {BATCHES, DEPTH, columns}}, state, &y);
    ir_value *addend = random_tile(type, (ir_shape){3, {BATCHES, rows, columns}}, state, &z);
    uint64_t *sums = arena_copy(context.memory, z, BATCHES * rows * columns * sizeof *z);
    for (int row = 0; row < BATCHES * rows; row++)
        for (int k = 0; k < DEPTH; k++)
            for (int j = 0; j < columns; j++)
                sums[row * columns + j] = multiply_add(type, x[row * DEPTH + k],
                                                       y[(row / rows * DEPTH + k) * columns + j],
                                                       sums[row * columns + j]);
    ir_value *found =
        make(is_float ? IR_MMAF : IR_MMAI, addend->type, LIST(left, right, addend), NULL);
    ir_value *expected = make(IR_CONSTANT, addend->type, NULL, 0, WITH(.data = sums));
    ir_value *same = ir_binary(b, SCALAR_EQ, found, expected);
    raw(IR_ASSERT, NULL, &same, 1, WITH(.text = "the product differs"));
    EXPECT(1, NULL);
}

// A value that an inner loop's trips share is computed anew for each outer trip, and each block.
static void shared_by_trips(void) {
    begin();
    ir_value *block = block_id(), *counters[2];
    for (int i = 0; i < 2; i++)
        counters[i] = ir_add_argument(
            enter(raw(IR_FOR, NULL, LIST(number(0), number(2), number(1)), NULL)), block->type);
    ir_value *first = ir_binary_with(b, SCALAR_MUL, block, 4);
    first = ir_binary(b, SCALAR_ADD, first, ir_binary_with(b, SCALAR_MUL, counters[0], 2));
    store(at(Y, ir_binary(b, SCALAR_ADD, first, counters[1])), plus(first, 1));
    for (int i = 0; i < 2; i++)
        leave(IR_CONTINUE, NULL, 0);
    EXPECT(2, NULL);
    CHECK(!memcmp(memory.y, (int32_t[]){1, 1, 3, 3, 5, 5, 7, 7}, 8 * sizeof(int32_t)));
}

static void printing(void) {
    begin();
    ir_value *ragged = load_with(at(X, iota(4)), below(iota(4), 3), NULL);
    chain(raw(IR_PRINT, NULL,
              LIST(ir_reshape(b, ragged, &(ir_shape){2, {2, 2}}),
                   ir_integer(b, SCALAR_I64, INT64_MIN), ir_integer(b, SCALAR_I8, -1),
                   ir_float(b, SCALAR_BF16, 1.5), token),
              WITH(.text = "%02d %lld %u %.2f 100%%\n")));
    // CHECK: {{\[}}[00, 01], [02, ?]] -9223372036854775808 255 1.50 100%
    EXPECT(1, NULL);

    begin();
    chain(raw(IR_PRINT, NULL, LIST(number(1), token), WITH(.text = "%n")));
    EXPECT(1, "\"%n\" cannot print an integer");
}

int main(void) {
    unsigned state = 1;
    for (int round = 0; round < 8; round++)
        for (scalar_type type = 0; type < SCALAR_TYPE_COUNT; type++)
            loops_match_scalars(type, round % 2, &state);
    float_attributes();
    for (int branches = 0; branches < 2; branches++) {
        scan(branches, false, 1);
        EXPECT_Y(1, 2, 2, 2, 5, 6, 6, 6);
        scan(branches, true, 0);
        EXPECT_Y(1, 6, 3, 8, 5, 6, 7, 8);
    }
    for (int rows = 1; rows <= 8; rows *= 2)
        for (int columns = 1; columns <= 32; columns *= 2) {
            product(SCALAR_I32, rows, columns, &state);
            product(SCALAR_F32, rows, columns, &state);
            product(SCALAR_F64, rows, columns, &state);
        }
    shared_by_trips();
    printing();
    return failures != 0;
}
