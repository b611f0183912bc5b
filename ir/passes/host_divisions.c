// A GPU has no integer divider: each division is a long chain of instructions, ahead of a block's
// first load. Where only the parameters decide the divisor, the host works out its reciprocal, or
// the whole result, and passes that as one more parameter.
#include "ir/analysis/linear.h"
#include "ir/passes/passes.h"

enum {
    MOST_HOST_VALUES = 32,
    // For x and y below 2^31, x / y is x * ceil(2^62 / y) >> 62.
    RECIPROCAL_BITS = 62,
    HALF_BITS = 32,
};

typedef struct {
    pass_context *context;
    ir_rewriter host;
    ir_values parameters; // one for each of the host's values
    bool has_product;
} hoister;

static bool is_division(const ir_op *op) {
    return (op->code == IR_DIVI || op->code == IR_REMI) && !ir_is_constant(ir_operand(op, 1), NULL);
}

// The scalar that every lane of `value` holds, if only the parameters decide it.
static ir_value *uniform_source(ir_value *value) {
    while (ir_defined_by(value, IR_BROADCAST) || ir_defined_by(value, IR_RESHAPE))
        value = ir_operand(value->op, 0);
    if (ir_defined_by(value, IR_EXTI) && value->op->attributes.is_signed)
        return uniform_source(ir_operand(value->op, 0));
    return value_is_uniform(value) ? value : NULL;
}

static bool fits_31_bits(ir_value *value) {
    interval range = value_range(value);
    return range.low >= 0 && range.high <= INT32_MAX;
}

static ir_value *parameter_for(ir_rewriter *rewriter, ir_value *on_host) {
    hoister *self = rewriter->state;
    ir_values *values = &self->context->host_values->values;
    for (int i = 0; i < values->count; i++)
        if (values->items[i] == on_host)
            return self->parameters.items[i];
    ir_function *function = rewriter->builder.block->function;
    ir_value *parameter = ir_add_argument(&function->body, on_host->type);
    VECTOR_PUSH(function->context->memory, values, on_host);
    VECTOR_PUSH(self->context->memory, &self->parameters, parameter);
    return parameter;
}

static ir_value *multiply_by_reciprocal(ir_rewriter *rewriter, ir_value *x, ir_value *divisor) {
    hoister *self = rewriter->state;
    ir_builder *host = &self->host.builder, *builder = &rewriter->builder;
    ir_value *y = ir_convert(host, ir_copy_early(&self->host, divisor), SCALAR_I64, true);
    ir_value *reciprocal = parameter_for(
        rewriter, ir_binary(host, SCALAR_CEIL_DIV,
                            ir_integer(host, SCALAR_I64, INT64_C(1) << RECIPROCAL_BITS), y));
    ir_value *high = ir_binary_with(builder, SCALAR_SHR, reciprocal, HALF_BITS);
    high = ir_convert(builder, ir_convert(builder, high, SCALAR_I32, false), SCALAR_I64, false);
    x = ir_convert(builder, x, SCALAR_I32, false);
    ir_value *carry = ir_apply(builder, SCALAR_MULHI, false, x,
                               ir_convert(builder, reciprocal, SCALAR_I32, false));
    ir_value *product =
        ir_binary(builder, SCALAR_ADD,
                  ir_binary(builder, SCALAR_MUL, ir_convert(builder, x, SCALAR_I64, false), high),
                  ir_convert(builder, carry, SCALAR_I64, false));
    ir_value *shift = ir_integer(builder, SCALAR_I64, RECIPROCAL_BITS - HALF_BITS);
    return ir_convert(builder, ir_apply(builder, SCALAR_SHR, false, product, shift), SCALAR_I32,
                      false);
}

static ir_value *divide(ir_rewriter *rewriter, const ir_op *op) {
    hoister *self = rewriter->state;
    ir_builder *builder = &rewriter->builder;
    if (value_is_uniform(ir_result(op)))
        return parameter_for(rewriter, ir_copy_early(&self->host, ir_result(op)));
    // tileiras would repeat a tile's multiplications in each trip of a product's loop, where it
    // leaves a division outside.
    if (self->has_product && ir_result(op)->type->shape.rank)
        return NULL;
    ir_value *divisor = uniform_source(ir_operand(op, 1));
    if (!divisor || !fits_31_bits(divisor) || !fits_31_bits(ir_operand(op, 0)) ||
        ir_scalar_op(op) == SCALAR_CEIL_DIV)
        return NULL;
    ir_value *x = ir_convert(builder, ir_mapped_operand(rewriter, op, 0), SCALAR_I32, true);
    ir_value *result = multiply_by_reciprocal(rewriter, x, divisor);
    if (op->code == IR_REMI) {
        ir_value *y = ir_convert(builder, ir_mapped(rewriter, divisor), SCALAR_I32, true);
        result = ir_binary(builder, SCALAR_SUB, x, ir_binary(builder, SCALAR_MUL, result, y));
    }
    return result;
}

static bool visit(ir_rewriter *rewriter, const ir_op *op) {
    const hoister *self = rewriter->state;
    ir_builder *builder = &rewriter->builder;
    bool may_hoist = is_division(op) && self->parameters.count < MOST_HOST_VALUES;
    ir_value *result = may_hoist ? divide(rewriter, op) : NULL;
    if (!result)
        return false;
    interval range = value_range(ir_result(op));
    if (range.low >= 0)
        result = ir_assume_bounded(builder, result, range.low, range.high);
    return ir_replace(rewriter, op,
                      ir_convert(builder, result, ir_result(op)->type->element, true));
}

static bool divides_at_run_time(const ir_function *kernel) {
    IR_EACH_NESTED_OP (op, &kernel->body)
        if (is_division(op))
            return true;
    return false;
}

ir_function *pass_host_divisions(const ir_function *kernel, pass_context *context) {
    if (!context->host_values || !divides_at_run_time(kernel))
        return NULL;
    hoister self = {
        context, ir_rewrite_begin(kernel, NULL, NULL), {0}, ir_has_product(&kernel->body)};
    context->host_values->function = self.host.builder.block->function;
    return ir_rewrite(kernel, visit, &self);
}
