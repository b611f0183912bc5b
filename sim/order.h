// What a token holds: the set of accesses that happen before it.
//
// Each access has a key, made of its op and how many times that op has run in the launch. The
// accesses of a loop, or of a whole grid, then have consecutive keys, and a set is a few ranges.
#ifndef SIM_ORDER_H
#define SIM_ORDER_H

#include "sim/machine.h"

typedef struct sim_order sim_order; // a counted buffer; NULL is empty

enum { SIM_KEY_COUNT_BITS = 38 };

static inline uint64_t sim_next_key(sim_machine *machine, const ir_op *op) {
    return (uint64_t)op->id << SIM_KEY_COUNT_BITS | ++machine->access_counts[op->id];
}

static inline int sim_key_op(uint64_t key) {
    return (int)(key >> SIM_KEY_COUNT_BITS);
}

bool sim_order_contains(const sim_order *order, uint64_t key);
// These replace a reference to a set with a reference to a larger one.
void sim_order_merge(sim_machine *machine, sim_order **order, sim_order *other);
void sim_order_add(sim_machine *machine, sim_order **order, uint64_t key);

#endif
