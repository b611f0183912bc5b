// Hands a call's downloaded results to the user.
#ifndef RUNNER_RESULTS_H
#define RUNNER_RESULTS_H

#include "runner/call.h"

// Makes the folder, and refuses if a result would replace one of the call's files.
driver_status results_check_folder(arena *memory, const runner_call *call, const char *folder);
// Writes FOLDER/NAME.npy for each, or else changes none.
driver_status results_save(arena *memory, const runner_call *call, const char *folder);
// Large tensors are shortened.
void results_print(const runner_call *call);

#endif
