// What a kernel in a cubin uses of the GPU.
#ifndef DRIVER_CUBIN_H
#define DRIVER_CUBIN_H

#include <stdint.h>

#include "driver/files.h"

typedef struct {
    uint32_t threads;       // a block
    uint32_t registers;     // a thread
    uint32_t spilled_bytes; // a thread: its stack
    uint64_t shared_bytes;  // a block
} cubin_resources;

// False unless the bytes are a whole CUDA ELF file that defines the kernel.
bool cubin_read_resources(file_bytes cubin, const char *kernel, cubin_resources *resources);

#endif
