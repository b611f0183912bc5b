// Chooses the occupancy and the worker warps that the source left open, from how much data the
// kernel holds in registers at once.
#include "ir/passes/passes.h"

ir_function *pass_choose_hints(const ir_function *kernel, pass_context *context) {
    ir_function *copy = ir_rewrite(kernel, NULL, context);
    ir_hints *hints = &copy->hints;
    int64_t accumulated = 0;
    IR_EACH_NESTED_OP (op, &kernel->body)
        if (op->code == IR_MMAF || op->code == IR_MMAI)
            accumulated += ir_shape_lanes(&ir_result(op)->type->shape);
    if (accumulated > 128 * 128 && !hints->worker_warps) {
        hints->worker_warps = 8;
        hints->occupancy = hints->occupancy ? hints->occupancy : 1;
    }
    return copy;
}
