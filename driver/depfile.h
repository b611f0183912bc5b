// Dependency files, as Make, Ninja and CMake read them.
#ifndef DRIVER_DEPFILE_H
#define DRIVER_DEPFILE_H

#include "driver/process.h"

// Fails for a name that the format cannot hold.
driver_status depfile_format(arena *memory, const char *target, const process_words *inputs,
                             file_bytes *text);

#endif
