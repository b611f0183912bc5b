// Moves a call's tensors to and from the device, and launches it.
#include "runner/call.h"

#include <stdlib.h>

#include "runtime/device.h"
#include "runtime/types.h"

driver_status runner_check(ctile_status status) {
    if (status == CTILE_OK)
        return DRIVER_OK;
    bool is_input = status == CTILE_ERROR_ARGUMENT || status == CTILE_ERROR_KERNEL;
    return driver_fail(is_input ? DRIVER_BAD_INPUT : DRIVER_BAD_TOOLCHAIN, "%s",
                       ctile_last_error());
}

driver_status runner_open_device(const char *name, int *architecture) {
    if (!name)
        name = getenv("CTILE_DEVICE");
    if (!name || !*name)
        name = ctile_select_device("gpu") == CTILE_OK ? "gpu" : "sim";
    if (strcmp(name, "gpu") != 0 && strcmp(name, "sim") != 0)
        return driver_fail(DRIVER_BAD_USAGE, "unknown device '%s'; choose gpu or sim", name);
    ctile_place place;
    DRIVER_TRY(runner_check(ctile_select_device(name)));
    DRIVER_TRY(runner_check(ctile_current_device()->locate(NULL, 0, &place)));
    *architecture = place.architecture;
    return DRIVER_OK;
}

static size_t size_of(const npy_array *array) {
    return array->count * ctile_types[array->type].bytes;
}

static ctile_status upload_tensor(runner_tensor *tensor) {
    DLTensor *device = &tensor->device;
    size_t bytes = size_of(&tensor->start);
    if (device->data && !tensor->parameter->is_writable)
        return CTILE_OK;
    ctile_place place = {0};
    ctile_status status = ctile_current_device()->locate(NULL, 0, &place);
    if (!status && !device->data)
        status = ctile_alloc(&device->data, bytes);
    if (status)
        return status;
    device->device = (DLDevice){kDLCUDA, place.ordinal};
    device->ndim = tensor->start.rank;
    device->dtype = ctile_types[tensor->start.type].dlpack;
    device->shape = tensor->start.shape;
    return tensor->start.data ? ctile_upload(device->data, tensor->start.data, bytes)
                              : ctile_memset(NULL, device->data, 0, bytes);
}

driver_status runner_upload(runner_call *call) {
    VECTOR_EACH (tensor, call->tensors)
        if (upload_tensor(*tensor))
            return driver_fail(DRIVER_BAD_TOOLCHAIN, "cannot put '%s' on the device: %s",
                               (*tensor)->parameter->name, ctile_last_error());
    return DRIVER_OK;
}

driver_status runner_launch(const runner_call *call) {
    return runner_check(ctile_run_dlpack(call->kernel, NULL, call->values));
}

driver_status runner_run(runner_call *call) {
    DRIVER_TRY(runner_upload(call));
    DRIVER_TRY(runner_launch(call));
    return runner_check(ctile_sync(NULL));
}

driver_status runner_download(const runner_tensor *tensor, npy_array *array) {
    *array = tensor->start;
    array->data = malloc(size_of(array) + 1);
    if (!array->data)
        return driver_fail(DRIVER_BAD_TOOLCHAIN, "out of memory for '%s'", tensor->parameter->name);
    return runner_check(ctile_download(array->data, tensor->device.data, size_of(array)));
}

void runner_release(runner_call *call) {
    VECTOR_EACH (tensor, call->tensors) {
        free((*tensor)->start.data);
        ctile_free((*tensor)->device.data);
    }
    if (call->kernel)
        ctile_unload(call->kernel);
    *call = (runner_call){0};
}
