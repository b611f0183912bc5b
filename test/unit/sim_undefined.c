// The simulator reports undefined arithmetic, false promises, undefined lanes and endless loops.
#include "test/unit/Inputs/sim_rig.h"

// `bad` in lane 2, and 1 in the others.
static ir_value *lanes_with(scalar_type type, int64_t bad) {
    return ir_select(b, is(iota(4), 2), ir_integer(b, type, bad), ir_integer(b, type, 1));
}

static void integers(void) {
    const struct {
        ir_opcode code;
        scalar_type type;
        int64_t x, y;
        ir_attributes attributes;
        const char *message;
    } cases[] = {
        {IR_DIVI,
         SCALAR_I32,
         5,
         0,
         {.rounding = IR_ROUND_ZERO},
         "divi of 5 and 0 in lane [2] divides by zero"},
        {IR_REMI, SCALAR_I8, 5, 0, {.is_signed = true}, "divides by zero"},
        {IR_DIVI,
         SCALAR_I64,
         INT64_MIN,
         -1,
         {.rounding = IR_ROUND_ZERO, .is_signed = true},
         "overflows"},
        {IR_DIVI, SCALAR_I64, INT64_MIN, -1, {.rounding = IR_ROUND_ZERO}, NULL},
        {IR_SHLI, SCALAR_I32, 1, 32, {.overflow = 0}, "must shift by 0 to 31"},
        {IR_SHRI, SCALAR_I16, 1, -1, {.is_signed = true}, "must shift by 0 to 15"},
        {IR_SHLI, SCALAR_I32, 1, 31, {.overflow = 2}, NULL},
        {IR_SHLI, SCALAR_I32, 1, 31, {.overflow = 1}, "no signed wrap"},
        {IR_ADDI, SCALAR_I32, INT32_MAX, 1, {.overflow = 0}, NULL},
        {IR_ADDI, SCALAR_I32, INT32_MAX, 1, {.overflow = 1}, "no signed wrap"},
        {IR_ADDI, SCALAR_I32, INT32_MAX, 1, {.overflow = 2}, NULL},
        {IR_SUBI, SCALAR_I8, 1, 2, {.overflow = 3}, "no unsigned wrap"},
        {IR_MULI, SCALAR_I64, INT64_C(1) << 32, -(INT64_C(1) << 31), {.overflow = 1}, NULL},
        {IR_MULI,
         SCALAR_I64,
         INT64_C(1) << 32,
         INT64_C(1) << 31,
         {.overflow = 1},
         "no signed wrap"},
        {IR_MULI, SCALAR_I64, -1, -1, {.overflow = 2}, "no unsigned wrap"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        begin();
        ir_value *x = lanes_with(cases[i].type, cases[i].x);
        make(cases[i].code, x->type, LIST(x, lanes_with(cases[i].type, cases[i].y)),
             &cases[i].attributes);
        EXPECT(1, cases[i].message);
    }

    begin();
    ir_value *wide = lanes_with(SCALAR_I32, 128);
    make(IR_TRUNCI, like(wide, SCALAR_I8), &wide, 1, WITH(.overflow = 1));
    EXPECT(1, "trunci of 128 in lane [2] breaks its promise of no signed wrap");
}

static void floats_to_integers(void) {
    const struct {
        double x;
        bool is_signed, saturating, is_defined;
    } cases[] = {{127.9, true, false, true}, {128, true, false, false}, {-128.9, true, false, true},
                 {-0.9, false, false, true}, {-1, false, false, false}, {NAN, true, false, false},
                 {NAN, true, true, true}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        begin();
        ir_value *x = ir_float(b, SCALAR_F32, cases[i].x);
        make(IR_FTOI, like(x, SCALAR_I8), &x, 1,
             WITH(.rounding = IR_ROUND_TO_INTEGER, .is_signed = cases[i].is_signed,
                  .saturating = cases[i].saturating));
        EXPECT(1, cases[i].is_defined ? NULL : "does not fit its result");
    }
}

static void assume(ir_value *value, const ir_attributes *attributes) {
    make(IR_ASSUME, value->type, &value, 1, attributes);
}

static void promises(void) {
    begin();
    assume(parameter(X), WITH(.divisor = 16));
    assume(plus(iota(8), 4), WITH(.divisor = 4, .every = 4));
    assume(at(X, iota(8)), WITH(.divisor = 16, .every = 4));
    assume(iota(8), WITH(.predicate = IR_ASSUME_BOUNDED, .low = 0, .high = 7));
    EXPECT(1, NULL);

    begin();
    assume(at(X, number(1)), WITH(.divisor = 16));
    EXPECT(1, "is not divisible by 16");

    begin();
    assume(lanes_with(SCALAR_I32, 3), WITH(.divisor = 1, .every = 4));
    EXPECT(1, "1 in lane [1] is not next after");

    begin();
    assume(block_id(), WITH(.predicate = IR_ASSUME_BOUNDED, .low = 0, .high = 2));
    EXPECT(4, "block (3): false assumption: 3 is not at most 2");

    begin();
    raw(IR_ASSERT, NULL, LIST(below(iota(4), 3)), WITH(.text = "100% inside"));
    EXPECT(1, "k.tile:1:1: block (0): assertion failed in lane [3]: 100% inside");

    begin();
    make(IR_EXTRACT, iota(2)->type, LIST(iota(8), block_id()), NULL);
    EXPECT(5, "there is no sub-tile 4");
}

// 0, 1, 2 and an undefined lane.
static ir_value *ragged(void) {
    return load_with(at(X, iota(4)), below(iota(4), 3), NULL);
}

static void undefined_lanes(void) {
    begin();
    show(plus(ragged(), 1));
    EXPECT(1, "the value for the store to y is undefined in lane [3]: it comes from a lane masked "
              "off in the unpadded load at k.tile:1:1");

    begin();
    show(ir_select(b, below(iota(4), 3), ragged(), number(9)));
    EXPECT_Y(0, 1, 2, 9);

    begin();
    show(ir_select(b, below(ragged(), 1), number(8), number(9)));
    EXPECT(1, "undefined in lane [3]");

    begin();
    ir_value *value = ragged();
    store_with(at(Y, value), value, ir_binary(b, SCALAR_AND, below(value, 2), below(iota(4), 3)),
               IR_WEAK);
    EXPECT_Y(0, 1, 0);

    begin();
    store_with(at(Y, iota(4)), number(1), below(ragged(), 2), IR_WEAK);
    EXPECT(1, "the mask for the store to y is undefined in lane [3]");

    begin();
    load(at(X, ragged()));
    EXPECT(1, "the address for the load of x is undefined in lane [3]");

    begin();
    begin_if(is(ir_reduce(b, SCALAR_ADD, true, ragged(), 0), 3));
    leave(IR_YIELD, NULL, 0);
    EXPECT(1, "the branch's condition is undefined");

    begin();
    ir_value *rows = ir_reshape(b, ragged(), &(ir_shape){2, {2, 2}});
    show(ir_reduce(b, SCALAR_ADD, true, ir_permute(b, rows, (int8_t[]){1, 0}), 1));
    EXPECT(1, "undefined in lane [1]");

    begin();
    ir_binary(b, SCALAR_DIV, iota(4), plus(ragged(), 1));
    EXPECT(1, "the divisor is undefined in lane [3]");

    begin();
    show(atomic(at(Y, iota(4)), 1, below(iota(4), 1), IR_ATOMIC_ADD, IR_RELAXED, IR_SCOPE_DEVICE));
    EXPECT(1, "undefined in lane [1]: it comes from a lane masked off in the atomic");
}

static void undefined_products(void) {
    for (int side = 0; side < 2; side++) {
        begin();
        const ir_shape square = {2, {2, 2}};
        ir_value *sums = ir_reshape(b, iota(4), &square);
        ir_value *factors[] = {ir_convert(b, sums, SCALAR_I8, true), NULL};
        factors[1] = factors[0];
        factors[side] = ir_convert(b, ir_reshape(b, ragged(), &square), SCALAR_I8, true);
        show(make(IR_MMAI, sums->type, LIST(factors[0], factors[1], sums), NULL));
        EXPECT(1, side ? "undefined in lane [1]" : "undefined in lane [2]");
    }
}

static void counted_loop(int64_t start, int64_t end, int64_t step) {
    ir_add_argument(enter(raw(IR_FOR, NULL, LIST(number(start), number(end), number(step)), NULL)),
                    ir_scalar_type(&context, SCALAR_I32));
    leave(IR_CONTINUE, NULL, 0);
}

// Counts 0, 1, ... modulo 7, until it reaches `goal`.
static void cycle_until(int goal) {
    ir_op *loop = raw(IR_LOOP, NULL, LIST(number(0)), NULL);
    ir_value *count = ir_add_argument(enter(loop), ir_operand(loop, 0)->type);
    begin_if(is(count, goal));
    leave(IR_BREAK, &count, 1);
    leave(IR_CONTINUE, LIST(ir_binary_with(b, SCALAR_REM, plus(count, 1), 7)));
    show(ir_add_result(loop, count->type));
}

static void loops(void) {
    begin();
    counted_loop(0, 4, 0);
    EXPECT(1, "the loop's step is 0");

    begin();
    counted_loop(INT32_MAX - 8, INT32_MAX, 4);
    EXPECT(1, NULL);

    begin();
    counted_loop(INT32_MAX - 7, INT32_MAX, 4);
    EXPECT(1, "the loop's counter overflows");

    begin();
    cycle_until(6);
    EXPECT_Y(6);

    begin();
    cycle_until(7);
    EXPECT(1, "k.tile:1:1: block (0): this loop never ends");
}

int main(void) {
    integers();
    floats_to_integers();
    promises();
    undefined_lanes();
    undefined_products();
    loops();
    return failures != 0;
}
