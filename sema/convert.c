// Conversions between types, and the checks that a value is what its use needs.
#include <inttypes.h>

#include "sema/expression.h"

sema_value sema_constant(sema_state *sema, const sema_element *element, uint64_t bits,
                         source_span span) {
    sema_value value =
        sema_number_of(element, ir_integer(&sema->builder, element->scalar, (int64_t)bits), span);
    value.is_constant = true;
    return value;
}

sema_value sema_real_literal(sema_state *sema, double real, source_span span) {
    sema_value value = sema_constant(sema, &sema_f32, scalar_from_double(SCALAR_F32, real), span);
    value.is_literal = true;
    value.exact = real;
    return value;
}

sema_value sema_zero(sema_state *sema, sema_value type) {
    ir_value *zero = ir_integer(&sema->builder, type.element->scalar, 0);
    return sema_number_of(type.element, ir_broadcast(&sema->builder, zero, type.shape), type.span);
}

static const char *mismatch_hint(sema_state *sema, sema_value value, sema_kind wanted) {
    const char *text = sema_quote(sema, value.span);
    if (wanted == SEMA_NUMBER && (value.kind == SEMA_VIEW || value.kind == SEMA_ELEMENTS))
        return arena_format(sema->memory, "\nread it with %s(%s)",
                            value.kind == SEMA_VIEW ? "load" : "gather", text);
    if (wanted == SEMA_NUMBER && value.kind == SEMA_CHUNK)
        return arena_format(sema->memory, "\nindices(%s) gives its positions", text);
    if (wanted == SEMA_NUMBER && value.kind == SEMA_HELPER && value.helper->generics &&
        value.helper->span.file == value.span.file && value.helper->span.begin > value.span.begin)
        return "\na helper with compile-time parameters must be declared before its use";
    if (value.kind == SEMA_PARTITION)
        return arena_format(sema->memory, "\npick one of its tiles, as in %s[i, j]", text);
    if (value.kind == SEMA_ELEMENTS)
        return "\nwith these indices it can only be gathered, scattered or updated atomically";
    return wanted == SEMA_PARTITION ? "\nmake one with partition(v, [m, n])" : "";
}

sema_value sema_expect(sema_state *sema, sema_value value, sema_kind kind) {
    static const char *const wanted[] = {
        [SEMA_NUMBER] = "a scalar or a tile",
        [SEMA_VIEW] = "a view",
        [SEMA_PARTITION] = "a partition",
        [SEMA_CHUNKS] = "chunks(n, B)",
        [SEMA_CHUNK] = "a chunk of a loop over chunks(n, B)",
        [SEMA_TYPE] = "a type",
        [SEMA_LIST] = "a list such as [8, 16]",
        [SEMA_STRING] = "a string",
        [SEMA_HELPER] = "a helper's name",
    };
    if (!value.kind || value.kind == kind || (kind == SEMA_HELPER && value.kind == SEMA_BUILTIN))
        return value;
    bool is_element =
        value.kind == SEMA_ELEMENTS || (value.kind == SEMA_VIEW && !value.view->stages->rank);
    if (kind == SEMA_NUMBER && is_element && sema->mode.is_view_body)
        return sema_read_elements(sema, value);
    return sema_error(sema, value.span, "expected %s, but '%s' is %s%s", wanted[kind],
                      sema_quote(sema, value.span), sema_type_text(sema, value),
                      mismatch_hint(sema, value, kind));
}

bool sema_fits(sema_value constant, const sema_element *element) {
    scalar_type type = element->scalar;
    if (sema_is_float(element)) {
        double real = sema_real_value(constant);
        double held = scalar_to_double(type, scalar_from_double(type, real));
        // An 8-bit float saturates, which shows as a gap wider than rounding leaves.
        return isfinite(real)
                   ? isfinite(held) && (fabs(real) < 1 || fabs(held) > fabs(real) * 0.875)
                   : isnan(real) || isinf(held);
    }
    if (sema_is_float(constant.element))
        return false;
    __int128 number = sema_integer_value(constant);
    __int128 largest = scalar_largest(type, !element->is_unsigned);
    return number <= largest && number >= (element->is_unsigned ? 0 : -largest - 1);
}

sema_value sema_settle(sema_state *sema, sema_value value) {
    if (value.is_literal && !sema_fits(value, value.element))
        return sema_error(sema, value.span, "%s does not fit in %s\ncast it to f64",
                          sema_describe_constant(sema->memory, value), value.element->name);
    value.is_literal = false;
    return value;
}

static ir_value *cast_lanes(ir_builder *builder, ir_value *lanes, const sema_element *from,
                            const sema_element *to) {
    if (from == to)
        return lanes;
    if (from->is_storage_only || (to->is_storage_only && !sema_is_float(from))) {
        lanes = from->is_storage_only ? ir_convert(builder, lanes, SCALAR_F32, true)
                                      : cast_lanes(builder, lanes, from, &sema_f32);
        from = &sema_f32;
    }
    if (to == &sema_bool)
        return ir_binary_with(builder, SCALAR_NE, lanes, 0);
    if (from == &sema_bool && sema_is_float(to))
        lanes = ir_convert(builder, lanes, SCALAR_I32, false);
    return ir_convert(builder, lanes, to->scalar, !(sema_is_float(from) ? to : from)->is_unsigned);
}

sema_value sema_cast(sema_state *sema, sema_value number, const sema_element *element) {
    if (!number.kind)
        return number;
    sema_value result = sema_number_of(element, NULL, number.span);
    result.is_constant = number.is_constant;
    // Arithmetic on literals was done both in f32 and in f64. A plain literal is rounded only once.
    bool uses_exact = number.is_literal && sema_is_float(number.element) &&
                      (element == &sema_f64 || number.ir->op->attributes.bits ==
                                                   scalar_from_double(SCALAR_F32, number.exact));
    result.ir = uses_exact
                    ? cast_lanes(&sema->builder, ir_float(&sema->builder, SCALAR_F64, number.exact),
                                 &sema_f64, element)
                    : cast_lanes(&sema->builder, number.ir, number.element, element);
    return result;
}

sema_value sema_convert(sema_state *sema, sema_value value, const sema_element *element) {
    value = sema_expect(sema, value, SEMA_NUMBER);
    if (value.kind && sema_is_float(value.element) && !sema_is_float(element) &&
        element != &sema_bool)
        return sema_error(sema, value.span,
                          "converting %s to %s needs a cast\n(%s)x truncates and saturates",
                          value.element->name, element->name, element->name);
    return sema_cast(sema, value, element);
}

bool sema_fit_shape(ir_shape *own, const ir_shape *shape) {
    while (own->rank > shape->rank && own->sizes[0] == 1)
        memmove(own->sizes, own->sizes + 1, (size_t)--own->rank * sizeof *own->sizes);
    ir_shape joined;
    return ir_shape_join(own, shape, &joined) && ir_shape_equal(&joined, shape);
}

sema_value sema_convert_to_type(sema_state *sema, sema_value value, const sema_element *element,
                                const ir_shape *shape) {
    sema_value result = sema_convert(sema, value, element);
    if (!result.kind || sema->mode.is_view_body)
        return result;
    ir_shape own = *sema_shape(result);
    if (!sema_fit_shape(&own, shape))
        return sema_error(sema, value.span, "cannot convert %s to %s%s%s",
                          sema_type_text(sema, value), element->name,
                          shape->rank ? sema_shape_text(sema, shape) : "",
                          shape->rank ? ": the shapes do not broadcast"
                                      : ", a scalar\ndeclare it with the tile's shape, or as auto");
    result.ir = ir_broadcast(&sema->builder, ir_reshape(&sema->builder, result.ir, &own), shape);
    result.is_constant &= !shape->rank;
    return result;
}

sema_value sema_truth(sema_state *sema, sema_value value) {
    if (value.is_complement && sema_is_tile(value))
        return sema_error(sema, value.span,
                          "'~' of a bool is -1 or -2, as in C, so it is always true\nuse '!'");
    return sema_cast(sema, sema_expect(sema, value, SEMA_NUMBER), &sema_bool);
}

ir_value *sema_index(sema_state *sema, sema_value value, const char *what) {
    value = sema_expect(sema, value, SEMA_NUMBER);
    if (!value.kind)
        return NULL;
    if (sema_is_float(value.element)) {
        sema_error(sema, value.span, "%s must be an integer, not %s", what,
                   sema_type_text(sema, value));
        return NULL;
    }
    if (value.element == &sema_u64) // its upper half must not pass for negative numbers
        return ir_apply(&sema->builder, SCALAR_MIN, false, value.ir,
                        ir_integer(&sema->builder, SCALAR_I64, INT64_MAX));
    return sema_cast(sema, value, &sema_i64).ir;
}

ir_value *sema_scalar_index(sema_state *sema, sema_value value, const char *what) {
    ir_value *index = sema_index(sema, value, what);
    if (!index || !index->type->shape.rank)
        return index;
    if (sema->mode.is_view_body)
        sema_error(sema, value.span, "%s cannot depend on the view's coordinates", what);
    else
        sema_error(sema, value.span, "%s must be a scalar, not %s", what,
                   sema_type_text(sema, value));
    return NULL;
}

bool sema_require_constant(sema_state *sema, sema_value value, const char *what) {
    value = sema_expect(sema, value, SEMA_NUMBER);
    if (value.kind && !value.is_constant)
        sema_error(sema, value.span, "%s must be a constant%s", what,
                   sema_is_tile(value)              ? " scalar"
                   : ir_is_constant(value.ir, NULL) ? "\ndeclare the variables that it uses const"
                                                    : ", but this is only known at run time");
    return value.is_constant;
}

bool sema_integer_in(sema_state *sema, sema_value value, const char *what, int low, int high,
                     int *result) {
    if (!sema_require_constant(sema, value, what) || !sema_index(sema, value, what))
        return false;
    __int128 number = sema_integer_value(value);
    if (number < low || number > high) {
        sema_error(sema, value.span, "%s must be from %d to %d, not %s", what, low, high,
                   sema_describe_constant(sema->memory, value));
        return false;
    }
    *result = (int)number;
    return true;
}

bool sema_axis(sema_state *sema, sema_value value, int rank, int *axis) {
    if (!sema_integer_in(sema, value, "an axis", INT32_MIN, INT32_MAX, axis))
        return false;
    if (*axis < -rank || *axis >= rank) {
        sema_error(sema, value.span, "there is no axis %d: the rank is %d", *axis, rank);
        return false;
    }
    *axis += *axis < 0 ? rank : 0;
    return true;
}

bool sema_check_shape(sema_state *sema, const ir_shape *shape, source_span span) {
    int64_t lanes = 1;
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t size = shape->sizes[axis];
        if (!sema_is_power_of_two(size)) {
            sema_error(sema, span,
                       "each extent of a tile must be a power of two, but the shape is %s\n"
                       "round %" PRId64 " up: outside a view, lanes are padded or dropped",
                       sema_shape_text(sema, shape), size);
            return false;
        }
        if (size > SEMA_MAX_LANES / lanes) {
            sema_error(sema, span, "a tile of shape %s is too large: the limit is %d elements",
                       sema_shape_text(sema, shape), SEMA_MAX_LANES);
            return false;
        }
        lanes *= size;
    }
    return true;
}

bool sema_shape_of_list(sema_state *sema, sema_value list, ir_shape *shape) {
    if (!list.kind)
        return false;
    shape->rank = list.count;
    for (int axis = 0; axis < list.count; axis++) {
        int size;
        if (!sema_integer_in(sema, list.items[axis], "a tile's extent", 1, SEMA_MAX_LANES, &size))
            return false;
        shape->sizes[axis] = size;
    }
    return sema_check_shape(sema, shape, list.span);
}

bool sema_join_shape(sema_state *sema, ir_shape *shape, sema_value number, source_span span) {
    ir_shape joined;
    if (!ir_shape_join(shape, sema_shape(number), &joined)) {
        sema_error(sema, span, "shapes %s and %s do not broadcast together%s",
                   sema_shape_text(sema, shape), sema_shape_text(sema, sema_shape(number)),
                   shape->rank != sema_shape(number)->rank
                       ? "\nshapes align at their last axis; t[:, newaxis] makes a column"
                       : "");
        return false;
    }
    *shape = joined;
    return sema_check_shape(sema, shape, span);
}
