// Drops the lanes of a row that are padding in every launch. A tile's length is a power of two, so
// under requires(N <= 5120) three eighths of its registers hold nothing.
#include "ir/passes/row_parts.h"

enum { LEAST_PART_LANES = 1024 };

ir_function *pass_trim_rows(const ir_function *kernel, pass_context *context) {
    int64_t length = 1;
    IR_EACH_OP (op, &kernel->body)
        if (ir_is_access(op) && row_length(ir_access_shape(op)) > length)
            length = row_length(ir_access_shape(op));
    int64_t part_lanes =
        length / MOST_ROW_PARTS > LEAST_PART_LANES ? length / MOST_ROW_PARTS : LEAST_PART_LANES;
    row_cut cut = row_cut_choose(kernel, context->memory, length, part_lanes);
    ir_function *function =
        cut.kept * part_lanes < length ? row_parts_rewrite(kernel, context->memory, cut) : NULL;
    if (function)
        pass_remark(context, &(ir_builder){(ir_block *)&kernel->body, NULL},
                    "rows hold %d of their %d lanes, as the rest are always padding",
                    (int)(cut.kept * part_lanes), (int)length);
    return function;
}
