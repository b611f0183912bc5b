// Open addressing with linear probing.
#include "support/map.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct map_entry {
    const void *key;
    uint32_t key_bytes, hash;
    void *value;
} map_entry;

static map_entry *find(const map *table, const void *key, size_t key_bytes, uint32_t hash) {
    for (size_t at = hash;; at++) {
        map_entry *entry = &table->entries[at & (table->capacity - 1)];
        if (!entry->key || (entry->hash == hash && entry->key_bytes == key_bytes &&
                            memcmp(entry->key, key, key_bytes) == 0))
            return entry;
    }
}

static void grow(arena *memory, map *table) {
    map old = *table;
    table->capacity = old.capacity ? old.capacity * 4 : 16;
    table->entries = ARENA_ARRAY(memory, map_entry, table->capacity);
    for (size_t i = 0; i < old.capacity; i++) {
        const map_entry *entry = &old.entries[i];
        if (entry->key)
            *find(table, entry->key, entry->key_bytes, entry->hash) = *entry;
    }
}

void *map_get(const map *table, const void *key, size_t key_bytes) {
    if (!table->count)
        return NULL;
    return find(table, key, key_bytes, (uint32_t)XXH3_64bits(key, key_bytes))->value;
}

void **map_slot(arena *memory, map *table, const void *key, size_t key_bytes) {
    if (table->count * 4 >= table->capacity * 3)
        grow(memory, table);
    uint32_t hash = (uint32_t)XXH3_64bits(key, key_bytes);
    map_entry *entry = find(table, key, key_bytes, hash);
    if (!entry->key) {
        *entry = (map_entry){arena_copy(memory, key, key_bytes), (uint32_t)key_bytes, hash, NULL};
        table->count++;
    }
    return &entry->value;
}
