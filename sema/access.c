// Loads, stores and atomics: each takes a view's lanes to its base, and emits one access.
#include "sema/builtin.h"

enum { LOAD, GATHER, STORE, SCATTER, COMPARE_AND_SWAP = IR_ATOMIC_EXCHANGE + 1 };

typedef struct {
    sema_value target;
    ir_view_lanes lanes;
    ir_attributes attributes;
} access;

static bool constant_shape(sema_state *sema, sema_value view, ir_shape *shape) {
    const ir_view *stages = view.view->stages;
    shape->rank = stages->rank;
    for (int axis = 0; axis < shape->rank; axis++)
        if (!ir_is_integer(stages->sizes[axis], &shape->sizes[axis])) {
            sema_error(sema, view.span,
                       "an access needs a constant shape, but the size of axis %d of '%s' is only "
                       "known at run time\ncut it with 'start +: 128', partition, or chunks",
                       axis, sema_quote(sema, view.span));
            return false;
        }
    return sema_check_shape(sema, shape, view.span);
}

static bool refuse_many_elements(sema_state *sema, const access *place) {
    sema_error(sema, place->target.span, "a view's body reads single elements\nindex every axis");
    return false;
}

static bool lanes_of_elements(sema_state *sema, access *place, bool takes_elements) {
    const sema_view *view = place->target.view;
    if (view->index_count < view->stages->rank)
        return refuse_many_elements(sema, place);
    place->lanes = (ir_view_lanes){.view = view->stages,
                                   .shape = view->shape,
                                   .mask = ir_bool(&sema->builder, true),
                                   .is_indexed = true};
    int tile_count = 0;
    for (int axis = 0; axis < view->index_count; axis++) {
        place->lanes.coordinates[axis] = view->indices[axis];
        tile_count += view->indices[axis]->type->shape.rank > 0;
    }
    if (!takes_elements && !sema->mode.is_view_body)
        return sema_refuse_indices(sema, tile_count, &view->shape, place->target.span).kind;
    return true;
}

// Finds the base's coordinates and the guards for every lane of the target.
static bool resolve(sema_state *sema, access *place, bool takes_elements) {
    if (place->target.kind == SEMA_ELEMENTS)
        return lanes_of_elements(sema, place, takes_elements) &&
               ir_view_resolve(&sema->builder, &place->lanes);
    ir_shape shape;
    place->target = sema_expect(sema, place->target, SEMA_VIEW);
    if (!place->target.kind || !constant_shape(sema, place->target, &shape))
        return false;
    if (shape.rank && sema->mode.is_view_body)
        return refuse_many_elements(sema, place);
    place->lanes = ir_view_all_lanes(&sema->builder, place->target.view->stages, &shape);
    return ir_view_resolve(&sema->builder, &place->lanes);
}

static ir_shape squeezed(const ir_shape *shape) {
    ir_shape result = {0};
    for (int axis = 0; axis < shape->rank; axis++)
        if (shape->sizes[axis] != 1)
            result.sizes[result.rank++] = shape->sizes[axis];
    return result;
}

// Reshapes a number that differs from the access only in axes of length 1; any other must
// broadcast.
static ir_value *fit(sema_state *sema, access *place, sema_value number, const char *what) {
    ir_shape *shape = &place->lanes.shape;
    if (!number.kind)
        return NULL;
    if (sema->mode.is_view_body)
        return sema_join_shape(sema, shape, number, number.span) ? number.ir : NULL;
    ir_shape own = *sema_shape(number), bare_own = squeezed(&own), bare = squeezed(shape);
    if (ir_shape_equal(&bare_own, &bare))
        return ir_reshape(&sema->builder, number.ir, shape);
    if (sema_fit_shape(&own, shape))
        return ir_reshape(&sema->builder, number.ir, &own);
    sema_error(sema, number.span, "%s has shape %s, which does not match the view's %s", what,
               sema_shape_text(sema, sema_shape(number)), sema_shape_text(sema, shape));
    return NULL;
}

static ir_value *operand(sema_state *sema, access *place, sema_value value, const char *what) {
    return fit(sema, place, sema_convert(sema, value, place->target.element), what);
}

static ir_value *pad_of(sema_state *sema, access *place, const sema_call *call) {
    const sema_value *pad = sema_option(call, "pad");
    const sema_element *element = place->target.element;
    place->attributes.implicit_pad = !pad && !sema->mode.is_view_body;
    if (!pad)
        return ir_integer(&sema->builder, element->scalar, 0);
    bool needs_cast = sema_is_float(pad->element) && !sema_is_float(element);
    if (pad->is_constant && !sema_fits(*pad, element) &&
        !(needs_cast && isfinite(sema_real_value(*pad)))) {
        sema_error(sema, pad->span,
                   "the pad %s does not fit in %s, the view's type\n"
                   "pad with a value that it has, or convert first and choose with inside()",
                   sema_describe_constant(sema->memory, *pad), element->name);
        return NULL;
    }
    return operand(sema, place, *pad, "the pad");
}

static bool apply_mask(sema_state *sema, access *place, const sema_call *call) {
    ir_builder *builder = &sema->builder;
    const sema_value *option = sema_option(call, "mask");
    ir_value *mask =
        option ? fit(sema, place, sema_truth(sema, *option), "the mask") : ir_bool(builder, true);
    bool is_unchecked = false;
    if (!mask || !sema_flag_option(sema, call, "unchecked", &is_unchecked))
        return false;
    if (!is_unchecked) {
        place->lanes.mask = ir_binary(builder, SCALAR_AND, place->lanes.mask, mask);
        return true;
    }
    if (place->target.view->stages->has_clamp || sema->mode.is_view_body) {
        sema_error(sema, call->span, "'.unchecked' cannot be used %s",
                   sema->mode.is_view_body ? "in a view's body, which also runs for spare lanes"
                                           : "on a clamped view, which is made to be read outside");
        return false;
    }
    ir_value *holds = ir_binary(builder, SCALAR_OR, place->lanes.mask, ir_not(builder, mask));
    const char *text = arena_format(sema->unit->context->memory,
                                    "the .unchecked access to '%s' is outside the view",
                                    sema_quote(sema, place->target.span));
    ir_build_op(builder, IR_PROMISE, &holds, 1, &(ir_attributes){.text = text});
    place->lanes.mask = mask;
    return true;
}

static bool apply_options(sema_state *sema, access *place, const sema_call *call) {
    const sema_value *option = sema_option(call, "latency");
    int latency = 0;
    bool allows_tma = true;
    if ((option && !sema_integer_in(sema, *option, "'.latency'", 1, 10, &latency)) ||
        !sema_flag_option(sema, call, "tma", &allows_tma))
        return false;
    place->attributes.latency = (uint8_t)latency;
    place->attributes.no_tma = !allows_tma;
    return apply_mask(sema, place, call);
}

// Memory holds a bool as a byte.
static ir_value *emit(sema_state *sema, const access *place, ir_opcode code, ir_value *value,
                      ir_value *expected) {
    ir_builder *builder = &sema->builder;
    bool is_bool = place->target.element == &sema_bool;
    ir_access operands = {.tensor = place->lanes.view->tensor,
                          .mask = place->lanes.mask,
                          .value = is_bool ? ir_convert(builder, value, SCALAR_I8, false) : value,
                          .expected = is_bool && expected
                                          ? ir_convert(builder, expected, SCALAR_I8, false)
                                          : expected,
                          .shape = place->lanes.shape,
                          .attributes = place->attributes};
    operands.attributes.implicit_pad &= code == IR_READ;
    memcpy(operands.coordinates, place->lanes.coordinates, sizeof operands.coordinates);
    ir_value *result = ir_build_access(builder, code, &operands);
    return is_bool && result ? ir_binary_with(builder, SCALAR_NE, result, 0) : result;
}

// For results that no read pads. The padding check looks for the mark on the select.
static ir_value *select_pad(sema_state *sema, const access *place, ir_value *value, ir_value *pad) {
    ir_value *operands[] = {place->lanes.mask, value, pad};
    for (int i = 0; i < COUNT_OF(operands); i++)
        operands[i] = ir_broadcast(&sema->builder, operands[i], &place->lanes.shape);
    return ir_build(&sema->builder, IR_SELECT, operands[1]->type, operands, 3,
                    &(ir_attributes){.implicit_pad = place->attributes.implicit_pad});
}

static sema_value read_target(sema_state *sema, const sema_call *call, sema_value target,
                              bool takes_elements) {
    access place = {.target = target};
    if (!resolve(sema, &place, takes_elements) || !apply_options(sema, &place, call))
        return SEMA_FAILED;
    const ir_view *base = place.lanes.view;
    ir_value *pad = pad_of(sema, &place, call), *value = NULL;
    if (pad && base->kind == IR_VIEW_TENSOR) {
        value = emit(sema, &place, IR_READ, pad, NULL);
    } else if (pad) {
        value = base->compute(base->closure, &place.lanes);
        value = value ? select_pad(sema, &place, value, pad) : NULL;
    }
    return value ? sema_number_of(target.element, value, call->span) : SEMA_FAILED;
}

sema_value sema_read_elements(sema_state *sema, sema_value elements) {
    sema_locate(sema, elements.span);
    return read_target(sema, &(sema_call){.span = elements.span}, elements, true);
}

static sema_value build_load(sema_state *sema, const sema_call *call) {
    return read_target(sema, call, call->arguments[0], call->builtin->code == GATHER);
}

static bool resolve_writable(sema_state *sema, access *place, const sema_call *call,
                             bool takes_elements) {
    sema_value target = place->target = call->arguments[0];
    if ((target.kind == SEMA_VIEW || target.kind == SEMA_ELEMENTS) && target.view->read_only) {
        sema_error(sema, target.span, "cannot write to '%s': %s", sema_quote(sema, target.span),
                   target.view->read_only);
        return false;
    }
    return resolve(sema, place, takes_elements) && apply_options(sema, place, call);
}

static sema_value build_store(sema_state *sema, const sema_call *call) {
    access place = {0};
    if (!resolve_writable(sema, &place, call, call->builtin->code == SCATTER))
        return SEMA_FAILED;
    ir_value *value = operand(sema, &place, call->arguments[1], "the value");
    if (!value)
        return SEMA_FAILED;
    place.attributes.indexed = place.lanes.is_indexed;
    emit(sema, &place, IR_WRITE, value, NULL);
    return SEMA_NOTHING;
}

typedef struct {
    const char *word;
    uint8_t code;
} choice;

// The first choice is the default, and the last is zeroed.
static bool choose_word(sema_state *sema, const sema_call *call, const char *option,
                        const choice *choices, uint8_t *code) {
    const sema_value *value = sema_option(call, option);
    const char *known = "";
    for (; choices->word; choices++) {
        *code = choices->code;
        if (!value || strcmp(value->text, choices->word) == 0)
            return true;
        known = arena_format(sema->memory, "%s%s%s", known,
                             !*known           ? ""
                             : choices[1].word ? ", "
                                               : " or ",
                             choices->word);
    }
    sema_error(sema, value->span, "'.%s' must be %s, not '%s'", option, known, value->text);
    return false;
}

static bool choose_atomic(sema_state *sema, const sema_call *call, access *place) {
    static const choice orders[] = {{"acq_rel", IR_ACQUIRE_RELEASE},
                                    {"acquire", IR_ACQUIRE},
                                    {"release", IR_RELEASE},
                                    {"relaxed", IR_RELAXED},
                                    {0}};
    static const choice scopes[] = {
        {"device", IR_SCOPE_DEVICE}, {"block", IR_SCOPE_BLOCK}, {"system", IR_SCOPE_SYSTEM}, {0}};
    const sema_element *element = place->target.element;
    int code = call->builtin->code;
    bool is_float = sema_is_float(element);
    if ((code <= IR_ATOMIC_XOR && is_float) || (code == IR_ATOMIC_ADD && element == &sema_bool) ||
        (code < IR_ATOMIC_EXCHANGE && element->is_storage_only)) {
        sema_error(sema, call->span, "'%s' does not work on %s", call->builtin->name,
                   element->name);
        return false;
    }
    if (code == IR_ATOMIC_ADD && is_float)
        code = IR_ATOMIC_ADD_FLOAT;
    else if ((code == IR_ATOMIC_MAX || code == IR_ATOMIC_MIN) && element->is_unsigned)
        code = code == IR_ATOMIC_MAX ? IR_ATOMIC_MAX_UNSIGNED : IR_ATOMIC_MIN_UNSIGNED;
    place->attributes.atomic = (uint8_t)(code == COMPARE_AND_SWAP ? 0 : code);
    return choose_word(sema, call, "order", orders, &place->attributes.ordering) &&
           choose_word(sema, call, "scope", scopes, &place->attributes.scope);
}

static sema_value build_atomic(sema_state *sema, const sema_call *call) {
    access place = {0};
    if (!resolve_writable(sema, &place, call, true) || !choose_atomic(sema, call, &place))
        return SEMA_FAILED;
    bool compares = call->builtin->code == COMPARE_AND_SWAP;
    ir_value *expected =
        compares ? operand(sema, &place, call->arguments[1], "the expected value") : NULL;
    ir_value *value = operand(sema, &place, call->arguments[1 + compares], "the value");
    ir_value *pad = pad_of(sema, &place, call);
    if (!value || !pad || (compares && !expected))
        return SEMA_FAILED;
    ir_value *old = emit(sema, &place, IR_UPDATE, value, expected);
    return sema_number_of(place.target.element, select_pad(sema, &place, old, pad), call->span);
}

static sema_value build_inside(sema_state *sema, const sema_call *call) {
    ir_builder *builder = &sema->builder;
    access place = {.target = call->arguments[0]};
    if (place.target.kind == SEMA_CHUNK && !sema->mode.flat) {
        const sema_chunk *chunk = place.target.chunk;
        ir_value *positions = sema_chunk_positions(sema, chunk);
        return sema_number_of(
            &sema_bool, ir_view_guard(builder, ir_bool(builder, true), positions, chunk->count),
            call->span);
    }
    if (!resolve(sema, &place, true))
        return SEMA_FAILED;
    return sema_number_of(&sema_bool, ir_broadcast(builder, place.lanes.mask, &place.lanes.shape),
                          call->span);
}

#define READ_OPTIONS "pad mask latency tma unchecked "
#define WRITE_OPTIONS "mask latency tma unchecked "
#define ATOMIC_OPTIONS "pad mask order scope unchecked "
#define ATOMIC(name, code)                                                                         \
    {name, "xn", "view, value", ATOMIC_OPTIONS, build_atomic, code, SEMA_EFFECT}

const sema_builtin sema_access_builtins[] = {
    {"load", "x", "view", READ_OPTIONS, build_load, LOAD, SEMA_READS},
    {"store", "xn", "view, value", WRITE_OPTIONS, build_store, STORE, SEMA_EFFECT},
    {"gather", "x", "view[indices, ...]", READ_OPTIONS, build_load, GATHER, SEMA_READS},
    {"scatter", "xn", "view[indices, ...], value", WRITE_OPTIONS, build_store, SCATTER,
     SEMA_EFFECT},
    {"inside", "x", "view", NULL, build_inside, 0, SEMA_READS},
    ATOMIC("atomic_add", IR_ATOMIC_ADD),
    ATOMIC("atomic_min", IR_ATOMIC_MIN),
    ATOMIC("atomic_max", IR_ATOMIC_MAX),
    ATOMIC("atomic_and", IR_ATOMIC_AND),
    ATOMIC("atomic_or", IR_ATOMIC_OR),
    ATOMIC("atomic_xor", IR_ATOMIC_XOR),
    ATOMIC("atomic_xchg", IR_ATOMIC_EXCHANGE),
    {"atomic_cas", "xnn", "view, expected, value", ATOMIC_OPTIONS, build_atomic, COMPARE_AND_SWAP,
     SEMA_EFFECT},
    {0},
};
