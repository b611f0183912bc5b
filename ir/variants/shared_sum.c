// Builds the two kernels. The scratch holds one tile for each share of each block.
#include "ir/variants/shared_sum.h"

#include "ir/analysis/access.h"
#include "ir/analysis/sums.h"
#include "ir/passes/grid.h"
#include "ir/passes/hints.h"
#include "ir/variants/box.h"

enum { ADDED_ARGUMENTS = 2, SCRATCH_RANK = 3 };
// The second kernel spreads a tile over a cluster, down to this many lanes an SM.
enum { LANES_AN_SM = 4096, MOST_CTAS = 8 };

typedef struct {
    const shared_sum *sum;
    bool is_first;
    ir_value *shares, *share; // how many there are, and in the first kernel this block's
    ir_value *blocks, *block; // of the source's grid, in order
} sharer;

// Nothing before the loop may show that it runs in both kernels, and several times.
static const ir_op *find_loop(const ir_function *kernel) {
    for (const ir_op *op = ir_kernel_grid(kernel)->next; op; op = op->next) {
        if (op->code == IR_FOR)
            return op;
        if (op->regions[0] || ir_has_trait(op, IR_WRITES | IR_EFFECT))
            return NULL;
    }
    return NULL;
}

static const ir_op *find_product(const ir_op *loop) {
    if (!loop || loop->results.count != 1 || ir_result(loop)->type->shape.rank != 2 ||
        loop->attributes.unsigned_compare || !ir_equals(ir_operand(loop, 0), 0) ||
        !ir_equals(ir_operand(loop, 2), 1) || !value_is_uniform(ir_operand(loop, 1)) ||
        value_range(ir_operand(loop, 1)).low < 0 || !sums_only_reads(loop))
        return NULL;
    IR_EACH_OP (op, loop->regions[0])
        if (ir_is_product(op) && sums_private_index(loop, op) == 0)
            return op;
    return NULL;
}

int shared_sum_parameter(const ir_signature *signature, int index) {
    return index + (index >= signature->arguments.count) * ADDED_ARGUMENTS +
           (index == ir_parameter_index(signature, IR_PARAMETER_SM_COUNT, 0)) * SCRATCH_RANK;
}

static ir_signature *extend_signature(const ir_function *kernel, scalar_type element) {
    arena *memory = kernel->context->memory;
    ir_signature *signature = ARENA_NEW(memory, ir_signature);
    VECTOR_EACH (argument, kernel->signature->arguments)
        VECTOR_PUSH(memory, &signature->arguments, *argument);
    int index = signature->arguments.count;
    VECTOR_PUSH(memory, &signature->arguments,
                (ir_argument){.name = "the shares",
                              .index = index,
                              .element = element,
                              .rank = SCRATCH_RANK,
                              .is_writable = true,
                              .alias_class = index});
    VECTOR_PUSH(
        memory, &signature->arguments,
        (ir_argument){
            .name = "count", .index = index + 1, .element = SCALAR_I32, .alias_class = index + 1});
    signature->extents = kernel->signature->extents;
    return signature;
}

// The first kernel's grid has an axis for the shares before the others.
static void copy_grid(ir_rewriter *rewriter, const ir_op *grid) {
    sharer *self = rewriter->state;
    ir_builder *builder = &rewriter->builder;
    ir_values own = ir_mapped_operands(rewriter, grid);
    ir_value *counts[IR_MAX_GRID_RANK] = {self->shares};
    memcpy(counts + self->is_first, own.items, own.count * sizeof *counts);
    ir_build_op(builder, IR_GRID, counts, own.count + self->is_first, NULL);
    self->share = self->is_first ? ir_block_index(builder, self->shares, 0) : NULL;
    self->blocks = grid_block_count(builder, &own);
    self->block = ir_integer(builder, SCALAR_I64, 0);
    for (int axis = 0; axis < own.count; axis++)
        self->block = ir_binary(builder, SCALAR_ADD,
                                ir_binary(builder, SCALAR_MUL, self->block, own.items[axis]),
                                ir_block_index(builder, own.items[axis], axis + self->is_first));
}

static ir_value *scratch_tensor(ir_rewriter *rewriter, const ir_shape *tile) {
    const sharer *self = rewriter->state;
    ir_builder *builder = &rewriter->builder;
    const ir_function *function = builder->block->function;
    int index = rewriter->from->signature->arguments.count;
    ir_value *tiles = ir_binary(builder, SCALAR_MUL, self->shares, self->blocks);
    ir_value *extents[] = {ir_assume_bounded(builder, tiles, 1, SMALL_GRID_BLOCKS),
                           ir_integer(builder, SCALAR_I64, tile->sizes[0]),
                           ir_integer(builder, SCALAR_I64, tile->sizes[1])};
    ir_value *strides[] = {ir_integer(builder, SCALAR_I64, ir_shape_lanes(tile)), extents[2],
                           ir_integer(builder, SCALAR_I64, 1)};
    ir_value *pointer = ir_parameter(function, IR_PARAMETER_ARGUMENT, index);
    return ir_tensor(builder, &function->signature->arguments.items[index],
                     ir_assume_divisible(builder, pointer, VECTOR_BYTES), extents, strides);
}

static ir_access scratch_tile(ir_rewriter *rewriter, ir_value *share) {
    const sharer *self = rewriter->state;
    ir_builder *builder = &rewriter->builder;
    const ir_shape *shape = &ir_result(self->sum->loop)->type->shape;
    ir_access access = {
        .tensor = scratch_tensor(rewriter, shape), .mask = ir_bool(builder, true), .shape = *shape};
    ir_value *tile = ir_binary(builder, SCALAR_ADD,
                               ir_binary(builder, SCALAR_MUL, self->block, self->shares), share);
    access.coordinates[0] = ir_assume_bounded(builder, tile, 0, SMALL_GRID_BLOCKS - 1);
    for (int axis = 0; axis < 2; axis++)
        access.coordinates[1 + axis] = ir_lanes(builder, SCALAR_I64, 2, axis, shape->sizes[axis]);
    return access;
}

// A small tile goes without TMA, whose warps would take the registers that pointers need.
static void store_share(ir_rewriter *rewriter, const ir_op *loop) {
    const sharer *self = rewriter->state;
    ir_builder *builder = &rewriter->builder;
    ir_values operands = ir_mapped_operands(rewriter, loop);
    scalar_type counter = operands.items[1]->type->element;
    ir_value *trips = ir_convert(builder, operands.items[1], SCALAR_I64, true);
    ir_value *each = ir_binary(builder, SCALAR_CEIL_DIV, trips, self->shares);
    ir_value *first = ir_binary(builder, SCALAR_MUL, self->share, each);
    ir_value *bounds[] = {first, ir_binary(builder, SCALAR_ADD, first, each)};
    for (int i = 0; i < 2; i++)
        operands.items[i] =
            ir_convert(builder, ir_binary(builder, SCALAR_MIN, trips, bounds[i]), counter, true);
    operands.items[IR_FOR_BOUNDS] = ir_constant(builder, operands.items[IR_FOR_BOUNDS]->type, 0);
    ir_value *total = ir_result(ir_copy_op_with(rewriter, loop, &operands));
    ir_access store = scratch_tile(rewriter, self->share);
    store.value = total;
    store.attributes.no_tma = ir_shape_lanes(&store.shape) <= MOST_POINTER_LANES;
    ir_build_access(builder, IR_WRITE, &store);
    ir_build_op(builder, IR_RETURN, NULL, 0, NULL);
}

static void add_shares(ir_rewriter *rewriter, const ir_op *loop) {
    const sharer *self = rewriter->state;
    ir_builder *builder = &rewriter->builder;
    ir_value *operands[] = {ir_integer(builder, SCALAR_I64, 0), self->shares,
                            ir_integer(builder, SCALAR_I64, 1),
                            ir_mapped_operand(rewriter, loop, IR_FOR_BOUNDS)};
    ir_access read = scratch_tile(rewriter, ir_open_for(builder, operands, COUNT_OF(operands)));
    ir_value *total = operands[IR_FOR_BOUNDS];
    read.value = ir_constant(builder, total->type, 0);
    total = ir_binary(builder, SCALAR_ADD, total, ir_build_access(builder, IR_READ, &read));
    ir_close_for(builder, &total, 1);
    ir_map(rewriter, ir_result(loop), total);
}

static bool visit(ir_rewriter *rewriter, const ir_op *op) {
    const sharer *self = rewriter->state;
    if (op->code == IR_GRID)
        copy_grid(rewriter, op);
    else if (op->code == IR_BLOCK)
        ir_replace(rewriter, op,
                   ir_block_index(&rewriter->builder, ir_mapped_operand(rewriter, op, 0),
                                  op->attributes.axis + self->is_first));
    else if (op == self->sum->loop)
        (self->is_first ? store_share : add_shares)(rewriter, op);
    else
        return false;
    return true;
}

static ir_function *create_kernel(const ir_function *kernel, const ir_signature *signature,
                                  sharer self) {
    ir_function *function = ir_kernel_create(kernel->context, kernel->name, signature);
    function->location = kernel->location;
    ir_rewriter rewriter = {{&function->body, kernel->location},
                            kernel,
                            ARENA_ARRAY(function->scratch, ir_value *, kernel->value_count),
                            visit,
                            &self};
    VECTOR_EACH (parameter, kernel->body.arguments)
        ir_map(&rewriter, *parameter,
               function->body.arguments
                   .items[shared_sum_parameter(kernel->signature, (*parameter)->index)]);
    ir_value *count = ir_parameter(function, IR_PARAMETER_ARGUMENT, signature->arguments.count - 1);
    self.shares =
        ir_convert(&rewriter.builder, ir_assume_bounded(&rewriter.builder, count, 2, MOST_SHARES),
                   SCALAR_I64, true);
    return ir_rewrite_finish(&rewriter);
}

static bool is_lanewise(const ir_function *kernel) {
    IR_EACH_NESTED_OP (op, &kernel->body)
        if (ir_is_product(op) || op->code == IR_UPDATE || op->code == IR_REDUCE ||
            op->code == IR_SCAN)
            return false;
    return true;
}

bool shared_sum_create(const ir_function *kernel, shared_sum *sum) {
    sum->loop = find_loop(kernel);
    sum->product = find_product(sum->loop);
    if (!sum->product || ir_kernel_grid(kernel)->operands.count == IR_MAX_GRID_RANK ||
        ir_shape_lanes(&ir_result(sum->loop)->type->shape) > ONE_SM_ACCUMULATES)
        return false;
    const ir_type *tile = ir_result(sum->loop)->type;
    const ir_signature *signature = extend_signature(kernel, tile->element);
    sum->first = create_kernel(kernel, signature, (sharer){.sum = sum, .is_first = true});
    sum->first->hints = kernel->hints;
    sum->first->hints.reversed_axes = 0;
    sum->second = create_kernel(kernel, signature, (sharer){.sum = sum});
    int64_t ctas = ir_shape_lanes(&tile->shape) / LANES_AN_SM;
    if (ctas > 1 && is_lanewise(sum->second))
        sum->second->hints.ctas = ctas < MOST_CTAS ? (int)ctas : MOST_CTAS;
    return true;
}
