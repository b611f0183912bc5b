// Chooses the process's device, and passes ctile.h's memory calls on to it.
#include "runtime/device.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/error.h"

static const ctile_device *_Atomic chosen;

static const ctile_device *open_device(const char *name) {
    if (strcmp(name, "gpu") == 0)
        return ctile_cuda_device();
    if (strcmp(name, "sim") == 0)
        return ctile_simulator_device();
    ctile_fail(CTILE_ERROR_NO_DEVICE, "there is no device '%s'; CTILE_DEVICE is gpu or sim", name);
    return NULL;
}

const ctile_device *ctile_current_device(void) {
    const ctile_device *current = chosen;
    if (current)
        return current;
    const char *name = getenv("CTILE_DEVICE");
    const ctile_device *opened = open_device(name && *name ? name : "gpu");
    return atomic_compare_exchange_strong(&chosen, &current, opened) ? opened : current;
}

ctile_status ctile_select_device(const char *name) {
    const ctile_device *device = open_device(name ? name : "");
    if (!device)
        return CTILE_ERROR_NO_DEVICE;
    chosen = device;
    return CTILE_OK;
}

const char *ctile_device_name(void) {
    const ctile_device *device = ctile_current_device();
    return device ? device->name : NULL;
}

ctile_status ctile_check_age(const ctile_place *gpu) {
    enum { OLDEST_ARCHITECTURE = 80 };
    if (gpu->architecture >= OLDEST_ARCHITECTURE)
        return CTILE_OK;
    return ctile_fail(CTILE_ERROR_NO_DEVICE,
                      "device %d is sm_%d, but tile kernels need sm_%d or later; CTILE_DEVICE=sim "
                      "runs on the simulator",
                      gpu->ordinal, gpu->architecture, OLDEST_ARCHITECTURE);
}

// Opens the device, and gives the thread a context.
static ctile_status enter(ctile_stream stream, const ctile_device **device) {
    ctile_place place;
    *device = ctile_current_device();
    return *device ? (*device)->locate(stream, 0, &place) : CTILE_ERROR_NO_DEVICE;
}

static ctile_status finish(const char *function, ctile_status status) {
    return status ? ctile_error_prefix(status, function) : CTILE_OK;
}

static ctile_status refuse_null(const char *function, const char *parameter) {
    return ctile_fail(CTILE_ERROR_ARGUMENT, "%s: %s is a null pointer", function, parameter);
}

ctile_status ctile_alloc(void **pointer, size_t bytes) {
    if (!pointer)
        return refuse_null(__func__, "the result's address");
    *pointer = NULL;
    const ctile_device *device;
    ctile_status status = enter(NULL, &device);
    return finish(__func__, status || !bytes ? status : device->allocate(pointer, bytes));
}

ctile_status ctile_free(void *pointer) {
    if (!pointer)
        return CTILE_OK;
    const ctile_device *device;
    ctile_status status = enter(NULL, &device);
    return finish(__func__, status ? status : device->release(pointer));
}

static ctile_status copy(const char *function, bool is_upload, void *to, const void *from,
                         size_t bytes) {
    if (!bytes)
        return CTILE_OK;
    if (!to || !from)
        return refuse_null(function, to ? "the source" : "the destination");
    const ctile_device *device;
    ctile_status status = enter(NULL, &device);
    if (!status)
        status = (is_upload ? device->upload : device->download)(to, from, bytes);
    return finish(function, status);
}

ctile_status ctile_upload(void *device, const void *host, size_t bytes) {
    return copy(__func__, true, device, host, bytes);
}

ctile_status ctile_download(void *host, const void *device, size_t bytes) {
    return copy(__func__, false, host, device, bytes);
}

ctile_status ctile_memset(ctile_stream stream, void *pointer, int byte, size_t bytes) {
    if (!bytes)
        return CTILE_OK;
    if (!pointer)
        return refuse_null(__func__, "the destination");
    const ctile_device *device;
    ctile_status status = enter(stream, &device);
    return finish(__func__, status ? status : device->fill(stream, pointer, byte, bytes));
}

ctile_status ctile_sync(ctile_stream stream) {
    const ctile_device *device;
    ctile_status status = enter(stream, &device);
    return finish(__func__, status ? status : device->sync(stream));
}
