// Creating, linking and inspecting ops.
#include "ir/ir.h"

#include <assert.h>

static_assert(sizeof(ir_attributes) == offsetof(ir_attributes, unused) + 1,
              "ir_attributes must have no padding");

ir_function *ir_function_create(ir_context *context, const char *name) {
    arena *memory = arena_create(context->memory);
    ir_function *function = ARENA_NEW(memory, ir_function);
    function->context = context;
    function->memory = memory;
    function->scratch = arena_create(memory);
    function->name = name;
    function->body.function = function;
    return function;
}

void ir_function_destroy(ir_function *function) {
    arena_destroy(function->memory);
}

void ir_function_shrink(ir_function *function) {
    arena_destroy(function->scratch);
    function->scratch = arena_create(function->memory);
    memset(&function->pure_ops, 0, sizeof function->pure_ops);
    function->analysis = NULL;
}

ir_op *ir_append(ir_block *block, ir_opcode code, ir_value *const *operands, int operand_count,
                 const ir_attributes *attributes) {
    ir_function *function = block->function;
    // Room for the operands and for one result follows the op.
    ir_op *op =
        arena_reserve(function->memory, sizeof *op + (operand_count + 1) * sizeof(ir_value *));
    ir_value **room = (ir_value **)(op + 1);
    for (int i = 0; i < operand_count; i++)
        room[i] = operands[i];
    room[operand_count] = NULL;
    op->code = code;
    op->id = function->op_count++;
    op->previous = block->last;
    op->next = NULL;
    op->block = block;
    op->operands = (ir_values){room, operand_count, operand_count};
    op->results = (ir_values){room + operand_count, 0, 1};
    op->regions[0] = op->regions[1] = NULL;
    op->location = NULL;
    op->attributes = attributes ? *attributes : (ir_attributes){0};
    *(block->last ? &block->last->next : &block->first) = op;
    block->last = op;
    return op;
}

void ir_add_operand(ir_op *op, ir_value *operand) {
    VECTOR_PUSH(op->block->function->memory, &op->operands, operand);
}

static ir_value *add_value(ir_block *block, ir_op *op, ir_values *list, const ir_type *type) {
    ir_function *function = block->function;
    ir_value *value = arena_reserve(function->memory, sizeof *value);
    *value = (ir_value){type, op, block, list->count, function->value_count++};
    VECTOR_PUSH(function->memory, list, value);
    return value;
}

ir_value *ir_add_result(ir_op *op, const ir_type *type) {
    return add_value(op->block, op, &op->results, type);
}

ir_value *ir_add_argument(ir_block *block, const ir_type *type) {
    return add_value(block, NULL, &block->arguments, type);
}

ir_block *ir_add_region(ir_op *op) {
    assert(!op->regions[1]);
    ir_block *region = ARENA_NEW(op->block->function->memory, ir_block);
    region->function = op->block->function;
    region->owner = op;
    op->regions[op->regions[0] != NULL] = region;
    return region;
}

void ir_remove(ir_op *op) {
    *(op->previous ? &op->previous->next : &op->block->first) = op->next;
    *(op->next ? &op->next->previous : &op->block->last) = op->previous;
    op->block->function->pure_ops.count = op->block->function->pure_ops.capacity = 0;
}

ir_op *ir_next_across_regions(const ir_block *root, const ir_op *op) {
    for (int i = 0; i < 2; i++)
        if (op->regions[i] && op->regions[i]->first)
            return op->regions[i]->first;
    for (; !op->next; op = op->block->owner) {
        if (op->block == root)
            return NULL;
        const ir_block *second = op->block->owner->regions[1];
        if (second && second != op->block && second->first)
            return second->first;
    }
    return op->next;
}

bool ir_block_contains(const ir_block *outer, const ir_block *inner) {
    while (inner && inner != outer)
        inner = ir_parent_block(inner);
    return inner != NULL;
}

bool ir_block_has(const ir_block *block, ir_opcode code) {
    IR_EACH_NESTED_OP (op, block)
        if (op->code == code)
            return true;
    return false;
}

ir_op *ir_terminator_target(const ir_op *terminator) {
    if (terminator->code == IR_RETURN)
        return NULL;
    ir_op *target = terminator->block->owner;
    while (terminator->code != IR_YIELD && target && target->code == IR_IF)
        target = target->block->owner;
    return target;
}

scalar_op ir_scalar_op(const ir_op *op) {
    scalar_op scalar = ir_op_table[op->code].scalar;
    if (scalar == SCALAR_EQ)
        return SCALAR_EQ + op->attributes.predicate;
    if (op->code == IR_DIVI && op->attributes.rounding != IR_ROUND_ZERO)
        return op->attributes.rounding == IR_ROUND_UP ? SCALAR_CEIL_DIV : SCALAR_FLOOR_DIV;
    return scalar;
}

bool ir_is_integer(const ir_value *value, int64_t *number) {
    uint64_t bits;
    scalar_type element = value->type->element;
    if (scalar_is_float(element) || !ir_is_constant(value, &bits))
        return false;
    *number = element == SCALAR_I1 ? (int64_t)bits : scalar_signed(element, bits);
    return true;
}

bool ir_equals(const ir_value *value, int64_t number) {
    int64_t constant;
    return ir_is_integer(value, &constant) && constant == number;
}

const ir_op *ir_combiner(const ir_op *reduce) {
    const ir_op *op = reduce->regions[0]->first;
    scalar_op operation = ir_scalar_op(op);
    bool commutes = operation == SCALAR_ADD || operation == SCALAR_MUL || operation == SCALAR_MIN ||
                    operation == SCALAR_MAX || operation == SCALAR_AND || operation == SCALAR_OR;
    return commutes && reduce->operands.count == 1 && op->next->code == IR_YIELD &&
                   ir_operand(op->next, 0) == ir_result(op) &&
                   ir_operand(op, 0) != ir_operand(op, 1) &&
                   ir_operand(op, 0)->block == op->block && ir_operand(op, 1)->block == op->block
               ? op
               : NULL;
}
