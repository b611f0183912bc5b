// Region allocation: many small objects that die together.
#ifndef SUPPORT_ARENA_H
#define SUPPORT_ARENA_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <sanitizer/asan_interface.h>

enum { ARENA_ALIGNMENT = 16 };

// A poisoned gap after each object lets ASan see an overrun.
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
enum { ARENA_GAP = 1 };
#else
enum { ARENA_GAP = 0 };
#endif

// The fields are here only so that allocating can be inlined.
typedef struct arena {
    char *free_space;
    size_t free_bytes, held_bytes;
    struct arena_chunk *chunks;
    struct arena *first_child, *next_sibling, **link;
} arena;

// Running out of memory jumps here if this is set, and otherwise ends the process.
extern thread_local jmp_buf *arena_escape;

// A child dies with its parent, unless it was destroyed earlier. The parent may be NULL.
arena *arena_create(arena *parent);
void arena_destroy(arena *memory);

char *arena_take_from_new_chunk(arena *memory, size_t bytes);

// Aligned, and never NULL, but not zeroed.
static inline void *arena_reserve(arena *memory, size_t bytes) {
    size_t taken = (bytes + ARENA_GAP + ARENA_ALIGNMENT - 1) / ARENA_ALIGNMENT * ARENA_ALIGNMENT;
    char *data = memory->free_space;
    if (taken >= memory->free_bytes) {
        data = arena_take_from_new_chunk(memory, taken);
    } else {
        memory->free_space += taken;
        memory->free_bytes -= taken;
    }
    ASAN_UNPOISON_MEMORY_REGION(data, bytes);
    return data;
}

// The same, zeroed.
static inline void *arena_allocate(arena *memory, size_t bytes) {
    return memset(arena_reserve(memory, bytes), 0, bytes);
}

// The copy is followed by a zero byte, so it also copies part of a string.
void *arena_copy(arena *memory, const void *data, size_t bytes);
// A copy of `kept` bytes, at the start of `bytes` that are otherwise not zeroed.
void *arena_enlarge(arena *memory, const void *data, size_t kept, size_t bytes);
[[gnu::format(printf, 2, 3)]]
char *arena_format(arena *memory, const char *format, ...);
char *arena_vformat(arena *memory, const char *format, va_list arguments);

#define ARENA_ARRAY(memory, type, count)                                                           \
    ((type *)arena_allocate(memory, sizeof(type) * (size_t)(count)))
#define ARENA_NEW(memory, type) ARENA_ARRAY(memory, type, 1)

#endif
