// The overlap solver agrees with brute force on small layouts, and settles large ordinary ones.
#undef NDEBUG
#include "runtime/overlap.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 30000, MEMORY = 8192 };

static int below(int limit) {
    static unsigned short state[3] = {1, 2, 3};
    return (int)(nrand48(state) % limit);
}

static ctile_region random_region(void) {
    ctile_region region = {.element_bytes = 1 << below(4), .rank = 1 + below(4)};
    region.base = (void *)(intptr_t)(MEMORY / 2 + region.element_bytes * (below(33) - 16));
    for (int axis = 0; axis < region.rank; axis++) {
        region.shape[axis] = 1 + below(4);
        region.strides[axis] = below(41) - 20;
    }
    return region;
}

// Marks each byte of the region, and says whether any was marked already.
static bool mark(const ctile_region *region, int axis, intptr_t address, bool *marks) {
    bool met = false;
    if (axis < region->rank) {
        for (int i = 0; i < region->shape[axis]; i++)
            met |= mark(region, axis + 1,
                        address + i * region->strides[axis] * region->element_bytes, marks);
        return met;
    }
    for (int i = 0; i < region->element_bytes; i++) {
        met |= marks[address + i];
        marks[address + i] = true;
    }
    return met;
}

static void agree_with_brute_force(void) {
    int repeats = 0, meetings = 0;
    for (int round = 0; round < ROUNDS; round++) {
        ctile_region a = random_region(), b = random_region();
        bool first[MEMORY] = {false}, second[MEMORY] = {false}, meet = false;
        bool repeat = mark(&a, 0, (intptr_t)a.base, first);
        mark(&b, 0, (intptr_t)b.base, second);
        for (int i = MEMORY / 4; i < 3 * MEMORY / 4; i++)
            meet |= first[i] & second[i];
        assert(ctile_region_overlaps_itself(&a) == (repeat ? CTILE_OVERLAPPING : CTILE_DISJOINT));
        assert(ctile_regions_overlap(&a, &b) == (meet ? CTILE_OVERLAPPING : CTILE_DISJOINT));
        repeats += repeat;
        meetings += meet;
    }
    assert(repeats > ROUNDS / 10 && repeats < ROUNDS * 9 / 10);
    assert(meetings > ROUNDS / 10 && meetings < ROUNDS * 9 / 10);
}

// Two boxes of one large array, stepped, reversed and with their axes shuffled, are disjoint when
// they are apart on some axis.
static void settle_slices_of_one_array(void) {
    for (int round = 0; round < ROUNDS; round++) {
        int rank = 1 + below(4), apart = below(rank), turn = below(rank);
        ctile_region boxes[2] = {{.element_bytes = 4, .rank = rank},
                                 {.element_bytes = 4, .rank = rank}};
        int64_t stride = 1, starts[2] = {0};
        for (int axis = rank; axis-- > 0;) {
            int length = 2 + below(2000), cut = 1 + below(length - 1);
            for (int i = 0; i < 2; i++) {
                int low = axis == apart && i ? cut : 0, high = axis == apart && !i ? cut : length;
                int step = 1 + below(3), sign = below(2) ? 1 : -1, place = (axis + i * turn) % rank;
                low += below(high - low);
                boxes[i].shape[place] = (high - low + step - 1) / step;
                boxes[i].strides[place] = sign * step * stride;
                starts[i] += (sign > 0 ? low : high - 1) * stride;
            }
            stride *= length;
        }
        for (int i = 0; i < 2; i++)
            boxes[i].base = (void *)(intptr_t)(4 * starts[i]);
        assert(ctile_regions_overlap(&boxes[0], &boxes[1]) == CTILE_DISJOINT);
        assert(ctile_region_overlaps_itself(&boxes[1]) == CTILE_DISJOINT);
    }
}

int main(void) {
    agree_with_brute_force();
    settle_slices_of_one_array();
}
