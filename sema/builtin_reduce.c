// Reductions and scans.
#include "sema/builtin.h"

enum { ALL_AXES = -1 };

// How lanes are combined: by an operation, or by the user's function.
typedef struct {
    const sema_element *element;
    scalar_op operation;
    const sema_value *function;
    uint64_t identity;
} combiner;

static bool axis_of(sema_state *sema, const sema_call *call, int *axis) {
    const sema_value *option = sema_option(call, "axis");
    *axis = ALL_AXES;
    return !option || sema_axis(sema, *option, sema_shape(call->arguments[0])->rank, axis);
}

// The tile in the type that it is combined in.
static sema_value operand_for(sema_state *sema, scalar_op operation, sema_value tile) {
    if (operation == SCALAR_AND || operation == SCALAR_OR)
        return sema_truth(sema, tile);
    bool accumulates = operation == SCALAR_ADD || operation == SCALAR_MUL;
    tile = sema_settle(sema, tile);
    if (tile.kind && (accumulates || tile.element->is_storage_only))
        tile = sema_promote(sema, tile);
    if (tile.kind && accumulates && scalar_bits(tile.element->scalar) < 32)
        return sema_cast(sema, tile, &sema_f32);
    return tile;
}

static combiner combiner_for(scalar_op operation, const sema_element *element) {
    if (element == &sema_bool && (operation == SCALAR_MIN || operation == SCALAR_MAX))
        operation = operation == SCALAR_MIN ? SCALAR_AND : SCALAR_OR;
    return (combiner){element, operation, NULL,
                      ir_identity(operation, element->scalar, !element->is_unsigned)};
}

static bool has_tiles(const ir_block *block) {
    IR_EACH_OP (op, block)
        if (op->results.count && ir_result(op)->type->shape.rank)
            return true;
    return false;
}

static ir_value *call_combiner(sema_state *sema, const combiner *how, ir_value *const *lanes) {
    source_span span = how->function->span;
    sema_value pair[] = {sema_number_of(how->element, lanes[0], span),
                         sema_number_of(how->element, lanes[1], span)};
    sema_mode outer = sema->mode;
    sema->mode = (sema_mode){.flat = "the helper of a reduction or a scan"};
    sema_value result = sema_call_function(sema, *how->function, pair, 2, span);
    result.span = span;
    result = sema_convert(sema, result, how->element);
    if (result.kind && (sema_is_tile(result) || has_tiles(sema->builder.block)))
        result = sema_error(sema, span, "%s must work on scalars alone", sema->mode.flat);
    sema->mode = outer;
    return result.kind ? result.ir : NULL;
}

// A reduce or a scan. The region's first argument holds the earlier lanes. NULL after an error.
static ir_value *combine(sema_state *sema, ir_opcode code, const combiner *how, ir_value *tile,
                         ir_attributes attributes) {
    ir_builder *builder = &sema->builder;
    ir_context *context = sema->unit->context;
    attributes.identities = arena_copy(context->memory, &how->identity, sizeof how->identity);
    ir_op *op = ir_build_op(builder, code, &tile, 1, &attributes);
    sema_region_enter(sema, op);
    ir_value *lanes[2];
    for (int i = 0; i < 2; i++)
        lanes[i] = ir_add_argument(builder->block, ir_scalar_type(context, how->element->scalar));
    ir_value *both = how->function ? call_combiner(sema, how, lanes)
                                   : ir_apply(builder, how->operation, !how->element->is_unsigned,
                                              lanes[0], lanes[1]);
    builder->location = op->location;
    if (both)
        ir_build_op(builder, IR_YIELD, &both, 1, NULL);
    sema_region_leave(sema);
    ir_shape shape = {0};
    for (int axis = 0; axis < tile->type->shape.rank; axis++)
        if (code == IR_SCAN || axis != attributes.axis)
            shape.sizes[shape.rank++] = tile->type->shape.sizes[axis];
    return both ? ir_add_result(op, ir_reshaped_type(context, tile->type, &shape)) : NULL;
}

// One axis stays, with length 1; all of them go.
static ir_value *reduce(sema_state *sema, const combiner *how, ir_value *tile, int axis) {
    ir_shape shape = tile->type->shape;
    if (axis == ALL_AXES) {
        while (tile && shape.rank--)
            tile = reduce(sema, how, tile, shape.rank);
        return tile ? ir_reshape(&sema->builder, tile, &(ir_shape){0}) : NULL;
    }
    shape.sizes[axis] = 1;
    tile = how->function
               ? combine(sema, IR_REDUCE, how, tile, (ir_attributes){.axis = (uint8_t)axis})
               : ir_reduce(&sema->builder, how->operation, !how->element->is_unsigned, tile, axis);
    return tile ? ir_reshape(&sema->builder, tile, &shape) : NULL;
}

static sema_value scan(sema_state *sema, const sema_call *call, const combiner *how, ir_value *tile,
                       int axis) {
    ir_attributes attributes = {.axis = (uint8_t)(axis == ALL_AXES ? 0 : axis)};
    if (axis == ALL_AXES && tile->type->shape.rank != 1)
        return sema_error(sema, call->span, "'%s' of %s needs an .axis", call->builtin->name,
                          sema_type_text(sema, call->arguments[0]));
    if (!sema_flag_option(sema, call, "reverse", &attributes.reverse))
        return SEMA_FAILED;
    tile = combine(sema, IR_SCAN, how, tile, attributes);
    return tile ? sema_number_of(how->element, tile, call->span) : SEMA_FAILED;
}

static bool is_scan(const sema_call *call) {
    return strstr(call->builtin->options, "reverse");
}

static sema_value reduce_or_scan(sema_state *sema, const sema_call *call, const combiner *how,
                                 ir_value *tile) {
    int axis;
    if (!axis_of(sema, call, &axis))
        return SEMA_FAILED;
    if (is_scan(call))
        return scan(sema, call, how, tile, axis);
    tile = reduce(sema, how, tile, axis);
    return tile ? sema_number_of(how->element, tile, call->span) : SEMA_FAILED;
}

static sema_value build_standard(sema_state *sema, const sema_call *call) {
    sema_value tile = operand_for(sema, call->builtin->code, call->arguments[0]);
    if (!tile.kind)
        return tile;
    combiner how = combiner_for(call->builtin->code, tile.element);
    return reduce_or_scan(sema, call, &how, tile.ir);
}

static sema_value build_custom(sema_state *sema, const sema_call *call) {
    sema_value tile = sema_settle(sema, call->arguments[0]), identity = call->arguments[2];
    if (tile.kind && tile.element->is_storage_only)
        tile = sema_promote(sema, tile);
    if (!tile.kind || !sema_require_constant(sema, identity, "the identity"))
        return SEMA_FAILED;
    identity = sema_convert(sema, identity, tile.element);
    combiner how = {.element = tile.element, .function = &call->arguments[1]};
    if (!identity.kind || !ir_is_constant(identity.ir, &how.identity))
        return SEMA_FAILED;
    return reduce_or_scan(sema, call, &how, tile.ir);
}

static sema_value build_extreme(sema_state *sema, const sema_call *call) {
    const char *name = call->builtin->name;
    if (call->count == 1 && sema->mode.flat)
        return sema_error(sema, call->span, "'%s' of one tile cannot be used in %s", name,
                          sema->mode.flat);
    if (call->count == 1)
        return build_standard(sema, call);
    if (call->option_count)
        return sema_error(sema, call->span, "%s(a, b) works lane by lane, so it takes no .axis",
                          name);
    return sema_binary(sema, call->builtin->code, name, call->arguments[0], call->arguments[1],
                       call->span);
}

// The least position that holds the extreme. If all lanes are NaN none does, and the result is 0.
static sema_value build_position(sema_state *sema, const sema_call *call) {
    ir_builder *builder = &sema->builder;
    sema_value tile = operand_for(sema, call->builtin->code, call->arguments[0]);
    int axis;
    if (!tile.kind || !axis_of(sema, call, &axis))
        return SEMA_FAILED;
    const ir_shape *shape = sema_shape(tile);
    combiner extreme = combiner_for(call->builtin->code, tile.element);
    combiner least = combiner_for(SCALAR_MIN, &sema_i32);
    int64_t count = axis == ALL_AXES ? ir_shape_lanes(shape) : shape->sizes[axis];
    ir_value *positions =
        axis == ALL_AXES ? ir_reshape(builder, ir_lanes(builder, SCALAR_I32, 1, 0, count), shape)
                         : ir_lanes(builder, SCALAR_I32, shape->rank, axis, count);
    ir_value *is_best =
        ir_binary(builder, SCALAR_EQ, tile.ir, reduce(sema, &extreme, tile.ir, axis));
    positions = ir_select(builder, is_best, positions, ir_integer(builder, SCALAR_I32, count));
    ir_value *first = reduce(sema, &least, positions, axis);
    return sema_number_of(&sema_i32, ir_binary_with(builder, SCALAR_AND, first, count - 1),
                          call->span);
}

#define REDUCTION(name, build, code)                                                               \
    {name, "n", "tile, .axis = k", "axis ", build, code, SEMA_TILES}
#define SCAN(name, code)                                                                           \
    {name, "n", "tile, .axis = k", "axis reverse ", build_standard, code, SEMA_TILES}

const sema_builtin sema_reduce_builtins[] = {
    {"max", "n|n", "a, b) or max(tile, .axis = k", "axis ", build_extreme, SCALAR_MAX, 0},
    {"min", "n|n", "a, b) or min(tile, .axis = k", "axis ", build_extreme, SCALAR_MIN, 0},
    REDUCTION("sum", build_standard, SCALAR_ADD),
    REDUCTION("prod", build_standard, SCALAR_MUL),
    REDUCTION("any", build_standard, SCALAR_OR),
    REDUCTION("all", build_standard, SCALAR_AND),
    REDUCTION("argmax", build_position, SCALAR_MAX),
    REDUCTION("argmin", build_position, SCALAR_MIN),
    {"reduce", "nhn", "tile, helper, identity", "axis ", build_custom, 0, SEMA_TILES},
    SCAN("cumsum", SCALAR_ADD),
    SCAN("cumprod", SCALAR_MUL),
    {"scan", "nhn", "tile, helper, identity", "axis reverse ", build_custom, 0, SEMA_TILES},
    {0},
};
