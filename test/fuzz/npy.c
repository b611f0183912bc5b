// Fuzzes the reader of .npy files. An array that it accepts must hold all of its elements.
#include "runner/npy.h"
#include "test/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    arena *memory = arena_create(NULL);
    FILE *file = fopen(fuzz_file(data, size), "rb");
    if (!file)
        abort();
    npy_array array;
    if (!npy_read(memory, file, &array)) {
        npy_write_header(stdout, &array);
        arena_copy(memory, array.data, npy_bytes(&array));
        free(array.data);
    }
    fclose(file);
    arena_destroy(memory);
    return 0;
}
