// Loads the CUDA driver, lists its GPUs, and turns its errors into ours.
#include "runtime/cuda_driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/error.h"

ctile_cuda_driver ctile_cuda;

static char failure[512];

static ctile_status status_of(CUresult result) {
    switch (result) {
    case CUDA_ERROR_OUT_OF_MEMORY: return CTILE_ERROR_MEMORY;
    case CUDA_ERROR_NO_BINARY_FOR_GPU: return CTILE_ERROR_NO_CODE;
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_TENSOR_MEMORY_LEAK:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_LAUNCH_FAILED: return CTILE_ERROR_KERNEL;
    default: return CTILE_ERROR_DEVICE;
    }
}

static void describe(CUresult result, char *text, size_t size) {
    const char *name, *meaning;
    if (ctile_cuda.cuGetErrorName(result, &name) || ctile_cuda.cuGetErrorString(result, &meaning))
        snprintf(text, size, "CUDA error %d", (int)result);
    else
        snprintf(text, size, "%s (%s)", meaning, name);
}

ctile_status ctile_cuda_fail(CUresult result, const char *action) {
    char cause[512];
    describe(result, cause, sizeof cause);
    ctile_status status = status_of(result);
    if (status == CTILE_ERROR_KERNEL)
        return ctile_fail(
            status, "an earlier kernel failed: %s%s", cause,
            result == CUDA_ERROR_LAUNCH_FAILED
                ? "; a failed assert ends this way, and CTILE_DEVICE=sim finds its line"
                : "");
    return ctile_fail(status, "cannot %s: %s", action, cause);
}

// Gives the name of a function that is missing, or NULL.
static const char *find_functions(void *library) {
#define ROW(name) {(void **)&ctile_cuda.name, #name},
#define VERSIONED_ROW(name) ROW(name)
    const struct {
        void **address;
        const char *name;
    } functions[] = {CTILE_CUDA_FUNCTIONS(VERSIONED_ROW)};
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        *functions[i].address = dlsym(library, functions[i].name);
        if (!*functions[i].address)
            return functions[i].name;
    }
    return NULL;
}

static CUresult describe_gpu(int ordinal, ctile_gpu *gpu) {
    static const CUdevice_attribute wanted[] = {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                                                CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
                                                CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT};
    int values[3] = {0};
    CUresult result = ctile_cuda.cuDeviceGet(&gpu->handle, ordinal);
    for (int i = 0; i < 3 && !result; i++)
        result = ctile_cuda.cuDeviceGetAttribute(&values[i], wanted[i], gpu->handle);
    gpu->place = (ctile_place){ordinal, values[0] * 10 + values[1], values[2]};
    return result;
}

static CUresult list_gpus(void) {
    int count = 0;
    CUresult result = ctile_cuda.cuInit(0);
    if (!result)
        result = ctile_cuda.cuDeviceGetCount(&count);
    if (result || !count)
        return result ? result : CUDA_ERROR_NO_DEVICE;
    ctile_cuda.gpus = calloc(count, sizeof *ctile_cuda.gpus);
    if (!ctile_cuda.gpus)
        return CUDA_ERROR_OUT_OF_MEMORY;
    ctile_cuda.gpu_count = count;
    for (int ordinal = 0; ordinal < count && !result; ordinal++)
        result = describe_gpu(ordinal, &ctile_cuda.gpus[ordinal]);
    return result;
}

static void load_driver(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        snprintf(failure, sizeof failure, "cannot load the NVIDIA driver (%s)", dlerror());
        return;
    }
    const char *missing = find_functions(library);
    if (missing) {
        snprintf(failure, sizeof failure,
                 "the NVIDIA driver lacks %s; install version 580 or later", missing);
        return;
    }
    CUresult result = list_gpus();
    if (result)
        describe(result, failure, sizeof failure);
}

bool ctile_cuda_open(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_driver);
    if (*failure)
        ctile_fail(CTILE_ERROR_NO_DEVICE, "no GPU: %s; CTILE_DEVICE=sim runs on the simulator",
                   failure);
    return !*failure;
}
