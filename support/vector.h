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

// Makes room for this many more items.
#define VECTOR_RESERVE(memory, vector, more)                                                       \
    ((vector)->items = vector_reserve(memory, (vector)->items, (vector)->count, more,              \
                                      &(vector)->capacity, sizeof(typeof(*(vector)->items))))

#define VECTOR_PUSH(memory, vector, ...)                                                           \
    do {                                                                                           \
        typeof(*(vector)->items) pushed = __VA_ARGS__;                                             \
        VECTOR_RESERVE(memory, vector, 1);                                                         \
        (vector)->items[(vector)->count++] = pushed;                                               \
    } while (0)

// Runs the body with `item` pointing at each element in turn.
#define VECTOR_EACH(item, vector)                                                                  \
    for (typeof(*(vector).items) *item = (vector).items;                                           \
         item && item < (vector).items + (vector).count; item++)

static inline void *vector_reserve(arena *memory, void *items, int count, int more, int *capacity,
                                   size_t size) {
    if (count + more <= *capacity)
        return items;
    *capacity = count + (more > count ? more + 1 : count);
    return arena_enlarge(memory, items, (size_t)count * size, (size_t)*capacity * size);
}

#endif
