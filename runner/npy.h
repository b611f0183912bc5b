// NumPy's .npy files: versions 1.0 to 3.0, in either order and either byte order.
#ifndef RUNNER_NPY_H
#define RUNNER_NPY_H

#include <stdio.h>

#include "runtime/abi.h"
#include "support/arena.h"

enum { NPY_MAX_RANK = 64 };

typedef struct {
    ctile_type type;
    int rank;
    int64_t shape[NPY_MAX_RANK], count;
    void *data; // in C order and this machine's byte order; from malloc
} npy_array;

// NULL on success, else what is wrong with the file. Memory grows with the file, whatever its
// header claims.
const char *npy_read(arena *memory, FILE *file, npy_array *array);
size_t npy_bytes(const npy_array *array);
// The type as which a file holds `type`: f32 where NumPy lacks it.
ctile_type npy_stored_type(ctile_type type);
// Ignores `count` and `data`; the elements follow.
void npy_write_header(FILE *file, const npy_array *array);

#endif
