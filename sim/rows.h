// A tile of pointers that step evenly along its last axis, held as the first address of each row.
//
// A broadcast makes one and an offset moves it, so that a load or a store can go by whole rows.
// Every other op has it expanded first.
#ifndef SIM_ROWS_H
#define SIM_ROWS_H

#include "sim/machine.h"

// No lane is undefined, and no row wraps round the address space.
typedef struct {
    int64_t length;
    int64_t step; // in bytes
    uint64_t starts[];
} sim_rows;

// Each defines the op's result as rows, or else gives false.
bool sim_broadcast_rows(sim_machine *machine, const ir_op *op);
bool sim_offset_rows(sim_machine *machine, const ir_op *op);
// Gives each lane of a value that is rows its own address, in place.
void sim_expand_rows(sim_machine *machine, const ir_value *name);

#endif
