// For the kernels that the compiler writes itself, in which each block takes one tile of a tensor.
#ifndef IR_VARIANTS_BOX_H
#define IR_VARIANTS_BOX_H

#include "ir/build.h"

// A tile of one matrix: every axis but the last two has length 1.
ir_shape box_matrix_tile(int rank, int64_t rows, int64_t columns);
// Ends the header with a grid of tiles that cover the extents, and gives this block's coordinates.
void box_cover(ir_builder *builder, ir_value *const *extents, const ir_shape *tile,
               ir_value **coordinates);
// The same for a tensor. Gives this block's access, with no value.
ir_access box_of_block(ir_builder *builder, ir_value *tensor, const ir_shape *tile);
// The same coordinates in another tensor, guarded by that one's extents.
ir_access box_in_tensor(ir_builder *builder, ir_access box, ir_value *tensor);

#endif
