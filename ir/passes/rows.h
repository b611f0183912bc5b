// What the passes that regroup a row's lanes share. Rows run along a tile's last long axis.
#ifndef IR_PASSES_ROWS_H
#define IR_PASSES_ROWS_H

#include "ir/analysis/access.h"
#include "ir/passes/passes.h"

// -1 for a single lane.
int row_axis(const ir_shape *shape);
int64_t row_length(const ir_shape *shape);
// True for a tile that is one row. `value` may be NULL.
bool is_row_of(const ir_value *value, int64_t length);
bool touches_row_of(const ir_op *op, int64_t length);
// True when the op could be made for any of its lanes without the others.
bool treats_lanes_alike(const ir_op *op);
// True when the op means the same whatever the order of the lanes in its rows.
bool ignores_lane_order(const ir_op *op, int64_t length);
// The same row with another length.
const ir_type *row_type_with(ir_context *context, const ir_type *row, int64_t length);
// True for a guard of the form `lane < limit`.
bool is_row_limit(const guard *guard);

#endif
