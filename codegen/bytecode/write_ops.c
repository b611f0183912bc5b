// Writes ops by their rows of the op table.
#include <assert.h>

#include "codegen/bytecode/writer.h"

void put_hints(writer *state, buffer *out, int architecture, const int *values) {
    int count = 0;
    for (hint key = 0; key < HINT_COUNT; key++)
        count += values[key] != 0;
    put_varint(out, 1);
    put_varint(out, intern_string(state, architecture
                                             ? arena_format(state->scratch, "sm_%d", architecture)
                                             : "default"));
    put_byte(out, ATTRIBUTE_DICTIONARY);
    put_varint(out, count);
    for (hint key = 0; key < HINT_COUNT; key++) {
        if (!values[key])
            continue;
        put_varint(out, intern_string(state, hint_name(key)));
        if (key == HINT_NO_TMA) {
            put_byte(out, ATTRIBUTE_BOOL);
            put_byte(out, false);
        } else {
            put_byte(out, ATTRIBUTE_INTEGER);
            put_varint(out, intern_element(state, SCALAR_I32));
            put_varint(out, (uint32_t)values[key]);
        }
    }
}

static int intern_constant(writer *state, const ir_op *op) {
    const ir_type *type = ir_result(op)->type;
    const uint64_t *lanes = op->attributes.data ? op->attributes.data : &op->attributes.bits;
    int64_t count = op->attributes.data ? ir_shape_lanes(&type->shape) : 1;
    if (memcmp(lanes, lanes + 1, (count - 1) * sizeof *lanes) == 0)
        count = 1;
    buffer *out = &state->constants.data;
    int start = out->bytes.count;
    if (type->element != SCALAR_I1) {
        put_varint(out, count * lane_bytes(type));
        for (int64_t i = 0; i < count; i++)
            put_fixed(out, lanes[i] >> ir_encoded_shift(type), lane_bytes(type));
        return close_entry(&state->constants, start);
    }
    put_varint(out, (count + 7) / 8);
    for (int64_t first = 0; first < count; first += 8) {
        unsigned byte = 0;
        for (int64_t i = first; i < count && i < first + 8; i++)
            byte |= lanes[i] << (i - first);
        put_byte(out, count == 1 ? -byte : byte);
    }
    return close_entry(&state->constants, start);
}

static void put_assumption(buffer *out, const ir_attributes *fact) {
    if (fact->predicate == IR_ASSUME_BOUNDED) {
        bool has_low = fact->low != INT64_MIN, has_high = fact->high != INT64_MAX;
        put_byte(out, ATTRIBUTE_BOUNDED);
        put_byte(out, has_low | has_high << 1);
        if (has_low)
            put_signed(out, fact->low);
        if (has_high)
            put_signed(out, fact->high);
        return;
    }
    put_byte(out, ATTRIBUTE_DIVISIBLE);
    put_varint(out, fact->divisor);
    put_byte(out, fact->every ? 3 : 0);
    if (fact->every) {
        put_signed(out, fact->every);
        put_signed(out, fact->axis);
    }
}

static void put_identities(writer *state, buffer *out, const ir_op *op) {
    put_varint(out, op->results.count);
    VECTOR_EACH (result, op->results) {
        const ir_type *type = (*result)->type;
        uint64_t bits = op->attributes.identities[(*result)->index] >> ir_encoded_shift(type);
        put_byte(out, scalar_is_float(type->element) ? ATTRIBUTE_FLOAT : ATTRIBUTE_INTEGER);
        put_varint(out, intern_element(state, type->element));
        if (!scalar_is_float(type->element))
            put_varint(out, bits);
        else if (lane_bytes(type) == 1)
            put_byte(out, bits);
        else
            put_signed(out, (int64_t)bits);
    }
}

static void put_field(writer *state, buffer *out, const ir_op *op, const ir_layout *layout,
                      const ir_field *field) {
    const ir_attributes *attributes = &op->attributes;
    switch (field->kind) {
    case IR_FIELD_FLAG:
    case IR_FIELD_TENSOR: break;
    case IR_FIELD_CHOICE:
    case IR_FIELD_SCOPE:
    case IR_FIELD_AXIS: put_varint(out, ir_field_byte(field, attributes)); break;
    case IR_FIELD_NUMBER: put_varint(out, ir_field_number(field, attributes)); break;
    case IR_FIELD_TEXT: put_varint(out, intern_string(state, attributes->text)); break;
    case IR_FIELD_CONSTANT: put_varint(out, intern_constant(state, op)); break;
    case IR_FIELD_ASSUMPTION: put_assumption(out, attributes); break;
    case IR_FIELD_IDENTITIES: put_identities(state, out, op); break;
    case IR_FIELD_HINTS:
        put_hints(state, out, 0,
                  (int[HINT_COUNT]){[HINT_NO_TMA] = attributes->no_tma,
                                    [HINT_LATENCY] = attributes->latency});
        break;
    case IR_FIELD_IN_BOUNDS:
        put_varint(out, ir_layout_indices(layout)->count);
        for (int i = 0; i < ir_layout_indices(layout)->count; i++)
            put_byte(out, attributes->in_bounds >> i & 1);
        break;
    case IR_FIELD_PERMUTATION:
        put_varint(out, ir_result(op)->type->shape.rank);
        for (int axis = 0; axis < ir_result(op)->type->shape.rank; axis++)
            put_fixed(out, (uint8_t)attributes->permutation[axis], 4);
        break;
    }
}

static void put_flags(buffer *out, const ir_op *op, const ir_groups *operands) {
    unsigned flags = 0, count = 0;
    IR_EACH_FIELD (field, op->code)
        if (takes_a_flag(field, WRITTEN_VERSION))
            flags |= (unsigned)ir_field_is_present(field, &op->attributes) << count++;
    for (int i = 0; i < operands->count; i++)
        if (operands->items[i].is_optional)
            flags |= (unsigned)operands->items[i].count << count++;
    if (count)
        put_varint(out, flags);
}

static void put_operands(writer *state, buffer *out, const ir_op *op, const ir_layout *layout) {
    if (counts_operands_together(layout))
        put_varint(out, op->operands.count);
    for (int i = 0; i < layout->operands.count; i++) {
        const ir_group *group = &layout->operands.items[i];
        if (group->is_variadic && !counts_operands_together(layout))
            put_varint(out, group->count);
        for (int j = 0; j < group->count; j++)
            put_varint(out, state->numbers[group->values[j]->id]);
    }
}

static void put_types(writer *state, buffer *out, const ir_values *values) {
    VECTOR_EACH (value, *values)
        put_varint(out, intern_type(state, (*value)->type));
}

static void put_region(writer *state, buffer *out, const ir_block *block) {
    put_varint(out, block->first != NULL);
    if (!block->first)
        return;
    int count = 0;
    IR_EACH_OP (op, block)
        count++;
    put_varint(out, block->arguments.count);
    put_types(state, out, &block->arguments);
    put_varint(out, count);
    put_ops(state, out, block);
}

static void put_op(writer *state, buffer *out, const ir_op *op) {
    const ir_op_info *info = &ir_op_table[op->code];
    ir_layout layout;
    bool fits = ir_layout_fit(op, &layout);
    assert(fits && info->bytecode >= 0 && info->since <= WRITTEN_VERSION);
    (void)fits;
    VECTOR_PUSH(state->memory, &state->locations, op->location);
    put_varint(out, info->bytecode);
    if (counts_results(&layout))
        put_varint(out, op->results.count);
    put_types(state, out, &op->results);
    put_flags(out, op, &layout.operands);
    IR_EACH_FIELD (field, op->code)
        if (field->since <= WRITTEN_VERSION && ir_field_is_present(field, &op->attributes))
            put_field(state, out, op, &layout, field);
    put_operands(state, out, op, &layout);
    if (layout.region_count)
        put_varint(out, layout.region_count);
    for (int i = 0; i < layout.region_count; i++)
        put_region(state, out, op->regions[i]);
}

static void number_values(writer *state, const ir_values *values) {
    VECTOR_EACH (value, *values)
        state->numbers[(*value)->id] = state->next_number++;
}

void put_ops(writer *state, buffer *out, const ir_block *block) {
    int first_number = state->next_number;
    number_values(state, &block->arguments);
    IR_EACH_OP (op, block) {
        put_op(state, out, op);
        number_values(state, &op->results);
    }
    state->next_number = first_number;
}
