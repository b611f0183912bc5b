// Prepares a function for running: when values die, which never change, where pointers come from.
#include "sim/program.h"

#include "sim/compact.h"
#include "sim/ops.h"

// Invariant values may stay for a whole launch, so they may take only this much.
enum { INVARIANT_BYTES = 32 << 20 };

static bool is_address(const ir_value *value) {
    return value->type->is_pointer ||
           (value->type->kind != IR_TYPE_TILE && value->type->kind != IR_TYPE_TOKEN);
}

// Every op that makes an address from one other address takes it first. After a select, a region
// or an integer, the parameter is unknown.
static void trace_roots(sim_program *program) {
    const ir_block *body = &program->function->body;
    VECTOR_EACH (parameter, body->arguments)
        if (is_address(*parameter))
            program->roots[(*parameter)->id] = *parameter;
    IR_EACH_NESTED_OP (op, body)
        if (!op->regions[0] && op->code != IR_CAT && op->results.count && op->operands.count &&
            is_address(ir_result(op)))
            program->roots[ir_result(op)->id] = program->roots[ir_operand(op, 0)->id];
}

static void find_writes(sim_program *program) {
    const ir_function *function = program->function;
    program->is_written = ARENA_ARRAY(function->memory, bool, function->body.arguments.count);
    IR_EACH_NESTED_OP (op, &function->body) {
        if (!ir_has_trait(op, IR_WRITES) || !sim_can_run(op))
            continue;
        const ir_value *root = program->roots[sim_address_of(op)->id];
        *(root ? &program->is_written[root->index] : &program->writes_elsewhere) = true;
    }
}

// The block in which the value is computed once a run, or NULL for once a launch.
static const ir_block *scope_of(const sim_program *program, const ir_value *value) {
    if (!value->op)
        return value->block->owner ? value->block : NULL;
    const sim_step *step = &program->steps[value->op->id];
    return step->is_invariant ? step->scope : value->block;
}

static const ir_block *widest_scope(const sim_program *program, const ir_op *op) {
    if (op->regions[0] || op->code == IR_GET_TILE_BLOCK_ID || !op->results.count ||
        ir_has_trait(op, IR_READS | IR_WRITES | IR_EFFECT))
        return op->block;
    const ir_block *scope = NULL;
    VECTOR_EACH (operand, op->operands) {
        const ir_block *own = *operand ? scope_of(program, *operand) : NULL;
        if (own && (!scope || ir_block_contains(scope, own)))
            scope = own;
    }
    return scope;
}

// True if the op may run more than once in one run of `scope`.
static bool repeats_within(const ir_op *op, const ir_block *scope) {
    const ir_block *block = op->block;
    while (block != scope && block->owner && block->owner->code == IR_IF)
        block = block->owner->block;
    return block != scope;
}

static void find_invariants(sim_program *program) {
    int64_t room = INVARIANT_BYTES;
    IR_EACH_NESTED_OP (op, &program->function->body) {
        const ir_block *scope = widest_scope(program, op);
        if (!repeats_within(op, scope))
            continue;
        const ir_type *type = ir_result(op)->type;
        int64_t bytes =
            type->kind == IR_TYPE_TILE ? ir_shape_lanes(&type->shape) * sim_lane_bytes(type) : 0;
        if (bytes <= room) {
            room -= bytes;
            program->steps[op->id].is_invariant = true;
            program->steps[op->id].scope = scope;
        }
    }
}

// A use inside a region counts as a use by the op that owns the region. An invariant value lasts
// until the op of its scope that holds it has run.
static void find_deaths(sim_program *program) {
    const ir_function *function = program->function;
    arena *scratch = arena_create(function->memory);
    struct last_use {
        ir_value *value;
        const ir_op *op;
    } *uses = ARENA_ARRAY(scratch, struct last_use, function->value_count);
    IR_EACH_NESTED_OP (op, &function->body) {
        VECTOR_EACH (result, op->results)
            uses[(*result)->id] = (struct last_use){*result, op};
        VECTOR_EACH (operand, op->operands) {
            if (!*operand)
                continue;
            const ir_op *user = op;
            while (user->block != (*operand)->block)
                user = user->block->owner;
            uses[(*operand)->id] = (struct last_use){*operand, user};
        }
    }
    for (int id = 0; id < function->value_count; id++) {
        const ir_op *last = uses[id].op;
        const ir_block *scope = last ? scope_of(program, uses[id].value) : NULL;
        if (!scope)
            continue;
        while (last->block != scope)
            last = last->block->owner;
        VECTOR_PUSH(function->memory, &program->steps[last->id].dying, uses[id].value);
    }
    arena_destroy(scratch);
}

static bool may_leave_lanes_undefined(const ir_op *op) {
    switch (op->code) {
    case IR_LOAD_VIEW: return ir_operand(op, 0)->type->padding == IR_PAD_NONE;
    case IR_LOAD_PTR: return ir_operand(op, 1) && !ir_operand(op, 2);
    default: return op->code == IR_ATOMIC_RMW || op->code == IR_ATOMIC_CAS;
    }
}

const sim_program *sim_prepare(const ir_function *function) {
    sim_program *program = ARENA_NEW(function->memory, sim_program);
    program->function = function;
    program->steps = ARENA_ARRAY(function->memory, sim_step, function->op_count);
    program->roots = ARENA_ARRAY(function->memory, const ir_value *, function->value_count);
    uint8_t source = 1;
    IR_EACH_NESTED_OP (op, &function->body) {
        program->steps[op->id] = (sim_step){.op = op, .source = source};
        for (int i = 0; i < op->operands.count; i++)
            if (sim_needs_expanding(op, i))
                VECTOR_PUSH(function->memory, &program->steps[op->id].expanded, ir_operand(op, i));
        if (source < SIM_LAST_SOURCE && may_leave_lanes_undefined(op))
            program->sources[source++] = op;
        if (!program->lacking && !sim_can_run(op))
            program->lacking = op;
        if (op->operands.count > program->widest)
            program->widest = op->operands.count;
    }
    trace_roots(program);
    find_writes(program);
    find_invariants(program);
    find_deaths(program);
    return program;
}
