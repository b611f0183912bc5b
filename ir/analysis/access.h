// What an access's arithmetic says of the memory that it touches.
#ifndef IR_ANALYSIS_ACCESS_H
#define IR_ANALYSIS_ACCESS_H

#include "ir/analysis/guards.h"

// The widest load or store of one thread.
enum { VECTOR_BYTES = 16, WORD_BYTES = IR_WORD_BITS / 8 };
// An access with fewer than two lanes a thread gains nothing from vectors.
enum { WIDE_ACCESS_LANES = 256 };

typedef struct {
    linear start; // the coordinate's scalar part
    linear lanes; // the rest
    int run_axis; // the tile axis whose index is all of `lanes`, or -1
} axis_pattern;

typedef struct {
    ir_access access;
    int rank; // of the tensor
    axis_pattern axes[IR_MAX_TENSOR_RANK];
    guard_list guards;
} access_pattern;

void access_analyse(arena *memory, const ir_access *access, access_pattern *pattern);
// False when `op` is no access.
bool access_analyse_op(arena *memory, const ir_op *op, access_pattern *pattern);
// True when each axis of the tensor takes a scalar or a run of its own tile axis.
bool access_is_box(const access_pattern *pattern);
// The axis of the tensor that has a stride of 1 and takes a run of lanes, or -1.
int access_contiguous_axis(const access_pattern *pattern);
// How many of its elements make a vector.
int64_t access_most_lanes(const access_pattern *pattern);
// How many neighbouring lanes, up to that, are known to be an aligned run of memory.
int64_t access_aligned_lanes(const access_pattern *pattern);
// The same, of those that are also on or off together.
int64_t access_vector_lanes(const access_pattern *pattern);
// The i64 offset, in elements, of the scalar parts of the coordinates.
ir_value *access_start_offset(ir_builder *builder, const access_pattern *pattern);
// Adds the tensor's own bounds, for when a guard that may have implied them has been left out.
void access_add_bounds(ir_builder *builder, const ir_access *access, guard_list *guards);

#endif
