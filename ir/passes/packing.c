// Rewrites accesses to packed tensors as accesses to their words. An aligned run moves each word
// once, and values that go from one packed tensor to another are never unpacked. Any other access,
// and every access at -O0, takes a word for each lane.
#include "ir/passes/packing.h"
#include "ir/passes/passes.h"

typedef struct {
    pass_context *context;
    packed_tile *origins; // by value id: the words that hold its low bits, if it was read from any
} packing;

// Makes `words` the access to the word of each lane.
static word_field locate_fields(ir_builder *builder, const packed_access *packed,
                                ir_access *words) {
    const ir_argument *argument = packed->argument;
    *words = packed->access;
    ir_value **coordinate = &words->coordinates[argument->packed_axis];
    return field_at(builder, *coordinate, argument->packed_bits, !argument->is_unsigned,
                    coordinate);
}

static void make_atomic(ir_access *words) {
    words->attributes.ordering = IR_RELAXED;
    words->attributes.scope = IR_SCOPE_DEVICE;
}

// Other blocks may be writing the other fields of a shared tensor's word.
static ir_value *read_part_of_words(ir_builder *builder, const packed_access *packed,
                                    ir_access *words) {
    if (packed->argument->is_writable && !packed->argument->has_pieces)
        make_atomic(words);
    return ir_build_access(builder, IR_READ, words);
}

static ir_value *read_lanes(ir_builder *builder, const packed_access *packed) {
    ir_access words;
    word_field field = locate_fields(builder, packed, &words);
    words.value = ir_integer(builder, SCALAR_I32, 0);
    ir_value *values = field_extract(builder, &field, read_part_of_words(builder, packed, &words));
    values = ir_convert(builder, values, SCALAR_I8, false);
    if (ir_equals(packed->access.value, 0))
        return values;
    return ir_select(builder, packed->access.mask, values, packed->access.value);
}

static ir_value *read_run(ir_builder *builder, const packed_access *packed, word_run *run,
                          packed_tile *origin) {
    bool is_signed = !packed->argument->is_unsigned;
    int64_t pad = 0, count = 1 << run->bits;
    bool pads_words = ir_is_integer(packed->access.value, &pad) && !run->is_irregular;
    run->words.value =
        ir_integer(builder, SCALAR_I32, UINT32_MAX / (count - 1) * (pad & (count - 1)));
    ir_value *words = run_fills_words(builder, run)
                          ? ir_build_access(builder, IR_READ, &run->words)
                          : read_part_of_words(builder, packed, &run->words);
    bool pad_fits = (uint8_t)(pad + (is_signed ? count / 2 : 0)) < count;
    packed_tile tile = {words, run->axis, run->bits, is_signed, pads_words && pad_fits};
    if (pads_words) {
        tile.words = bits_select(builder, run_ones(builder, run), words, run->words.value);
        *origin = tile;
    }
    ir_value *values = tile_unpack(builder, &tile);
    if (tile.is_exact)
        return values;
    return ir_select(builder, packed->access.mask, values, packed->access.value);
}

// Stores words->value, which is zero outside `ones`, and leaves the other bits of each word alone.
static void write_bits_atomically(ir_builder *builder, ir_access *words, ir_value *ones) {
    bool may_repeat = words->attributes.indexed;
    words->attributes.indexed = false;
    make_atomic(words);
    if (may_repeat) {
        atomic_replace_bits(builder, words, ones);
        return;
    }
    atomic_apply(builder, words, IR_ATOMIC_AND, ir_binary_with(builder, SCALAR_XOR, ones, -1));
    atomic_apply(builder, words, IR_ATOMIC_OR, words->value);
}

static void write_lanes(ir_builder *builder, const packed_access *packed) {
    ir_access words;
    word_field field = locate_fields(builder, packed, &words);
    words.value = field_place(builder, &field, packed->access.value);
    ir_value *last = ir_binary_with(builder, SCALAR_SUB, packed->length, 1);
    ir_value *ends_line = ir_binary(
        builder, SCALAR_EQ, packed->access.coordinates[packed->argument->packed_axis], last);
    ir_value *with_spares =
        ir_binary(builder, SCALAR_SHL, ir_integer(builder, SCALAR_I32, -1), field.shift);
    write_bits_atomically(builder, &words,
                          ir_select(builder, ends_line, with_spares, field_ones(builder, &field)));
}

// Adds the spare slots of each line whose last value is among `ones`.
static ir_value *with_spare_slots(ir_builder *builder, const word_run *run, ir_value *ones) {
    ir_value *line = run_cut_ones(builder, run, &run->line_end);
    ir_value *all_but_last =
        ir_apply(builder, SCALAR_SHR, false, line, ir_integer(builder, SCALAR_I32, run->bits));
    ir_value *has_last = ir_apply(builder, SCALAR_GT, false, ones, all_but_last);
    ir_value *spares = ir_binary_with(builder, SCALAR_XOR, line, -1);
    return ir_select(builder, has_last, ir_binary(builder, SCALAR_OR, ones, spares), ones);
}

static void write_run(ir_builder *builder, const packed_access *packed, word_run *run,
                      ir_value *words) {
    ir_value *ones = run_ones(builder, run);
    if (run->is_irregular) {
        ones = tile_pack(builder, ir_convert(builder, packed->access.mask, SCALAR_I8, true),
                         run->axis, run->bits);
        run->words.mask = ir_binary(builder, SCALAR_AND, run->words.mask,
                                    ir_binary_with(builder, SCALAR_NE, ones, 0));
    }
    run->words.value = ir_binary(builder, SCALAR_AND, words, ones);
    if (!run_fills_words(builder, run)) {
        ones = with_spare_slots(builder, run, ones);
        if (!packed->argument->has_pieces || run->words.attributes.indexed) {
            write_bits_atomically(builder, &run->words, ones);
            return;
        }
        ir_access before = run->words;
        before.value = ir_integer(builder, SCALAR_I32, 0);
        ir_value *old = ir_build_access(builder, IR_READ, &before);
        run->words.value = bits_select(builder, ones, run->words.value, old);
    }
    ir_build_access(builder, IR_WRITE, &run->words);
}

// True if a conversion takes its operand's top bit to mean what it means in the tile's values.
static bool reads_as_field(const ir_op *conversion, const packed_tile *tile) {
    bool is_clear =
        !tile->is_signed && tile->bits < scalar_bits(ir_operand(conversion, 0)->type->element);
    return is_clear || conversion->attributes.is_signed == tile->is_signed;
}

// Moves the words behind a value as `op` moves the value. Conversions keep its low bits.
static packed_tile follow_words(ir_builder *builder, const ir_op *op, packed_tile tile) {
    ir_shape shape = ir_result(op)->type->shape;
    int8_t places[IR_MAX_RANK];
    if (op->code == IR_PERMUTE) {
        const int8_t *order = op->attributes.permutation;
        tile.axis = (int)((const int8_t *)memchr(order, tile.axis, shape.rank) - order);
        tile.words = ir_permute(builder, tile.words, order);
    } else if (op->code == IR_RESHAPE &&
               ir_shape_match_axes(&ir_operand(op, 0)->type->shape, &shape, places)) {
        tile.axis = (uint8_t)places[tile.axis];
        shape.sizes[tile.axis] /= IR_WORD_BITS / tile.bits;
        tile.words = ir_reshape(builder, tile.words, &shape);
    } else if ((op->code != IR_EXTI && op->code != IR_TRUNCI) ||
               ir_result(op)->type->element == SCALAR_I1) {
        tile.words = NULL;
    }
    tile.is_exact &= op->code != IR_EXTI || reads_as_field(op, &tile);
    return tile;
}

static ir_value *words_to_write(ir_rewriter *rewriter, const ir_op *op, const word_run *run) {
    ir_builder *builder = &rewriter->builder;
    const packing *self = rewriter->state;
    packed_tile origin = self->origins[ir_operand(op, IR_ACCESS_VALUE)->id];
    if (!origin.words || origin.bits != run->bits)
        return tile_pack(builder, ir_mapped_operand(rewriter, op, IR_ACCESS_VALUE), run->axis,
                         run->bits);
    pass_remark(self->context, builder, "packed: %s, without unpacking",
                origin.axis == run->axis ? "words are copied"
                                         : "fields are exchanged between words");
    return tile_repack(builder, &origin, run->axis);
}

static void lower_access(ir_rewriter *rewriter, const ir_op *op) {
    ir_builder *builder = &rewriter->builder;
    packing *self = rewriter->state;
    const ir_argument *argument = ir_accessed_argument(op);
    ir_value *length = ir_tensor_extent(ir_operand(op, IR_ACCESS_TENSOR), argument->packed_axis);
    packed_access packed = {ir_mapped_access(rewriter, op), argument, ir_mapped(rewriter, length)};
    if (op->code == IR_UPDATE) {
        ir_access words;
        word_field field = locate_fields(builder, &packed, &words);
        ir_map(rewriter, ir_result(op), atomic_on_field(builder, &words, &field));
        return;
    }
    word_run run;
    bool is_run = self->context->options->optimization && run_find(builder, &packed, &run);
    if (!is_run)
        pass_remark(self->context, builder,
                    "packed: a word for each lane, as the lanes are not known to fill whole words");
    if (op->code == IR_READ)
        ir_map(rewriter, ir_result(op),
               is_run ? read_run(builder, &packed, &run, &self->origins[ir_result(op)->id])
                      : read_lanes(builder, &packed));
    else if (is_run)
        write_run(builder, &packed, &run, words_to_write(rewriter, op, &run));
    else
        write_lanes(builder, &packed);
}

static ir_value *tensor_of_words(ir_rewriter *rewriter, const ir_op *op) {
    const ir_argument *packed = op->attributes.tensor;
    ir_argument *words = arena_copy(rewriter->from->context->memory, packed, sizeof *packed);
    words->element = SCALAR_I32;
    words->packed_bits = words->packed_axis = 0;
    ir_values operands = ir_mapped_operands(rewriter, op);
    ir_value **extents = operands.items + 1;
    extents[packed->packed_axis] =
        line_words(&rewriter->builder, extents[packed->packed_axis], packed->packed_bits);
    return ir_tensor(&rewriter->builder, words, operands.items[0], extents, extents + packed->rank);
}

static bool is_packed_access(const ir_op *op) {
    return ir_is_access(op) && ir_accessed_argument(op)->packed_bits;
}

// For an op on one value that came from words. True if it has been replaced.
static bool use_words(ir_rewriter *rewriter, const ir_op *op, const packed_tile *tile) {
    const packing *self = rewriter->state;
    scalar_type element = ir_result(op)->type->element;
    self->origins[ir_result(op)->id] = follow_words(&rewriter->builder, op, *tile);
    if (op->code != IR_ITOF || element > SCALAR_F32 || !tile->is_exact || !reads_as_field(op, tile))
        return false;
    ir_map(rewriter, ir_result(op), tile_unpack_floats(&rewriter->builder, tile, element));
    return true;
}

static bool visit(ir_rewriter *rewriter, const ir_op *op) {
    const packing *self = rewriter->state;
    if (op->operands.count == 1 && op->results.count == 1 &&
        self->origins[ir_operand(op, 0)->id].words)
        return use_words(rewriter, op, &self->origins[ir_operand(op, 0)->id]);
    if (op->code == IR_TENSOR && op->attributes.tensor->packed_bits)
        ir_map(rewriter, ir_result(op), tensor_of_words(rewriter, op));
    else if (is_packed_access(op))
        lower_access(rewriter, op);
    else
        return false;
    return true;
}

ir_function *pass_lower_packing(const ir_function *kernel, pass_context *context) {
    bool has_packed_tensor = false;
    VECTOR_EACH (argument, kernel->signature->arguments)
        has_packed_tensor |= argument->packed_bits != 0;
    if (!has_packed_tensor)
        return NULL;
    packing self = {context, ARENA_ARRAY(context->memory, packed_tile, kernel->value_count)};
    return ir_rewrite(kernel, visit, &self);
}
