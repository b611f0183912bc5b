// Interning of types, and shape arithmetic.
#include "ir/type.h"

#include <stdckdint.h>

const ir_type *ir_intern_type(ir_context *context, const ir_type *type) {
    int64_t key[2 + 3 * IR_MAX_RANK];
    size_t length = 0;
    key[length++] = type->kind | type->element << 4 | type->is_pointer << 12 | type->padding << 13 |
                    type->foreign << 16 | type->reach << 20 | (int64_t)type->sparse_axis << 24;
    key[length++] = (intptr_t)type->tensor;
    for (int axis = 0; axis < type->shape.rank; axis++) {
        key[length++] = type->shape.sizes[axis];
        if (type->kind != IR_TYPE_TILE) {
            key[length++] = type->strides[axis];
            key[length++] = (uint8_t)type->axes[axis];
        }
    }
    arena *memory = context->type_memory ? context->type_memory : context->memory;
    void **slot = map_slot(memory, &context->types, key, length * sizeof *key);
    if (!*slot)
        *slot = arena_copy(memory, type, sizeof *type);
    return *slot;
}

const ir_type *ir_scalar_type(ir_context *context, scalar_type element) {
    if (!context->scalars[element])
        context->scalars[element] = ir_intern_type(context, &(ir_type){.element = element});
    return context->scalars[element];
}

const ir_type *ir_tile_type(ir_context *context, scalar_type element, const ir_shape *shape) {
    return shape->rank ? ir_intern_type(context, &(ir_type){.element = element, .shape = *shape})
                       : ir_scalar_type(context, element);
}

const ir_type *ir_pointer_type(ir_context *context, scalar_type element) {
    return ir_intern_type(context, &(ir_type){.element = element, .is_pointer = true});
}

const ir_type *ir_token_type(ir_context *context) {
    return ir_intern_type(context, &(ir_type){.kind = IR_TYPE_TOKEN});
}

const ir_type *ir_reshaped_type(ir_context *context, const ir_type *tile, const ir_shape *shape) {
    if (!tile->is_pointer)
        return ir_tile_type(context, tile->element, shape);
    ir_type type = {.element = tile->element, .is_pointer = true, .shape = *shape};
    return ir_intern_type(context, &type);
}

int64_t ir_shape_lanes(const ir_shape *shape) {
    int64_t lanes = 1;
    for (int axis = 0; axis < shape->rank; axis++)
        if (ckd_mul(&lanes, lanes, shape->sizes[axis]))
            return INT64_MAX;
    return lanes;
}

bool ir_shape_equal(const ir_shape *a, const ir_shape *b) {
    bool is_equal = a->rank == b->rank;
    for (int axis = 0; is_equal && axis < a->rank; axis++)
        is_equal = a->sizes[axis] == b->sizes[axis];
    return is_equal;
}

bool ir_shape_join(const ir_shape *a, const ir_shape *b, ir_shape *joined) {
    ir_shape longer = a->rank >= b->rank ? *a : *b;
    const ir_shape *shorter = a->rank >= b->rank ? b : a;
    for (int axis = 0; axis < shorter->rank; axis++) {
        int64_t *size = &longer.sizes[longer.rank - shorter->rank + axis];
        if (*size == 1)
            *size = shorter->sizes[axis];
        else if (shorter->sizes[axis] != 1 && shorter->sizes[axis] != *size)
            return false;
    }
    *joined = longer;
    return true;
}

bool ir_shape_match_axes(const ir_shape *from, const ir_shape *to, int8_t *places) {
    int place = 0;
    for (int axis = 0; axis < from->rank; axis++) {
        places[axis] = -1;
        if (from->sizes[axis] == 1)
            continue;
        while (place < to->rank && to->sizes[place] == 1)
            place++;
        if (place == to->rank || to->sizes[place] != from->sizes[axis])
            return false;
        places[axis] = (int8_t)place++;
    }
    return ir_shape_lanes(from) == ir_shape_lanes(to);
}

ir_shape ir_shape_split(const ir_shape *shape, int axis, int64_t outer, int64_t inner) {
    ir_shape split = {.rank = shape->rank + 1};
    for (int i = 0; i < shape->rank; i++)
        split.sizes[i + (i > axis)] = shape->sizes[i];
    split.sizes[axis] = outer;
    split.sizes[axis + 1] = inner;
    return split;
}
