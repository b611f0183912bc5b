// Under [[fast_math]], f32 functions and division take the hardware's approximate forms, and
// products fuse with the sums that take them.
#include "ir/passes/passes.h"

static ir_value *approximate(ir_builder *builder, ir_opcode code, ir_value *x, ir_value *y) {
    bool takes_rounding = code == IR_DIVF || code == IR_SQRT || code == IR_TANH;
    ir_attributes attributes = {.rounding =
                                    takes_rounding ? IR_ROUND_APPROXIMATE : IR_ROUND_NEAREST_EVEN,
                                .flush_to_zero = code != IR_TANH};
    return ir_build(builder, code, x->type, (ir_value *[]){x, y}, y ? 2 : 1, &attributes);
}

static ir_value *f32_constant(ir_builder *builder, const ir_value *like, double number) {
    return ir_constant(builder, like->type, scalar_from_double(SCALAR_F32, number));
}

// A divisor that many lanes share is inverted once.
static ir_value *divide(ir_builder *builder, ir_value *x, ir_value *y) {
    if (!ir_defined_by(y, IR_BROADCAST) && !ir_is_constant(y, NULL))
        return approximate(builder, IR_DIVF, x, y);
    return ir_binary(builder, SCALAR_MUL, x,
                     approximate(builder, IR_DIVF, f32_constant(builder, y, 1), y));
}

static ir_value *fuse(ir_builder *builder, ir_opcode code, ir_value *x, ir_value *y) {
    bool is_first = ir_defined_by(x, IR_MULF);
    const ir_op *product = ir_defined_by(is_first ? x : y, IR_MULF);
    if (!product)
        return NULL;
    ir_value *operands[] = {ir_operand(product, 0), ir_operand(product, 1), is_first ? y : x};
    if (code == IR_SUBF)
        operands[is_first ? 2 : 1] =
            ir_apply(builder, SCALAR_NEG, true, operands[is_first ? 2 : 1], NULL);
    return ir_build(builder, IR_FMA, x->type, operands, 3, NULL);
}

static ir_value *fast_form(ir_builder *builder, ir_opcode code, ir_value *const *operands) {
    ir_value *x = operands[0];
    switch (code) {
    case IR_EXP:
        return approximate(builder, IR_EXP2,
                           ir_binary(builder, SCALAR_MUL, x, f32_constant(builder, x, M_LOG2E)),
                           NULL);
    case IR_DIVF: return divide(builder, x, operands[1]);
    case IR_ADDF:
    case IR_SUBF: return fuse(builder, code, x, operands[1]);
    case IR_EXP2:
    case IR_SQRT:
    case IR_RSQRT:
    case IR_TANH: return approximate(builder, code, x, NULL);
    default: return NULL;
    }
}

static bool visit(ir_rewriter *rewriter, const ir_op *op) {
    if (!ir_scalar_op(op) || ir_result(op)->type->element != SCALAR_F32)
        return false;
    ir_values operands = ir_mapped_operands(rewriter, op);
    return ir_replace(rewriter, op, fast_form(&rewriter->builder, op->code, operands.items));
}

ir_function *pass_fast_math(const ir_function *kernel, pass_context *context) {
    return kernel->hints.fast_math ? ir_rewrite(kernel, visit, context) : NULL;
}
