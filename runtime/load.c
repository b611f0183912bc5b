// Loads a kernel's code on first use, once for all threads, devices and contexts.
#include <pthread.h>

#include "runtime/device.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static ctile_status load_entry(const ctile_device *device, ctile_entry *entry, void **function) {
    ctile_image *image = entry->image;
    if (!image->device) {
        ctile_status status = device->load(image->bytes, image->size, &image->module);
        if (status)
            return status;
        image->device = device;
    }
    ctile_status status = device->find(image->module, entry->symbol, function);
    if (!status)
        __atomic_store_n(&entry->function, *function, __ATOMIC_RELEASE);
    return status;
}

ctile_status ctile_load(const ctile_device *device, ctile_entry *entry, void **function) {
    pthread_mutex_lock(&lock);
    *function = entry->function;
    ctile_status status = *function ? CTILE_OK : load_entry(device, entry, function);
    pthread_mutex_unlock(&lock);
    return status;
}

static void unload_entry(ctile_entry *entry) {
    entry->function = NULL;
    if (entry->image && entry->image->device) {
        entry->image->device->unload(entry->image->module);
        entry->image->device = NULL;
    }
}

static void unload_alternative(const ctile_alternative *alternative) {
    for (int i = 0; i < alternative->variant_count; i++) {
        const ctile_variant *variant = &alternative->variants[i];
        for (int stage = 0; stage < variant->stage_count; stage++) {
            unload_entry(&variant->stages[stage].code);
            unload_entry(&variant->stages[stage].checked);
        }
    }
}

void ctile_unload(const ctile_kernel *kernel) {
    pthread_mutex_lock(&lock);
    for (int target = 0; target < kernel->target_count; target++)
        for (int i = 0; i < kernel->targets[target].alternative_count; i++)
            unload_alternative(&kernel->targets[target].alternatives[i]);
    pthread_mutex_unlock(&lock);
}
