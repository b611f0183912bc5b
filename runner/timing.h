// Times a call on the current device.
#ifndef RUNNER_TIMING_H
#define RUNNER_TIMING_H

#include "runner/call.h"

typedef struct {
    double microseconds; // the median
    int runs;
} timing_result;

// Runs the call 3 to 101 times, for about `seconds`, after one run that does not count. Every run
// starts from the tensors' first values. On a GPU it starts with a cold L2 cache, and is timed by
// events; on the simulator, by the clock.
driver_status timing_measure(runner_call *call, double seconds, timing_result *result);

#endif
