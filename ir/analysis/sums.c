// Looks at what a loop does with the sums of its products.
#include "ir/analysis/sums.h"

#include "ir/rewrite.h"

int sums_private_index(const ir_op *loop, const ir_op *op) {
    const ir_block *body = loop->regions[0];
    const ir_value *sum = ir_operand(op, 2);
    if (op->block != body || sum->op || sum->block != body || !ir_has_one_exit(loop) ||
        ir_operand(body->last, sum->index - 1) != ir_result(op))
        return -1;
    int uses = 0;
    IR_EACH_NESTED_OP (user, body)
        VECTOR_EACH (operand, user->operands)
            uses += *operand == sum || *operand == ir_result(op);
    return uses == 2 ? sum->index - 1 : -1;
}

bool sums_only_reads(const ir_op *loop) {
    IR_EACH_NESTED_OP (op, loop->regions[0])
        if (ir_has_trait(op, IR_WRITES | IR_EFFECT) || op->code == IR_FOR || op->code == IR_LOOP)
            return false;
    return true;
}
