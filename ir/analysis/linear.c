// Arithmetic on linear forms, and turning them back into ops.
#include "ir/analysis/linear.h"

#include <stdckdint.h>

linear linear_constant(int64_t constant) {
    linear form;
    form.constant = constant;
    form.count = 0;
    form.is_lost = false;
    return form;
}

static int64_t order_of(const linear_term *term) {
    return (int64_t)(term->atom ? term->atom->id + 1 : 0) << 16 | term->axes;
}

void linear_add_term(linear *sum, linear_term term) {
    int at = 0;
    while (at < sum->count && order_of(&sum->terms[at]) < order_of(&term))
        at++;
    linear_term *place = &sum->terms[at];
    if (at < sum->count && order_of(place) == order_of(&term)) {
        sum->is_lost |= ckd_add(&place->coefficient, place->coefficient, term.coefficient) ||
                        place->coefficient == INT64_MIN;
        if (!place->coefficient)
            memmove(place, place + 1, (--sum->count - at) * sizeof *place);
    } else if (sum->count == LINEAR_MAX_TERMS || term.coefficient == INT64_MIN) {
        sum->is_lost = true;
    } else if (term.coefficient) {
        memmove(place + 1, place, (sum->count++ - at) * sizeof *place);
        *place = term;
    }
}

void linear_remove_term(linear *sum, linear_term term) {
    term.coefficient = -term.coefficient;
    linear_add_term(sum, term);
}

void linear_add_lanes(linear *sum, int axis, int64_t length, int64_t coefficient) {
    if (length > 1)
        linear_add_term(sum, (linear_term){NULL, 1U << axis, (int32_t)length, coefficient});
}

int64_t linear_take_lanes(linear *form, int axis) {
    for (int i = 0; i < form->count; i++) {
        linear_term term = form->terms[i];
        if (!term.atom && term.axes == 1U << axis) {
            linear_remove_term(form, term);
            return term.coefficient;
        }
    }
    return 0;
}

void linear_add_constant(linear *sum, int64_t constant) {
    sum->is_lost |= ckd_add(&sum->constant, sum->constant, constant);
}

void linear_add(linear *sum, const linear *form, int64_t scale) {
    int64_t constant;
    sum->is_lost |= ckd_mul(&constant, form->constant, scale) || form->is_lost;
    linear_add_constant(sum, constant);
    for (int i = 0; i < form->count; i++) {
        linear_term term = form->terms[i];
        sum->is_lost |= ckd_mul(&term.coefficient, term.coefficient, scale);
        linear_add_term(sum, term);
    }
}

linear linear_difference(const linear *x, const linear *y, int64_t constant) {
    linear difference = *x;
    linear_add(&difference, y, -1);
    linear_add_constant(&difference, constant);
    return difference;
}

bool linear_is_zero(const linear *form) {
    return !form->is_lost && !form->count && !form->constant;
}

int64_t linear_coefficient(const linear *form, const ir_value *scalar) {
    for (int i = 0; i < form->count; i++)
        if (form->terms[i].atom == scalar)
            return form->terms[i].coefficient;
    return 0;
}

unsigned linear_axes(const linear *form) {
    unsigned axes = 0;
    for (int i = 0; i < form->count; i++)
        axes |= form->terms[i].axes;
    return axes;
}

static linear part_of(const linear *form, bool varying) {
    linear part = linear_constant(varying ? 0 : form->constant);
    part.is_lost = form->is_lost;
    for (int i = 0; i < form->count; i++)
        if ((form->terms[i].axes != 0) == varying)
            part.terms[part.count++] = form->terms[i];
    return part;
}

linear linear_uniform_part(const linear *form) {
    return part_of(form, false);
}

linear linear_varying_part(const linear *form) {
    return part_of(form, true);
}

bool linear_is_affine(const linear *form) {
    for (int i = 0; i < form->count; i++)
        if (form->terms[i].atom && form->terms[i].axes)
            return false;
    return !form->is_lost;
}

bool linear_is_known_at(const linear *form, const ir_op *op) {
    for (int i = 0; i < form->count; i++) {
        const ir_value *atom = form->terms[i].atom;
        if (atom &&
            (!ir_block_contains(atom->block, op->block) || (atom->op && atom->op->id >= op->id)))
            return false;
    }
    return true;
}

linear linear_mapped(const ir_rewriter *rewriter, const linear *form) {
    linear mapped = linear_constant(form->constant);
    for (int i = 0; i < form->count; i++) {
        linear_term term = form->terms[i];
        term.atom = ir_mapped(rewriter, term.atom);
        linear_add_term(&mapped, term);
    }
    return mapped;
}

unsigned shape_axes(const ir_shape *shape) {
    unsigned axes = 0;
    for (int axis = 0; axis < shape->rank; axis++)
        axes |= (unsigned)(shape->sizes[axis] > 1) << axis;
    return axes;
}

unsigned axes_place(unsigned axes, unsigned from, unsigned to) {
    unsigned placed = 0;
    for (; from; from &= from - 1, to &= to - 1)
        if (axes & from & -from)
            placed |= to & -to;
    return placed;
}

void linear_place(linear *form, unsigned from, unsigned to) {
    for (int i = 0; i < form->count && from != to; i++)
        form->terms[i].axes = axes_place(form->terms[i].axes, from, to);
}

interval linear_range(const linear *form) {
    const __int128 far = (__int128)1 << 100;
    __int128 low = form->constant, high = form->constant;
    for (int i = 0; i < form->count && low > -far && high < far; i++) {
        const linear_term *term = &form->terms[i];
        interval range = term->atom ? value_range(term->atom) : (interval){0, term->length - 1};
        __int128 scale = term->coefficient;
        low += scale * (scale > 0 ? range.low : range.high);
        high += scale * (scale > 0 ? range.high : range.low);
    }
    if (form->is_lost || low <= -far || high >= far || low > INT64_MAX || high < INT64_MIN)
        return (interval){INT64_MIN, INT64_MAX};
    return (interval){low < INT64_MIN ? INT64_MIN : (int64_t)low,
                      high > INT64_MAX ? INT64_MAX : (int64_t)high};
}

bool interval_fits(interval range, scalar_type element) {
    if (element == SCALAR_I64)
        return range.low > INT64_MIN && range.high < INT64_MAX;
    int64_t largest = (int64_t)scalar_largest(element, true);
    return range.low >= -largest - 1 && range.high <= largest;
}

int64_t greatest_common_divisor(int64_t a, int64_t b) {
    uint64_t x = a < 0 ? -(uint64_t)a : (uint64_t)a, y = b < 0 ? -(uint64_t)b : (uint64_t)b;
    while (y) {
        uint64_t rest = x % y;
        x = y;
        y = rest;
    }
    return (int64_t)(x >> (x >> 63));
}

static int64_t plain_divisor(const linear *form) {
    int64_t divisor = greatest_common_divisor(form->constant, 0);
    for (int i = 0; i < form->count && divisor != 1; i++) {
        const linear_term *term = &form->terms[i];
        int64_t step;
        if (!term->atom || ckd_mul(&step, term->coefficient, value_divisor(term->atom)))
            step = term->coefficient;
        divisor = greatest_common_divisor(divisor, step);
    }
    return form->is_lost ? 1 : divisor;
}

// x & (m - 1) is congruent to x modulo m, which shows that x - (x & 7) is a multiple of 8.
static int64_t divisor_through_mask(const linear *form, linear_term term) {
    const ir_op *op = term.atom ? ir_defined_by(term.atom, IR_ANDI) : NULL;
    int64_t mask;
    if (!op || term.axes || !ir_is_integer(ir_operand(op, 1), &mask) || mask <= 0 ||
        mask > INT32_MAX || (mask & (mask + 1)))
        return 1;
    linear congruent = *form, whole = linear_of(ir_operand(op, 0));
    linear_add(&congruent, &whole, term.coefficient);
    linear_remove_term(&congruent, term);
    return greatest_common_divisor(plain_divisor(&congruent), mask + 1);
}

int64_t linear_divisor(const linear *form) {
    int64_t divisor = plain_divisor(form);
    for (int i = 0; i < form->count && divisor == 1; i++)
        divisor = divisor_through_mask(form, form->terms[i]);
    return divisor;
}

// Gives what divides all the terms.
static int64_t round_constant_down(linear *form) {
    int64_t constant = form->constant;
    form->constant = 0;
    int64_t step = linear_divisor(form);
    int64_t excess = step > 1 ? constant % step : 0;
    form->constant = constant;
    linear_add_constant(form, excess < 0 ? -(excess + step) : -excess);
    return step;
}

void linear_tighten(linear *form) {
    round_constant_down(form);
}

void linear_loosen(linear *form) {
    int64_t step = round_constant_down(form);
    linear_add_constant(form, step > 1 ? step - 1 : 0);
}

ir_value *value_place(ir_builder *builder, ir_value *value, unsigned axes, int rank) {
    const ir_shape *own = &value->type->shape;
    ir_shape shape = {.rank = axes ? rank : 0};
    for (int axis = 0, next = 0; axis < shape.rank; axis++) {
        while (axes >> axis & 1 && own->sizes[next] == 1)
            next++;
        shape.sizes[axis] = axes >> axis & 1 ? own->sizes[next++] : 1;
    }
    return ir_reshape(builder, value, &shape);
}

static ir_value *add_term(ir_builder *builder, ir_value *sum, const linear_term *term,
                          scalar_type element, int rank) {
    ir_value *atom =
        term->atom
            ? ir_convert(builder, value_place(builder, term->atom, term->axes, rank), element, true)
            : ir_lanes(builder, element, rank, __builtin_ctz(term->axes), term->length);
    bool subtracts = term->coefficient < 0 && !ir_equals(sum, 0);
    atom = ir_binary_with(builder, SCALAR_MUL, atom,
                          subtracts ? -term->coefficient : term->coefficient);
    return ir_binary(builder, subtracts ? SCALAR_SUB : SCALAR_ADD, sum, atom);
}

// Terms are summed in the order of their definitions, so the part that a loop does not change
// comes first and can leave the loop.
ir_value *linear_build(ir_builder *builder, const linear *form, scalar_type element, int rank) {
    ir_value *sums[2] = {ir_integer(builder, element, 0), ir_integer(builder, element, 0)};
    for (int i = 0; i < form->count; i++) {
        ir_value **sum = &sums[form->terms[i].axes != 0];
        *sum = add_term(builder, *sum, &form->terms[i], element, rank);
    }
    return ir_binary(builder, SCALAR_ADD, sums[1],
                     ir_binary_with(builder, SCALAR_ADD, sums[0], form->constant));
}

ir_value *value_rebuild(ir_builder *builder, ir_value *value, scalar_type element) {
    linear form = linear_of(value);
    return linear_build(builder, &form, element, value->type->shape.rank);
}
