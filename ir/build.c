// The builder: typed helpers over one entry that folds and merges.
#include "ir/build.h"

#include <assert.h>

#include "ir/fold.h"

enum { FIRST_PURE_OP_SLOTS = 512 };

ir_op *ir_build_op(ir_builder *builder, ir_opcode code, ir_value *const *operands, int count,
                   const ir_attributes *attributes) {
    ir_op *op = ir_append(builder->block, code, operands, count, attributes);
    op->location = builder->location;
    return op;
}

// Ops are only ever appended, so ids give their order within a block.
static bool is_in_scope(const ir_op *op, const ir_block *block) {
    for (int before = INT32_MAX; block; block = ir_parent_block(block)) {
        if (block == op->block)
            return op->id < before;
        before = block->owner ? block->owner->id : 0;
    }
    return false;
}

static uint64_t mix(uint64_t hash, uint64_t word) {
    return (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
}

// Of the attributes, only a constant's bits often tell two ops apart.
static uint32_t hash_of(const ir_op *op, const ir_type *type) {
    uint64_t bits = op->attributes.bits;
    uint64_t hash = mix(mix((uintptr_t)type + op->code, bits), bits >> 32);
    for (int i = 0; i < op->operands.count; i++)
        hash = mix(hash, (uintptr_t)ir_operand(op, i));
    return hash >> 32;
}

static bool is_equal(const ir_op *built, const ir_op *op, const ir_type *type) {
    if (built->code != op->code || ir_result(built)->type != type ||
        built->operands.count != op->operands.count)
        return false;
    for (int i = 0; i < op->operands.count; i++)
        if (ir_operand(built, i) != ir_operand(op, i))
            return false;
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c): no padding
    return memcmp(&built->attributes, &op->attributes, sizeof op->attributes) == 0;
}

// The slot of the latest op like `op`, or an empty one. This is the compiler's hottest code, and a
// `map` would copy and hash a key of each op.
static ir_op **find_equal(const ir_function *function, const ir_op *op, const ir_type *type) {
    for (uint32_t at = hash_of(op, type);; at++) {
        ir_op **slot = &function->pure_ops.slots[at & (function->pure_ops.capacity - 1)];
        if (!*slot || is_equal(*slot, op, type))
            return slot;
    }
}

static void grow_pure_ops(ir_function *function) {
    ir_op **old = function->pure_ops.slots;
    int count = old ? function->pure_ops.capacity : 0;
    function->pure_ops.capacity = count ? count * 4 : FIRST_PURE_OP_SLOTS;
    size_t bytes = function->pure_ops.capacity * sizeof *old;
    function->pure_ops.slots =
        old && !count ? memset(old, 0, bytes) : arena_allocate(function->scratch, bytes);
    for (int i = 0; i < count; i++)
        if (old[i])
            *find_equal(function, old[i], ir_result(old[i])->type) = old[i];
}

ir_value *ir_build(ir_builder *builder, ir_opcode code, const ir_type *type,
                   ir_value *const *operands, int count, const ir_attributes *attributes) {
    if (ir_op_table[code].traits & ~IR_LANEWISE)
        return ir_add_result(ir_build_op(builder, code, operands, count, attributes), type);
    ir_op wanted; // the folder and the table read only these three fields
    wanted.code = code;
    wanted.operands = (ir_values){(ir_value **)operands, count, count};
    wanted.attributes = attributes ? *attributes : (ir_attributes){0};
    ir_value *folded = ir_fold(builder, &wanted, type);
    if (folded)
        return folded;
    ir_function *function = builder->block->function;
    if (function->pure_ops.count * 2 >= function->pure_ops.capacity)
        grow_pure_ops(function);
    ir_op **equal = find_equal(function, &wanted, type);
    if (*equal && is_in_scope(*equal, builder->block))
        return ir_result(*equal);
    function->pure_ops.count += !*equal;
    *equal = ir_build_op(builder, code, operands, count, attributes);
    return ir_add_result(*equal, type);
}

ir_value *ir_constant(ir_builder *builder, const ir_type *type, uint64_t bits) {
    ir_attributes attributes = {.bits = scalar_wrap(type->element, bits)};
    return ir_build(builder, IR_CONSTANT, type, NULL, 0, &attributes);
}

ir_value *ir_integer(ir_builder *builder, scalar_type element, int64_t number) {
    return ir_constant(builder, ir_scalar_type(ir_builder_context(builder), element),
                       (uint64_t)number);
}

ir_value *ir_float(ir_builder *builder, scalar_type element, double number) {
    return ir_integer(builder, element, (int64_t)scalar_from_double(element, number));
}

ir_value *ir_bool(ir_builder *builder, bool truth) {
    return ir_integer(builder, SCALAR_I1, truth);
}

static const ir_type *tile_of(const ir_builder *builder, scalar_type element,
                              const ir_shape *shape) {
    return ir_tile_type(ir_builder_context(builder), element, shape);
}

ir_value *ir_lanes(ir_builder *builder, scalar_type element, int rank, int axis, int64_t length) {
    ir_shape line = {1, {length}}, shape = {.rank = rank};
    for (int i = 0; i < rank; i++)
        shape.sizes[i] = i == axis ? length : 1;
    return ir_reshape(builder,
                      ir_build(builder, IR_IOTA, tile_of(builder, element, &line), NULL, 0, NULL),
                      &shape);
}

static ir_opcode opcode_for(scalar_op operation, bool is_float) {
    static const ir_opcode pairs[SCALAR_OP_COUNT][2] = {
        [SCALAR_ADD] = {IR_ADDI, IR_ADDF}, [SCALAR_SUB] = {IR_SUBI, IR_SUBF},
        [SCALAR_MUL] = {IR_MULI, IR_MULF}, [SCALAR_DIV] = {IR_DIVI, IR_DIVF},
        [SCALAR_REM] = {IR_REMI, IR_REMF}, [SCALAR_MIN] = {IR_MINI, IR_MINF},
        [SCALAR_MAX] = {IR_MAXI, IR_MAXF}, [SCALAR_CEIL_DIV] = {IR_DIVI},
        [SCALAR_FLOOR_DIV] = {IR_DIVI},    [SCALAR_EQ] = {IR_CMPI, IR_CMPF},
        [SCALAR_NEG] = {IR_NEGI, IR_NEGF}, [SCALAR_ABS] = {IR_ABSI, IR_ABSF},
    };
    if (scalar_is_comparison(operation))
        operation = SCALAR_EQ;
    if (pairs[operation][0])
        return pairs[operation][is_float];
    ir_opcode code = 0;
    while (ir_op_table[code].scalar != operation)
        code++;
    return code;
}

static ir_attributes attributes_for(ir_opcode code, scalar_op operation, bool is_signed) {
    ir_attributes attributes = {0};
    attributes.is_signed = is_signed && (code == IR_DIVI || code == IR_REMI || code == IR_MINI ||
                                         code == IR_MAXI || code == IR_SHRI || code == IR_CMPI);
    if (scalar_is_comparison(operation)) {
        attributes.predicate = operation - SCALAR_EQ;
        attributes.is_ordered = code == IR_CMPF && operation != SCALAR_NE;
    } else if (code == IR_DIVI) {
        attributes.rounding = operation == SCALAR_CEIL_DIV                 ? IR_ROUND_UP
                              : operation == SCALAR_FLOOR_DIV && is_signed ? IR_ROUND_DOWN
                                                                           : IR_ROUND_ZERO;
    } else if (code == IR_EXP || code == IR_TANH) {
        attributes.rounding = IR_ROUND_FULL;
    }
    return attributes;
}

static void broadcast_together(ir_builder *builder, ir_value **values, int count) {
    ir_shape shape = values[0]->type->shape;
    for (int i = 1; i < count; i++) {
        bool agree = ir_shape_join(&shape, &values[i]->type->shape, &shape);
        assert(agree);
        (void)agree;
    }
    for (int i = 0; i < count; i++)
        values[i] = ir_broadcast(builder, values[i], &shape);
}

static ir_value *apply(ir_builder *builder, scalar_op operation, bool is_signed, bool may_wrap,
                       ir_value *x, ir_value *y) {
    assert(!y || x->type->element == y->type->element);
    ir_value *operands[] = {x, y};
    int count = y ? 2 : 1;
    if (y && x->type != y->type)
        broadcast_together(builder, operands, count);
    ir_opcode code = opcode_for(operation, scalar_is_float(x->type->element));
    ir_attributes attributes = attributes_for(code, operation, is_signed);
    attributes.may_wrap = may_wrap && (code == IR_ADDI || code == IR_SUBI || code == IR_MULI ||
                                       code == IR_NEGI || code == IR_SHLI);
    const ir_type *type = operands[0]->type;
    if (scalar_is_comparison(operation))
        type = tile_of(builder, SCALAR_I1, &type->shape);
    return ir_build(builder, code, type, operands, count, &attributes);
}

ir_value *ir_apply(ir_builder *builder, scalar_op operation, bool is_signed, ir_value *x,
                   ir_value *y) {
    return apply(builder, operation, is_signed, false, x, y);
}

ir_value *ir_apply_wrapping(ir_builder *builder, scalar_op operation, ir_value *x, ir_value *y) {
    return apply(builder, operation, false, true, x, y);
}

ir_value *ir_binary(ir_builder *builder, scalar_op operation, ir_value *x, ir_value *y) {
    return ir_apply(builder, operation, true, x, y);
}

ir_value *ir_binary_with(ir_builder *builder, scalar_op operation, ir_value *x, int64_t y) {
    return ir_binary(builder, operation, x, ir_constant(builder, x->type, (uint64_t)y));
}

ir_value *ir_not(ir_builder *builder, ir_value *condition) {
    return ir_binary_with(builder, SCALAR_XOR, condition, 1);
}

ir_value *ir_select(ir_builder *builder, ir_value *condition, ir_value *x, ir_value *y) {
    ir_value *operands[] = {condition, x, y};
    broadcast_together(builder, operands, 3);
    return ir_build(builder, IR_SELECT, operands[1]->type, operands, 3, NULL);
}

ir_value *ir_convert(ir_builder *builder, ir_value *x, scalar_type to, bool is_signed) {
    scalar_type from = x->type->element;
    if (from == to)
        return x;
    ir_opcode code = scalar_is_float(from) ? (scalar_is_float(to) ? IR_FTOF : IR_FTOI)
                     : scalar_is_float(to) ? IR_ITOF
                     : to > from           ? IR_EXTI
                                           : IR_TRUNCI;
    ir_attributes attributes = {
        .is_signed = is_signed && code != IR_FTOF && code != IR_TRUNCI,
        .rounding = code == IR_FTOI ? IR_ROUND_TO_INTEGER : IR_ROUND_NEAREST_EVEN,
        .saturating = code == IR_FTOI,
    };
    return ir_build(builder, code, tile_of(builder, to, &x->type->shape), &x, 1, &attributes);
}

ir_value *ir_bitcast(ir_builder *builder, ir_value *x, scalar_type to) {
    if (x->type->element == to)
        return x;
    return ir_build(builder, IR_BITCAST, tile_of(builder, to, &x->type->shape), &x, 1, NULL);
}

ir_value *ir_assume_divisible(ir_builder *builder, ir_value *x, int64_t power_of_two) {
    const ir_op *earlier = ir_defined_by(x, IR_ASSUME);
    if (power_of_two == 1 || (earlier && earlier->attributes.predicate == IR_ASSUME_DIVISIBLE &&
                              earlier->attributes.divisor >= power_of_two))
        return x;
    ir_attributes attributes = {.predicate = IR_ASSUME_DIVISIBLE, .divisor = power_of_two};
    return ir_build(builder, IR_ASSUME, x->type, &x, 1, &attributes);
}

ir_value *ir_assume_bounded(ir_builder *builder, ir_value *x, int64_t low, int64_t high) {
    ir_attributes attributes = {.predicate = IR_ASSUME_BOUNDED, .low = low, .high = high};
    return ir_build(builder, IR_ASSUME, x->type, &x, 1, &attributes);
}

static ir_value *rearrange(ir_builder *builder, ir_opcode code, ir_value *x, const ir_shape *shape,
                           const ir_attributes *attributes) {
    const ir_type *type = ir_reshaped_type(ir_builder_context(builder), x->type, shape);
    return ir_build(builder, code, type, &x, 1, attributes);
}

ir_value *ir_reshape(ir_builder *builder, ir_value *x, const ir_shape *shape) {
    if (ir_shape_equal(&x->type->shape, shape))
        return x;
    return rearrange(builder, IR_RESHAPE, x, shape, NULL);
}

ir_value *ir_open_axis(ir_builder *builder, ir_value *x, int axis) {
    ir_shape shape = ir_shape_split(&x->type->shape, axis, x->type->shape.sizes[axis], 1);
    return ir_reshape(builder, x, &shape);
}

ir_value *ir_broadcast(ir_builder *builder, ir_value *x, const ir_shape *shape) {
    const ir_shape *own = &x->type->shape;
    if (ir_shape_equal(own, shape))
        return x;
    ir_shape padded = {.rank = shape->rank};
    int added = shape->rank - own->rank;
    for (int axis = 0; axis < shape->rank; axis++)
        padded.sizes[axis] = axis < added ? 1 : own->sizes[axis - added];
    if (!ir_is_constant(x, NULL))
        x = ir_reshape(builder, x, &padded);
    return rearrange(builder, IR_BROADCAST, x, shape, NULL);
}

ir_value *ir_permute(ir_builder *builder, ir_value *x, const int8_t *order) {
    ir_shape shape = {.rank = x->type->shape.rank};
    ir_attributes attributes = {0};
    for (int axis = 0; axis < shape.rank; axis++) {
        shape.sizes[axis] = x->type->shape.sizes[order[axis]];
        attributes.permutation[axis] = order[axis];
    }
    return rearrange(builder, IR_PERMUTE, x, &shape, &attributes);
}

uint64_t ir_identity(scalar_op operation, scalar_type element, bool is_signed) {
    bool is_float = scalar_is_float(element);
    switch (operation) {
    case SCALAR_MUL: return is_float ? scalar_from_double(element, 1) : 1;
    case SCALAR_AND: return scalar_largest(element, false);
    case SCALAR_MIN:
        return is_float ? scalar_from_double(element, INFINITY)
                        : scalar_largest(element, is_signed);
    case SCALAR_MAX:
        return is_float ? scalar_from_double(element, -INFINITY)
                        : scalar_smallest(element, is_signed);
    default: return 0;
    }
}

ir_value *ir_with_identity(ir_builder *builder, scalar_op operation, ir_value *x) {
    scalar_type element = x->type->element;
    if (!scalar_is_float(element) || (operation != SCALAR_MIN && operation != SCALAR_MAX))
        return x;
    return ir_binary(builder, operation, x,
                     ir_constant(builder, x->type, ir_identity(operation, element, true)));
}

ir_value *ir_reduce(ir_builder *builder, scalar_op operation, bool is_signed, ir_value *x,
                    int axis) {
    ir_context *context = ir_builder_context(builder);
    scalar_type element = x->type->element;
    ir_shape rest = {0};
    for (int i = 0; i < x->type->shape.rank; i++)
        if (i != axis)
            rest.sizes[rest.rank++] = x->type->shape.sizes[i];
    if (x->type->shape.sizes[axis] == 1)
        return ir_with_identity(builder, operation, ir_reshape(builder, x, &rest));
    uint64_t identity = ir_identity(operation, element, is_signed);
    ir_attributes attributes = {.axis = axis};
    attributes.identities = arena_copy(context->memory, &identity, sizeof identity);
    ir_op *op = ir_build_op(builder, IR_REDUCE, &x, 1, &attributes);
    ir_builder body = {ir_add_region(op), builder->location};
    ir_value *lane = ir_add_argument(body.block, ir_scalar_type(context, element));
    ir_value *total = ir_add_argument(body.block, lane->type);
    total = ir_apply(&body, operation, is_signed, lane, total);
    ir_build_op(&body, IR_YIELD, &total, 1, NULL);
    return ir_add_result(op, ir_tile_type(context, element, &rest));
}

void ir_require(ir_builder *builder, ir_value *condition) {
    ir_build_op(builder, IR_REQUIRE, &condition, 1, NULL);
}

ir_op *ir_build_if(ir_builder *builder, ir_value *condition) {
    ir_op *op = ir_build_op(builder, IR_IF, &condition, 1, NULL);
    ir_add_region(op);
    ir_add_region(op);
    return op;
}

void ir_build_yield(ir_builder *builder, ir_value *const *values, int count) {
    if (!ir_is_terminated(builder->block))
        ir_build_op(builder, IR_YIELD, values, count, NULL);
}

ir_value *ir_open_for(ir_builder *builder, ir_value **operands, int count) {
    builder->block = ir_add_region(ir_build_op(builder, IR_FOR, operands, count, NULL));
    ir_value *counter = ir_add_argument(builder->block, operands[0]->type);
    for (int i = IR_FOR_BOUNDS; i < count; i++)
        operands[i] = ir_add_argument(builder->block, operands[i]->type);
    return counter;
}

void ir_close_for(ir_builder *builder, ir_value **carried, int count) {
    ir_op *loop = builder->block->owner;
    ir_build_op(builder, IR_CONTINUE, carried, count, NULL);
    builder->block = loop->block;
    for (int i = 0; i < count; i++)
        carried[i] = ir_add_result(loop, carried[i]->type);
}

ir_value *ir_tensor(ir_builder *builder, const ir_argument *argument, ir_value *pointer,
                    ir_value *const *extents, ir_value *const *strides) {
    ir_type type = {.kind = IR_TYPE_TENSOR_VIEW, .element = pointer->type->element};
    ir_value *operands[1 + 2 * IR_MAX_TENSOR_RANK] = {pointer};
    type.shape.rank = argument->rank;
    for (int axis = 0; axis < argument->rank; axis++) {
        type.shape.sizes[axis] = type.strides[axis] = IR_DYNAMIC;
        operands[1 + axis] = extents[axis];
        operands[1 + argument->rank + axis] = strides[axis];
    }
    return ir_build(builder, IR_TENSOR, ir_intern_type(ir_builder_context(builder), &type),
                    operands, 1 + 2 * argument->rank, &(ir_attributes){.tensor = argument});
}

ir_value *ir_tensor_as_line(ir_builder *builder, const ir_argument *argument, ir_value *pointer,
                            ir_value *length) {
    ir_argument *line = arena_copy(ir_builder_context(builder)->memory, argument, sizeof *line);
    line->rank = 1;
    ir_value *stride = ir_integer(builder, SCALAR_I64, 1);
    return ir_tensor(builder, line, pointer, &length, &stride);
}

ir_value *ir_build_access(ir_builder *builder, ir_opcode code, const ir_access *access) {
    ir_value *operands[IR_ACCESS_FIRST_AXIS + IR_MAX_TENSOR_RANK] = {
        access->tensor, access->mask, access->value, access->expected};
    int count = IR_ACCESS_FIRST_AXIS + ir_tensor_argument(access->tensor)->rank;
    memcpy(&operands[IR_ACCESS_FIRST_AXIS], access->coordinates, sizeof access->coordinates);
    for (int i = IR_ACCESS_MASK; i < count; i++)
        if (operands[i])
            operands[i] = ir_broadcast(builder, operands[i], &access->shape);
    ir_op *op = ir_build_op(builder, code, operands, count, &access->attributes);
    return code == IR_WRITE ? NULL : ir_add_result(op, operands[IR_ACCESS_VALUE]->type);
}

ir_access ir_access_of(const ir_op *op) {
    ir_access access = {.tensor = ir_operand(op, IR_ACCESS_TENSOR),
                        .mask = ir_operand(op, IR_ACCESS_MASK),
                        .value = ir_operand(op, IR_ACCESS_VALUE),
                        .expected = ir_operand(op, IR_ACCESS_EXPECTED),
                        .shape = *ir_access_shape(op),
                        .attributes = op->attributes};
    for (int i = IR_ACCESS_FIRST_AXIS; i < op->operands.count; i++)
        access.coordinates[i - IR_ACCESS_FIRST_AXIS] = ir_operand(op, i);
    return access;
}

ir_value *ir_block_index(ir_builder *builder, ir_value *count, int axis) {
    return ir_build(builder, IR_BLOCK, count->type, &count, 1,
                    &(ir_attributes){.axis = (uint8_t)axis});
}
