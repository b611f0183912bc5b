// Finds the loops whose trips touch disjoint memory. Their accesses need no tokens between trips,
// and when one reads again what an earlier loop read, it runs backwards, so that it starts on what
// the cache still holds.
#include "ir/analysis/disjoint.h"
#include "ir/passes/passes.h"

typedef struct {
    pass_context *context;
    uint64_t read_by_loops; // alias sets
} ordering;

// The sets that a loop reads; false when its trips must run in order.
static bool may_reverse(const ir_op *loop, uint64_t disjoint, uint64_t *reads) {
    bool may = !loop->results.count && ir_equals(ir_operand(loop, 0), 0) &&
               ir_equals(ir_operand(loop, 2), 1);
    IR_EACH_NESTED_OP (op, loop->regions[0]) {
        if (op->code == IR_READ)
            *reads |= alias_set_of(ir_accessed_argument(op));
        else if (op->code == IR_WRITE)
            may &= (disjoint & alias_set_of(ir_accessed_argument(op))) != 0;
        else
            may &= op->code == IR_TENSOR || !ir_has_trait(op, IR_WRITES | IR_EFFECT);
    }
    return may;
}

static bool visit(ir_rewriter *rewriter, const ir_op *op) {
    ordering *self = rewriter->state;
    if (op->code != IR_FOR)
        return false;
    ir_builder *builder = &rewriter->builder;
    uint64_t disjoint = disjoint_alias_sets(op), reads = 0;
    bool reverses = may_reverse(op, disjoint, &reads) && reads & self->read_by_loops;
    ir_values operands = ir_mapped_operands(rewriter, op);
    if (reverses)
        pass_remark(self->context, builder,
                    "the loop runs backwards, to reuse what is in the cache");
    ir_op *copy = ir_begin_loop(rewriter, op, &operands);
    copy->attributes.alias_sets = disjoint;
    ir_value *counter = op->regions[0]->arguments.items[0];
    if (reverses)
        ir_map(rewriter, counter,
               ir_binary(builder, SCALAR_SUB,
                         ir_binary_with(builder, SCALAR_SUB, operands.items[1], 1),
                         ir_mapped(rewriter, counter)));
    ir_finish_loop(rewriter, op, copy);
    self->read_by_loops |= reads;
    return true;
}

ir_function *pass_order_trips(const ir_function *kernel, pass_context *context) {
    IR_EACH_NESTED_OP (op, &kernel->body)
        if (ir_has_trait(op, IR_WRITES) && op->block->owner)
            return ir_rewrite(kernel, visit, &(ordering){context, 0});
    return NULL;
}
