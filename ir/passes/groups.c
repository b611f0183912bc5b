// Shapes, forms and guards of groups of lanes.
#include "ir/passes/groups.h"

ir_shape groups_split_axis(const ir_shape *shape, int axis, int64_t outer, int64_t inner) {
    ir_shape split = {.rank = shape->rank + 1};
    for (int i = 0; i < shape->rank; i++)
        split.sizes[i + (i > axis)] = shape->sizes[i];
    split.sizes[axis] = outer;
    split.sizes[axis + 1] = inner;
    return split;
}

ir_value *groups_open_axis(ir_builder *builder, ir_value *x, int axis) {
    ir_shape shape = groups_split_axis(&x->type->shape, axis, x->type->shape.sizes[axis], 1);
    return ir_reshape(builder, x, &shape);
}

int64_t groups_take_lanes(linear *form, int axis) {
    for (int i = 0; i < form->count; i++) {
        linear_term term = form->terms[i];
        if (!term.atom && term.axes == 1U << axis) {
            term.coefficient = -term.coefficient;
            linear_add_term(form, term);
            return -term.coefficient;
        }
    }
    return 0;
}

void groups_add_bounds(ir_builder *builder, const ir_access *access, guard_list *guards) {
    arena *memory = builder->block->function->memory;
    for (int axis = 0; axis < ir_tensor_argument(access->tensor)->rank; axis++) {
        ir_value *at = ir_broadcast(builder, access->coordinates[axis], &access->shape);
        ir_value *extent = ir_tensor_extent(access->tensor, axis);
        guards_collect(memory, ir_binary_with(builder, SCALAR_GE, at, 0), true, guards);
        guards_collect(memory, ir_binary(builder, SCALAR_LT, at, extent), true, guards);
    }
}
