// A bounded store of tileiras's results, which any number of builds may share. It only ever saves
// time: an entry that is damaged, or cannot be written, is a miss.
#ifndef DRIVER_CACHE_H
#define DRIVER_CACHE_H

#include <stdint.h>

#include "driver/files.h"

typedef struct {
    uint64_t low, high;
} cache_key;

// The key of `bytes` after all that `earlier` stands for.
cache_key cache_extend_key(cache_key earlier, const void *bytes, size_t size);

bool cache_find(arena *memory, cache_key key, file_bytes *contents);
void cache_store(arena *memory, cache_key key, file_bytes contents);
// Saves a plain file for the user, to be evicted like an entry. Gives its path, or NULL.
const char *cache_keep_reproducer(arena *memory, file_bytes bytecode);

#endif
