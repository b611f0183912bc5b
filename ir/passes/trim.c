// Drops the lanes of a row that are padding in every launch. A tile's length is a power of two, so
// under requires(N <= 5120) three eighths of its registers hold nothing. The row is cut into equal
// parts, and one more lane stands for all the parts that no access can reach.
#include "ir/passes/rows.h"

enum { LEAST_PART_LANES = 1024, MOST_PARTS = 16 };

typedef struct {
    ir_value *parts[MOST_PARTS]; // the spare lane follows the parts that are kept
    bool is_positional;          // the dropped lanes may differ from each other
} split_row;

typedef struct {
    int64_t length, part_lanes;
    int kept;
    split_row *rows; // by old value id
} trimmer;

// How many of its lanes an access's guards can let through.
static int64_t reach_of(const access_pattern *pattern) {
    int64_t reach = ir_shape_lanes(&pattern->access.shape);
    VECTOR_EACH (guard, pattern->guards) {
        linear slack = linear_uniform_part(&guard->slack);
        if (is_row_limit(guard) && linear_range(&slack).high < reach)
            reach = linear_range(&slack).high + 1;
    }
    return reach;
}

static bool choose_parts(trimmer *self, const ir_function *kernel, arena *memory) {
    int64_t reach = 1;
    IR_EACH_OP (op, &kernel->body) {
        access_pattern pattern;
        if (!access_analyse_op(memory, op, &pattern) ||
            ir_shape_lanes(&pattern.access.shape) < self->length)
            continue;
        if (ir_shape_lanes(&pattern.access.shape) > self->length)
            reach = 1;
        self->length = ir_shape_lanes(&pattern.access.shape);
        reach = reach_of(&pattern) > reach ? reach_of(&pattern) : reach;
    }
    self->part_lanes =
        self->length / MOST_PARTS > LEAST_PART_LANES ? self->length / MOST_PARTS : LEAST_PART_LANES;
    self->kept = (int)((reach + self->part_lanes - 1) / self->part_lanes);
    return self->kept * self->part_lanes < self->length;
}

// Also works out which rows depend on a lane's position. A read's dropped lanes are its pad.
static bool can_trim(trimmer *self, const ir_op *op) {
    if (op->block->owner || (op->regions[0] && op->code != IR_REDUCE) ||
        !ignores_lane_order(op, self->length))
        return false;
    bool is_positional = op->code == IR_IOTA;
    for (int i = 0; i < op->operands.count; i++)
        if (is_row_of(ir_operand(op, i), self->length) &&
            (op->code != IR_READ || i == IR_ACCESS_VALUE))
            is_positional |= self->rows[ir_operand(op, i)->id].is_positional;
    if (op->code == IR_REDUCE)
        return !is_positional && ir_scalar_op(ir_combiner(op)) != SCALAR_MUL;
    if (op->results.count)
        self->rows[ir_result(op)->id].is_positional = is_positional;
    return true;
}

static ir_value *trim_part(ir_rewriter *rewriter, const ir_op *op, int part) {
    const trimmer *self = rewriter->state;
    ir_builder *builder = &rewriter->builder;
    bool is_spare = part == self->kept;
    ir_op own = *op;
    own.operands = ir_mapped_operands(rewriter, op);
    for (int i = 0; i < op->operands.count; i++)
        if (is_row_of(ir_operand(op, i), self->length))
            own.operands.items[i] = self->rows[ir_operand(op, i)->id].parts[part];
    if (ir_is_access(op)) {
        ir_access access = ir_access_of(&own);
        return is_spare ? access.value : ir_build_access(builder, op->code, &access);
    }
    const ir_type *type = row_type_with(rewriter->from->context, ir_result(op)->type,
                                        is_spare ? 1 : self->part_lanes);
    ir_value *value =
        ir_build(builder, op->code, type, own.operands.items, own.operands.count, &op->attributes);
    return op->code == IR_IOTA ? ir_binary_with(builder, SCALAR_ADD, value, part * self->part_lanes)
                               : value;
}

// The parts are combined lane by lane, so that there is still one reduction.
static ir_value *reduce_parts(ir_rewriter *rewriter, const ir_op *op) {
    const trimmer *self = rewriter->state;
    ir_builder *builder = &rewriter->builder;
    ir_value *const *parts = self->rows[ir_operand(op, 0)->id].parts;
    scalar_op operation = ir_scalar_op(ir_combiner(op));
    bool is_signed = ir_combiner(op)->attributes.is_signed;
    ir_value *lanes = parts[0],
             *spare = ir_reshape(builder, parts[self->kept], &ir_result(op)->type->shape);
    for (int part = 1; part < self->kept; part++)
        lanes = ir_apply(builder, operation, is_signed, lanes, parts[part]);
    if (operation == SCALAR_ADD) {
        ir_value *dropped =
            ir_integer(builder, SCALAR_I64, self->length - self->kept * self->part_lanes);
        spare = ir_binary(builder, SCALAR_MUL, spare,
                          ir_convert(builder, dropped, spare->type->element, true));
    }
    return ir_apply(builder, operation, is_signed,
                    ir_reduce(builder, operation, is_signed, lanes, op->attributes.axis), spare);
}

static bool visit(ir_rewriter *rewriter, const ir_op *op) {
    trimmer *self = rewriter->state;
    if (!touches_row_of(op, self->length))
        return false;
    if (op->code == IR_REDUCE)
        return ir_replace(rewriter, op, reduce_parts(rewriter, op));
    for (int part = 0; part <= self->kept; part++) {
        ir_value *value = trim_part(rewriter, op, part);
        if (op->results.count)
            self->rows[ir_result(op)->id].parts[part] = value;
    }
    return true;
}

ir_function *pass_trim_rows(const ir_function *kernel, pass_context *context) {
    trimmer self = {0};
    if (!choose_parts(&self, kernel, context->memory))
        return NULL;
    self.rows = ARENA_ARRAY(context->memory, split_row, kernel->value_count);
    bool has_rows = false;
    IR_EACH_NESTED_OP (op, &kernel->body) {
        if (touches_row_of(op, self.length) && !can_trim(&self, op))
            return NULL;
        has_rows |= touches_row_of(op, self.length);
    }
    if (!has_rows)
        return NULL;
    pass_remark(context, &(ir_builder){(ir_block *)&kernel->body, NULL},
                "rows hold %d of their %d lanes, as the rest are always padding",
                (int)(self.kept * self.part_lanes), (int)self.length);
    return ir_rewrite(kernel, visit, &self);
}
