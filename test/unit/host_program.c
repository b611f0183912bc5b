// Each host op, compiled to steps and run by libctile, gives what support/scalar.h defines: as a
// value, as a test, and checked for overflow.
#undef NDEBUG
#include "codegen/host_program.h"

#include <assert.h>

#include "ir/build.h"
#include "runtime/program.h"
#include "runtime/types.h"

enum { ROOM = 8 };

static const int64_t edges[] = {0,      1,         -1,        2,         3,          -7,
                                16,     31,        64,        127,       -128,       0x3c00,
                                0x7e00, INT32_MAX, INT32_MIN, INT64_MAX, 0x40490fdb, INT64_MIN};

typedef struct {
    ir_builder builder;
    ir_value *x, *y;
} function;

static ir_context context;

static function open_function(scalar_type type) {
    ir_block *body = &ir_function_create(&context, "host")->body;
    function self = {.builder = {.block = body}};
    self.x = ir_add_argument(body, ir_scalar_type(&context, type));
    self.y = ir_add_argument(body, ir_scalar_type(&context, type));
    return self;
}

typedef enum { AS_VALUE, AS_TEST, CHECKED } mode;

// False if the program stopped.
static bool run(ir_value *value, mode how, scalar_type type, uint64_t a, uint64_t b,
                int64_t *result) {
    arena *memory = arena_create(NULL);
    host_program program = host_program_create(memory, value->block->function, 2, ROOM);
    program.is_checked = how == CHECKED;
    int64_t slots[32] = {ctile_slot_value(type, a), ctile_slot_value(type, b)};
    int slot = 0;
    if (how == AS_TEST)
        host_program_test(&program, value, 0);
    else
        slot = host_program_value(&program, value);
    assert(!program.error.text);
    for (int i = 0; i < program.constants.count; i++)
        slots[2 + i] = program.constants.items[i];
    bool finished = !ctile_evaluate(host_program_finish(&program), slots);
    *result = slots[slot];
    arena_destroy(memory);
    return finished;
}

static void expect(ir_value *value, scalar_type type, uint64_t a, uint64_t b, uint64_t expected) {
    int64_t result;
    assert(run(value, AS_VALUE, type, a, b, &result));
    assert(result == ctile_slot_value(value->type->element, expected));
    if (value->type->element == SCALAR_I1)
        assert(run(value, AS_TEST, type, a, b, &result) == (expected != 0));
}

static void expect_overflow_check(ir_value *value, scalar_op op, scalar_type type, uint64_t a,
                                  uint64_t b) {
    __int128 x = scalar_signed(type, a), y = scalar_signed(type, b), exact;
    switch (op) {
    case SCALAR_ADD: exact = x + y; break;
    case SCALAR_SUB: exact = x - y; break;
    case SCALAR_MUL: exact = x * y; break;
    case SCALAR_NEG: exact = -x; break;
    case SCALAR_ABS: exact = x < 0 ? -x : x; break;
    case SCALAR_DIV: exact = y ? x / y : 0; break;
    case SCALAR_SHL: exact = x * ((__int128)1 << (y >= 0 && y < 64 ? y : 64)); break;
    default: return;
    }
    int64_t result;
    assert(run(value, CHECKED, type, a, b, &result) == (exact == scalar_signed(type, exact)));
}

static void check_operation(scalar_op op, scalar_type type, bool is_signed) {
    function self = open_function(type);
    ir_value *value =
        ir_apply(&self.builder, op, is_signed, self.x, op < SCALAR_NEG ? self.y : NULL);
    for (int i = 0; i < COUNT_OF(edges) * COUNT_OF(edges); i++) {
        uint64_t a = scalar_wrap(type, edges[i / COUNT_OF(edges)]);
        uint64_t b = scalar_wrap(type, edges[i % COUNT_OF(edges)]);
        uint64_t expected = scalar_apply(op, type, is_signed, a, b);
        // Which NaN comes out is not defined.
        if (!scalar_is_float(value->type->element) || !isnan(scalar_to_double(type, expected)))
            expect(value, type, a, b, expected);
        if (is_signed && (type == SCALAR_I32 || type == SCALAR_I64))
            expect_overflow_check(value, op, type, a, b);
    }
}

static void check_operations(scalar_type type, bool is_signed) {
    for (scalar_op op = SCALAR_ADD; op <= SCALAR_ABS; op++) {
        bool is_integral = op >= SCALAR_CEIL_DIV && op <= SCALAR_SHR;
        bool is_logical =
            (op >= SCALAR_AND && op <= SCALAR_XOR) || op == SCALAR_EQ || op == SCALAR_NE;
        if (scalar_is_float(type) ? is_integral || op == SCALAR_REM
            : type == SCALAR_I1   ? !is_logical
                                  : op == (is_signed ? SCALAR_MULHI : SCALAR_ABS))
            continue;
        check_operation(op, type, is_signed);
    }
}

static void check_conversions(scalar_type from, bool is_signed) {
    function self = open_function(from);
    for (scalar_type to = SCALAR_I1; to < SCALAR_TYPE_COUNT; to++) {
        ir_value *value = ir_convert(&self.builder, self.x, to, is_signed);
        for (int i = 0; from != to && i < COUNT_OF(edges); i++) {
            uint64_t a = scalar_wrap(from, edges[i]);
            expect(value, from, a, 0, scalar_convert(from, to, is_signed, a));
        }
    }
}

// A comparison with a constant, joined with a test of low bits, makes one bound.
static void check_bound(scalar_op relation, int32_t limit) {
    function self = open_function(SCALAR_I32);
    ir_value *wide = ir_convert(&self.builder, self.x, SCALAR_I64, true);
    ir_value *low_bit = ir_binary_with(&self.builder, SCALAR_AND, self.x, 1);
    ir_value *tests[] = {ir_binary_with(&self.builder, relation, wide, limit),
                         ir_binary_with(&self.builder, SCALAR_EQ, low_bit, 0),
                         ir_binary(&self.builder, relation, self.x, self.y)};
    host_program program = host_program_create(context.memory, self.x->block->function, 2, 0);
    host_bounds bounds = {0};
    for (int i = 0; i < COUNT_OF(tests); i++)
        assert(host_program_bound(&program, tests[i], &bounds) == (i < 2));
    assert(bounds.count == 1);
    for (int64_t x = limit - 3; x <= limit + 3; x++)
        assert(ctile_bounds_hold(bounds.items, 1, &x) ==
               (x % 2 == 0 && scalar_apply(relation, SCALAR_I64, true, x, limit)));
}

int main(void) {
    context.memory = arena_create(NULL);
    for (scalar_type type = SCALAR_I1; type <= SCALAR_F64; type++) {
        for (int is_signed = 0; type != SCALAR_TF32 && is_signed < 2; is_signed++) {
            check_operations(type, is_signed);
            check_conversions(type, is_signed);
        }
    }
    for (scalar_op relation = SCALAR_EQ; relation <= SCALAR_GE; relation++)
        for (int limit = -2; relation != SCALAR_NE && limit <= 2; limit++)
            check_bound(relation, limit);
    arena_destroy(context.memory);
}
