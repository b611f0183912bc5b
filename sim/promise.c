// Checks what a program promises: its asserts and assumptions.
#include "sim/memory.h"
#include "sim/ops.h"

#include <inttypes.h>

void sim_run_assert(sim_machine *machine, const ir_op *op) {
    sim_defined_operand(machine, op, 0, "the asserted condition");
    const sim_value *condition = sim_operand(machine, op, 0);
    const uint8_t *truths = condition->data, *failed = memchr(truths, 0, condition->lanes);
    if (failed)
        sim_fault(machine, "assertion failed%s: %s",
                  sim_lane_text(machine, ir_operand(op, 0)->type, failed - truths),
                  op->attributes.text);
}

static int64_t assumed_number(const sim_machine *machine, const ir_op *op, int64_t lane) {
    const ir_type *type = ir_result(op)->type;
    if (type->kind != IR_TYPE_TILE)
        return (int64_t)((const sim_view *)sim_operand(machine, op, 0)->data)->base;
    return scalar_signed(type->is_pointer ? SCALAR_I64 : type->element,
                         sim_operand_lane(machine, op, 0, lane));
}

[[noreturn]]
static void false_assumption(sim_machine *machine, const ir_op *op, int64_t lane,
                             const char *claim) {
    const ir_type *type = ir_result(op)->type;
    int64_t number = assumed_number(machine, op, lane);
    const char *subject = type->is_pointer || type->kind != IR_TYPE_TILE
                              ? sim_text(machine, "the address %#" PRIx64, (uint64_t)number)
                              : sim_text(machine, "%" PRId64, number);
    sim_fault(machine, "false assumption: %s%s is not %s", subject,
              type->kind == IR_TYPE_TILE ? sim_lane_text(machine, type, lane) : "", claim);
}

static void check_bounded(sim_machine *machine, const ir_op *op, int64_t lane) {
    int64_t number = assumed_number(machine, op, lane);
    if (number < op->attributes.low)
        false_assumption(machine, op, lane,
                         sim_text(machine, "at least %" PRId64, op->attributes.low));
    if (number > op->attributes.high)
        false_assumption(machine, op, lane,
                         sim_text(machine, "at most %" PRId64, op->attributes.high));
}

// With `every`, only the first lane of each group is divisible, and the others count up from it.
static void check_divisible(sim_machine *machine, const ir_op *op, int64_t lane) {
    const ir_attributes *attributes = &op->attributes;
    const ir_type *type = ir_result(op)->type;
    int64_t number = assumed_number(machine, op, lane), stride = 1;
    for (int axis = attributes->axis + 1; axis < type->shape.rank; axis++)
        stride *= type->shape.sizes[axis];
    if (attributes->every > 1 &&
        lane / stride % type->shape.sizes[attributes->axis] % attributes->every) {
        int step = type->is_pointer ? scalar_bytes(type->element) : 1;
        if (number != (__int128)assumed_number(machine, op, lane - stride) + step)
            false_assumption(machine, op, lane, "next after the lane before it");
    } else if (number % attributes->divisor) {
        false_assumption(machine, op, lane,
                         sim_text(machine, "divisible by %" PRId64, attributes->divisor));
    }
}

void sim_run_assume(sim_machine *machine, const ir_op *op) {
    const sim_value *value = sim_operand(machine, op, 0);
    sim_require_defined(machine, value, ir_result(op)->type, "the subject of an assumption");
    for (int64_t lane = 0; lane < value->lanes; lane++)
        (op->attributes.predicate == IR_ASSUME_BOUNDED ? check_bounded : check_divisible)(machine,
                                                                                          op, lane);
    sim_run_alias(machine, op);
}
