// Checks on memory: that an access stays within a tensor, and races with no other.
#ifndef SIM_MEMORY_H
#define SIM_MEMORY_H

#include "sim/order.h"

// What a tensor view, or a tiled view of it, holds.
typedef struct {
    uint64_t base;
    int64_t sizes[IR_MAX_RANK], strides[IR_MAX_RANK];
} sim_view;

// A region as runs of adjacent bytes, which repeat along some axes. Everything here is in bytes.
typedef struct sim_tensor {
    const ctile_region *region;
    uint64_t lowest;   // address
    int64_t run, held; // in one run, and in all
    int axis_count;
    struct sim_tensor_axis {
        int64_t size, stride;
        int64_t reach, held; // the extent of one position, with and without its gaps
    } axes[CTILE_MAX_RANK];  // by increasing stride
    struct sim_page *shadow; // NULL if the launch cannot write the tensor
} sim_tensor;

// One run of a load, a store or an atomic.
typedef struct {
    const ir_op *op;
    sim_tensor *tensor; // NULL if the address is not known to come from one
    int element_bytes;
    uint64_t key;                  // 0 until it meets a tensor that can be written
    sim_order *after;              // its token
    sim_order *acquired;           // what it learned from releases
    struct history *first_history; // what it gave the elements that nothing had touched
} sim_access;

// tensor.c
void sim_map_tensors(sim_machine *machine);
// How many adjacent bytes of the tensor start at `address`. `position` counts the bytes before it.
int64_t sim_locate(const sim_tensor *tensor, uint64_t address, int64_t *position);
// "x[3, 17]", also for an address outside.
const char *sim_element_text(sim_machine *machine, const sim_tensor *tensor, uint64_t address);

// access.c
sim_access sim_begin_access(sim_machine *machine, const ir_op *op);
// The tensor in which the access finds this byte, or NULL.
const sim_tensor *sim_find_tensor(const sim_machine *machine, const sim_access *access,
                                  uint64_t address);
void sim_require_aligned(sim_machine *machine, const sim_access *access, uint64_t address);
// Faults unless the access may use these bytes.
void sim_touch(sim_machine *machine, sim_access *access, uint64_t address, int64_t bytes);
// Faults on an undefined lane of the access's address, mask, index or value: its `role`.
void sim_require_defined_for(sim_machine *machine, const sim_access *access, const sim_value *value,
                             const ir_type *type, const uint8_t *mask, const char *role);
// Defines the op's results: `loaded`, unless that is NULL, and its token.
void sim_end_access(sim_machine *machine, sim_access *access, const sim_value *loaded);
// "load", "store" or "atomic".
const char *sim_access_name(const ir_op *op);
// "the load of x".
const char *sim_access_text(sim_machine *machine, const sim_access *access);

// True if the access loads what nothing writes. Its first run then needs no further check.
static inline bool sim_reads_input(const sim_access *access) {
    return access->tensor && !access->tensor->shadow && !ir_has_trait(access->op, IR_WRITES);
}

// True if the element at `address` is in that run.
static inline bool sim_is_plain_read(const sim_access *access, uint64_t address) {
    return sim_reads_input(access) && address >= access->tensor->lowest &&
           (__int128)(address - access->tensor->lowest) + access->element_bytes <=
               access->tensor->run;
}

// atomic.c: checks and applies one lane of an atomic op, and gives the element's old value.
uint64_t sim_update(sim_machine *machine, sim_access *access, uint64_t address, int64_t lane);

// race.c
struct sim_page *sim_create_shadow(sim_machine *machine, int64_t elements);
// Records an access to adjacent elements, the first of which is at `address`.
void sim_track(sim_machine *machine, sim_access *access, const sim_tensor *tensor, uint64_t address,
               int64_t first, int64_t count);
// Lets an atomic acquire from an element that it does not count as accessing.
void sim_observe(sim_machine *machine, sim_access *access, const sim_tensor *tensor,
                 int64_t element);

#endif
