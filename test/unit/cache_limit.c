// The cache keeps to its limit by dropping the entries used longest ago, and only its own files.
#include <assert.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/cache.h"
#include "driver/process.h"

enum { ENTRY_BYTES = 20000 }; // three fit in a shard of a 1 MiB cache

// Keys whose high half is zero share the shard "0".
static void store(arena *memory, uint64_t number, time_t used) {
    static const char contents[ENTRY_BYTES];
    cache_store(memory, (cache_key){number, 0}, (file_bytes){contents, sizeof contents});
    char *path = arena_format(memory, "%s/0/%032x", getenv("CTILE_CACHE"), (unsigned)number);
    assert(utimensat(AT_FDCWD, path, (struct timespec[]){{used, 0}, {used, 0}}, 0) == 0);
}

static bool has(arena *memory, uint64_t number) {
    file_bytes found;
    return cache_find(memory, (cache_key){number, 0}, &found) && found.size == ENTRY_BYTES;
}

int main(void) {
    arena *memory = arena_create(NULL);
    workspace space;
    assert(workspace_open(memory, false, &space) == DRIVER_OK);
    setenv("CTILE_CACHE", space.folder, true);
    setenv("CTILE_CACHE_MB", "1", true);

    store(memory, 1, 1000);
    const char *notes = arena_format(memory, "%s/0/notes.txt", space.folder);
    assert(file_write(notes, (file_bytes){arena_allocate(memory, 1 << 20), 1 << 20}));
    store(memory, 2, 2000);
    store(memory, 3, 3000);
    assert(has(memory, 1));
    store(memory, 4, 4000);
    assert(has(memory, 1) && !has(memory, 2) && has(memory, 3) && has(memory, 4));
    assert(access(notes, F_OK) == 0);

    workspace_close(&space);
    arena_destroy(memory);
}
