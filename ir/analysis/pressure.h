// How much data a kernel holds in registers at once.
#ifndef IR_ANALYSIS_PRESSURE_H
#define IR_ANALYSIS_PRESSURE_H

#include "ir/kernel.h"

// The most bytes of loaded or accumulated tiles that are live together, at the high level. Indices
// and masks do not count: the back end computes them again where it needs them.
int64_t pressure_peak_bytes(arena *memory, const ir_function *kernel);

#endif
