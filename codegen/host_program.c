// Chooses a step for each host op. Slots hold integers sign-extended, so widening and the pointer
// casts need no step, and signed comparisons need no type.
#include "codegen/host_program.h"

#include "runtime/types.h"

host_program host_program_create(arena *memory, const ir_function *host, int parameter_count,
                                 int constant_count) {
    host_program program = {.memory = memory,
                            .first_constant = parameter_count,
                            .next_slot = parameter_count + constant_count,
                            .slot_count = parameter_count + constant_count,
                            .slots = ARENA_ARRAY(memory, int, host->value_count)};
    for (int i = 0; i < parameter_count; i++)
        program.slots[host->body.arguments.items[i]->id] = i + 1;
    return program;
}

uint16_t host_program_constant(host_program *program, int64_t number) {
    void **slot = map_slot(program->memory, &program->constant_slots, &number, sizeof number);
    if (!*slot) {
        *slot = (void *)(intptr_t)(program->first_constant + program->constants.count);
        VECTOR_PUSH(program->memory, &program->constants, number);
    }
    return (uint16_t)(intptr_t)*slot;
}

static uint16_t new_slot(host_program *program) {
    if (program->next_slot == program->slot_count)
        program->slot_count++;
    return program->next_slot++;
}

static uint16_t remember(host_program *program, ir_value *value, uint16_t slot) {
    program->slots[value->id] = slot + 1;
    VECTOR_PUSH(program->memory, &program->computed, value);
    return slot;
}

uint16_t host_program_reserve(host_program *program, ir_value *value) {
    return remember(program, value, new_slot(program));
}

static uint16_t emit(host_program *program, ctile_step step) {
    step.result = new_slot(program);
    VECTOR_PUSH(program->memory, &program->steps, step);
    return step.result;
}

static scalar_type slot_type(const ir_value *value) {
    return value->type->is_pointer ? SCALAR_I64 : value->type->element;
}

// True if the result's slot would hold just what the operand's does.
static bool is_free(const ir_op *op) {
    if (op->code == IR_EXTI)
        return op->attributes.is_signed != (slot_type(ir_operand(op, 0)) == SCALAR_I1);
    return op->code == IR_ASSUME || op->code == IR_INT_TO_PTR || op->code == IR_PTR_TO_INT ||
           op->code == IR_PTR_TO_PTR;
}

static ctile_step_code quick_code(scalar_op operation, scalar_type type, bool is_signed) {
    bool is_word = type == SCALAR_I32 || type == SCALAR_I64, is_ordered = is_word && is_signed;
    switch (scalar_is_float(type) ? SCALAR_NONE : operation) {
    case SCALAR_ADD: return is_word ? CTILE_STEP_ADD : CTILE_STEP_APPLY;
    case SCALAR_SUB: return is_word ? CTILE_STEP_SUB : CTILE_STEP_APPLY;
    case SCALAR_MUL: return is_word ? CTILE_STEP_MUL : CTILE_STEP_APPLY;
    case SCALAR_DIV:
    case SCALAR_FLOOR_DIV: return is_word ? CTILE_STEP_DIV : CTILE_STEP_APPLY;
    case SCALAR_CEIL_DIV: return is_word ? CTILE_STEP_CEIL_DIV : CTILE_STEP_APPLY;
    case SCALAR_REM: return is_word ? CTILE_STEP_REM : CTILE_STEP_APPLY;
    case SCALAR_MIN: return is_ordered ? CTILE_STEP_MIN : CTILE_STEP_APPLY;
    case SCALAR_MAX: return is_ordered ? CTILE_STEP_MAX : CTILE_STEP_APPLY;
    case SCALAR_LT: return is_ordered ? CTILE_STEP_LT : CTILE_STEP_APPLY;
    case SCALAR_LE: return is_ordered ? CTILE_STEP_LE : CTILE_STEP_APPLY;
    case SCALAR_AND: return CTILE_STEP_AND;
    case SCALAR_OR: return CTILE_STEP_OR;
    case SCALAR_XOR: return CTILE_STEP_XOR;
    case SCALAR_EQ: return CTILE_STEP_EQ;
    case SCALAR_NE: return CTILE_STEP_NE;
    default: return CTILE_STEP_APPLY;
    }
}

// The step for an arithmetic op, with its operands computed, but with no result yet.
static ctile_step arithmetic_step(host_program *program, const ir_op *op) {
    scalar_op operation = ir_scalar_op(op);
    scalar_type type = slot_type(ir_operand(op, 0));
    bool is_signed = op->attributes.is_signed;
    uint16_t a = host_program_value(program, ir_operand(op, 0));
    uint16_t b = host_program_value(program, ir_operand(op, op->operands.count - 1));
    if (operation == SCALAR_GT || operation == SCALAR_GE) {
        operation = operation == SCALAR_GT ? SCALAR_LT : SCALAR_LE;
        uint16_t first = a;
        a = b;
        b = first;
    } else if (op->code == IR_NEGI) {
        operation = SCALAR_SUB;
        a = host_program_constant(program, 0);
    }
    bool is_unsigned_division = op->code == IR_DIVI && !is_signed;
    bool is_checked = program->is_checked && !scalar_is_float(type) && !is_unsigned_division &&
                      !op->attributes.may_wrap;
    return (ctile_step){.code = quick_code(operation, type, is_signed),
                        .type = type,
                        .flags = (is_signed ? CTILE_STEP_SIGNED : 0) |
                                 (is_checked ? CTILE_STEP_CHECKED : 0),
                        .a = a,
                        .b = b,
                        .c = operation};
}

static uint16_t convert(host_program *program, const ir_op *op, scalar_type to) {
    scalar_type from = slot_type(ir_operand(op, 0));
    bool is_signed = op->attributes.is_signed;
    uint16_t a = host_program_value(program, ir_operand(op, 0));
    if (op->code == IR_TRUNCI && to == SCALAR_I32)
        return emit(program, (ctile_step){.code = CTILE_STEP_ADD,
                                          .type = to,
                                          .a = a,
                                          .b = host_program_constant(program, 0)});
    if (op->code == IR_BITCAST)
        return emit(program, (ctile_step){.code = CTILE_STEP_BITCAST, .type = to, .a = a});
    return emit(program, (ctile_step){.code = CTILE_STEP_CONVERT,
                                      .type = from,
                                      .flags = is_signed ? CTILE_STEP_SIGNED : 0,
                                      .a = a,
                                      .c = to});
}

static uint16_t select_value(host_program *program, const ir_op *op) {
    ctile_step step = {.code = CTILE_STEP_SELECT};
    step.c = host_program_value(program, ir_operand(op, 0));
    step.a = host_program_value(program, ir_operand(op, 1));
    step.b = host_program_value(program, ir_operand(op, 2));
    return emit(program, step);
}

static uint16_t compute(host_program *program, const ir_value *value) {
    const ir_op *op = value->op;
    scalar_type type = slot_type(value);
    if (is_free(op))
        return host_program_value(program, ir_operand(op, 0));
    switch (op->code) {
    case IR_CONSTANT:
        return host_program_constant(program, ctile_slot_value(type, op->attributes.bits));
    case IR_BITCAST:
    case IR_EXTI:
    case IR_FTOF:
    case IR_FTOI:
    case IR_ITOF:
    case IR_TRUNCI: return convert(program, op, type);
    case IR_SELECT: return select_value(program, op);
    default: break;
    }
    if (ir_scalar_op(op) &&
        !scalar_needs_math_library(ir_scalar_op(op), slot_type(ir_operand(op, 0))))
        return emit(program, arithmetic_step(program, op));
    program->error.location = op->location;
    program->error.text =
        arena_format(program->memory, "the host cannot compute '%s' in an extent, grid or requires",
                     ir_op_table[op->code].name);
    return 0;
}

// A chain of values that is longer than this needs too many slots anyway. Going on down it would
// overflow the stack.
static bool descend(host_program *program) {
    program->is_too_deep |= ++program->depth > HOST_MAX_SLOTS;
    return !program->is_too_deep;
}

uint16_t host_program_value(host_program *program, ir_value *value) {
    int known = program->slots[value->id];
    if (known)
        return known - 1;
    uint16_t slot = descend(program) ? compute(program, value) : 0;
    program->depth--;
    return remember(program, value, slot);
}

uint16_t host_program_argument(host_program *program, ir_value *value) {
    bool is_narrowed = ir_defined_by(value, IR_TRUNCI) && value->type->element != SCALAR_I1;
    return host_program_value(program, is_narrowed ? ir_operand(value->op, 0) : value);
}

static void emit_test(host_program *program, ctile_step_code code, uint16_t a, uint16_t b,
                      int result) {
    VECTOR_PUSH(program->memory, &program->steps, {.code = code, .result = result, .a = a, .b = b});
}

void host_program_test_order(host_program *program, uint16_t low, uint16_t high, int result) {
    emit_test(program, CTILE_STEP_TEST_LE, low, high, result);
}

static void test_comparison(host_program *program, const ir_op *comparison, int result) {
    ctile_step step = arithmetic_step(program, comparison);
    if (step.code == CTILE_STEP_EQ)
        emit_test(program, CTILE_STEP_TEST_EQ, step.a, step.b, result);
    else if (step.code == CTILE_STEP_LT)
        emit_test(program, CTILE_STEP_TEST_LT, step.a, step.b, result);
    else if (step.code == CTILE_STEP_LE)
        emit_test(program, CTILE_STEP_TEST_LE, step.a, step.b, result);
    else
        emit_test(program, CTILE_STEP_TEST, emit(program, step), 0, result);
}

void host_program_test(host_program *program, ir_value *condition, int result) {
    if (ir_equals(condition, 1))
        return;
    ir_opcode code = program->slots[condition->id] ? IR_OPCODE_COUNT : condition->op->code;
    if (code == IR_ANDI) {
        if (descend(program)) {
            host_program_test(program, ir_operand(condition->op, 0), result);
            host_program_test(program, ir_operand(condition->op, 1), result);
        }
        program->depth--;
    } else if (code == IR_CMPI) {
        test_comparison(program, condition->op, result);
    } else {
        emit_test(program, CTILE_STEP_TEST, host_program_value(program, condition), 0, result);
    }
}

// The slot that holds a value with no further step, or -1.
static int ready_slot(const host_program *program, const ir_value *value) {
    while (!program->slots[value->id] && is_free(value->op))
        value = ir_operand(value->op, 0);
    return program->slots[value->id] - 1;
}

// Reads `x & mask == 0`, or a signed comparison of x with a constant, and gives x.
static const ir_value *match_bound(const ir_op *comparison, ctile_bound *bound) {
    const ir_value *subject = ir_operand(comparison, 0);
    const ir_op *masking = ir_defined_by(subject, IR_ANDI);
    scalar_op relation = ir_scalar_op(comparison);
    int64_t number, mask;
    if (!ir_is_integer(ir_operand(comparison, 1), &number) || subject->type->element == SCALAR_I1 ||
        relation == SCALAR_NE || (relation != SCALAR_EQ && !comparison->attributes.is_signed) ||
        number == INT64_MIN || number == INT64_MAX)
        return NULL;
    if (masking && relation == SCALAR_EQ && number == 0 &&
        ir_is_integer(ir_operand(masking, 1), &mask) && mask == (uint32_t)mask) {
        bound->mask = mask;
        return ir_operand(masking, 0);
    }
    if (relation != SCALAR_LT && relation != SCALAR_LE)
        bound->low = number + (relation == SCALAR_GT);
    if (relation != SCALAR_GT && relation != SCALAR_GE)
        bound->high = number - (relation == SCALAR_LT);
    return subject;
}

bool host_program_bound(host_program *program, const ir_value *condition, host_bounds *bounds) {
    ctile_bound added = {.low = INT64_MIN, .high = INT64_MAX};
    const ir_value *subject =
        ir_defined_by(condition, IR_CMPI) ? match_bound(condition->op, &added) : NULL;
    if (!subject || ready_slot(program, subject) < 0)
        return false;
    added.slot = ready_slot(program, subject);
    VECTOR_EACH (bound, *bounds) {
        if (bound->slot != added.slot)
            continue;
        bound->low = added.low > bound->low ? added.low : bound->low;
        bound->high = added.high < bound->high ? added.high : bound->high;
        bound->mask |= added.mask;
        return true;
    }
    VECTOR_PUSH(program->memory, bounds, added);
    return true;
}

const ctile_step *host_program_finish(host_program *program) {
    VECTOR_PUSH(program->memory, &program->steps, {.code = CTILE_STEP_END});
    const ctile_step *steps = program->steps.items;
    memset(&program->steps, 0, sizeof program->steps);
    return steps;
}

host_scope host_program_enter(const host_program *program) {
    return (host_scope){program->computed.count, program->next_slot};
}

void host_program_leave(host_program *program, host_scope scope) {
    while (program->computed.count > scope.computed_count)
        program->slots[program->computed.items[--program->computed.count]->id] = 0;
    program->next_slot = scope.next_slot;
}
