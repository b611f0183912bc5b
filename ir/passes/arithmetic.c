// Arithmetic for the hardware. Division and shifts are total above this pass, but tileiras
// deletes code that divides by zero or shifts too far, so they get tests unless ranges rule that
// out. And 64-bit index arithmetic runs in 32 bits wherever its ranges fit.
#include "ir/analysis/linear.h"
#include "ir/passes/passes.h"

static ir_value *like(ir_builder *builder, const ir_value *value, int64_t number) {
    return ir_constant(builder, value->type, (uint64_t)number);
}

// Only truncating division reaches tileiras; other roundings adjust it by the remainder.
static ir_value *round_quotient(ir_builder *builder, scalar_op operation, bool is_signed,
                                ir_value *x, ir_value *y) {
    ir_value *quotient =
        ir_apply(builder, operation == SCALAR_REM ? SCALAR_REM : SCALAR_DIV, is_signed, x, y);
    if (operation == SCALAR_REM || operation == SCALAR_DIV ||
        (operation == SCALAR_FLOOR_DIV && !is_signed))
        return quotient;
    ir_value *rest = ir_binary(builder, SCALAR_SUB, x, ir_binary(builder, SCALAR_MUL, quotient, y));
    ir_value *adjusts = ir_binary_with(builder, SCALAR_NE, rest, 0);
    bool rounds_up = operation == SCALAR_CEIL_DIV;
    if (is_signed)
        adjusts = ir_binary(builder, SCALAR_AND, adjusts,
                            ir_binary_with(builder, rounds_up ? SCALAR_GE : SCALAR_LT,
                                           ir_binary(builder, SCALAR_XOR, rest, y), 0));
    return ir_binary(builder, rounds_up ? SCALAR_ADD : SCALAR_SUB, quotient,
                     ir_convert(builder, adjusts, x->type->element, false));
}

static ir_value *divide(ir_builder *builder, scalar_op operation, bool is_signed, ir_value *x,
                        ir_value *y, interval xs, interval ys) {
    is_signed &= xs.low < 0 || ys.low < 0;
    bool is_power = ys.low == ys.high && ys.low > 0 && !(ys.low & (ys.low - 1));
    if (is_power && operation == SCALAR_FLOOR_DIV)
        return ir_apply(builder, SCALAR_SHR, is_signed, x,
                        like(builder, x, __builtin_ctzll(ys.low)));
    if (operation == SCALAR_CEIL_DIV && xs.low >= 0 && ys.low > 0)
        return ir_apply(
            builder, SCALAR_DIV, false,
            ir_binary(builder, SCALAR_ADD, x, ir_binary_with(builder, SCALAR_SUB, y, 1)), y);
    bool is_remainder = operation == SCALAR_REM;
    ir_value *by_zero = ys.low <= 0 && ys.high >= 0 ? ir_binary_with(builder, SCALAR_EQ, y, 0)
                                                    : ir_bool(builder, false);
    ir_value *negates = is_signed && ys.low <= -1 && ys.high >= -1
                            ? ir_binary_with(builder, SCALAR_EQ, y, -1)
                            : ir_bool(builder, false);
    ir_value *safe =
        ir_select(builder, ir_binary(builder, SCALAR_OR, by_zero, negates), like(builder, y, 1), y);
    ir_value *result = round_quotient(builder, operation, is_signed, x, safe);
    if (!is_remainder)
        result = ir_select(builder, negates, ir_binary(builder, SCALAR_SUB, like(builder, x, 0), x),
                           result);
    return ir_select(builder, by_zero, is_remainder ? x : like(builder, x, 0), result);
}

static ir_value *shift(ir_builder *builder, scalar_op operation, bool is_signed, ir_value *x,
                       ir_value *y, interval ys) {
    int last = scalar_bits(x->type->element) - 1;
    if (ys.low >= 0 && ys.high <= last)
        return ir_apply(builder, operation, is_signed, x, y);
    ir_value *shifted = ir_apply(builder, operation, is_signed, x,
                                 ir_apply(builder, SCALAR_MIN, false, y, like(builder, y, last)));
    if (operation == SCALAR_SHR && is_signed)
        return shifted;
    return ir_select(builder, ir_apply(builder, SCALAR_LE, false, y, like(builder, y, last)),
                     shifted, like(builder, x, 0));
}

static bool fits_narrow(ir_value *value) {
    return value->type->element == SCALAR_I64 && !value->type->is_pointer &&
           interval_fits(value_range(value), SCALAR_I32);
}

// An old value in a narrower type, from its atoms, so that the wide arithmetic between them dies.
static ir_value *narrowed(ir_rewriter *rewriter, ir_value *old, scalar_type element) {
    linear form = linear_of(old);
    form = linear_mapped(rewriter, &form);
    const ir_shape *shape = &old->type->shape;
    return ir_broadcast(&rewriter->builder,
                        linear_build(&rewriter->builder, &form, element, shape->rank), shape);
}

static bool can_narrow(const ir_op *op) {
    scalar_op operation = ir_scalar_op(op);
    ir_value *x = ir_operand(op, 0), *y = ir_operand(op, 1);
    bool reads_signs_alike = op->attributes.is_signed || operation == SCALAR_AND ||
                             operation == SCALAR_MUL ||
                             (value_range(x).low >= 0 && value_range(y).low >= 0);
    return fits_narrow(x) && fits_narrow(y) && reads_signs_alike &&
           (scalar_is_comparison(operation) || fits_narrow(ir_result(op)));
}

static ir_value *lower_pair(ir_rewriter *rewriter, const ir_op *op, bool may_narrow) {
    ir_builder *builder = &rewriter->builder;
    bool is_narrow = may_narrow && can_narrow(op), is_signed = op->attributes.is_signed;
    ir_value *operands[2];
    interval ranges[2];
    for (int i = 0; i < 2; i++) {
        operands[i] = is_narrow ? narrowed(rewriter, ir_operand(op, i), SCALAR_I32)
                                : ir_mapped_operand(rewriter, op, i);
        ranges[i] = value_range(ir_operand(op, i));
    }
    scalar_op operation = ir_scalar_op(op);
    ir_value *result;
    if (op->code == IR_DIVI || op->code == IR_REMI)
        result =
            divide(builder, operation, is_signed, operands[0], operands[1], ranges[0], ranges[1]);
    else if (op->code == IR_SHLI || op->code == IR_SHRI)
        result = shift(builder, operation, is_signed, operands[0], operands[1], ranges[1]);
    else
        result = ir_apply(builder, operation, is_signed, operands[0], operands[1]);
    return ir_convert(builder, result, ir_result(op)->type->element, true);
}

static bool narrow_counter(ir_rewriter *rewriter, const ir_op *op) {
    ir_value *counter = op->regions[0]->arguments.items[0];
    ir_values operands = ir_mapped_operands(rewriter, op);
    if (op->attributes.unsigned_compare || !ir_equals(ir_operand(op, 2), 1) ||
        !fits_narrow(ir_operand(op, 0)) || !fits_narrow(ir_operand(op, 1)))
        return false;
    for (int i = 0; i < IR_FOR_BOUNDS; i++)
        operands.items[i] = narrowed(rewriter, ir_operand(op, i), SCALAR_I32);
    ir_op *copy = ir_begin_loop(rewriter, op, &operands);
    ir_map(rewriter, counter,
           ir_convert(&rewriter->builder, ir_mapped(rewriter, counter), SCALAR_I64, true));
    ir_finish_loop(rewriter, op, copy);
    return true;
}

// A GPU combines the identity in for some shapes only, which shows when every lane is NaN.
static bool settle_extreme(ir_rewriter *rewriter, const ir_op *op) {
    const ir_op *combiner = ir_combiner(op);
    if (!combiner || (combiner->code != IR_MINF && combiner->code != IR_MAXF))
        return false;
    ir_copy_op(rewriter, op);
    return ir_replace(rewriter, op,
                      ir_with_identity(&rewriter->builder, ir_scalar_op(combiner),
                                       ir_mapped(rewriter, ir_result(op))));
}

static bool visit(ir_rewriter *rewriter, const ir_op *op) {
    const pass_context *context = rewriter->state;
    bool may_narrow = context->options->optimization > 0;
    switch (op->code) {
    case IR_FOR: return may_narrow && narrow_counter(rewriter, op);
    case IR_REDUCE: return settle_extreme(rewriter, op);
    case IR_TRUNCI:
        if (!may_narrow || ir_operand(op, 0)->type->element != SCALAR_I64 ||
            ir_result(op)->type->element != SCALAR_I32)
            return false;
        ir_map(rewriter, ir_result(op), narrowed(rewriter, ir_operand(op, 0), SCALAR_I32));
        return true;
    case IR_ABSI: {
        // tileiras takes the result to be positive, but the least integer wraps to itself.
        ir_builder *builder = &rewriter->builder;
        ir_value *x = ir_mapped_operand(rewriter, op, 0);
        return ir_replace(rewriter, op,
                          ir_binary(builder, SCALAR_MAX, x,
                                    ir_binary(builder, SCALAR_SUB, like(builder, x, 0), x)));
    }
    case IR_DIVI:
    case IR_REMI:
    case IR_SHLI:
    case IR_SHRI:
    case IR_MULI:
    case IR_ANDI:
    case IR_MINI:
    case IR_MAXI:
    case IR_CMPI:
        ir_map(rewriter, ir_result(op), lower_pair(rewriter, op, may_narrow));
        return true;
    default: return false;
    }
}

ir_function *pass_define_arithmetic(const ir_function *kernel, pass_context *context) {
    return ir_rewrite(kernel, visit, context);
}
