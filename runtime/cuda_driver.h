// The CUDA driver, loaded with dlopen and called through cuda.h's own declarations.
#ifndef RUNTIME_CUDA_DRIVER_H
#define RUNTIME_CUDA_DRIVER_H

#include <cuda.h>

#include "runtime/abi.h"

// cuda.h's macros turn these into the versioned names that the driver exports.
#define CTILE_CUDA_FUNCTIONS(X)                                                                    \
    X(cuInit)                                                                                      \
    X(cuGetErrorName)                                                                              \
    X(cuGetErrorString)                                                                            \
    X(cuDeviceGetCount)                                                                            \
    X(cuDeviceGet)                                                                                 \
    X(cuDeviceGetAttribute)                                                                        \
    X(cuDevicePrimaryCtxRetain)                                                                    \
    X(cuCtxGetCurrent)                                                                             \
    X(cuCtxSetCurrent)                                                                             \
    X(cuCtxGetDevice_v2)                                                                           \
    X(cuStreamGetCtx)                                                                              \
    X(cuStreamSynchronize)                                                                         \
    X(cuStreamIsCapturing)                                                                         \
    X(cuThreadExchangeStreamCaptureMode)                                                           \
    X(cuLibraryLoadData)                                                                           \
    X(cuLibraryGetKernel)                                                                          \
    X(cuLibraryUnload)                                                                             \
    X(cuLaunchKernel)                                                                              \
    X(cuMemAlloc)                                                                                  \
    X(cuMemFree)                                                                                   \
    X(cuMemcpyHtoD)                                                                                \
    X(cuMemcpyDtoH)                                                                                \
    X(cuMemsetD8Async)                                                                             \
    X(cuMemAllocAsync)                                                                             \
    X(cuMemFreeAsync)                                                                              \
    X(cuDeviceGetMemPool)                                                                          \
    X(cuMemPoolGetAttribute)                                                                       \
    X(cuMemPoolSetAttribute)                                                                       \
    X(cuEventCreate)                                                                               \
    X(cuEventRecord)                                                                               \
    X(cuEventElapsedTime)                                                                          \
    X(cuEventDestroy)

typedef struct {
    CUdevice handle;
    ctile_place place;
    _Atomic size_t kept_bytes; // what its pool is known to keep across a synchronisation
} ctile_gpu;

typedef struct {
#define CTILE_CUDA_MEMBER(name) typeof(name) *(name);
    CTILE_CUDA_FUNCTIONS(CTILE_CUDA_MEMBER)
#undef CTILE_CUDA_MEMBER
    ctile_gpu *gpus; // by ordinal
    int gpu_count;
} ctile_cuda_driver;

// Valid once ctile_cuda_open has succeeded.
extern ctile_cuda_driver ctile_cuda;

// False, with the thread's error set, if there is no driver or no GPU.
bool ctile_cuda_open(void);
// Sets the thread's error to what a driver call, made in order to `action`, reported.
[[gnu::cold]]
ctile_status ctile_cuda_fail(CUresult result, const char *action);

static inline ctile_status ctile_cuda_check(CUresult result, const char *action) {
    return result == CUDA_SUCCESS ? CTILE_OK : ctile_cuda_fail(result, action);
}

// While any thread captures a graph, the driver by default forbids loading and allocating, and
// spoils the capture. Between these two calls it allows them.
static inline CUstreamCaptureMode ctile_cuda_relax_capture(void) {
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    ctile_cuda.cuThreadExchangeStreamCaptureMode(&mode);
    return mode;
}

static inline void ctile_cuda_restore_capture(CUstreamCaptureMode mode) {
    ctile_cuda.cuThreadExchangeStreamCaptureMode(&mode);
}

// As ctile_device's members.
void *ctile_cuda_take_scratch(ctile_stream stream, int ordinal, size_t bytes, bool *is_owed);
void ctile_cuda_return_scratch(ctile_stream stream, void *pointer);

#endif
