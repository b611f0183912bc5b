// Gives the interior of a tensor a path of its own. A guard that cuts through a vector makes every
// access to it narrow, so the code is copied under a test that implies such guards, and the next
// simplify removes them there.
#include "ir/analysis/access.h"
#include "ir/passes/passes.h"

// Larger code is not worth copying.
enum { MOST_COPIED_OPS = 4000 };

typedef VECTOR(linear) slack_list;

static void add_slack(arena *memory, const guard *guard, slack_list *slacks) {
    if (guard->opaque || !linear_is_affine(&guard->slack))
        return;
    linear slack = guard_least_slack(guard);
    if (interval_fits(linear_range(&slack), SCALAR_I64))
        VECTOR_PUSH(memory, slacks, slack);
}

// The guards of each `?:` in a loop's body that masks a tile by position, such as a causal mask.
static void find_masks(arena *memory, const ir_op *loop, slack_list *slacks) {
    IR_EACH_OP (op, loop->regions[0]) {
        if (op->code != IR_SELECT ||
            ir_shape_lanes(&ir_result(op)->type->shape) < WIDE_ACCESS_LANES)
            continue;
        guard_list guards = {0};
        guards_collect(memory, ir_operand(op, 0), !ir_is_constant(ir_operand(op, 1), NULL),
                       &guards);
        VECTOR_EACH (guard, guards)
            add_slack(memory, guard, slacks);
    }
}

// The worst lane's slack, for each guard under `op` that keeps an aligned access from being wide.
static void find_costly_guards(arena *memory, const ir_op *op, slack_list *slacks) {
    access_pattern pattern;
    for (int i = 0; i < 2 && op->regions[i]; i++)
        IR_EACH_OP (inner, op->regions[i])
            find_costly_guards(memory, inner, slacks);
    if (op->code == IR_UPDATE || !access_analyse_op(memory, op, &pattern))
        return;
    int64_t lanes = access_aligned_lanes(&pattern);
    if (lanes == 1 || ir_shape_lanes(&pattern.access.shape) < WIDE_ACCESS_LANES)
        return;
    int run_axis = pattern.axes[access_contiguous_axis(&pattern)].run_axis;
    VECTOR_EACH (guard, pattern.guards)
        if (guard_granularity(guard, run_axis, lanes) < lanes)
            add_slack(memory, guard, slacks);
}

static ir_value *build_mapped(ir_rewriter *rewriter, const linear *form) {
    linear mapped = linear_mapped(rewriter, form);
    return linear_build(&rewriter->builder, &mapped, SCALAR_I64, 0);
}

// Narrows the trips [*first, *past) to those in which the slack is not negative.
static bool bound_trips(ir_rewriter *rewriter, const ir_op *loop, linear slack, ir_value **first,
                        ir_value **past) {
    ir_builder *builder = &rewriter->builder;
    ir_value *counter = loop->regions[0]->arguments.items[0];
    int64_t slope = linear_coefficient(&slack, counter);
    linear_add_term(&slack, (linear_term){counter, 0, 0, -slope});
    if (!slope || !linear_is_known_at(&slack, loop))
        return false;
    ir_value *trips = ir_binary_with(builder, SCALAR_FLOOR_DIV, build_mapped(rewriter, &slack),
                                     slope < 0 ? -slope : slope);
    if (slope < 0)
        *past =
            ir_binary(builder, SCALAR_MIN, *past, ir_binary_with(builder, SCALAR_ADD, trips, 1));
    else
        *first =
            ir_binary(builder, SCALAR_MAX, *first, ir_binary(builder, SCALAR_NEG, trips, NULL));
    return true;
}

// Copies the loop for some of its trips, and passes its results on to the next copy.
static void copy_trips(ir_rewriter *rewriter, const ir_op *loop, ir_values *operands,
                       ir_value *first, ir_value *past) {
    scalar_type element = operands->items[2]->type->element;
    operands->items[0] = ir_convert(&rewriter->builder, first, element, true);
    operands->items[1] = ir_convert(&rewriter->builder, past, element, true);
    const ir_op *copy = ir_copy_op_with(rewriter, loop, operands);
    for (int i = 0; i < copy->results.count; i++)
        operands->items[IR_FOR_BOUNDS + i] = copy->results.items[i];
}

static bool split_loop(ir_rewriter *rewriter, const ir_op *loop) {
    pass_context *context = rewriter->state;
    ir_builder *builder = &rewriter->builder;
    if (!ir_equals(ir_operand(loop, 2), 1) || loop->attributes.unsigned_compare ||
        ir_block_has(loop->regions[0], IR_FOR))
        return false;
    slack_list slacks = {0};
    // A product's loads go through TMA, which clips for nothing.
    (ir_has_product(loop->regions[0]) ? find_masks : find_costly_guards)(context->memory, loop,
                                                                         &slacks);
    ir_values operands = ir_mapped_operands(rewriter, loop);
    ir_value *lower = ir_convert(builder, operands.items[0], SCALAR_I64, true), *first = lower;
    ir_value *upper = ir_convert(builder, operands.items[1], SCALAR_I64, true), *past = upper;
    bool has_interior = false;
    VECTOR_EACH (slack, slacks)
        has_interior |= bound_trips(rewriter, loop, *slack, &first, &past);
    // The bounds go back to the counter's type, so they must not have left its range.
    scalar_type element = operands.items[0]->type->element;
    if (!has_interior || !interval_fits(value_range(first), element) ||
        !interval_fits(value_range(past), element))
        return false;
    pass_remark(context, builder, "the loop's interior trips run without guards");
    if (first != lower)
        copy_trips(rewriter, loop, &operands, lower, ir_binary(builder, SCALAR_MIN, first, upper));
    copy_trips(rewriter, loop, &operands, first, past);
    if (past != upper)
        copy_trips(rewriter, loop, &operands, ir_binary(builder, SCALAR_MAX, first, past), upper);
    return true;
}

static bool visit_loops(ir_rewriter *rewriter, const ir_op *op) {
    return op->code == IR_FOR && split_loop(rewriter, op);
}

static bool depends_on_block(const linear *form) {
    for (int i = 0; i < form->count; i++)
        if (ir_defined_by(form->terms[i].atom, IR_BLOCK))
            return true;
    return false;
}

// The test for this block being interior, from `op` to the kernel's end; NULL if nothing gains.
static ir_value *interior_test(ir_rewriter *rewriter, const ir_op *op) {
    pass_context *context = rewriter->state;
    ir_builder *builder = &rewriter->builder;
    ir_value *test = NULL;
    for (const ir_op *later = op; later && (test || later == op); later = later->next) {
        slack_list slacks = {0};
        find_costly_guards(context->memory, later, &slacks);
        VECTOR_EACH (slack, slacks)
            if (depends_on_block(slack) && linear_is_known_at(slack, op)) {
                ir_value *holds =
                    ir_binary_with(builder, SCALAR_GE, build_mapped(rewriter, slack), 0);
                test = test ? ir_binary(builder, SCALAR_AND, test, holds) : holds;
            }
    }
    return test;
}

static bool visit(ir_rewriter *rewriter, const ir_op *op) {
    ir_value *test = op->block->owner ? NULL : interior_test(rewriter, op);
    if (!test)
        return visit_loops(rewriter, op);
    ir_builder outside = rewriter->builder;
    pass_remark(rewriter->state, &outside, "interior blocks take a path without guards");
    ir_op *branch = ir_build_if(&outside, test);
    for (int i = 0; i < 2; i++) {
        rewriter->builder.block = branch->regions[i];
        rewriter->visit = i ? NULL : visit_loops;
        ir_rewrite_ops(rewriter, op, op->block->last);
        ir_build_yield(&rewriter->builder, NULL, 0);
    }
    rewriter->builder = outside;
    ir_build_op(&outside, IR_RETURN, NULL, 0, NULL);
    return true;
}

ir_function *pass_split_interior(const ir_function *kernel, pass_context *context) {
    if (kernel->op_count > MOST_COPIED_OPS)
        return NULL;
    if (ir_has_product(&kernel->body))
        return ir_block_has(&kernel->body, IR_SELECT) ? ir_rewrite(kernel, visit_loops, context)
                                                      : NULL;
    slack_list slacks = {0};
    IR_EACH_OP (op, &kernel->body)
        find_costly_guards(context->memory, op, &slacks);
    return slacks.count ? ir_rewrite(kernel, visit, context) : NULL;
}
