// Writes the header and the grid of a retiled kernel, and says which elements a block takes.
#include "ir/variants/retile.h"

#include "ir/variants/box.h"
#include "ir/variants/pointwise.h"

// Elements that are taken in order are numbered in 32 bits.
enum { MOST_ELEMENTS_IN_ORDER = 1 << 30 };

typedef struct {
    kernel_domain domain;
    ir_value *length, *is_dense[2];
} flattener;

int retile_element_bytes(const kernel_domain *domain) {
    int widest = 1;
    for (const ir_op *op = domain->store->block->function->body.first; op->code != IR_GRID;
         op = op->next)
        if (op->code == IR_TENSOR &&
            ir_tensors_have_same_extents(ir_result(op), domain->pattern.access.tensor) &&
            scalar_bytes(ir_result(op)->type->element) > widest)
            widest = scalar_bytes(ir_result(op)->type->element);
    return widest;
}

static bool may_grow(const kernel_domain *domain, int axis, int64_t length) {
    return axis >= 0 &&
           value_range(ir_tensor_extent(domain->pattern.access.tensor, axis)).high > length;
}

bool retile_widen(const kernel_domain *domain, tiling *tiles) {
    int last = domain->pattern.rank - 1;
    int64_t wanted = RETILE_BLOCK_BYTES / retile_element_bytes(domain);
    int64_t lanes = ir_shape_lanes(&domain->pattern.access.shape);
    tiling wide = *tiles = (tiling){.rows = last ? domain->axes[last - 1].length : 1,
                                    .columns = domain->axes[last].length};
    if (2 * lanes >= wanted)
        return false;
    for (int64_t step = 1; step < wanted; step *= 2) {
        if (wide.rows * wide.columns < wanted && may_grow(domain, last, wide.columns))
            wide.columns *= 2;
        if (wide.rows * wide.columns < wanted && may_grow(domain, last - 1, wide.rows))
            wide.rows *= 2;
    }
    if (wide.rows * wide.columns <= lanes)
        return false;
    *tiles = wide;
    return true;
}

static ir_function *finish(ir_rewriter *rewriter, const kernel_domain *domain,
                           const pointwise_tile *tile, int swizzle) {
    ir_function *function = rewriter->builder.block->function;
    if (!pointwise_translate(rewriter, domain, tile)) {
        ir_function_destroy(function);
        return NULL;
    }
    ir_build_op(&rewriter->builder, IR_RETURN, NULL, 0, NULL);
    function->hints.swizzle = swizzle;
    function->hints.reversed_axes = 0;
    return ir_rewrite_finish(rewriter);
}

// Whether the strides are those of a dense tensor whose fastest axis is the last, or the first.
static ir_value *is_dense(ir_rewriter *rewriter, const ir_op *tensor, bool is_reversed,
                          ir_value **length) {
    ir_builder *builder = &rewriter->builder;
    int rank = tensor->attributes.tensor->rank;
    ir_value *dense = ir_bool(builder, true);
    *length = ir_integer(builder, SCALAR_I64, 1);
    for (int i = 0; i < rank; i++) {
        int axis = is_reversed ? i : rank - 1 - i;
        ir_value *stride = ir_mapped(rewriter, ir_tensor_stride(ir_result(tensor), axis));
        dense =
            ir_binary(builder, SCALAR_AND, dense, ir_binary(builder, SCALAR_EQ, stride, *length));
        *length = ir_binary(builder, SCALAR_MUL, *length,
                            ir_mapped(rewriter, ir_tensor_extent(ir_result(tensor), axis)));
    }
    return dense;
}

static bool flatten_tensor(ir_rewriter *rewriter, const ir_op *op) {
    flattener *self = rewriter->state;
    ir_builder *builder = &rewriter->builder;
    if (op->code != IR_TENSOR || op->attributes.tensor->packed_bits ||
        !ir_tensors_have_same_extents(ir_result(op), self->domain.pattern.access.tensor))
        return false;
    for (int reversed = 1; reversed >= 0; reversed--)
        self->is_dense[reversed] = ir_binary(builder, SCALAR_AND, self->is_dense[reversed],
                                             is_dense(rewriter, op, reversed, &self->length));
    ir_map(rewriter, ir_result(op),
           ir_tensor_as_line(builder, op->attributes.tensor, ir_mapped_operand(rewriter, op, 0),
                             self->length));
    return true;
}

static ir_function *flatten(const ir_function *kernel, flattener *self) {
    ir_rewriter rewriter = ir_rewrite_begin(kernel, flatten_tensor, self);
    ir_builder *builder = &rewriter.builder;
    self->is_dense[0] = self->is_dense[1] = ir_bool(builder, true);
    ir_rewrite_ops(&rewriter, kernel->body.first, ir_kernel_grid(kernel));
    ir_require(builder, ir_binary(builder, SCALAR_OR, self->is_dense[0], self->is_dense[1]));
    ir_shape line = {1, {RETILE_BLOCK_BYTES / retile_element_bytes(&self->domain)}};
    ir_value *domain = ir_mapped(&rewriter, self->domain.pattern.access.tensor);
    return finish(&rewriter, &self->domain,
                  &(pointwise_tile){.own = box_of_block(builder, domain, &line)}, 0);
}

ir_function *retile_flat(const ir_function *kernel) {
    arena *memory = arena_create(NULL);
    flattener self = {0};
    ir_function *flat = domain_find(memory, kernel, &self.domain) && self.domain.pattern.rank > 1
                            ? flatten(kernel, &self)
                            : NULL;
    arena_destroy(memory);
    return flat;
}

static bool test_assumption(ir_rewriter *rewriter, const ir_op *op) {
    if (op->code != IR_ASSUME || op->attributes.predicate != IR_ASSUME_BOUNDED)
        return false;
    ir_builder *builder = &rewriter->builder;
    ir_value *value = ir_mapped_operand(rewriter, op, 0);
    interval known = value_range(value);
    ir_value *wide = ir_convert(builder, value, SCALAR_I64, true);
    if (op->attributes.low > known.low)
        ir_require(builder, ir_binary_with(builder, SCALAR_GE, wide, op->attributes.low));
    if (op->attributes.high < known.high)
        ir_require(builder, ir_binary_with(builder, SCALAR_LE, wide, op->attributes.high));
    return ir_replace(rewriter, op, value);
}

static pointwise_tile take_box(ir_builder *builder, ir_value *domain, const tiling *tiles) {
    ir_shape shape = box_matrix_tile(ir_tensor_argument(domain)->rank, tiles->rows, tiles->columns);
    pointwise_tile tile = {.own = box_of_block(builder, domain, &shape)};
    for (int axis = 0; axis < shape.rank; axis++)
        tile.inside[axis] = ir_binary(builder, SCALAR_LT, tile.own.coordinates[axis],
                                      ir_tensor_extent(domain, axis));
    return tile;
}

static pointwise_tile take_in_order(ir_builder *builder, ir_value *domain, const tiling *tiles) {
    int rank = ir_tensor_argument(domain)->rank;
    int64_t most = tiles->most_elements ? tiles->most_elements : MOST_ELEMENTS_IN_ORDER;
    ir_value *count = ir_integer(builder, SCALAR_I64, 1);
    for (int axis = 0; axis < rank; axis++)
        count = ir_binary(builder, SCALAR_MUL, count, ir_tensor_extent(domain, axis));
    ir_require(builder, ir_binary_with(builder, SCALAR_LE, count, most));
    count = ir_assume_bounded(builder, count, 0, most);
    pointwise_tile tile = {.own.shape = {1, {tiles->columns}}};
    ir_value *number;
    box_cover(builder, &count, &tile.own.shape, &number);
    tile.own.mask = ir_binary(builder, SCALAR_LT, number, count);
    for (int axis = rank - 1; axis >= 0; axis--) {
        ir_value *extent = ir_tensor_extent(domain, axis);
        tile.inside[axis] = tile.own.mask;
        tile.own.coordinates[axis] = axis ? ir_binary(builder, SCALAR_REM, number, extent) : number;
        number = ir_binary(builder, SCALAR_DIV, number, extent);
    }
    return tile;
}

ir_function *retile(const kernel_domain *domain, const tiling *tiles) {
    const ir_function *kernel = domain->store->block->function;
    ir_rewriter rewriter = ir_rewrite_begin(kernel, test_assumption, NULL);
    ir_builder *builder = &rewriter.builder;
    ir_rewrite_ops(&rewriter, kernel->body.first, ir_kernel_grid(kernel));
    ir_value *output = ir_mapped(&rewriter, domain->pattern.access.tensor);
    ir_value *row = ir_tensor_extent(output, domain->pattern.rank - 1);
    if (tiles->longest_row)
        ir_require(builder, ir_binary_with(builder, SCALAR_LE, row, tiles->longest_row));
    if (tiles->most_rows)
        ir_require(builder, ir_binary_with(builder, SCALAR_LE,
                                           ir_tensor_extent(output, domain->pattern.rank - 2),
                                           tiles->most_rows));
    pointwise_tile tile = (tiles->rows ? take_box : take_in_order)(builder, output, tiles);
    return finish(&rewriter, domain, &tile, tiles->swizzle);
}
