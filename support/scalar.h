// The one definition of scalar arithmetic, for the constant folder, libctile and the simulator.
// A value is its bits, zero-extended to 64. Integers are signless: an operation says how to read
// them. Every operation is total. This header needs only the C library.
#ifndef SUPPORT_SCALAR_H
#define SUPPORT_SCALAR_H

#include <math.h>
#include <stdint.h>
#include <string.h>

// In the order of Tile IR's type tags. A tf32 is held as an f32 whose low 13 bits are zero.
typedef enum {
    SCALAR_I1,
    SCALAR_I8,
    SCALAR_I16,
    SCALAR_I32,
    SCALAR_I64,
    SCALAR_F16,
    SCALAR_BF16,
    SCALAR_F32,
    SCALAR_TF32,
    SCALAR_F64,
    SCALAR_F8E4M3,
    SCALAR_F8E5M2,
    SCALAR_TYPE_COUNT
} scalar_type;

typedef enum {
    SCALAR_NONE,
    // Two operands.
    SCALAR_ADD,
    SCALAR_SUB,
    SCALAR_MUL,
    SCALAR_DIV,
    SCALAR_REM,
    SCALAR_MIN,
    SCALAR_MAX,
    // Two integers.
    SCALAR_CEIL_DIV,
    SCALAR_FLOOR_DIV,
    SCALAR_MULHI, // unsigned in Tile IR
    SCALAR_AND,
    SCALAR_OR,
    SCALAR_XOR,
    SCALAR_SHL,
    SCALAR_SHR,
    // Comparisons, in the order of Tile IR's predicates. Only SCALAR_NE is true on NaN.
    SCALAR_EQ,
    SCALAR_NE,
    SCALAR_LT,
    SCALAR_LE,
    SCALAR_GT,
    SCALAR_GE,
    // One operand.
    SCALAR_NEG,
    SCALAR_ABS,
    // One float.
    SCALAR_FLOOR,
    SCALAR_CEIL,
    SCALAR_SQRT,
    // Math functions, which a GPU rounds in its own way. The last two take two floats.
    SCALAR_RSQRT,
    SCALAR_EXP,
    SCALAR_EXP2,
    SCALAR_LOG,
    SCALAR_LOG2,
    SCALAR_SIN,
    SCALAR_COS,
    SCALAR_TAN,
    SCALAR_SINH,
    SCALAR_COSH,
    SCALAR_TANH,
    SCALAR_POW,
    SCALAR_ATAN2,
    SCALAR_OP_COUNT
} scalar_op;

static inline bool scalar_is_float(scalar_type type) {
    return type >= SCALAR_F16;
}

static inline bool scalar_is_comparison(scalar_op op) {
    return op >= SCALAR_EQ && op <= SCALAR_GE;
}

static inline int scalar_bits(scalar_type type) {
    static const uint8_t bits[SCALAR_TYPE_COUNT] = {1, 8, 16, 32, 64, 16, 16, 32, 32, 64, 8, 8};
    return bits[type];
}

static inline int scalar_bytes(scalar_type type) {
    return (scalar_bits(type) + 7) / 8;
}

static inline uint64_t scalar_wrap(scalar_type type, uint64_t bits) {
    return bits & (UINT64_MAX >> (64 - scalar_bits(type)));
}

static inline int64_t scalar_signed(scalar_type type, uint64_t bits) {
    int spare = 64 - scalar_bits(type);
    return (int64_t)(bits << spare) >> spare;
}

static inline uint64_t scalar_largest(scalar_type type, bool is_signed) {
    return scalar_wrap(type, UINT64_MAX) >> is_signed;
}

static inline uint64_t scalar_smallest(scalar_type type, bool is_signed) {
    return is_signed ? scalar_largest(type, true) + 1 : 0;
}

// The floats that C lacks.
typedef struct {
    int exponent_bits, fraction_bits, unused_low_bits;
    bool has_infinity, saturates;
} scalar_format;

static inline scalar_format scalar_small_format(scalar_type type) {
    switch (type) {
    case SCALAR_F16: return (scalar_format){5, 10, 0, true, false};
    case SCALAR_BF16: return (scalar_format){8, 7, 0, true, false};
    case SCALAR_TF32: return (scalar_format){8, 10, 13, true, false};
    case SCALAR_F8E4M3: return (scalar_format){4, 3, 0, false, true};
    default: return (scalar_format){5, 2, 0, true, true};
    }
}

static inline double scalar_double_from_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline double scalar_power_of_two(int exponent) {
    return scalar_double_from_bits((uint64_t)(exponent + 1023) << 52);
}

static inline double scalar_to_double(scalar_type type, uint64_t bits) {
    if (type == SCALAR_F64)
        return scalar_double_from_bits(bits);
    if (type == SCALAR_F32 || type == SCALAR_BF16) {
        uint32_t word = (uint32_t)(type == SCALAR_BF16 ? bits << 16 : bits);
        float value;
        memcpy(&value, &word, sizeof value);
        return value;
    }
    scalar_format format = scalar_small_format(type);
    int top = (1 << format.exponent_bits) - 1, unit = 1 << format.fraction_bits;
    int fraction = (int)(bits >> format.unused_low_bits) & (unit - 1);
    int exponent = (int)(bits >> (format.unused_low_bits + format.fraction_bits)) & top;
    double size = (exponent ? unit + fraction : 2 * fraction) *
                  scalar_power_of_two(exponent - top / 2 - format.fraction_bits);
    if (exponent == top && (format.has_infinity || fraction == unit - 1))
        size = fraction ? NAN : INFINITY;
    return bits >> (scalar_bits(type) - 1) ? -size : size;
}

// Rounds to nearest even.
static inline uint64_t scalar_from_double(scalar_type type, double value) {
    if (type == SCALAR_F32) {
        float narrow = (float)value;
        uint32_t word;
        memcpy(&word, &narrow, sizeof word);
        return word;
    }
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    if (type == SCALAR_F64)
        return bits;
    scalar_format format = scalar_small_format(type);
    int width = format.exponent_bits + format.fraction_bits;
    uint64_t nan = (1U << width) - 1;
    if (isnan(value))
        return nan << format.unused_low_bits;
    int least = 2 - (1 << (format.exponent_bits - 1));
    int exponent = (int)(bits >> 52 & 0x7ff) - 1023;
    exponent = exponent < least ? least : exponent;
    uint64_t past = format.has_infinity ? nan >> format.fraction_bits << format.fraction_bits : nan;
    uint64_t code = past;
    if (exponent < 256) {
        // Adding 2^52 leaves the rounded integer in the low bits.
        double units = fabs(value) * scalar_power_of_two(format.fraction_bits - exponent);
        code = ((uint64_t)(exponent - least) << format.fraction_bits) +
               (uint64_t)(units + 0x1p52 - 0x1p52);
    }
    if (code >= past)
        code = past - format.saturates;
    return (code | bits >> 63 << width) << format.unused_low_bits;
}

static inline uint64_t scalar_from_integer(scalar_type type, bool negative, uint64_t size) {
    // Rounding to odd first keeps the two roundings from differing from one.
    if (type != SCALAR_F64 && size >> 53)
        size = (size & ~(uint64_t)0x7ff) | (size & 0x7ff ? 0x800 : 0);
    return scalar_from_double(type, negative ? -(double)size : (double)size);
}

// Truncates and saturates; NaN gives 0.
static inline uint64_t scalar_to_integer(scalar_type type, bool is_signed, double value) {
    double past = scalar_power_of_two(scalar_bits(type) - is_signed);
    if (isnan(value))
        return 0;
    if (value >= past)
        return scalar_largest(type, is_signed);
    if (value <= (is_signed ? -past : 0))
        return scalar_smallest(type, is_signed);
    return is_signed ? scalar_wrap(type, (uint64_t)(int64_t)value) : (uint64_t)value;
}

// `is_signed` describes the integer source, or else the integer result.
static inline uint64_t scalar_convert(scalar_type from, scalar_type to, bool is_signed,
                                      uint64_t bits) {
    // The same as below, in a form that vectorises: bf16 is the upper half of an f32.
    if (from == SCALAR_F32 && to == SCALAR_BF16) {
        uint32_t word = (uint32_t)bits;
        return word << 1 > 0xff000000 ? 0x7fff : (word + 0x7fff + (word >> 16 & 1)) >> 16;
    }
    if (scalar_is_float(from)) {
        double value = scalar_to_double(from, bits);
        return scalar_is_float(to) ? scalar_from_double(to, value)
                                   : scalar_to_integer(to, is_signed, value);
    }
    uint64_t wide = is_signed ? (uint64_t)scalar_signed(from, bits) : bits;
    bool negative = is_signed && wide >> 63;
    return scalar_is_float(to) ? scalar_from_integer(to, negative, negative ? -wide : wide)
                               : scalar_wrap(to, wide);
}

static inline bool scalar_compare(scalar_op op, bool less, bool equal, bool greater) {
    switch (op) {
    case SCALAR_EQ: return equal;
    case SCALAR_NE: return !equal;
    case SCALAR_LT: return less;
    case SCALAR_LE: return less || equal;
    case SCALAR_GT: return greater;
    default: return greater || equal;
    }
}

// x / 0 is 0, and x % 0 is x.
static inline uint64_t scalar_divide(scalar_op op, __int128 x, __int128 y) {
    if (y == 0)
        return op == SCALAR_REM ? (uint64_t)x : 0;
    __int128 quotient = x / y, rest = x - quotient * y;
    bool below = rest && (rest < 0) != (y < 0);
    if (op == SCALAR_CEIL_DIV)
        quotient += rest && !below;
    if (op == SCALAR_FLOOR_DIV)
        quotient -= below;
    return (uint64_t)(op == SCALAR_REM ? rest : quotient);
}

// The result before it wraps to the type's width.
static inline uint64_t scalar_apply_integer(scalar_op op, scalar_type type, bool is_signed,
                                            uint64_t a, uint64_t b) {
    __int128 x = is_signed ? (__int128)scalar_signed(type, a) : (__int128)a;
    __int128 y = is_signed ? (__int128)scalar_signed(type, b) : (__int128)b;
    uint64_t width = (uint64_t)scalar_bits(type);
    switch (op) {
    case SCALAR_ADD: return a + b;
    case SCALAR_SUB: return a - b;
    case SCALAR_MUL: return a * b;
    case SCALAR_DIV:
    case SCALAR_REM:
    case SCALAR_CEIL_DIV:
    case SCALAR_FLOOR_DIV: return scalar_divide(op, x, y);
    case SCALAR_MIN: return x < y ? a : b;
    case SCALAR_MAX: return x > y ? a : b;
    case SCALAR_MULHI: return (uint64_t)((unsigned __int128)x * (unsigned __int128)y >> width);
    case SCALAR_AND: return a & b;
    case SCALAR_OR: return a | b;
    case SCALAR_XOR: return a ^ b;
    case SCALAR_SHL: return b < width ? a << b : 0;
    case SCALAR_SHR: return (uint64_t)(x >> (b < width ? b : width));
    case SCALAR_NEG: return -a;
    case SCALAR_ABS: return scalar_signed(type, a) < 0 ? -a : a;
    default: return scalar_compare(op, x < y, x == y, y < x);
    }
}

// Skips NaN, and puts -0 below +0.
static inline double scalar_extreme(bool largest, double x, double y) {
    if (isnan(x) || isnan(y))
        return isnan(x) ? y : x;
    bool x_is_larger = x == y ? !signbit(x) : x > y;
    return x_is_larger == largest ? x : y;
}

// The operations that need no math library. A double is wide enough for their results to round
// correctly to every narrower float.
static inline double scalar_apply_arithmetic(scalar_op op, double x, double y) {
    switch (op) {
    case SCALAR_ADD: return x + y;
    case SCALAR_SUB: return x - y;
    case SCALAR_MUL: return x * y;
    case SCALAR_DIV: return x / y;
    case SCALAR_MIN: return scalar_extreme(false, x, y);
    case SCALAR_MAX: return scalar_extreme(true, x, y);
    case SCALAR_NEG: return -x;
    default: return fabs(x);
    }
}

static inline bool scalar_needs_math_library(scalar_op op, scalar_type type) {
    return scalar_is_float(type) && (op == SCALAR_REM || op >= SCALAR_FLOOR);
}

// Any operation but those of scalar_needs_math_library, so that libctile links without libm.
static inline uint64_t scalar_apply_basic(scalar_op op, scalar_type type, bool is_signed,
                                          uint64_t a, uint64_t b) {
    if (!scalar_is_float(type))
        return scalar_wrap(type, scalar_apply_integer(op, type, is_signed, a, b));
    double x = scalar_to_double(type, a), y = scalar_to_double(type, b);
    if (scalar_is_comparison(op))
        return scalar_compare(op, x < y, x == y, y < x);
    return scalar_from_double(type, scalar_apply_arithmetic(op, x, y));
}

static inline double scalar_apply_math(scalar_op op, double x, double y) {
    switch (op) {
    case SCALAR_REM: return fmod(x, y);
    case SCALAR_FLOOR: return floor(x);
    case SCALAR_CEIL: return ceil(x);
    case SCALAR_SQRT: return sqrt(x);
    case SCALAR_RSQRT: return 1 / sqrt(x);
    case SCALAR_EXP: return exp(x);
    case SCALAR_EXP2: return exp2(x);
    case SCALAR_LOG: return log(x);
    case SCALAR_LOG2: return log2(x);
    case SCALAR_SIN: return sin(x);
    case SCALAR_COS: return cos(x);
    case SCALAR_TAN: return tan(x);
    case SCALAR_SINH: return sinh(x);
    case SCALAR_COSH: return cosh(x);
    case SCALAR_TANH: return tanh(x);
    case SCALAR_POW: return pow(x, y);
    default: return atan2(x, y);
    }
}

// An operation with one operand ignores `b`. A comparison gives 0 or 1.
static inline uint64_t scalar_apply(scalar_op op, scalar_type type, bool is_signed, uint64_t a,
                                    uint64_t b) {
    if (!scalar_needs_math_library(op, type))
        return scalar_apply_basic(op, type, is_signed, a, b);
    return scalar_from_double(
        type, scalar_apply_math(op, scalar_to_double(type, a), scalar_to_double(type, b)));
}

#endif
