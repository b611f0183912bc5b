// Arenas as chains of chunks. Small arenas all use one size, so that malloc recycles them whole.
#include "support/arena.h"

#include <stdio.h>
#include <stdlib.h>

enum { SMALL_CHUNK_BYTES = 8192, GROWTH_DIVISOR = 32 };

typedef struct arena_chunk {
    struct arena_chunk *previous;
    alignas(ARENA_ALIGNMENT) char data[];
} chunk;

thread_local jmp_buf *arena_escape;

static void *checked(void *allocation) {
    if (!allocation && arena_escape)
        longjmp(*arena_escape, 1); // NOLINT(cert-err52-cpp): C has no other way out
    if (!allocation) {
        fputs("ctile: out of memory\n", stderr);
        exit(3);
    }
    return allocation;
}

arena *arena_create(arena *parent) {
    arena *memory = checked(calloc(1, sizeof *memory));
    if (parent) {
        memory->link = &parent->first_child;
        memory->next_sibling = parent->first_child;
        if (memory->next_sibling)
            memory->next_sibling->link = &memory->next_sibling;
        parent->first_child = memory;
    }
    return memory;
}

void arena_destroy(arena *memory) {
    for (arena *child = memory->first_child, *next; child; child = next) {
        next = child->next_sibling;
        arena_destroy(child);
    }
    if (memory->link)
        *memory->link = memory->next_sibling;
    if (memory->next_sibling)
        memory->next_sibling->link = memory->link;
    for (chunk *current = memory->chunks, *previous; current; current = previous) {
        previous = current->previous;
        free(current);
    }
    free(memory);
}

char *arena_take_from_new_chunk(arena *memory, size_t bytes) {
    size_t size = memory->held_bytes / GROWTH_DIVISOR;
    size = size < SMALL_CHUNK_BYTES ? SMALL_CHUNK_BYTES : size;
    bool stands_alone = bytes > size / 2;
    size = stands_alone ? bytes : size;
    chunk *fresh = checked(malloc(sizeof *fresh + size));
    fresh->previous = memory->chunks;
    memory->chunks = fresh;
    memory->held_bytes += size;
    ASAN_POISON_MEMORY_REGION(fresh->data, size);
    if (!stands_alone) {
        memory->free_space = fresh->data + bytes;
        memory->free_bytes = size - bytes;
    }
    return fresh->data;
}

void *arena_enlarge(arena *memory, const void *data, size_t kept, size_t bytes) {
    void *larger = arena_reserve(memory, bytes);
    return kept ? memcpy(larger, data, kept) : larger;
}

void *arena_copy(arena *memory, const void *data, size_t bytes) {
    char *copy = arena_enlarge(memory, data, bytes, bytes + 1);
    copy[bytes] = 0;
    return copy;
}

char *arena_vformat(arena *memory, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t bytes = (size_t)vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);
    char *text = arena_reserve(memory, bytes);
    vsnprintf(text, bytes, format, arguments);
    return text;
}

char *arena_format(arena *memory, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vformat(memory, format, arguments);
    va_end(arguments);
    return text;
}
