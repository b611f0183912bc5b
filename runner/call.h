// A kernel with a full set of arguments, made from NAME=VALUE words, ready to run again and again.
// Each step prints its own errors and gives the tool's exit status.
#ifndef RUNNER_CALL_H
#define RUNNER_CALL_H

#include "driver/process.h"
#include "runner/npy.h"

typedef struct {
    const ctile_parameter *parameter;
    const char *text;                // its VALUE, or NULL
    int64_t extents[CTILE_MAX_RANK]; // in values
    npy_array start;                 // as stored, before a run; no data means zeros
    npy_array result;                // no data until runner_download, or if it is read-only
    DLTensor device;
} runner_tensor;

typedef struct {
    const ctile_kernel *kernel; // may be replaced by one with the same signature and shapes
    ctile_value *values;
    VECTOR(runner_tensor *) tensors;
    process_words files; // those that were read
} runner_call;

typedef struct {
    process_words words;
    uint64_t seed;
    bool makes_inputs; // a read-only tensor that is not given is random, and no error
} runner_arguments;

// Reads and makes the tensors on the host. Call runner_release afterwards, whatever the result.
driver_status runner_prepare(arena *memory, const ctile_kernel *kernel,
                             const runner_arguments *arguments, runner_call *call);
// Puts the tensors on the current device: all of them the first time, and later the writable ones.
driver_status runner_upload(runner_call *call);
driver_status runner_launch(const runner_call *call);
// Uploads, launches and waits.
driver_status runner_run(runner_call *call);
// Fetches the result of each writable tensor.
driver_status runner_download(runner_call *call);
// Frees the tensors, and unloads the kernel.
void runner_release(runner_call *call);

// Gives zeroed data to an array that is to hold the tensor of that name.
driver_status runner_allocate(const char *name, npy_array *array);

#endif
