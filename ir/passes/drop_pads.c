// Drops a select that pads lanes which hold its pad already, as when a view multiplies two reads
// that are zero wherever the view itself is.
#include "ir/analysis/guards.h"
#include "ir/passes/passes.h"

enum { MOST_FOLLOWED_OPS = 16 };

typedef struct {
    ir_builder *builder;
    arena *memory;
    const guard *failed;
    int followed;
} failure;

static bool fails_too(const failure *self, ir_value *mask) {
    guard_list guards = {0};
    guards_collect(self->memory, mask, true, &guards);
    VECTOR_EACH (own, guards) {
        linear margin = linear_difference(&self->failed->slack, &own->slack, 0);
        if (!own->opaque && !margin.is_lost && !margin.count && margin.constant >= 0)
            return true;
    }
    return false;
}

// A read that is no box, as of scale[k / 128], loses nothing by being made again with more guards.
static bool takes_guards(const ir_op *read) {
    for (int i = IR_ACCESS_FIRST_AXIS; i < read->operands.count; i++) {
        linear coordinate = linear_of(ir_operand(read, i));
        if (!linear_is_affine(&coordinate))
            return !ir_may_be_written(read->block->function->signature, ir_accessed_argument(read));
    }
    return false;
}

// What `value` holds in every lane where the guard fails, or NULL if that is not known.
static ir_value *value_outside(failure *self, ir_value *value) {
    const ir_op *op = value->op;
    if (ir_is_constant(value, NULL))
        return value;
    if (!op || self->followed++ == MOST_FOLLOWED_OPS)
        return NULL;
    if (op->code == IR_READ) {
        ir_value *pad = ir_operand(op, IR_ACCESS_VALUE);
        bool is_padded = takes_guards(op) || fails_too(self, ir_operand(op, IR_ACCESS_MASK));
        return is_padded && ir_is_constant(pad, NULL) ? pad : NULL;
    }
    if (!ir_has_trait(op, IR_LANEWISE))
        return NULL;
    ir_value *operands[IR_MAX_LANEWISE_OPERANDS];
    for (int i = 0; i < op->operands.count; i++) {
        operands[i] = value_outside(self, ir_operand(op, i));
        if (!operands[i])
            return NULL;
    }
    return ir_build(self->builder, op->code, value->type, operands, op->operands.count,
                    &op->attributes);
}

// A value that value_outside has followed, with `mask` on each read that takes it.
static ir_value *with_guards(ir_builder *builder, ir_value *value, ir_value *mask) {
    const ir_op *op = value->op;
    if (op->code == IR_READ && takes_guards(op)) {
        ir_access read = ir_access_of(op);
        read.mask = ir_binary(builder, SCALAR_AND, read.mask, mask);
        return ir_build_access(&(ir_builder){builder->block, op->location}, IR_READ, &read);
    }
    if (!ir_has_trait(op, IR_LANEWISE))
        return value;
    ir_value *operands[IR_MAX_LANEWISE_OPERANDS];
    for (int i = 0; i < op->operands.count; i++)
        operands[i] = with_guards(builder, ir_operand(op, i), mask);
    return ir_build(builder, op->code, value->type, operands, op->operands.count, &op->attributes);
}

// The select that pads a procedural view.
static bool is_pad(const ir_op *op) {
    return op->code == IR_SELECT && op->attributes.implicit_pad &&
           ir_is_constant(ir_operand(op, 2), NULL);
}

static bool visit(ir_rewriter *rewriter, const ir_op *op) {
    const pass_context *context = rewriter->state;
    if (!is_pad(op))
        return false;
    uint64_t pad = ir_operand(op, 2)->op->attributes.bits, held;
    ir_value *mask = ir_mapped_operand(rewriter, op, 0), *kept = ir_mapped_operand(rewriter, op, 1);
    guard_list guards = {0};
    guards_collect(context->memory, mask, true, &guards);
    if (!guards.count)
        return false;
    VECTOR_EACH (guard, guards) {
        failure outside = {&rewriter->builder, context->memory, guard, 0};
        ir_value *value = guard->opaque ? NULL : value_outside(&outside, kept);
        if (!value || !ir_is_constant(value, &held) || held != pad)
            return false;
    }
    return ir_replace(rewriter, op, with_guards(&rewriter->builder, kept, mask));
}

ir_function *pass_drop_pads(const ir_function *kernel, pass_context *context) {
    IR_EACH_NESTED_OP (op, &kernel->body)
        if (is_pad(op))
            return ir_rewrite(kernel, visit, context);
    return NULL;
}
