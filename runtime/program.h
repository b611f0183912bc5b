// Runs a descriptor's host programs.
#ifndef RUNTIME_PROGRAM_H
#define RUNTIME_PROGRAM_H

#include "runtime/abi.h"

const ctile_step *ctile_run_steps(const ctile_step *step, int64_t *slots);

// NULL if the program ran to its end; else the test that failed, or the step that overflowed.
static inline const ctile_step *ctile_evaluate(const ctile_step *steps, int64_t *slots) {
    return steps->code == CTILE_STEP_END ? NULL : ctile_run_steps(steps, slots);
}

static inline bool ctile_bounds_hold(const ctile_bound *bounds, size_t count,
                                     const int64_t *slots) {
    for (size_t i = 0; i < count; i++) {
        int64_t value = slots[bounds[i].slot];
        if (value < bounds[i].low || value > bounds[i].high || (uint32_t)value & bounds[i].mask)
            return false;
    }
    return true;
}

static inline bool ctile_step_is_test(const ctile_step *step) {
    return step->code >= CTILE_STEP_TEST && step->code <= CTILE_STEP_TEST_LE;
}

#endif
