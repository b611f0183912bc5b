// Gives a tensor its starting values.
#ifndef RUNNER_FILL_H
#define RUNNER_FILL_H

#include "runner/call.h"

// False for a number, iota or random.
bool fill_names_file(const char *text);
// Reads the file that the tensor's text names, and converts it to the parameter's type.
driver_status fill_from_file(arena *memory, runner_tensor *tensor);
// Shapes the tensor by its extents, and fills it as its text says.
driver_status fill_from_rule(runner_tensor *tensor, uint64_t seed);

#endif
