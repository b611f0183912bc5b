// Carries out one ctilec command.
#ifndef DRIVER_COMPILE_H
#define DRIVER_COMPILE_H

#include "driver/command_line.h"

driver_status compile_command(arena *memory, const ctilec_options *options);

#endif
