// Fuzzes the bytecode reader. What it accepts must print, survive being written and read again,
// and run on the simulator.
#include "codegen/bytecode/bytecode.h"
#include "ir/print.h"
#include "sim/simulator.h"
#include "test/fuzz/fuzz.h"

enum { MOST_LANES = 1 << 12, MOST_PARAMETERS = 64, TENSOR_BYTES = 1 << 12, EXTENT = 16 };

// A valid kernel may run for as long as it likes, which would look like a hang.
static bool is_quick(const ir_function *function) {
    IR_EACH_NESTED_OP (op, &function->body) {
        if (op->code == IR_FOR || op->code == IR_LOOP)
            return false;
        VECTOR_EACH (result, op->results)
            if ((*result)->type->kind != IR_TYPE_TENSOR_VIEW &&
                ir_shape_lanes(&(*result)->type->shape) > MOST_LANES)
                return false;
    }
    return function->body.arguments.count <= MOST_PARAMETERS;
}

// Every pointer gets a tensor of its own, and every number is EXTENT.
static void simulate(const ir_function *function) {
    uint64_t values[MOST_PARAMETERS];
    void *arguments[MOST_PARAMETERS];
    ctile_region regions[MOST_PARAMETERS];
    ctile_call call = {"fuzz", .grid = {2, 1, 1}, .arguments = arguments, .regions = regions};
    VECTOR_EACH (parameter, function->body.arguments) {
        int index = call.argument_count++;
        arguments[index] = &values[index];
        values[index] = EXTENT;
        if (!(*parameter)->type->is_pointer)
            continue;
        void *base = arena_allocate(function->memory, TENSOR_BYTES);
        values[index] = (uintptr_t)base;
        regions[call.region_count++] =
            (ctile_region){"tensor", base, 1, 1, true, .shape = {TENSOR_BYTES}, .strides = {1}};
    }
    sim_report report;
    sim_launch(sim_prepare(function), &call, &report);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ir_context context = {.memory = arena_create(NULL)};
    bytecode_module module, again;
    if (!bytecode_read(&context, data, size, &module)) {
        VECTOR_EACH (function, module.functions) {
            ir_print_function(stdout, *function, &(ir_print_options){.locations = true});
            if (is_quick(*function))
                simulate(*function);
        }
        bytecode_bytes bytes = bytecode_write(context.memory, module.functions.items,
                                              module.functions.count, &module.options);
        fuzz_require("reading it again", bytecode_read(&context, bytes.data, bytes.size, &again));
    }
    arena_destroy(context.memory);
    return 0;
}
