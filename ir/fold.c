// Constant folding, integer identities, and one canonical place for reshapes and broadcasts.
#include "ir/fold.h"

static bool is_conversion(ir_opcode code) {
    return code == IR_EXTI || code == IR_TRUNCI || code == IR_ITOF || code == IR_FTOI ||
           code == IR_FTOF;
}

static ir_value *fold_constants(ir_builder *builder, const ir_op *op, const ir_type *type) {
    uint64_t bits[IR_MAX_LANEWISE_OPERANDS] = {0};
    for (int i = 0; i < op->operands.count; i++)
        if (!ir_is_constant(ir_operand(op, i), &bits[i]))
            return NULL;
    scalar_type from = ir_operand(op, 0)->type->element;
    bool is_signed = op->attributes.is_signed;
    if (op->code == IR_BITCAST && from != SCALAR_TF32 && type->element != SCALAR_TF32)
        return ir_constant(builder, type, bits[0]);
    if (is_conversion(op->code))
        return ir_constant(builder, type, scalar_convert(from, type->element, is_signed, bits[0]));
    scalar_op operation = ir_scalar_op(op);
    if (!operation ||
        (op->code == IR_CMPF && op->attributes.is_ordered == (operation == SCALAR_NE)))
        return NULL;
    return ir_constant(builder, type, scalar_apply(operation, from, is_signed, bits[0], bits[1]));
}

static ir_value *fold_with_constant(ir_builder *builder, ir_opcode code, ir_value *x, ir_value *y) {
    uint64_t bits;
    if (!ir_is_constant(y, &bits))
        return NULL;
    bool all_ones = bits == scalar_largest(y->type->element, false);
    const ir_op *inner = ir_defined_by(x, IR_XORI);
    switch (code) {
    case IR_ADDI:
    case IR_SUBI:
    case IR_SHLI:
    case IR_SHRI: return bits ? NULL : x;
    case IR_XORI:
        return !bits ? x : inner && ir_operand(inner, 1) == y ? ir_operand(inner, 0) : NULL;
    case IR_MULI:
    case IR_DIVI: return bits == 1 ? x : bits ? NULL : y;
    case IR_REMI: return bits == 1 ? ir_constant(builder, x->type, 0) : NULL;
    case IR_ANDI: return all_ones ? x : bits ? NULL : y;
    case IR_ORI: return all_ones ? y : bits ? NULL : x;
    default: return NULL;
    }
}

static ir_value *fold_integer_pair(ir_builder *builder, const ir_op *op, const ir_type *type) {
    ir_value *x = ir_operand(op, 0), *y = ir_operand(op, 1);
    ir_opcode code = op->code;
    bool idempotent = code == IR_ANDI || code == IR_ORI || code == IR_MINI || code == IR_MAXI;
    bool commutes = idempotent || code == IR_ADDI || code == IR_MULI || code == IR_XORI;
    if (commutes && ir_is_constant(x, NULL))
        return ir_build(builder, code, type, (ir_value *[]){y, x}, 2, &op->attributes);
    if (x == y && idempotent)
        return x;
    if (x == y && (code == IR_CMPI || code == IR_SUBI || code == IR_XORI))
        return ir_constant(builder, type,
                           scalar_apply(ir_scalar_op(op), x->type->element, false, 0, 0));
    return fold_with_constant(builder, code, x, y);
}

static ir_value *fold_select(const ir_op *op) {
    ir_value *condition = ir_operand(op, 0), *x = ir_operand(op, 1), *y = ir_operand(op, 2);
    uint64_t truth;
    if (ir_is_constant(condition, &truth))
        return truth ? x : y;
    if (x->type == condition->type && ir_equals(x, 1) && ir_equals(y, 0))
        return condition;
    return x == y ? x : NULL;
}

static ir_value *fold_extension(ir_builder *builder, const ir_op *op, const ir_type *type) {
    const ir_op *inner = ir_defined_by(ir_operand(op, 0), IR_EXTI);
    if (!inner || (op->code == IR_EXTI && inner->attributes.is_signed && !op->attributes.is_signed))
        return NULL;
    return ir_convert(builder, ir_operand(inner, 0), type->element, inner->attributes.is_signed);
}

// The same lanes without their repeats. A constant has one.
static ir_value *unbroadcast(ir_builder *builder, ir_value *x) {
    uint64_t bits;
    if (ir_is_constant(x, &bits))
        return ir_constant(builder, ir_scalar_type(ir_builder_context(builder), x->type->element),
                           bits);
    return ir_defined_by(x, IR_BROADCAST) ? ir_operand(x->op, 0) : x;
}

static bool has_whole_operand(const ir_op *op) {
    VECTOR_EACH (operand, op->operands)
        if (!ir_is_constant(*operand, NULL) && !ir_defined_by(*operand, IR_BROADCAST))
            return ir_shape_lanes(&(*operand)->type->shape) > 1;
    return false;
}

// op(broadcast(x), broadcast(y)) becomes broadcast(op(x, y)), which keeps each value at the
// smallest shape that it varies over.
static ir_value *sink_broadcasts(ir_builder *builder, const ir_op *op, const ir_type *type) {
    if (!type->shape.rank || has_whole_operand(op))
        return NULL;
    ir_shape shape = {0};
    VECTOR_EACH (operand, op->operands) {
        const ir_op *broadcast = ir_defined_by(*operand, IR_BROADCAST);
        if (!ir_is_constant(*operand, NULL))
            ir_shape_join(&shape, &(broadcast ? ir_operand(broadcast, 0) : *operand)->type->shape,
                          &shape);
    }
    if (ir_shape_lanes(&shape) == 1)
        shape.rank = 0;
    if (ir_shape_equal(&shape, &type->shape))
        return NULL;
    ir_value *operands[IR_MAX_LANEWISE_OPERANDS];
    for (int i = 0; i < op->operands.count; i++) {
        ir_value *source = unbroadcast(builder, ir_operand(op, i));
        operands[i] = (shape.rank ? ir_broadcast : ir_reshape)(builder, source, &shape);
    }
    const ir_type *small = ir_reshaped_type(ir_builder_context(builder), type, &shape);
    return ir_broadcast(
        builder, ir_build(builder, op->code, small, operands, op->operands.count, &op->attributes),
        &type->shape);
}

static ir_value *fold_lanewise(ir_builder *builder, const ir_op *op, const ir_type *type) {
    ir_value *folded = fold_constants(builder, op, type);
    if (!folded && op->code == IR_SELECT)
        folded = fold_select(op);
    if (!folded && (op->code == IR_EXTI || op->code == IR_TRUNCI))
        folded = fold_extension(builder, op, type);
    if (!folded && op->code == IR_OFFSET && ir_equals(ir_operand(op, 1), 0))
        folded = ir_operand(op, 0);
    if (!folded && op->operands.count == 2 && ir_op_table[op->code].scalar &&
        !scalar_is_float(ir_operand(op, 0)->type->element))
        folded = fold_integer_pair(builder, op, type);
    return folded ? folded : sink_broadcasts(builder, op, type);
}

// A reshape that only adds or drops axes of length 1 moves inside a broadcast.
static ir_value *reshape_broadcast(ir_builder *builder, const ir_op *broadcast,
                                   const ir_shape *shape) {
    ir_value *source = ir_operand(broadcast, 0);
    int8_t places[IR_MAX_RANK];
    ir_shape small = {.rank = shape->rank};
    for (int axis = 0; axis < small.rank; axis++)
        small.sizes[axis] = 1;
    if (ir_shape_lanes(&source->type->shape) > 1) {
        if (!ir_shape_match_axes(&ir_result(broadcast)->type->shape, shape, places))
            return NULL;
        for (int axis = 0; axis < source->type->shape.rank; axis++)
            if (places[axis] >= 0)
                small.sizes[places[axis]] = source->type->shape.sizes[axis];
    }
    return ir_broadcast(builder, ir_reshape(builder, source, &small), shape);
}

static ir_value *fold_permute(ir_builder *builder, const ir_op *op, const ir_type *type) {
    ir_value *x = ir_operand(op, 0);
    const int8_t *order = op->attributes.permutation;
    bool moves_lanes = false;
    for (int axis = 0, last = -1; axis < type->shape.rank; axis++)
        if (type->shape.sizes[axis] > 1) {
            moves_lanes |= order[axis] < last;
            last = (uint8_t)order[axis];
        }
    if (!moves_lanes)
        return ir_reshape(builder, x, &type->shape);
    if (ir_defined_by(x, IR_BROADCAST))
        return ir_broadcast(builder, ir_permute(builder, ir_operand(x->op, 0), order),
                            &type->shape);
    if (!ir_defined_by(x, IR_PERMUTE))
        return NULL;
    int8_t both[IR_MAX_RANK];
    for (int axis = 0; axis < type->shape.rank; axis++)
        both[axis] = x->op->attributes.permutation[order[axis]];
    return ir_permute(builder, ir_operand(x->op, 0), both);
}

static ir_value *fold_rearrangement(ir_builder *builder, const ir_op *op, const ir_type *type) {
    ir_value *x = ir_operand(op, 0);
    uint64_t bits;
    if (ir_is_constant(x, &bits))
        return ir_constant(builder, type, bits);
    if (op->code == IR_PERMUTE)
        return fold_permute(builder, op, type);
    if (x->type == type)
        return x;
    if (op->code != IR_EXTRACT && ir_defined_by(x, op->code))
        return ir_build(builder, op->code, type, x->op->operands.items, 1, NULL);
    if (op->code == IR_RESHAPE && ir_defined_by(x, IR_BROADCAST))
        return reshape_broadcast(builder, x->op, &type->shape);
    return NULL;
}

ir_value *ir_fold(ir_builder *builder, const ir_op *op, const ir_type *type) {
    switch (op->code) {
    case IR_RESHAPE:
    case IR_BROADCAST:
    case IR_PERMUTE:
    case IR_EXTRACT: return fold_rearrangement(builder, op, type);
    case IR_IOTA: return type->shape.sizes[0] == 1 ? ir_constant(builder, type, 0) : NULL;
    case IR_BLOCK: return ir_equals(ir_operand(op, 0), 1) ? ir_constant(builder, type, 0) : NULL;
    case IR_ASSUME: return ir_is_constant(ir_operand(op, 0), NULL) ? ir_operand(op, 0) : NULL;
    default: return ir_has_trait(op, IR_LANEWISE) ? fold_lanewise(builder, op, type) : NULL;
    }
}
