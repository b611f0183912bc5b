// Reads each file given, and writes it again as FILE.rewritten. Writing, reading and writing must
// give the same bytes, also for any damaged copy that still reads.
#include <stdlib.h>

#include "codegen/bytecode/bytecode.h"
#include "driver/files.h"

enum { DAMAGED_COPIES = 300 };

static const char *rewrite(arena *memory, bytecode_bytes *bytes) {
    ir_context context = {.memory = memory};
    bytecode_module module;
    const char *fault = bytecode_read(&context, bytes->data, bytes->size, &module);
    if (!fault)
        *bytes =
            bytecode_write(memory, module.functions.items, module.functions.count, &module.options);
    return fault;
}

static const char *check_stable(arena *memory, bytecode_bytes written) {
    bytecode_bytes again = written;
    const char *fault = rewrite(memory, &again);
    if (!fault && (again.size != written.size || memcmp(again.data, written.data, again.size) != 0))
        return "writing it again gave other bytes";
    return fault;
}

// The copy has its own block of the heap, so that a sanitizer sees any read past its end.
static const char *check_damaged(arena *memory, file_bytes file, unsigned *seed) {
    size_t size = rand_r(seed) % 8 ? file.size : 1 + rand_r(seed) % file.size;
    uint8_t *copy = malloc(size);
    if (!copy)
        return "out of memory";
    memcpy(copy, file.data, size);
    copy[rand_r(seed) % size] += rand_r(seed) % 2 ? 1 : rand_r(seed);
    arena *scratch = arena_create(memory);
    bytecode_bytes bytes = {copy, size};
    const char *fault = rewrite(scratch, &bytes) ? NULL : check_stable(scratch, bytes);
    free(copy);
    if (!fault)
        arena_destroy(scratch);
    return fault;
}

static const char *check_file(arena *memory, const char *path) {
    file_bytes file;
    if (!file_read(memory, path, &file))
        return "cannot read it";
    bytecode_bytes bytes = {file.data, file.size};
    const char *fault = rewrite(memory, &bytes);
    fault = fault ? fault : check_stable(memory, bytes);
    unsigned seed = 1;
    for (int i = 0; i < DAMAGED_COPIES && !fault; i++)
        fault = check_damaged(memory, file, &seed);
    if (!fault && !file_write(arena_format(memory, "%s.rewritten", path),
                              (file_bytes){bytes.data, bytes.size}))
        return "cannot write it";
    return fault;
}

int main(int argc, char **argv) {
    arena *memory = arena_create(NULL);
    const char *fault =
        check_stable(memory, bytecode_write(memory, NULL, 0, &(bytecode_options){0}));
    int failures = fault != NULL;
    for (int i = 1; i < argc; i++) {
        fault = check_file(memory, argv[i]);
        if (fault)
            fprintf(stderr, "%s: %s\n", argv[i], fault);
        failures += fault != NULL;
    }
    arena_destroy(memory);
    return failures != 0;
}
