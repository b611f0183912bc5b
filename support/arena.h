// Region allocation: many small objects that die together.
#ifndef SUPPORT_ARENA_H
#define SUPPORT_ARENA_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

typedef struct arena arena;

// Running out of memory jumps here if this is set, and otherwise ends the process.
extern _Thread_local jmp_buf *arena_escape;

// A child dies with its parent, unless it was destroyed earlier. The parent may be NULL.
arena *arena_create(arena *parent);
void arena_destroy(arena *memory);

// Zeroed and 16-byte aligned. Never NULL.
void *arena_allocate(arena *memory, size_t bytes);
// The copy is followed by a zero byte, so it also copies part of a string.
void *arena_copy(arena *memory, const void *data, size_t bytes);
char *arena_format(arena *memory, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *arena_vformat(arena *memory, const char *format, va_list arguments);

#define ARENA_ARRAY(memory, type, count)                                                           \
    ((type *)arena_allocate(memory, sizeof(type) * (size_t)(count)))
#define ARENA_NEW(memory, type) ARENA_ARRAY(memory, type, 1)

#endif
