// Finds the first use of something that a target lacks. tileiras would fail on it with no message.
#include "ir/checks/target.h"

enum { FIRST_WITH_FP8 = 89 };

static bool is_fp8(const ir_value *value) {
    return value && value->type->kind == IR_TYPE_TILE &&
           (value->type->element == SCALAR_F8E4M3 || value->type->element == SCALAR_F8E5M2);
}

static bool uses_fp8(const ir_op *op) {
    bool found = false;
    VECTOR_EACH (operand, op->operands)
        found |= is_fp8(*operand);
    VECTOR_EACH (result, op->results)
        found |= is_fp8(*result);
    return found;
}

bool ir_check_target(const ir_function *kernel, int architecture, diagnostics *report) {
    if (architecture >= FIRST_WITH_FP8)
        return true;
    IR_EACH_NESTED_OP (op, &kernel->body) {
        if (!uses_fp8(op))
            continue;
        diagnostics_error(report, op->location->span, "sm_%d has no 8-bit floats", architecture);
        diagnostics_hint(report, "they need '--arch sm_%d' or later", FIRST_WITH_FP8);
        return false;
    }
    return true;
}
