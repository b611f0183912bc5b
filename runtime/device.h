// The process's device, and the two that it may be.
#ifndef RUNTIME_DEVICE_H
#define RUNTIME_DEVICE_H

#include "runtime/abi.h"

// Each gives NULL, with the thread's error set, if the device cannot be opened.
const ctile_device *ctile_current_device(void);
const ctile_device *ctile_cuda_device(void);
const ctile_device *ctile_simulator_device(void);
// Fails, as if there were no GPU, for one that is older than tile code.
ctile_status ctile_check_age(const ctile_place *gpu);

ctile_status ctile_load(const ctile_device *device, ctile_entry *entry, void **function);

// Gives the entry's function, which is loaded on first use.
static inline ctile_status ctile_resolve(const ctile_device *device, ctile_entry *entry,
                                         void **function) {
    *function = __atomic_load_n(&entry->function, __ATOMIC_ACQUIRE);
    return *function ? CTILE_OK : ctile_load(device, entry, function);
}

#endif
