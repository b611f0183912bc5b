// Reads an op's attributes, and hints.
#include <stdlib.h>

#include "codegen/bytecode/reader.h"

static uint64_t lane_from_bits(const ir_type *type, uint64_t bits) {
    return (bits & UINT64_MAX >> (64 - ir_encoded_bits(type))) << ir_encoded_shift(type);
}

// A tagged number, and its type as a scalar tile.
static uint64_t get_number(cursor *in, const ir_type **type) {
    uint64_t tag = get_varint(in);
    if (tag == ATTRIBUTE_BOOL) {
        *type = ir_scalar_type(in->state->context, SCALAR_I1);
        return get_bounded(in, 1, "bool");
    }
    *type = get_element(in);
    if (tag != (scalar_is_float((*type)->element) ? ATTRIBUTE_FLOAT : ATTRIBUTE_INTEGER))
        reader_fail(in, "expected a number");
    return lane_from_bits(*type, tag == ATTRIBUTE_INTEGER ? get_varint(in)
                                 : lane_bytes(*type) == 1 ? get_fixed(in, 1)
                                                          : (uint64_t)get_signed(in));
}

int get_target_hints(cursor *in, int *values) {
    const char *target = get_string(in);
    if (get_varint(in) != ATTRIBUTE_DICTIONARY)
        reader_fail(in, "a target's hints are not a dictionary");
    for (int left = get_count(in); left; left--) {
        const char *name = get_string(in);
        const ir_type *type;
        uint64_t value = get_number(in, &type);
        hint key = 0;
        while (key < HINT_COUNT && strcmp(name, hint_name(key)) != 0)
            key++;
        if (key == HINT_COUNT)
            reader_fail(in, "the hint '%.80s' is not supported", name);
        if (value > UINT8_MAX)
            reader_fail(in, "the hint '%s' is out of range", name);
        values[key] = key == HINT_NO_TMA ? !value : (int)value;
    }
    if (strcmp(target, "default") == 0)
        return 0;
    long architecture = strncmp(target, "sm_", 3) == 0 ? strtol(target + 3, NULL, 10) : 0;
    if (architecture <= 0 || architecture > 9999 || strnlen(target, 9) > 8)
        reader_fail(in, "hints for the unknown target '%.80s'", target);
    return (int)architecture;
}

// An access keeps one set of hints, so those for several targets merge.
static void get_access_hints(cursor *in, ir_attributes *attributes) {
    int values[HINT_COUNT] = {0};
    for (int left = get_count(in); left; left--)
        get_target_hints(in, values);
    attributes->no_tma = values[HINT_NO_TMA];
    attributes->latency = (uint8_t)values[HINT_LATENCY];
}

// Many ops may share a constant, so it is decoded once for each way of reading it.
static const uint64_t *decode_lanes(cursor data, const ir_type *type, bool is_packed) {
    reader *state = data.state;
    intptr_t key[] = {(intptr_t)data.at, is_packed, ir_encoded_bits(type)};
    void **decoded = map_slot(state->scratch, &state->dense_constants, key, sizeof key);
    if (*decoded)
        return *decoded;
    int64_t size = data.end - data.at, count = is_packed ? size * 8 : size / lane_bytes(type);
    uint64_t *lanes = ARENA_ARRAY(state->context->memory, uint64_t, count);
    for (int64_t i = 0; i < count; i++)
        lanes[i] = lane_from_bits(type, is_packed ? (uint64_t)data.at[i / 8] >> i % 8
                                                  : get_fixed(&data, lane_bytes(type)));
    return *decoded = lanes;
}

static void get_constant(cursor *in, ir_op *op) {
    const ir_type *type = ir_result(op)->type;
    input_table *constants = &in->state->constants;
    int index = get_index(in, constants);
    cursor entry = constants->entries[index];
    int size = get_count(&entry);
    cursor data = get_bytes(&entry, size);
    int64_t lanes = ir_shape_lanes(&type->shape);
    bool is_packed = type->element == SCALAR_I1 && lanes > 1 && size == (lanes - 1) / 8 + 1;
    if (size == lane_bytes(type) && !(is_packed && *data.at != 0 && *data.at != 0xff))
        op->attributes.bits = lane_from_bits(type, get_fixed(&data, size));
    else if (is_packed ||
             (size && size % lane_bytes(type) == 0 && size / lane_bytes(type) == lanes))
        op->attributes.data = decode_lanes(data, type, is_packed);
    else
        reader_fail(in, "constant %d has the wrong size for its type", index);
}

static void get_assumption(cursor *in, ir_attributes *fact) {
    uint64_t tag = get_varint(in);
    if (tag == ATTRIBUTE_BOUNDED) {
        int present = get_bounded(in, 3, "flag");
        fact->predicate = IR_ASSUME_BOUNDED;
        fact->low = present & 1 ? get_signed(in) : INT64_MIN;
        fact->high = present & 2 ? get_signed(in) : INT64_MAX;
        return;
    }
    if (tag != ATTRIBUTE_DIVISIBLE)
        reader_fail(in, "%s is not supported",
                    tag == ATTRIBUTE_SAME_ELEMENTS ? "assume same_elements" : "this assumption");
    fact->divisor = (int64_t)get_varint(in);
    int present = get_bounded(in, 3, "flag");
    if (!present)
        return;
    fact->every = get_signed(in);
    int64_t along = present == 3 ? get_signed(in) : -1;
    if (along < 0 || along >= IR_MAX_RANK)
        reader_fail(in, "div_by needs both a run's length and its axis");
    fact->axis = (uint8_t)along;
}

static void get_identities(cursor *in, ir_op *op) {
    if (get_count(in) != op->results.count)
        reader_fail(in, "a reduction needs an identity for each result");
    uint64_t *identities = ARENA_ARRAY(in->state->context->memory, uint64_t, op->results.count);
    VECTOR_EACH (result, op->results) {
        const ir_type *type, *expected = (*result)->type;
        identities[(*result)->index] = get_number(in, &type);
        if (type->element != expected->element || type->foreign != expected->foreign)
            reader_fail(in, "an identity is not of its result's type");
    }
    op->attributes.identities = identities;
}

void get_field(cursor *in, ir_op *op, const ir_field *field) {
    ir_attributes *attributes = &op->attributes;
    uint8_t *member = (uint8_t *)attributes + field->offset;
    switch (field->kind) {
    case IR_FIELD_TENSOR: break;
    case IR_FIELD_FLAG: *member = true; break;
    case IR_FIELD_CHOICE:
    case IR_FIELD_SCOPE: {
        unsigned choice = get_fixed(in, 1);
        if (!ir_field_allows(field, choice))
            reader_fail(in, "an attribute of %s cannot be %u", ir_op_table[op->code].name, choice);
        *member = (uint8_t)choice;
        break;
    }
    case IR_FIELD_AXIS: *member = (uint8_t)get_bounded(in, IR_MAX_RANK - 1, "axis"); break;
    case IR_FIELD_NUMBER: *(int64_t *)member = (int64_t)get_varint(in); break;
    case IR_FIELD_HINTS: get_access_hints(in, attributes); break;
    case IR_FIELD_TEXT: attributes->text = get_string(in); break;
    case IR_FIELD_ASSUMPTION: get_assumption(in, attributes); break;
    case IR_FIELD_CONSTANT: get_constant(in, op); break;
    case IR_FIELD_IDENTITIES: get_identities(in, op); break;
    case IR_FIELD_IN_BOUNDS:
        for (int i = 0, count = get_bounded(in, IR_MAX_RANK, "rank"); i < count; i++)
            attributes->in_bounds |= get_bounded(in, 1, "bool") << i;
        break;
    case IR_FIELD_PERMUTATION:
        if (get_axes(in, attributes->permutation) != ir_result(op)->type->shape.rank)
            reader_fail(in, "a permutation's length is not its tile's rank");
        break;
    }
}
