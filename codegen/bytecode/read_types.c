// Reads the type table's entries.
#include <stdckdint.h>

#include "codegen/bytecode/reader.h"

// What a type may be where it is used. Each holds only earlier ones, so types cannot form a cycle.
typedef enum { ELEMENT = 1, POINTER = 2, TENSOR = 4, VALUE = 8, FUNCTION = 16 } type_role;

static type_role role_of(uint64_t tag) {
    switch (tag) {
    case TYPE_POINTER: return POINTER;
    case TYPE_TENSOR_VIEW: return TENSOR;
    case TYPE_FUNCTION: return FUNCTION;
    case TYPE_TILE:
    case TYPE_TOKEN:
    case TYPE_PARTITION_VIEW:
    case TYPE_STRIDED_VIEW:
    case TYPE_GATHER_VIEW: return VALUE;
    default: return ELEMENT;
    }
}

static const ir_type *get_in_role(cursor *in, unsigned roles);

static ir_type decode_element(const cursor *in, uint64_t tag) {
    if (tag < SCALAR_TYPE_COUNT)
        return (ir_type){.element = (scalar_type)tag};
    switch (tag) {
    case TYPE_I4: return (ir_type){.element = SCALAR_I8, .foreign = IR_FOREIGN_I4};
    case TYPE_F4E2M1: return (ir_type){.element = SCALAR_F8E4M3, .foreign = IR_FOREIGN_F4E2M1};
    case TYPE_F8E8M0: return (ir_type){.element = SCALAR_F8E4M3, .foreign = IR_FOREIGN_F8E8M0};
    case TYPE_F8E5M3: return (ir_type){.element = SCALAR_F8E4M3, .foreign = IR_FOREIGN_F8E5M3};
    default: reader_fail(in, "unknown type %llu", (unsigned long long)tag);
    }
}

static void check_rank(const cursor *in, int count, const ir_type *type) {
    if (count != type->shape.rank)
        reader_fail(in, "a view's lists differ in length");
}

static ir_type decode_address(cursor *in, uint64_t tag) {
    bool has_reach = in->state->version >= 4 && get_bounded(in, 1, "flag");
    ir_type type = *get_in_role(in, ELEMENT);
    type.is_pointer = tag == TYPE_POINTER;
    if (tag == TYPE_TENSOR_VIEW) {
        type.kind = IR_TYPE_TENSOR_VIEW;
        type.shape.rank = get_list(in, 8, type.shape.sizes);
        check_rank(in, get_list(in, 8, type.strides), &type);
    }
    if (has_reach)
        type.reach = 1 + get_bounded(in, IR_REACH_MULTICAST - 1, "pointer attribute");
    return type;
}

static ir_type decode_tiled_view(cursor *in, ir_type_kind kind) {
    ir_type type = {.kind = kind};
    bool is_padded = get_bounded(in, 1, "flag");
    type.shape.rank = get_list(in, 4, type.shape.sizes);
    if (kind == IR_TYPE_STRIDED_VIEW)
        check_rank(in, get_list(in, 4, type.strides), &type);
    type.tensor = get_in_role(in, TENSOR);
    type.element = type.tensor->element;
    if (kind == IR_TYPE_GATHER_VIEW)
        type.sparse_axis = get_bounded(in, type.shape.rank - 1, "sparse axis");
    else
        check_rank(in, get_axes(in, type.axes), &type);
    if (is_padded)
        type.padding = 1 + get_bounded(in, IR_PAD_NEGATIVE_INFINITY - 1, "padding");
    return type;
}

static ir_type decode_type(cursor *in, uint64_t tag) {
    switch (tag) {
    case TYPE_TOKEN: return (ir_type){.kind = IR_TYPE_TOKEN};
    case TYPE_POINTER:
    case TYPE_TENSOR_VIEW: return decode_address(in, tag);
    case TYPE_PARTITION_VIEW: return decode_tiled_view(in, IR_TYPE_PARTITION_VIEW);
    case TYPE_STRIDED_VIEW: return decode_tiled_view(in, IR_TYPE_STRIDED_VIEW);
    case TYPE_GATHER_VIEW: return decode_tiled_view(in, IR_TYPE_GATHER_VIEW);
    case TYPE_TILE: {
        ir_type tile = *get_in_role(in, ELEMENT | POINTER);
        tile.shape.rank = get_list(in, 8, tile.shape.sizes);
        return tile;
    }
    default: return decode_element(in, tag);
    }
}

// Gives the entry's tag, and leaves `entry` after it.
static uint64_t open_entry(const cursor *in, int index, unsigned roles, cursor *entry) {
    *entry = in->state->types.entries[index];
    uint64_t tag = get_varint(entry);
    if (!(role_of(tag) & roles))
        reader_fail(in, "type %d is of the wrong kind for its use", index);
    return tag;
}

static const ir_type *get_in_role(cursor *in, unsigned roles) {
    reader *state = in->state;
    int index = get_index(in, &state->types);
    cursor entry;
    uint64_t tag = open_entry(in, index, roles, &entry);
    if (!state->types.decoded[index]) {
        ir_type type = decode_type(&entry, tag);
        if (type.foreign && !state->allows_foreign)
            reader_fail(&entry, "the element type %s is not supported", ir_element_name(&type));
        if (type.reach == IR_REACH_MULTICAST && !state->allows_foreign)
            reader_fail(&entry, "multicast pointers are not supported");
        type.reach = state->allows_foreign ? type.reach : IR_REACH_NONE;
        state->types.decoded[index] = ir_intern_type(state->context, &type);
    }
    return state->types.decoded[index];
}

const ir_type *get_element(cursor *in) {
    return get_in_role(in, ELEMENT);
}

const ir_type *get_type(cursor *in) {
    return get_in_role(in, TENSOR | VALUE);
}

void get_parameters(cursor *in, ir_function *function) {
    reader *state = in->state;
    cursor entry;
    open_entry(in, get_index(in, &state->types), FUNCTION, &entry);
    int count = get_count(&entry);
    // Functions share types, so a small file could otherwise ask for any number of values.
    if (ckd_sub(&state->parameter_budget, state->parameter_budget, count))
        reader_fail(in, "the functions have far more parameters than the file has bytes");
    for (int i = 0; i < count; i++)
        ir_add_argument(&function->body, get_type(&entry));
    if (get_varint(&entry))
        reader_fail(&entry, "kernel %s has results", function->name);
}
