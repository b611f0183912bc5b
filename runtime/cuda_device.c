// The device table for a GPU. Code is loaded as libraries, whose kernels belong to no context, so
// nothing here remembers a context or a stream.
#include <pthread.h>

#include "runtime/cuda_driver.h"
#include "runtime/device.h"
#include "runtime/error.h"

static bool has_own_context(CUstream stream) {
    return stream && stream != CU_STREAM_LEGACY && stream != CU_STREAM_PER_THREAD;
}

// cuStreamGetDevice would take one call, but is not documented as safe during a capture.
static CUresult find_ordinal(CUstream stream, CUcontext context, int *ordinal) {
    CUresult result = has_own_context(stream) ? ctile_cuda.cuStreamGetCtx(stream, &context) : 0;
    CUdevice device;
    if (!result)
        result = ctile_cuda.cuCtxGetDevice_v2(&device, context);
    if (result)
        return result;
    for (*ordinal = 0; *ordinal < ctile_cuda.gpu_count; ++*ordinal)
        if (ctile_cuda.gpus[*ordinal].handle == device)
            return CUDA_SUCCESS;
    return CUDA_ERROR_INVALID_DEVICE;
}

// Finds the stream's GPU. A thread with no context gets that GPU's primary one.
[[gnu::noinline]]
static CUresult enter(CUstream stream, int *ordinal) {
    if (*ordinal < 0 || *ordinal >= ctile_cuda.gpu_count)
        *ordinal = 0;
    CUcontext context;
    CUresult result = ctile_cuda.cuCtxGetCurrent(&context);
    if (!result && ctile_cuda.gpu_count > 1 && (context || has_own_context(stream)))
        result = find_ordinal(stream, context, ordinal);
    if (result || context)
        return result;
    result = ctile_cuda.cuDevicePrimaryCtxRetain(&context, ctile_cuda.gpus[*ordinal].handle);
    return result ? result : ctile_cuda.cuCtxSetCurrent(context);
}

static ctile_status locate(ctile_stream stream, int ordinal, ctile_place *place) {
    CUresult result = enter(stream, &ordinal);
    if (result)
        return ctile_cuda_fail(result, "enter the stream's device");
    *place = ctile_cuda.gpus[ordinal].place;
    return CTILE_OK;
}

static ctile_status load(const void *bytes, size_t size, void **module) {
    (void)size;
    CUlibrary library = NULL;
    enter(NULL, &(int){0});
    CUstreamCaptureMode mode = ctile_cuda_relax_capture();
    CUresult result = ctile_cuda.cuLibraryLoadData(&library, bytes, NULL, NULL, 0, NULL, NULL, 0);
    ctile_cuda_restore_capture(mode);
    *module = library;
    return ctile_cuda_check(result, "load the cubin");
}

static ctile_status find(void *module, const char *symbol, void **function) {
    CUkernel kernel = NULL;
    CUresult result = ctile_cuda.cuLibraryGetKernel(&kernel, module, symbol);
    *function = kernel;
    return ctile_cuda_check(result, "find the kernel in its cubin");
}

static void unload(void *module) {
    ctile_cuda.cuLibraryUnload(module);
}

static inline CUresult launch_once(const ctile_call *call) {
    return ctile_cuda.cuLaunchKernel(call->function, call->grid[0], call->grid[1], call->grid[2], 1,
                                     1, 1, 0, call->stream, call->arguments, NULL);
}

// With one GPU nothing has asked for the thread's context yet, since that would slow every launch.
[[gnu::cold, gnu::noinline]]
static ctile_status recover(const ctile_call *call, CUresult result) {
    CUcontext context;
    if (!ctile_cuda.cuCtxGetCurrent(&context) && !context && !enter(call->stream, &(int){0}))
        result = launch_once(call);
    return result ? ctile_error_prefix(ctile_cuda_fail(result, "launch"), call->kernel) : CTILE_OK;
}

static ctile_status launch(const ctile_call *call) {
    CUresult result = launch_once(call);
    return result ? recover(call, result) : CTILE_OK;
}

static void *take_scratch(ctile_stream stream, int ordinal, size_t bytes, bool *is_owed) {
    return enter(stream, &ordinal) ? NULL
                                   : ctile_cuda_take_scratch(stream, ordinal, bytes, is_owed);
}

static ctile_status allocate(void **pointer, size_t bytes) {
    CUdeviceptr address;
    CUresult result = ctile_cuda.cuMemAlloc(&address, bytes);
    if (result == CUDA_ERROR_OUT_OF_MEMORY)
        return ctile_fail(CTILE_ERROR_MEMORY, "out of device memory for %zu bytes", bytes);
    *pointer = result ? NULL : (void *)(uintptr_t)address;
    return ctile_cuda_check(result, "allocate");
}

static ctile_status release(void *pointer) {
    return ctile_cuda_check(ctile_cuda.cuMemFree((uintptr_t)pointer), "free");
}

// A copy from pageable memory may return before the data lands, and a non-blocking stream would
// not wait for it.
static ctile_status upload(void *device, const void *host, size_t bytes) {
    CUresult result = ctile_cuda.cuMemcpyHtoD((uintptr_t)device, host, bytes);
    return ctile_cuda_check(result ? result : ctile_cuda.cuStreamSynchronize(NULL), "copy");
}

static ctile_status download(void *host, const void *device, size_t bytes) {
    return ctile_cuda_check(ctile_cuda.cuMemcpyDtoH(host, (uintptr_t)device, bytes), "copy");
}

static ctile_status fill(ctile_stream stream, void *pointer, int byte, size_t bytes) {
    return ctile_cuda_check(
        ctile_cuda.cuMemsetD8Async((uintptr_t)pointer, (unsigned char)byte, bytes, stream), "fill");
}

static ctile_status synchronize(ctile_stream stream) {
    return ctile_cuda_check(ctile_cuda.cuStreamSynchronize(stream), "wait for the stream");
}

static ctile_device gpu = {
    .name = "gpu",
    .locate = locate,
    .load = load,
    .find = find,
    .unload = unload,
    .launch = launch,
    .allocate = allocate,
    .release = release,
    .upload = upload,
    .download = download,
    .fill = fill,
    .sync = synchronize,
    .take_scratch = take_scratch,
    .return_scratch = ctile_cuda_return_scratch,
};

static void note_only_place(void) {
    gpu.only_place = ctile_cuda.gpu_count == 1 ? &ctile_cuda.gpus->place : NULL;
}

const ctile_device *ctile_cuda_device(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!ctile_cuda_open())
        return NULL;
    pthread_once(&once, note_only_place);
    return &gpu;
}
