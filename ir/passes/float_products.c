// Moves f32 products to the tensor cores, which have no f32 form, without losing precision. An f32
// is the exact sum of three bf16s, and six products of such parts leave out less than one rounding.
// Products that are too small to pay for that are made in f64.
#include "ir/analysis/sums.h"
#include "ir/passes/parts.h"
#include "ir/passes/passes.h"

enum {
    LEAST_SPLIT_LANES = 64 * 64,
    LEAST_STAGED_LANES = 64 * 32, // where the factors are in parts already
    LEAST_SPLIT_SIDE = 16,
    LEAST_WIDENED_SIDE = 8,
};

typedef struct {
    pass_context *context;
    const ir_op *splitting; // the loop that is being copied twice
    ir_value *is_done;      // whether the first copy did well; NULL until the second is made
    map parts;              // of each value that was read as parts, by its id in the new function
} converter;

static bool has_f32_sides(const ir_op *op, int64_t least) {
    if (op->code != IR_MMAF || ir_operand(op, 0)->type->element != SCALAR_F32)
        return false;
    const ir_shape *left = &ir_operand(op, 0)->type->shape,
                   *right = &ir_operand(op, 1)->type->shape;
    return left->sizes[left->rank - 2] >= least && left->sizes[left->rank - 1] >= least &&
           right->sizes[right->rank - 1] >= least;
}

bool parts_are_read(const ir_value *factor) {
    while (ir_defined_by(factor, IR_RESHAPE) || ir_defined_by(factor, IR_PERMUTE))
        factor = ir_operand(factor->op, 0);
    return ir_defined_by(factor, IR_READ) && ir_accessed_argument(factor->op)->holds_parts;
}

static int count_staged(const ir_op *op) {
    return parts_are_read(ir_operand(op, 0)) + parts_are_read(ir_operand(op, 1));
}

static int splittable_sum(const ir_op *loop, const ir_op *op) {
    bool is_large = has_f32_sides(op, LEAST_SPLIT_SIDE) &&
                    ir_shape_lanes(&ir_result(op)->type->shape) >=
                        (count_staged(op) == 2 ? LEAST_STAGED_LANES : LEAST_SPLIT_LANES);
    return is_large ? sums_private_index(loop, op) : -1;
}

// The loop must be free to run twice. Only innermost loops are copied, which bounds the growth.
static bool may_split(const ir_op *loop) {
    if (!sums_only_reads(loop))
        return false;
    IR_EACH_OP (op, loop->regions[0])
        if (splittable_sum(loop, op) >= 0)
            return true;
    return false;
}

static ir_value *multiply(ir_builder *builder, ir_value *left, ir_value *right, ir_value *sum) {
    return ir_build(builder, IR_MMAF, sum->type, (ir_value *[]){left, right, sum}, 3, NULL);
}

int parts_sum_index(const ir_op *op) {
    const ir_op *loop = op->block->owner;
    int sum = loop && loop->code == IR_FOR ? splittable_sum(loop, op) : -1;
    return sum >= 0 && sums_only_reads(loop) ? sum : -1;
}

bool parts_are_multiplied(const ir_function *kernel, int read_factors) {
    IR_EACH_NESTED_OP (op, &kernel->body)
        if (parts_sum_index(op) >= 0 && count_staged(op) == read_factors)
            return true;
    return false;
}

// False unless the factor was read as parts.
static bool find_parts(ir_rewriter *rewriter, const ir_value *factor, ir_value **parts) {
    const converter *self = rewriter->state;
    ir_value **known = map_get(&self->parts, &factor->id, sizeof factor->id);
    if (known)
        return memcpy(parts, known, PART_COUNT * sizeof *parts);
    if ((!ir_defined_by(factor, IR_RESHAPE) && !ir_defined_by(factor, IR_PERMUTE)) ||
        !find_parts(rewriter, ir_operand(factor->op, 0), parts))
        return false;
    const ir_type *type =
        ir_tile_type(ir_builder_context(&rewriter->builder), SCALAR_BF16, &factor->type->shape);
    for (int i = 0; i < PART_COUNT; i++)
        parts[i] = ir_build(&rewriter->builder, factor->op->code, type, &parts[i], 1,
                            &factor->op->attributes);
    return true;
}

// Tensor cores truncate, so they sum the small terms first, and apart from the running sum.
static ir_value *multiply_parts(ir_rewriter *rewriter, ir_value *const *operands) {
    ir_builder *builder = &rewriter->builder;
    ir_value *parts[2][PART_COUNT], *step = ir_constant(builder, operands[2]->type, 0);
    for (int side = 0; side < 2; side++)
        if (!find_parts(rewriter, operands[side], parts[side]))
            parts_split(builder, operands[side], parts[side]);
    for (int order = PART_COUNT - 1; order >= 0; order--)
        for (int i = order; i >= 0; i--)
            step = multiply(builder, parts[0][i], parts[1][order - i], step);
    return ir_binary(builder, SCALAR_ADD, operands[2], step);
}

static ir_value *multiply_widened(ir_builder *builder, ir_value *const *operands) {
    ir_value *wide[3];
    for (int i = 0; i < 3; i++)
        wide[i] = ir_convert(builder, operands[i], SCALAR_F64, true);
    return ir_convert(builder, multiply(builder, wide[0], wide[1], wide[2]),
                      operands[2]->type->element, true);
}

// Private sums stay in f64 from trip to trip.
static void widen_loop(ir_rewriter *rewriter, const ir_op *loop) {
    ir_builder *builder = &rewriter->builder;
    ir_values operands = ir_mapped_operands(rewriter, loop);
    IR_EACH_OP (op, loop->regions[0]) {
        int sum = has_f32_sides(op, LEAST_WIDENED_SIDE) ? sums_private_index(loop, op) : -1;
        if (sum >= 0)
            operands.items[IR_FOR_BOUNDS + sum] =
                ir_convert(builder, operands.items[IR_FOR_BOUNDS + sum], SCALAR_F64, true);
    }
    ir_op *copy = ir_begin_loop(rewriter, loop, &operands);
    ir_finish_loop(rewriter, loop, copy);
    for (int i = 0; i < loop->results.count; i++) {
        const ir_value *old = loop->results.items[i];
        ir_value *result = copy->results.items[i];
        result->type = operands.items[IR_FOR_BOUNDS + i]->type;
        if (result->type != old->type)
            ir_map(rewriter, old, ir_convert(builder, result, SCALAR_F32, true));
    }
}

static ir_value *take_slice(ir_builder *builder, ir_value *x, int axis, ir_value *index) {
    ir_shape shape = x->type->shape;
    ir_value *operands[1 + IR_MAX_RANK] = {x};
    for (int i = 0; i < shape.rank; i++)
        operands[1 + i] = i == axis ? index : ir_integer(builder, SCALAR_I32, 0);
    shape.sizes[axis] = 1;
    return ir_build(builder, IR_EXTRACT,
                    ir_reshaped_type(ir_builder_context(builder), x->type, &shape), operands,
                    1 + shape.rank, NULL);
}

// In f32, one term a trip: written out whole, it would take tileiras longer than all the rest.
// The trips depend on `is_done`, which is false here, because tileiras unrolls a constant count.
static ir_value *multiply_slices(ir_builder *builder, ir_value *const *operands,
                                 ir_value *is_done) {
    const ir_shape *left = &operands[0]->type->shape;
    ir_value *zero = ir_integer(builder, SCALAR_I32, 0);
    ir_value *trips = ir_integer(builder, SCALAR_I32, left->sizes[left->rank - 1]);
    ir_value *bounds[] = {zero, ir_select(builder, is_done, zero, trips),
                          ir_integer(builder, SCALAR_I32, 1), operands[2]};
    ir_value *index = ir_open_for(builder, bounds, COUNT_OF(bounds));
    ir_value *columns = take_slice(builder, operands[0], left->rank - 1, index);
    ir_value *rows = take_slice(builder, operands[1], left->rank - 2, index);
    ir_value *sum = multiply(builder, columns, rows, bounds[IR_FOR_BOUNDS]);
    ir_close_for(builder, &sum, 1);
    return sum;
}

static ir_value *is_all_finite(ir_builder *builder, ir_value *x) {
    ir_value *all = ir_binary(builder, SCALAR_LT, ir_apply(builder, SCALAR_ABS, true, x, NULL),
                              ir_float(builder, SCALAR_F32, INFINITY));
    while (all->type->shape.rank)
        all = ir_reduce(builder, SCALAR_AND, false, all, all->type->shape.rank - 1);
    return all;
}

// Runs the loop on parts, and again as it stands if that left a sum infinite or NaN.
static void split_loop(ir_rewriter *rewriter, const ir_op *loop) {
    converter *self = rewriter->state;
    ir_builder *builder = &rewriter->builder, outside = *builder;
    pass_remark(self->context, builder, "f32 factors are multiplied as three bf16 parts each");
    ir_values operands = ir_mapped_operands(rewriter, loop);
    self->splitting = loop;
    const ir_op *first = ir_copy_op_with(rewriter, loop, &operands);

    ir_value *is_done = ir_bool(builder, true);
    IR_EACH_OP (op, loop->regions[0]) {
        int sum = splittable_sum(loop, op);
        if (sum >= 0)
            is_done = ir_binary(builder, SCALAR_AND, is_done,
                                is_all_finite(builder, first->results.items[sum]));
    }
    ir_op *branch = ir_build_if(builder, is_done);
    builder->block = branch->regions[0];
    ir_build_yield(builder, first->results.items, first->results.count);
    builder->block = branch->regions[1];
    self->is_done = is_done;
    const ir_op *second = ir_copy_op_with(rewriter, loop, &operands);
    self->splitting = NULL;
    self->is_done = NULL;
    ir_build_yield(builder, second->results.items, second->results.count);
    *builder = outside;
    ir_copy_results(rewriter, loop, branch);
}

static ir_value *read_factor(ir_rewriter *rewriter, const ir_op *op) {
    converter *self = rewriter->state;
    arena *memory = self->context->memory;
    ir_access read = ir_mapped_access(rewriter, op);
    // The retry is rare, so it must not take shared memory from the first loop's pipeline.
    if (self->is_done) {
        read.attributes.no_tma = true;
        read.attributes.latency = 1;
    }
    if (!ir_accessed_argument(op)->holds_parts)
        return ir_build_access(&rewriter->builder, IR_READ, &read);
    ir_value **parts = ARENA_ARRAY(memory, ir_value *, PART_COUNT);
    ir_value *values = parts_read(&rewriter->builder, &read, parts);
    *map_slot(memory, &self->parts, &values->id, sizeof values->id) = parts;
    return values;
}

static bool writes_parts(const ir_op *op) {
    return op->code == IR_WRITE && ir_accessed_argument(op)->holds_parts;
}

static bool has_fast_f64(int architecture) {
    return architecture == 80 || architecture == 90 || architecture == 100;
}

static bool visit(ir_rewriter *rewriter, const ir_op *op) {
    const converter *self = rewriter->state;
    bool widens = has_fast_f64(self->context->options->architecture);
    // The general variant, whose grid may be large, is kept small.
    bool splits = op->code == IR_FOR && self->context->has_small_grid && may_split(op);
    if (splits || (op->code == IR_FOR && widens)) {
        (splits ? split_loop : widen_loop)(rewriter, op);
        return true;
    }
    if (op->code == IR_READ)
        return ir_replace(rewriter, op, read_factor(rewriter, op));
    if (writes_parts(op)) {
        ir_access write = ir_mapped_access(rewriter, op);
        parts_write(&rewriter->builder, &write);
        return true;
    }
    if (!has_f32_sides(op, LEAST_WIDENED_SIDE))
        return false;
    ir_values operands = ir_mapped_operands(rewriter, op);
    if (self->splitting && splittable_sum(self->splitting, op) >= 0)
        return ir_replace(rewriter, op,
                          self->is_done
                              ? multiply_slices(&rewriter->builder, operands.items, self->is_done)
                              : multiply_parts(rewriter, operands.items));
    return widens && ir_replace(rewriter, op, multiply_widened(&rewriter->builder, operands.items));
}

ir_function *pass_float_products(const ir_function *kernel, pass_context *context) {
    IR_EACH_NESTED_OP (op, &kernel->body)
        if (has_f32_sides(op, LEAST_WIDENED_SIDE) ||
            (ir_is_access(op) && ir_accessed_argument(op)->holds_parts))
            return ir_rewrite(kernel, visit, &(converter){.context = context});
    return NULL;
}
