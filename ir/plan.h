// All that is needed to launch a kernel, and the options that it is planned under.
#ifndef IR_PLAN_H
#define IR_PLAN_H

#include "ir/kernel.h"

// The planner's choice for an access can be forced, so that each form checks the others. An access
// that the forced form cannot express takes masked pointers.
typedef enum {
    IR_LOWER_BEST,
    IR_LOWER_POINTERS,
    IR_LOWER_PARTITION,
    IR_LOWER_STRIDED,
    IR_LOWER_GATHER,
} ir_lowering;

typedef struct {
    int architecture; // 90 for sm_90
    int optimization; // 0 gives the general variant alone, and proves nothing
    ir_lowering lowering;
    const char *variant; // keep only this one and the general one; NULL keeps all
    bool code_only;      // leaves out each launch's `checked` and remarks
    // Called on the function that each pass makes, to verify or print it. May be NULL.
    void (*after_pass)(void *user, const char *pass, const ir_function *function);
    void *user;
} ir_plan_options;

// For --explain: how the compiler treated a place in the source.
typedef struct {
    const ir_location *location; // NULL for the whole kernel
    const char *text;
} ir_remark;

typedef VECTOR(ir_remark) ir_remarks;

// A "host value" is a scalar of ir_plan.host: its parameters, constants, and lanewise ops on them.
typedef struct {
    ir_function *code;    // Tile IR, for tileiras
    ir_function *checked; // for the simulator: asserts on promises, and indexed stores are relaxed
    ir_values arguments;  // a host value for each parameter of both
    ir_value *grid[3];    // i64 host values, within the hardware's limits
    ir_remarks remarks;
} ir_launch;

typedef struct {
    ir_value *pointer; // a parameter of the host function, past the kernel's own
    ir_value *bytes;   // an i64 host value; the scratch must be 256-byte aligned
} ir_scratch;

typedef struct {
    const char *name;      // "aligned", ..., "general"
    const char *condition; // the tests in words
    ir_values tests;       // i1 host values, in order: the variant may run when all are true
    VECTOR(ir_scratch) scratch;
    VECTOR(ir_launch) launches; // in stream order; the kernel itself is last
} ir_variant;

// The host function is the kernel's header, with the same parameters, followed by the values that
// the variants need. In the header, signed arithmetic that overflows refuses the launch; past it,
// arithmetic wraps. No variant runs when a count of the grid is zero. The host gives an axis of
// length 1 the stride that a dense tensor would have there: the next axis's extent times its
// stride, or 1 for the last.
//
// The last variant is the general one: it has no tests, and one launch, whose code has the kernel's
// name and all of its parameters. Other functions are named KERNEL__VARIANT.
typedef struct {
    ir_function *host;
    VECTOR(ir_variant) variants; // fastest first
} ir_plan;

// The largest extent, and the most blocks in a grid, that the host lets through.
#define IR_MAX_EXTENT (INT64_C(1) << 47)
#define IR_MAX_BLOCKS (INT64_C(1) << 38)

#endif
