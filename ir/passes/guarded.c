// Takes values past the end of a guard.
#include "ir/passes/guarded.h"

// Pointers and views have no placeholder, and a constant must stay one.
static bool is_handed_on(const ir_value *value) {
    return value->type->kind == IR_TYPE_TILE && !value->type->is_pointer &&
           !ir_defined_by(value, IR_CONSTANT);
}

static void restore(ir_rewriter *rewriter, const ir_value *old) {
    if (!old || is_handed_on(old) ||
        ir_block_contains(ir_mapped(rewriter, old)->block, rewriter->builder.block))
        return;
    guarded_restore_operands(rewriter, old->op);
    ir_copy_op(rewriter, old->op);
}

void guarded_restore_operands(ir_rewriter *rewriter, const ir_op *op) {
    VECTOR_EACH (operand, op->operands)
        restore(rewriter, *operand);
}

void guarded_add_placeholders(ir_builder *builder, const ir_values *like, ir_values *values) {
    VECTOR_EACH (value, *like)
        VECTOR_PUSH(builder->block->function->scratch, values,
                    ir_constant(builder, (*value)->type, 0));
}

void guarded_add_mapped(ir_rewriter *rewriter, const ir_values *old, ir_values *values) {
    VECTOR_EACH (value, *old) {
        restore(rewriter, *value);
        VECTOR_PUSH(rewriter->builder.block->function->scratch, values,
                    ir_mapped(rewriter, *value));
    }
}

ir_values guarded_results(ir_rewriter *rewriter, const ir_op *first, const ir_op *end) {
    ir_values results = {0};
    for (const ir_op *op = first; op != end; op = op->next)
        VECTOR_EACH (result, op->results)
            if (is_handed_on(*result))
                VECTOR_PUSH(rewriter->builder.block->function->scratch, &results, *result);
    return results;
}
