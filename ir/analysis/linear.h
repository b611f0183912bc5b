// Integers as linear forms: a constant plus multiples of atoms. A form is the exact value, read as
// signed, so an op that may wrap is an atom of its own. Forms hold wherever their value is in
// scope.
#ifndef IR_ANALYSIS_LINEAR_H
#define IR_ANALYSIS_LINEAR_H

#include "ir/rewrite.h"

enum { LINEAR_MAX_TERMS = 10 };

typedef struct {
    ir_value *atom; // NULL for a lane's own index along one axis
    uint16_t axes;  // a bit for each axis that the atom varies over; 0 for a scalar
    int32_t length; // of that axis, for a lane's index
    int64_t coefficient;
} linear_term;

typedef struct {
    int64_t constant;
    int count;
    bool is_lost; // it outgrew 64 bits or LINEAR_MAX_TERMS, and means nothing
    linear_term terms[LINEAR_MAX_TERMS]; // lanes first, then atoms as they were defined
} linear;

typedef struct {
    int64_t low, high;
} interval;

// analysis/values.c: what is known of each value.
linear linear_of(ir_value *value);
interval value_range(ir_value *value);
// A number that divides the integer or the pointer's address; 0 divides only zero.
int64_t value_divisor(ir_value *value);
// True for a scalar that only the parameters decide, so that the host could compute it.
bool value_is_uniform(ir_value *value);
// The same, where the block's indices may take part too.
bool value_is_fixed_in_block(ir_value *value);

// analysis/linear.c: arithmetic on forms.
linear linear_constant(int64_t constant);
void linear_add_term(linear *sum, linear_term term);
void linear_remove_term(linear *sum, linear_term term);
// Adds a multiple of the lanes' index along `axis`; takes it out, and gives its coefficient.
void linear_add_lanes(linear *sum, int axis, int64_t length, int64_t coefficient);
int64_t linear_take_lanes(linear *form, int axis);
void linear_add(linear *sum, const linear *form, int64_t scale);
void linear_add_constant(linear *sum, int64_t constant);
// x - y + constant
linear linear_difference(const linear *x, const linear *y, int64_t constant);
bool linear_is_zero(const linear *form);
int64_t linear_coefficient(const linear *form, const ir_value *scalar);
// The axes that it varies over.
unsigned linear_axes(const linear *form);
// The constant and the scalar terms; the rest.
linear linear_uniform_part(const linear *form);
linear linear_varying_part(const linear *form);
// True when no tile but the lanes' own indices is in it.
bool linear_is_affine(const linear *form);
// True when every atom is defined before `op`, and in scope there.
bool linear_is_known_at(const linear *form, const ir_op *op);
// A form in the function being rewritten, with the new function's values for its atoms.
linear linear_mapped(const ir_rewriter *rewriter, const linear *form);
// The axes of `shape` that are longer than 1.
unsigned shape_axes(const ir_shape *shape);
// Carries a set of axes of `from` into another tile, where the axes `from` lie on the axes `to`.
unsigned axes_place(unsigned axes, unsigned from, unsigned to);
void linear_place(linear *form, unsigned from, unsigned to);

// Saturates at the ends of int64_t.
interval linear_range(const linear *form);
bool interval_fits(interval range, scalar_type element);
int64_t linear_divisor(const linear *form);
// Rounds the constant down to a multiple of what divides all the terms, which keeps `form >= 0`.
void linear_tighten(linear *form);
// The opposite: the largest constant that keeps it, which is the easiest to prove.
void linear_loosen(linear *form);
int64_t greatest_common_divisor(int64_t a, int64_t b);

static inline int64_t power_of_two_in(int64_t divisor, int64_t most) {
    return divisor % most ? divisor & -divisor : most;
}

// Computes the form modulo the width of `element`, as a scalar or a tile of `rank` axes.
ir_value *linear_build(ir_builder *builder, const linear *form, scalar_type element, int rank);
// linear_build of the value's own form: the smallest tile that broadcasts to the value.
ir_value *value_rebuild(ir_builder *builder, ir_value *value, scalar_type element);
// `value` with its long axes on `axes` of a tile of `rank` axes.
ir_value *value_place(ir_builder *builder, ir_value *value, unsigned axes, int rank);

#endif
