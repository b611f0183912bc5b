// What every tool does before and after its own work.
#ifndef DRIVER_TOOL_H
#define DRIVER_TOOL_H

#include "driver/status.h"
#include "support/arena.h"

typedef driver_status tool_body(arena *memory, int count, char **words);

// Gives the exit status, which is a failure too if anything that the body printed was lost.
int tool_main(int count, char **words, tool_body *body);

#endif
