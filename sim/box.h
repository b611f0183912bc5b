// Strided copies, which are all that tiles need to change shape or to move through a view.
#ifndef SIM_BOX_H
#define SIM_BOX_H

#include "sim/machine.h"

// The elements to copy, and their strides on each side, in elements.
typedef struct {
    int rank;
    int64_t sizes[IR_MAX_RANK], to[IR_MAX_RANK], from[IR_MAX_RANK];
} sim_box;

// All of `shape`, between row-major tiles of the two other shapes.
sim_box sim_box_between(const ir_shape *shape, const ir_shape *to, const ir_shape *from);
// From a tile to one that repeats it along its axes of length 1.
sim_box sim_broadcast_box(const ir_shape *to, const ir_shape *from);
void sim_copy_box(const sim_box *box, int bytes, void *to, const void *from);
void sim_copy_row(int bytes, void *to, int64_t to_stride, const void *from, int64_t from_stride,
                  int64_t length);
// Sets each byte that a copy of bytes would write.
void sim_mark_box(const sim_box *box, uint8_t *to, uint8_t mark);
void sim_fill(void *to, int bytes, int64_t lanes, uint64_t bits);
// Copies lanes and whether they are defined, into a tile that is still being made.
void sim_move_lanes(sim_machine *machine, const sim_box *box, const ir_type *type, sim_value *to,
                    int64_t to_lane, const sim_value *from, int64_t from_lane);

#endif
