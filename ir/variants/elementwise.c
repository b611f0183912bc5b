// Rebuilds an element-wise kernel on other tiles.
#include "ir/variants/elementwise.h"

#include "ir/analysis/linear.h"
#include "ir/variants/box.h"

// Each block moves this many bytes of its widest tensor when flat, or a square of this side.
enum { FLAT_TILE_BYTES = 4096, SQUARE_SIDE = 64 };

// The arithmetic that stores need, with each tile in the new shape and each scalar as it was.
static void translate(ir_rewriter *rewriter, const ir_op *op, const ir_access *box) {
    ir_builder *builder = &rewriter->builder;
    builder->location = op->location;
    if (ir_is_access(op)) {
        ir_access access = *box;
        access.tensor = ir_mapped_operand(rewriter, op, IR_ACCESS_TENSOR);
        access.attributes = op->attributes;
        access.value = op->code == IR_READ ? ir_integer(builder, ir_result(op)->type->element, 0)
                                           : ir_mapped_operand(rewriter, op, IR_ACCESS_VALUE);
        ir_replace(rewriter, op, ir_build_access(builder, op->code, &access));
        return;
    }
    bool rearranges = op->code == IR_RESHAPE || op->code == IR_BROADCAST;
    if (!rearranges && !ir_has_trait(op, IR_LANEWISE) &&
        !(op->code == IR_CONSTANT && !op->attributes.data))
        return;
    ir_values operands = ir_mapped_operands(rewriter, op);
    VECTOR_EACH (operand, operands) {
        if (!*operand)
            return;
        *operand = ir_broadcast(builder, *operand, &box->shape);
    }
    const ir_type *type =
        ir_reshaped_type(ir_builder_context(builder), ir_result(op)->type, &box->shape);
    ir_map(rewriter, ir_result(op),
           rearranges ? operands.items[0]
                      : ir_build(builder, op->code, type, operands.items, operands.count,
                                 &op->attributes));
}

static ir_function *rebuild(ir_rewriter *rewriter, const ir_value *domain, const ir_shape *tile) {
    ir_access box = box_of_block(&rewriter->builder, ir_mapped(rewriter, domain), tile);
    const ir_function *kernel = rewriter->from;
    for (const ir_op *op = ir_kernel_grid(kernel)->next; op; op = ir_next_nested(&kernel->body, op))
        translate(rewriter, op, &box);
    ir_build_op(&rewriter->builder, IR_RETURN, NULL, 0, NULL);
    ir_function *function = rewriter->builder.block->function;
    function->hints.swizzle = 0;
    function->hints.reversed_axes = 0;
    return ir_rewrite_finish(rewriter);
}

// Whether the strides are those of a dense tensor whose fastest axis is the last, or the first.
static ir_value *is_dense(ir_rewriter *rewriter, const ir_op *tensor, bool is_reversed,
                          ir_value **length) {
    ir_builder *builder = &rewriter->builder;
    int rank = tensor->attributes.tensor->rank;
    ir_value *dense = ir_bool(builder, true);
    *length = ir_integer(builder, SCALAR_I64, 1);
    for (int i = 0; i < rank; i++) {
        int axis = is_reversed ? i : rank - 1 - i;
        ir_value *stride = ir_mapped(rewriter, ir_tensor_stride(ir_result(tensor), axis));
        dense =
            ir_binary(builder, SCALAR_AND, dense, ir_binary(builder, SCALAR_EQ, stride, *length));
        *length = ir_binary(builder, SCALAR_MUL, *length,
                            ir_mapped(rewriter, ir_tensor_extent(ir_result(tensor), axis)));
    }
    return dense;
}

typedef struct {
    const ir_value *domain;
    ir_value *length, *is_dense[2];
    int widest_bytes;
} flattening;

static bool flatten_tensor(ir_rewriter *rewriter, const ir_op *op) {
    flattening *self = rewriter->state;
    ir_builder *builder = &rewriter->builder;
    if (op->code != IR_TENSOR || !ir_tensors_have_same_extents(ir_result(op), self->domain))
        return false;
    for (int reversed = 1; reversed >= 0; reversed--)
        self->is_dense[reversed] = ir_binary(builder, SCALAR_AND, self->is_dense[reversed],
                                             is_dense(rewriter, op, reversed, &self->length));
    int bytes = scalar_bytes(ir_result(op)->type->element);
    self->widest_bytes = bytes > self->widest_bytes ? bytes : self->widest_bytes;
    ir_map(rewriter, ir_result(op),
           ir_tensor_as_line(builder, op->attributes.tensor, ir_mapped_operand(rewriter, op, 0),
                             self->length));
    return true;
}

ir_function *elementwise_flatten(const ir_function *kernel, const ir_value *domain) {
    flattening self = {.domain = domain, .widest_bytes = 1};
    ir_rewriter rewriter = ir_rewrite_begin(kernel, flatten_tensor, &self);
    self.is_dense[0] = self.is_dense[1] = ir_bool(&rewriter.builder, true);
    ir_rewrite_ops(&rewriter, kernel->body.first, ir_kernel_grid(kernel));
    ir_require(&rewriter.builder,
               ir_binary(&rewriter.builder, SCALAR_OR, self.is_dense[0], self.is_dense[1]));
    return rebuild(&rewriter, domain, &(ir_shape){1, {FLAT_TILE_BYTES / self.widest_bytes}});
}

ir_function *elementwise_square(const ir_function *kernel, const ir_value *domain) {
    ir_rewriter rewriter = ir_rewrite_begin(kernel, NULL, NULL);
    ir_rewrite_ops(&rewriter, kernel->body.first, ir_kernel_grid(kernel));
    ir_shape tile = box_matrix_tile(ir_tensor_argument(domain)->rank, SQUARE_SIDE, SQUARE_SIDE);
    return rebuild(&rewriter, domain, &tile);
}
