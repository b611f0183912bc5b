// The linear form, range and divisor of each integer value, worked out on demand and cached.
// Nothing here depends on where a value is used, so no fact can outlive a branch or a loop.
#include <stdckdint.h>

#include "ir/analysis/linear.h"
#include "ir/plan.h"

// A longer chain of ops ends in an atom, which bounds the stack.
enum { DEEPEST_CHAIN = 128 };

typedef enum { UNIFORM, VARIES_BY_BLOCK, VARIES_WITHIN_BLOCK } variation;

typedef struct {
    interval range;
    int64_t divisor, constant;
    int count; // of terms; -1 for an atom
    variation variation;
    linear_term terms[];
} knowledge;

struct facts {
    VECTOR(knowledge *) values; // by id
    int depth;
};

typedef struct {
    interval range;
    int64_t divisor;
} bounds;

static int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static int64_t most(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static interval whole_range(scalar_type element) {
    int64_t largest = (int64_t)scalar_largest(element, true);
    return (interval){-largest - 1, largest};
}

static inline const knowledge *knowledge_of(ir_value *value);

// Forms are large, so this file fills them in place. These functions give false for no form.
static bool read_form(ir_value *value, linear *form) {
    const knowledge *known = knowledge_of(value);
    bool is_atom = known->count < 0;
    form->is_lost = false;
    form->constant = is_atom ? 0 : known->constant;
    form->count = is_atom ? 1 : known->count;
    if (is_atom)
        form->terms[0] = (linear_term){value, shape_axes(&value->type->shape), 0, 1};
    for (int i = 0; i < known->count; i++)
        form->terms[i] = known->terms[i];
    return true;
}

static bool add_scaled(linear *sum, ir_value *value, int64_t scale) {
    linear form;
    read_form(value, &form);
    linear_add(sum, &form, scale);
    return !sum->is_lost;
}

// A division by a positive constant that divides every term.
static bool exact_quotient(ir_value *value, int64_t divisor, linear *form) {
    read_form(value, form);
    if (divisor <= 0 || form->constant % divisor)
        return false;
    form->constant /= divisor;
    for (int i = 0; i < form->count; i++) {
        if (form->terms[i].coefficient % divisor)
            return false;
        form->terms[i].coefficient /= divisor;
    }
    return true;
}

static bool reshaped_form(const ir_op *op, linear *form) {
    const ir_shape *from = &ir_operand(op, 0)->type->shape, *to = &ir_result(op)->type->shape;
    int8_t places[IR_MAX_RANK];
    if (!ir_shape_match_axes(from, to, places))
        return false;
    read_form(ir_operand(op, 0), form);
    linear_place(form, shape_axes(from), shape_axes(to));
    return true;
}

static bool pair_form(const ir_op *op, linear *form) {
    ir_value *x = ir_operand(op, 0), *y = ir_operand(op, 1);
    if (op->code == IR_ADDI || op->code == IR_SUBI)
        return read_form(x, form) && add_scaled(form, y, op->code == IR_ADDI ? 1 : -1);
    int64_t constant;
    if (!ir_is_integer(y, &constant))
        return false;
    if (op->code == IR_MULI)
        return add_scaled(form, x, constant);
    if (op->code == IR_SHLI)
        return constant >= 0 && constant < 62 && add_scaled(form, x, INT64_C(1) << constant);
    return (op->attributes.is_signed || value_range(x).low >= 0) &&
           exact_quotient(x, constant, form);
}

// The result as if nothing wrapped. `form` starts as zero.
static bool unwrapped_form(const ir_op *op, linear *form) {
    switch (op->code) {
    case IR_CONSTANT: return ir_is_integer(ir_result(op), &form->constant);
    case IR_IOTA:
        linear_add_term(form,
                        (linear_term){NULL, 1, (int32_t)ir_result(op)->type->shape.sizes[0], 1});
        return true;
    case IR_RESHAPE: return reshaped_form(op, form);
    case IR_EXTI:
        return (op->attributes.is_signed || value_range(ir_operand(op, 0)).low >= 0) &&
               read_form(ir_operand(op, 0), form);
    case IR_BROADCAST:
    case IR_TRUNCI: return read_form(ir_operand(op, 0), form);
    case IR_NEGI: return add_scaled(form, ir_operand(op, 0), -1);
    case IR_ADDI:
    case IR_SUBI:
    case IR_MULI:
    case IR_SHLI:
    case IR_DIVI: return pair_form(op, form);
    default: return false;
    }
}

static bounds bounds_of(ir_value *value) {
    return (bounds){value_range(value), value_divisor(value)};
}

static bounds either(bounds x, bounds y) {
    return (bounds){{least(x.range.low, y.range.low), most(x.range.high, y.range.high)},
                    greatest_common_divisor(x.divisor, y.divisor)};
}

static bounds product_bounds(bounds x, bounds y, bounds unknown) {
    int64_t corners[4], divisor;
    bool wraps = ckd_mul(&corners[0], x.range.low, y.range.low) ||
                 ckd_mul(&corners[1], x.range.low, y.range.high) ||
                 ckd_mul(&corners[2], x.range.high, y.range.low) ||
                 ckd_mul(&corners[3], x.range.high, y.range.high) ||
                 ckd_mul(&divisor, x.divisor, y.divisor);
    if (!wraps) {
        interval range = {least(least(corners[0], corners[1]), least(corners[2], corners[3])),
                          most(most(corners[0], corners[1]), most(corners[2], corners[3]))};
        if (range.low >= unknown.range.low && range.high <= unknown.range.high)
            return (bounds){range, divisor};
    }
    int64_t product = power_of_two_in(x.divisor, 1 << 15) * power_of_two_in(y.divisor, 1 << 15);
    return (bounds){unknown.range, product};
}

// Division by zero gives 0, and a remainder by zero the dividend.
static bounds quotient_bounds(scalar_op operation, bounds x, bounds y, bounds unknown) {
    if (y.range.low < 0)
        return unknown;
    if (operation == SCALAR_REM) {
        int64_t limit = y.range.low > 0 ? y.range.high - 1 : INT64_MAX;
        interval range = {least(0, x.range.low), least(limit, most(0, x.range.high))};
        return (bounds){range, greatest_common_divisor(x.divisor, y.divisor)};
    }
    int64_t small = most(y.range.low, 1), large = most(y.range.high, 1);
    interval range = {
        (int64_t)scalar_divide(operation, x.range.low, x.range.low < 0 ? small : large),
        (int64_t)scalar_divide(operation, x.range.high, x.range.high < 0 ? large : small)};
    bounds quotient = {range, small == large && x.divisor % small == 0 ? x.divisor / small : 1};
    return y.range.low ? quotient : either(quotient, (bounds){{0, 0}, 0});
}

static bounds pair_bounds(const ir_op *op, bounds unknown) {
    bounds x = bounds_of(ir_operand(op, 0)), y = bounds_of(ir_operand(op, 1));
    scalar_op operation = ir_scalar_op(op);
    bool reads_as_signed = op->attributes.is_signed || (x.range.low >= 0 && y.range.low >= 0);
    bounds joint = either(x, y);
    switch (operation) {
    case SCALAR_MUL: return product_bounds(x, y, unknown);
    case SCALAR_AND:
        if (x.range.low >= 0 || y.range.low >= 0)
            unknown.range = (interval){0, least(x.range.low < 0 ? INT64_MAX : x.range.high,
                                                y.range.low < 0 ? INT64_MAX : y.range.high)};
        else if (y.range.low == y.range.high && !(~y.range.low & (~(uint64_t)y.range.low + 1)))
            unknown.range = (interval){x.range.low & y.range.low, x.range.high & y.range.low};
        unknown.divisor =
            most(power_of_two_in(x.divisor, 1 << 30), power_of_two_in(y.divisor, 1 << 30));
        return unknown;
    case SCALAR_MIN:
        joint.range.high = reads_as_signed ? least(x.range.high, y.range.high) : joint.range.high;
        return joint;
    case SCALAR_MAX:
        joint.range.low = reads_as_signed ? most(x.range.low, y.range.low) : joint.range.low;
        return joint;
    case SCALAR_SHR:
        if (!reads_as_signed || y.range.low != y.range.high || y.range.low < 0 || y.range.low > 62)
            return unknown;
        y.range.low = y.range.high = INT64_C(1) << y.range.low;
        return quotient_bounds(SCALAR_FLOOR_DIV, x, y, unknown);
    case SCALAR_DIV:
    case SCALAR_REM:
    case SCALAR_CEIL_DIV:
    case SCALAR_FLOOR_DIV:
        return reads_as_signed ? quotient_bounds(operation, x, y, unknown) : unknown;
    default: return unknown;
    }
}

static bounds assumed_bounds(const ir_op *op) {
    bounds known = bounds_of(ir_operand(op, 0));
    const ir_attributes *assumed = &op->attributes;
    if (assumed->predicate == IR_ASSUME_BOUNDED)
        known.range =
            (interval){most(known.range.low, assumed->low), least(known.range.high, assumed->high)};
    else if (!assumed->every && assumed->divisor % most(known.divisor, 1) == 0)
        known.divisor = assumed->divisor;
    return known;
}

static bounds argument_bounds(const ir_value *value, bounds unknown) {
    const ir_op *loop = value->block->owner;
    const ir_signature *signature = value->block->function->signature;
    if (loop && loop->code == IR_FOR && value->index == 0 && !loop->attributes.unsigned_compare) {
        bounds lower = bounds_of(ir_operand(loop, 0));
        int64_t past = value_range(ir_operand(loop, 1)).high;
        return (bounds){{lower.range.low, past > lower.range.low ? past - 1 : lower.range.low},
                        greatest_common_divisor(lower.divisor, value_divisor(ir_operand(loop, 2)))};
    }
    if (loop || !signature)
        return unknown;
    int extent = value->index - ir_parameter_index(signature, IR_PARAMETER_EXTENT, 0);
    if (extent >= 0 && extent < signature->extents.count)
        unknown.range = (interval){0, least(unknown.range.high, IR_MAX_EXTENT)};
    if (value->index == ir_parameter_index(signature, IR_PARAMETER_SM_COUNT, 0))
        unknown.range = (interval){1, UINT16_MAX};
    return unknown;
}

static bounds atom_bounds(ir_value *value, bounds unknown) {
    const ir_op *op = value->op;
    if (!op)
        return argument_bounds(value, unknown);
    switch (op->code) {
    case IR_ASSUME: return assumed_bounds(op);
    case IR_BLOCK:
        return (bounds){{0, most(1, least(value_range(ir_operand(op, 0)).high, IR_MAX_BLOCKS)) - 1},
                        1};
    case IR_SELECT: return either(bounds_of(ir_operand(op, 1)), bounds_of(ir_operand(op, 2)));
    case IR_RESHAPE:
    case IR_PERMUTE:
    case IR_EXTRACT: return bounds_of(ir_operand(op, 0));
    case IR_EXTI:
        unknown.range.low = op->attributes.is_signed ? -1 : 0;
        unknown.range.high = (int64_t)scalar_largest(ir_operand(op, 0)->type->element, false);
        return unknown;
    default:
        return op->operands.count == 2 && ir_scalar_op(op) ? pair_bounds(op, unknown) : unknown;
    }
}

static variation variation_of(ir_value *value);

static variation find_variation(const ir_value *value) {
    const ir_op *op = value->op;
    if (!op || value->type->shape.rank)
        return op || value->block->owner ? VARIES_WITHIN_BLOCK : UNIFORM;
    if (op->code == IR_BLOCK)
        return VARIES_BY_BLOCK;
    if (!ir_has_trait(op, IR_LANEWISE) && op->code != IR_CONSTANT && op->code != IR_ASSUME)
        return VARIES_WITHIN_BLOCK;
    variation widest = UNIFORM;
    VECTOR_EACH (operand, op->operands) {
        variation own = scalar_is_float((*operand)->type->element) ? VARIES_WITHIN_BLOCK
                                                                   : variation_of(*operand);
        widest = own > widest ? own : widest;
    }
    return widest;
}

static knowledge *learn(ir_value *value, bool look_inside) {
    scalar_type element = value->type->element;
    bounds known = {whole_range(element), 1};
    bool is_number = element != SCALAR_I1 && !value->type->is_pointer;
    linear form;
    form.constant = form.count = 0;
    form.is_lost = false;
    if (!look_inside || !is_number || !value->op || !unwrapped_form(value->op, &form))
        form.is_lost = true;
    interval range = form.is_lost ? known.range : linear_range(&form);
    bool is_exact =
        !form.is_lost &&
        (!form.count ? range.low >= known.range.low && range.high <= known.range.high
                     : interval_fits(range, element) || !ir_has_trait(value->op, IR_LANEWISE));
    if (is_exact) {
        known = (bounds){range, linear_divisor(&form)};
    } else if (!form.is_lost) {
        // Wrapping keeps the low bits.
        known.divisor =
            power_of_two_in(linear_divisor(&form), INT64_C(1) << (scalar_bits(element) - 2));
    } else if (look_inside && (is_number || ir_defined_by(value, IR_ASSUME))) {
        known = atom_bounds(value, known);
    }
    size_t term_bytes = is_exact ? form.count * sizeof(linear_term) : 0;
    knowledge *learned =
        arena_reserve(value->block->function->scratch, sizeof *learned + term_bytes);
    *learned = (knowledge){known.range, known.divisor, form.constant, is_exact ? form.count : -1,
                           look_inside ? find_variation(value) : VARIES_WITHIN_BLOCK};
    for (int i = 0; i < learned->count; i++)
        learned->terms[i] = form.terms[i];
    return learned;
}

[[gnu::noinline]]
static const knowledge *learn_and_keep(ir_value *value) {
    ir_function *function = value->block->function;
    if (!function->analysis)
        function->analysis = ARENA_NEW(function->scratch, struct facts);
    struct facts *facts = function->analysis;
    while (facts->values.count <= value->id)
        VECTOR_PUSH(function->scratch, &facts->values, NULL);
    facts->depth++;
    knowledge *learned = learn(value, facts->depth < DEEPEST_CHAIN);
    facts->depth--;
    return facts->values.items[value->id] = learned;
}

static inline const knowledge *knowledge_of(ir_value *value) {
    const struct facts *facts = value->block->function->analysis;
    const knowledge *known =
        facts && value->id < facts->values.count ? facts->values.items[value->id] : NULL;
    return known ? known : learn_and_keep(value);
}

linear linear_of(ir_value *value) {
    linear form;
    read_form(value, &form);
    return form;
}

interval value_range(ir_value *value) {
    return knowledge_of(value)->range;
}

int64_t value_divisor(ir_value *value) {
    return knowledge_of(value)->divisor;
}

static variation variation_of(ir_value *value) {
    return knowledge_of(value)->variation;
}

bool value_is_uniform(ir_value *value) {
    return variation_of(value) == UNIFORM;
}

bool value_is_fixed_in_block(ir_value *value) {
    return variation_of(value) <= VARIES_BY_BLOCK;
}
