// For passes that make one access for each group of neighbouring lanes.
#ifndef IR_PASSES_GROUPS_H
#define IR_PASSES_GROUPS_H

#include "ir/analysis/guards.h"

// `axis` becomes two: `outer` groups of `inner` lanes.
ir_shape groups_split_axis(const ir_shape *shape, int axis, int64_t outer, int64_t inner);
// `x` with a new axis of length 1 after `axis`.
ir_value *groups_open_axis(ir_builder *builder, ir_value *x, int axis);
// Takes the lanes' index along `axis` out of a form, and gives its coefficient.
int64_t groups_take_lanes(linear *form, int axis);
// Adds the tensor's own bounds, for when a guard that may have implied them has been left out.
void groups_add_bounds(ir_builder *builder, const ir_access *access, guard_list *guards);

#endif
