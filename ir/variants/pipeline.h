// Runs the passes on one kernel under one list of facts.
#ifndef IR_VARIANTS_PIPELINE_H
#define IR_VARIANTS_PIPELINE_H

#include "ir/passes/passes.h"
#include "ir/variants/facts.h"

typedef struct {
    const ir_function *kernel; // the high-level source, whose header the facts speak of
    ir_facts facts;
    bool is_general;     // no facts: it keeps every parameter, and takes a grid of any size
    ir_pass *needs_pass; // if set, there is no code unless this pass changes something

    // The rest is filled in by ir_lower_kernel.
    ir_function *code, *checked;
    ir_host_values host_values;
    VECTOR(int) parameters; // for each of theirs, which of the kernel's or the host's values it is
    ir_remarks remarks;
} ir_lowered;

// The passes that hold under any facts. The result is a new function.
ir_function *ir_prepare_kernel(const ir_function *kernel, const ir_plan_options *options);
// A copy that leaves some guards to tests on the host, for any variant but the general one.
ir_function *ir_with_hoisted_guards(const ir_function *kernel, const ir_plan_options *options);
void ir_lower_kernel(ir_lowered *lowered, const char *name, const ir_plan_options *options);

#endif
