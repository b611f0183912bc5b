// Finds accesses to one element that conflict, and that neither tokens nor atomics order.
//
// Each element of a writable tensor has a history: the accesses that a later one may still have to
// follow. Histories never change, so the elements that were treated alike share one, and an access
// works out what comes next once for each history that it meets.
#include "sim/memory.h"

enum {
    PAGE_ELEMENTS = 64,
    // A history keeps an op's oldest access and its newest few. That bounds time and memory; it can
    // hide a race, and cannot invent one.
    MOST_RECORDS_OF_AN_OP = 4,
    MOST_RECORDS = 64, // likewise, of all ops
};

typedef struct {
    uint64_t key;
    int64_t block;
} record;

// A counted buffer. NULL is an element that nothing has touched.
typedef struct history {
    struct history *successor; // under the access whose key is `successor_key`; not a reference
    uint64_t successor_key;
    sim_order *released; // what an acquire of the element learns
    int count;
    record records[]; // oldest first
} history;

typedef struct sim_page {
    history *common;    // of every element, until they differ
    history **elements; // from then on
} sim_page;

struct sim_page *sim_create_shadow(sim_machine *machine, int64_t elements) {
    return sim_allocate_filled(machine, (elements / PAGE_ELEMENTS + 1) * sizeof(sim_page), 0);
}

typedef enum { PLAIN_LOAD, PLAIN_STORE, INDEXED_STORE, ATOMIC_LOAD, ATOMIC_WRITE } access_kind;

static access_kind kind_of(const ir_op *op) {
    ir_ordering ordering = op->attributes.ordering;
    if (!ir_has_trait(op, IR_WRITES))
        return ordering == IR_WEAK ? PLAIN_LOAD : ATOMIC_LOAD;
    if (ir_has_trait(op, IR_READS) || ordering == IR_RELEASE)
        return ATOMIC_WRITE;
    return ordering == IR_WEAK ? PLAIN_STORE : INDEXED_STORE;
}

static bool spans_blocks(const ir_op *op) {
    return kind_of(op) >= ATOMIC_LOAD && op->attributes.scope != IR_SCOPE_BLOCK;
}

static bool synchronizes(const ir_op *op, ir_ordering direction) {
    ir_ordering ordering = op->attributes.ordering;
    return spans_blocks(op) && (ordering == direction || ordering == IR_ACQUIRE_RELEASE);
}

static bool need_an_order(const ir_op *a, const ir_op *b, bool in_one_block) {
    if (!ir_has_trait(a, IR_WRITES) && !ir_has_trait(b, IR_WRITES))
        return false;
    bool may_meet = (spans_blocks(a) && spans_blocks(b)) ||
                    (kind_of(a) == INDEXED_STORE && kind_of(b) == INDEXED_STORE);
    return in_one_block || !may_meet;
}

// True if whatever needs to be ordered with `earlier` also needs to be with `later`.
static bool stands_for(const ir_op *later, const ir_op *earlier) {
    return kind_of(later) == PLAIN_STORE ||
           (kind_of(later) == kind_of(earlier) && spans_blocks(later) == spans_blocks(earlier));
}

static const ir_op *op_of(const sim_machine *machine, const record *past) {
    return machine->program->steps[sim_key_op(past->key)].op;
}

// The access that is being recorded, and the element that it has reached.
typedef struct {
    sim_machine *machine;
    sim_access *access;
    const sim_tensor *tensor;
    uint64_t address;
} visit;

[[noreturn]]
static void report(const visit *at, const record *past) {
    sim_machine *machine = at->machine;
    const char *element = sim_element_text(machine, at->tensor, at->address);
    const ir_op *op = at->access->op, *other = op_of(machine, past);
    if (past->key == at->access->key)
        sim_fault(machine, "race on %s: two lanes of this store write it", element);
    if (past->block == machine->block)
        sim_fault(machine, "race on %s: no token orders this %s after the block's own %s at %s",
                  element, sim_access_name(op), sim_access_name(other),
                  sim_place_text(machine, other));
    sim_fault(machine, "race on %s: nothing orders this %s and the %s by %s at %s", element,
              sim_access_name(op), sim_access_name(other), sim_block_text(machine, past->block),
              sim_place_text(machine, other));
}

static void thin_out(history *next, int op) {
    int count = 0, second = 0;
    for (int i = 0; i < next->count; i++)
        if (sim_key_op(next->records[i].key) == op && ++count == 2)
            second = i;
    second = count > MOST_RECORDS_OF_AN_OP ? second : next->count > MOST_RECORDS;
    if (second)
        memmove(&next->records[second], &next->records[second + 1],
                (--next->count - second) * sizeof(record));
}

static void synchronize(const visit *at, sim_order *released, history *next) {
    sim_access *access = at->access;
    if (synchronizes(access->op, IR_ACQUIRE))
        sim_order_merge(at->machine, &access->acquired, released);
    access_kind kind = kind_of(access->op);
    if (kind != PLAIN_STORE && kind != INDEXED_STORE)
        next->released = sim_retain(released);
    if (synchronizes(access->op, IR_RELEASE)) {
        sim_order_merge(at->machine, &next->released, access->after);
        sim_order_add(at->machine, &next->released, access->key);
    }
}

static history *extend(const visit *at, const history *past) {
    sim_machine *machine = at->machine;
    const sim_access *access = at->access;
    int count = past ? past->count : 0;
    history *next = sim_allocate(machine, sizeof *next + (count + 1) * sizeof(record));
    *next = (history){0};
    for (int i = 0; i < count; i++) {
        const record *earlier = &past->records[i];
        const ir_op *other = op_of(machine, earlier);
        bool is_ordered = sim_order_contains(access->after, earlier->key);
        if (!is_ordered && need_an_order(access->op, other, earlier->block == machine->block))
            report(at, earlier);
        if (!is_ordered || !stands_for(access->op, other))
            next->records[next->count++] = *earlier;
    }
    next->records[next->count++] = (record){access->key, machine->block};
    thin_out(next, access->op->id);
    synchronize(at, past ? past->released : NULL, next);
    return next;
}

static void advance(const visit *at, history **slot) {
    sim_access *access = at->access;
    history *past = *slot;
    if (past && past->records[past->count - 1].key == access->key) {
        if (kind_of(access->op) == PLAIN_STORE)
            report(at, &past->records[past->count - 1]);
        return;
    }
    history **known = past ? &past->successor : &access->first_history;
    if (past ? past->successor_key == access->key : *known != NULL) {
        *slot = sim_retain(*known);
    } else {
        *slot = *known = extend(at, past);
        if (past)
            past->successor_key = access->key;
    }
    if (past && *sim_references(past) == 1)
        sim_release(at->machine, past->released);
    sim_release(at->machine, past);
}

static void split(sim_machine *machine, sim_page *page) {
    page->elements = sim_allocate(machine, PAGE_ELEMENTS * sizeof(history *));
    for (int i = 0; i < PAGE_ELEMENTS; i++)
        page->elements[i] = i ? sim_retain(page->common) : page->common;
}

void sim_track(sim_machine *machine, sim_access *access, const sim_tensor *tensor, uint64_t address,
               int64_t first, int64_t count) {
    if (!access->key)
        access->key = sim_next_key(machine, access->op);
    visit at = {machine, access, tensor, address};
    for (int64_t element = first, step; element < first + count; element += step) {
        sim_page *page = &tensor->shadow[element / PAGE_ELEMENTS];
        int place = (int)(element % PAGE_ELEMENTS);
        if (!page->elements && (place || first + count - element < PAGE_ELEMENTS))
            split(machine, page);
        advance(&at, page->elements ? &page->elements[place] : &page->common);
        step = page->elements ? 1 : PAGE_ELEMENTS;
        at.address += step * tensor->region->element_bytes;
    }
}

void sim_observe(sim_machine *machine, sim_access *access, const sim_tensor *tensor,
                 int64_t element) {
    const sim_page *page = &tensor->shadow[element / PAGE_ELEMENTS];
    const history *past = page->elements ? page->elements[element % PAGE_ELEMENTS] : page->common;
    if (past && synchronizes(access->op, IR_ACQUIRE))
        sim_order_merge(machine, &access->acquired, past->released);
}
