// Reads a short run of indices, such as a few entries of a page table, one scalar at a time. When a
// factor's addresses come from a loaded tile, tileiras passes every one of them through shared
// memory; from scalars, each thread works out just its own.
#include "ir/analysis/access.h"
#include "ir/passes/passes.h"

enum { MOST_SCALAR_READS = 16 };

typedef struct {
    pass_context *context;
    bool *is_index; // by value: it goes into the coordinates of a wide read
} scalariser;

static void mark_indices(scalariser *self, const ir_block *block) {
    for (const ir_op *op = block->last; op; op = op->previous) {
        for (int i = 0; i < 2 && op->regions[i]; i++)
            mark_indices(self, op->regions[i]);
        int first = op->operands.count;
        if (op->code == IR_READ && ir_shape_lanes(ir_access_shape(op)) >= WIDE_ACCESS_LANES)
            first = IR_ACCESS_FIRST_AXIS;
        else if (!ir_is_access(op) && op->results.count && self->is_index[ir_result(op)->id])
            first = 0;
        for (int i = first; i < op->operands.count; i++)
            self->is_index[ir_operand(op, i)->id] = true;
    }
}

static bool is_short_run(const access_pattern *pattern) {
    const ir_access *read = &pattern->access;
    bool is_run = __builtin_popcount(shape_axes(&read->shape)) == 1 &&
                  ir_shape_lanes(&read->shape) <= MOST_SCALAR_READS &&
                  ir_is_constant(read->value, NULL);
    for (int axis = 0; axis < pattern->rank; axis++)
        is_run &= linear_is_affine(&pattern->axes[axis].lanes);
    VECTOR_EACH (guard, pattern->guards)
        is_run &= guard->opaque ? !guard->axes : linear_is_affine(&guard->slack);
    return is_run;
}

static linear at_lane(linear form, int axis, int64_t lane) {
    linear step = linear_constant(linear_take_lanes(&form, axis));
    linear_add(&form, &step, lane);
    return form;
}

static ir_value *read_lane(ir_builder *builder, arena *memory, const access_pattern *pattern,
                           int run_axis, int64_t lane) {
    ir_access read = pattern->access;
    read.shape = (ir_shape){0};
    read.value =
        ir_integer(builder, read.value->type->element, (int64_t)read.value->op->attributes.bits);
    for (int axis = 0; axis < pattern->rank; axis++) {
        linear coordinate = at_lane(linear_of(read.coordinates[axis]), run_axis, lane);
        read.coordinates[axis] = linear_build(builder, &coordinate, SCALAR_I64, 0);
    }
    guard_list guards = {0};
    VECTOR_EACH (own, pattern->guards)
        VECTOR_PUSH(memory, &guards,
                    (guard){own->opaque, own->is_negated, 0, at_lane(own->slack, run_axis, lane)});
    read.mask = guards_build(builder, &guards, 0, guard_build);
    return ir_build_access(builder, IR_READ, &read);
}

static bool may_be_index(const scalariser *self, const ir_op *op) {
    return op->code == IR_READ && self->is_index[ir_result(op)->id] &&
           !scalar_is_float(ir_result(op)->type->element);
}

static bool visit(ir_rewriter *rewriter, const ir_op *op) {
    const scalariser *self = rewriter->state;
    ir_builder *builder = &rewriter->builder;
    arena *memory = self->context->memory;
    if (!may_be_index(self, op))
        return false;
    ir_access read = ir_mapped_access(rewriter, op);
    access_pattern pattern;
    access_analyse(memory, &read, &pattern);
    if (!is_short_run(&pattern))
        return false;
    pass_remark(self->context, builder, "these indices are read one by one");
    int axis = __builtin_ctz(shape_axes(&read.shape));
    ir_value *lanes = ir_lanes(builder, SCALAR_I32, read.shape.rank, axis, read.shape.sizes[axis]);
    ir_value *tile = read_lane(builder, memory, &pattern, axis, 0);
    for (int64_t lane = 1; lane < read.shape.sizes[axis]; lane++)
        tile = ir_select(builder, ir_binary_with(builder, SCALAR_EQ, lanes, lane),
                         read_lane(builder, memory, &pattern, axis, lane), tile);
    return ir_replace(rewriter, op, ir_broadcast(builder, tile, &read.shape));
}

ir_function *pass_scalar_indices(const ir_function *kernel, pass_context *context) {
    if (!ir_has_product(&kernel->body))
        return NULL;
    scalariser self = {context, ARENA_ARRAY(context->memory, bool, kernel->value_count)};
    mark_indices(&self, &kernel->body);
    IR_EACH_NESTED_OP (op, &kernel->body)
        if (may_be_index(&self, op))
            return ir_rewrite(kernel, visit, &self);
    return NULL;
}
