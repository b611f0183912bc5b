// Sets up one launch, runs its grid, and cleans up however it ends.
#include "sim/memory.h"
#include "sim/ops.h"

#include <fenv.h>
#include <inttypes.h>

static int64_t count_blocks(sim_machine *machine) {
    static const uint32_t limits[] = {(1 << 24) - 1, UINT16_MAX, UINT16_MAX};
    int64_t blocks = 1;
    for (int axis = 0; axis < COUNT_OF(limits); axis++) {
        uint32_t count = machine->call->grid[axis];
        if (!count || count > limits[axis])
            sim_fault(machine, "the grid has %" PRIu32 " blocks along %c; a GPU runs 1 to %" PRIu32,
                      count, 'x' + axis, limits[axis]);
        blocks *= count;
    }
    return blocks;
}

static void bind_parameters(sim_machine *machine) {
    const ir_values *parameters = &machine->program->function->body.arguments;
    if (machine->call->argument_count != parameters->count)
        sim_fault(machine, "the code takes %d arguments, but the launch gives %d",
                  parameters->count, machine->call->argument_count);
    VECTOR_EACH (parameter, *parameters) {
        const ir_type *type = (*parameter)->type;
        if (type->kind != IR_TYPE_TILE || type->shape.rank)
            sim_fault(machine, "parameter %d is not a scalar", (*parameter)->index);
        uint64_t bits = 0;
        memcpy(&bits, machine->call->arguments[(*parameter)->index], sim_lane_bytes(type));
        bits = type->is_pointer ? bits : scalar_wrap(type->element, bits);
        sim_define(machine, *parameter, sim_scalar(machine, type, bits));
    }
}

static void require_known_ops(sim_machine *machine) {
    const ir_op *op = machine->program->lacking;
    if (op)
        sim_fault(machine, "%s: the simulator lacks %s", sim_place_text(machine, op),
                  ir_op_table[op->code].name);
}

static void run_grid(sim_machine *machine) {
    if (setjmp(machine->escape)) // NOLINT(cert-err52-cpp): a fault leaves from any depth
        return;
    const ir_function *function = machine->program->function;
    require_known_ops(machine);
    int64_t blocks = count_blocks(machine);
    machine->values = sim_allocate_filled(machine, function->value_count * sizeof(sim_value), 0);
    machine->handed = sim_allocate(machine, machine->program->widest * sizeof(sim_value));
    machine->access_counts = sim_allocate_filled(machine, function->op_count * sizeof(uint64_t), 0);
    bind_parameters(machine);
    sim_map_tensors(machine);
    for (machine->block = 0; machine->block < blocks; machine->block++)
        sim_run_block(machine, &function->body);
}

void sim_launch(const sim_program *program, const ctile_call *call, sim_report *report) {
    report->status = CTILE_OK;
    report->message[0] = '\0';
    // The host may have chosen another rounding, flushing or traps for its own arithmetic.
    fenv_t host_environment;
    fegetenv(&host_environment);
    fesetenv(FE_DFL_ENV);
    sim_machine machine = {.program = program, .call = call, .report = report};
    run_grid(&machine);
    sim_free_buffers(&machine);
    fesetenv(&host_environment);
}
