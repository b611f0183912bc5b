// Sets of accesses, as sorted ranges of keys. A long function's are trees over its ops, so that a
// set shares most of the one that it grew from.
#include "sim/order.h"

#include "sim/ops.h"

// Past this many ranges for one op, the oldest gap closes. That bounds time and memory; it can hide
// a race, and cannot invent one.
enum { MOST_RANGES = 32 };
enum { LEAF_OP_BITS = 9 };

typedef struct {
    uint64_t first, last;
} range;

struct sim_order {
    sim_order *halves[2]; // of the ops, unless the height is 0
    int height;
    int64_t count;
    range ranges[];
};

static int half_of(uint64_t key, int height) {
    return sim_key_op(key) >> (LEAF_OP_BITS + height - 1) & 1;
}

bool sim_order_contains(const sim_order *order, uint64_t key) {
    while (order && order->height)
        order = order->halves[half_of(key, order->height)];
    for (int64_t low = 0, high = order ? order->count : 0; low < high;) {
        int64_t middle = (low + high) / 2;
        if (key < order->ranges[middle].first)
            high = middle;
        else if (key > order->ranges[middle].last)
            low = middle + 1;
        else
            return true;
    }
    return false;
}

static void append(sim_order *order, range next) {
    range *end = order->ranges + order->count;
    if (order->count && next.first <= end[-1].last + 1) {
        if (next.last > end[-1].last)
            end[-1].last = next.last;
        return;
    }
    if (order->count >= MOST_RANGES &&
        sim_key_op(end[-MOST_RANGES].first) == sim_key_op(next.first)) {
        range *oldest = end - MOST_RANGES;
        oldest[1].first = oldest->first;
        memmove(oldest, oldest + 1, (MOST_RANGES - 1) * sizeof *oldest);
        order->count--;
    }
    order->ranges[order->count++] = next;
}

static void add_ranges(sim_machine *machine, sim_order **order, const range *added, int64_t count) {
    sim_order *old = *order;
    int64_t old_count = old ? old->count : 0;
    sim_order *merged = sim_allocate(machine, sizeof *merged + (old_count + count) * sizeof *added);
    *merged = (sim_order){0};
    for (int64_t i = 0, j = 0; i < old_count || j < count;) {
        bool old_is_next = j == count || (i < old_count && old->ranges[i].first < added[j].first);
        append(merged, old_is_next ? old->ranges[i++] : added[j++]);
    }
    sim_release(machine, old);
    *order = merged;
}

// Replaces a reference to a tree with one to a copy of its root, whose halves may then be replaced.
static sim_order **open_halves(sim_machine *machine, sim_order **order, int height) {
    sim_order *old = *order, *copy = *order = sim_allocate_holder(machine, sizeof *copy, 2);
    *copy = (sim_order){.height = height};
    for (int i = 0; i < 2 && old; i++)
        copy->halves[i] = sim_retain(old->halves[i]);
    sim_release(machine, old);
    return copy->halves;
}

void sim_order_merge(sim_machine *machine, sim_order **order, sim_order *other) {
    if (!other || other == *order)
        return;
    if (!*order) {
        *order = sim_retain(other);
    } else if (!other->height) {
        add_ranges(machine, order, other->ranges, other->count);
    } else {
        sim_order **halves = open_halves(machine, order, other->height);
        for (int i = 0; i < 2; i++)
            sim_order_merge(machine, &halves[i], other->halves[i]);
    }
}

void sim_order_add(sim_machine *machine, sim_order **order, uint64_t key) {
    int height = 0;
    while (machine->program->function->op_count >> (LEAF_OP_BITS + height))
        height++;
    for (; height; height--)
        order = &open_halves(machine, order, height)[half_of(key, height)];
    add_ranges(machine, order, &(range){key, key}, 1);
}

// make_token joins none, and a fence passes its token on.
void sim_run_join_tokens(sim_machine *machine, const ir_op *op) {
    sim_order *joined = NULL;
    for (int i = 0; i < op->operands.count; i++)
        if (ir_operand(op, i))
            sim_order_merge(machine, &joined, sim_operand(machine, op, i)->data);
    sim_define(machine, ir_result(op), (sim_value){.data = joined});
}
