// What an atomic does to one element.
#include "sim/memory.h"

#include <pthread.h>

// Launches on other threads may use the same memory.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static uint64_t updated(ir_atomic mode, scalar_type type, uint64_t old, uint64_t operand) {
    static const scalar_op operations[] = {
        [IR_ATOMIC_AND] = SCALAR_AND,          [IR_ATOMIC_OR] = SCALAR_OR,
        [IR_ATOMIC_XOR] = SCALAR_XOR,          [IR_ATOMIC_ADD] = SCALAR_ADD,
        [IR_ATOMIC_ADD_FLOAT] = SCALAR_ADD,    [IR_ATOMIC_MAX] = SCALAR_MAX,
        [IR_ATOMIC_MIN] = SCALAR_MIN,          [IR_ATOMIC_MAX_UNSIGNED] = SCALAR_MAX,
        [IR_ATOMIC_MIN_UNSIGNED] = SCALAR_MIN,
    };
    if (mode == IR_ATOMIC_EXCHANGE)
        return operand;
    return scalar_apply(operations[mode], type, mode == IR_ATOMIC_MAX || mode == IR_ATOMIC_MIN, old,
                        operand);
}

uint64_t sim_update(sim_machine *machine, const ir_op *op, uint64_t address, int64_t lane) {
    scalar_type type = ir_operand(op, 0)->type->element;
    int value_index = op->code == IR_ATOMIC_REDUCE_VIEW ? op->operands.count - 2 : 1;
    uint64_t operand = sim_operand_lane(machine, op, value_index, lane);
    pthread_mutex_lock(&lock);
    uint64_t old = sim_lane((void *)address, scalar_bytes(type), 0);
    uint64_t next = op->code != IR_ATOMIC_CAS ? updated(op->attributes.atomic, type, old, operand)
                    : old == operand          ? sim_operand_lane(machine, op, 2, lane)
                                              : old;
    sim_set_lane((void *)address, scalar_bytes(type), 0, next);
    pthread_mutex_unlock(&lock);
    machine->memory_changes += next != old;
    return old;
}
