// The interpreter of host programs. Common signed steps work on whole slots; support/scalar.h
// defines the rest, and every edge case.
#include "runtime/program.h"

#include <stdckdint.h>

#include "runtime/types.h"

static bool overflowed(scalar_op op, int64_t a, int64_t b, int64_t result) {
    switch (op) {
    case SCALAR_SHL: return (uint64_t)b < 64 ? result >> b != a : a != 0;
    case SCALAR_DIV:
    case SCALAR_CEIL_DIV:
    case SCALAR_FLOOR_DIV: return b == -1 && a != 0 && result == a;
    case SCALAR_ABS: return result < 0;
    default: return false;
    }
}

// Any step that is not on the fast path. False on a checked overflow.
[[gnu::noinline]]
static bool evaluate_general(const ctile_step *step, int64_t *slots) {
    scalar_type type = step->type;
    int64_t a = slots[step->a], b = slots[step->b], *result = &slots[step->result];
    bool is_signed = step->flags & CTILE_STEP_SIGNED;
    if (step->code == CTILE_STEP_BITCAST) {
        *result = ctile_slot_value(type, a);
        return true;
    }
    if (step->code == CTILE_STEP_CONVERT) {
        uint64_t bits = scalar_convert(type, step->c, is_signed, scalar_wrap(type, a));
        *result = ctile_slot_value(step->c, bits);
        return true;
    }
    scalar_op op = step->c;
    uint64_t bits =
        scalar_apply_basic(op, type, is_signed, scalar_wrap(type, a), scalar_wrap(type, b));
    *result = ctile_slot_value(scalar_is_comparison(op) ? SCALAR_I1 : type, bits);
    return !(step->flags & CTILE_STEP_CHECKED) || !overflowed(op, a, b, *result);
}

// Wraps a 64-bit result to the step's type. False on a checked overflow.
static inline bool narrow(const ctile_step *step, int64_t *result, bool wrapped) {
    if (step->type != SCALAR_I64) {
        wrapped = *result != (int32_t)*result;
        *result = (int32_t)*result;
    }
    return !wrapped || !(step->flags & CTILE_STEP_CHECKED);
}

// Most divisors are powers of two, and a division costs as much as a dozen other steps.
static inline int64_t divide(uint64_t a, uint64_t b) {
    return (int64_t)(b & (b - 1) ? a / b : a >> __builtin_ctzll(b));
}

const ctile_step *ctile_run_steps(const ctile_step *step, int64_t *slots) {
    for (; step->code != CTILE_STEP_END; step++) {
        int64_t a = slots[step->a], b = slots[step->b], *result = &slots[step->result];
        bool goes_on = true;
        switch ((ctile_step_code)step->code) {
        case CTILE_STEP_TEST: goes_on = a != 0; break;
        case CTILE_STEP_TEST_EQ: goes_on = a == b; break;
        case CTILE_STEP_TEST_LT: goes_on = a < b; break;
        case CTILE_STEP_TEST_LE: goes_on = a <= b; break;
        case CTILE_STEP_ADD: goes_on = narrow(step, result, ckd_add(result, a, b)); break;
        case CTILE_STEP_SUB: goes_on = narrow(step, result, ckd_sub(result, a, b)); break;
        case CTILE_STEP_MUL: goes_on = narrow(step, result, ckd_mul(result, a, b)); break;
        case CTILE_STEP_DIV:
        case CTILE_STEP_CEIL_DIV:
        case CTILE_STEP_REM:
            if (a < 0 || b <= 0)
                goes_on = evaluate_general(step, slots);
            else if (step->code == CTILE_STEP_REM)
                *result = a - divide(a, b) * b;
            else
                *result = divide((uint64_t)a + (step->code == CTILE_STEP_DIV ? 0 : b - 1), b);
            break;
        case CTILE_STEP_MIN: *result = a < b ? a : b; break;
        case CTILE_STEP_MAX: *result = a > b ? a : b; break;
        case CTILE_STEP_AND: *result = a & b; break;
        case CTILE_STEP_OR: *result = a | b; break;
        case CTILE_STEP_XOR: *result = a ^ b; break;
        case CTILE_STEP_EQ: *result = a == b; break;
        case CTILE_STEP_NE: *result = a != b; break;
        case CTILE_STEP_LT: *result = a < b; break;
        case CTILE_STEP_LE: *result = a <= b; break;
        case CTILE_STEP_SELECT: *result = slots[step->c] ? a : b; break;
        default: goes_on = evaluate_general(step, slots);
        }
        if (!goes_on)
            return step;
    }
    return NULL;
}
