// Tensor cores take a left factor from registers, but a right one only from shared memory. So a
// loop that cuts its right factor into parts makes the transposed sum, from the swapped factors.
#include "ir/passes/hints.h"
#include "ir/passes/parts.h"

enum { LEAST_LEFT_ROWS = 64 };

typedef struct {
    pass_context *context;
    bool swaps_squares; // which gains only where the factors come by pointers
} transposer;

// The index of the loop's sum that `op` adds to, if that should be transposed; else -1.
static int transposed_sum(const transposer *self, const ir_op *op) {
    int sum = parts_sum_index(op);
    if (sum < 0 || ir_result(op)->type->shape.rank != 2 || parts_are_read(ir_operand(op, 1)))
        return -1;
    const int64_t *sizes = ir_result(op)->type->shape.sizes;
    bool gains = parts_are_read(ir_operand(op, 0)) || sizes[1] > sizes[0] ||
                 (sizes[1] == sizes[0] && self->swaps_squares);
    return gains && sizes[1] >= LEAST_LEFT_ROWS ? sum : -1;
}

static ir_value *transpose(ir_builder *builder, ir_value *x) {
    return ir_permute(builder, x, (int8_t[]){1, 0});
}

static void transpose_loop(ir_rewriter *rewriter, const ir_op *loop) {
    const transposer *self = rewriter->state;
    ir_builder *builder = &rewriter->builder;
    ir_values operands = ir_mapped_operands(rewriter, loop);
    ir_value **starts = operands.items + IR_FOR_BOUNDS;
    bool *is_transposed = ARENA_ARRAY(self->context->memory, bool, loop->results.count);
    IR_EACH_OP (op, loop->regions[0]) {
        int sum = transposed_sum(self, op);
        if (sum >= 0) {
            is_transposed[sum] = true;
            starts[sum] = transpose(builder, starts[sum]);
        }
    }
    ir_op *copy = ir_begin_loop(rewriter, loop, &operands);
    ir_finish_loop(rewriter, loop, copy);
    for (int i = 0; i < loop->results.count; i++) {
        copy->results.items[i]->type = starts[i]->type;
        if (is_transposed[i])
            ir_map(rewriter, loop->results.items[i], transpose(builder, copy->results.items[i]));
    }
}

static bool visit(ir_rewriter *rewriter, const ir_op *op) {
    const transposer *self = rewriter->state;
    ir_builder *builder = &rewriter->builder;
    if (op->code == IR_FOR) {
        transpose_loop(rewriter, op);
        return true;
    }
    if (transposed_sum(self, op) < 0)
        return false;
    pass_remark(self->context, builder, "the sum is kept transposed, and the factors swapped");
    ir_value *operands[] = {transpose(builder, ir_mapped_operand(rewriter, op, 1)), NULL,
                            ir_mapped_operand(rewriter, op, 2)};
    operands[1] = transpose(builder, ir_mapped_operand(rewriter, op, 0));
    return ir_replace(rewriter, op,
                      ir_build(builder, op->code, operands[2]->type, operands, 3, &op->attributes));
}

ir_function *pass_transpose_sums(const ir_function *kernel, pass_context *context) {
    // The general variant, whose grid may be large, makes no parts.
    IR_EACH_NESTED_OP (op, &kernel->body) {
        if (!context->has_small_grid || transposed_sum(&(transposer){context, true}, op) < 0)
            continue;
        transposer self = {context, !hints_load_by_tma(kernel, context)};
        return ir_rewrite(kernel, visit, &self);
    }
    return NULL;
}
