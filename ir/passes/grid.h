// The host's side of pass_map_grid.
#ifndef IR_PASSES_GRID_H
#define IR_PASSES_GRID_H

#include "ir/build.h"

// The most blocks on the hardware's first axis.
enum { SMALL_GRID_BLOCKS = (1 << 24) - 1 };

ir_value *grid_block_count(ir_builder *builder, const ir_values *counts);
// Fills in the three i64 axes of the hardware's grid, for code with these hints.
void grid_for_hardware(ir_builder *host, ir_value *blocks, const ir_hints *hints, bool is_small,
                       ir_value **axes);

#endif
