// Reductions and scans. As in the code that tileiras makes, the identity is never combined in, a
// scan's region takes the prefix first, and a reduction pairs lanes that are far apart.
#include "sim/box.h"
#include "sim/ops.h"

// The operands seen as [outer, length, inner], with the op's axis in the middle.
typedef struct {
    int64_t outer, length, inner;
} axis_split;

static axis_split split_at_axis(const ir_op *op) {
    const ir_shape *shape = &ir_operand(op, 0)->type->shape;
    axis_split split = {1, shape->sizes[op->attributes.axis], 1};
    for (int axis = 0; axis < op->attributes.axis; axis++)
        split.outer *= shape->sizes[axis];
    split.inner = ir_shape_lanes(shape) / split.outer / split.length;
    return split;
}

// `count` positions along the axis, from `first`.
static sim_value take(sim_machine *machine, const ir_type *type, const sim_value *tile,
                      axis_split split, int64_t first, int64_t count) {
    int64_t row = count * split.inner;
    sim_box box = {2, {split.outer, row}, {row, 1}, {split.length * split.inner, 1}};
    sim_value part = sim_new_tile(machine, type, split.outer * row);
    sim_move_lanes(machine, &box, type, &part, 0, tile, first * split.inner);
    return part;
}

static void put(sim_machine *machine, const ir_type *type, sim_value *tile, axis_split split,
                int64_t position, const sim_value *part) {
    sim_box box = {
        2, {split.outer, split.inner}, {split.length * split.inner, 1}, {split.inner, 1}};
    sim_move_lanes(machine, &box, type, tile, position * split.inner, part, 0);
}

static bool runs_on_many_lanes(const ir_block *region) {
    IR_EACH_OP (op, region)
        if (!ir_has_trait(op, IR_LANEWISE | IR_TERMINATOR) && op->code != IR_CONSTANT)
            return false;
    return true;
}

// Sets each of `left` to its combination with the same one of `right`, and drops those.
static void combine(sim_machine *machine, const ir_op *op, sim_value *left, sim_value *right) {
    const ir_block *region = op->regions[0];
    int count = op->operands.count;
    int64_t lanes = left->lanes, width = runs_on_many_lanes(region) ? lanes : 1;
    axis_split runs = {1, lanes / width, width};
    sim_value *results = sim_allocate(machine, count * (int64_t)sizeof *results);
    for (int i = 0; i < count; i++)
        results[i] = sim_new_tile(machine, ir_operand(op, i)->type, lanes);
    for (int64_t run = 0; run < runs.length; run++) {
        for (int i = 0; i < 2 * count; i++) {
            const ir_value *argument = region->arguments.items[i];
            const sim_value *side = i % 2 ? &right[i / 2] : &left[i / 2];
            sim_define(machine, argument, take(machine, argument->type, side, runs, run, 1));
        }
        sim_run_block(machine, region);
        for (int i = 0; i < count; i++) {
            const ir_type *type = ir_operand(op, i)->type;
            sim_value yielded = sim_spread(machine, &machine->handed[i], type, width);
            put(machine, type, &results[i], runs, run, &yielded);
            sim_drop(machine, &yielded);
            sim_drop(machine, &machine->handed[i]);
        }
    }
    for (int i = 0; i < count; i++) {
        sim_drop(machine, &left[i]);
        sim_drop(machine, &right[i]);
        left[i] = results[i];
    }
    sim_release(machine, results);
}

void sim_run_reduce(sim_machine *machine, const ir_op *op) {
    int count = op->operands.count;
    sim_value *left = sim_allocate(machine, 2 * count * (int64_t)sizeof *left),
              *right = left + count;
    for (int i = 0; i < count; i++)
        left[i] = sim_share(sim_operand(machine, op, i));
    for (axis_split split = split_at_axis(op); split.length > 1; split.length /= 2) {
        int64_t half = split.length / 2;
        for (int i = 0; i < count; i++) {
            sim_value whole = left[i];
            left[i] = take(machine, ir_operand(op, i)->type, &whole, split, 0, half);
            right[i] = take(machine, ir_operand(op, i)->type, &whole, split, half, half);
            sim_drop(machine, &whole);
        }
        combine(machine, op, left, right);
    }
    for (int i = 0; i < count; i++)
        sim_define(machine, op->results.items[i], left[i]);
    sim_release(machine, left);
}

void sim_run_scan(sim_machine *machine, const ir_op *op) {
    int count = op->operands.count;
    axis_split split = split_at_axis(op);
    sim_value *prefixes = sim_allocate(machine, 3 * count * (int64_t)sizeof *prefixes);
    sim_value *next = prefixes + count, *results = next + count;
    for (int i = 0; i < count; i++)
        results[i] =
            sim_new_tile(machine, ir_operand(op, i)->type, sim_operand(machine, op, i)->lanes);
    for (int64_t step = 0; step < split.length; step++) {
        int64_t position = op->attributes.reverse ? split.length - 1 - step : step;
        for (int i = 0; i < count; i++)
            (step ? next : prefixes)[i] = take(machine, ir_operand(op, i)->type,
                                               sim_operand(machine, op, i), split, position, 1);
        if (step)
            combine(machine, op, prefixes, next);
        for (int i = 0; i < count; i++)
            put(machine, ir_operand(op, i)->type, &results[i], split, position, &prefixes[i]);
    }
    for (int i = 0; i < count; i++) {
        sim_drop(machine, &prefixes[i]);
        sim_define(machine, op->results.items[i], results[i]);
    }
    sim_release(machine, prefixes);
}
