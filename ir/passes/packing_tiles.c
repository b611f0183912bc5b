// Moves between tiles of narrow values and tiles of the words that hold them.
#include "ir/passes/packing.h"

enum { HALF_BITS = IR_WORD_BITS / 2 };

// Every field of a word in turn, along one axis of a tile.
static word_field each_field(ir_builder *builder, int rank, int axis, int bits, bool is_signed) {
    ir_value *lanes = ir_lanes(builder, SCALAR_I32, rank, axis, IR_WORD_BITS / bits);
    return (word_field){ir_binary_with(builder, SCALAR_MUL, lanes, bits), bits, is_signed};
}

static ir_value *in_value_shape(ir_builder *builder, const packed_tile *tile, ir_value *x) {
    ir_shape shape = tile->words->type->shape;
    shape.sizes[tile->axis] *= IR_WORD_BITS / tile->bits;
    return ir_reshape(builder, x, &shape);
}

ir_value *tile_unpack(ir_builder *builder, const packed_tile *tile) {
    ir_value *words = ir_open_axis(builder, tile->words, tile->axis);
    word_field field =
        each_field(builder, words->type->shape.rank, tile->axis + 1, tile->bits, tile->is_signed);
    ir_value *values = in_value_shape(builder, tile, field_extract(builder, &field, words));
    return ir_convert(builder, values, SCALAR_I8, false);
}

// A field in the mantissa of a float whose last place there is 1 adds its value to that float, the
// base. Flipping the top bit of a signed field adds a constant too, which the base includes.
static int64_t sign_bit(const packed_tile *tile) {
    return tile->is_signed << (tile->bits - 1);
}

// Two neighbouring fields at once, in the halves of a word.
static ir_value *unpack_halves(ir_builder *builder, const packed_tile *tile, scalar_type element) {
    const int64_t both_halves = 0x10001, field = (1 << tile->bits) - 1;
    int64_t base = (int64_t)scalar_from_double(element, element == SCALAR_F16 ? 0x1p10 : 0x1p7) |
                   sign_bit(tile);
    ir_value *x = ir_open_axis(builder, tile->words, tile->axis);
    word_field pair =
        each_field(builder, x->type->shape.rank, tile->axis + 1, 2 * tile->bits, false);
    x = ir_binary_with(builder, SCALAR_MUL, field_extract(builder, &pair, x),
                       1 + (1 << (HALF_BITS - tile->bits)));
    x = ir_binary_with(builder, SCALAR_AND, x, field * both_halves);
    x = ir_open_axis(builder, ir_binary_with(builder, SCALAR_XOR, x, base * both_halves),
                     tile->axis + 1);
    word_field half = each_field(builder, x->type->shape.rank, tile->axis + 2, HALF_BITS, false);
    x = ir_convert(builder, ir_apply(builder, SCALAR_SHR, false, x, half.shift), SCALAR_I16, false);
    x = ir_bitcast(builder, in_value_shape(builder, tile, x), element);
    return ir_binary_with(builder, SCALAR_SUB, x, base);
}

// The fields of each half of a word stay in their places, and each has a base of its own.
static ir_value *unpack_singles(ir_builder *builder, const packed_tile *tile) {
    const int mantissa_bits = 23;
    ir_value *x = ir_open_axis(builder, tile->words, tile->axis);
    word_field field = each_field(builder, x->type->shape.rank, tile->axis + 1, tile->bits, false);
    x = ir_apply(builder, SCALAR_SHR, false, x,
                 ir_binary_with(builder, SCALAR_AND, field.shift, HALF_BITS));
    field.shift = ir_binary_with(builder, SCALAR_AND, field.shift, HALF_BITS - 1);
    ir_value *base = ir_binary_with(builder, SCALAR_MUL, field.shift, -(1 << mantissa_bits));
    base = ir_binary_with(builder, SCALAR_ADD, base,
                          (int64_t)scalar_from_double(SCALAR_F32, 1 << mantissa_bits));
    base = ir_binary(builder, SCALAR_OR, base,
                     field_place(builder, &field, ir_integer(builder, SCALAR_I32, sign_bit(tile))));
    x = ir_binary(builder, SCALAR_XOR,
                  ir_binary(builder, SCALAR_AND, x, field_ones(builder, &field)), base);
    x = ir_bitcast(builder, x, SCALAR_F32);
    return in_value_shape(builder, tile,
                          ir_binary(builder, SCALAR_SUB, x, ir_bitcast(builder, base, SCALAR_F32)));
}

ir_value *tile_unpack_floats(ir_builder *builder, const packed_tile *tile, scalar_type element) {
    if (element != SCALAR_F32 && tile->bits <= 4)
        return unpack_halves(builder, tile, element);
    return ir_convert(builder, unpack_singles(builder, tile), element, true);
}

ir_value *tile_pack(ir_builder *builder, ir_value *values, int axis, int bits) {
    const ir_shape *shape = &values->type->shape;
    int fields = IR_WORD_BITS / bits;
    ir_shape split = ir_shape_split(shape, axis, shape->sizes[axis] / fields, fields);
    word_field field = each_field(builder, split.rank, axis + 1, bits, false);
    ir_value *placed = field_place(builder, &field, ir_reshape(builder, values, &split));
    return ir_reduce(builder, SCALAR_OR, false, placed, axis + 1);
}

// One round of transposing squares of fields whose rows are neighbouring words along `axis`: words
// `distance` apart swap the quarters that lie off the diagonal. A reduction over each pair finds
// the bits that differ. Unlike slices, it leaves every word in the thread that holds it.
static ir_value *exchange(ir_builder *builder, ir_value *words, int axis, int distance, int bits) {
    const ir_shape *shape = &words->type->shape;
    ir_shape groups = ir_shape_split(shape, axis, shape->sizes[axis] / distance, distance);
    ir_shape pairs = ir_shape_split(&groups, axis, groups.sizes[axis] / 2, 2), joint = pairs;
    joint.sizes[axis + 1] = 1;
    int width = distance * bits;
    ir_value *is_second = ir_lanes(builder, SCALAR_I32, pairs.rank, axis + 1, 2);
    ir_value *shift = ir_binary_with(builder, SCALAR_MUL,
                                     ir_binary_with(builder, SCALAR_SUB, is_second, 1), -width);
    ir_value *paired = ir_reshape(builder, words, &pairs);
    ir_value *changes = ir_reduce(builder, SCALAR_XOR, false,
                                  ir_apply(builder, SCALAR_SHR, false, paired, shift), axis + 1);
    changes = ir_binary_with(builder, SCALAR_AND, ir_reshape(builder, changes, &joint),
                             UINT32_MAX / ((1U << width) + 1));
    changes = ir_binary(builder, SCALAR_SHL, changes, shift);
    return ir_reshape(builder, ir_binary(builder, SCALAR_XOR, paired, changes), shape);
}

static ir_value *transpose_squares(ir_builder *builder, ir_value *words, int axis, int bits) {
    for (int distance = IR_WORD_BITS / bits / 2; distance; distance /= 2)
        words = exchange(builder, words, axis, distance, bits);
    return words;
}

// Each run of `count` lanes along `from` comes to lie along `to`.
static ir_value *turn_runs(ir_builder *builder, ir_value *x, int from, int to, int count) {
    ir_shape shape = x->type->shape;
    shape.sizes[from] /= count;
    ir_shape split = ir_shape_split(&shape, from, shape.sizes[from], count);
    int8_t order[IR_MAX_RANK];
    for (int axis = 0, next = 0; axis < shape.rank; axis++) {
        order[next++] = (int8_t)(axis + (axis > from));
        if (axis == to)
            order[next++] = (int8_t)(from + 1);
    }
    shape.sizes[to] *= count;
    return ir_reshape(builder, ir_permute(builder, ir_reshape(builder, x, &split), order), &shape);
}

// The exchanges run along the later of the two axes, where neighbours share a thread.
ir_value *tile_repack(ir_builder *builder, const packed_tile *tile, int axis) {
    ir_value *words = tile->words;
    if (axis > tile->axis)
        words = transpose_squares(builder, words, axis, tile->bits);
    if (axis != tile->axis)
        words = turn_runs(builder, words, axis, tile->axis, IR_WORD_BITS / tile->bits);
    if (axis < tile->axis)
        words = transpose_squares(builder, words, tile->axis, tile->bits);
    return words;
}
