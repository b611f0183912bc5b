// Chooses where the chunks of a `chunks` loop begin. When a row may start anywhere, the chunks are
// skewed so that each is an aligned window of memory.
#include "ir/analysis/access.h"
#include "ir/passes/passes.h"

typedef struct {
    pass_context *context;
    bool *is_windowed; // by op id: an access that its skew aligns
} placement;

// True when the access takes one run of one row, which the skew shifts.
static bool follows_skew(const access_pattern *pattern, const ir_op *skew) {
    int inner = access_contiguous_axis(pattern);
    const ir_value *tensor = pattern->access.tensor;
    if (inner < 0 || ir_tensor_argument(tensor)->packed_bits || pattern->rank == 1 ||
        value_divisor(ir_tensor_pointer(tensor)) % VECTOR_BYTES ||
        linear_coefficient(&pattern->axes[inner].start, ir_result(skew)) != -1)
        return false;
    for (int axis = 0; axis < pattern->rank; axis++) {
        const axis_pattern *own = &pattern->axes[axis];
        if (axis != inner && (own->lanes.count || !linear_is_known_at(&own->start, skew)))
            return false;
    }
    return true;
}

static int64_t vector_lanes(const access_pattern *pattern) {
    return VECTOR_BYTES / scalar_bytes(pattern->access.tensor->type->element);
}

static ir_value *row_offset(ir_rewriter *rewriter, access_pattern pattern) {
    pattern.axes[access_contiguous_axis(&pattern)].start = linear_constant(0);
    pattern.access.tensor = ir_mapped(rewriter, pattern.access.tensor);
    for (int axis = 0; axis < pattern.rank; axis++)
        pattern.axes[axis].start = linear_mapped(rewriter, &pattern.axes[axis].start);
    return access_start_offset(&rewriter->builder, &pattern);
}

// The first access that follows the skew decides it, and so aligns any with the same strides.
static ir_value *choose_skew(ir_rewriter *rewriter, const ir_op *skew) {
    placement *self = rewriter->state;
    ir_value *offset = NULL;
    int64_t lanes = 1;
    const ir_op *loop = skew;
    while (loop && loop->code != IR_FOR)
        loop = loop->next;
    if (loop && self->context->options->optimization)
        IR_EACH_NESTED_OP (op, loop->regions[0]) {
            access_pattern pattern;
            if (!access_analyse_op(self->context->memory, op, &pattern) ||
                !follows_skew(&pattern, skew) || vector_lanes(&pattern) > skew->attributes.high + 1)
                continue;
            ir_value *own = row_offset(rewriter, pattern);
            if (value_divisor(own) % vector_lanes(&pattern) == 0 || (offset && own != offset))
                continue;
            offset = own;
            lanes = vector_lanes(&pattern) > lanes ? vector_lanes(&pattern) : lanes;
            self->is_windowed[op->id] = true;
        }
    if (!offset)
        return ir_integer(&rewriter->builder, SCALAR_I64, 0);
    pass_remark(self->context, &rewriter->builder, "chunks are placed on aligned windows");
    return ir_binary_with(&rewriter->builder, SCALAR_AND, offset, lanes - 1);
}

// Addresses the tensor as one long line, in which the row's offset and the skew cancel.
static void access_window(ir_rewriter *rewriter, const ir_op *op) {
    placement *self = rewriter->state;
    ir_builder *builder = &rewriter->builder;
    ir_access access = ir_mapped_access(rewriter, op);
    access_pattern pattern;
    access_analyse_op(self->context->memory, op, &pattern);
    ir_value *column = access.coordinates[access_contiguous_axis(&pattern)];
    access.coordinates[0] = ir_binary(builder, SCALAR_ADD, row_offset(rewriter, pattern), column);
    access.tensor =
        ir_tensor_as_line(builder, ir_accessed_argument(op), ir_tensor_pointer(access.tensor),
                          ir_integer(builder, SCALAR_I64, IR_MAX_EXTENT));
    ir_replace(rewriter, op, ir_build_access(builder, op->code, &access));
}

static bool visit(ir_rewriter *rewriter, const ir_op *op) {
    const placement *self = rewriter->state;
    if (op->code == IR_SKEW)
        ir_map(rewriter, ir_result(op), choose_skew(rewriter, op));
    else if (self->is_windowed[op->id])
        access_window(rewriter, op);
    else
        return false;
    return true;
}

ir_function *pass_place_chunks(const ir_function *kernel, pass_context *context) {
    if (!ir_block_has(&kernel->body, IR_SKEW))
        return NULL;
    placement self = {context, ARENA_ARRAY(context->memory, bool, kernel->op_count)};
    return ir_rewrite(kernel, visit, &self);
}
