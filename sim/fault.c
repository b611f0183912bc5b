// The simulator's messages, and the way out of a launch that has gone wrong.
#include "sim/machine.h"

#include <inttypes.h>
#include <stdio.h>

static const char *format_text(sim_machine *machine, const char *format, va_list arguments) {
    char *text = sim_allocate(machine, sizeof machine->report->message);
    vsnprintf(text, sizeof machine->report->message, format, arguments);
    return text;
}

const char *sim_text(sim_machine *machine, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = format_text(machine, format, arguments);
    va_end(arguments);
    return text;
}

const char *sim_list_text(sim_machine *machine, const int64_t *numbers, int count) {
    const char *text = "";
    for (int i = 0; i < count; i++)
        text = sim_text(machine, "%s%s%" PRId64, text, i ? ", " : "", numbers[i]);
    return text;
}

const char *sim_lane_text(sim_machine *machine, const ir_type *type, int64_t lane) {
    if (!type->shape.rank)
        return "";
    int64_t indices[IR_MAX_RANK];
    for (int axis = type->shape.rank - 1; axis >= 0; axis--) {
        indices[axis] = lane % type->shape.sizes[axis];
        lane /= type->shape.sizes[axis];
    }
    return sim_text(machine, " in lane [%s]", sim_list_text(machine, indices, type->shape.rank));
}

const char *sim_block_text(sim_machine *machine, int64_t block) {
    int64_t indices[3];
    sim_block_indices(machine, block, indices);
    int rank = 3;
    while (rank > 1 && machine->call->grid[rank - 1] == 1)
        rank--;
    return sim_text(machine, "block (%s)", sim_list_text(machine, indices, rank));
}

static const char *location_text(sim_machine *machine, const ir_location *location) {
    return sim_text(machine, "%s:%d:%d", location->file, location->line, location->column);
}

static bool is_located(const ir_location *location) {
    return location && location->file && location->line;
}

const char *sim_place_text(sim_machine *machine, const ir_op *op) {
    return is_located(op->location) ? location_text(machine, op->location)
                                    : sim_text(machine, "op %d", op->id);
}

void sim_fault(sim_machine *machine, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = format_text(machine, format, arguments);
    va_end(arguments);
    const ir_op *op = machine->op;
    if (op) {
        text = sim_text(machine, "%s: %s: %s", sim_place_text(machine, op),
                        sim_block_text(machine, machine->block), text);
        for (const ir_location *callee = op->location; callee && is_located(callee->caller);
             callee = callee->caller)
            text = sim_text(machine, "%s\n  called from %s", text,
                            location_text(machine, callee->caller));
    }
    sim_report *report = machine->report;
    report->status = CTILE_ERROR_KERNEL;
    snprintf(report->message, sizeof report->message, "%s: %s", machine->call->kernel, text);
    longjmp(machine->escape, 1);
}

static const char *origin_text(sim_machine *machine, uint8_t mark) {
    const ir_op *source = machine->program->sources[mark];
    if (!source)
        return "a lane that a load or an atomic left out";
    const char *what = source->code == IR_LOAD_VIEW  ? "outside the tensor of the unpadded load"
                       : source->code == IR_LOAD_PTR ? "masked off in the unpadded load"
                                                     : "masked off in the atomic";
    return sim_text(machine, "a lane %s at %s", what, sim_place_text(machine, source));
}

int64_t sim_first_undefined(const sim_value *value, const uint8_t *mask) {
    for (int64_t lane = 0; value->undefined && lane < value->lanes; lane++)
        if (value->undefined[lane] && (!mask || mask[lane]))
            return lane;
    return -1;
}

void sim_fault_undefined(sim_machine *machine, const sim_value *value, const ir_type *type,
                         int64_t lane, const char *role) {
    sim_fault(machine, "%s is undefined%s: it comes from %s", role,
              sim_lane_text(machine, type, lane), origin_text(machine, value->undefined[lane]));
}

void sim_require_defined(sim_machine *machine, const sim_value *value, const ir_type *type,
                         const char *role) {
    int64_t lane = sim_first_undefined(value, NULL);
    if (lane >= 0)
        sim_fault_undefined(machine, value, type, lane, role);
}

uint64_t sim_defined_operand(sim_machine *machine, const ir_op *op, int index, const char *role) {
    sim_require_defined(machine, sim_operand(machine, op, index), ir_operand(op, index)->type,
                        role);
    return sim_operand_lane(machine, op, index, 0);
}
