// Finds NVIDIA's tileiras, and sets up a run of it.
#ifndef DRIVER_TOOLCHAIN_H
#define DRIVER_TOOLCHAIN_H

#include "driver/cache.h"
#include "driver/process.h"

#define TOOLCHAIN_BYTECODE_VERSION "13.4"

typedef struct {
    const char *tileiras;
    const char *root;   // the CUDA install that it came with, or NULL
    cache_key identity; // changes with tileiras and the parts that it loads
} toolchain;

// `chosen` may be NULL.
driver_status toolchain_find(arena *memory, const char *chosen, toolchain *found);
// A run of tileiras with no arguments yet.
process toolchain_command(arena *memory, const toolchain *tools, int time_limit);
void toolchain_advise_install(void);

#endif
