// Takes the max or min of 16-bit floats before they are widened. That handles two lanes at once,
// and leaves registers for all of a long row's loads to be in flight together.
#include "ir/analysis/access.h"
#include "ir/passes/passes.h"

static bool is_extreme(const ir_op *op) {
    const ir_op *combiner = op->code == IR_REDUCE ? ir_combiner(op) : op;
    return combiner && (combiner->code == IR_MAXF || combiner->code == IR_MINF) &&
           ir_result(op)->type->element == SCALAR_F32 &&
           ir_shape_lanes(&ir_operand(op, 0)->type->shape) >= WIDE_ACCESS_LANES;
}

// The 16-bit lanes that a value holds, perhaps in another shape; or NULL.
static ir_value *narrow_source(const ir_value *value) {
    if (ir_defined_by(value, IR_RESHAPE))
        value = ir_operand(value->op, 0);
    ir_value *source = ir_defined_by(value, IR_FTOF) ? ir_operand(value->op, 0) : NULL;
    return source && scalar_bits(source->type->element) == 16 ? source : NULL;
}

static bool visit(ir_rewriter *rewriter, const ir_op *op) {
    if (!is_extreme(op))
        return false;
    ir_builder *builder = &rewriter->builder;
    ir_value *narrow[2] = {0};
    for (int i = 0; i < op->operands.count; i++) {
        ir_value *source = narrow_source(ir_mapped_operand(rewriter, op, i));
        if (!source || (i && source->type->element != narrow[0]->type->element))
            return false;
        narrow[i] = ir_reshape(builder, source, &ir_operand(op, i)->type->shape);
    }
    ir_value *extreme = op->code == IR_REDUCE
                            ? ir_reduce(builder, ir_scalar_op(ir_combiner(op)), true, narrow[0],
                                        op->attributes.axis)
                            : ir_apply(builder, ir_scalar_op(op), true, narrow[0], narrow[1]);
    return ir_replace(rewriter, op, ir_convert(builder, extreme, SCALAR_F32, true));
}

ir_function *pass_narrow_extremes(const ir_function *kernel, pass_context *context) {
    IR_EACH_NESTED_OP (op, &kernel->body)
        if (is_extreme(op) && narrow_source(ir_operand(op, 0)))
            return ir_rewrite(kernel, visit, context);
    return NULL;
}
