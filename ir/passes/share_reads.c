// A read such as scale[k / 128] gives one element to a whole group of neighbouring lanes. It is
// made once for each group, and then broadcast.
#include "ir/analysis/access.h"
#include "ir/passes/passes.h"

typedef struct {
    ir_builder *builder;
    ir_shape shape; // of the access, with a lane for each group
    int axis;
    int64_t size;
} grouping;

// A term whose atom is (start + lane) / divisor, rounded down, for the lanes of `axis`.
typedef struct {
    linear start;
    int64_t divisor;
} quotient;

static bool match_quotient(const linear_term *term, int axis, quotient *found) {
    const ir_op *op = term->atom ? term->atom->op : NULL;
    if (!op || (op->code != IR_DIVI && op->code != IR_SHRI) ||
        !ir_is_integer(ir_operand(op, 1), &found->divisor) || found->divisor < 1 ||
        ir_scalar_op(op) == SCALAR_CEIL_DIV || value_range(ir_operand(op, 0)).low < 0)
        return false;
    if (op->code == IR_SHRI)
        found->divisor = (int64_t)scalar_apply(SCALAR_SHL, SCALAR_I64, true, 1, found->divisor);
    found->start = linear_of(ir_operand(op, 0));
    linear_place(&found->start, shape_axes(&term->atom->type->shape), term->axes);
    return found->divisor > 0 && linear_take_lanes(&found->start, axis) == 1 &&
           !(linear_axes(&found->start) >> axis & 1);
}

// How many neighbouring lanes along `axis`, up to `most`, share the form's value.
static int64_t repeats(const linear *form, int axis, int64_t most) {
    for (int i = 0; i < form->count; i++) {
        quotient term;
        if (!(form->terms[i].axes >> axis & 1))
            continue;
        if (!match_quotient(&form->terms[i], axis, &term))
            return 1;
        most = power_of_two_in(linear_divisor(&term.start), power_of_two_in(term.divisor, most));
    }
    return most;
}

// The form's value in each group.
static ir_value *sample(const grouping *groups, const linear *form) {
    ir_builder *builder = groups->builder;
    int rank = groups->shape.rank;
    linear rest = *form;
    ir_value *sum = ir_integer(builder, SCALAR_I64, 0);
    for (int i = 0; i < form->count; i++) {
        linear_term term = form->terms[i];
        quotient part;
        if (!(term.axes >> groups->axis & 1) || !match_quotient(&term, groups->axis, &part))
            continue;
        scalar_type element = term.atom->type->element;
        ir_value *x =
            ir_lanes(builder, element, rank, groups->axis, groups->shape.sizes[groups->axis]);
        x = ir_binary_with(builder, SCALAR_MUL, x, groups->size);
        x = ir_binary(builder, SCALAR_ADD, x, linear_build(builder, &part.start, element, rank));
        x = ir_convert(builder, ir_binary_with(builder, SCALAR_DIV, x, part.divisor), SCALAR_I64,
                       true);
        sum = ir_binary(builder, SCALAR_ADD, sum,
                        ir_binary_with(builder, SCALAR_MUL, x, term.coefficient));
        linear_remove_term(&rest, term);
    }
    return ir_binary(builder, SCALAR_ADD, sum, linear_build(builder, &rest, SCALAR_I64, rank));
}

static ir_value *repeat_lanes(ir_builder *builder, ir_value *x, int axis, int64_t times) {
    ir_shape shape = x->type->shape;
    ir_shape split = ir_shape_split(&shape, axis, shape.sizes[axis], times);
    shape.sizes[axis] *= times;
    return ir_reshape(builder, ir_broadcast(builder, ir_open_axis(builder, x, axis), &split),
                      &shape);
}

// Gives each lane its group's value. Lanes that pass or fail together share a select too.
static ir_value *spread(const grouping *groups, ir_value *x, guard_list *splitting, ir_value *pad) {
    ir_builder *builder = groups->builder;
    int64_t together = groups->size;
    VECTOR_EACH (guard, *splitting)
        together = guard_granularity(guard, groups->axis, together);
    x = repeat_lanes(builder, x, groups->axis, groups->size / together);
    int64_t length = x->type->shape.sizes[groups->axis];
    VECTOR_EACH (guard, *splitting) {
        int64_t step = guard->opaque ? 0 : linear_take_lanes(&guard->slack, groups->axis);
        linear_add_lanes(&guard->slack, groups->axis, length, step * together);
    }
    x = ir_select(builder, guards_build(builder, splitting, groups->shape.rank, guard_build), x,
                  pad);
    return repeat_lanes(builder, x, groups->axis, together);
}

// Guards that split a group are applied after the read, which gets the tensor's own in their place.
static ir_value *read_groups(const grouping *groups, const access_pattern *pattern, arena *memory) {
    ir_builder *builder = groups->builder;
    ir_access read = pattern->access;
    read.shape = groups->shape;
    for (int axis = 0; axis < pattern->rank; axis++) {
        linear coordinate = linear_of(read.coordinates[axis]);
        read.coordinates[axis] = sample(groups, &coordinate);
    }
    guard_list shared = {0}, splitting = {0};
    VECTOR_EACH (guard, pattern->guards) {
        if (!(guard->axes >> groups->axis & 1))
            VECTOR_PUSH(memory, &shared, *guard);
        else if (!guard->opaque &&
                 repeats(&guard->slack, groups->axis, groups->size) == groups->size)
            guards_collect(memory,
                           ir_binary_with(builder, SCALAR_GE, sample(groups, &guard->slack), 0),
                           true, &shared);
        else
            VECTOR_PUSH(memory, &splitting, *guard);
    }
    if (splitting.count)
        access_add_bounds(builder, &read, &shared);
    read.mask = guards_build(builder, &shared, read.shape.rank, guard_build);
    return spread(groups, ir_build_access(builder, IR_READ, &read), &splitting, read.value);
}

static bool may_share(const ir_op *op) {
    return op->code == IR_READ &&
           !ir_may_be_written(op->block->function->signature, ir_accessed_argument(op)) &&
           ir_is_constant(ir_operand(op, IR_ACCESS_VALUE), NULL);
}

static bool find_groups(const ir_access *read, grouping *groups) {
    groups->shape = read->shape;
    for (groups->axis = read->shape.rank - 1; groups->axis >= 0; groups->axis--) {
        unsigned varying = 0;
        groups->size = read->shape.sizes[groups->axis];
        for (int i = 0; i < ir_tensor_argument(read->tensor)->rank; i++) {
            linear coordinate = linear_of(read->coordinates[i]);
            groups->size = repeats(&coordinate, groups->axis, groups->size);
            varying |= linear_axes(&coordinate);
        }
        if (groups->size > 1 && varying >> groups->axis & 1) {
            groups->shape.sizes[groups->axis] /= groups->size;
            return true;
        }
    }
    return false;
}

static bool visit(ir_rewriter *rewriter, const ir_op *op) {
    pass_context *context = rewriter->state;
    if (!may_share(op))
        return false;
    grouping groups = {.builder = &rewriter->builder};
    ir_access read = ir_mapped_access(rewriter, op);
    if (!find_groups(&read, &groups))
        return false;
    read.value = ir_integer(groups.builder, read.value->type->element,
                            (int64_t)read.value->op->attributes.bits);
    access_pattern pattern;
    access_analyse(context->memory, &read, &pattern);
    pass_remark(context, groups.builder, "one read serves each %lld lanes", (long long)groups.size);
    return ir_replace(rewriter, op, read_groups(&groups, &pattern, context->memory));
}

ir_function *pass_share_reads(const ir_function *kernel, pass_context *context) {
    IR_EACH_NESTED_OP (op, &kernel->body) {
        if (!may_share(op))
            continue;
        ir_access read = ir_access_of(op);
        if (find_groups(&read, &(grouping){0}))
            return ir_rewrite(kernel, visit, context);
    }
    return NULL;
}
