// tileiras may cut a reduction into pieces along an axis that it keeps, and move the loads around
// it into those pieces whatever their tokens say. A load then comes after a store that should
// follow it. So such a load goes under a test that always holds, where it stays.
#include "ir/analysis/access.h"
#include "ir/analysis/disjoint.h"
#include "ir/passes/passes.h"

typedef struct {
    bool *is_data;   // by value id: it follows from its block's read of what may be written
    int *reach;      // by value id: the last op that it could be moved to
    bool *is_pinned; // by op id
    bool has_any;
} pinner;

// The ops that tileiras may bring into one block, which are visited from the last.
typedef struct {
    const ir_block *body;
    const ir_op *next_writes[ALIAS_SET_COUNT];
} scope;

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
    bool has_read = false, reshapes = false, spreads = false;
    unsigned reduced_axes = 0;
    IR_EACH_OP (op, block) {
        if (has_read && op->regions[0] && op->code != IR_REDUCE)
            return false;
        has_read |= op->code == IR_READ;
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

// tileiras may dissolve any other branch or loop into the block around it.
static bool stays_apart(const ir_op *op) {
    return op->code == IR_FOR &&
           !(ir_is_constant(ir_operand(op, 0), NULL) && ir_is_constant(ir_operand(op, 1), NULL));
}

static bool has_cut(const ir_block *block) {
    IR_EACH_OP (op, block)
        for (int i = 0; i < 2 && op->regions[i] && !stays_apart(op); i++)
            if (may_be_cut(op) || has_cut(op->regions[i]))
                return true;
    return false;
}

static int farthest(const pinner *self, const ir_values *values, int reach) {
    VECTOR_EACH (value, *values)
        reach = self->reach[(*value)->id] > reach ? self->reach[(*value)->id] : reach;
    return reach;
}

// A piece ends in a reduction or a store.
static void spread_reach(pinner *self, const scope *within, const ir_op *op) {
    bool hands_on = ir_has_trait(op, IR_TERMINATOR) && op->code != IR_RETURN;
    const ir_op *source = hands_on ? ir_terminator_target(op) : op;
    if (stays_apart(source))
        return;
    int reach =
        farthest(self, &source->results, may_be_cut(op) || op->code == IR_WRITE ? op->id : 0);
    if (op->regions[0])
        reach = farthest(self, &op->regions[0]->arguments, reach);
    VECTOR_EACH (operand, op->operands)
        if (*operand && self->reach[(*operand)->id] < reach &&
            ir_block_contains(within->body, (*operand)->block))
            self->reach[(*operand)->id] = reach;
}

// A block that ends by storing to the elements that it read is safe: each piece takes its own.
static void mark_reads(pinner *self, scope *within, const ir_block *block) {
    const ir_op *last = block->last->previous;
    bool ends_in_place = last && last->code == IR_WRITE && keeps_data_in_place(self, block);
    for (const ir_op *op = block->last; op; op = op->previous) {
        for (int i = 1; i >= 0; i--)
            if (op->regions[i] && !stays_apart(op))
                mark_reads(self, within, op->regions[i]);
        if (op->code == IR_READ) {
            const ir_op *write =
                within->next_writes[__builtin_ctzll(alias_set_of(ir_accessed_argument(op)))];
            int reach = self->reach[ir_result(op)->id];
            bool is_own = ends_in_place && write == last && reach == last->id &&
                          takes_same_elements(op, write);
            self->has_any |= self->is_pinned[op->id] = write && write->id <= reach && !is_own;
        }
        spread_reach(self, within, op);
        if (op->regions[0] && !stays_apart(op))
            continue;
        for (uint64_t sets = sets_written(op); sets; sets &= sets - 1)
            within->next_writes[__builtin_ctzll(sets)] = op;
    }
}

static void mark_scope(pinner *self, const ir_block *body) {
    if (has_cut(body))
        mark_reads(self, &(scope){.body = body}, body);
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
    pinner self = {.is_data = ARENA_ARRAY(context->memory, bool, kernel->value_count),
                   .reach = ARENA_ARRAY(context->memory, int, kernel->value_count),
                   .is_pinned = ARENA_ARRAY(context->memory, bool, kernel->op_count)};
    mark_scope(&self, &kernel->body);
    IR_EACH_NESTED_OP (op, &kernel->body)
        if (stays_apart(op))
            mark_scope(&self, op->regions[0]);
    return self.has_any ? ir_rewrite(kernel, visit, &self) : NULL;
}
