// Scratch memory on a GPU: from the stream's pool, or under graph capture from a lent workspace.
#include <pthread.h>
#include <stdlib.h>

#include "runtime/cuda_driver.h"
#include "runtime/error.h"

typedef struct workspace {
    struct workspace *next;
    ctile_stream stream;
    pthread_t thread; // tells the per-thread streams apart, which share one handle
    uintptr_t begin, end;
} workspace;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static workspace *workspaces;

// The link that points at the stream's workspace, or the list's last link.
static workspace **find_workspace(ctile_stream stream) {
    workspace **link = &workspaces;
    for (; *link; link = &(*link)->next)
        if ((*link)->stream == stream &&
            (stream != CU_STREAM_PER_THREAD || pthread_equal((*link)->thread, pthread_self())))
            break;
    return link;
}

ctile_status ctile_set_workspace(ctile_stream stream, void *pointer, size_t bytes) {
    workspace *added = NULL;
    if (pointer) {
        added = malloc(sizeof *added);
        if (!added)
            return ctile_fail(CTILE_ERROR_MEMORY, "%s: out of host memory", __func__);
        uintptr_t begin = (uintptr_t)pointer;
        *added = (workspace){.stream = stream, .thread = pthread_self(), .end = begin + bytes};
        added->begin = begin + -begin % CTILE_SCRATCH_ALIGNMENT;
    }
    pthread_mutex_lock(&lock);
    workspace **link = find_workspace(stream), *old = *link, *rest = old ? old->next : NULL;
    if (added)
        added->next = rest;
    *link = added ? added : rest;
    pthread_mutex_unlock(&lock);
    free(old);
    return CTILE_OK;
}

static void *borrow_workspace(ctile_stream stream, size_t bytes) {
    pthread_mutex_lock(&lock);
    const workspace *found = *find_workspace(stream);
    void *pointer = found && found->begin + bytes <= found->end ? (void *)found->begin : NULL;
    pthread_mutex_unlock(&lock);
    return pointer;
}

// By default a pool hands its memory back at every synchronisation, and mapping it again costs more
// than most kernels do. This lets it keep what it holds now, and never lowers the program's
// setting.
static void keep_in_pool(ctile_gpu *gpu, size_t bytes) {
    CUmemoryPool pool;
    cuuint64_t threshold, held;
    pthread_mutex_lock(&lock);
    if (!ctile_cuda.cuDeviceGetMemPool(&pool, gpu->handle) &&
        !ctile_cuda.cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &threshold) &&
        !ctile_cuda.cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, &held) &&
        threshold < held)
        ctile_cuda.cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &held);
    if (gpu->kept_bytes < bytes)
        gpu->kept_bytes = bytes;
    pthread_mutex_unlock(&lock);
}

void *ctile_cuda_take_scratch(ctile_stream stream, int ordinal, size_t bytes, bool *is_owed) {
    CUstreamCaptureStatus capture;
    if (ctile_cuda.cuStreamIsCapturing(stream, &capture))
        return NULL;
    *is_owed = capture == CU_STREAM_CAPTURE_STATUS_NONE;
    if (!*is_owed)
        return borrow_workspace(stream, bytes);
    CUdeviceptr address;
    CUstreamCaptureMode mode = ctile_cuda_relax_capture();
    CUresult result = ctile_cuda.cuMemAllocAsync(&address, bytes, stream);
    if (!result && ctile_cuda.gpus[ordinal].kept_bytes < bytes)
        keep_in_pool(&ctile_cuda.gpus[ordinal], bytes);
    ctile_cuda_restore_capture(mode);
    return result ? NULL : (void *)(uintptr_t)address;
}

void ctile_cuda_return_scratch(ctile_stream stream, void *pointer) {
    CUstreamCaptureMode mode = ctile_cuda_relax_capture();
    ctile_cuda.cuMemFreeAsync((uintptr_t)pointer, stream);
    ctile_cuda_restore_capture(mode);
}
