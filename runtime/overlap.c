// Two elements meet when a sum of strides, each taken a bounded number of times, equals a distance.
// This solves that equation: at once for nested layouts, and by a short search for interleaved
// ones.
#include "runtime/overlap.h"

#include <stdlib.h>

enum { MAX_TERMS = 2 * CTILE_MAX_RANK + 1, MAX_WORK = 1 << 14 };

// Any of 0, stride, ..., most * stride.
typedef struct {
    int64_t stride, most;
} term;

typedef struct {
    term terms[MAX_TERMS]; // smallest stride first
    int count, work;
    int64_t distance;
} equation;

// Adds `stride` taken from `least` to `most` times.
static void add_term(equation *sum, int64_t stride, int64_t least, int64_t most) {
    sum->distance -= stride * (stride < 0 ? most : least);
    if (stride == 0 || least == most)
        return;
    term added = {llabs(stride), most - least};
    int position = sum->count++;
    for (; position > 0 && sum->terms[position - 1].stride > added.stride; position--)
        sum->terms[position] = sum->terms[position - 1];
    sum->terms[position] = added;
}

// A term absorbs a larger one whose gaps it fills, so that a dense run becomes one term.
static void merge_terms(equation *sum) {
    int kept = 0;
    for (int i = 0; i < sum->count; i++) {
        term next = sum->terms[i], *last = &sum->terms[kept ? kept - 1 : 0];
        if (kept && next.stride <= (last->most + 1) * last->stride &&
            next.stride % last->stride == 0)
            last->most += next.most * (next.stride / last->stride);
        else
            sum->terms[kept++] = next;
    }
    sum->count = kept;
}

static int64_t common_divisor(int64_t a, int64_t b) {
    return b ? common_divisor(b, a % b) : a;
}

// The largest sum of the first `count` terms.
static int64_t reach(const equation *sum, int count) {
    int64_t total = 0;
    for (int i = 0; i < count; i++)
        total += sum->terms[i].stride * sum->terms[i].most;
    return total;
}

// The large terms move in multiples of their common divisor, and the small ones must make the rest.
static bool has_reachable_remainder(const equation *sum, int count, int64_t distance) {
    int64_t divisor = 0;
    while (count-- > 0) {
        divisor = common_divisor(sum->terms[count].stride, divisor);
        if (distance % divisor > reach(sum, count))
            return false;
    }
    return true;
}

static ctile_overlap search(equation *sum, int count, int64_t distance) {
    if (distance < 0 || distance > reach(sum, count) ||
        !has_reachable_remainder(sum, count, distance))
        return CTILE_DISJOINT;
    if (count <= 1)
        return CTILE_OVERLAPPING;
    term largest = sum->terms[count - 1];
    int64_t times = distance / largest.stride, rest = reach(sum, count - 1);
    for (times = times < largest.most ? times : largest.most;
         times >= 0 && distance - times * largest.stride <= rest; times--) {
        if (++sum->work > MAX_WORK)
            return CTILE_TANGLED;
        ctile_overlap found = search(sum, count - 1, distance - times * largest.stride);
        if (found)
            return found;
    }
    return CTILE_DISJOINT;
}

static ctile_overlap solve(equation *sum) {
    merge_terms(sum);
    return search(sum, sum->count, sum->distance);
}

ctile_overlap ctile_regions_overlap(const ctile_region *a, const ctile_region *b) {
    equation sum = {.distance = (int64_t)((uintptr_t)b->base - (uintptr_t)a->base)};
    for (int axis = 0; axis < a->rank; axis++)
        add_term(&sum, a->strides[axis] * a->element_bytes, 0, a->shape[axis] - 1);
    for (int axis = 0; axis < b->rank; axis++)
        add_term(&sum, -b->strides[axis] * b->element_bytes, 0, b->shape[axis] - 1);
    add_term(&sum, 1, 1 - b->element_bytes, a->element_bytes - 1);
    return solve(&sum);
}

ctile_overlap ctile_region_overlaps_itself(const ctile_region *region) {
    // Two distinct indices differ on some first axis, and may differ either way on later ones.
    for (int first = 0; first < region->rank; first++) {
        if (region->shape[first] == 1)
            continue;
        equation sum = {0};
        for (int axis = first; axis < region->rank; axis++) {
            int64_t last = region->shape[axis] - 1;
            add_term(&sum, region->strides[axis], axis == first ? 1 : -last, last);
        }
        ctile_overlap found = solve(&sum);
        if (found)
            return found;
    }
    return CTILE_DISJOINT;
}
