// The mock driver. It keeps the real one's rules on contexts and captures.
#include "mock_cuda.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct CUkern_st {
    const void *image;
    const char *symbol;
};

mock_state mock = {
    .device_count = 1, .architectures = {90, 90, 90, 90}, .primary = {{0}, {1}, {2}, {3}}};

static thread_local struct {
    CUcontext context;
    CUstreamCaptureMode mode;
    int calls, launches;
    mock_launch last;
} thread __attribute__((tls_model("initial-exec")));

int mock_call_count(void) {
    return thread.calls;
}

int mock_launch_count(void) {
    return thread.launches;
}

const mock_launch *mock_last_launch(void) {
    return &thread.last;
}

static CUresult done(CUresult result) {
    thread.calls++;
    return result;
}

static bool is_created(CUstream stream) {
    return stream && stream != CU_STREAM_LEGACY && stream != CU_STREAM_PER_THREAD;
}

static CUcontext context_of(CUstream stream) {
    return is_created(stream) ? stream->context : thread.context;
}

static CUresult in_context(CUcontext context, CUresult result) {
    return done(context ? result : CUDA_ERROR_INVALID_CONTEXT);
}

static CUresult unsafe(CUresult result) {
    bool is_forbidden = mock.forbids_unsafe_calls && thread.mode != CU_STREAM_CAPTURE_MODE_RELAXED;
    return is_forbidden ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED : result;
}

// A test of a tool cannot reach `mock`, so it names a fault in MOCK_FAULT.
static bool has_fault(const char *name) {
    const char *fault = getenv("MOCK_FAULT");
    return fault && strcmp(fault, name) == 0;
}

CUresult cuInit(unsigned flags) {
    if (has_fault("old"))
        mock.architectures[0] = 75;
    if (has_fault("full"))
        mock.allocate_result = CUDA_ERROR_OUT_OF_MEMORY;
    return done(flags ? CUDA_ERROR_INVALID_VALUE : mock.init_result);
}

CUresult cuGetErrorName(CUresult error, const char **name) {
    *name = error == CUDA_ERROR_ASSERT ? "CUDA_ERROR_ASSERT" : "CUDA_ERROR_MOCK";
    return done(CUDA_SUCCESS);
}

CUresult cuGetErrorString(CUresult error, const char **text) {
    *text = error == CUDA_ERROR_ASSERT ? "device-side assert triggered" : "mock failure";
    return done(CUDA_SUCCESS);
}

CUresult cuDeviceGetCount(int *count) {
    *count = mock.device_count;
    return done(CUDA_SUCCESS);
}

// A handle is not an ordinal, so that mixing them up shows.
CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    *device = 100 + ordinal;
    return done(CUDA_SUCCESS);
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    int architecture = mock.architectures[device - 100];
    *value = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR   ? architecture / 10
             : attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR ? architecture % 10
                                                                         : device;
    return done(CUDA_SUCCESS);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    *context = &mock.primary[device - 100];
    return done(CUDA_SUCCESS);
}

CUresult cuCtxGetCurrent(CUcontext *context) {
    *context = thread.context;
    return done(CUDA_SUCCESS);
}

CUresult cuCtxSetCurrent(CUcontext context) {
    thread.context = context;
    return done(CUDA_SUCCESS);
}

CUresult cuCtxGetDevice_v2(CUdevice *device, CUcontext context) {
    context = context ? context : thread.context;
    *device = context ? 100 + context->ordinal : -1;
    return in_context(context, CUDA_SUCCESS);
}

CUresult cuCtxGetDevice(CUdevice *device) {
    return cuCtxGetDevice_v2(device, NULL);
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *context) {
    *context = context_of(stream);
    return in_context(*context, CUDA_SUCCESS);
}

CUresult cuStreamSynchronize(CUstream stream) {
    mock.syncs++;
    return in_context(context_of(stream), mock.sync_result);
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status) {
    *status = is_created(stream) && stream->is_capturing ? CU_STREAM_CAPTURE_STATUS_ACTIVE
                                                         : CU_STREAM_CAPTURE_STATUS_NONE;
    return in_context(context_of(stream), CUDA_SUCCESS);
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
    CUstreamCaptureMode old = thread.mode;
    thread.mode = *mode;
    *mode = old;
    return done(CUDA_SUCCESS);
}

#pragma GCC diagnostic ignored "-Wunused-parameter"

CUresult cuLibraryLoadData(CUlibrary *library, const void *image, CUjit_option *jit_options,
                           void **jit_values, unsigned jit_count, CUlibraryOption *options,
                           void **values, unsigned count) {
    mock.loads++;
    *library = (CUlibrary)image;
    return done(unsafe(mock.load_result));
}

CUresult cuLibraryLoadFromFile(CUlibrary *library, const char *path, CUjit_option *jit_options,
                               void **jit_values, unsigned jit_count, CUlibraryOption *options,
                               void **values, unsigned count) {
    return cuLibraryLoadData(library, path, NULL, NULL, 0, NULL, NULL, 0);
}

CUresult cuKernelGetFunction(CUfunction *function, CUkernel kernel) {
    *function = (CUfunction)kernel;
    return in_context(thread.context, CUDA_SUCCESS);
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
    static struct CUstream_st only;
    only.context = thread.context;
    *stream = &only;
    return in_context(thread.context, CUDA_SUCCESS);
}

CUresult cuLibraryGetKernel(CUkernel *kernel, CUlibrary library, const char *symbol) {
    static struct CUkern_st kernels[256];
    static _Atomic int count;
    *kernel = &kernels[count++];
    **kernel = (struct CUkern_st){library, symbol};
    return done(CUDA_SUCCESS);
}

CUresult cuLibraryUnload(CUlibrary library) {
    return done(CUDA_SUCCESS);
}

CUresult cuLaunchKernel(CUfunction function, unsigned x, unsigned y, unsigned z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned shared, CUstream stream,
                        void **arguments, void **extra) {
    CUkernel kernel = (CUkernel)function;
    CUcontext context = context_of(stream);
    if (!x || !y || !z || x >> 24 || y >> 16 || z >> 16 || block_x * block_y * block_z != 1)
        return done(CUDA_ERROR_INVALID_VALUE);
    if (context && !mock.launch_result) {
        if (has_fault("assert"))
            mock.sync_result = CUDA_ERROR_ASSERT;
        thread.launches++;
        thread.last = (mock_launch){kernel->symbol,   kernel->image, stream,
                                    context->ordinal, {x, y, z},     *(uintptr_t *)arguments[0]};
    }
    return in_context(context, mock.launch_result);
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
    CUresult result = in_context(thread.context, bytes ? mock.allocate_result : 1);
    if (!result)
        *address = (uintptr_t)aligned_alloc(256, (bytes + 255) / 256 * 256);
    return result;
}

CUresult cuMemFree(CUdeviceptr address) {
    free((void *)address);
    return in_context(thread.context, CUDA_SUCCESS);
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t bytes) {
    memcpy((void *)to, from, bytes);
    return in_context(thread.context, mock.sync_result);
}

CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t bytes) {
    return cuMemcpyHtoD((uintptr_t)to, (void *)from, bytes);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char byte, size_t bytes, CUstream stream) {
    memset((void *)to, byte, bytes);
    return in_context(context_of(stream), CUDA_SUCCESS);
}

CUresult cuMemAllocAsync(CUdeviceptr *address, size_t bytes, CUstream stream) {
    CUresult result = in_context(context_of(stream), unsafe(mock.allocate_result));
    if (!result) {
        mock.pool_allocations++;
        *address = (uintptr_t)aligned_alloc(256, bytes);
    }
    return result;
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
    free((void *)address);
    mock.pool_frees += !unsafe(CUDA_SUCCESS);
    return in_context(context_of(stream), unsafe(CUDA_SUCCESS));
}

CUresult cuDeviceGetMemPool(CUmemoryPool *pool, CUdevice device) {
    *pool = (CUmemoryPool)&mock.primary[device - 100];
    return done(CUDA_SUCCESS);
}

CUresult cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value) {
    *(cuuint64_t *)value =
        attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD ? mock.pool_threshold : mock.pool_bytes;
    return done(CUDA_SUCCESS);
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value) {
    mock.pool_threshold = *(cuuint64_t *)value;
    return done(CUDA_SUCCESS);
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
    *event = malloc(1);
    return in_context(thread.context, CUDA_SUCCESS);
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
    return in_context(context_of(stream), CUDA_SUCCESS);
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent stop) {
    *milliseconds = 0.25F;
    return done(CUDA_SUCCESS);
}

CUresult cuEventDestroy(CUevent event) {
    free(event);
    return done(CUDA_SUCCESS);
}
