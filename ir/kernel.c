// The parameter list and header of a high-level kernel.
#include "ir/kernel.h"

int ir_parameter_index(const ir_signature *signature, ir_parameter_kind kind, int index) {
    if (kind == IR_PARAMETER_ARGUMENT)
        return index;
    if (kind == IR_PARAMETER_EXTENT)
        return signature->arguments.count + index;
    int position = signature->arguments.count + signature->extents.count;
    int earlier = kind == IR_PARAMETER_STRIDES ? index : signature->arguments.count;
    for (int i = 0; i < earlier; i++)
        position += signature->arguments.items[i].rank;
    return position;
}

scalar_type ir_storage_element(const ir_argument *tensor) {
    if (tensor->packed_bits)
        return SCALAR_I32;
    return tensor->element == SCALAR_I1 ? SCALAR_I8 : tensor->element;
}

ir_function *ir_kernel_create(ir_context *context, const char *name,
                              const ir_signature *signature) {
    ir_function *kernel = ir_function_create(context, name);
    ir_block *body = &kernel->body;
    kernel->signature = signature;
    VECTOR_EACH (argument, signature->arguments)
        ir_add_argument(body, argument->rank
                                  ? ir_pointer_type(context, ir_storage_element(argument))
                                  : ir_scalar_type(context, argument->element));
    VECTOR_EACH (extent, signature->extents)
        ir_add_argument(body, ir_scalar_type(context, extent->is_wide ? SCALAR_I64 : SCALAR_I32));
    VECTOR_EACH (argument, signature->arguments)
        for (int axis = 0; axis < argument->rank; axis++)
            ir_add_argument(body, ir_scalar_type(context, SCALAR_I64));
    ir_add_argument(body, ir_scalar_type(context, SCALAR_I32));
    return kernel;
}

ir_op *ir_kernel_grid(const ir_function *kernel) {
    ir_op *op = kernel->body.first;
    while (op->code != IR_GRID)
        op = op->next;
    return op;
}

bool ir_may_be_written(const ir_signature *signature, const ir_argument *tensor) {
    VECTOR_EACH (other, signature->arguments)
        if (other->is_writable && other->alias_class == tensor->alias_class)
            return true;
    return false;
}

bool ir_tensors_have_same_extents(const ir_value *x, const ir_value *y) {
    int rank = ir_tensor_argument(x)->rank;
    return rank == ir_tensor_argument(y)->rank &&
           memcmp(x->op->operands.items + 1, y->op->operands.items + 1,
                  rank * sizeof(ir_value *)) == 0;
}
