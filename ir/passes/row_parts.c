// Each value is copied whole, and in parts too where it can be; dead code takes what is not used.
// One spare lane stands for all the parts that are not kept.
#include "ir/passes/row_parts.h"

typedef struct {
    ir_value *parts[MOST_ROW_PARTS]; // the spare lane follows the parts that are kept
    bool is_positional;              // the dropped lanes may differ from each other
} cut_value;

typedef struct {
    row_cut cut;
    int64_t dropped_lanes;
    cut_value **values; // by old value id; NULL for one that is only whole
} cutter;

// How many lanes of each row an access's guards can let through.
static int64_t reach_of(const access_pattern *pattern) {
    int64_t reach = row_length(&pattern->access.shape);
    VECTOR_EACH (guard, pattern->guards) {
        linear slack = linear_uniform_part(&guard->slack);
        if (is_row_limit(guard) && guard->axes == 1U << row_axis(&pattern->access.shape) &&
            linear_range(&slack).high < reach)
            reach = linear_range(&slack).high + 1;
    }
    return reach;
}

row_cut row_cut_choose(const ir_function *kernel, arena *memory, int64_t length,
                       int64_t part_lanes) {
    int64_t reach = 1;
    IR_EACH_OP (op, &kernel->body) {
        access_pattern pattern;
        if (access_analyse_op(memory, op, &pattern) &&
            row_length(&pattern.access.shape) == length && reach_of(&pattern) > reach)
            reach = reach_of(&pattern);
    }
    return (row_cut){length, part_lanes, (int)((reach + part_lanes - 1) / part_lanes)};
}

static const ir_shape *shape_of(const ir_op *op) {
    return ir_is_access(op) ? ir_access_shape(op) : &ir_result(op)->type->shape;
}

// A broadcast along the rows gives every part the same lanes.
static bool takes_parts(const ir_op *op, const ir_value *operand) {
    return operand && operand->type->kind == IR_TYPE_TILE &&
           (op->code != IR_BROADCAST || operand->type->shape.sizes[row_axis(shape_of(op))] > 1);
}

static bool can_cut(const cutter *self, const ir_op *op) {
    if (!treats_lanes_alike(op) || op->attributes.ordering != IR_WEAK ||
        row_length(shape_of(op)) != self->cut.length)
        return false;
    VECTOR_EACH (operand, op->operands)
        if (takes_parts(op, *operand) && !self->values[(*operand)->id])
            return false;
    return true;
}

// A read's dropped lanes are its pad.
static bool is_positional(const cutter *self, const ir_op *op) {
    for (int i = 0; i < op->operands.count; i++)
        if (takes_parts(op, ir_operand(op, i)) && (op->code != IR_READ || i == IR_ACCESS_VALUE) &&
            self->values[ir_operand(op, i)->id]->is_positional)
            return true;
    return op->code == IR_IOTA;
}

static ir_value *build_part(ir_rewriter *rewriter, const ir_op *op, int part) {
    const cutter *self = rewriter->state;
    ir_builder *builder = &rewriter->builder;
    bool is_spare = part == self->cut.kept;
    ir_op own = *op;
    own.operands = ir_mapped_operands(rewriter, op);
    for (int i = 0; i < op->operands.count; i++)
        if (takes_parts(op, ir_operand(op, i)))
            own.operands.items[i] = self->values[ir_operand(op, i)->id]->parts[part];
    if (ir_is_access(op)) {
        ir_access access = ir_access_of(&own);
        return is_spare ? access.value : ir_build_access(builder, op->code, &access);
    }
    ir_shape shape = *shape_of(op);
    shape.sizes[row_axis(&shape)] = is_spare ? 1 : self->cut.part_lanes;
    const ir_type *type = ir_reshaped_type(rewriter->from->context, ir_result(op)->type, &shape);
    ir_value *value =
        ir_build(builder, op->code, type, own.operands.items, own.operands.count, &op->attributes);
    return op->code == IR_IOTA
               ? ir_binary_with(builder, SCALAR_ADD, value, part * self->cut.part_lanes)
               : value;
}

// The parts are combined lane by lane, which leaves one reduction. NULL if they cannot be.
static ir_value *reduce_parts(ir_rewriter *rewriter, const ir_op *op) {
    const cutter *self = rewriter->state;
    ir_builder *builder = &rewriter->builder;
    const cut_value *row = self->values[ir_operand(op, 0)->id];
    if (!row || !ir_combiner(op) ||
        op->attributes.axis != row_axis(&ir_operand(op, 0)->type->shape))
        return NULL;
    scalar_op operation = ir_scalar_op(ir_combiner(op));
    if (self->dropped_lanes && (row->is_positional || operation == SCALAR_MUL))
        return NULL;
    bool is_signed = ir_combiner(op)->attributes.is_signed;
    ir_value *lanes = row->parts[0];
    for (int part = 1; part < self->cut.kept; part++)
        lanes = ir_apply(builder, operation, is_signed, lanes, row->parts[part]);
    ir_value *total = ir_reduce(builder, operation, is_signed, lanes, op->attributes.axis);
    if (!self->dropped_lanes)
        return total;
    ir_value *spare = ir_reshape(builder, row->parts[self->cut.kept], &total->type->shape);
    if (operation == SCALAR_ADD) {
        ir_value *count = ir_integer(builder, SCALAR_I64, self->dropped_lanes);
        spare = ir_binary(builder, SCALAR_MUL, spare,
                          ir_convert(builder, count, spare->type->element, true));
    }
    return ir_apply(builder, operation, is_signed, total, spare);
}

static bool visit(ir_rewriter *rewriter, const ir_op *op) {
    cutter *self = rewriter->state;
    if (op->block->owner)
        return false;
    if (op->code == IR_REDUCE)
        return ir_replace(rewriter, op, reduce_parts(rewriter, op));
    if (!can_cut(self, op))
        return false;
    cut_value *value = ARENA_NEW(rewriter->builder.block->function->scratch, cut_value);
    value->is_positional = is_positional(self, op);
    for (int part = 0; part < self->cut.kept + (self->dropped_lanes > 0); part++)
        value->parts[part] = build_part(rewriter, op, part);
    if (op->results.count)
        self->values[ir_result(op)->id] = value;
    return op->code == IR_WRITE;
}

static int count_accesses(const ir_function *kernel, int64_t length) {
    int count = 0;
    IR_EACH_OP (op, &kernel->body)
        count += ir_is_access(op) && row_length(ir_access_shape(op)) == length;
    return count;
}

ir_function *row_parts_rewrite(const ir_function *kernel, arena *memory, row_cut cut) {
    cutter self = {cut, cut.length - cut.kept * cut.part_lanes,
                   ARENA_ARRAY(memory, cut_value *, kernel->value_count)};
    ir_function *function = ir_rewrite(kernel, visit, &self);
    int replaced = count_accesses(kernel, cut.length) - count_accesses(function, cut.length);
    int added = count_accesses(function, cut.part_lanes) - count_accesses(kernel, cut.part_lanes);
    if (replaced && added <= replaced * cut.kept)
        return function;
    ir_function_destroy(function);
    return NULL;
}
