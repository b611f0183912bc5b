// Taking conditions apart into guards, and building them again.
#include "ir/analysis/guards.h"

// Past this many steps, the rest of a condition is opaque.
enum { MOST_STEPS = 256 };

typedef struct {
    arena *memory;
    guard_list *guards;
    int steps;
} collector;

static void add_inequality(collector *self, linear slack, const ir_value *condition,
                           unsigned axes) {
    linear_place(&slack, shape_axes(&condition->type->shape), axes);
    VECTOR_EACH (earlier, *self->guards) {
        if (earlier->opaque || earlier->slack.count != slack.count)
            continue;
        linear excess = linear_difference(&earlier->slack, &slack, 0);
        if (!excess.is_lost && !excess.count) {
            earlier->slack.constant =
                excess.constant > 0 ? slack.constant : earlier->slack.constant;
            return;
        }
    }
    VECTOR_PUSH(self->memory, self->guards, (guard){.axes = linear_axes(&slack), .slack = slack});
}

static bool collect_comparison(collector *self, const ir_op *op, bool truth, unsigned axes) {
    static const scalar_op opposites[] = {SCALAR_NE, SCALAR_EQ, SCALAR_GE,
                                          SCALAR_GT, SCALAR_LE, SCALAR_LT};
    scalar_op relation = truth ? ir_scalar_op(op) : opposites[op->attributes.predicate];
    bool swaps = relation == SCALAR_GT || relation == SCALAR_GE;
    ir_value *small = ir_operand(op, swaps), *large = ir_operand(op, !swaps);
    bool is_unsigned = !op->attributes.is_signed && relation != SCALAR_EQ;
    if (relation == SCALAR_NE || small->type->element == SCALAR_I1 ||
        (is_unsigned && value_range(large).low < 0))
        return false;
    linear low = linear_of(small), high = linear_of(large);
    linear slack =
        linear_difference(&high, &low, -(relation == SCALAR_LT || relation == SCALAR_GT));
    if (!interval_fits(linear_range(&slack), SCALAR_I64))
        return false;
    add_inequality(self, slack, ir_result(op), axes);
    if (relation == SCALAR_EQ)
        add_inequality(self, linear_difference(&low, &high, 0), ir_result(op), axes);
    else if (is_unsigned && value_range(small).low < 0)
        add_inequality(self, low, ir_result(op), axes);
    return true;
}

static void collect(collector *self, ir_value *condition, bool truth, unsigned axes);

static bool collect_parts(collector *self, const ir_op *op, bool truth, unsigned axes) {
    const ir_shape *shape = &ir_result(op)->type->shape;
    if (!op->operands.count)
        return false;
    ir_value *first = ir_operand(op, 0);
    int8_t places[IR_MAX_RANK];
    if (op->code == (truth ? IR_ANDI : IR_ORI)) {
        collect(self, first, truth, axes);
        collect(self, ir_operand(op, 1), truth, axes);
    } else if (op->code == IR_XORI && ir_equals(ir_operand(op, 1), 1)) {
        collect(self, first, !truth, axes);
    } else if (op->code == IR_BROADCAST) {
        collect(self, first, truth,
                axes_place(shape_axes(&first->type->shape), shape_axes(shape), axes));
    } else if (op->code == IR_RESHAPE && ir_shape_match_axes(&first->type->shape, shape, places)) {
        collect(self, first, truth, axes);
    } else {
        return op->code == IR_CMPI && collect_comparison(self, op, truth, axes);
    }
    return true;
}

// The long axes of `condition` lie on `axes` of the whole.
static void collect(collector *self, ir_value *condition, bool truth, unsigned axes) {
    if (ir_equals(condition, truth))
        return;
    if (!condition->op || self->steps++ > MOST_STEPS ||
        !collect_parts(self, condition->op, truth, axes))
        VECTOR_PUSH(self->memory, self->guards,
                    (guard){.opaque = condition, .is_negated = !truth, .axes = axes});
}

void guards_collect(arena *memory, ir_value *condition, bool truth, guard_list *guards) {
    collector self = {memory, guards, 0};
    collect(&self, condition, truth, shape_axes(&condition->type->shape));
}

ir_value *guard_build(ir_builder *builder, const guard *guard, int rank) {
    if (!guard->opaque)
        return ir_binary_with(builder, SCALAR_GE,
                              linear_build(builder, &guard->slack, SCALAR_I64, rank), 0);
    ir_value *placed = value_place(builder, guard->opaque, guard->axes, rank);
    return guard->is_negated ? ir_not(builder, placed) : placed;
}

ir_value *guards_build(ir_builder *builder, const guard_list *guards, int rank,
                       guard_builder *build) {
    ir_value *all = ir_bool(builder, true);
    // Guards that vary over the same axes are joined before they are broadcast.
    bool *is_done = ARENA_ARRAY(builder->block->function->memory, bool, guards->count);
    for (int i = 0; i < guards->count; i++) {
        ir_value *group = ir_bool(builder, true);
        for (int j = i; j < guards->count; j++)
            if (!is_done[j] && guards->items[j].axes == guards->items[i].axes) {
                group =
                    ir_binary(builder, SCALAR_AND, group, build(builder, &guards->items[j], rank));
                is_done[j] = true;
            }
        all = ir_binary(builder, SCALAR_AND, all, group);
    }
    return all;
}

linear guard_least_slack(const guard *guard) {
    linear varying = linear_varying_part(&guard->slack), least = linear_uniform_part(&guard->slack);
    linear_add_constant(&least, linear_range(&varying).low);
    return least;
}

int64_t guard_granularity(const guard *guard, int axis, int64_t most) {
    if (!(guard->axes >> axis & 1))
        return most;
    if (guard->opaque)
        return 1;
    linear rest = linear_constant(guard->slack.constant);
    for (int i = 0; i < guard->slack.count; i++) {
        const linear_term *term = &guard->slack.terms[i];
        if (!(term->axes >> axis & 1))
            linear_add_term(&rest, *term);
        else if (term->atom || (term->coefficient != 1 && term->coefficient != -1))
            return 1;
        else
            linear_add_constant(&rest, term->coefficient < 0);
    }
    return power_of_two_in(linear_divisor(&rest), most);
}
