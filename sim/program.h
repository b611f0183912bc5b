// What the simulator works out about a function once, before any launch. Launches only read it.
#ifndef SIM_PROGRAM_H
#define SIM_PROGRAM_H

#include "ir/ir.h"

typedef struct {
    const ir_op *op;
    ir_values expanded; // operands that may be compact, and that this op needs whole
    ir_values dying;    // values that nothing needs after this op
    // An op that is the same in every trip of a loop runs once for each run of `scope`, or once in
    // a launch if that is NULL.
    const ir_block *scope;
    bool is_invariant;
    uint8_t source; // marks the lanes that this op leaves undefined
} sim_step;

// Ops past this many that can leave a lane undefined share the last mark.
enum { SIM_LAST_SOURCE = UINT8_MAX };

typedef struct {
    const ir_function *function;
    sim_step *steps;                           // by op id
    const ir_value **roots;                    // by value id: the parameter that a pointer is from
    const ir_op *sources[SIM_LAST_SOURCE + 1]; // by mark; NULL for the shared one
    bool *is_written;      // by parameter: whether an access may write through it
    bool writes_elsewhere; // through a pointer whose parameter is unknown
    const ir_op *lacking;  // the first op that the simulator cannot run, if any
    int widest;            // the most operands of any op
} sim_program;

// It lives as long as the function.
const sim_program *sim_prepare(const ir_function *function);

// The pointer or view that an access goes through.
static inline const ir_value *sim_address_of(const ir_op *access) {
    return ir_operand(access, access->code == IR_STORE_VIEW);
}

// The bytes that a lane of this tile takes, in the simulator and in memory.
static inline int sim_lane_bytes(const ir_type *tile) {
    return tile->is_pointer ? (int)sizeof(uint64_t) : scalar_bytes(tile->element);
}

#endif
