// The verifier's rules for the ops that describe memory, or access it.
#include "ir/kernel.h"
#include "ir/verify_op.h"

static const char *verify_atomic(const ir_op *op, const ir_type *type) {
    ir_atomic atomic = op->code == IR_ATOMIC_CAS ? IR_ATOMIC_EXCHANGE : op->attributes.atomic;
    const char *rule = "this atomic does not take that type";
    if (atomic == IR_ATOMIC_ADD_FLOAT)
        return has_arithmetic(type) ? NULL : rule;
    IR_DEMAND(ir_encoded_bits(type) >= 32, rule);
    return atomic == IR_ATOMIC_EXCHANGE || !scalar_is_float(type->element) ? NULL : rule;
}

static const char *verify_pointer_access(const ir_op *op) {
    const ir_type *tile = op->code == IR_LOAD_PTR ? ir_result(op)->type : operand_type(op, 1);
    IR_DEMAND(same_element(operand_type(op, 0), tile), "the pointers are to another type");
    if (ir_has_trait(op, IR_READS) && ir_has_trait(op, IR_WRITES))
        IR_CHECK(verify_atomic(op, tile));
    IR_DEMAND(op->code != IR_LOAD_PTR || ir_operand(op, 1) || !ir_operand(op, 2),
              "padding needs a mask");
    return ir_verify_one_shape(op);
}

static const ir_type *find_type(const ir_layout *layout, char letter) {
    for (int i = 0; i < layout->operands.count; i++)
        if (layout->operands.items[i].letter == letter)
            return layout->operands.items[i].values[0]->type;
    return layout->results.items[0].values[0]->type;
}

static const char *verify_view_access(const ir_op *op, const ir_layout *layout) {
    const ir_type *view = find_type(layout, 'W'), *tile = find_type(layout, 'N'), *scalar = NULL;
    const ir_group *indices = ir_layout_indices(layout);
    IR_DEMAND(same_element(view->tensor, tile) && ir_shape_equal(&view->shape, &tile->shape),
              "the tile is not of the view's type");
    IR_DEMAND(indices->count == view->shape.rank, "it needs an index for each axis");
    IR_DEMAND(!(op->attributes.in_bounds >> indices->count), "an in-bounds mark has no index");
    for (int axis = 0; axis < indices->count; axis++) {
        const ir_type *index = indices->values[axis]->type;
        if (view->kind == IR_TYPE_GATHER_VIEW && axis == view->sparse_axis) {
            IR_DEMAND(index->shape.rank == 1 && index->shape.sizes[0] == view->shape.sizes[axis],
                      "the sparse axis needs a 1D index of its length");
            continue;
        }
        IR_DEMAND(!index->shape.rank && (!scalar || scalar == index),
                  "the indices must be scalars of one type");
        scalar = index;
    }
    IR_DEMAND(ir_op_table[op->code].since < 5 || view->tensor->reach == IR_REACH_MULTICAST,
              "it needs a multicast view");
    return op->code == IR_ATOMIC_REDUCE_VIEW ? verify_atomic(op, tile) : NULL;
}

static const char *verify_tensor_view(const ir_op *op, const ir_layout *layout) {
    const ir_type *pointer = operand_type(op, 0), *view = ir_result(op)->type;
    int rank = view->shape.rank, strides = layout->operands.items[2].count;
    IR_DEMAND(!pointer->shape.rank, "the base must be one pointer");
    if (op->code == IR_TENSOR) {
        IR_DEMAND(op->attributes.tensor && op->attributes.tensor->rank == strides &&
                      op->operands.count == 1 + 2 * strides,
                  "it needs an extent and a stride for each axis");
        return NULL;
    }
    IR_DEMAND(same_element(pointer, view), "the pointer is to another type");
    IR_DEMAND(strides == ir_dynamic_count(view->strides, rank),
              "it needs an operand for each dynamic size and stride");
    return NULL;
}

static const char *verify_high_level_access(const ir_op *op, const ir_layout *layout) {
    IR_DEMAND(ir_defined_by(ir_operand(op, IR_ACCESS_TENSOR), IR_TENSOR),
              "it needs a ctile.tensor");
    const ir_argument *tensor = ir_accessed_argument(op);
    const ir_group *coordinates = ir_layout_indices(layout);
    IR_DEMAND(coordinates->count == tensor->rank &&
                  coordinates->values[0]->type->element == SCALAR_I64,
              "it needs an i64 coordinate for each axis");
    const ir_value *lanes = op->results.count ? ir_result(op) : ir_operand(op, IR_ACCESS_VALUE);
    IR_DEMAND(lanes->type->element ==
                  (tensor->packed_bits ? SCALAR_I8 : ir_storage_element(tensor)),
              "the lanes are not of the tensor's type");
    return ir_verify_one_shape(op);
}

const char *ir_verify_memory_op(const ir_op *op, const ir_layout *layout) {
    switch (op->code) {
    case IR_LOAD_PTR:
    case IR_STORE_PTR:
    case IR_ATOMIC_CAS:
    case IR_ATOMIC_RMW: return verify_pointer_access(op);
    case IR_LOAD_VIEW:
    case IR_STORE_VIEW:
    case IR_ATOMIC_REDUCE_VIEW:
    case IR_MULTIMEM_LOAD:
    case IR_MULTIMEM_REDUCE:
    case IR_MULTIMEM_STORE: return verify_view_access(op, layout);
    case IR_TENSOR:
    case IR_MAKE_TENSOR_VIEW: return verify_tensor_view(op, layout);
    case IR_READ:
    case IR_WRITE:
    case IR_UPDATE: return verify_high_level_access(op, layout);
    case IR_MAKE_PARTITION_VIEW:
    case IR_MAKE_STRIDED_VIEW:
    case IR_MAKE_GATHER_VIEW:
        IR_DEMAND(ir_result(op)->type->tensor == operand_type(op, 0) &&
                      ir_result(op)->type->kind ==
                          (op->code == IR_MAKE_PARTITION_VIEW ? IR_TYPE_PARTITION_VIEW
                           : op->code == IR_MAKE_STRIDED_VIEW ? IR_TYPE_STRIDED_VIEW
                                                              : IR_TYPE_GATHER_VIEW),
                  "the result must be that kind of view of the operand");
        return NULL;
    case IR_GET_INDEX_SPACE_SHAPE:
    case IR_GET_TENSOR_SHAPE:
        return op->results.count == operand_type(op, 0)->shape.rank
                   ? NULL
                   : "it gives a result for each axis";
    default: return NULL;
    }
}
