// Arenas as chains of chunks that double in size.
#include "support/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <sanitizer/asan_interface.h>

enum { ALIGNMENT = 16, FIRST_CHUNK_BYTES = 16384, LARGEST_CHUNK_BYTES = 1 << 20 };

typedef struct chunk {
    struct chunk *previous;
    _Alignas(ALIGNMENT) char data[];
} chunk;

struct arena {
    chunk *chunks;
    char *free_space;
    size_t free_bytes, chunk_bytes;
    arena *first_child, *next_sibling, **link;
};

_Thread_local jmp_buf *arena_escape;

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
    memory->chunk_bytes = FIRST_CHUNK_BYTES;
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

static char *add_chunk(arena *memory, size_t bytes) {
    chunk *fresh = checked(malloc(sizeof *fresh + bytes));
    fresh->previous = memory->chunks;
    memory->chunks = fresh;
    ASAN_POISON_MEMORY_REGION(fresh->data, bytes);
    return fresh->data;
}

static char *take(arena *memory, size_t bytes) {
    if (bytes > memory->chunk_bytes / 2)
        return add_chunk(memory, bytes);
    if (bytes > memory->free_bytes) {
        memory->free_bytes = memory->chunk_bytes;
        memory->free_space = add_chunk(memory, memory->chunk_bytes);
        if (memory->chunk_bytes < LARGEST_CHUNK_BYTES)
            memory->chunk_bytes *= 2;
    }
    memory->free_bytes -= bytes;
    memory->free_space += bytes;
    return memory->free_space - bytes;
}

void *arena_allocate(arena *memory, size_t bytes) {
    char *data = take(memory, (bytes + ALIGNMENT) / ALIGNMENT * ALIGNMENT);
    ASAN_UNPOISON_MEMORY_REGION(data, bytes);
    return memset(data, 0, bytes);
}

void *arena_copy(arena *memory, const void *data, size_t bytes) {
    void *copy = arena_allocate(memory, bytes + 1);
    return bytes ? memcpy(copy, data, bytes) : copy;
}

char *arena_vformat(arena *memory, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t bytes = (size_t)vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);
    char *text = arena_allocate(memory, bytes);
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
