// Moves between tiles of narrow values and tiles of the words that hold them.
#include "ir/passes/packing.h"

// `axis` becomes two: `outer` by `inner`.
static ir_shape split_axis(const ir_shape *shape, int axis, int64_t outer, int64_t inner) {
    ir_shape split = {.rank = shape->rank + 1};
    for (int i = 0; i < shape->rank; i++)
        split.sizes[i + (i > axis)] = shape->sizes[i];
    split.sizes[axis] = outer;
    split.sizes[axis + 1] = inner;
    return split;
}

// Every field of a word in turn, along one axis of a tile.
static word_field each_field(ir_builder *builder, int rank, int axis, int bits, bool is_signed) {
    ir_value *lanes = ir_lanes(builder, SCALAR_I32, rank, axis, WORD_BITS / bits);
    return (word_field){ir_binary_with(builder, SCALAR_MUL, lanes, bits), bits, is_signed};
}

ir_value *tile_unpack(ir_builder *builder, const packed_tile *tile, bool is_signed) {
    ir_shape shape = tile->words->type->shape;
    ir_shape column = split_axis(&shape, tile->axis, shape.sizes[tile->axis], 1);
    word_field field = each_field(builder, column.rank, tile->axis + 1, tile->bits, is_signed);
    ir_value *values = field_extract(builder, &field, ir_reshape(builder, tile->words, &column));
    shape.sizes[tile->axis] *= WORD_BITS / tile->bits;
    return ir_convert(builder, ir_reshape(builder, values, &shape), SCALAR_I8, false);
}

ir_value *tile_pack(ir_builder *builder, ir_value *values, int axis, int bits) {
    const ir_shape *shape = &values->type->shape;
    int fields = WORD_BITS / bits;
    ir_shape split = split_axis(shape, axis, shape->sizes[axis] / fields, fields);
    word_field field = each_field(builder, split.rank, axis + 1, bits, false);
    ir_value *placed = field_place(builder, &field, ir_reshape(builder, values, &split));
    return ir_reduce(builder, SCALAR_OR, false, placed, axis + 1);
}

// Lane `index` of `axis`, which stays with length 1.
static ir_value *slice(ir_builder *builder, ir_value *x, int axis, int index) {
    ir_shape shape = x->type->shape;
    ir_value *operands[1 + IR_MAX_RANK] = {x};
    for (int i = 0; i < shape.rank; i++)
        operands[1 + i] = ir_integer(builder, SCALAR_I32, i == axis ? index : 0);
    shape.sizes[axis] = 1;
    const ir_type *type = ir_reshaped_type(ir_builder_context(builder), x->type, &shape);
    return ir_build(builder, IR_EXTRACT, type, operands, 1 + shape.rank, NULL);
}

static ir_value *join(ir_builder *builder, ir_value *const *parts, int count, int axis) {
    if (count == 1)
        return parts[0];
    ir_value *halves[2];
    halves[0] = join(builder, parts, count / 2, axis);
    halves[1] = join(builder, parts + count / 2, count / 2, axis);
    ir_shape shape = halves[0]->type->shape;
    shape.sizes[axis] *= 2;
    const ir_type *type = ir_reshaped_type(ir_builder_context(builder), halves[0]->type, &shape);
    return ir_build(builder, IR_CAT, type, halves, 2, &(ir_attributes){.axis = axis});
}

// The words are the rows of a square of fields. Each round swaps the off-diagonal quarters of the
// squares of one size, from the whole down to two fields by two.
static void transpose_square(ir_builder *builder, ir_value **words, int bits) {
    int fields = WORD_BITS / bits;
    for (int distance = fields / 2; distance; distance /= 2) {
        int shift = distance * bits;
        ir_value *by = ir_integer(builder, SCALAR_I32, shift);
        ir_value *low = ir_integer(builder, SCALAR_I32, UINT32_MAX / ((1U << shift) + 1));
        for (int i = 0; i < fields; i++) {
            if (i & distance)
                continue;
            ir_value *x = words[i], *y = words[i + distance];
            words[i] = bits_select(builder, low, x, ir_binary(builder, SCALAR_SHL, y, by));
            words[i + distance] =
                bits_select(builder, low, ir_apply(builder, SCALAR_SHR, false, x, by), y);
        }
    }
}

ir_value *tile_repack(ir_builder *builder, const packed_tile *tile, int axis) {
    if (axis == tile->axis)
        return tile->words;
    int fields = WORD_BITS / tile->bits;
    ir_shape shape = tile->words->type->shape;
    shape.sizes[axis] /= fields;
    ir_shape squares = split_axis(&shape, axis, shape.sizes[axis], fields);
    ir_shape row = split_axis(&shape, tile->axis, shape.sizes[tile->axis], 1);
    ir_value *source = ir_reshape(builder, tile->words, &squares), *words[WORD_BITS];
    for (int i = 0; i < fields; i++)
        words[i] = ir_reshape(builder, slice(builder, source, axis + 1, i), &row);
    transpose_square(builder, words, tile->bits);
    shape.sizes[tile->axis] *= fields;
    return ir_reshape(builder, join(builder, words, fields, tile->axis + 1), &shape);
}
