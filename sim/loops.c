// support/scalar.h on whole tiles. The common cases are compiled with their operation and type as
// constants, which changes their speed and never their results.
#include "sim/ops.h"

static inline uint64_t apply_lane(scalar_op operation, scalar_type type, bool is_signed, uint64_t a,
                                  uint64_t b) {
    // Masks come from these, and scalar_apply's 128-bit comparison does not vectorise.
    if (scalar_is_comparison(operation) && type == SCALAR_I32 && is_signed) {
        int32_t x = (int32_t)a, y = (int32_t)b;
        return scalar_compare(operation, x < y, x == y, y < x);
    }
    return scalar_apply(operation, type, is_signed, a, b);
}

static inline void apply_lanes(scalar_op operation, scalar_type type, bool is_signed, int64_t lanes,
                               void *restrict result, const void *x, const void *y) {
    int bytes = scalar_bytes(type), result_bytes = scalar_is_comparison(operation) ? 1 : bytes;
    for (int64_t lane = 0; lane < lanes; lane++)
        sim_set_lane(result, result_bytes, lane,
                     apply_lane(operation, type, is_signed, sim_lane(x, bytes, lane),
                                sim_lane(y, bytes, lane)));
}

static inline void convert_lanes(scalar_type from, scalar_type to, bool is_signed, int64_t lanes,
                                 void *restrict result, const void *x) {
    for (int64_t lane = 0; lane < lanes; lane++)
        sim_set_lane(result, scalar_bytes(to), lane,
                     scalar_convert(from, to, is_signed, sim_lane(x, scalar_bytes(from), lane)));
}

// clang-format off
// X(operation, type, is_signed), where the sign is 0 unless it matters.
#define SIGNLESS(X, type) \
    X(ADD, type, 0) X(SUB, type, 0) X(MUL, type, 0) X(EQ, type, 0) X(NE, type, 0)
#define ORDERED(X, type, sign) \
    X(MIN, type, sign) X(MAX, type, sign) X(DIV, type, sign) \
    X(LT, type, sign) X(LE, type, sign) X(GT, type, sign) X(GE, type, sign)
#define LOGICAL(X, type) X(AND, type, 0) X(OR, type, 0) X(XOR, type, 0)
#define INDEXING(X, type) \
    SIGNLESS(X, type) ORDERED(X, type, 1) LOGICAL(X, type) \
    X(SHL, type, 0) X(SHR, type, 0) X(SHR, type, 1) X(REM, type, 1) X(LT, type, 0)
#define COMMON_OPERATIONS(X) \
    LOGICAL(X, I1) INDEXING(X, I32) INDEXING(X, I64) SIGNLESS(X, F32) ORDERED(X, F32, 0) \
    X(NEG, F32, 0) X(ABS, F32, 0) X(EXP, F32, 0) X(EXP2, F32, 0) X(ADD, BF16, 0) X(MUL, BF16, 0)

// X(from, to, is_signed)
#define COMMON_CONVERSIONS(X) \
    X(I1, I32, 0) X(I8, I32, 0) X(I8, I32, 1) X(I32, I64, 0) X(I32, I64, 1) X(I32, I8, 0) \
    X(I64, I32, 0) X(I32, F32, 1) X(F16, F32, 0) X(BF16, F32, 0) X(F32, F16, 0) X(F32, BF16, 0)
// clang-format on

#define DEFINE_OPERATION(operation, type, sign)                                                    \
    SIM_SPECIALIZED static void apply_##operation##_##type##_##sign(                               \
        int64_t lanes, void *restrict result, const void *x, const void *y) {                      \
        apply_lanes(SCALAR_##operation, SCALAR_##type, sign, lanes, result, x, y);                 \
    }
COMMON_OPERATIONS(DEFINE_OPERATION)

#define DEFINE_CONVERSION(from, to, sign)                                                          \
    SIM_SPECIALIZED static void convert_##from##_##to##_##sign(                                    \
        int64_t lanes, void *restrict result, const void *x) {                                     \
        convert_lanes(SCALAR_##from, SCALAR_##to, sign, lanes, result, x);                         \
    }
COMMON_CONVERSIONS(DEFINE_CONVERSION)

typedef void operation_loop(int64_t lanes, void *result, const void *x, const void *y);
#define LIST_OPERATION(operation, type, sign)                                                      \
    [SCALAR_##operation][SCALAR_##type][sign] = apply_##operation##_##type##_##sign,
static operation_loop *const operations[SCALAR_OP_COUNT][SCALAR_TYPE_COUNT][2] = {
    COMMON_OPERATIONS(LIST_OPERATION)};

typedef void conversion_loop(int64_t lanes, void *result, const void *x);
#define LIST_CONVERSION(from, to, sign)                                                            \
    [SCALAR_##from][SCALAR_##to][sign] = convert_##from##_##to##_##sign,
static conversion_loop *const conversions[SCALAR_TYPE_COUNT][SCALAR_TYPE_COUNT][2] = {
    COMMON_CONVERSIONS(LIST_CONVERSION)};

void sim_apply(scalar_op operation, scalar_type type, bool is_signed, int64_t lanes, void *result,
               const void *x, const void *y) {
    is_signed &= operation != SCALAR_EQ && operation != SCALAR_NE;
    operation_loop *loop = operations[operation][type][is_signed];
    if (loop)
        loop(lanes, result, x, y);
    else
        apply_lanes(operation, type, is_signed, lanes, result, x, y);
}

void sim_convert(scalar_type from, scalar_type to, bool is_signed, int64_t lanes, void *result,
                 const void *x) {
    conversion_loop *loop = conversions[from][to][is_signed];
    if (loop)
        loop(lanes, result, x);
    else
        convert_lanes(from, to, is_signed, lanes, result, x);
}
