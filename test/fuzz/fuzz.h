// What the libFuzzer targets share.
#ifndef TEST_FUZZ_FUZZ_H
#define TEST_FUZZ_FUZZ_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
// NOLINTEND(readability-identifier-naming)

// A problem here is ours, and never the input's.
static inline void fuzz_require(const char *step, const char *problem) {
    if (problem) {
        fprintf(stderr, "%s: %s\n", step, problem);
        abort();
    }
}

// The path of a file in memory that holds these bytes until the next call.
static inline const char *fuzz_file(const uint8_t *data, size_t size) {
    static int file;
    static char path[32];
    if (!file)
        snprintf(path, sizeof path, "/proc/self/fd/%d", file = memfd_create("input", 0));
    if (ftruncate(file, 0) || pwrite(file, data, size, 0) != (ssize_t)size)
        fuzz_require(path, "cannot be written");
    return path;
}

#endif
