// Finds the arithmetic that Tile IR leaves undefined.
#include "sim/ops.h"

#include <inttypes.h>

// The bits of ir_attributes.overflow.
enum { NO_SIGNED_WRAP = 1, NO_UNSIGNED_WRAP = 2 };

static const char *number_text(sim_machine *machine, const ir_op *op, const sim_value *operand,
                               bool is_signed, int64_t lane) {
    scalar_type type = ir_operand(op, 0)->type->element;
    uint64_t bits = sim_lane(operand->data, scalar_bytes(type), lane);
    if (scalar_is_float(type))
        return sim_text(machine, "%g", scalar_to_double(type, bits));
    return is_signed ? sim_text(machine, "%" PRId64, scalar_signed(type, bits))
                     : sim_text(machine, "%" PRIu64, bits);
}

[[noreturn]]
static void undefined_arithmetic(sim_machine *machine, const ir_op *op, const sim_value *operands,
                                 bool is_signed, int64_t lane, const char *problem) {
    const char *numbers = number_text(machine, op, &operands[0], is_signed, lane);
    if (op->operands.count > 1)
        numbers = sim_text(machine, "%s and %s", numbers,
                           number_text(machine, op, &operands[1], is_signed, lane));
    sim_fault(machine, "%s of %s%s %s", ir_op_table[op->code].name, numbers,
              sim_lane_text(machine, ir_result(op)->type, lane), problem);
}

static void check_division(sim_machine *machine, const ir_op *op, const sim_value *operands) {
    const ir_type *type = ir_result(op)->type;
    bool is_signed = op->attributes.is_signed;
    int bytes = sim_lane_bytes(type);
    uint64_t minus_one = scalar_largest(type->element, false);
    uint64_t smallest = scalar_smallest(type->element, true);
    sim_require_defined(machine, &operands[1], type, "the divisor");
    for (int64_t lane = 0; lane < operands->lanes; lane++) {
        uint64_t divisor = sim_lane(operands[1].data, bytes, lane);
        if (!divisor)
            undefined_arithmetic(machine, op, operands, is_signed, lane, "divides by zero");
        if (is_signed && divisor == minus_one && sim_lane(operands->data, bytes, lane) == smallest)
            undefined_arithmetic(machine, op, operands, is_signed, lane, "overflows");
    }
}

static void check_shift(sim_machine *machine, const ir_op *op, const sim_value *operands) {
    const ir_type *type = ir_result(op)->type;
    int bytes = sim_lane_bytes(type);
    uint64_t width = scalar_bits(type->element);
    sim_require_defined(machine, &operands[1], type, "the length of a shift");
    for (int64_t lane = 0; lane < operands->lanes; lane++)
        if (sim_lane(operands[1].data, bytes, lane) >= width)
            undefined_arithmetic(machine, op, operands, true, lane,
                                 sim_text(machine, "must shift by 0 to %" PRIu64, width - 1));
}

static void check_float_to_integer(sim_machine *machine, const ir_op *op,
                                   const sim_value *operands) {
    scalar_type from = ir_operand(op, 0)->type->element, to = ir_result(op)->type->element;
    bool is_signed = op->attributes.is_signed;
    double past = scalar_power_of_two(scalar_bits(to) - is_signed);
    for (int64_t lane = 0; lane < operands->lanes; lane++) {
        double whole =
            trunc(scalar_to_double(from, sim_lane(operands->data, scalar_bytes(from), lane)));
        if (!(whole < past && whole >= (is_signed ? -past : 0)) &&
            !sim_is_undefined(operands, lane))
            undefined_arithmetic(machine, op, operands, is_signed, lane,
                                 "does not fit its result, and does not saturate");
    }
}

// Modulo 2^128, which is enough to tell whether a result of up to 64 bits has wrapped.
static inline unsigned __int128 exact_result(ir_opcode code, unsigned __int128 x,
                                             unsigned __int128 y) {
    switch (code) {
    case IR_ADDI: return x + y;
    case IR_SUBI: return x - y;
    case IR_MULI: return x * y;
    case IR_SHLI: return x << y;
    case IR_NEGI: return -x;
    default: return x;
    }
}

// The first lane whose result wrapped, or -1.
static inline int64_t find_wrap(scalar_type from, scalar_type to, bool is_signed, const ir_op *op,
                                const sim_value *operands, const sim_value *result) {
    const void *x = operands[0].data, *y = operands[1].data;
    for (int64_t lane = 0; lane < result->lanes; lane++) {
        unsigned __int128 exact = exact_result(
            op->code, sim_widen(from, is_signed, sim_lane(x, scalar_bytes(from), lane)),
            sim_widen(from, is_signed, sim_lane(y, scalar_bytes(from), lane)));
        if ((__int128)exact !=
                sim_widen(to, is_signed, sim_lane(result->data, scalar_bytes(to), lane)) &&
            !sim_is_undefined(result, lane))
            return lane;
    }
    return -1;
}

// Signed index arithmetic makes nearly all such promises.
SIM_SPECIALIZED static int64_t first_wrap(const ir_op *op, bool is_signed,
                                          const sim_value *operands, const sim_value *result) {
    scalar_type from = ir_operand(op, 0)->type->element, to = ir_result(op)->type->element;
    if (is_signed && from == to && to == SCALAR_I32)
        return find_wrap(SCALAR_I32, SCALAR_I32, true, op, operands, result);
    if (is_signed && from == to && to == SCALAR_I64)
        return find_wrap(SCALAR_I64, SCALAR_I64, true, op, operands, result);
    return find_wrap(from, to, is_signed, op, operands, result);
}

static void check_no_wrap(sim_machine *machine, const ir_op *op, bool is_signed,
                          const sim_value *operands, const sim_value *result) {
    int64_t lane = first_wrap(op, is_signed, operands, result);
    if (lane >= 0)
        undefined_arithmetic(machine, op, operands, is_signed, lane,
                             is_signed ? "breaks its promise of no signed wrap"
                                       : "breaks its promise of no unsigned wrap");
}

void sim_check_arithmetic(sim_machine *machine, const ir_op *op, const sim_value *operands,
                          const sim_value *result) {
    if (op->code == IR_DIVI || op->code == IR_REMI)
        check_division(machine, op, operands);
    if (op->code == IR_SHLI || op->code == IR_SHRI)
        check_shift(machine, op, operands);
    if (op->code == IR_FTOI && !op->attributes.saturating)
        check_float_to_integer(machine, op, operands);
    if (op->attributes.overflow & NO_SIGNED_WRAP)
        check_no_wrap(machine, op, true, operands, result);
    if (op->attributes.overflow & NO_UNSIGNED_WRAP)
        check_no_wrap(machine, op, false, operands, result);
}
