// A hash map from byte strings to pointers, in an arena. A zeroed map is empty.
#ifndef SUPPORT_MAP_H
#define SUPPORT_MAP_H

#include <stdint.h>

#include "support/arena.h"

typedef struct {
    struct map_entry *entries;
    size_t count, capacity;
} map;

// NULL when the key is absent.
void *map_get(const map *table, const void *key, size_t key_bytes);
// Where the key's value is kept: NULL at first. The key is copied. Valid until the next insertion.
void **map_slot(arena *memory, map *table, const void *key, size_t key_bytes);

#endif
