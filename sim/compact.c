// Makes, moves and expands compact tiles.
#include "sim/compact.h"

#include <stdckdint.h>

#include "sim/box.h"

// Shorter rows are faster lane by lane.
enum { SHORTEST_ROW = 8 };

bool sim_needs_expanding(const ir_op *op, int operand) {
    const ir_type *type = ir_operand(op, operand) ? ir_operand(op, operand)->type : NULL;
    if (!type || type->kind != IR_TYPE_TILE || ir_shape_lanes(&type->shape) == 1)
        return false;
    bool loads = op->code == IR_LOAD_PTR, stores = op->code == IR_STORE_PTR;
    if (type->is_pointer)
        return !loads && !stores && op->code != IR_OFFSET;
    bool is_mask = (loads && operand == 1) || (stores && operand == 2);
    return type->element == SCALAR_I1 && !is_mask && op->code != IR_ANDI;
}

static sim_value new_rows(sim_machine *machine, int64_t lanes, int64_t length) {
    sim_rows *rows = sim_allocate(machine, sizeof *rows + lanes / length * sizeof *rows->starts);
    *rows = (sim_rows){.length = length};
    return (sim_value){.data = rows, .lanes = lanes, .is_rows = true};
}

static bool broadcast_rows(sim_machine *machine, const ir_op *op) {
    const ir_type *type = ir_result(op)->type;
    const ir_shape *from = &ir_operand(op, 0)->type->shape;
    const sim_value *source = sim_operand(machine, op, 0);
    int last = from->rank - 1;
    if (last < 0 || from->sizes[last] != 1 || type->shape.sizes[last] < SHORTEST_ROW)
        return false;
    sim_value result = new_rows(machine, ir_shape_lanes(&type->shape), type->shape.sizes[last]);
    ir_shape column = type->shape;
    column.sizes[last] = 1;
    sim_box box = sim_broadcast_box(&column, from);
    sim_copy_box(&box, sizeof(uint64_t), ((sim_rows *)result.data)->starts, source->data);
    sim_define(machine, ir_result(op), result);
    return true;
}

bool sim_broadcast_compactly(sim_machine *machine, const ir_op *op) {
    const ir_type *type = ir_result(op)->type;
    const sim_value *source = sim_operand(machine, op, 0);
    if (source->undefined)
        return false;
    if (type->is_pointer)
        return broadcast_rows(machine, op);
    if (type->element != SCALAR_I1 || memchr(source->data, 0, source->lanes))
        return false;
    sim_define(machine, ir_result(op), sim_scalar(machine, type, true));
    return true;
}

// True if neighbours differ by `step` in every row, modulo the lanes' width.
#define DEFINE_STEPS_EVENLY(name, element)                                                         \
    static bool name(const element *row, int64_t lanes, int64_t length, element step) {            \
        const element *end = row + lanes;                                                          \
        element differences = 0;                                                                   \
        for (; row < end && !differences; row += length)                                           \
            for (int64_t i = 1; i < length; i++)                                                   \
                differences |= row[i] - row[i - 1] - step;                                         \
        return !differences;                                                                       \
    }
DEFINE_STEPS_EVENLY(i32_steps_evenly, uint32_t)
DEFINE_STEPS_EVENLY(i64_steps_evenly, uint64_t)

// A tile that is broadcast from one row needs a look at only that one.
static int64_t count_distinct_lanes(const ir_value *tile) {
    const ir_op *broadcast = ir_defined_by(tile, IR_BROADCAST);
    const ir_shape *shape = &tile->type->shape;
    for (int axis = 0; axis < shape->rank - 1; axis++)
        if (!broadcast || ir_operand(broadcast, 0)->type->shape.sizes[axis] > 1)
            return ir_shape_lanes(shape);
    return shape->sizes[shape->rank - 1];
}

// False if the offset's bytes overflow or the address wraps, which is left to the lanewise op.
static bool moves(uint64_t address, int64_t offset, int unit, uint64_t *moved) {
    return !ckd_mul(&offset, offset, unit) && !ckd_add(moved, address, offset);
}

// The lanes of a row lie between its ends, so they overflow only if an end does.
static bool move_rows(const ir_op *op, const sim_rows *from, const sim_value *offsets,
                      sim_rows *to) {
    scalar_type type = ir_operand(op, 1)->type->element;
    int unit = scalar_bytes(ir_result(op)->type->element), bytes = scalar_bytes(type);
    int64_t length = from->length;
    int64_t step =
        scalar_signed(type, sim_lane(offsets->data, bytes, 1) - sim_lane(offsets->data, bytes, 0));
    for (int64_t row = 0; row * length < offsets->lanes; row++) {
        int64_t first = scalar_signed(type, sim_lane(offsets->data, bytes, row * length));
        int64_t last = scalar_signed(type, sim_lane(offsets->data, bytes, (row + 1) * length - 1));
        uint64_t end = from->starts[row] + (uint64_t)(length - 1) * from->step;
        if (last != first + (__int128)(length - 1) * step ||
            !moves(from->starts[row], first, unit, &to->starts[row]) ||
            !moves(end, last, unit, &end))
            return false;
    }
    to->step = from->step + step * unit;
    int64_t lanes = count_distinct_lanes(ir_operand(op, 1));
    return type == SCALAR_I32 ? i32_steps_evenly(offsets->data, lanes, length, step)
                              : i64_steps_evenly(offsets->data, lanes, length, step);
}

bool sim_offset_rows(sim_machine *machine, const ir_op *op) {
    const sim_value *pointers = sim_operand(machine, op, 0), *offsets = sim_operand(machine, op, 1);
    scalar_type type = ir_operand(op, 1)->type->element;
    if (!pointers->is_rows || offsets->undefined || type < SCALAR_I32)
        return false;
    const sim_rows *rows = pointers->data;
    sim_value result = new_rows(machine, pointers->lanes, rows->length);
    if (!move_rows(op, rows, offsets, result.data)) {
        sim_drop(machine, &result);
        return false;
    }
    sim_define(machine, ir_result(op), result);
    return true;
}

static sim_value expanded_rows(sim_machine *machine, const sim_value *value, const ir_type *type) {
    const sim_rows *rows = value->data;
    sim_value tile = sim_new_tile(machine, type, value->lanes);
    uint64_t *restrict addresses = tile.data;
    for (int64_t row = 0; row * rows->length < tile.lanes; row++) {
        uint64_t address = rows->starts[row];
        for (int64_t i = 0; i < rows->length; i++, address += rows->step)
            *addresses++ = address;
    }
    return tile;
}

void sim_expand(sim_machine *machine, const ir_value *name) {
    const sim_value *value = &machine->values[name->id];
    int64_t lanes = ir_shape_lanes(&name->type->shape);
    if (value->is_rows)
        sim_define(machine, name, expanded_rows(machine, value, name->type));
    else if (value->lanes < lanes)
        sim_define(machine, name, sim_spread(machine, value, name->type, lanes));
}
