// Verifies one op's types, shapes and attributes: by its row of the table, then by its own rules.
#include "ir/verify_op.h"

#include <ctype.h>

bool ir_is_permutation(const int8_t *order, int count) {
    unsigned seen = 0;
    for (int i = 0; i < count; i++)
        seen |= order[i] >= 0 && order[i] < count ? 1U << order[i] : 0;
    return __builtin_popcount(seen) == count;
}

static const char *verify_class(char letter, const ir_type *type) {
    bool tile = type->kind == IR_TYPE_TILE, number = tile && !type->is_pointer;
    bool real = number && scalar_is_float(type->element), integer = number && !real;
    switch (letter) {
    case 't': return tile ? NULL : "expected a tile";
    case 'n': return number ? NULL : "expected a tile of numbers";
    case 'i': return integer ? NULL : "expected integers";
    case 'x': return integer && !type->shape.rank ? NULL : "expected a scalar integer";
    case 'b': return integer && type->element == SCALAR_I1 ? NULL : "expected i1";
    case 'p': return tile && !number ? NULL : "expected pointers";
    case 'r': return real ? NULL : "expected floats";
    case 'f': return real && has_arithmetic(type) ? NULL : "expected f16, bf16, f32 or f64";
    case 'k': return type->kind == IR_TYPE_TOKEN ? NULL : "expected a token";
    case 'v': return type->kind == IR_TYPE_TENSOR_VIEW ? NULL : "expected a tensor view";
    case 'w': return type->kind > IR_TYPE_TENSOR_VIEW ? NULL : "expected a tiled view";
    default: return NULL;
    }
}

// `tied` holds the type that each small letter has taken.
static const char *verify_groups(const ir_groups *groups, const ir_type **tied) {
    for (const ir_group *group = groups->items; group < groups->items + groups->count; group++) {
        for (int i = 0; i < group->count; i++) {
            IR_DEMAND(group->values[i], "an operand is missing");
            const ir_type *type = group->values[i]->type;
            IR_CHECK(verify_class((char)tolower(group->letter), type));
            if (!islower(group->letter))
                continue;
            const ir_type **shared = &tied[group->letter - 'a'];
            IR_DEMAND(!*shared || *shared == type, "types that must be equal differ");
            *shared = type;
        }
    }
    return NULL;
}

static const char *verify_attributes(const ir_op *op) {
    IR_EACH_FIELD (field, op->code) {
        if (field->words)
            IR_DEMAND(ir_field_allows(field, ir_field_byte(field, &op->attributes)),
                      "an attribute has a value that this op does not take");
        // A variant's own tests are requirements with no message.
        IR_DEMAND(field->kind != IR_FIELD_TEXT || op->attributes.text || op->code == IR_REQUIRE,
                  "the text is missing");
    }
    const ir_attributes *attributes = &op->attributes;
    bool is_full_by_default = op->code == IR_EXP || op->code == IR_TANH;
    if (attributes->flush_to_zero || attributes->rounding == IR_ROUND_APPROXIMATE ||
        (attributes->rounding == IR_ROUND_FULL && !is_full_by_default))
        IR_DEMAND(op->results.count && ir_result(op)->type->element == SCALAR_F32,
                  "only f32 can be flushed to zero or approximated");
    IR_DEMAND(op->code != IR_DIVI || attributes->is_signed || attributes->rounding != IR_ROUND_DOWN,
              "an unsigned division cannot round down");
    IR_DEMAND(op->code != IR_NEGI || attributes->overflow != 2, "a negation wraps when unsigned");
    return NULL;
}

const char *ir_verify_one_shape(const ir_op *op) {
    const ir_values *lists[] = {&op->operands, &op->results};
    const ir_shape *shape = NULL;
    for (int i = 0; i < COUNT_OF(lists); i++) {
        VECTOR_EACH (value, *lists[i]) {
            if (!*value || (*value)->type->kind != IR_TYPE_TILE)
                continue;
            IR_DEMAND(!shape || ir_shape_equal(shape, &(*value)->type->shape), "the shapes differ");
            shape = &(*value)->type->shape;
        }
    }
    return NULL;
}

static bool same_lanes(const ir_type *a, const ir_type *b) {
    return same_element(a, b) && a->is_pointer == b->is_pointer && a->reach == b->reach;
}

static int stored_bits(const ir_type *type) {
    return ir_encoded_bits(type) + ir_encoded_shift(type);
}

static const char *verify_conversion(const ir_op *op) {
    const ir_type *from = operand_type(op, 0), *to = ir_result(op)->type;
    int before = stored_bits(from), after = stored_bits(to);
    switch (op->code) {
    case IR_BITCAST: return before == after ? NULL : "the widths differ";
    case IR_EXTI: return before < after ? NULL : "the result must be wider";
    case IR_TRUNCI: return before > after ? NULL : "the result must be narrower";
    case IR_FTOF: return from != to ? NULL : "the types must differ";
    case IR_INT_TO_PTR: return before == 64 ? NULL : "an address is an i64";
    case IR_PTR_TO_INT: return after == 64 ? NULL : "an address is an i64";
    default:
        IR_DEMAND(from->shape.rank == 1 && to->shape.rank == 1 && before != after &&
                      (op->code == IR_PACK ? to : from)->element == SCALAR_I8,
                  "it goes between 1D tiles of bytes and of another width");
        IR_DEMAND(before * from->shape.sizes[0] == after * to->shape.sizes[0],
                  "the sizes in bytes differ");
        return NULL;
    }
}

// Checks an op that only moves lanes.
static const char *verify_movement(const ir_op *op, const ir_layout *layout) {
    const ir_type *source = operand_type(op, 0), *result = ir_result(op)->type;
    const ir_shape *from = &source->shape, *to = &result->shape;
    const char *rule = "the result's shape does not follow from the operands'";
    IR_DEMAND(same_lanes(source, result), "the element types differ");
    if (op->code == IR_RESHAPE)
        return ir_shape_lanes(from) == ir_shape_lanes(to) ? NULL : rule;
    IR_DEMAND(from->rank == to->rank, "the ranks differ");
    ir_shape expected = *from;
    if (op->code == IR_PERMUTE) {
        IR_DEMAND(from->rank >= 2 && ir_is_permutation(op->attributes.permutation, from->rank),
                  "it needs a permutation of two or more axes");
        for (int axis = 0; axis < from->rank; axis++)
            expected.sizes[axis] = from->sizes[op->attributes.permutation[axis]];
    } else if (op->code == IR_CAT) {
        // Only equal powers of two add up to another.
        IR_DEMAND(op->attributes.axis < from->rank && source == operand_type(op, 1),
                  "it joins equal tiles on one of their axes");
        expected.sizes[op->attributes.axis] *= 2;
    } else if (op->code == IR_BROADCAST) {
        IR_DEMAND(ir_shape_join(from, to, &expected), rule);
    } else {
        const ir_group *indices = ir_layout_indices(layout);
        IR_DEMAND(indices->count == from->rank &&
                      (!from->rank || indices->values[0]->type->element == SCALAR_I32),
                  "it needs an i32 index for each axis");
        for (int axis = 0; axis < from->rank; axis++)
            IR_DEMAND(op->code == IR_EXTRACT ? to->sizes[axis] <= from->sizes[axis]
                                             : from->sizes[axis] <= to->sizes[axis],
                      "the part is larger than the whole");
        return NULL;
    }
    return ir_shape_equal(&expected, to) ? NULL : rule;
}

static bool accumulates_in(const ir_type *input, const ir_type *total) {
    switch (input->element) {
    case SCALAR_I8: return total->element == SCALAR_I32;
    case SCALAR_F64: return total->element == SCALAR_F64;
    case SCALAR_F16:
    case SCALAR_F8E4M3:
    case SCALAR_F8E5M2: return total->element == SCALAR_F16 || total->element == SCALAR_F32;
    default: return total->element == SCALAR_F32;
    }
}

static const char *verify_mma(const ir_op *op) {
    const ir_type *left = operand_type(op, 0), *right = operand_type(op, 1);
    const ir_type *total = operand_type(op, 2);
    int rank = total->shape.rank, row = rank - 2, column = rank - 1;
    IR_DEMAND(same_element(left, right) && accumulates_in(left, total),
              "these element types cannot be multiplied into that one");
    IR_DEMAND((rank == 2 || rank == 3) && left->shape.rank == rank && right->shape.rank == rank,
              "the tiles must all be 2D or all 3D");
    const int64_t *a = left->shape.sizes, *b = right->shape.sizes, *c = total->shape.sizes;
    IR_DEMAND(a[row] == c[row] && b[column] == c[column] && a[column] == b[row] &&
                  (rank == 2 || (a[0] == c[0] && b[0] == c[0])),
              "the shapes do not make a matrix product");
    return NULL;
}

static const char *verify_aggregate(const ir_op *op) {
    IR_DEMAND(op->operands.count && op->operands.count == op->results.count &&
                  op->attributes.identities,
              "it needs a result and an identity for each operand");
    const ir_shape *shape = &operand_type(op, 0)->shape;
    int axis = op->attributes.axis;
    IR_DEMAND(axis < shape->rank, "the axis does not exist");
    ir_shape expected = *shape;
    if (op->code == IR_REDUCE)
        memmove(expected.sizes + axis, expected.sizes + axis + 1,
                (--expected.rank - axis) * sizeof *expected.sizes);
    VECTOR_EACH (result, op->results) {
        const ir_type *source = operand_type(op, (*result)->index);
        IR_DEMAND(ir_shape_equal(&source->shape, shape), "the shapes differ");
        IR_DEMAND(same_element(source, (*result)->type) &&
                      ir_shape_equal(&(*result)->type->shape, &expected),
                  "a result's type does not follow from its operand's");
    }
    return NULL;
}

static const char *verify_assumption(const ir_op *op) {
    const ir_attributes *fact = &op->attributes;
    const ir_type *type = operand_type(op, 0);
    if (fact->predicate == IR_ASSUME_BOUNDED) {
        IR_CHECK(verify_class('i', type));
        int64_t most = (int64_t)scalar_largest(type->element, true);
        IR_DEMAND(fact->low <= fact->high &&
                      (fact->low == INT64_MIN || (fact->low >= -most - 1 && fact->low <= most)) &&
                      (fact->high == INT64_MAX || (fact->high >= -most - 1 && fact->high <= most)),
                  "the bounds must be in order and fit the type");
        return NULL;
    }
    IR_DEMAND(!verify_class('i', type) || !verify_class('p', type) || !verify_class('v', type),
              "only integers and addresses are divisible");
    IR_DEMAND(fact->divisor > 0 && __builtin_popcountll(fact->divisor) == 1,
              "the divisor must be a power of two");
    IR_DEMAND(!fact->every || (type->kind == IR_TYPE_TILE && fact->axis < type->shape.rank &&
                               fact->every > 0 && fact->every <= type->shape.sizes[fact->axis]),
              "the runs must lie along an axis of the tile");
    return NULL;
}

static const char *verify_print(const ir_op *op, const ir_layout *layout) {
    int conversions = 0;
    for (const char *at = op->attributes.text; (at = strchr(at, '%')); at += 2) {
        IR_DEMAND(at[1], "the format ends in a bare %");
        conversions += at[1] != '%';
    }
    IR_DEMAND(conversions == layout->operands.items[0].count,
              "the format needs a conversion for each operand");
    IR_DEMAND(op->results.count || op->block->function->signature, "it must give a token");
    return NULL;
}

static const char *verify_own_rules(const ir_op *op, const ir_layout *layout) {
    switch (op->code) {
    case IR_BITCAST:
    case IR_EXTI:
    case IR_TRUNCI:
    case IR_FTOF:
    case IR_INT_TO_PTR:
    case IR_PTR_TO_INT:
    case IR_PACK:
    case IR_UNPACK: return verify_conversion(op);
    case IR_RESHAPE:
    case IR_BROADCAST:
    case IR_PERMUTE:
    case IR_CAT:
    case IR_EXTRACT:
    case IR_INSERT: return verify_movement(op, layout);
    case IR_MMAF:
    case IR_MMAF_SCALED:
    case IR_MMAI: return verify_mma(op);
    case IR_REDUCE:
    case IR_SCAN: return verify_aggregate(op);
    case IR_ASSUME: return verify_assumption(op);
    case IR_PRINT: return verify_print(op, layout);
    case IR_GET_TILE_BLOCK_ID:
    case IR_GET_NUM_TILE_BLOCKS:
        return ir_result(op)->type->element == SCALAR_I32 ? NULL : "it gives i32";
    case IR_IOTA: {
        const ir_type *lanes = ir_result(op)->type;
        IR_DEMAND(lanes->shape.rank == 1 &&
                      (uint64_t)lanes->shape.sizes[0] - 1 <= scalar_largest(lanes->element, false),
                  "it gives a 1D tile whose type can count its lanes");
        return NULL;
    }
    case IR_IF: return operand_type(op, 0)->shape.rank ? "the condition must be a scalar" : NULL;
    case IR_JOIN_TOKENS: return op->operands.count >= 2 ? NULL : "it joins two or more tokens";
    case IR_ALLOCA:
        IR_DEMAND(!ir_result(op)->type->shape.rank && op->attributes.element_count >= 0 &&
                      op->attributes.alignment > 0,
                  "it gives one pointer, and needs a size and an alignment");
        return NULL;
    default: return ir_verify_memory_op(op, layout);
    }
}

const char *ir_verify_op(const ir_op *op) {
    ir_layout layout;
    const ir_type *tied['z' - 'a' + 1] = {0};
    IR_DEMAND(ir_layout_fit(op, &layout), "the number of operands or results is wrong");
    IR_CHECK(verify_groups(&layout.operands, tied));
    IR_CHECK(verify_groups(&layout.results, tied));
    IR_CHECK(verify_attributes(op));
    if (ir_has_trait(op, IR_LANEWISE))
        IR_CHECK(ir_verify_one_shape(op));
    return verify_own_rules(op, &layout);
}
