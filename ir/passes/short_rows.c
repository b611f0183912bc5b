// tileiras deals a row's lanes to as many threads as it can, so a short row with narrow accesses is
// reduced by shuffles and barriers alone. In parts, each thread first combines lanes of its own.
#include "ir/passes/hints.h"
#include "ir/passes/row_parts.h"

enum { THREADS_A_ROW = 16 };

static const ir_op *find_row_reduction(const ir_function *kernel) {
    IR_EACH_OP (op, &kernel->body)
        if (op->code == IR_REDUCE &&
            op->attributes.axis == row_axis(&ir_operand(op, 0)->type->shape))
            return op;
    return NULL;
}

// The most neighbouring lanes that a thread takes at once; 0 unless the rows are contiguous.
static int64_t lanes_a_thread(const ir_function *kernel, arena *memory, const ir_shape *shape) {
    int64_t lanes = 0;
    IR_EACH_OP (op, &kernel->body) {
        access_pattern pattern;
        if (!access_analyse_op(memory, op, &pattern) ||
            !ir_shape_equal(&pattern.access.shape, shape))
            continue;
        int axis = access_contiguous_axis(&pattern);
        if (axis < 0 || pattern.axes[axis].run_axis != row_axis(shape))
            return 0;
        lanes = access_vector_lanes(&pattern) > lanes ? access_vector_lanes(&pattern) : lanes;
    }
    return lanes;
}

ir_function *pass_cut_short_rows(const ir_function *kernel, pass_context *context) {
    const ir_op *reduction = find_row_reduction(kernel);
    if (!reduction || ir_has_product(&kernel->body))
        return NULL;
    const ir_shape *shape = &ir_operand(reduction, 0)->type->shape;
    int64_t length = row_length(shape), rows = ir_shape_lanes(shape) / length;
    int64_t threads = (int64_t)FEW_WARPS * WARP_THREADS / rows;
    int64_t part_lanes = (threads > THREADS_A_ROW ? threads : THREADS_A_ROW) *
                         lanes_a_thread(kernel, context->memory, shape);
    if (rows == 1 || part_lanes >= length || part_lanes * MOST_ROW_PARTS < length)
        return NULL;
    ir_function *function = row_parts_rewrite(
        kernel, context->memory, row_cut_choose(kernel, context->memory, length, part_lanes));
    if (function)
        pass_remark(context, &(ir_builder){reduction->block, reduction->location},
                    "rows are cut into parts of %d lanes, so that fewer threads reduce each",
                    (int)part_lanes);
    return function;
}
