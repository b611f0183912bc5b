// Builds a copying kernel, and says what it assumes.
#include "ir/variants/copier.h"

#include "ir/analysis/access.h"
#include "ir/variants/box.h"

enum { COPY_TILE_BYTES = 4096 };

static ir_function *create_copier(ir_context *context, const ir_argument *factor,
                                  bool is_transposed) {
    ir_signature *signature = ARENA_NEW(context->memory, ir_signature);
    int rank = factor->rank;
    for (int i = 0; i < 2; i++)
        VECTOR_PUSH(context->memory, &signature->arguments,
                    (ir_argument){.name = i ? factor->name : "scratch",
                                  .index = i,
                                  .element = factor->element,
                                  .rank = rank,
                                  .is_writable = !i,
                                  .holds_parts = !i && factor->holds_parts,
                                  .alias_class = i});
    for (int i = 0; i <= rank; i++)
        VECTOR_PUSH(context->memory, &signature->extents, (ir_extent){.name = "extent"});
    ir_function *kernel = ir_kernel_create(context, "copy", signature);
    ir_builder builder = {&kernel->body, NULL};
    ir_value *tensors[2], *extents[IR_MAX_TENSOR_RANK];
    for (int i = 0; i < 2; i++) {
        for (int axis = 0; axis < rank; axis++)
            extents[axis] = ir_convert(
                &builder,
                ir_parameter(kernel, IR_PARAMETER_EXTENT, axis + (!i && axis == rank - 1)),
                SCALAR_I64, true);
        tensors[i] = ir_tensor(&builder, &signature->arguments.items[i],
                               ir_parameter(kernel, IR_PARAMETER_ARGUMENT, i), extents,
                               kernel->body.arguments.items +
                                   ir_parameter_index(signature, IR_PARAMETER_STRIDES, i));
    }
    int64_t rows = is_transposed ? 32 : 8;
    ir_shape tile =
        box_matrix_tile(rank, rows, COPY_TILE_BYTES / scalar_bytes(factor->element) / rows);
    ir_access to = box_of_block(&builder, tensors[0], &tile),
              from = box_in_tensor(&builder, to, tensors[1]);
    from.value = ir_integer(&builder, factor->element, 0);
    to.value = ir_build_access(&builder, IR_READ, &from);
    ir_build_access(&builder, IR_WRITE, &to);
    ir_build_op(&builder, IR_RETURN, NULL, 0, NULL);
    return kernel;
}

ir_lowered *copier_for(variant_maker *maker, const ir_argument *factor, bool is_transposed) {
    int key[] = {(int)factor->element, factor->rank, factor->holds_parts, is_transposed};
    void **slot = map_slot(maker->memory, maker->copiers, key, sizeof key);
    if (!*slot) {
        ir_lowered *copier = *slot = ARENA_NEW(maker->memory, ir_lowered);
        copier->kernel = create_copier(maker->kernel->context, factor, is_transposed);
        const tensor_usage *usages = usage_analyse(maker->memory, copier->kernel);
        layout_add_facts(maker->memory, &copier->facts, &usages[0],
                         (tensor_layout){.alignment = VECTOR_BYTES});
        layout_add_facts(maker->memory, &copier->facts, &usages[1],
                         (tensor_layout){.is_transposed = is_transposed});
    }
    return *slot;
}
