// Compact forms of the tiles that masked accesses take, so that those can go by whole rows.
//
// Pointers that step evenly along the last axis are a sim_rows, and a mask that is all true is one
// lane. Broadcasts make both. They are expanded for any op that does not take them.
#ifndef SIM_COMPACT_H
#define SIM_COMPACT_H

#include "sim/machine.h"

// No lane is undefined, and no row wraps round the address space.
typedef struct {
    int64_t length;
    int64_t step; // in bytes
    uint64_t starts[];
} sim_rows;

bool sim_needs_expanding(const ir_op *op, int operand);
// Gives a value all its lanes, in place.
void sim_expand(sim_machine *machine, const ir_value *name);
// Each defines the op's result in a compact form, or else gives false.
bool sim_broadcast_compactly(sim_machine *machine, const ir_op *op);
bool sim_offset_rows(sim_machine *machine, const ir_op *op);

#endif
