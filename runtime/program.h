// Runs a descriptor's host programs.
#ifndef RUNTIME_PROGRAM_H
#define RUNTIME_PROGRAM_H

#include "runtime/abi.h"

// NULL if the program ran to its end; else the test that failed, or the step that overflowed.
const ctile_step *ctile_evaluate(const ctile_step *step, int64_t *slots);

static inline bool ctile_bounds_hold(const ctile_bound *bounds, int count, const int64_t *slots) {
    for (int i = 0; i < count; i++) {
        int64_t value = slots[bounds[i].slot];
        if (value < bounds[i].low || value > bounds[i].high || value & bounds[i].mask)
            return false;
    }
    return true;
}

static inline bool ctile_step_is_test(const ctile_step *step) {
    return step->code >= CTILE_STEP_TEST && step->code <= CTILE_STEP_TEST_LE;
}

#endif
