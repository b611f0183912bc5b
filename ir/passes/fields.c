// Fields of words, and any read-modify-write as a loop round a compare-and-swap.
#include "ir/passes/fields.h"

static ir_value *word(ir_builder *builder, int64_t bits) {
    return ir_integer(builder, SCALAR_I32, bits);
}

word_field field_at(ir_builder *builder, ir_value *position, int bits, bool is_signed,
                    ir_value **index) {
    int fields = IR_WORD_BITS / bits;
    *index = ir_binary_with(builder, SCALAR_SHR, position, __builtin_ctz(fields));
    ir_value *slot = ir_binary_with(builder, SCALAR_AND,
                                    ir_convert(builder, position, SCALAR_I32, true), fields - 1);
    return (word_field){ir_binary_with(builder, SCALAR_MUL, slot, bits), bits, is_signed};
}

ir_value *field_extract(ir_builder *builder, const word_field *field, ir_value *word_value) {
    int spare = IR_WORD_BITS - field->bits;
    if (!field->is_signed)
        return ir_binary_with(builder, SCALAR_AND,
                              ir_apply(builder, SCALAR_SHR, false, word_value, field->shift),
                              UINT32_MAX >> spare);
    ir_value *above = ir_binary(builder, SCALAR_SUB, word(builder, spare), field->shift);
    return ir_binary_with(builder, SCALAR_SHR, ir_binary(builder, SCALAR_SHL, word_value, above),
                          spare);
}

ir_value *field_place(ir_builder *builder, const word_field *field, ir_value *value) {
    ir_value *low =
        ir_binary_with(builder, SCALAR_AND, ir_convert(builder, value, SCALAR_I32, false),
                       UINT32_MAX >> (IR_WORD_BITS - field->bits));
    return ir_binary(builder, SCALAR_SHL, low, field->shift);
}

ir_value *field_ones(ir_builder *builder, const word_field *field) {
    return field_place(builder, field, word(builder, -1));
}

ir_value *bits_select(ir_builder *builder, ir_value *ones, ir_value *x, ir_value *y) {
    ir_value *zeros = ir_binary_with(builder, SCALAR_XOR, ones, -1);
    ir_value *kept = ir_binary(builder, SCALAR_AND, x, ones);
    return ir_binary(builder, SCALAR_OR, kept, ir_binary(builder, SCALAR_AND, y, zeros));
}

static ir_value *as_integer(ir_builder *builder, ir_value *x) {
    static const scalar_type by_bytes[] = {
        [1] = SCALAR_I8, [2] = SCALAR_I16, [4] = SCALAR_I32, [8] = SCALAR_I64};
    return ir_bitcast(builder, x, by_bytes[scalar_bytes(x->type->element)]);
}

static ir_value *bits_differ(ir_builder *builder, ir_value *x, ir_value *y) {
    x = as_integer(builder, x);
    return ir_binary(builder, SCALAR_NE, x, as_integer(builder, y));
}

static ir_value *any_lane(ir_builder *builder, ir_value *condition) {
    ir_shape line = {1, {ir_shape_lanes(&condition->type->shape)}};
    return ir_reduce(builder, SCALAR_OR, false, ir_reshape(builder, condition, &line), 0);
}

ir_value *atomic_apply(ir_builder *builder, const ir_access *update, ir_atomic operation,
                       ir_value *operand) {
    ir_access access = *update;
    access.attributes.atomic = operation;
    access.value = operand;
    return ir_build_access(builder, IR_UPDATE, &access);
}

// Gives what memory held, or `expected` in the lanes that are off.
static ir_value *swap(ir_builder *builder, const ir_access *update, ir_value *lanes,
                      ir_value *expected, ir_value *desired) {
    ir_access access = *update;
    access.mask = lanes;
    access.expected = expected;
    return ir_select(builder, lanes, atomic_apply(builder, &access, 0, desired), expected);
}

// What memory should hold in place of `old`.
typedef ir_value *replacement(ir_builder *builder, const ir_access *update, const void *detail,
                              ir_value *old);

// The first swap changes nothing, but has the update's ordering. So a lane that finds nothing to
// change is done, and a contended maximum seldom writes.
static ir_value *swap_until_done(ir_builder *builder, const ir_access *update, replacement *replace,
                                 const void *detail) {
    ir_value *zero = ir_integer(builder, update->tensor->type->element, 0);
    ir_value *lanes = ir_broadcast(builder, update->mask, &update->shape);
    ir_value *carried[] = {swap(builder, update, lanes, zero, zero), lanes};
    ir_op *loop = ir_build_op(builder, IR_LOOP, carried, 2, NULL);
    ir_builder body = {ir_add_region(loop), builder->location};
    ir_value *old = ir_add_argument(body.block, carried[0]->type);
    ir_value *pending = ir_add_argument(body.block, lanes->type);
    ir_value *desired = replace(&body, update, detail, old);
    pending = ir_binary(&body, SCALAR_AND, pending, bits_differ(&body, desired, old));

    ir_op *test = ir_build_if(&body, ir_not(&body, any_lane(&body, pending)));
    ir_build_op(&(ir_builder){test->regions[0], body.location}, IR_BREAK, &old, 1, NULL);
    ir_build_yield(&(ir_builder){test->regions[1], body.location}, NULL, 0);

    carried[0] = swap(&body, update, pending, old, desired);
    carried[1] = ir_binary(&body, SCALAR_AND, pending, bits_differ(&body, carried[0], old));
    ir_build_op(&body, IR_CONTINUE, carried, 2, NULL);
    return ir_add_result(loop, old->type);
}

static ir_value *updated_element(ir_builder *builder, const ir_access *update, const void *unused,
                                 ir_value *old) {
    (void)unused;
    if (update->expected)
        return ir_select(builder, bits_differ(builder, old, update->expected), old, update->value);
    switch (update->attributes.atomic) {
    case IR_ATOMIC_EXCHANGE: return update->value;
    case IR_ATOMIC_MAX: return ir_binary(builder, SCALAR_MAX, old, update->value);
    case IR_ATOMIC_MIN: return ir_binary(builder, SCALAR_MIN, old, update->value);
    case IR_ATOMIC_MAX_UNSIGNED: return ir_apply(builder, SCALAR_MAX, false, old, update->value);
    case IR_ATOMIC_MIN_UNSIGNED: return ir_apply(builder, SCALAR_MIN, false, old, update->value);
    default: return ir_binary(builder, SCALAR_ADD, old, update->value);
    }
}

ir_value *atomic_by_swapping(ir_builder *builder, const ir_access *update) {
    return swap_until_done(builder, update, updated_element, NULL);
}

static ir_value *field_as(ir_builder *builder, const word_field *field, ir_value *word_value,
                          scalar_type element) {
    scalar_type integer = scalar_bytes(element) == 1 ? SCALAR_I8 : SCALAR_I16;
    ir_value *bits = ir_convert(builder, field_extract(builder, field, word_value), integer, false);
    return ir_bitcast(builder, bits, element);
}

static ir_value *updated_field(ir_builder *builder, const ir_access *update, const void *field,
                               ir_value *old) {
    ir_value *element = field_as(builder, field, old, update->value->type->element);
    element = as_integer(builder, updated_element(builder, update, NULL, element));
    ir_value *placed = field_place(builder, field, element);
    return bits_select(builder, field_ones(builder, field), placed, old);
}

// An operand is converted to the field's type, as a stored value would be.
static ir_value *as_stored(ir_builder *builder, const word_field *field, ir_value *operand) {
    if (!operand || field->bits == scalar_bits(operand->type->element))
        return operand;
    word_field lowest = {word(builder, 0), field->bits, field->is_signed};
    return field_as(builder, &lowest, ir_convert(builder, operand, SCALAR_I32, false), SCALAR_I8);
}

ir_value *atomic_on_field(ir_builder *builder, const ir_access *update, const word_field *field) {
    ir_atomic operation = update->attributes.atomic;
    ir_value *old;
    if (!update->expected && operation <= IR_ATOMIC_XOR) {
        ir_value *operand = field_place(builder, field, update->value);
        if (operation == IR_ATOMIC_AND)
            operand = bits_select(builder, field_ones(builder, field), operand, word(builder, -1));
        old = atomic_apply(builder, update, operation, operand);
    } else {
        ir_access stored = *update;
        stored.value = as_stored(builder, field, update->value);
        stored.expected = as_stored(builder, field, update->expected);
        old = swap_until_done(builder, &stored, updated_field, field);
    }
    return field_as(builder, field, old, update->value->type->element);
}

static ir_value *replaced_bits(ir_builder *builder, const ir_access *update, const void *ones,
                               ir_value *old) {
    return bits_select(builder, *(ir_value *const *)ones, update->value, old);
}

void atomic_replace_bits(ir_builder *builder, const ir_access *update, ir_value *ones) {
    swap_until_done(builder, update, replaced_bits, (const void *)&ones);
}
