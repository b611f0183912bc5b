// Subscripts on tiles: new axes, and sub-tiles that start at a multiple of their length.
#include <inttypes.h>

#include "sema/expression.h"

typedef struct {
    ir_shape part, result; // the part keeps every axis of the tile
    ir_value *operands[1 + IR_MAX_RANK];
    ir_value *is_inside;
} extraction;

static bool length_of(sema_state *sema, const sema_selector *selector, int64_t whole,
                      int64_t *length) {
    *length = selector->kind == SEMA_WHOLE ? whole : 1;
    if (selector->limit || (selector->start && selector->start->type->shape.rank))
        sema_error(
            sema, selector->span,
            "a tile takes only scalar indices and slices\nsubscript the view before loading");
    else if (selector->length && (!ir_is_integer(selector->length, length) ||
                                  !sema_is_power_of_two(*length) || *length > whole))
        sema_error(sema, selector->span,
                   "a sub-tile's length must be a constant power of two, at most %" PRId64, whole);
    else if (selector->length && !ir_view_is_multiple(selector->start, *length))
        sema_error(
            sema, selector->span,
            "a sub-tile must be aligned: its start must be a multiple of its length, %" PRId64,
            *length);
    else
        return true;
    return false;
}

static bool select_axis(sema_state *sema, extraction *cut, const sema_selector *selector,
                        int64_t whole) {
    ir_builder *builder = &sema->builder;
    int64_t length;
    if (!length_of(sema, selector, whole, &length))
        return false;
    ir_value *start = selector->start ? selector->start : ir_integer(builder, SCALAR_I64, 0);
    ir_value *is_inside = ir_view_guard(builder, ir_bool(builder, true), start,
                                        ir_integer(builder, SCALAR_I64, whole));
    if (selector->index.is_constant && ir_equals(is_inside, 0)) {
        sema_error(sema, selector->span, "%s is outside the tile, whose extent here is %" PRId64,
                   sema_describe_constant(sema->memory, selector->index), whole);
        return false;
    }
    cut->is_inside = ir_binary(builder, SCALAR_AND, cut->is_inside, is_inside);
    // Masking keeps the number in range, whatever the start.
    ir_value *number =
        ir_binary_with(builder, SCALAR_SHR, ir_convert(builder, start, SCALAR_I32, true),
                       __builtin_ctzll((uint64_t)length));
    cut->operands[1 + cut->part.rank] =
        ir_binary_with(builder, SCALAR_AND, number, whole / length - 1);
    cut->part.sizes[cut->part.rank++] = length;
    if (selector->kind != SEMA_INDEX)
        cut->result.sizes[cut->result.rank++] = length;
    return true;
}

sema_value sema_subtile(sema_state *sema, sema_value tile, const sema_selector *selectors,
                        int count, source_span span) {
    ir_builder *builder = &sema->builder;
    const ir_shape *shape = sema_shape(tile);
    extraction cut = {.operands = {tile.ir}, .is_inside = ir_bool(builder, true)};
    for (int i = 0; i < count || cut.part.rank < shape->rank; i++) {
        sema_selector selector = i < count ? selectors[i] : (sema_selector){.kind = SEMA_WHOLE};
        if (selector.kind == SEMA_ADDED)
            cut.result.sizes[cut.result.rank++] = 1;
        else if (cut.part.rank == shape->rank)
            return sema_error(sema, selector.span, "too many subscripts for %s, whose rank is %d",
                              sema_type_text(sema, tile), shape->rank);
        else if (!select_axis(sema, &cut, &selector, shape->sizes[cut.part.rank]))
            return SEMA_FAILED;
        if (cut.result.rank > IR_MAX_TENSOR_RANK)
            return sema_error(sema, span, "too many axes: the limit is %d", IR_MAX_TENSOR_RANK);
    }
    const ir_type *type = ir_reshaped_type(sema->unit->context, tile.ir->type, &cut.part);
    ir_value *part = ir_build(builder, IR_EXTRACT, type, cut.operands, 1 + shape->rank, NULL);
    part = ir_select(builder, cut.is_inside, ir_reshape(builder, part, &cut.result),
                     ir_integer(builder, type->element, 0));
    return sema_number_of(tile.element, part, span);
}
