// The device that a tool runs kernels on.
#ifndef RUNNER_DEVICE_H
#define RUNNER_DEVICE_H

#include "driver/pipeline.h"

// Prints libctile's last error unless the status is CTILE_OK.
driver_status runner_check(ctile_status status);
// Selects "gpu" or "sim". For NULL, that is the simulator if the options build for it alone, else
// CTILE_DEVICE, else a GPU that can run tiles. Gives the GPU's architecture, or TUNING_SIMULATOR.
driver_status runner_open_device(const char *name, const pipeline_options *options,
                                 int *architecture);
// Makes the options build for that device alone.
void runner_target(int architecture, pipeline_options *options);

#endif
