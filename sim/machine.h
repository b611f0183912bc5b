// The state of one launch, and what every op needs from it: buffers, values and faults.
#ifndef SIM_MACHINE_H
#define SIM_MACHINE_H

#include <setjmp.h>

#include "sim/simulator.h"

// A tile's lanes in row-major order, a sim_view, or a token's sim_order. Buffers are shared, and
// never change once they are filled.
typedef struct {
    void *data;
    uint8_t *undefined; // NULL, or for each lane 0 or the mark of the op that left it undefined
    int64_t lanes;
    bool is_rows; // the data is a sim_rows
} sim_value;

typedef struct {
    const sim_program *program;
    const ctile_call *call;
    const ir_op *op; // being run
    int64_t block;   // counts along x, then y, then z
    sim_value *values;
    sim_value *handed; // the operands of the terminator that ran last

    struct sim_tensor *tensors;       // one a region
    struct sim_tensor **root_tensors; // by parameter; NULL where it is not known
    uint64_t *access_counts;          // by op id
    struct sim_inclusion *inclusions; // which tokens' sets are known to hold which
    uint64_t order_count;             // how many such sets have been made
    uint64_t memory_changes;

    struct sim_buffer *buffers, *free_buffers[64];
    sim_report *report;
    jmp_buf escape;
} sim_machine;

// Counted buffers, which all go when the launch ends. NULL may be retained and released.
void *sim_allocate(sim_machine *machine, int64_t bytes);
void *sim_allocate_filled(sim_machine *machine, int64_t bytes, int byte);
// One that starts with `held` references, which are released when it is.
void *sim_allocate_holder(sim_machine *machine, int64_t bytes, int held);
// Takes back a buffer that has lost its last reference.
void sim_recycle(sim_machine *machine, void *buffer);
void sim_free_buffers(sim_machine *machine);

// A buffer's count lies just before it.
static inline int64_t *sim_references(void *buffer) {
    return (int64_t *)buffer - 1;
}

static inline void *sim_retain(void *buffer) {
    if (buffer)
        ++*sim_references(buffer);
    return buffer;
}

static inline void sim_release(sim_machine *machine, void *buffer) {
    if (buffer && !--*sim_references(buffer))
        sim_recycle(machine, buffer);
}

// Whoever holds a sim_value owns a reference to its buffers. sim_define takes that over.
static inline sim_value sim_new_tile(sim_machine *machine, const ir_type *type, int64_t lanes) {
    return (sim_value){.data = sim_allocate(machine, lanes * sim_lane_bytes(type)), .lanes = lanes};
}

static inline sim_value sim_share(const sim_value *value) {
    return (sim_value){sim_retain(value->data), sim_retain(value->undefined), value->lanes,
                       value->is_rows};
}

static inline void sim_drop(sim_machine *machine, sim_value *value) {
    sim_release(machine, value->data);
    sim_release(machine, value->undefined);
    *value = (sim_value){0};
}

static inline void sim_define(sim_machine *machine, const ir_value *name, sim_value value) {
    sim_drop(machine, &machine->values[name->id]);
    machine->values[name->id] = value;
}

// A tile of `lanes` lanes, from one that has as many, or one.
sim_value sim_spread(sim_machine *machine, const sim_value *value, const ir_type *type,
                     int64_t lanes);

static inline sim_value sim_new_result(sim_machine *machine, const ir_op *op) {
    const ir_type *type = ir_result(op)->type;
    return sim_new_tile(machine, type, ir_shape_lanes(&type->shape));
}

// NULL for an absent operand.
static inline const sim_value *sim_operand(const sim_machine *machine, const ir_op *op, int index) {
    const ir_value *operand = ir_operand(op, index);
    return operand ? &machine->values[operand->id] : NULL;
}

static inline uint64_t sim_lane(const void *data, int bytes, int64_t lane) {
    switch (bytes) {
    case 1: return ((const uint8_t *)data)[lane];
    case 2: return ((const uint16_t *)data)[lane];
    case 4: return ((const uint32_t *)data)[lane];
    default: return ((const uint64_t *)data)[lane];
    }
}

static inline void sim_set_lane(void *data, int bytes, int64_t lane, uint64_t bits) {
    switch (bytes) {
    case 1: ((uint8_t *)data)[lane] = (uint8_t)bits; break;
    case 2: ((uint16_t *)data)[lane] = (uint16_t)bits; break;
    case 4: ((uint32_t *)data)[lane] = (uint32_t)bits; break;
    default: ((uint64_t *)data)[lane] = bits;
    }
}

static inline sim_value sim_scalar(sim_machine *machine, const ir_type *type, uint64_t bits) {
    sim_value value = sim_new_tile(machine, type, 1);
    sim_set_lane(value.data, sim_lane_bytes(type), 0, bits);
    return value;
}

static inline uint64_t sim_operand_lane(const sim_machine *machine, const ir_op *op, int index,
                                        int64_t lane) {
    return sim_lane(sim_operand(machine, op, index)->data,
                    sim_lane_bytes(ir_operand(op, index)->type), lane);
}

static inline __int128 sim_widen(scalar_type type, bool is_signed, uint64_t bits) {
    return is_signed ? (__int128)scalar_signed(type, bits) : (__int128)bits;
}

static inline bool sim_is_undefined(const sim_value *value, int64_t lane) {
    return value->undefined && value->undefined[lane];
}

// Calls `function` with `bytes` as a constant, so that its loops compile once for each width.
#define SIM_BY_WIDTH(function, bytes, ...)                                                         \
    ((bytes) == 1   ? function(1, __VA_ARGS__)                                                     \
     : (bytes) == 2 ? function(2, __VA_ARGS__)                                                     \
     : (bytes) == 4 ? function(4, __VA_ARGS__)                                                     \
                    : function(8, __VA_ARGS__))
#define SIM_SPECIALIZED [[gnu::flatten]]

// Ends the launch with a message about the current op.
[[gnu::format(printf, 2, 3), noreturn]]
void sim_fault(sim_machine *machine, const char *format, ...);
// The first undefined lane among those that `mask` leaves on, or -1. `mask` may be NULL.
int64_t sim_first_undefined(const sim_value *value, const uint8_t *mask);
// `role` says what the value is for, as in "the divisor".
[[noreturn]]
void sim_fault_undefined(sim_machine *machine, const sim_value *value, const ir_type *type,
                         int64_t lane, const char *role);
void sim_require_defined(sim_machine *machine, const sim_value *value, const ir_type *type,
                         const char *role);
// The same for an operand; gives its first lane.
uint64_t sim_defined_operand(sim_machine *machine, const ir_op *op, int index, const char *role);

// Parts of a message. They last until the launch ends.
[[gnu::format(printf, 2, 3)]]
const char *sim_text(sim_machine *machine, const char *format, ...);
const char *sim_list_text(sim_machine *machine, const int64_t *numbers, int count);
// " in lane [1, 2]", or nothing for a scalar.
const char *sim_lane_text(sim_machine *machine, const ir_type *type, int64_t lane);
const char *sim_block_text(sim_machine *machine, int64_t block);
const char *sim_place_text(sim_machine *machine, const ir_op *op);

void sim_block_indices(const sim_machine *machine, int64_t block, int64_t indices[3]);

#endif
