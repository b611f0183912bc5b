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
    printing();
    return failures != 0;
}
