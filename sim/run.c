// Runs a block's ops in order, and its control flow.
#include "sim/compact.h"
#include "sim/ops.h"

#include <inttypes.h>

void sim_block_indices(const sim_machine *machine, int64_t block, int64_t indices[3]) {
    for (int axis = 0; axis < 3; axis++) {
        indices[axis] = block % machine->call->grid[axis];
        block /= machine->call->grid[axis];
    }
}

static void run_grid_query(sim_machine *machine, const ir_op *op) {
    int64_t indices[3];
    sim_block_indices(machine, machine->block, indices);
    VECTOR_EACH (result, op->results) {
        int axis = (*result)->index;
        int64_t number =
            op->code == IR_GET_TILE_BLOCK_ID ? indices[axis] : machine->call->grid[axis];
        sim_define(machine, *result, sim_scalar(machine, (*result)->type, number));
    }
}

// Puts the op's operands, from `first` on, in machine->handed.
static void hand_over(sim_machine *machine, const ir_op *op, int first) {
    for (int i = first; i < op->operands.count; i++)
        machine->handed[i - first] = sim_share(sim_operand(machine, op, i));
}

static void receive(sim_machine *machine, const ir_values *names, int first) {
    for (int i = first; i < names->count; i++)
        sim_define(machine, names->items[i], machine->handed[i - first]);
}

// Gives a terminator that leaves more than this op.
static const ir_op *run_if(sim_machine *machine, const ir_op *op) {
    const ir_block *taken =
        op->regions[!sim_defined_operand(machine, op, 0, "the branch's condition")];
    const ir_op *end = taken ? sim_run_block(machine, taken) : NULL;
    if (end && end->code != IR_YIELD)
        return end;
    receive(machine, &op->results, 0);
    return NULL;
}

static const ir_op *run_for(sim_machine *machine, const ir_op *op) {
    const ir_block *body = op->regions[0];
    const ir_value *counter = body->arguments.items[0];
    scalar_type type = counter->type->element;
    bool is_signed = !op->attributes.unsigned_compare;
    __int128 bounds[3];
    for (int i = 0; i < COUNT_OF(bounds); i++)
        bounds[i] =
            sim_widen(type, is_signed, sim_defined_operand(machine, op, i, "the loop's range"));
    __int128 index = bounds[0], end = bounds[1], step = bounds[2];
    if (step <= 0)
        sim_fault(machine, "the loop's step is %" PRId64 ", and must be positive", (int64_t)step);
    hand_over(machine, op, COUNT_OF(bounds));
    for (; index < end; index += step) {
        sim_define(machine, counter,
                   sim_scalar(machine, counter->type, scalar_wrap(type, (uint64_t)index)));
        receive(machine, &body->arguments, 1);
        const ir_op *terminator = sim_run_block(machine, body);
        if (terminator && terminator->code == IR_RETURN)
            return terminator;
    }
    machine->op = op;
    // A GPU's counter would wrap instead of reaching the end.
    if (index > scalar_largest(type, is_signed))
        sim_fault(machine, "the loop's counter overflows before it passes %" PRId64, (int64_t)end);
    receive(machine, &op->results, 0);
    return NULL;
}

// True if the values being handed to a loop's next trip are those that `earlier` holds.
static bool repeats(const sim_machine *machine, const ir_values *carried,
                    const sim_value *earlier) {
    for (int i = 0; i < carried->count; i++) {
        const ir_type *type = carried->items[i]->type;
        const void *now = machine->handed[i].data;
        if (type->kind == IR_TYPE_TOKEN || now == earlier[i].data)
            continue;
        if (type->kind != IR_TYPE_TILE || !earlier[i].data ||
            memcmp(now, earlier[i].data, earlier[i].lanes * sim_lane_bytes(type)) != 0)
            return false;
    }
    return true;
}

// A loop that comes back to an earlier state will go round for ever. The state is saved at each
// power of two, which finds a cycle of any length.
static const ir_op *run_loop(sim_machine *machine, const ir_op *op) {
    const ir_values *carried = &op->regions[0]->arguments;
    sim_value *saved = sim_allocate_filled(machine, carried->count * sizeof *saved, 0);
    uint64_t saved_changes = 0;
    const ir_op *end = NULL;
    hand_over(machine, op, 0);
    for (uint64_t trip = 1; !end || end->code == IR_CONTINUE; trip++) {
        machine->op = op;
        if (trip > 1 && saved_changes == machine->memory_changes &&
            repeats(machine, carried, saved))
            sim_fault(machine, "this loop never ends, or waits for a block that has not started; "
                               "the simulator runs one block at a time, in order");
        if (!(trip & (trip - 1))) {
            saved_changes = machine->memory_changes;
            for (int i = 0; i < carried->count; i++) {
                sim_drop(machine, &saved[i]);
                saved[i] = sim_share(&machine->handed[i]);
            }
        }
        receive(machine, carried, 0);
        end = sim_run_block(machine, op->regions[0]);
    }
    for (int i = 0; i < carried->count; i++)
        sim_drop(machine, &saved[i]);
    sim_release(machine, saved);
    if (end->code == IR_RETURN)
        return end;
    receive(machine, &op->results, 0);
    return NULL;
}

// Lanewise ops that are not listed go to sim_run_lanewise.
static sim_op_function *const functions[IR_OPCODE_COUNT] = {
    [IR_ASSERT] = sim_run_assert,
    [IR_ASSUME] = sim_run_assume,
    [IR_ATOMIC_CAS] = sim_run_atomic,
    [IR_ATOMIC_REDUCE_VIEW] = sim_run_atomic_view,
    [IR_ATOMIC_RMW] = sim_run_atomic,
    [IR_BITCAST] = sim_run_alias,
    [IR_BROADCAST] = sim_run_broadcast,
    [IR_CAT] = sim_run_cat,
    [IR_CONSTANT] = sim_run_constant,
    [IR_EXTRACT] = sim_run_extract,
    [IR_FENCE_ALIAS] = sim_run_join_tokens,
    [IR_GET_INDEX_SPACE_SHAPE] = sim_run_view_shape,
    [IR_GET_NUM_TILE_BLOCKS] = run_grid_query,
    [IR_GET_TENSOR_SHAPE] = sim_run_view_shape,
    [IR_GET_TILE_BLOCK_ID] = run_grid_query,
    [IR_INSERT] = sim_run_insert,
    [IR_INT_TO_PTR] = sim_run_alias,
    [IR_IOTA] = sim_run_iota,
    [IR_JOIN_TOKENS] = sim_run_join_tokens,
    [IR_LAUNCH_DEPENDENTS] = sim_run_join_tokens,
    [IR_LOAD_PTR] = sim_run_load_pointers,
    [IR_LOAD_VIEW] = sim_run_load_view,
    [IR_MAKE_GATHER_VIEW] = sim_run_alias,
    [IR_MAKE_PARTITION_VIEW] = sim_run_alias,
    [IR_MAKE_STRIDED_VIEW] = sim_run_alias,
    [IR_MAKE_TENSOR_VIEW] = sim_run_tensor_view,
    [IR_MAKE_TOKEN] = sim_run_join_tokens,
    [IR_MMAF] = sim_run_mma,
    [IR_MMAI] = sim_run_mma,
    [IR_OFFSET] = sim_run_offset,
    [IR_PACK] = sim_run_repack,
    [IR_PERMUTE] = sim_run_permute,
    [IR_PRINT] = sim_run_print,
    [IR_PTR_TO_INT] = sim_run_alias,
    [IR_PTR_TO_PTR] = sim_run_alias,
    [IR_REDUCE] = sim_run_reduce,
    [IR_RESHAPE] = sim_run_alias,
    [IR_SCAN] = sim_run_scan,
    [IR_STORE_PTR] = sim_run_store_pointers,
    [IR_STORE_VIEW] = sim_run_store_view,
    [IR_UNPACK] = sim_run_repack,
    [IR_WAIT_FOR_GRID] = sim_run_join_tokens,
};

bool sim_can_run(const ir_op *op) {
    return functions[op->code] || op->regions[0] || ir_has_trait(op, IR_LANEWISE | IR_TERMINATOR);
}

// Gives a terminator if that ends the op's block.
static const ir_op *run_op(sim_machine *machine, const ir_op *op) {
    machine->op = op;
    switch (op->code) {
    case IR_IF: return run_if(machine, op);
    case IR_FOR: return run_for(machine, op);
    case IR_LOOP: return run_loop(machine, op);
    default: break;
    }
    if (ir_has_trait(op, IR_TERMINATOR)) {
        hand_over(machine, op, 0);
        return op;
    }
    (functions[op->code] ? functions[op->code] : sim_run_lanewise)(machine, op);
    return NULL;
}

const ir_op *sim_run_block(sim_machine *machine, const ir_block *block) {
    IR_EACH_OP (op, block) {
        const sim_step *step = &machine->program->steps[op->id];
        if (step->is_invariant && machine->values[ir_result(op)->id].data)
            continue;
        VECTOR_EACH (value, step->expanded)
            sim_expand(machine, *value);
        const ir_op *end = run_op(machine, op);
        VECTOR_EACH (value, step->dying)
            sim_drop(machine, &machine->values[(*value)->id]);
        if (end)
            return end;
    }
    return NULL;
}
