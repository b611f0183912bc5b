// Strided copies. Axes that continue each other are merged first, so that rows are long.
#include "sim/box.h"

static void row_major_strides(const ir_shape *shape, int64_t *strides) {
    int64_t stride = 1;
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        strides[axis] = stride;
        stride *= shape->sizes[axis];
    }
}

sim_box sim_box_between(const ir_shape *shape, const ir_shape *to, const ir_shape *from) {
    sim_box box;
    box.rank = shape->rank;
    memcpy(box.sizes, shape->sizes, sizeof box.sizes);
    row_major_strides(to, box.to);
    row_major_strides(from, box.from);
    return box;
}

sim_box sim_broadcast_box(const ir_shape *to, const ir_shape *from) {
    sim_box box;
    box.rank = to->rank;
    int64_t to_stride = 1, from_stride = 1;
    for (int axis = box.rank - 1; axis >= 0; axis--) {
        box.sizes[axis] = to->sizes[axis];
        box.to[axis] = to_stride;
        box.from[axis] = from->sizes[axis] == 1 ? 0 : from_stride;
        to_stride *= to->sizes[axis];
        from_stride *= from->sizes[axis];
    }
    return box;
}

static inline void fill_lanes(int bytes, void *to, int64_t lanes, uint64_t bits) {
    for (int64_t lane = 0; lane < lanes; lane++)
        sim_set_lane(to, bytes, lane, bits);
}

SIM_SPECIALIZED void sim_fill(void *to, int bytes, int64_t lanes, uint64_t bits) {
    SIM_BY_WIDTH(fill_lanes, bytes, to, lanes, bits);
}

static inline void copy_row(int bytes, void *restrict to, int64_t to_stride,
                            const void *restrict from, int64_t from_stride, int64_t length) {
    if (to_stride == 1 && from_stride == 1)
        memcpy(to, from, length * bytes);
    else if (to_stride == 1 && from_stride == 0)
        fill_lanes(bytes, to, length, sim_lane(from, bytes, 0));
    else
        for (int64_t i = 0; i < length; i++)
            sim_set_lane(to, bytes, i * to_stride, sim_lane(from, bytes, i * from_stride));
}

SIM_SPECIALIZED void sim_copy_row(int bytes, void *to, int64_t to_stride, const void *from,
                                  int64_t from_stride, int64_t length) {
    SIM_BY_WIDTH(copy_row, bytes, to, to_stride, from, from_stride, length);
}

static void copy_axes(const sim_box *box, int axis, int bytes, char *to, const char *from) {
    if (axis == box->rank - 1) {
        sim_copy_row(bytes, to, box->to[axis], from, box->from[axis], box->sizes[axis]);
        return;
    }
    for (int64_t i = 0; i < box->sizes[axis]; i++)
        copy_axes(box, axis + 1, bytes, to + i * box->to[axis] * bytes,
                  from + i * box->from[axis] * bytes);
}

void sim_copy_box(const sim_box *box, int bytes, void *to, const void *from) {
    sim_box merged;
    int last = 0;
    merged.sizes[0] = merged.to[0] = merged.from[0] = 1;
    for (int axis = 0; axis < box->rank; axis++) {
        int64_t size = box->sizes[axis];
        if (size == 1)
            continue;
        if (merged.sizes[last] > 1 && (merged.to[last] != size * box->to[axis] ||
                                       merged.from[last] != size * box->from[axis]))
            merged.sizes[++last] = 1;
        merged.sizes[last] *= size;
        merged.to[last] = box->to[axis];
        merged.from[last] = box->from[axis];
    }
    merged.rank = last + 1;
    copy_axes(&merged, 0, bytes, to, from);
}

void sim_mark_box(const sim_box *box, uint8_t *to, uint8_t mark) {
    sim_box spread = *box;
    memset(spread.from, 0, sizeof spread.from);
    sim_copy_box(&spread, 1, to, &mark);
}

void sim_move_lanes(sim_machine *machine, const sim_box *box, const ir_type *type, sim_value *to,
                    int64_t to_lane, const sim_value *from, int64_t from_lane) {
    int bytes = sim_lane_bytes(type);
    sim_copy_box(box, bytes, (char *)to->data + to_lane * bytes,
                 (const char *)from->data + from_lane * bytes);
    if (from->undefined) {
        if (!to->undefined)
            to->undefined = sim_allocate_filled(machine, to->lanes, 0);
        sim_copy_box(box, 1, to->undefined + to_lane, from->undefined + from_lane);
    } else if (to->undefined) {
        sim_mark_box(box, to->undefined + to_lane, 0);
    }
}

sim_value sim_spread(sim_machine *machine, const sim_value *value, const ir_type *type,
                     int64_t lanes) {
    if (value->lanes == lanes)
        return sim_share(value);
    sim_value spread = sim_new_tile(machine, type, lanes);
    int bytes = sim_lane_bytes(type);
    sim_fill(spread.data, bytes, lanes, sim_lane(value->data, bytes, 0));
    if (value->undefined)
        spread.undefined = sim_allocate_filled(machine, lanes, *value->undefined);
    return spread;
}
