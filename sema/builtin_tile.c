// Builtins that make, reshape and multiply tiles.
#include "sema/builtin.h"

static sema_value build_iota(sema_state *sema, const sema_call *call) {
    sema_value list = {.kind = SEMA_LIST, .span = call->span, .count = 1, .items = call->arguments};
    ir_shape shape;
    if (!sema_shape_of_list(sema, list, &shape))
        return SEMA_FAILED;
    return sema_number_of(&sema_i32, ir_lanes(&sema->builder, SCALAR_I32, 1, 0, shape.sizes[0]),
                          call->span);
}

static sema_value build_reshape(sema_state *sema, const sema_call *call) {
    sema_value tile = sema_settle(sema, call->arguments[0]);
    ir_shape shape;
    if (!tile.kind || !sema_shape_of_list(sema, call->arguments[1], &shape))
        return SEMA_FAILED;
    if (ir_shape_lanes(&shape) != ir_shape_lanes(sema_shape(tile)))
        return sema_error(sema, call->span,
                          "cannot reshape %s to %s: the numbers of elements differ",
                          sema_type_text(sema, tile), sema_shape_text(sema, &shape));
    return sema_number_of(tile.element, ir_reshape(&sema->builder, tile.ir, &shape), call->span);
}

static sema_value build_broadcast(sema_state *sema, const sema_call *call) {
    sema_value tile = sema_settle(sema, call->arguments[0]);
    ir_shape shape;
    if (!tile.kind || !sema_shape_of_list(sema, call->arguments[1], &shape))
        return SEMA_FAILED;
    return sema_convert_to_type(sema, tile, tile.element, &shape);
}

static bool read_order(sema_state *sema, const sema_call *call, int rank, int8_t *order) {
    if (call->count == 1) {
        order[0] = 1;
        order[1] = 0;
        if (rank != 2)
            sema_error(sema, call->span,
                       "'transpose' takes two axes, but the rank is %d\n"
                       "use permute(v, [...]), or t[:, newaxis] for a column",
                       rank);
        return rank == 2;
    }
    sema_value list = call->arguments[1];
    unsigned seen = 0;
    for (int i = 0; i < list.count; i++) {
        int axis;
        if (!sema_axis(sema, list.items[i], rank, &axis))
            return false;
        order[i] = (int8_t)axis;
        seen |= 1U << axis;
    }
    bool is_whole = list.count == rank && seen == (1U << rank) - 1;
    if (!is_whole)
        sema_error(sema, list.span, "a permutation must name each of the %d axes once", rank);
    return is_whole;
}

static sema_value build_permute(sema_state *sema, const sema_call *call) {
    sema_value subject = call->arguments[0];
    int8_t order[IR_MAX_RANK] = {0};
    if (subject.kind == SEMA_NUMBER && !sema->mode.flat)
        return read_order(sema, call, sema_shape(subject)->rank, order)
                   ? sema_number_of(subject.element, ir_permute(&sema->builder, subject.ir, order),
                                    call->span)
                   : SEMA_FAILED;
    if (!sema_expect(sema, subject, SEMA_VIEW).kind ||
        !read_order(sema, call, subject.view->stages->rank, order))
        return SEMA_FAILED;
    ir_view window = ir_view_whole(subject.view->stages);
    for (int axis = 0; axis < window.rank; axis++) {
        window.sizes[axis] = window.parent->sizes[order[axis]];
        window.maps[order[axis]].axis = axis;
    }
    return sema_add_stage(sema, subject, &window);
}

static sema_value build_cat(sema_state *sema, const sema_call *call) {
    sema_value pair[] = {call->arguments[0], call->arguments[1]};
    const sema_value *option = sema_option(call, "axis");
    ir_shape shape = *sema_shape(pair[0]);
    int axis = 0;
    if (!shape.rank || !ir_shape_equal(&shape, sema_shape(pair[1])))
        return sema_error(sema, call->span,
                          "'cat' joins two tiles of one shape, not %s and %s\n"
                          "that keeps the result's extent a power of two",
                          sema_type_text(sema, pair[0]), sema_type_text(sema, pair[1]));
    if ((option && !sema_axis(sema, *option, shape.rank, &axis)) ||
        !sema_unify_choices(sema, pair, call->span))
        return SEMA_FAILED;
    shape.sizes[axis] *= 2;
    if (!sema_check_shape(sema, &shape, call->span))
        return SEMA_FAILED;
    const ir_type *type = ir_reshaped_type(sema->unit->context, pair[0].ir->type, &shape);
    ir_value *joined =
        ir_build(&sema->builder, IR_CAT, type, (ir_value *[]){pair[0].ir, pair[1].ir}, 2,
                 &(ir_attributes){.axis = (uint8_t)axis});
    return sema_number_of(pair[0].element, joined, call->span);
}

static int bits_of(const sema_element *element) {
    return element->field_bits ? element->field_bits : scalar_bits(element->scalar);
}

static sema_value build_bitcast(sema_state *sema, const sema_call *call) {
    sema_value type = call->arguments[0], value = sema_settle(sema, call->arguments[1]);
    if (!value.kind)
        return value;
    if (type.shape->rank)
        return sema_error(sema, type.span, "'bitcast' takes an element type, and keeps the shape");
    if (type.element->field_bits || bits_of(type.element) != bits_of(value.element))
        return sema_error(sema, call->span, "cannot bitcast %s to %s: they have %d and %d bits",
                          value.element->name, type.element->name, bits_of(value.element),
                          bits_of(type.element));
    return sema_result(call, type.element,
                       ir_bitcast(&sema->builder, value.ir, type.element->scalar));
}

static sema_value build_sizeof(sema_state *sema, const sema_call *call) {
    sema_value subject = call->arguments[0];
    if (subject.kind != SEMA_NUMBER && !sema_expect(sema, subject, SEMA_TYPE).kind)
        return SEMA_FAILED;
    const ir_shape *shape = subject.kind == SEMA_TYPE ? subject.shape : sema_shape(subject);
    int64_t lanes = sema->mode.is_view_body ? 1 : ir_shape_lanes(shape);
    return sema_constant(sema, &sema_i32, (uint64_t)(lanes * scalar_bytes(subject.element->scalar)),
                         call->span);
}

// NULL if there is no product of this type.
static const sema_element *usual_accumulator(const sema_element *element) {
    if (sema_is_float(element))
        return element == &sema_f64 ? &sema_f64 : &sema_f32;
    return element->scalar == SCALAR_I8 ? &sema_i32 : NULL;
}

static sema_value accumulator(sema_state *sema, const sema_call *call) {
    sema_value a = call->arguments[0], b = call->arguments[1];
    const sema_element *usual = usual_accumulator(a.element);
    if (a.element->scalar != b.element->scalar)
        return sema_error(sema, call->span,
                          "the operands of 'mma' must share a type, but they are %s and %s\n"
                          "cast one of them",
                          a.element->name, b.element->name);
    if (!usual)
        return sema_error(sema, call->span, "'mma' takes floats, i8 or u8, not %s",
                          a.element->name);
    if (call->count == 2)
        return sema_constant(sema, usual, 0, call->span);
    sema_value given = call->arguments[2];
    bool allows_f16 =
        sema_is_float(a.element) && (a.element == &sema_f16 || bits_of(a.element) == 8);
    if (given.is_literal)
        return sema_convert(sema, given, usual);
    if (given.element != usual && !(allows_f16 && given.element == &sema_f16))
        return sema_error(sema, given.span, "'mma' of %s accumulates in %s%s, not %s",
                          a.element->name, usual->name, allows_f16 ? " or f16" : "",
                          given.element->name);
    return given;
}

static ir_shape matrices(const ir_shape *batch, int64_t rows, int64_t columns) {
    ir_shape shape = *batch;
    shape.sizes[shape.rank++] = rows;
    shape.sizes[shape.rank++] = columns;
    return shape;
}

// Tile IR has at most one batch axis, which all three operands must have.
static ir_value *batched(ir_builder *builder, ir_value *tile, const ir_shape *whole) {
    int64_t rows = whole->sizes[whole->rank - 2], columns = whole->sizes[whole->rank - 1];
    int64_t count = ir_shape_lanes(whole) / (rows * columns);
    ir_shape flat = matrices(&(ir_shape){count > 1, {count}}, rows, columns);
    return ir_reshape(builder, ir_broadcast(builder, tile, whole), &flat);
}

// The shapes of the three operands, with their batch axes broadcast.
static bool product_shapes(sema_state *sema, const sema_call *call, ir_shape *shapes) {
    ir_shape a = *sema_shape(call->arguments[0]), b = *sema_shape(call->arguments[1]), batch;
    a.rank -= 2;
    b.rank -= 2;
    if (a.rank < 0 || b.rank < 0 || a.sizes[a.rank + 1] != b.sizes[b.rank] ||
        !ir_shape_join(&a, &b, &batch)) {
        sema_error(sema, call->span,
                   "'mma' cannot multiply %s by %s\n"
                   "it takes [M, K] and [K, N], after any batch axes",
                   sema_type_text(sema, call->arguments[0]),
                   sema_type_text(sema, call->arguments[1]));
        return false;
    }
    shapes[0] = matrices(&batch, a.sizes[a.rank], b.sizes[b.rank]);
    shapes[1] = matrices(&batch, b.sizes[b.rank], b.sizes[b.rank + 1]);
    shapes[2] = matrices(&batch, a.sizes[a.rank], b.sizes[b.rank + 1]);
    return sema_check_shape(sema, &shapes[0], call->span) &&
           sema_check_shape(sema, &shapes[1], call->span) &&
           sema_check_shape(sema, &shapes[2], call->span);
}

static sema_value build_mma(sema_state *sema, const sema_call *call) {
    ir_builder *builder = &sema->builder;
    sema_value a = call->arguments[0], b = call->arguments[1];
    ir_shape shapes[3], joined;
    sema_value total = product_shapes(sema, call, shapes) ? accumulator(sema, call) : SEMA_FAILED;
    if (!total.kind)
        return total;
    if (!ir_shape_join(sema_shape(total), &shapes[2], &joined) ||
        !ir_shape_equal(&joined, &shapes[2]))
        return sema_error(sema, total.span, "the accumulator has shape %s, but the product has %s",
                          sema_shape_text(sema, sema_shape(total)),
                          sema_shape_text(sema, &shapes[2]));
    ir_value *operands[] = {a.ir, b.ir, total.ir};
    for (int i = 0; i < 3; i++)
        operands[i] = batched(builder, operands[i], &shapes[i]);
    bool is_float = sema_is_float(a.element);
    ir_attributes signs = {.is_signed = !a.element->is_unsigned,
                           .right_is_signed = !b.element->is_unsigned};
    ir_value *product = ir_build(builder, is_float ? IR_MMAF : IR_MMAI, operands[2]->type, operands,
                                 3, is_float ? NULL : &signs);
    return sema_number_of(total.element, ir_reshape(builder, product, &shapes[2]), call->span);
}

const sema_builtin sema_tile_builtins[] = {
    {"mma", "nn|n", "a, b, acc", NULL, build_mma, 0, SEMA_TILES},
    {"iota", "n", "n", NULL, build_iota, 0, SEMA_TILES},
    {"reshape", "nl", "tile, [m, n]", NULL, build_reshape, 0, SEMA_TILES},
    {"broadcast", "nl", "tile, [m, n]", NULL, build_broadcast, 0, SEMA_TILES},
    {"transpose", "x", "view or tile", NULL, build_permute, 0, 0},
    {"permute", "xl", "view or tile, [axes]", NULL, build_permute, 0, 0},
    {"cat", "nn", "a, b, .axis = k", "axis ", build_cat, 0, SEMA_TILES},
    {"bitcast", "tn", "type, value", NULL, build_bitcast, 0, 0},
    {"sizeof", "x", "type", NULL, build_sizeof, 0, 0},
    {0},
};
