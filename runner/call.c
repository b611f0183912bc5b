// Moves a call's tensors to and from the device, and launches it.
#include "runner/call.h"

#include <stdlib.h>

#include "runner/device.h"
#include "runtime/device.h"
#include "runtime/types.h"

driver_status runner_allocate(const char *name, npy_array *array) {
    array->data = calloc(npy_bytes(array) + 1, 1);
    if (!array->data)
        return driver_fail(DRIVER_BAD_TOOLCHAIN, "out of memory for '%s'", name);
    return DRIVER_OK;
}

static ctile_status upload_tensor(runner_tensor *tensor) {
    DLTensor *device = &tensor->device;
    size_t bytes = npy_bytes(&tensor->start);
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

static driver_status download_tensor(runner_tensor *tensor) {
    npy_array *result = &tensor->result;
    if (!result->data) {
        *result = tensor->start;
        DRIVER_TRY(runner_allocate(tensor->parameter->name, result));
    }
    return runner_check(ctile_download(result->data, tensor->device.data, npy_bytes(result)));
}

driver_status runner_download(runner_call *call) {
    VECTOR_EACH (tensor, call->tensors)
        if ((*tensor)->parameter->is_writable)
            DRIVER_TRY(download_tensor(*tensor));
    return DRIVER_OK;
}

void runner_release(runner_call *call) {
    VECTOR_EACH (tensor, call->tensors) {
        free((*tensor)->start.data);
        free((*tensor)->result.data);
        ctile_free((*tensor)->device.data);
    }
    if (call->kernel)
        ctile_unload(call->kernel);
    *call = (runner_call){0};
}
