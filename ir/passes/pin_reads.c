// tileiras may cut a reduction into pieces along an axis that it keeps, and move the loads around
// it into those pieces whatever their tokens say. A load then comes after a store that should
// follow it. So such a load goes under a test that always holds, where it stays.
#include "ir/analysis/access.h"
#include "ir/analysis/disjoint.h"
#include "ir/passes/passes.h"

typedef struct {
    bool *is_data;   // by value id: it follows from its block's read of what may be written
    int *reach;      // by value id: the last op of its block that it could be moved to
    bool *is_pinned; // by op id
} pinner;

static bool may_be_cut(const ir_op *op) {
    return op->code == IR_REDUCE && ir_shape_lanes(&ir_result(op)->type->shape) > 1;
}

static bool restores_reduced_axis(const ir_op *reshape) {
    const ir_value *source = ir_operand(reshape, 0);
    if (ir_defined_by(source, IR_FTOF))
        source = ir_operand(source->op, 0);
    const ir_op *reduce = ir_defined_by(source, IR_REDUCE);
    if (!reduce)
        return false;
    ir_shape shape = ir_operand(reduce, 0)->type->shape;
    shape.sizes[reduce->attributes.axis] = 1;
    return ir_shape_equal(&shape, &ir_result(reshape)->type->shape);
}

static bool takes_data(const pinner *self, const ir_op *op) {
    VECTOR_EACH (operand, op->operands)
        if (*operand && (*operand)->block == op->block && self->is_data[(*operand)->id])
            return true;
    return false;
}

// True when what the block reads is only reshaped, or else only reduced and spread along one axis.
static bool keeps_data_in_place(pinner *self, const ir_block *block) {
    bool reshapes = false, spreads = false;
    unsigned reduced_axes = 0;
    IR_EACH_OP (op, block) {
        bool is_data = takes_data(self, op);
        VECTOR_EACH (result, op->results)
            self->is_data[(*result)->id] =
                is_data || (op->code == IR_READ && ir_may_be_written(block->function->signature,
                                                                     ir_accessed_argument(op)));
        if (!is_data || ir_has_trait(op, IR_LANEWISE | IR_TERMINATOR) || op->code == IR_WRITE)
            continue;
        if (op->code == IR_RESHAPE)
            reshapes |= !restores_reduced_axis(op);
        else if (op->code == IR_BROADCAST || op->code == IR_REDUCE)
            spreads = true;
        else
            return false;
        reduced_axes |= op->code == IR_REDUCE ? 1U << op->attributes.axis : 0;
    }
    return !(reshapes && spreads) && __builtin_popcount(reduced_axes) <= 1;
}

static uint64_t sets_written(const ir_op *op) {
    uint64_t sets =
        op->code == IR_WRITE || op->code == IR_UPDATE ? alias_set_of(ir_accessed_argument(op)) : 0;
    if (op->attributes.ordering > IR_RELAXED)
        return UINT64_MAX;
    for (int i = 0; i < 2 && op->regions[i]; i++)
        IR_EACH_OP (inner, op->regions[i])
            sets |= sets_written(inner);
    return sets;
}

static bool takes_same_elements(const ir_op *read, const ir_op *write) {
    if (read->operands.count != write->operands.count ||
        !ir_shape_equal(&ir_result(read)->type->shape, ir_access_shape(write)))
        return false;
    for (int i = IR_ACCESS_FIRST_AXIS; i < read->operands.count; i++)
        if (ir_operand(read, i) != ir_operand(write, i))
            return false;
    return true;
}

// A piece ends in a reduction or a store, and takes in nothing across a branch or a loop.
static void spread_reach(pinner *self, const ir_op *op) {
    if (op->regions[0] && op->code != IR_REDUCE && op->code != IR_SCAN)
        return;
    int reach = may_be_cut(op) || op->code == IR_WRITE ? op->id : 0;
    VECTOR_EACH (result, op->results)
        reach = self->reach[(*result)->id] > reach ? self->reach[(*result)->id] : reach;
    VECTOR_EACH (operand, op->operands)
        if (*operand && (*operand)->block == op->block && self->reach[(*operand)->id] < reach)
            self->reach[(*operand)->id] = reach;
}

// A block that ends by storing to the elements that it read is safe: each piece takes its own.
static bool mark_reads(pinner *self, const ir_block *block) {
    bool has_cut = false, has_any = false;
    IR_EACH_OP (op, block)
        has_cut |= may_be_cut(op);
    if (!has_cut)
        return false;
    const ir_op *last = block->last->previous, *next_writes[ALIAS_SET_COUNT] = {0};
    bool ends_in_place = last->code == IR_WRITE && keeps_data_in_place(self, block);
    for (const ir_op *op = last; op; op = op->previous) {
        if (op->code == IR_READ) {
            const ir_op *write =
                next_writes[__builtin_ctzll(alias_set_of(ir_accessed_argument(op)))];
            has_any |= self->is_pinned[op->id] =
                write && write->id <= self->reach[ir_result(op)->id] &&
                !(write == last && ends_in_place && takes_same_elements(op, write));
        }
        spread_reach(self, op);
        for (uint64_t sets = sets_written(op); sets; sets &= sets - 1)
            next_writes[__builtin_ctzll(sets)] = op;
    }
    return has_any;
}

static bool visit(ir_rewriter *rewriter, const ir_op *op) {
    const pinner *self = rewriter->state;
    if (!self->is_pinned[op->id])
        return false;
    ir_builder *builder = &rewriter->builder;
    ir_value *sm_count = ir_parameter(builder->block->function, IR_PARAMETER_SM_COUNT, 0);
    ir_op *branch = ir_build_if(builder, ir_binary_with(builder, SCALAR_GE, sm_count, 0));
    ir_access read = ir_mapped_access(rewriter, op);
    for (int i = 0; i < 2; i++) {
        builder->block = branch->regions[i];
        ir_value *tile = i ? ir_constant(builder, ir_result(op)->type, 0)
                           : ir_build_access(builder, IR_READ, &read);
        ir_build_yield(builder, &tile, 1);
    }
    builder->block = branch->block;
    return ir_replace(rewriter, op, ir_add_result(branch, ir_result(op)->type));
}

ir_function *pass_pin_reads(const ir_function *kernel, pass_context *context) {
    pinner self = {ARENA_ARRAY(context->memory, bool, kernel->value_count),
                   ARENA_ARRAY(context->memory, int, kernel->value_count),
                   ARENA_ARRAY(context->memory, bool, kernel->op_count)};
    bool has_any = false;
    IR_EACH_NESTED_OP (op, &kernel->body)
        if (!op->previous)
            has_any |= mark_reads(&self, op->block);
    return has_any ? ir_rewrite(kernel, visit, &self) : NULL;
}
