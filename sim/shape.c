// Ops that make tiles, or rearrange their lanes.
#include "sim/box.h"
#include "sim/compact.h"
#include "sim/ops.h"

#include <inttypes.h>

void sim_run_constant(sim_machine *machine, const ir_op *op) {
    int bytes = sim_lane_bytes(ir_result(op)->type);
    sim_value result = sim_new_result(machine, op);
    if (op->attributes.data)
        for (int64_t lane = 0; lane < result.lanes; lane++)
            sim_set_lane(result.data, bytes, lane, op->attributes.data[lane]);
    else
        sim_fill(result.data, bytes, result.lanes, op->attributes.bits);
    sim_define(machine, ir_result(op), result);
}

void sim_run_iota(sim_machine *machine, const ir_op *op) {
    scalar_type element = ir_result(op)->type->element;
    sim_value result = sim_new_result(machine, op);
    for (int64_t lane = 0; lane < result.lanes; lane++)
        sim_set_lane(result.data, scalar_bytes(element), lane, scalar_wrap(element, lane));
    sim_define(machine, ir_result(op), result);
}

void sim_run_alias(sim_machine *machine, const ir_op *op) {
    sim_define(machine, ir_result(op), sim_share(sim_operand(machine, op, 0)));
}

// pack and unpack keep the bytes. A lane is undefined if any of its bytes is.
void sim_run_repack(sim_machine *machine, const ir_op *op) {
    const sim_value *source = sim_operand(machine, op, 0);
    const ir_type *type = ir_result(op)->type;
    sim_value result = {.data = sim_retain(source->data), .lanes = ir_shape_lanes(&type->shape)};
    if (source->undefined) {
        int from = sim_lane_bytes(ir_operand(op, 0)->type), to = sim_lane_bytes(type);
        result.undefined = sim_allocate_filled(machine, result.lanes, 0);
        for (int64_t byte = 0; byte < result.lanes * to; byte++)
            if (source->undefined[byte / from])
                result.undefined[byte / to] = source->undefined[byte / from];
    }
    sim_define(machine, ir_result(op), result);
}

static sim_box box_from_operand(const ir_op *op) {
    const ir_shape *shape = &ir_result(op)->type->shape;
    return sim_box_between(shape, shape, &ir_operand(op, 0)->type->shape);
}

static void define_from_box(sim_machine *machine, const ir_op *op, const sim_box *box,
                            int64_t first_lane) {
    sim_value result = sim_new_result(machine, op);
    sim_move_lanes(machine, box, ir_result(op)->type, &result, 0, sim_operand(machine, op, 0),
                   first_lane);
    sim_define(machine, ir_result(op), result);
}

void sim_run_broadcast(sim_machine *machine, const ir_op *op) {
    if (sim_broadcast_compactly(machine, op))
        return;
    const ir_type *type = ir_result(op)->type;
    const sim_value *source = sim_operand(machine, op, 0);
    if (source->lanes == 1) {
        sim_define(machine, ir_result(op),
                   sim_spread(machine, source, type, ir_shape_lanes(&type->shape)));
        return;
    }
    sim_box box = sim_broadcast_box(&type->shape, &ir_operand(op, 0)->type->shape);
    define_from_box(machine, op, &box, 0);
}

void sim_run_permute(sim_machine *machine, const ir_op *op) {
    sim_box straight = box_from_operand(op), box = straight;
    for (int axis = 0; axis < box.rank; axis++)
        box.from[axis] = straight.from[op->attributes.permutation[axis]];
    define_from_box(machine, op, &box, 0);
}

// The first lane of the sub-tile that the op's last operands pick. `strides` are the whole tile's.
static int64_t find_part(sim_machine *machine, const ir_op *op, const ir_shape *whole,
                         const ir_shape *part, const int64_t *strides) {
    int64_t first_lane = 0;
    for (int axis = 0; axis < whole->rank; axis++) {
        uint64_t slice = sim_defined_operand(machine, op, op->operands.count - whole->rank + axis,
                                             "the index of a sub-tile");
        uint64_t slices = whole->sizes[axis] / part->sizes[axis];
        if (slice >= slices)
            sim_fault(machine, "there is no sub-tile %" PRIu64 " on axis %d, which has %" PRIu64,
                      slice, axis, slices);
        first_lane += (int64_t)slice * part->sizes[axis] * strides[axis];
    }
    return first_lane;
}

void sim_run_extract(sim_machine *machine, const ir_op *op) {
    sim_box box = box_from_operand(op);
    define_from_box(machine, op, &box,
                    find_part(machine, op, &ir_operand(op, 0)->type->shape,
                              &ir_result(op)->type->shape, box.from));
}

void sim_run_insert(sim_machine *machine, const ir_op *op) {
    const ir_type *type = ir_result(op)->type;
    const ir_shape *whole = &type->shape, *part = &ir_operand(op, 0)->type->shape;
    sim_value result = sim_new_result(machine, op);
    sim_box box = sim_box_between(whole, whole, whole);
    sim_move_lanes(machine, &box, type, &result, 0, sim_operand(machine, op, 1), 0);
    box = sim_box_between(part, whole, part);
    sim_move_lanes(machine, &box, type, &result, find_part(machine, op, whole, part, box.to),
                   sim_operand(machine, op, 0), 0);
    sim_define(machine, ir_result(op), result);
}

void sim_run_cat(sim_machine *machine, const ir_op *op) {
    const ir_type *type = ir_result(op)->type;
    sim_value result = sim_new_result(machine, op);
    int64_t first_lane = 0;
    for (int i = 0; i < op->operands.count; i++) {
        const ir_shape *part = &ir_operand(op, i)->type->shape;
        sim_box box = sim_box_between(part, &type->shape, part);
        sim_move_lanes(machine, &box, type, &result, first_lane, sim_operand(machine, op, i), 0);
        first_lane += part->sizes[op->attributes.axis] * box.to[op->attributes.axis];
    }
    sim_define(machine, ir_result(op), result);
}
