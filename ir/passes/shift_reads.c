// A read that starts a constant few lanes off a vector, as a stencil's neighbours do, becomes two
// aligned reads whose lanes are picked apart in registers. Read lane by lane, it would take another
// layout than the aligned tiles that it meets, and cross to theirs through shared memory.
#include "ir/analysis/access.h"
#include "ir/passes/passes.h"

static void move_run(access_pattern *pattern, int inner, int64_t lanes) {
    unsigned run = 1U << pattern->axes[inner].run_axis;
    linear_add_constant(&pattern->axes[inner].start, lanes);
    VECTOR_EACH (guard, pattern->guards)
        for (int i = 0; i < guard->slack.count; i++)
            if (guard->slack.terms[i].axes == run)
                linear_add_constant(&guard->slack, guard->slack.terms[i].coefficient * lanes);
}

// The extra lanes must lie in the tensor, and nothing may be writing them.
static bool may_read_more(const ir_function *kernel, const access_pattern *pattern, int inner,
                          int64_t vector) {
    const ir_argument *tensor = ir_tensor_argument(pattern->access.tensor);
    return !ir_may_be_written(kernel->signature, tensor) &&
           value_divisor(ir_tensor_extent(pattern->access.tensor, inner)) % vector == 0;
}

static ir_value *read_vectors(ir_builder *builder, const access_pattern *pattern, int inner,
                              int64_t vector) {
    ir_access access = pattern->access;
    linear coordinate = pattern->axes[inner].start;
    linear_add(&coordinate, &pattern->axes[inner].lanes, 1);
    access.coordinates[inner] = linear_build(builder, &coordinate, SCALAR_I64, access.shape.rank);
    access.mask = guards_build(builder, &pattern->guards, access.shape.rank, guard_build);
    int last = access.shape.rank - 1;
    ir_shape vectors =
        ir_shape_split(&access.shape, last, access.shape.sizes[last] / vector, vector);
    return ir_reshape(builder, ir_build_access(builder, IR_READ, &access), &vectors);
}

// `count` lanes of each vector, from `first`; lanes past its end come from the second tile.
static ir_value *pick_lanes(ir_builder *builder, ir_value *const *tiles, int64_t first,
                            int64_t count) {
    ir_shape shape = tiles[0]->type->shape;
    int last = shape.rank - 1;
    int64_t vector = shape.sizes[last];
    shape.sizes[last] = count;
    const ir_type *type = ir_reshaped_type(ir_builder_context(builder), tiles[0]->type, &shape);
    if (first % count) {
        ir_value *halves[] = {pick_lanes(builder, tiles, first, count / 2), NULL};
        halves[1] = pick_lanes(builder, tiles, first + count / 2, count / 2);
        return ir_build(builder, IR_CAT, type, halves, 2, &(ir_attributes){.axis = last});
    }
    ir_value *operands[1 + IR_MAX_RANK] = {tiles[first / vector]};
    for (int axis = 0; axis <= last; axis++)
        operands[1 + axis] =
            ir_integer(builder, SCALAR_I32, axis == last ? first % vector / count : 0);
    return ir_build(builder, IR_EXTRACT, type, operands, last + 2, NULL);
}

static bool visit(ir_rewriter *rewriter, const ir_op *op) {
    pass_context *context = rewriter->state;
    if (op->code != IR_READ || ir_shape_lanes(ir_access_shape(op)) < WIDE_ACCESS_LANES ||
        !ir_is_constant(ir_operand(op, IR_ACCESS_VALUE), NULL))
        return false;
    access_pattern pattern;
    ir_access access = ir_mapped_access(rewriter, op);
    access_analyse(context->memory, &access, &pattern);
    int inner = access_contiguous_axis(&pattern);
    int64_t vector = access_most_lanes(&pattern);
    int64_t shift = inner < 0 ? 0 : pattern.axes[inner].start.constant & (vector - 1);
    if (!shift || pattern.axes[inner].run_axis != access.shape.rank - 1 ||
        !may_read_more(rewriter->from, &pattern, inner, vector))
        return false;
    move_run(&pattern, inner, -shift);
    if (access_vector_lanes(&pattern) < vector)
        return false;
    ir_builder *builder = &rewriter->builder;
    pass_remark(context, builder, "the load is made of two aligned ones");
    ir_value *tiles[] = {read_vectors(builder, &pattern, inner, vector), NULL};
    move_run(&pattern, inner, vector);
    tiles[1] = read_vectors(builder, &pattern, inner, vector);
    return ir_replace(
        rewriter, op,
        ir_reshape(builder, pick_lanes(builder, tiles, shift, vector), &access.shape));
}

ir_function *pass_shift_reads(const ir_function *kernel, pass_context *context) {
    bool has_offset_read = false;
    IR_EACH_NESTED_OP (op, &kernel->body)
        if (op->code == IR_READ)
            has_offset_read |= linear_of(op->operands.items[op->operands.count - 1]).constant != 0;
    return has_offset_read && !ir_has_product(&kernel->body) ? ir_rewrite(kernel, visit, context)
                                                             : NULL;
}
