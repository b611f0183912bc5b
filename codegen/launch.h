// From an export's plans to the descriptor that libctile runs and that a stub prints.
#ifndef CODEGEN_LAUNCH_H
#define CODEGEN_LAUNCH_H

#include "ir/plan.h"
#include "runtime/abi.h"

// A tuning rule's test: low <= the named extent <= high.
typedef struct {
    int extent;
    int64_t low, high;
} launch_guard;

typedef struct {
    const ir_plan *plan;
    VECTOR(launch_guard) guards;
} launch_alternative;

typedef struct {
    int architecture;
    VECTOR(launch_alternative) alternatives; // the first whose guards and `requires` hold runs
} launch_target;

typedef struct {
    const char *name;
    const ir_signature *signature;
    VECTOR(launch_target) targets; // the simulator runs the first
    // The image and symbol of an ir_launch's `code` or `checked`. Functions of one image must give
    // the same pointer. A NULL image leaves that build out.
    ctile_entry (*find_code)(void *user, const ir_function *function);
    void *user;
} launch_export;

// Host arithmetic that libctile cannot do.
typedef struct {
    const ir_location *location;
    const char *text;
} launch_error;

// The descriptor holds nothing of the IR's, only the images and symbols that it was given.
// NULL on an error.
ctile_kernel *launch_describe(arena *memory, const launch_export *export, launch_error *error);

#endif
