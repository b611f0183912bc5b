// Recognising rows, and the ops that treat their lanes alike.
#include "ir/passes/rows.h"

int row_axis(const ir_shape *shape) {
    int axis = shape->rank - 1;
    while (axis >= 0 && shape->sizes[axis] == 1)
        axis--;
    return axis;
}

int64_t row_length(const ir_shape *shape) {
    return row_axis(shape) < 0 ? 1 : shape->sizes[row_axis(shape)];
}

bool is_row_of(const ir_value *value, int64_t length) {
    return value && value->type->kind == IR_TYPE_TILE &&
           ir_shape_lanes(&value->type->shape) == length &&
           __builtin_popcount(shape_axes(&value->type->shape)) == 1;
}

bool touches_row_of(const ir_op *op, int64_t length) {
    VECTOR_EACH (operand, op->operands)
        if (is_row_of(*operand, length))
            return true;
    VECTOR_EACH (result, op->results)
        if (is_row_of(*result, length))
            return true;
    return false;
}

bool treats_lanes_alike(const ir_op *op) {
    switch (op->code) {
    case IR_CONSTANT: return !op->attributes.data;
    case IR_IOTA: return scalar_bits(ir_result(op)->type->element) >= 32;
    case IR_READ:
    case IR_WRITE:
    case IR_RESHAPE:
    case IR_BROADCAST: return true;
    default: return ir_has_trait(op, IR_LANEWISE);
    }
}

bool ignores_lane_order(const ir_op *op, int64_t length) {
    switch (op->code) {
    case IR_RESHAPE:
        return is_row_of(ir_operand(op, 0), length) && is_row_of(ir_result(op), length);
    case IR_BROADCAST: return is_row_of(ir_result(op), length);
    case IR_REDUCE: return !is_row_of(ir_result(op), length) && ir_combiner(op);
    case IR_IF:
    case IR_FOR:
    case IR_LOOP: return true;
    default: return treats_lanes_alike(op) || ir_has_trait(op, IR_TERMINATOR);
    }
}

const ir_type *row_type_with(ir_context *context, const ir_type *row, int64_t length) {
    ir_shape shape = row->shape;
    shape.sizes[row_axis(&shape)] = length;
    return ir_reshaped_type(context, row, &shape);
}

bool is_row_limit(const guard *guard) {
    return !guard->opaque && guard->axes && linear_is_affine(&guard->slack) &&
           guard->slack.terms[0].coefficient == -1;
}
