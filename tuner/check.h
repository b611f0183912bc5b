// Checks a trial's results against the untuned kernel's.
#ifndef TUNER_CHECK_H
#define TUNER_CHECK_H

#include "tuner/command.h"

// Opens the message about a wrong result.
#define CHECK_MISMATCH "different results"

// Fills each writable tensor that was not given, so that no gap in a result can pass for a value.
driver_status check_fill_outputs(runner_call *call, const sema_export *kernel, uint64_t seed);
// What the kernel's narrowest float may lose when its sums are taken in another order.
double check_usual_tolerance(const sema_export *kernel);

// These two take the results that were last downloaded.
driver_status check_save_reference(arena *memory, const tuner_command *command,
                                   const runner_call *call);
driver_status check_results(arena *memory, const tuner_command *command, const runner_call *call,
                            double tolerance);

#endif
