// Refuses, at its source line, what a target lacks and no pass emulates.
#ifndef IR_CHECKS_TARGET_H
#define IR_CHECKS_TARGET_H

#include "ir/kernel.h"
#include "support/diagnostics.h"

// `architecture` is 90 for sm_90. False after reporting an error.
bool ir_check_target(const ir_function *kernel, int architecture, diagnostics *report);

#endif
