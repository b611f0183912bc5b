// Removes the guards, comparisons, divisions and loops that the prover can decide.
#include "ir/analysis/guards.h"
#include "ir/passes/passes.h"

static bool is_refuted(const ir_block *block, const guard *guard) {
    linear opposite = linear_constant(-1);
    linear_add(&opposite, &guard->slack, -1);
    return prove_nonnegative(block, &opposite);
}

// Leaves the undecided guards of `condition == truth` in `open`. False when one never holds.
static bool decide(ir_rewriter *rewriter, ir_value *condition, bool truth, guard_list *open,
                   bool *dropped_any) {
    const pass_context *context = rewriter->state;
    const ir_block *block = rewriter->builder.block;
    guards_collect(context->memory, condition, truth, open);
    int kept = 0;
    VECTOR_EACH (guard, *open) {
        if (!guard->opaque && prove_nonnegative(block, &guard->slack))
            continue;
        if (!guard->opaque && is_refuted(block, guard))
            return false;
        open->items[kept++] = *guard;
    }
    *dropped_any = kept < open->count;
    open->count = kept;
    return true;
}

// A condition is simplified where it is used, since a branch may know more than its definition did.
static ir_value *simplify_condition(ir_rewriter *rewriter, ir_value *condition) {
    ir_builder *builder = &rewriter->builder;
    const ir_op *comparison = ir_defined_by(condition, IR_CMPI);
    bool truth =
        !ir_defined_by(condition, IR_ORI) && !(comparison && ir_scalar_op(comparison) == SCALAR_NE);
    bool dropped_any;
    guard_list open = {0};
    if (!decide(rewriter, condition, truth, &open, &dropped_any))
        return ir_constant(builder, condition->type, !truth);
    if (!dropped_any)
        return condition;
    const ir_shape *shape = &condition->type->shape;
    ir_value *rest = guards_build(builder, &open, shape->rank, guard_build);
    return ir_broadcast(builder, truth ? rest : ir_not(builder, rest), shape);
}

static ir_value *simplify_extreme(ir_rewriter *rewriter, const ir_op *op) {
    ir_value *x = ir_mapped_operand(rewriter, op, 0), *y = ir_mapped_operand(rewriter, op, 1);
    if (!op->attributes.is_signed && (value_range(x).low < 0 || value_range(y).low < 0))
        return NULL;
    if (prove_at_most(rewriter->builder.block, x, 0, y))
        return op->code == IR_MINI ? x : y;
    if (prove_at_most(rewriter->builder.block, y, 0, x))
        return op->code == IR_MINI ? y : x;
    return NULL;
}

// (start + lanes) / d, where the lanes cannot cross a multiple of d, is start / d.
static ir_value *simplify_division(ir_rewriter *rewriter, const ir_op *op) {
    ir_builder *builder = &rewriter->builder;
    ir_value *x = ir_mapped_operand(rewriter, op, 0), *y = ir_mapped_operand(rewriter, op, 1);
    scalar_op operation = ir_scalar_op(op);
    bool is_remainder = operation == SCALAR_REM;
    if (operation == SCALAR_CEIL_DIV || value_range(x).low < 0 || value_range(y).low < 1)
        return NULL;
    if (prove_at_most(builder->block, x, 1, y))
        return is_remainder ? x : ir_constant(builder, x->type, 0);
    int64_t constant;
    if (is_remainder && ir_is_integer(y, &constant) && value_divisor(x) % constant == 0)
        return ir_constant(builder, x->type, 0);
    linear dividend = linear_of(x), divisor = linear_of(y);
    linear start = linear_uniform_part(&dividend), lanes = linear_varying_part(&dividend);
    interval spread = linear_range(&lanes);
    if (!lanes.count || linear_axes(&divisor) || spread.low != 0 ||
        spread.high >= greatest_common_divisor(linear_divisor(&start), value_divisor(y)))
        return NULL;
    scalar_type element = x->type->element;
    ir_value *result = ir_binary(builder, operation, linear_build(builder, &start, element, 0),
                                 linear_build(builder, &divisor, element, 0));
    if (is_remainder)
        result = ir_binary(builder, SCALAR_ADD, result,
                           linear_build(builder, &lanes, element, x->type->shape.rank));
    return ir_broadcast(builder, result, &x->type->shape);
}

// Counts a loop from a constant in steps of 1, which is the form that loops are split in.
static void count_trips(ir_rewriter *rewriter, const ir_op *op, ir_values operands, int64_t step) {
    ir_builder outside = rewriter->builder;
    ir_value *lower = operands.items[0];
    scalar_type element = lower->type->element;
    ir_value *length = ir_binary(&outside, SCALAR_SUB, operands.items[1], lower);
    operands.items[0] = ir_integer(&outside, element, 0);
    operands.items[1] = ir_binary_with(&outside, SCALAR_CEIL_DIV, length, step);
    operands.items[2] = ir_integer(&outside, element, 1);
    ir_op *loop = ir_begin_loop(rewriter, op, &operands);
    ir_value *counter = op->regions[0]->arguments.items[0];
    ir_value *advance =
        ir_binary_with(&rewriter->builder, SCALAR_MUL, ir_mapped(rewriter, counter), step);
    ir_map(rewriter, counter, ir_binary(&rewriter->builder, SCALAR_ADD, advance, lower));
    ir_finish_loop(rewriter, op, loop);
}

static bool simplify_loop(ir_rewriter *rewriter, const ir_op *op) {
    const ir_block *block = rewriter->builder.block;
    ir_values operands = ir_mapped_operands(rewriter, op);
    ir_values initial = {operands.items + IR_FOR_BOUNDS, operands.count - IR_FOR_BOUNDS, 0};
    ir_value *lower = operands.items[0], *upper = operands.items[1];
    int64_t first, step;
    if (op->attributes.unsigned_compare || !ir_is_integer(operands.items[2], &step))
        return false;
    if (prove_at_most(block, upper, 0, lower)) {
        ir_map_all(rewriter, &op->results, &initial);
        return true;
    }
    if (prove_at_most(block, upper, -step, lower) && prove_at_most(block, lower, 1, upper) &&
        ir_has_one_exit(op)) {
        const ir_values *arguments = &op->regions[0]->arguments;
        ir_map(rewriter, arguments->items[0], lower);
        ir_map_all(rewriter, &(ir_values){arguments->items + 1, initial.count, 0}, &initial);
        ir_inline_region(rewriter, op, op->regions[0]);
        return true;
    }
    if (step == 1 || !ir_is_integer(lower, &first) || first < 0 ||
        (first && value_range(upper).low < 0))
        return false;
    count_trips(rewriter, op, operands, step);
    return true;
}

// A read whose lanes repeat along an axis is made once, and broadcast.
static ir_value *read_distinct_lanes(ir_rewriter *rewriter, ir_access access) {
    ir_builder *builder = &rewriter->builder;
    const pass_context *context = rewriter->state;
    int rank = ir_tensor_argument(access.tensor)->rank;
    ir_shape whole = access.shape;
    unsigned varying = 0;
    for (int axis = 0; axis < rank; axis++) {
        linear form = linear_of(access.coordinates[axis]);
        varying |= linear_axes(&form);
    }
    uint64_t pad;
    if (varying == shape_axes(&whole) || !ir_is_constant(access.value, &pad))
        return ir_build_access(builder, IR_READ, &access);
    guard_list guards = {0};
    guards_collect(context->memory, access.mask, true, &guards);
    VECTOR_EACH (guard, guards)
        varying |= guard->axes;
    for (int axis = 0; axis < rank; axis++)
        access.coordinates[axis] = value_rebuild(builder, access.coordinates[axis], SCALAR_I64);
    for (int axis = 0; axis < whole.rank; axis++)
        access.shape.sizes[axis] = varying >> axis & 1 ? whole.sizes[axis] : 1;
    access.mask = guards_build(builder, &guards, whole.rank, guard_build);
    access.value = ir_integer(builder, access.value->type->element, (int64_t)pad);
    return ir_broadcast(builder, ir_build_access(builder, IR_READ, &access), &whole);
}

static ir_value *simplify_access(ir_rewriter *rewriter, const ir_op *op) {
    ir_access access = ir_mapped_access(rewriter, op);
    access.mask = simplify_condition(rewriter, access.mask);
    if (ir_equals(access.mask, 0) && access.attributes.ordering == IR_WEAK)
        return access.value;
    if (op->code == IR_READ)
        return read_distinct_lanes(rewriter, access);
    return ir_build_access(&rewriter->builder, op->code, &access);
}

static bool visit(ir_rewriter *rewriter, const ir_op *op) {
    switch (op->code) {
    case IR_MINI:
    case IR_MAXI: return ir_replace(rewriter, op, simplify_extreme(rewriter, op));
    case IR_DIVI:
    case IR_REMI: return ir_replace(rewriter, op, simplify_division(rewriter, op));
    case IR_FOR: return simplify_loop(rewriter, op);
    case IR_READ:
    case IR_WRITE:
    case IR_UPDATE: ir_replace(rewriter, op, simplify_access(rewriter, op)); return true;
    case IR_IF:
    case IR_SELECT: {
        ir_values operands = ir_mapped_operands(rewriter, op);
        operands.items[0] = simplify_condition(rewriter, operands.items[0]);
        ir_fold_op_with(rewriter, op, &operands);
        return true;
    }
    default: return false;
    }
}

ir_function *pass_simplify(const ir_function *kernel, pass_context *context) {
    return ir_rewrite(kernel, visit, context);
}
