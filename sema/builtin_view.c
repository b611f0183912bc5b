// Builtins that make and measure views, and those that tell a block its place in the grid.
#include "sema/builtin.h"

static sema_value count_of(sema_state *sema, const sema_call *call, ir_value *count) {
    const sema_element *element = sema_index_element(sema);
    return sema_result(call, element, ir_convert(&sema->builder, count, element->scalar, true));
}

static sema_value build_block(sema_state *sema, const sema_call *call) {
    int axis;
    if (!sema->grid)
        return sema_error(sema, call->span, "'%s' can only be used in a kernel's body",
                          call->builtin->name);
    if (!sema_integer_in(sema, call->arguments[0], "an axis of the grid", 0, IR_MAX_GRID_RANK - 1,
                         &axis))
        return SEMA_FAILED;
    if (axis >= sema->grid->operands.count)
        return sema_error(sema, call->arguments[0].span, "the grid has no axis %d: its rank is %d",
                          axis, sema->grid->operands.count);
    ir_value *value = ir_operand(sema->grid, axis);
    if (call->builtin->code)
        value = ir_block_index(&sema->builder, value, axis);
    sema_value result = count_of(sema, call, value);
    result.is_constant = false;
    return result;
}

static bool read_sizes(sema_state *sema, sema_value list, sema_value view, const char *what,
                       ir_value **sizes) {
    if (list.count != view.view->stages->rank) {
        sema_error(sema, list.span,
                   "the number of sizes, %d, does not match the rank of '%s', "
                   "which is %d",
                   list.count, sema_quote(sema, view.span), view.view->stages->rank);
        return false;
    }
    for (int axis = 0; axis < list.count; axis++) {
        int64_t size;
        sizes[axis] = sema_scalar_index(sema, list.items[axis], what);
        if (!sizes[axis])
            return false;
        if (ir_is_integer(sizes[axis], &size) && size <= 0) {
            sema_error(sema, list.items[axis].span, "%s must be positive", what);
            return false;
        }
        sizes[axis] = ir_view_bounded(&sema->builder, sizes[axis]);
    }
    return true;
}

static bool may_overlap(const sema_view *partition) {
    for (int axis = 0; axis < partition->stages->rank; axis++) {
        int64_t size, step;
        if (partition->sizes[axis] != partition->steps[axis] &&
            !(ir_is_integer(partition->sizes[axis], &size) &&
              ir_is_integer(partition->steps[axis], &step) && step >= size))
            return true;
    }
    return false;
}

static sema_value build_partition(sema_state *sema, const sema_call *call) {
    sema_value view = call->arguments[0];
    const sema_value *steps = sema_option(call, "step");
    sema_view *partition = ARENA_NEW(sema->memory, sema_view);
    partition->stages = view.view->stages;
    if (!read_sizes(sema, call->arguments[1], view, "a tile's size", partition->sizes))
        return SEMA_FAILED;
    memcpy(partition->steps, partition->sizes, sizeof partition->steps);
    if (steps && !read_sizes(sema, *steps, view, "a step", partition->steps))
        return SEMA_FAILED;
    if (!call->builtin->code)
        partition->read_only = view.view->read_only ? view.view->read_only
                                                    : "'partition' is read-only\nuse partition_mut";
    else if (view.view->read_only)
        return sema_error(sema, view.span, "partition_mut cannot write to '%s': %s",
                          sema_quote(sema, view.span), view.view->read_only);
    else if (steps && may_overlap(partition))
        return sema_error(sema, steps->span,
                          "the tiles of partition_mut must not overlap\n"
                          "each step must be a constant, and at least the tile's size");
    view.kind = SEMA_PARTITION;
    view.view = partition;
    return view;
}

static sema_value build_tiles(sema_state *sema, const sema_call *call) {
    ir_builder *builder = &sema->builder;
    const sema_view *partition = call->arguments[0].view;
    int axis;
    if (!sema_axis(sema, call->arguments[1], partition->stages->rank, &axis))
        return SEMA_FAILED;
    ir_view_range range = ir_view_present(builder, partition->stages, axis);
    ir_value *end = range.end;
    if (!ir_equals(range.begin, 0))
        end = ir_select(builder, ir_binary(builder, SCALAR_LT, range.begin, end), end,
                        ir_integer(builder, SCALAR_I64, 0));
    ir_value *count = ir_binary(builder, SCALAR_CEIL_DIV, end, partition->steps[axis]);
    return count_of(sema, call, ir_binary_with(builder, SCALAR_MAX, count, 0));
}

static sema_value build_extent(sema_state *sema, const sema_call *call) {
    ir_builder *builder = &sema->builder;
    sema_value subject = call->arguments[0];
    bool is_tile = subject.kind == SEMA_NUMBER && !sema->mode.is_view_body;
    int axis;
    if ((!is_tile && !sema_expect(sema, subject, SEMA_VIEW).kind) ||
        !sema_axis(sema, call->arguments[1],
                   is_tile ? sema_shape(subject)->rank : subject.view->stages->rank, &axis))
        return SEMA_FAILED;
    if (is_tile)
        return sema_constant(sema, &sema_i32, (uint64_t)sema_shape(subject)->sizes[axis],
                             call->span);
    ir_view_range range = ir_view_present(builder, subject.view->stages, axis);
    ir_value *length = ir_binary(builder, SCALAR_SUB, range.end, range.begin);
    return count_of(sema, call, ir_binary_with(builder, SCALAR_MAX, length, 0));
}

static sema_value build_clamped(sema_state *sema, const sema_call *call) {
    sema_value view = call->arguments[0];
    const sema_value *option = sema_option(call, "axis");
    ir_view stage = {.kind = IR_VIEW_CLAMP, .parent = view.view->stages, .clamped_axes = ~0U};
    stage.rank = stage.parent->rank;
    memcpy(stage.sizes, stage.parent->sizes, sizeof stage.sizes);
    int axis;
    if (option && !sema_axis(sema, *option, stage.rank, &axis))
        return SEMA_FAILED;
    if (option)
        stage.clamped_axes = 1U << axis;
    view.view = &(sema_view){.read_only = "a clamped view is read-only"};
    return sema_add_stage(sema, view, &stage);
}

static sema_value build_words(sema_state *sema, const sema_call *call) {
    sema_value view = call->arguments[0];
    const ir_view *stages = view.view->stages;
    const char *text = sema_quote(sema, view.span);
    if (!stages->packed_bits)
        return sema_error(sema, view.span, "'%s' is not a view of a packed tensor", text);
    if (stages->packed_axis < 0)
        return sema_error(sema, view.span,
                          "'%s' does not keep the packed axis, so it has no words\n"
                          "only slice that axis, or pass it through a projection unchanged",
                          text);
    if (!ir_view_has_words(stages))
        return sema_error(sema, view.span,
                          "'%s' is not word-aligned\non the packed axis, starts "
                          "and lengths must plainly be multiples of %d",
                          text, IR_WORD_BITS / stages->packed_bits);
    view.element = &sema_u32;
    return sema_add_stage(sema, view, ir_view_words(&sema->builder, stages));
}

static sema_value build_chunks(sema_state *sema, const sema_call *call) {
    sema_value count = call->arguments[0], length = call->arguments[1];
    sema_chunk *range = ARENA_NEW(sema->memory, sema_chunk);
    ir_shape shape;
    range->count = sema_scalar_index(sema, count, "the number of elements");
    if (!range->count ||
        !sema_shape_of_list(
            sema,
            (sema_value){.kind = SEMA_LIST, .span = length.span, .count = 1, .items = &length},
            &shape))
        return SEMA_FAILED;
    range->count = ir_view_bounded(&sema->builder, range->count);
    range->length = shape.sizes[0];
    return (sema_value){
        .kind = SEMA_CHUNKS, .element = sema_element_below(sema, count), .chunk = range};
}

ir_value *sema_chunk_positions(sema_state *sema, const sema_chunk *chunk) {
    return ir_binary(&sema->builder, SCALAR_ADD, chunk->start,
                     ir_lanes(&sema->builder, SCALAR_I64, 1, 0, chunk->length));
}

static sema_value build_indices(sema_state *sema, const sema_call *call) {
    ir_builder *builder = &sema->builder;
    sema_value chunk = call->arguments[0];
    ir_value *positions = sema_chunk_positions(sema, chunk.chunk);
    return sema_number_of(chunk.element,
                          ir_convert(builder, positions, chunk.element->scalar, true), call->span);
}

const sema_builtin sema_view_builtins[] = {
    {"block", "n", "axis", NULL, build_block, true, 0},
    {"blocks", "n", "axis", NULL, build_block, false, 0},
    {"partition", "vl", "view, [m, n]", "step ", build_partition, false, 0},
    {"partition_mut", "vl", "view, [m, n]", "step ", build_partition, true, 0},
    {"tiles", "pn", "partition, axis", NULL, build_tiles, 0, 0},
    {"extent", "xn", "view, axis", NULL, build_extent, 0, 0},
    {"clamped", "v", "view", "axis ", build_clamped, 0, 0},
    {"words", "v", "view", NULL, build_words, 0, 0},
    {"chunks", "nn", "n, B", NULL, build_chunks, 0, SEMA_TILES},
    {"indices", "c", "chunk", NULL, build_indices, 0, SEMA_TILES},
    {0},
};
