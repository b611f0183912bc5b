// What an atomic does to one element.
#include "sim/memory.h"

#include <pthread.h>

// Launches on other threads may use the same memory.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static uint64_t updated(const sim_machine *machine, const ir_op *op, int64_t lane, uint64_t old) {
    static const scalar_op operations[] = {
        [IR_ATOMIC_AND] = SCALAR_AND,          [IR_ATOMIC_OR] = SCALAR_OR,
        [IR_ATOMIC_XOR] = SCALAR_XOR,          [IR_ATOMIC_ADD] = SCALAR_ADD,
        [IR_ATOMIC_ADD_FLOAT] = SCALAR_ADD,    [IR_ATOMIC_MAX] = SCALAR_MAX,
        [IR_ATOMIC_MIN] = SCALAR_MIN,          [IR_ATOMIC_MAX_UNSIGNED] = SCALAR_MAX,
        [IR_ATOMIC_MIN_UNSIGNED] = SCALAR_MIN,
    };
    int value_index = op->code == IR_ATOMIC_REDUCE_VIEW ? op->operands.count - 2 : 1;
    uint64_t operand = sim_operand_lane(machine, op, value_index, lane);
    if (op->code == IR_ATOMIC_CAS)
        return old == operand ? sim_operand_lane(machine, op, 2, lane) : old;
    ir_atomic mode = op->attributes.atomic;
    if (mode == IR_ATOMIC_EXCHANGE)
        return operand;
    return scalar_apply(operations[mode], ir_operand(op, 0)->type->element,
                        mode == IR_ATOMIC_MAX || mode == IR_ATOMIC_MIN, old, operand);
}

// An atomic on a narrow element is made from one on the word round it, which may hold its
// neighbours and bytes outside the tensor. It accesses only the bytes that it changes, and finds
// zeros outside.
static uint64_t update_part(sim_machine *machine, sim_access *access, const sim_tensor *tensor,
                            uint64_t address, int64_t lane) {
    int bytes = access->element_bytes;
    uint8_t *word = (uint8_t *)address;
    union {
        uint64_t bits;
        uint8_t bytes[sizeof(uint64_t)];
    } old = {0}, next;
    int64_t positions[sizeof(uint64_t)];
    bool is_inside[sizeof(uint64_t)];
    pthread_mutex_lock(&lock);
    for (int i = 0; i < bytes; i++) {
        is_inside[i] = sim_locate(tensor, address + i, &positions[i]);
        old.bytes[i] = is_inside[i] ? word[i] : 0;
    }
    next.bits = updated(machine, access->op, lane, old.bits);
    for (int i = 0; i < bytes; i++)
        if (is_inside[i] && next.bytes[i] != old.bytes[i])
            word[i] = next.bytes[i];
    pthread_mutex_unlock(&lock);
    for (int i = 0; i < bytes; i++)
        if (next.bytes[i] != old.bytes[i])
            sim_touch(machine, access, address + i, 1);
        else if (is_inside[i])
            sim_observe(machine, access, tensor, positions[i] / tensor->region->element_bytes);
    machine->memory_changes += next.bits != old.bits;
    return old.bits;
}

uint64_t sim_update(sim_machine *machine, sim_access *access, uint64_t address, int64_t lane) {
    int bytes = access->element_bytes;
    sim_require_aligned(machine, access, address);
    const sim_tensor *tensor = NULL;
    for (int i = 0; i < bytes && !tensor; i++)
        tensor = sim_find_tensor(machine, access, address + i);
    if (tensor && tensor->region->is_writable && tensor->region->element_bytes < bytes)
        return update_part(machine, access, tensor, address, lane);
    sim_touch(machine, access, address, bytes);
    pthread_mutex_lock(&lock);
    uint64_t old = sim_lane((void *)address, bytes, 0),
             next = updated(machine, access->op, lane, old);
    sim_set_lane((void *)address, bytes, 0, next);
    pthread_mutex_unlock(&lock);
    machine->memory_changes += next != old;
    return old;
}
