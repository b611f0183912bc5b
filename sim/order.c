// Sets of accesses, as sorted ranges of keys. A long function's are trees over its ops, so that a
// set shares most of the one that it grew from, and a merge visits only what has changed.
#include "sim/order.h"

#include "sim/ops.h"

// Past this many ranges for one op, the oldest gap closes. That bounds time and memory; it can hide
// a race, and cannot invent one.
enum { MOST_RANGES = 32 };
// The ops of a leaf, and the cached inclusions for each leaf, as powers of two.
enum { LEAF_OP_BITS = 6, INCLUSION_BITS = 4 };

typedef struct {
    uint64_t first, last;
} range;

struct sim_order {
    sim_order *halves[2]; // of the ops, unless the height is 0
    uint64_t serial;      // never used again, unlike its address
    int height, count;
    range ranges[];
};

// That one set holds all of another. A loop merges the same large sets again and again, so the
// machine keeps a cache of these.
typedef struct sim_inclusion {
    uint64_t whole, part;
} inclusion;

static int tree_height(const sim_machine *machine) {
    unsigned last_leaf = machine->program->function->op_count >> LEAF_OP_BITS;
    return last_leaf ? 32 - __builtin_clz(last_leaf) : 0;
}

static inclusion *inclusion_slot(sim_machine *machine, const sim_order *whole,
                                 const sim_order *part) {
    int bits = tree_height(machine) + INCLUSION_BITS;
    if (!machine->inclusions)
        machine->inclusions = sim_allocate_filled(machine, sizeof(inclusion) << bits, 0);
    const uint64_t golden = 0x9e3779b97f4a7c15;
    return &machine->inclusions[(whole->serial * golden ^ part->serial) * golden >> (64 - bits)];
}

static bool is_known_to_hold(sim_machine *machine, const sim_order *whole, const sim_order *part) {
    const inclusion *known = inclusion_slot(machine, whole, part);
    return known->whole == whole->serial && known->part == part->serial;
}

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

static sim_order *new_leaf(sim_machine *machine, const sim_order *old, const range *added,
                           int count) {
    int old_count = old ? old->count : 0;
    sim_order *leaf = sim_allocate(machine, sizeof *leaf + (old_count + count) * sizeof *added);
    *leaf = (sim_order){.serial = ++machine->order_count};
    for (int i = 0, j = 0; i < old_count || j < count;) {
        bool old_is_next = j == count || (i < old_count && old->ranges[i].first < added[j].first);
        append(leaf, old_is_next ? old->ranges[i++] : added[j++]);
    }
    return leaf;
}

// Its halves may be replaced until it is shared.
static sim_order *new_branch(sim_machine *machine, const sim_order *old, int height) {
    sim_order *branch = sim_allocate_holder(machine, sizeof *branch, 2);
    *branch = (sim_order){.serial = ++machine->order_count, .height = height};
    for (int i = 0; i < 2 && old; i++)
        branch->halves[i] = sim_retain(old->halves[i]);
    return branch;
}

static void replace(sim_machine *machine, sim_order **order, sim_order *next) {
    sim_release(machine, *order);
    *order = next;
}

static bool are_alike(const sim_order *a, const sim_order *b) {
    return a->halves[0] == b->halves[0] && a->halves[1] == b->halves[1] && a->count == b->count &&
           memcmp(a->ranges, b->ranges, a->count * sizeof(range)) == 0;
}

// Gives one of the two if it holds the other, so that sets go on sharing their parts.
static sim_order *union_of(sim_machine *machine, sim_order *a, sim_order *b) {
    if (!a || !b || a == b || is_known_to_hold(machine, a, b))
        return sim_retain(a ? a : b);
    if (is_known_to_hold(machine, b, a))
        return sim_retain(b);
    sim_order *both =
        a->height ? new_branch(machine, a, a->height) : new_leaf(machine, a, b->ranges, b->count);
    for (int i = 0; i < 2 && a->height; i++)
        sim_order_merge(machine, &both->halves[i], b->halves[i]);
    sim_order *same = are_alike(both, a) ? a : are_alike(both, b) ? b : NULL;
    if (same)
        replace(machine, &both, sim_retain(same));
    *inclusion_slot(machine, both, a) = (inclusion){both->serial, a->serial};
    *inclusion_slot(machine, both, b) = (inclusion){both->serial, b->serial};
    return both;
}

void sim_order_merge(sim_machine *machine, sim_order **order, sim_order *other) {
    replace(machine, order, union_of(machine, *order, other));
}

void sim_order_add(sim_machine *machine, sim_order **order, uint64_t key) {
    for (int height = tree_height(machine); height; height--) {
        replace(machine, order, new_branch(machine, *order, height));
        order = &(*order)->halves[half_of(key, height)];
    }
    replace(machine, order, new_leaf(machine, *order, &(range){key, key}, 1));
}

// make_token joins none, and a fence passes its token on.
void sim_run_join_tokens(sim_machine *machine, const ir_op *op) {
    sim_order *joined = NULL;
    for (int i = 0; i < op->operands.count; i++)
        if (ir_operand(op, i))
            sim_order_merge(machine, &joined, sim_operand(machine, op, i)->data);
    sim_define(machine, ir_result(op), (sim_value){.data = joined});
}
