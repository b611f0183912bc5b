// Works back from each store. Integers go by their linear forms, in which a counter and the lanes
// that it steps over must add up to whole coordinates.
#include "ir/variants/pointwise.h"

// Which axis of the domain each long axis of a value lies on, in order, at PLACE_BITS each.
typedef uint32_t placement;
enum { PLACE_BITS = 4, PLACE_MASK = (1 << PLACE_BITS) - 1 };
// A longer chain of ops is refused, which bounds the stack.
enum { DEEPEST_CHAIN = 256 };

typedef struct {
    ir_rewriter *rewriter;
    ir_builder *builder;
    const kernel_domain *domain;
    const pointwise_tile *tile;
    arena *memory;
    map values; // by the old value and its placement
    int depth;
} translator;

static ir_value *translate(translator *self, ir_value *value, placement places);

// The placement of `some` of the long axes `all`.
static placement pick(placement places, unsigned all, unsigned some) {
    placement picked = 0;
    for (int count = 0; all; all &= all - 1, places >>= PLACE_BITS)
        if (some & all & -all)
            picked |= (places & PLACE_MASK) << PLACE_BITS * count++;
    return picked;
}

static placement at_axis(int place, unsigned all, int axis) {
    return (placement)place << PLACE_BITS * __builtin_popcount(all & ((1U << axis) - 1));
}

static placement own_placement(const access_pattern *pattern) {
    placement places = 0;
    for (int axis = 0; axis < pattern->rank; axis++)
        if (pattern->axes[axis].run_axis >= 0)
            places |=
                at_axis(axis, shape_axes(&pattern->access.shape), pattern->axes[axis].run_axis);
    return places;
}

static bool is_flat(const translator *self) {
    return !self->tile->inside[0];
}

static ir_value *add_multiple(ir_builder *builder, ir_value *sum, ir_value *x, int64_t scale) {
    x = ir_binary_with(builder, SCALAR_MUL, ir_convert(builder, x, SCALAR_I64, true), scale);
    return ir_binary(builder, SCALAR_ADD, sum, x);
}

// Gives an i64. `axes` are the long axes of the tile that the form describes.
static ir_value *translate_form(translator *self, linear form, unsigned axes, placement places) {
    ir_value *sum = ir_integer(self->builder, SCALAR_I64, form.constant);
    for (int axis = 0; axis < self->domain->pattern.rank; axis++) {
        ir_value *counter = self->domain->axes[axis].counter;
        int64_t length = self->domain->axes[axis].length;
        int64_t step = counter ? linear_coefficient(&form, counter) : 0;
        int64_t scale = length == 1 ? step : 0;
        for (unsigned rest = axes; rest; rest &= rest - 1)
            if (pick(places, axes, rest & -rest) == (placement)axis)
                scale = linear_take_lanes(&form, __builtin_ctz(rest));
        if ((counter && (step % length || step / length != scale)) || (scale && is_flat(self)))
            return NULL;
        if (step)
            linear_remove_term(&form, (linear_term){counter, 0, 0, step});
        if (scale)
            sum = add_multiple(self->builder, sum, self->tile->own.coordinates[axis], scale);
    }
    for (int i = 0; i < form.count; i++) {
        const linear_term *term = &form.terms[i];
        ir_value *atom = translate(self, term->atom, pick(places, axes, term->axes));
        if (!atom)
            return NULL;
        sum = add_multiple(self->builder, sum, atom, term->coefficient);
    }
    return sum;
}

static bool is_domain_bound(const access_pattern *pattern, const guard *guard) {
    for (int axis = 0; axis < pattern->rank && !guard->opaque; axis++) {
        linear extent = linear_of(ir_tensor_extent(pattern->access.tensor, axis));
        linear coordinate = linear_of(pattern->access.coordinates[axis]);
        linear slack = linear_difference(&extent, &coordinate, -1);
        slack = linear_difference(&slack, &guard->slack, 0);
        if (linear_is_zero(&slack))
            return true;
    }
    return false;
}

static ir_value *translate_guard(translator *self, const guard *guard, unsigned axes,
                                 placement places) {
    ir_value *value = guard->opaque
                          ? translate(self, guard->opaque, pick(places, axes, guard->axes))
                          : translate_form(self, guard->slack, axes, places);
    if (!value || guard->opaque)
        return value && guard->is_negated ? ir_not(self->builder, value) : value;
    return ir_binary_with(self->builder, SCALAR_GE, value, 0);
}

static bool join_shape(ir_shape *shape, const ir_value *value) {
    return value && ir_shape_join(shape, &value->type->shape, shape);
}

// Lanes outside the domain are turned off, since a guard may be gone that the old tiles implied.
static bool locate_elsewhere(translator *self, const access_pattern *pattern, placement places,
                             ir_access *access) {
    if (ir_tensor_argument(access->tensor)->rank != pattern->rank)
        return false;
    for (int axis = 0; axis < pattern->rank; axis++) {
        access->coordinates[axis] = translate(self, pattern->access.coordinates[axis], places);
        if (!join_shape(&access->shape, access->coordinates[axis]))
            return false;
    }
    for (int axis = 0; axis < self->domain->pattern.rank && !is_flat(self); axis++) {
        ir_value *inside = self->tile->inside[axis];
        if (!(shape_axes(&inside->type->shape) & ~shape_axes(&access->shape)) &&
            join_shape(&access->shape, inside))
            access->mask = ir_binary(self->builder, SCALAR_AND, access->mask, inside);
    }
    return true;
}

// Gives the values read, or for a store those written.
static ir_value *translate_access(translator *self, const ir_op *op, const access_pattern *pattern,
                                  placement places, bool is_own) {
    ir_access access = is_own ? self->tile->own : (ir_access){.mask = ir_bool(self->builder, true)};
    access.tensor = ir_mapped(self->rewriter, pattern->access.tensor);
    access.attributes = op->attributes;
    access.value = translate(self, pattern->access.value, places);
    if (!join_shape(&access.shape, access.value))
        return NULL;
    VECTOR_EACH (guard, pattern->guards) {
        if (is_own && is_domain_bound(pattern, guard))
            continue;
        ir_value *holds = translate_guard(self, guard, shape_axes(&pattern->access.shape), places);
        if (!join_shape(&access.shape, holds))
            return NULL;
        access.mask = ir_binary(self->builder, SCALAR_AND, access.mask, holds);
    }
    if (!is_own && !locate_elsewhere(self, pattern, places, &access))
        return NULL;
    self->builder->location = op->location;
    ir_value *values = ir_build_access(self->builder, op->code, &access);
    return values ? values : access.value;
}

// Another element of a tensor that is written might now belong to another block.
static ir_value *translate_other_read(translator *self, const ir_op *op, placement places) {
    access_pattern pattern;
    access_analyse_op(self->memory, op, &pattern);
    return ir_may_be_written(self->rewriter->from->signature, ir_accessed_argument(op))
               ? NULL
               : translate_access(self, op, &pattern, places, false);
}

static ir_value *translate_lanewise(translator *self, const ir_op *op, placement places) {
    ir_value *operands[IR_MAX_LANEWISE_OPERANDS];
    ir_shape shape = {0};
    for (int i = 0; i < op->operands.count; i++) {
        operands[i] = translate(self, ir_operand(op, i), places);
        if (!join_shape(&shape, operands[i]))
            return NULL;
    }
    self->builder->location = op->location;
    for (int i = 0; i < op->operands.count; i++)
        operands[i] = ir_broadcast(self->builder, operands[i], &shape);
    const ir_type *type =
        ir_reshaped_type(ir_builder_context(self->builder), ir_result(op)->type, &shape);
    return ir_build(self->builder, op->code, type, operands, op->operands.count, &op->attributes);
}

static ir_value *translate_rearranged(translator *self, const ir_op *op, placement places) {
    ir_value *source = ir_operand(op, 0);
    const ir_shape *from = &source->type->shape, *to = &ir_result(op)->type->shape;
    int8_t matches[IR_MAX_RANK];
    if (op->code == IR_RESHAPE)
        return ir_shape_match_axes(from, to, matches) ? translate(self, source, places) : NULL;
    if (op->code == IR_BROADCAST)
        return translate(self, source, pick(places, shape_axes(to), shape_axes(from)));
    placement turned = 0;
    for (int axis = 0; axis < to->rank; axis++)
        if (to->sizes[axis] > 1)
            turned |= at_axis((int)pick(places, shape_axes(to), 1U << axis), shape_axes(from),
                              op->attributes.permutation[axis]);
    return translate(self, source, turned);
}

static bool is_atom(ir_value *integer) {
    linear form = linear_of(integer);
    return form.count == 1 && form.terms[0].atom == integer;
}

static bool is_counter(const translator *self, const ir_value *value) {
    for (int axis = 0; axis < self->domain->pattern.rank; axis++)
        if (self->domain->axes[axis].counter == value)
            return true;
    return false;
}

static ir_value *translate_anew(translator *self, ir_value *value, placement places) {
    scalar_type element = value->type->element;
    uint64_t bits;
    if (ir_is_constant(value, &bits))
        return ir_integer(self->builder, element, (int64_t)bits);
    if (!scalar_is_float(element) && (!is_atom(value) || is_counter(self, value))) {
        ir_value *wide =
            translate_form(self, linear_of(value), shape_axes(&value->type->shape), places);
        return wide ? ir_convert(self->builder, wide, element, true) : NULL;
    }
    switch (value->op ? value->op->code : IR_FOR) {
    case IR_READ: return translate_other_read(self, value->op, places);
    case IR_ASSUME: return translate(self, ir_operand(value->op, 0), places);
    case IR_RESHAPE:
    case IR_BROADCAST:
    case IR_PERMUTE: return translate_rearranged(self, value->op, places);
    default:
        return value->op && ir_has_trait(value->op, IR_LANEWISE)
                   ? translate_lanewise(self, value->op, places)
                   : NULL;
    }
}

static void **slot_for(translator *self, const ir_value *value, placement places) {
    return map_slot(self->memory, &self->values, (uint32_t[]){value->id, places},
                    2 * sizeof(uint32_t));
}

// Gives the smallest tile that broadcasts to the new block's, or NULL.
static ir_value *translate(translator *self, ir_value *value, placement places) {
    ir_value *known = ir_mapped(self->rewriter, value);
    known = known ? known : *slot_for(self, value, places);
    if (known)
        return known;
    known = ++self->depth < DEEPEST_CHAIN ? translate_anew(self, value, places) : NULL;
    self->depth--;
    return *slot_for(self, value, places) = known;
}

// Accesses to a lane's own element keep their order. No other read can see a store.
static bool translate_in_order(translator *self, const ir_op *op) {
    access_pattern pattern;
    if (!access_analyse_op(self->memory, op, &pattern) ||
        !domain_is_own_access(self->domain, op, &pattern))
        return true;
    placement places = own_placement(&pattern);
    ir_value *values = translate_access(self, op, &pattern, places, true);
    if (op->code == IR_READ)
        *slot_for(self, ir_result(op), places) = values;
    return values;
}

bool pointwise_translate(ir_rewriter *rewriter, const kernel_domain *domain,
                         const pointwise_tile *tile) {
    translator self = {rewriter, &rewriter->builder, domain, tile, arena_create(NULL), {0}, 0};
    bool is_pointwise = true;
    IR_EACH_NESTED_OP (op, &rewriter->from->body)
        is_pointwise = is_pointwise && translate_in_order(&self, op);
    arena_destroy(self.memory);
    return is_pointwise;
}
