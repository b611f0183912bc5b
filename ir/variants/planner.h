// The passes' entry point: from a high-level kernel to all that is needed to launch it.
#ifndef IR_VARIANTS_PLANNER_H
#define IR_VARIANTS_PLANNER_H

#include "ir/plan.h"

// Leaves `kernel` as it is.
ir_plan *ir_plan_kernel(const ir_function *kernel, const ir_plan_options *options);

#endif
