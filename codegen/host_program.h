// Compiles a plan's host values to libctile's steps, on demand: a program computes only what its
// tests and results need, and what no earlier program in scope has.
#ifndef CODEGEN_HOST_PROGRAM_H
#define CODEGEN_HOST_PROGRAM_H

#include "codegen/launch.h"

// A launch keeps its slots on the caller's stack.
enum { HOST_MAX_SLOTS = 4096 };

typedef struct {
    arena *memory;
    int first_constant, next_slot, slot_count;
    bool is_checked; // signed overflow ends the program
    int depth;       // of the value being computed
    bool is_too_deep;
    launch_error error;
    VECTOR(int64_t) constants;
    map constant_slots;
    int *slots;         // by value id, plus one; 0 until the value is computed
    ir_values computed; // in order, so that a scope can be left
    VECTOR(ctile_step) steps;
} host_program;

typedef struct {
    int computed_count, next_slot;
} host_scope;

typedef VECTOR(ctile_bound) host_bounds;

// Leaves room for `constant_count` constants after the kernel's parameters.
host_program host_program_create(arena *memory, const ir_function *host, int parameter_count,
                                 int constant_count);
uint16_t host_program_constant(host_program *program, int64_t number);
uint16_t host_program_value(host_program *program, ir_value *value);
// A slot whose low bytes are the value, which is all that a kernel's argument needs.
uint16_t host_program_argument(host_program *program, ir_value *value);
// A slot for a value that libctile itself fills in.
uint16_t host_program_reserve(host_program *program, ir_value *value);
// Ends the program, with `result` in the step, unless the condition holds.
void host_program_test(host_program *program, ir_value *condition, int result);
void host_program_test_order(host_program *program, uint16_t low, uint16_t high, int result);
// Adds the condition to the bounds, if it compares a value that is already in a slot with a
// constant.
bool host_program_bound(host_program *program, const ir_value *condition, host_bounds *bounds);
// Gives the steps since the last call.
const ctile_step *host_program_finish(host_program *program);

host_scope host_program_enter(const host_program *program);
// Forgets the values computed since, and reuses their slots.
void host_program_leave(host_program *program, host_scope scope);

#endif
