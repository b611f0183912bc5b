// Reads and writes a row that may start anywhere in aligned vectors.
//
// Every tile of the row's length becomes two. The body holds the same lanes rotated by the row's
// misalignment, so that each of its vectors is an aligned vector of memory. Two vectors cannot move
// whole: the first, which wraps round, and the one in which the row ends. The ends tile holds those
// two, and the body's lanes there are junk. Both go through the same arithmetic, and a reduction
// combines them.
#include "ir/passes/rows.h"

// A shorter row has too few vectors to pay for its ends.
enum { LEAST_ROW_LANES = 1024 };

typedef struct {
    pass_context *context;
    int64_t length, vector; // in lanes
    access_pattern anchor;  // the access whose row decides the rotation
    linear limit;           // where the anchor's guard ends the row, less whole tiles
    ir_value *offset, *rotation, *last_vector;
    ir_value **ends; // by old value id
} realigner;

static bool is_row(const realigner *self, const ir_value *value) {
    return is_row_of(value, self->length);
}

static bool is_fixed_in_block(const linear *form) {
    for (int i = 0; i < form->count; i++)
        if (!value_is_fixed_in_block(form->terms[i].atom))
            return false;
    return true;
}

// True for a run of one row of an aligned tensor, in which only the row's offset may be misaligned.
static bool is_row_access(const access_pattern *pattern) {
    int inner = access_contiguous_axis(pattern);
    if (inner < 0 || !access_is_box(pattern) ||
        value_divisor(ir_tensor_pointer(pattern->access.tensor)) % VECTOR_BYTES ||
        linear_divisor(&pattern->axes[inner].start) % access_most_lanes(pattern))
        return false;
    for (int axis = 0; axis < pattern->rank; axis++)
        if (axis != inner &&
            (pattern->axes[axis].lanes.count || !is_fixed_in_block(&pattern->axes[axis].start)))
            return false;
    return true;
}

// For a guard `lane < limit`, the limit less its multiples of the row's length.
static bool find_limit(const realigner *self, const guard *guard, linear *limit) {
    const linear *slack = &guard->slack;
    if (!is_row_limit(guard))
        return false;
    *limit = linear_constant(((slack->constant & (self->length - 1)) + 1) & (self->length - 1));
    for (int i = 1; i < slack->count; i++)
        if (slack->terms[i].coefficient % self->length)
            linear_add_term(limit, slack->terms[i]);
    return true;
}

static bool find_anchor(realigner *self, const ir_function *kernel) {
    IR_EACH_NESTED_OP (op, &kernel->body) {
        access_pattern pattern;
        if (!access_analyse_op(self->context->memory, op, &pattern) || !is_row_access(&pattern) ||
            access_aligned_lanes(&pattern) == access_most_lanes(&pattern) ||
            ir_shape_lanes(&pattern.access.shape) < LEAST_ROW_LANES)
            continue;
        if (!self->length) {
            self->length = ir_shape_lanes(&pattern.access.shape);
            self->anchor = pattern;
        }
        self->vector =
            access_most_lanes(&pattern) > self->vector ? access_most_lanes(&pattern) : self->vector;
        linear limit;
        VECTOR_EACH (guard, pattern.guards)
            if (linear_is_zero(&self->limit) && find_limit(self, guard, &limit) &&
                is_fixed_in_block(&limit))
                self->limit = limit;
    }
    return self->length > 0;
}

static ir_value *build_early(ir_rewriter *rewriter, const linear *form) {
    for (int i = 0; i < form->count; i++)
        ir_copy_early(rewriter, form->terms[i].atom);
    linear mapped = linear_mapped(rewriter, form);
    return linear_build(&rewriter->builder, &mapped, SCALAR_I64, 0);
}

static ir_value *row_offset(ir_rewriter *rewriter, const access_pattern *pattern) {
    ir_builder *builder = &rewriter->builder;
    ir_value *offset = ir_integer(builder, SCALAR_I64, 0);
    for (int axis = 0; axis < pattern->rank; axis++)
        if (axis != access_contiguous_axis(pattern))
            offset = ir_binary(
                builder, SCALAR_ADD, offset,
                ir_binary(builder, SCALAR_MUL, build_early(rewriter, &pattern->axes[axis].start),
                          ir_copy_early(rewriter, ir_tensor_stride(pattern->access.tensor, axis))));
    return offset;
}

static void choose_rotation(ir_rewriter *rewriter) {
    realigner *self = rewriter->state;
    ir_builder *builder = &rewriter->builder;
    self->offset = row_offset(rewriter, &self->anchor);
    self->rotation = ir_binary_with(builder, SCALAR_AND, self->offset, self->vector - 1);
    ir_value *end =
        ir_binary(builder, SCALAR_ADD, build_early(rewriter, &self->limit), self->rotation);
    end = ir_convert(builder, ir_binary_with(builder, SCALAR_AND, end, self->length - self->vector),
                     SCALAR_I32, true);
    // When the row ends in the first vector, any other will do for the second.
    self->last_vector = ir_assume_divisible(
        builder, ir_binary_with(builder, SCALAR_MAX, end, self->vector), self->vector);
}

static ir_value *row_lanes(ir_builder *builder, const ir_shape *shape) {
    int axis = __builtin_ctz(shape_axes(shape));
    return ir_lanes(builder, SCALAR_I32, shape->rank, axis, shape->sizes[axis]);
}

// The lanes of a body that are not junk.
static ir_value *whole_vectors(ir_rewriter *rewriter, const ir_shape *shape) {
    const realigner *self = rewriter->state;
    ir_builder *builder = &rewriter->builder;
    ir_value *lanes = row_lanes(builder, shape);
    ir_value *next = ir_assume_divisible(
        builder, ir_binary_with(builder, SCALAR_ADD, self->last_vector, self->vector),
        self->vector);
    ir_value *beside =
        ir_binary(builder, SCALAR_OR, ir_binary(builder, SCALAR_LT, lanes, self->last_vector),
                  ir_binary(builder, SCALAR_GE, lanes, next));
    return ir_binary(builder, SCALAR_AND, ir_binary_with(builder, SCALAR_GE, lanes, self->vector),
                     beside);
}

static const ir_type *ends_type(ir_rewriter *rewriter, const ir_type *row) {
    const realigner *self = rewriter->state;
    return row_type_with(rewriter->from->context, row, 2 * self->vector);
}

static void realign_iota(ir_rewriter *rewriter, const ir_op *op) {
    realigner *self = rewriter->state;
    ir_builder *builder = &rewriter->builder;
    const ir_value *old = ir_result(op);
    scalar_type element = old->type->element;
    ir_value *rotation = ir_convert(builder, self->rotation, SCALAR_I32, true);
    ir_value *lanes = ir_lanes(builder, SCALAR_I32, 1, 0, 2 * self->vector);
    ir_value *second =
        ir_binary(builder, SCALAR_ADD, lanes,
                  ir_binary_with(builder, SCALAR_SUB, self->last_vector, self->vector));
    lanes =
        ir_select(builder, ir_binary_with(builder, SCALAR_LT, lanes, self->vector), lanes, second);
    lanes = ir_binary_with(builder, SCALAR_AND, ir_binary(builder, SCALAR_SUB, lanes, rotation),
                           self->length - 1);
    self->ends[old->id] = ir_convert(builder, lanes, element, true);
    ir_map(
        rewriter, old,
        ir_convert(builder,
                   ir_binary(builder, SCALAR_SUB, row_lanes(builder, &old->type->shape), rotation),
                   element, true));
}

static ir_values ends_operands(ir_rewriter *rewriter, const ir_op *op) {
    const realigner *self = rewriter->state;
    ir_values operands = ir_mapped_operands(rewriter, op);
    for (int i = 0; i < operands.count; i++)
        if (is_row(self, ir_operand(op, i)))
            operands.items[i] = self->ends[ir_operand(op, i)->id];
    return operands;
}

// A guard that ends in the last vector may as well end before it, which keeps vectors whole.
static ir_value *body_mask(ir_rewriter *rewriter, const access_pattern *pattern) {
    const realigner *self = rewriter->state;
    ir_builder *builder = &rewriter->builder;
    const ir_shape *shape = &pattern->access.shape;
    linear rotation = linear_of(self->rotation), limit;
    VECTOR_EACH (guard, pattern->guards) {
        bool ends_row =
            find_limit(self, guard, &limit) &&
            (limit = linear_difference(&limit, &self->limit, 0), linear_is_zero(&limit));
        guard->opaque = ir_mapped(rewriter, guard->opaque);
        if (guard->opaque)
            continue;
        guard->slack = linear_mapped(rewriter, &guard->slack);
        if (guard->slack.count && !guard->slack.terms[0].atom)
            linear_add(&guard->slack, &rotation, -guard->slack.terms[0].coefficient);
        if (ends_row) {
            linear end = linear_uniform_part(&guard->slack);
            linear_add_constant(&end, 1);
            end = linear_of(ir_binary_with(
                builder, SCALAR_AND, linear_build(builder, &end, SCALAR_I64, 0), -self->vector));
            guard->slack = linear_varying_part(&guard->slack);
            linear_add(&guard->slack, &end, 1);
            linear_add_constant(&guard->slack, -1);
        }
    }
    return ir_binary(builder, SCALAR_AND, whole_vectors(rewriter, shape),
                     guards_build(builder, &pattern->guards, shape->rank, guard_build));
}

static void realign_access(ir_rewriter *rewriter, const ir_op *op) {
    realigner *self = rewriter->state;
    ir_builder *builder = &rewriter->builder;
    access_pattern pattern;
    access_analyse_op(self->context->memory, op, &pattern);
    ir_access body = ir_mapped_access(rewriter, op);
    body.mask = body_mask(rewriter, &pattern);
    // With the tensor as one long line, the row's offset and the rotation visibly cancel.
    if (is_row_access(&pattern) && row_offset(rewriter, &pattern) == self->offset) {
        body.coordinates[0] = ir_binary(builder, SCALAR_ADD, self->offset,
                                        body.coordinates[access_contiguous_axis(&pattern)]);
        body.tensor =
            ir_tensor_as_line(builder, ir_accessed_argument(op), ir_tensor_pointer(body.tensor),
                              ir_integer(builder, SCALAR_I64, IR_MAX_EXTENT));
    }
    ir_op on_ends = *op;
    on_ends.operands = ends_operands(rewriter, op);
    ir_access ends = ir_access_of(&on_ends);
    ir_value *tile = ir_build_access(builder, op->code, &ends);
    if (tile)
        self->ends[ir_result(op)->id] = tile;
    ir_replace(rewriter, op, ir_build_access(builder, op->code, &body));
}

static void realign_reduction(ir_rewriter *rewriter, const ir_op *op) {
    const realigner *self = rewriter->state;
    ir_builder *builder = &rewriter->builder;
    scalar_op operation = ir_scalar_op(ir_combiner(op));
    bool is_signed = ir_combiner(op)->attributes.is_signed;
    ir_value *body = ir_mapped_operand(rewriter, op, 0);
    scalar_type element = body->type->element;
    ir_value *neutral =
        ir_integer(builder, element, (int64_t)ir_identity(operation, element, is_signed));
    body = ir_select(builder, whole_vectors(rewriter, &body->type->shape), body, neutral);
    ir_value *ends = ir_reduce(builder, operation, is_signed, self->ends[ir_operand(op, 0)->id],
                               op->attributes.axis);
    ir_replace(rewriter, op,
               ir_apply(builder, operation, is_signed, ends,
                        ir_reduce(builder, operation, is_signed, body, op->attributes.axis)));
}

// Control flow carries each row's ends after all its other values.
static void realign_control(ir_rewriter *rewriter, const ir_op *op) {
    realigner *self = rewriter->state;
    ir_builder outside = rewriter->builder;
    ir_values operands = ir_mapped_operands(rewriter, op);
    VECTOR_EACH (operand, op->operands)
        if (is_row(self, *operand))
            VECTOR_PUSH(self->context->memory, &operands, self->ends[(*operand)->id]);
    ir_op *copy;
    if (op->code == IR_FOR || op->code == IR_LOOP) {
        copy = ir_begin_loop(rewriter, op, &operands);
        int extra = op->regions[0]->arguments.count;
        VECTOR_EACH (argument, op->regions[0]->arguments)
            if (is_row(self, *argument))
                self->ends[(*argument)->id] = copy->regions[0]->arguments.items[extra++];
        ir_finish_loop(rewriter, op, copy);
    } else {
        copy = ir_copy_op_with(rewriter, op, &operands);
    }
    rewriter->builder = outside;
    VECTOR_EACH (result, op->results)
        if (is_row(self, *result))
            self->ends[(*result)->id] = ir_add_result(copy, ends_type(rewriter, (*result)->type));
}

static bool visit(ir_rewriter *rewriter, const ir_op *op) {
    realigner *self = rewriter->state;
    if (op->code == IR_GRID) {
        ir_copy_op(rewriter, op);
        choose_rotation(rewriter);
    } else if (!touches_row_of(op, self->length)) {
        return false;
    } else if (op->code == IR_IOTA) {
        realign_iota(rewriter, op);
    } else if (ir_is_access(op)) {
        realign_access(rewriter, op);
    } else if (op->code == IR_REDUCE) {
        realign_reduction(rewriter, op);
    } else if (op->regions[0] || ir_has_trait(op, IR_TERMINATOR)) {
        realign_control(rewriter, op);
    } else {
        ir_values operands = ends_operands(rewriter, op);
        self->ends[ir_result(op)->id] =
            ir_build(&rewriter->builder, op->code, ends_type(rewriter, ir_result(op)->type),
                     operands.items, operands.count, &op->attributes);
        return false;
    }
    return true;
}

// A row that is aligned as it is, such as a vector of weights, would be misaligned by the rotation.
static bool spoils_alignment(const realigner *self, const ir_op *op) {
    access_pattern pattern;
    return access_analyse_op(self->context->memory, op, &pattern) &&
           access_aligned_lanes(&pattern) > 1;
}

ir_function *pass_realign_rows(const ir_function *kernel, pass_context *context) {
    realigner self = {.context = context};
    if (!find_anchor(&self, kernel))
        return NULL;
    IR_EACH_NESTED_OP (op, &kernel->body)
        if (touches_row_of(op, self.length) &&
            (!ignores_lane_order(op, self.length) || spoils_alignment(&self, op)))
            return NULL;
    pass_remark(context, &(ir_builder){(ir_block *)&kernel->body, NULL},
                "rows move in aligned vectors, with their two ends apart");
    self.ends = ARENA_ARRAY(context->memory, ir_value *, kernel->value_count);
    return ir_rewrite(kernel, visit, &self);
}
