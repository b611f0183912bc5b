// Decides whether a projection may be stored through. It may when its outputs tell every input.
// Undoing an output's offsets and scales leaves a digit of an input, `input % high / low`; an input
// is told when its digits run from 1 to no upper end.
#include <stdckdint.h>

#include "ir/view.h"

enum { MOST_FACTORS = 8, MOST_DIGITS = 32, DEEPEST = 64 };

// A positive constant times run-time values, in order of id.
typedef struct {
    int64_t constant;
    int count;
    const ir_value *factors[MOST_FACTORS];
} product;

typedef struct {
    const ir_value *input;
    product low, high;
    bool has_high;
} digit;

typedef struct {
    const ir_view_probe *probe;
    digit digits[MOST_DIGITS];
    int digit_count;
} recovery;

// Past the ops that change no lane's value.
static const ir_value *bare(const ir_value *value) {
    while (ir_defined_by(value, IR_BROADCAST) || ir_defined_by(value, IR_RESHAPE) ||
           ir_defined_by(value, IR_EXTI))
        value = ir_operand(value->op, 0);
    return value;
}

// The inputs are tiles, so a scalar cannot depend on one.
static bool is_invariant(const ir_value *value) {
    return bare(value)->type->shape.rank == 0 || ir_is_constant(value, NULL);
}

static bool multiply_constant(product *total, int64_t number) {
    return number > 0 && !ckd_mul(&total->constant, total->constant, number);
}

static bool multiply(product *total, const ir_value *value, int depth) {
    int64_t number;
    value = bare(value);
    if (ir_is_integer(value, &number))
        return multiply_constant(total, number);
    if (ir_defined_by(value, IR_MULI) && depth < MOST_FACTORS)
        return multiply(total, ir_operand(value->op, 0), depth + 1) &&
               multiply(total, ir_operand(value->op, 1), depth + 1);
    if (total->count == MOST_FACTORS)
        return false;
    int place = total->count++;
    for (; place > 0 && total->factors[place - 1]->id > value->id; place--)
        total->factors[place] = total->factors[place - 1];
    total->factors[place] = value;
    return true;
}

static bool divides(const product *part, const product *whole) {
    int matched = 0;
    for (int i = 0; i < whole->count && matched < part->count; i++)
        matched += whole->factors[i] == part->factors[matched];
    return matched == part->count && whole->constant % part->constant == 0;
}

static bool is_same(const product *a, const product *b) {
    return divides(a, b) && divides(b, a);
}

// The `x / y` of floormod's `x - x / y * y`, or NULL.
static const ir_op *quotient_of_remainder(const ir_value *value) {
    const ir_op *multiple =
        ir_defined_by(value, IR_SUBI) ? ir_defined_by(ir_operand(value->op, 1), IR_MULI) : NULL;
    const ir_op *quotient = multiple ? ir_defined_by(ir_operand(multiple, 0), IR_DIVI) : NULL;
    return quotient && ir_operand(quotient, 0) == ir_operand(value->op, 0) &&
                   ir_operand(quotient, 1) == ir_operand(multiple, 1)
               ? quotient
               : NULL;
}

static bool read_digit(const ir_value *value, digit *result, int depth) {
    value = bare(value);
    if (!value->op) {
        *result = (digit){.input = value, .low.constant = 1};
        return true;
    }
    const ir_op *quotient = quotient_of_remainder(value), *op = quotient ? quotient : value->op;
    if (depth == DEEPEST || !ir_scalar_op(op) || op->operands.count != 2 ||
        !is_invariant(ir_operand(op, 1)) || !read_digit(ir_operand(op, 0), result, depth + 1))
        return false;
    product cut = result->low;
    int64_t number = -1;
    ir_is_integer(ir_operand(op, 1), &number);
    bool is_cut = false;
    if (op->code == IR_SHRI && number >= 0 && number < 63)
        is_cut = multiply_constant(&cut, INT64_C(1) << number);
    else if (op->code == IR_ANDI && number >= 0 && number < INT64_MAX && !(number & (number + 1)))
        is_cut = multiply_constant(&cut, number + 1);
    else if (op->code == IR_REMI || (op->code == IR_DIVI && ir_scalar_op(op) != SCALAR_CEIL_DIV))
        is_cut = multiply(&cut, ir_operand(op, 1), 0);
    if (!is_cut || (result->has_high && !divides(&cut, &result->high)))
        return false;
    bool keeps_rest = quotient || op->code == IR_REMI || op->code == IR_ANDI;
    result->has_high |= keeps_rest;
    *(keeps_rest ? &result->high : &result->low) = cut;
    return true;
}

// Whether `major + minor` is `x * stride + input`, where the input stays below the stride.
static bool is_mixed_radix(const ir_view_probe *probe, const ir_value *major,
                           const ir_value *minor) {
    const ir_op *scaling = ir_defined_by(bare(major), IR_MULI);
    for (int i = 0; scaling && i < probe->input_count; i++) {
        int64_t stride, size;
        const ir_value *factor = bare(ir_operand(scaling, 1));
        if (bare(minor) == probe->inputs[i] &&
            (factor == bare(probe->sizes[i]) ||
             (ir_is_integer(factor, &stride) && ir_is_integer(probe->sizes[i], &size) &&
              size <= stride)))
            return true;
    }
    return false;
}

// Records the digits that follow from knowing `value`.
static void recover(recovery *state, const ir_value *value, int depth) {
    if (depth == DEEPEST || state->digit_count == MOST_DIGITS || is_invariant(value))
        return;
    if (read_digit(value, &state->digits[state->digit_count], 0)) {
        state->digit_count++;
        return;
    }
    const ir_op *op = bare(value)->op;
    int64_t number;
    bool is_sum = op->code == IR_ADDI || op->code == IR_SUBI;
    bool is_scaling = (op->code == IR_MULI || op->code == IR_SHLI) &&
                      ir_is_integer(ir_operand(op, 1), &number) &&
                      (op->code == IR_MULI || (number >= 0 && number < 31));
    if (is_scaling || op->code == IR_NEGI)
        recover(state, ir_operand(op, 0), depth + 1);
    for (int side = 0; is_sum && side < 2; side++) {
        const ir_value *own = ir_operand(op, side), *other = ir_operand(op, !side);
        if (is_invariant(other)) {
            recover(state, own, depth + 1);
        } else if (op->code == IR_ADDI && is_mixed_radix(state->probe, own, other)) {
            recover(state, other, depth + 1);
            recover(state, ir_operand(bare(own)->op, 0), depth + 1);
        }
    }
}

static bool is_told(const recovery *state, const ir_value *input) {
    product known = {.constant = 1};
    for (int round = 0; round < state->digit_count; round++)
        for (const digit *next = state->digits; next < state->digits + state->digit_count; next++) {
            if (next->input != input || !is_same(&next->low, &known))
                continue;
            if (!next->has_high)
                return true;
            known = next->high;
        }
    return false;
}

int ir_view_overlapping_input(const ir_view_probe *probe) {
    recovery state = {.probe = probe};
    for (int i = 0; i < probe->output_count; i++)
        recover(&state, probe->outputs[i], 0);
    for (int i = 0; i < probe->input_count; i++)
        if (!ir_equals(probe->sizes[i], 1) && !is_told(&state, probe->inputs[i]))
            return i;
    return -1;
}
