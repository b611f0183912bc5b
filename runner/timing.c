// Takes the median time of repeated runs.
#include "runner/timing.h"

#include <stdlib.h>

#include "driver/clock.h"
#include "runner/device.h"
#include "runtime/cuda_driver.h"
#include "runtime/device.h"

enum { MIN_RUNS = 3, MAX_RUNS = 101 };

typedef struct {
    CUevent start, stop;
    void *filler; // twice the size of the L2 cache
    size_t filler_bytes;
} gpu_timer;

static driver_status check(CUresult result) {
    return runner_check(ctile_cuda_check(result, "time the kernel"));
}

static driver_status open_timer(gpu_timer *timer) {
    CUdevice device;
    int cache_bytes;
    DRIVER_TRY(check(ctile_cuda.cuCtxGetDevice_v2(&device, NULL)));
    DRIVER_TRY(check(
        ctile_cuda.cuDeviceGetAttribute(&cache_bytes, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, device)));
    timer->filler_bytes = 2 * (size_t)cache_bytes;
    DRIVER_TRY(runner_check(ctile_alloc(&timer->filler, timer->filler_bytes)));
    DRIVER_TRY(check(ctile_cuda.cuEventCreate(&timer->start, CU_EVENT_DEFAULT)));
    return check(ctile_cuda.cuEventCreate(&timer->stop, CU_EVENT_DEFAULT));
}

static void close_timer(const gpu_timer *timer) {
    if (timer->start)
        ctile_cuda.cuEventDestroy(timer->start);
    if (timer->stop)
        ctile_cuda.cuEventDestroy(timer->stop);
    ctile_free(timer->filler);
}

// Filling the cache also keeps the GPU busy while the launch is queued, so host time stays out.
static driver_status time_on_gpu(const runner_call *call, const gpu_timer *timer, double *seconds) {
    float milliseconds;
    DRIVER_TRY(runner_check(ctile_memset(NULL, timer->filler, 0, timer->filler_bytes)));
    DRIVER_TRY(check(ctile_cuda.cuEventRecord(timer->start, NULL)));
    DRIVER_TRY(runner_launch(call));
    DRIVER_TRY(check(ctile_cuda.cuEventRecord(timer->stop, NULL)));
    DRIVER_TRY(runner_check(ctile_sync(NULL)));
    DRIVER_TRY(check(ctile_cuda.cuEventElapsedTime(&milliseconds, timer->start, timer->stop)));
    *seconds = milliseconds * 1e-3;
    return DRIVER_OK;
}

static driver_status time_by_clock(const runner_call *call, double *seconds) {
    double start = clock_seconds();
    DRIVER_TRY(runner_launch(call));
    *seconds = clock_seconds() - start;
    return DRIVER_OK;
}

static int compare_times(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static driver_status sample(runner_call *call, const gpu_timer *timer, double seconds,
                            timing_result *result) {
    double times[MAX_RUNS] = {0}, deadline = clock_seconds() + seconds;
    int runs = 0;
    for (; runs < MAX_RUNS && (runs < MIN_RUNS || clock_seconds() < deadline); runs++) {
        DRIVER_TRY(runner_upload(call));
        DRIVER_TRY(timer->stop ? time_on_gpu(call, timer, &times[runs])
                               : time_by_clock(call, &times[runs]));
    }
    qsort(times, runs, sizeof *times, compare_times);
    *result = (timing_result){(times[runs / 2] + times[(runs - 1) / 2]) / 2 * 1e6, runs};
    return DRIVER_OK;
}

driver_status timing_measure(runner_call *call, double seconds, timing_result *result) {
    DRIVER_TRY(runner_run(call));
    gpu_timer timer = {0};
    driver_status status = ctile_current_device()->is_simulator ? DRIVER_OK : open_timer(&timer);
    if (!status)
        status = sample(call, &timer, seconds, result);
    close_timer(&timer);
    return status;
}
