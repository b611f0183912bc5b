// Ops in which each lane of the result depends on that lane of the operands. An operand may have
// one lane where another has many: that is how a reduction's region runs on whole rows at once.
#include "sim/ops.h"

#include <fenv.h>

enum { MOST_OPERANDS = 3 };

static inline void select_lanes(int bytes, int64_t lanes, void *restrict result,
                                const uint8_t *condition, const void *x, const void *y) {
    for (int64_t lane = 0; lane < lanes; lane++) {
        uint64_t chosen = sim_lane(x, bytes, lane), other = sim_lane(y, bytes, lane);
        sim_set_lane(result, bytes, lane, condition[lane] ? chosen : other);
    }
}

// An offset whose bytes overflow, or that wraps the address, gives a null pointer, which no access
// accepts.
static inline void offset_lanes(int bytes, int64_t lanes, uint64_t *restrict result,
                                const uint64_t *pointers, const void *offsets, int unit) {
    int shift = __builtin_ctz(unit);
    uint64_t sign = UINT64_C(1) << (8 * bytes - 1);
    for (int64_t lane = 0; lane < lanes; lane++) {
        uint64_t offset = (sim_lane(offsets, bytes, lane) ^ sign) - sign, moved = offset << shift;
        bool overflows = bytes == sizeof offset && (int64_t)moved >> shift != (int64_t)offset;
        uint64_t sum = pointers[lane] + moved;
        result[lane] = overflows || (sum < pointers[lane]) != moved >> 63 ? 0 : sum;
    }
}

static void fma_lanes(scalar_type type, sim_value *result, const sim_value *operands) {
    int bytes = scalar_bytes(type);
    for (int64_t lane = 0; lane < result->lanes; lane++) {
        double x[MOST_OPERANDS];
        for (int i = 0; i < MOST_OPERANDS; i++)
            x[i] = scalar_to_double(type, sim_lane(operands[i].data, bytes, lane));
        double sum = type == SCALAR_F32 ? fmaf((float)x[0], (float)x[1], (float)x[2])
                                        : fma(x[0], x[1], x[2]);
        sim_set_lane(result->data, bytes, lane, scalar_from_double(type, sum));
    }
}

static void integer_power_lanes(const ir_op *op, sim_value *result, const sim_value *operands) {
    scalar_type type = ir_result(op)->type->element, power = ir_operand(op, 1)->type->element;
    int bytes = scalar_bytes(type);
    for (int64_t lane = 0; lane < result->lanes; lane++) {
        double x = scalar_to_double(type, sim_lane(operands[0].data, bytes, lane));
        int64_t y = scalar_signed(power, sim_lane(operands[1].data, scalar_bytes(power), lane));
        sim_set_lane(result->data, bytes, lane, scalar_from_double(type, pow(x, (double)y)));
    }
}

// Gives `bits` to the lanes in which either operand is NaN.
static void override_on_nan(const ir_op *op, sim_value *result, const sim_value *operands,
                            uint64_t bits) {
    scalar_type type = ir_operand(op, 0)->type->element;
    int bytes = scalar_bytes(type), result_bytes = sim_lane_bytes(ir_result(op)->type);
    for (int64_t lane = 0; lane < result->lanes; lane++)
        if (isunordered(scalar_to_double(type, sim_lane(operands[0].data, bytes, lane)),
                        scalar_to_double(type, sim_lane(operands[1].data, bytes, lane))))
            sim_set_lane(result->data, result_bytes, lane, bits);
}

static void apply(const ir_op *op, sim_value *result, const sim_value *operands) {
    const ir_attributes *attributes = &op->attributes;
    scalar_op operation = ir_scalar_op(op);
    scalar_type type = ir_operand(op, 0)->type->element;
    sim_apply(operation, type, attributes->is_signed, result->lanes, result->data, operands[0].data,
              operands[1].data);
    if (op->code == IR_CMPF && attributes->is_ordered == (operation == SCALAR_NE))
        override_on_nan(op, result, operands, !attributes->is_ordered);
    if (attributes->propagate_nan)
        override_on_nan(op, result, operands, scalar_from_double(type, NAN));
}

SIM_SPECIALIZED static void offset_or_select(const ir_op *op, sim_value *result,
                                             const sim_value *operands) {
    int bytes = sim_lane_bytes(ir_operand(op, 1)->type);
    if (op->code == IR_SELECT)
        SIM_BY_WIDTH(select_lanes, bytes, result->lanes, result->data, operands[0].data,
                     operands[1].data, operands[2].data);
    else
        SIM_BY_WIDTH(offset_lanes, bytes, result->lanes, result->data, operands[0].data,
                     operands[1].data, scalar_bytes(ir_result(op)->type->element));
}

// Not inlined, so that no arithmetic moves past a change of the rounding mode.
[[gnu::noinline]]
static void compute(const ir_op *op, sim_value *result, const sim_value *operands) {
    scalar_type type = ir_operand(op, 0)->type->element;
    if (op->code == IR_SELECT || op->code == IR_OFFSET)
        offset_or_select(op, result, operands);
    else if (op->code == IR_FMA)
        fma_lanes(type, result, operands);
    else if (op->code == IR_POWI)
        integer_power_lanes(op, result, operands);
    else if (ir_scalar_op(op) != SCALAR_NONE)
        apply(op, result, operands);
    else
        sim_convert(type, ir_result(op)->type->element, op->attributes.is_signed, result->lanes,
                    result->data, operands[0].data);
}

// The host's mode for the op's rounding. Approximate forms are computed in full.
static int host_rounding(sim_machine *machine, const ir_op *op) {
    const ir_type *type = ir_result(op)->type;
    if (type->is_pointer || !scalar_is_float(type->element))
        return FE_TONEAREST;
    ir_rounding rounding = op->attributes.rounding;
    if (rounding == IR_ROUND_NEAREST_EVEN || rounding == IR_ROUND_APPROXIMATE ||
        rounding == IR_ROUND_FULL)
        return FE_TONEAREST;
    static const int directed[] = {
        [IR_ROUND_ZERO] = FE_TOWARDZERO, [IR_ROUND_DOWN] = FE_DOWNWARD, [IR_ROUND_UP] = FE_UPWARD};
    if (rounding <= IR_ROUND_UP && (type->element == SCALAR_F32 || type->element == SCALAR_F64))
        return directed[rounding];
    sim_fault(machine, "the simulator lacks %s with this rounding mode and type",
              ir_op_table[op->code].name);
}

static void flush_subnormals(sim_machine *machine, sim_value *value) {
    const uint32_t sign = UINT32_C(1) << 31, exponent = UINT32_C(0xff) << 23;
    const uint32_t *words = value->data;
    uint32_t *flushed = sim_allocate(machine, value->lanes * (int64_t)sizeof *flushed);
    for (int64_t lane = 0; lane < value->lanes; lane++)
        flushed[lane] = words[lane] & exponent ? words[lane] : words[lane] & sign;
    sim_release(machine, value->data);
    value->data = flushed;
}

// True where operand `index` cannot affect a lane: select drops a side, and a defined operand of
// an `and` or an `or` may decide the result alone.
static bool is_ignored(const ir_op *op, const sim_value *operands, int index, int64_t lane) {
    if (op->code == IR_SELECT)
        return index && sim_lane(operands[0].data, 1, lane) == (index == 2);
    if (op->code != IR_ANDI && op->code != IR_ORI)
        return false;
    scalar_type type = ir_result(op)->type->element;
    const sim_value *other = &operands[1 - index];
    return !sim_is_undefined(other, lane) &&
           sim_lane(other->data, scalar_bytes(type), lane) ==
               (op->code == IR_ORI ? scalar_largest(type, false) : 0);
}

static uint8_t *undefined_lanes(sim_machine *machine, const ir_op *op, const sim_value *operands) {
    uint8_t *marks = NULL;
    for (int i = 0; i < op->operands.count; i++) {
        const uint8_t *own = operands[i].undefined;
        for (int64_t lane = 0; own && lane < operands[i].lanes; lane++) {
            if (!own[lane] || is_ignored(op, operands, i, lane))
                continue;
            if (!marks)
                marks = sim_allocate_filled(machine, operands[i].lanes, 0);
            marks[lane] = own[lane];
        }
    }
    return marks;
}

void sim_run_lanewise(sim_machine *machine, const ir_op *op) {
    const ir_type *type = ir_result(op)->type;
    bool flushes = op->attributes.flush_to_zero && type->element == SCALAR_F32;
    int count = op->operands.count, rounding = host_rounding(machine, op);
    int64_t lanes = 1;
    for (int i = 0; i < count; i++)
        if (sim_operand(machine, op, i)->lanes > lanes)
            lanes = sim_operand(machine, op, i)->lanes;
    // The last operand stands in for those that the op lacks. Most are only borrowed.
    bool makes_operands = flushes;
    for (int i = 0; i < count; i++)
        makes_operands |= sim_operand(machine, op, i)->lanes != lanes;
    sim_value operands[MOST_OPERANDS];
    for (int i = 0; i < MOST_OPERANDS; i++) {
        int index = i < count ? i : count - 1;
        operands[i] = *sim_operand(machine, op, index);
        if (makes_operands)
            operands[i] = sim_spread(machine, &operands[i], ir_operand(op, index)->type, lanes);
        if (flushes)
            flush_subnormals(machine, &operands[i]);
    }

    sim_value result = sim_new_tile(machine, type, lanes);
    if (rounding != FE_TONEAREST)
        fesetround(rounding);
    compute(op, &result, operands);
    if (rounding != FE_TONEAREST)
        fesetround(FE_TONEAREST);
    if (flushes)
        flush_subnormals(machine, &result);
    result.undefined = undefined_lanes(machine, op, operands);
    sim_check_arithmetic(machine, op, operands, &result);

    for (int i = 0; makes_operands && i < MOST_OPERANDS; i++)
        sim_drop(machine, &operands[i]);
    sim_define(machine, ir_result(op), result);
}
