// One tile a block.
#include "ir/variants/box.h"

ir_shape box_matrix_tile(int rank, int64_t rows, int64_t columns) {
    ir_shape tile = {.rank = rank};
    for (int axis = 0; axis < rank; axis++)
        tile.sizes[axis] = axis == rank - 1 ? columns : axis == rank - 2 ? rows : 1;
    return tile;
}

void box_cover(ir_builder *builder, ir_value *const *extents, const ir_shape *tile,
               ir_value **coordinates) {
    ir_value *counts[IR_MAX_GRID_RANK];
    for (int axis = 0; axis < tile->rank; axis++)
        counts[axis] = ir_binary_with(builder, SCALAR_CEIL_DIV, extents[axis], tile->sizes[axis]);
    ir_build_op(builder, IR_GRID, counts, tile->rank, NULL);
    for (int axis = 0; axis < tile->rank; axis++) {
        ir_value *block = ir_block_index(builder, counts[axis], axis);
        coordinates[axis] = ir_binary(
            builder, SCALAR_ADD, ir_binary_with(builder, SCALAR_MUL, block, tile->sizes[axis]),
            ir_lanes(builder, SCALAR_I64, tile->rank, axis, tile->sizes[axis]));
    }
}

ir_access box_of_block(ir_builder *builder, ir_value *tensor, const ir_shape *tile) {
    ir_value *extents[IR_MAX_TENSOR_RANK];
    for (int axis = 0; axis < tile->rank; axis++)
        extents[axis] = ir_tensor_extent(tensor, axis);
    ir_access box = {.shape = *tile};
    box_cover(builder, extents, tile, box.coordinates);
    return box_in_tensor(builder, box, tensor);
}

ir_access box_in_tensor(ir_builder *builder, ir_access box, ir_value *tensor) {
    box.tensor = tensor;
    box.mask = ir_bool(builder, true);
    for (int axis = 0; axis < box.shape.rank; axis++)
        box.mask = ir_binary(
            builder, SCALAR_AND, box.mask,
            ir_binary(builder, SCALAR_LT, box.coordinates[axis], ir_tensor_extent(tensor, axis)));
    return box;
}
