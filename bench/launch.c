// The host's time for one launch through a stub, beside a bare cuLaunchKernel of its general
// variant. Batches are short enough never to fill the driver's queue, and the ways of launching
// take turns.
#include <cuda.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "launch.h"

enum { BATCH = 200, ROUNDS = 301, LENGTH = 1024 };

#define DRIVER(name) ((typeof(name) *)dlsym(driver, #name))

static typeof(cuLaunchKernel) *launch_kernel;
static typeof(cuCtxGetCurrent) *thread_context;
static typeof(cuStreamGetCtx) *stream_context;
static typeof(cuCtxGetDevice) *context_device;
static CUkernel kernel;
static CUfunction function;
static CUstream stream;
static float *c, *a, *b;
static int64_t shape[] = {LENGTH}, strides[] = {1};
static DLTensor tensors[3];

static void check(int status, const char *what) {
    if (status) {
        fprintf(stderr, "%s gave %d. %s\n", what, status, ctile_last_error());
        exit(1);
    }
}

// The general variant's parameters: pointers, the extent, strides and the SM count.
static int launch_bare(CUfunction handle) {
    int32_t length = LENGTH, sm_count = 1;
    void *arguments[] = {&c, &a, &b, &length, strides, strides, strides, &sm_count};
    return launch_kernel(handle, 1, 1, 1, 1, 1, 1, 0, stream, arguments, NULL);
}

static int bare_kernel(void) {
    return launch_bare((CUfunction)kernel);
}

static int bare_function(void) {
    return launch_bare(function);
}

// What libctile asks the driver as well when several GPUs are visible.
static int find_device(void) {
    CUcontext context;
    CUdevice device;
    return thread_context(&context) || stream_context(stream, &context) || context_device(&device);
}

static int dense(void) {
    return add_launch(stream, c, a, b, LENGTH);
}

static int ragged(void) {
    return add_launch(stream, c + 1, a + 2, b + 3, LENGTH - 3);
}

static int dlpack(void) {
    return add_launch_dl(stream, &tensors[0], &tensors[1], &tensors[2]);
}

static double microseconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

static double time_batch(int (*launch)(void), const char *label) {
    double start = microseconds();
    for (int i = 0; i < BATCH; i++)
        check(launch(), label);
    double time = (microseconds() - start) / BATCH;
    check(ctile_sync(stream), label);
    return time;
}

static int compare(const void *first, const void *second) {
    double x = *(const double *)first, y = *(const double *)second;
    return (x > y) - (x < y);
}

static void prepare(const char *cubin) {
    float **pointers[] = {&c, &a, &b};
    for (int i = 0; i < 3; i++) {
        check(ctile_alloc((void **)pointers[i], LENGTH * sizeof(float)), "ctile_alloc");
        tensors[i] =
            (DLTensor){*pointers[i], {kDLCUDA, 0}, 1, {kDLFloat, 32, 1}, shape, strides, 0};
    }
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    check(!driver, "dlopen");
    CUlibrary library;
    check(DRIVER(cuStreamCreate)(&stream, CU_STREAM_NON_BLOCKING), "cuStreamCreate");
    check(DRIVER(cuLibraryLoadFromFile)(&library, cubin, NULL, NULL, 0, NULL, NULL, 0), cubin);
    check(DRIVER(cuLibraryGetKernel)(&kernel, library, "add"), "cuLibraryGetKernel");
    check(DRIVER(cuKernelGetFunction)(&function, kernel), "cuKernelGetFunction");
    launch_kernel = DRIVER(cuLaunchKernel);
    thread_context = DRIVER(cuCtxGetCurrent);
    stream_context = DRIVER(cuStreamGetCtx);
    context_device = DRIVER(cuCtxGetDevice);
}

int main(int count, char **words) {
    static struct {
        const char *label;
        int (*launch)(void);
        double times[ROUNDS];
    } ways[] = {{.label = "cuLaunchKernel of a CUfunction", bare_function},
                {.label = "cuLaunchKernel of a CUkernel", bare_kernel},
                {.label = "add_launch", dense},
                {.label = "add_launch, ragged and misaligned", ragged},
                {.label = "add_launch_dl", dlpack},
                {.label = "finding the device, with several GPUs", find_device}};
    size_t way_count = sizeof ways / sizeof *ways;
    if (count != 2) {
        fprintf(stderr, "usage: %s launch.cubin\n", words[0]);
        return 2;
    }
    prepare(words[1]);
    for (int round = 0; round < ROUNDS; round++)
        for (size_t i = 0; i < way_count; i++)
            ways[i].times[round] = time_batch(ways[i].launch, ways[i].label);
    for (size_t i = 0; i < way_count; i++) {
        qsort(ways[i].times, ROUNDS, sizeof(double), compare);
        printf("%s: %.3f us\n", ways[i].label, ways[i].times[ROUNDS / 2]);
    }
}
