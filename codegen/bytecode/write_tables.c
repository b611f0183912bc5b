// Writes numbers, and interns strings and types.
#include "codegen/bytecode/writer.h"

#include <assert.h>

void put_bytes(buffer *out, const void *data, size_t size) {
    if (!size)
        return;
    VECTOR_RESERVE(out->memory, &out->bytes, (int)size);
    memcpy(out->bytes.items + out->bytes.count, data, size);
    out->bytes.count += (int)size;
}

void put_varint(buffer *out, uint64_t number) {
    for (; number > 0x7f; number >>= 7)
        put_byte(out, number | 0x80);
    put_byte(out, number);
}

void put_signed(buffer *out, int64_t number) {
    put_varint(out, (uint64_t)number << 1 ^ (uint64_t)(number >> 63));
}

void put_fixed(buffer *out, uint64_t number, int width) {
    for (int i = 0; i < width; i++)
        put_byte(out, number >> 8 * i);
}

void put_padding(buffer *out, int alignment) {
    while (out->bytes.count % alignment)
        put_byte(out, PADDING_BYTE);
}

int close_entry(output_table *table, int start) {
    buffer *data = &table->data;
    int size = data->bytes.count - start;
    void **index = map_slot(data->memory, &table->indices,
                            size ? data->bytes.items + start : (void *)"", size);
    if (*index) {
        data->bytes.count = start;
    } else {
        VECTOR_PUSH(data->memory, &table->offsets, start);
        *index = (void *)(intptr_t)table->offsets.count;
    }
    return (int)(intptr_t)*index - 1;
}

int intern_string(writer *state, const char *text) {
    int start = state->strings.data.bytes.count;
    put_bytes(&state->strings.data, text, strlen(text));
    return close_entry(&state->strings, start);
}

int intern_element(writer *state, scalar_type element) {
    int start = state->types.data.bytes.count;
    put_varint(&state->types.data, element);
    return close_entry(&state->types, start);
}

static int intern_pointer(writer *state, scalar_type element) {
    buffer *out = &state->types.data;
    int pointee = intern_element(state, element), start = out->bytes.count;
    put_varint(out, TYPE_POINTER);
    put_varint(out, 0);
    put_varint(out, pointee);
    return close_entry(&state->types, start);
}

static void put_list(buffer *out, const int64_t *numbers, int count, int width) {
    put_varint(out, count);
    for (int i = 0; i < count; i++)
        put_fixed(out, numbers[i], width);
}

static void put_tiled_view(buffer *out, const ir_type *view, int tensor) {
    int rank = view->shape.rank;
    put_varint(out, view->kind == IR_TYPE_PARTITION_VIEW ? TYPE_PARTITION_VIEW
                    : view->kind == IR_TYPE_STRIDED_VIEW ? TYPE_STRIDED_VIEW
                                                         : TYPE_GATHER_VIEW);
    put_varint(out, view->padding != IR_PAD_NONE);
    put_list(out, view->shape.sizes, rank, 4);
    if (view->kind == IR_TYPE_STRIDED_VIEW)
        put_list(out, view->strides, rank, 4);
    put_varint(out, tensor);
    put_varint(out, view->kind == IR_TYPE_GATHER_VIEW ? view->sparse_axis : rank);
    for (int axis = 0; axis < rank && view->kind != IR_TYPE_GATHER_VIEW; axis++)
        put_fixed(out, (uint8_t)view->axes[axis], 4);
    if (view->padding)
        put_byte(out, view->padding - 1);
}

static int add_type(writer *state, const ir_type *type) {
    assert(!type->foreign && !type->reach);
    buffer *out = &state->types.data;
    int inner = type->kind == IR_TYPE_TOKEN ? 0
                : type->tensor              ? intern_type(state, type->tensor)
                : type->is_pointer          ? intern_pointer(state, type->element)
                                            : intern_element(state, type->element);
    int start = out->bytes.count;
    if (type->kind == IR_TYPE_TOKEN) {
        put_varint(out, TYPE_TOKEN);
    } else if (type->kind == IR_TYPE_TILE) {
        put_varint(out, TYPE_TILE);
        put_varint(out, inner);
        put_list(out, type->shape.sizes, type->shape.rank, 8);
    } else if (type->kind == IR_TYPE_TENSOR_VIEW) {
        put_varint(out, TYPE_TENSOR_VIEW);
        put_varint(out, 0);
        put_varint(out, inner);
        put_list(out, type->shape.sizes, type->shape.rank, 8);
        put_list(out, type->strides, type->shape.rank, 8);
    } else {
        put_tiled_view(out, type, inner);
    }
    return close_entry(&state->types, start);
}

int intern_type(writer *state, const ir_type *type) {
    intptr_t known = (intptr_t)map_get(&state->type_indices, (const void *)&type, sizeof type);
    if (!known) {
        known = add_type(state, type) + 1;
        *map_slot(state->memory, &state->type_indices, (const void *)&type, sizeof type) =
            (void *)known;
    }
    return (int)known - 1;
}

int intern_function_type(writer *state, const ir_function *function) {
    buffer *out = &state->types.data;
    VECTOR_EACH (parameter, function->body.arguments)
        intern_type(state, (*parameter)->type);
    int start = out->bytes.count;
    put_varint(out, TYPE_FUNCTION);
    put_varint(out, function->body.arguments.count);
    VECTOR_EACH (parameter, function->body.arguments)
        put_varint(out, intern_type(state, (*parameter)->type));
    put_varint(out, 0);
    return close_entry(&state->types, start);
}
