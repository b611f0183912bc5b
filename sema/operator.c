// C's unary and binary operators, lane by lane, and the rules for mixing types.
#include "sema/expression.h"

static int bits_of(const sema_element *element) {
    return scalar_bits(element->scalar);
}

static const sema_element *promoted(const sema_element *element) {
    return sema_is_float(element) || bits_of(element) >= 32 ? element : &sema_i32;
}

static bool is_bitwise(scalar_op operation) {
    return operation == SCALAR_AND || operation == SCALAR_OR || operation == SCALAR_XOR;
}

static sema_value computable(sema_state *sema, sema_value value) {
    value = sema_expect(sema, value, SEMA_NUMBER);
    if (value.kind && value.element->is_storage_only)
        return sema_error(sema, value.span,
                          "%s is only for storage and mma\nconvert it first, as in (f32)x",
                          value.element->name);
    return value;
}

sema_value sema_promote(sema_state *sema, sema_value value) {
    value = computable(sema, value);
    return !value.kind || promoted(value.element) == value.element
               ? value
               : sema_cast(sema, value, &sema_i32);
}

// Whether the integer type holds every value that `value` may have.
static bool holds(const sema_element *type, sema_value value) {
    const sema_element *own = value.element;
    if (own->is_unsigned == type->is_unsigned)
        return bits_of(type) >= bits_of(own);
    if (own->is_unsigned)
        return bits_of(type) > bits_of(own);
    return value.is_constant && bits_of(type) >= bits_of(own) && sema_fits(value, type);
}

// NULL where either choice could lose a value.
static const sema_element *common_element(sema_value left, sema_value right) {
    const sema_element *a = promoted(left.element), *b = promoted(right.element);
    if (left.is_literal != right.is_literal) {
        const sema_element *typed = left.is_literal ? b : a, *literal = left.is_literal ? a : b;
        return sema_is_float(literal) && !sema_is_float(typed) ? &sema_f32 : typed;
    }
    if (sema_is_float(a) != sema_is_float(b))
        return a == &sema_f64 || b == &sema_f64 ? &sema_f64 : &sema_f32;
    if (sema_is_float(a))
        return a == b || bits_of(a) > bits_of(b) ? a : bits_of(b) > bits_of(a) ? b : NULL;
    if (holds(a, right) || holds(b, left))
        return holds(a, right) ? a : b;
    return left.is_literal ? &sema_i64 : NULL;
}

// For &, | and ^ a literal is a pattern of bits, so `x & ~15` suits an unsigned x.
static bool literal_fits(sema_value literal, const sema_element *element, scalar_op operation) {
    if (!is_bitwise(operation) || sema_is_float(element))
        return sema_fits(literal, element);
    return bits_of(element) == 64 || sema_fits(literal, &sema_i32) || sema_fits(literal, &sema_u32);
}

static bool adopt(sema_state *sema, sema_value *value, const sema_element *element,
                  scalar_op operation, bool stays_literal) {
    if (stays_literal && sema_is_float(element)) {
        if (!sema_is_float(value->element))
            *value = sema_real_literal(sema, sema_real_value(*value), value->span);
        return true;
    }
    if (value->is_literal && !stays_literal && !literal_fits(*value, element, operation)) {
        sema_error(sema, value->span,
                   "%s does not fit in %s, the type of the other operand\n"
                   "cast that operand to a type that holds it",
                   sema_describe_constant(sema->memory, *value), element->name);
        return false;
    }
    *value = sema_cast(sema, *value, element);
    value->is_literal = stays_literal;
    return true;
}

static bool broadcast_together(sema_state *sema, sema_value left, sema_value right,
                               source_span span) {
    ir_shape shape = *sema_shape(left);
    return sema_join_shape(sema, &shape, right, span);
}

bool sema_unify(sema_state *sema, sema_value *left, sema_value *right, scalar_op operation,
                source_span span) {
    *left = computable(sema, *left);
    *right = computable(sema, *right);
    if (!left->kind || !right->kind)
        return false;
    const sema_element *element = common_element(*left, *right);
    if (!element) {
        sema_error(sema, span,
                   "mixing %s and %s needs a cast, as neither holds all values of the other\n"
                   "cast one operand, as in (%s)x",
                   left->element->name, right->element->name,
                   sema_is_float(left->element) ? "f32" : left->element->name);
        return false;
    }
    bool stays_literal = left->is_literal && right->is_literal;
    return broadcast_together(sema, *left, *right, span) &&
           adopt(sema, left, element, operation, stays_literal) &&
           adopt(sema, right, element, operation, stays_literal);
}

sema_value sema_apply(sema_state *sema, scalar_op operation, sema_value left,
                      const sema_value *right, source_span span) {
    bool compares = scalar_is_comparison(operation);
    ir_value *ir = (left.element->is_unsigned ? ir_apply_wrapping : ir_binary)(
        &sema->builder, operation, left.ir, right ? right->ir : NULL);
    sema_value result = sema_number_of(compares ? &sema_bool : left.element, ir, span);
    result.is_constant = left.is_constant && (!right || right->is_constant);
    result.is_literal = !compares && left.is_literal && (!right || right->is_literal);
    if (result.is_literal && sema_is_float(left.element))
        result.exact = scalar_double_from_bits(
            scalar_apply(operation, SCALAR_F64, true, scalar_from_double(SCALAR_F64, left.exact),
                         scalar_from_double(SCALAR_F64, right ? right->exact : 0)));
    return result;
}

static bool needs_integers(sema_state *sema, const char *name, sema_value operand) {
    if (sema_is_float(operand.element))
        sema_error(sema, operand.span, "'%s' takes integers, not %s", name,
                   sema_type_text(sema, operand));
    return !sema_is_float(operand.element);
}

sema_value sema_unary(sema_state *sema, char symbol, sema_value operand, source_span span) {
    sema_value value = symbol == '!' ? sema_truth(sema, operand) : sema_promote(sema, operand);
    if (!value.kind || symbol == '+')
        return value;
    if (symbol == '-') {
        if (value.is_literal && value.element == &sema_u32)
            adopt(sema, &value, &sema_i64, SCALAR_NEG, true);
        return sema_apply(sema, SCALAR_NEG, value, NULL, span);
    }
    if (!needs_integers(sema, "~", value))
        return SEMA_FAILED;
    sema_value ones = sema_constant(sema, value.element, UINT64_MAX, span);
    ones.is_literal = true;
    value = sema_apply(sema, SCALAR_XOR, value, &ones, span);
    value.is_complement = symbol == '~' && operand.element == &sema_bool;
    return value;
}

// The result has the left operand's type, whatever the count's is.
static sema_value shift(sema_state *sema, scalar_op operation, sema_value left, sema_value right,
                        source_span span) {
    if (!broadcast_together(sema, left, right, span))
        return SEMA_FAILED;
    bool stays_literal = left.is_literal && right.is_constant;
    if (left.is_literal && !right.is_literal && sema_fits(left, right.element) &&
        bits_of(right.element) >= bits_of(left.element))
        adopt(sema, &left, right.element, operation, stays_literal);
    if (bits_of(right.element) > bits_of(left.element))
        right.ir = ir_apply(&sema->builder, SCALAR_MIN, false, right.ir,
                            ir_integer(&sema->builder, SCALAR_I64, 64));
    right = sema_cast(sema, right, left.element);
    right.is_literal = stays_literal;
    return sema_apply(sema, operation, left, &right, span);
}

static sema_value compare_types(sema_state *sema, scalar_op operation, sema_value left,
                                sema_value right, source_span span) {
    bool is_same = left.element == right.element && ir_shape_equal(left.shape, right.shape);
    return sema_constant(sema, &sema_bool, is_same == (operation == SCALAR_EQ), span);
}

sema_value sema_binary(sema_state *sema, scalar_op operation, const char *name, sema_value left,
                       sema_value right, source_span span) {
    if (left.kind == SEMA_TYPE && right.kind == SEMA_TYPE &&
        (operation == SCALAR_EQ || operation == SCALAR_NE))
        return compare_types(sema, operation, left, right, span);
    left = computable(sema, left);
    right = computable(sema, right);
    if (!left.kind || !right.kind)
        return SEMA_FAILED;
    if (operation >= SCALAR_CEIL_DIV && operation <= SCALAR_SHR &&
        !(needs_integers(sema, name, left) && needs_integers(sema, name, right)))
        return SEMA_FAILED;
    if (operation == SCALAR_SHL || operation == SCALAR_SHR)
        return shift(sema, operation, sema_promote(sema, left), sema_promote(sema, right), span);
    bool joins_masks =
        is_bitwise(operation) && left.element == &sema_bool && right.element == &sema_bool;
    if (!(joins_masks ? broadcast_together(sema, left, right, span)
                      : sema_unify(sema, &left, &right, operation, span)))
        return SEMA_FAILED;
    bool divides = operation == SCALAR_DIV || operation == SCALAR_REM ||
                   operation == SCALAR_CEIL_DIV || operation == SCALAR_FLOOR_DIV;
    if (divides && right.is_constant && !sema_is_float(right.element) && ir_equals(right.ir, 0))
        return sema_error(sema, right.span, "division by a constant zero");
    return sema_apply(sema, operation, left, &right, span);
}
