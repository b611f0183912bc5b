// Maps the logical grid onto the hardware's. Blocks are numbered with the last axis fastest, so
// neighbours in time are neighbours in memory. This pass also drops the header.
#include "ir/passes/grid.h"

#include "ir/analysis/linear.h"
#include "ir/passes/passes.h"

// A large grid is laid out in rows of this many blocks.
enum { ROW_BLOCKS = 1 << 23 };

typedef struct {
    const pass_context *context;
    ir_value *indices[IR_MAX_GRID_RANK];
    bool is_persistent;
} mapping;

ir_value *grid_block_count(ir_builder *builder, const ir_values *counts) {
    ir_value *blocks = ir_integer(builder, SCALAR_I64, 1);
    VECTOR_EACH (count, *counts)
        blocks = ir_binary(builder, SCALAR_MUL, blocks, *count);
    return blocks;
}

void grid_for_hardware(ir_builder *host, ir_value *blocks, const ir_hints *hints, bool is_small,
                       ir_value **axes) {
    axes[0] = blocks;
    axes[1] = axes[2] = ir_integer(host, SCALAR_I64, 1);
    if (!is_small) {
        axes[0] = ir_binary_with(host, SCALAR_MIN, blocks, ROW_BLOCKS);
        axes[1] = ir_binary_with(host, SCALAR_CEIL_DIV, blocks, ROW_BLOCKS);
    } else if (hints->persistent) {
        ir_value *resident = ir_convert(
            host, ir_parameter(host->block->function, IR_PARAMETER_SM_COUNT, 0), SCALAR_I64, true);
        resident =
            ir_binary_with(host, SCALAR_MUL, resident, hints->occupancy ? hints->occupancy : 1);
        resident = ir_binary_with(host, SCALAR_CEIL_DIV, resident, hints->ctas ? hints->ctas : 1);
        axes[0] = ir_binary(host, SCALAR_MIN, blocks, resident);
    }
}

static ir_value *hardware_value(ir_builder *builder, ir_opcode code, int axis) {
    ir_op *op = ir_build_op(builder, code, NULL, 0, NULL);
    for (int i = 0; i < 3; i++)
        ir_add_result(op, ir_scalar_type(ir_builder_context(builder), SCALAR_I32));
    return op->results.items[axis];
}

// Splits `*number` into its remainder, which is returned, and its quotient.
static ir_value *take_digit(ir_builder *builder, ir_value **number, ir_value *base) {
    int64_t largest = (int64_t)scalar_largest(base->type->element, true);
    ir_value *whole = ir_assume_bounded(builder, *number, 0, largest);
    base = ir_assume_bounded(builder, base, 1, largest);
    *number = ir_apply(builder, SCALAR_DIV, false, whole, base);
    return ir_binary(builder, SCALAR_SUB, whole, ir_binary(builder, SCALAR_MUL, *number, base));
}

// Walks the last two axes in groups of `rows` rows, column by column; the last group may be short.
static void swizzle(ir_builder *builder, ir_value *const *counts, int64_t rows, ir_value **row,
                    ir_value **column) {
    ir_value *within =
        ir_apply(builder, SCALAR_REM, false, *row, ir_constant(builder, (*row)->type, rows));
    ir_value *first = ir_binary(builder, SCALAR_SUB, *row, within);
    ir_value *place =
        ir_binary(builder, SCALAR_ADD, ir_binary(builder, SCALAR_MUL, within, counts[1]), *column);

    // Every block has the same two heights to divide by, so the host can prepare for them.
    ir_value *short_height = ir_binary_with(builder, SCALAR_REM, counts[0], rows);
    ir_value *is_short = ir_binary(builder, SCALAR_EQ,
                                   ir_binary(builder, SCALAR_SUB, counts[0], first), short_height);
    ir_value *heights[] = {ir_constant(builder, place->type, rows),
                           ir_binary_with(builder, SCALAR_MAX, short_height, 1)};
    ir_value *columns[] = {place, place}, *offsets[2];
    for (int i = 0; i < 2; i++)
        offsets[i] = take_digit(builder, &columns[i], heights[i]);
    *column = ir_select(builder, is_short, columns[1], columns[0]);
    *row =
        ir_binary(builder, SCALAR_ADD, first, ir_select(builder, is_short, offsets[1], offsets[0]));
}

static void find_indices(ir_rewriter *rewriter, const ir_values *counts, ir_value *number) {
    mapping *self = rewriter->state;
    ir_builder *builder = &rewriter->builder;
    const ir_hints *hints = &rewriter->from->hints;
    ir_value *lengths[IR_MAX_GRID_RANK], *digits[IR_MAX_GRID_RANK];
    int axes[IR_MAX_GRID_RANK], rank = 0;
    for (int axis = 0; axis < counts->count; axis++) {
        self->indices[axis] = ir_integer(builder, SCALAR_I64, 0);
        if (!ir_equals(counts->items[axis], 1)) {
            lengths[rank] = ir_convert(builder, counts->items[axis], number->type->element, true);
            axes[rank++] = axis;
        }
    }
    for (int i = rank - 1; i >= 0; i--)
        digits[i] = i ? take_digit(builder, &number, lengths[i]) : number;
    if (hints->swizzle > 1 && rank > 1)
        swizzle(builder, lengths + rank - 2, hints->swizzle, &digits[rank - 2], &digits[rank - 1]);
    for (int i = 0; i < rank; i++) {
        if (hints->reversed_axes >> axes[i] & 1)
            digits[i] = ir_binary(builder, SCALAR_SUB,
                                  ir_binary_with(builder, SCALAR_SUB, lengths[i], 1), digits[i]);
        int64_t most = self->context->has_small_grid ? SMALL_GRID_BLOCKS : IR_MAX_BLOCKS;
        int64_t count = value_range(counts->items[axes[i]]).high;
        count = count < 1 ? 1 : count < most ? count : most;
        self->indices[axes[i]] = ir_convert(
            builder, ir_assume_bounded(builder, digits[i], 0, count - 1), SCALAR_I64, true);
    }
}

// Emits the kernel's body within the loop or the test that the hardware's grid needs.
static void map_blocks(ir_rewriter *rewriter, const ir_op *grid) {
    mapping *self = rewriter->state;
    ir_builder *builder = &rewriter->builder;
    ir_values counts = ir_mapped_operands(rewriter, grid);
    ir_value *blocks = grid_block_count(builder, &counts);
    ir_value *number = hardware_value(builder, IR_GET_TILE_BLOCK_ID, 0);
    ir_builder outside = *builder;
    if (!self->context->has_small_grid) {
        ir_value *row = ir_convert(builder, number->op->results.items[1], SCALAR_I64, false);
        number =
            ir_binary(builder, SCALAR_ADD, ir_binary_with(builder, SCALAR_MUL, row, ROW_BLOCKS),
                      ir_convert(builder, number, SCALAR_I64, false));
        ir_op *spare = ir_build_if(builder, ir_binary(builder, SCALAR_GE, number, blocks));
        ir_build_op(&(ir_builder){spare->regions[0], builder->location}, IR_RETURN, NULL, 0, NULL);
        ir_build_yield(&(ir_builder){spare->regions[1], builder->location}, NULL, 0);
    } else if (rewriter->from->hints.persistent) {
        ir_value *bounds[] = {number, ir_convert(builder, blocks, SCALAR_I32, true),
                              hardware_value(builder, IR_GET_NUM_TILE_BLOCKS, 0)};
        number = ir_open_for(builder, bounds, IR_FOR_BOUNDS);
        self->is_persistent = true;
    }
    find_indices(rewriter, &counts, number);
    ir_rewrite_ops(rewriter, grid->next, NULL);
    *builder = outside;
    if (self->is_persistent)
        ir_build_op(builder, IR_RETURN, NULL, 0, NULL);
}

static bool visit(ir_rewriter *rewriter, const ir_op *op) {
    const mapping *self = rewriter->state;
    switch (op->code) {
    case IR_GRID: map_blocks(rewriter, op); return true;
    case IR_BLOCK: ir_map(rewriter, ir_result(op), self->indices[op->attributes.axis]); return true;
    case IR_TENSOR:
    case IR_REQUIRE: return true;
    case IR_RETURN:
        ir_build_op(&rewriter->builder, self->is_persistent ? IR_CONTINUE : IR_RETURN, NULL, 0,
                    NULL);
        return true;
    default: return false;
    }
}

ir_function *pass_map_grid(const ir_function *kernel, pass_context *context) {
    return ir_rewrite(kernel, visit, &(mapping){.context = context});
}
