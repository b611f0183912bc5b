// Runs a low-level function on the host, and reports all that Tile IR leaves undefined.
#ifndef SIM_SIMULATOR_H
#define SIM_SIMULATOR_H

#include "runtime/abi.h"
#include "sim/program.h"

typedef struct {
    ctile_status status;
    char message[2048]; // empty on success
} sim_report;

// Runs the blocks one after another, and stops at the first fault. The function must be verified.
void sim_launch(const sim_program *program, const ctile_call *call, sim_report *report);

#endif
