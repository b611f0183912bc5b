// Growable arrays in an arena. A zeroed vector is empty.
#ifndef SUPPORT_VECTOR_H
#define SUPPORT_VECTOR_H

#include <string.h>

#include "support/arena.h"

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

#define VECTOR(type)                                                                               \
    struct {                                                                                       \
        type *items;                                                                               \
        int count, capacity;                                                                       \
    }

#define VECTOR_PUSH(memory, vector, ...)                                                           \
    do {                                                                                           \
        __typeof__(*(vector)->items) pushed = __VA_ARGS__;                                         \
        (vector)->items = vector_grow(memory, (vector)->items, (vector)->count,                    \
                                      &(vector)->capacity, sizeof(__typeof__(pushed)));            \
        (vector)->items[(vector)->count++] = pushed;                                               \
    } while (0)

// Runs the body with `item` pointing at each element in turn.
#define VECTOR_EACH(item, vector)                                                                  \
    for (__typeof__(*(vector).items) *item = (vector).items;                                       \
         item && item < (vector).items + (vector).count; item++)

static inline void *vector_grow(arena *memory, void *items, int count, int *capacity, size_t size) {
    if (count < *capacity)
        return items;
    *capacity = count ? count * 2 : 2;
    void *larger = arena_allocate(memory, (size_t)*capacity * size);
    return count ? memcpy(larger, items, (size_t)count * size) : larger;
}

#endif
