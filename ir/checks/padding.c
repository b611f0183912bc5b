// Follows the lanes that loads may pad, and reports where they would change a result: in a
// reduction, a scan or a matrix product, or as the index of a store.
#include "ir/checks/padding.h"

#include "ir/checks/edges.h"
#include "ir/checks/ragged.h"

// Each sweep takes what is known once more round every loop.
enum { MOST_SWEEPS = 8 };

typedef struct {
    arena *memory;
    tile_edges **tiles;              // by value id; NULL until a tile is reached
    const tile_edges **sides;        // by the id of an op's result: see sides_at
    const ragged_context **contexts; // by op id
    diagnostics *report;             // NULL until the last sweep
    bool has_news;
} checker;

static const tile_edges *edges_of(const checker *self, const ir_value *value) {
    static const tile_edges none;
    return self->tiles[value->id] ? self->tiles[value->id] : &none;
}

static edge edge_of(const checker *self, const ir_value *value, lane_bits along) {
    return edge_along(edges_of(self, value), value, along);
}

static tile_edges plain_data(const ir_value *value) {
    return (tile_edges){.varies = lane_bits_of(&value->type->shape, ~0U)};
}

static tile_edges *entry_of(checker *self, const ir_value *value) {
    tile_edges **entry = &self->tiles[value->id];
    if (!*entry) {
        *entry = ARENA_NEW(self->memory, tile_edges);
        **entry = plain_data(value);
    }
    return *entry;
}

static bool has_lanes(const ir_value *value) {
    return value->type->kind == IR_TYPE_TILE && ir_shape_lanes(&value->type->shape) > 1;
}

static void note_callers(diagnostics *report, const ir_location *location) {
    for (const ir_location *call = location->caller; call; call = call->caller)
        diagnostics_note(report, call->span, "in the helper called here");
}

static void refuse(const checker *self, const ir_op *op, const edge *padding, const char *text,
                   const char *hint) {
    if (!self->report)
        return;
    diagnostics_error(self->report, op->location->span, "%s", text);
    note_callers(self->report, op->location);
    diagnostics_note(self->report, padding->load->location->span,
                     "this has no .pad, so its lanes outside the view are zeros");
    diagnostics_hint(self->report, "%s", hint);
}

// One edge for each set of axes along which the condition that `op` takes or makes may be false.
static const tile_edges *sides_at(checker *self, const ir_op *op, ir_value *condition) {
    if (self->sides[ir_result(op)->id])
        return self->sides[ir_result(op)->id];
    tile_edges *sides = ARENA_NEW(self->memory, tile_edges);
    arena *scratch = arena_create(NULL);
    guard_list guards = ragged_guards(scratch, condition, op->block, self->contexts[op->id]);
    VECTOR_EACH (guard, guards)
        edges_add(sides, (edge){.along = lane_bits_of(&condition->type->shape, guard->axes),
                                .kind = EDGE_KNOWN});
    arena_destroy(scratch);
    return self->sides[ir_result(op)->id] = sides;
}

static bool drops_lanes(const checker *self, const ir_value *mask, lane_bits along) {
    edge past = edge_of(self, mask, along);
    return past.kind == EDGE_SETTLED || edge_equals(&past, SCALAR_I1, 0);
}

// The edges of an access's coordinates that hold padding, in lanes that are on.
static tile_edges padded_indices(const checker *self, const ir_op *access) {
    tile_edges found = {0};
    for (int i = IR_ACCESS_FIRST_AXIS; i < access->operands.count; i++) {
        const tile_edges *index = edges_of(self, ir_operand(access, i));
        for (const edge *own = index->edges; own < index->edges + index->count; own++)
            if (own->load && !drops_lanes(self, ir_operand(access, IR_ACCESS_MASK), own->along))
                edges_add(&found, (edge){own->along, EDGE_UNKNOWN, .load = own->load});
    }
    return found;
}

// For an op that gives `pad` where `mask` is false.
static tile_edges padded(checker *self, const ir_op *op, ir_value *mask, const ir_value *pad) {
    tile_edges result = plain_data(ir_result(op));
    const tile_edges *sides = sides_at(self, op, mask);
    uint64_t bits;
    bool is_zero = ir_is_constant(pad, &bits) && !bits;
    bool is_least = is_zero && op->code == IR_READ && ir_accessed_argument(op)->is_unsigned;
    for (int i = 0; i < sides->count; i++)
        edges_add(&result, (edge){sides->edges[i].along, is_zero ? EDGE_KNOWN : EDGE_SETTLED,
                                  is_least, .load = op->attributes.implicit_pad ? op : NULL});
    return result;
}

static tile_edges follow_read(checker *self, const ir_op *op) {
    tile_edges result =
        padded(self, op, ir_operand(op, IR_ACCESS_MASK), ir_operand(op, IR_ACCESS_VALUE));
    tile_edges fetched = padded_indices(self, op);
    fetched.varies = result.varies;
    for (int i = 0; i < result.count; i++)
        if (edge_along(&fetched, ir_result(op), result.edges[i].along).kind == EDGE_DATA)
            edges_add(&fetched, result.edges[i]);
    return fetched;
}

static void check_store(const checker *self, const ir_op *op) {
    tile_edges indices = padded_indices(self, op);
    if (indices.count)
        refuse(
            self, op, indices.edges,
            op->code == IR_WRITE ? "padding may be used as an index of this store"
                                 : "padding may be used as an index of this atomic",
            "load the indices with '.pad = -1', which is outside every view, or add a .mask here");
}

// A comparison of anything but padding may be how the author tells the lanes that are inside.
static tile_edges follow_lanewise(checker *self, const ir_op *op) {
    if (op->code == IR_SELECT && op->attributes.implicit_pad)
        return padded(self, op, ir_operand(op, 0), ir_operand(op, 2));
    const tile_edges *operands[IR_MAX_LANEWISE_OPERANDS];
    for (int i = 0; i < op->operands.count; i++)
        operands[i] = edges_of(self, ir_operand(op, i));
    tile_edges result = edges_of_lanewise(op, operands);
    if (scalar_is_comparison(ir_scalar_op(op)) && sides_at(self, op, ir_result(op))->count) {
        lane_bits along = result.varies;
        for (int i = 0; i < result.count; i++)
            along &= result.edges[i].load ? ~result.edges[i].along : UINT64_MAX;
        edges_add(&result, (edge){.along = along, .kind = EDGE_SETTLED});
    }
    return result;
}

static tile_edges follow_rearrangement(const checker *self, const ir_op *op) {
    const ir_shape *to = &ir_result(op)->type->shape;
    int8_t places[IR_MAX_RANK];
    for (int axis = 0; axis < to->rank; axis++)
        places[op->code == IR_PERMUTE ? op->attributes.permutation[axis] : axis] = (int8_t)axis;
    const ir_value *first = ir_operand(op, 0);
    tile_edges result = edges_move(edges_of(self, first), &first->type->shape, to, places);
    if (op->code == IR_CAT) {
        const ir_value *second = ir_operand(op, 1);
        tile_edges rest = edges_move(edges_of(self, second), &second->type->shape, to, places);
        edges_join(&result, &rest);
        result.varies = plain_data(ir_result(op)).varies;
    }
    return result;
}

static bool is_harmless(const ir_op *op, int index, const edge *padding) {
    scalar_type element = ir_operand(op, index)->type->element;
    uint64_t identity = op->attributes.identities[index];
    bool takes_largest = element != SCALAR_I1 && identity == ir_identity(SCALAR_MAX, element, true);
    bool takes_least = identity == ir_identity(SCALAR_MIN, element, true);
    return edge_equals(padding, element, identity) || (padding->is_least && takes_largest) ||
           (padding->kind == EDGE_REPEATED &&
            (takes_largest || takes_least || element == SCALAR_I1));
}

static void refuse_reduction(const checker *self, const ir_op *op, int index, const edge *padding) {
    scalar_type element = ir_operand(op, index)->type->element;
    const char *neutral = "neutral";
    if (scalar_is_float(element)) {
        double identity = scalar_to_double(element, op->attributes.identities[index]);
        neutral = !isinf(identity) ? arena_format(self->memory, "%g", identity)
                  : identity < 0   ? "-INFINITY"
                                   : "INFINITY";
    }
    refuse(self, op, padding,
           op->code == IR_SCAN ? "padding may change the result of this scan"
                               : "padding may change the result of this reduction",
           arena_format(self->memory,
                        "give the load a .pad that has no effect here, or replace those lanes: "
                        "'inside(view) ? value : %s'",
                        neutral));
}

// What a line along the combined axis gives, when all of it is past an edge.
static edge combined_line(const ir_op *op, int index, edge line) {
    scalar_op combiner = ir_combiner(op) ? ir_scalar_op(ir_combiner(op)) : SCALAR_NONE;
    scalar_type element = ir_operand(op, index)->type->element;
    bool is_stable =
        edge_equals(&line, element, op->attributes.identities[index]) ||
        (combiner && edge_equals(&line, element,
                                 scalar_apply(combiner, element, true, line.value, line.value)));
    if (line.kind == EDGE_KNOWN && !is_stable)
        return (edge){line.along, EDGE_UNKNOWN, .load = line.load};
    return line;
}

static void follow_reduction(checker *self, const ir_op *op) {
    const ir_shape *shape = &ir_operand(op, 0)->type->shape;
    int axis = op->attributes.axis;
    lane_bits combined = lane_bits_of(shape, 1U << axis);
    tile_edges all = plain_data(ir_operand(op, 0));
    for (int i = 0; i < op->operands.count; i++) {
        const tile_edges *tile = edges_of(self, ir_operand(op, i));
        for (const edge *own = tile->edges; own < tile->edges + tile->count; own++) {
            if (!(own->along & combined)) {
                edge line = combined_line(op, i, *own);
                line.kind = op->operands.count > 1 && line.load ? EDGE_UNKNOWN : line.kind;
                edges_add(&all, line);
            } else if (own->load && !is_harmless(op, i, own)) {
                refuse_reduction(self, op, i, own);
            } else if (own->load) {
                edges_add(&all, (edge){own->along, EDGE_REPEATED, .load = own->load});
            }
        }
    }
    int8_t places[IR_MAX_RANK];
    for (int i = 0; i < shape->rank; i++)
        places[i] = (int8_t)(i == axis ? -1 : i - (i > axis));
    VECTOR_EACH (result, op->results)
        if (has_lanes(*result))
            *entry_of(self, *result) =
                op->code == IR_SCAN ? all
                                    : edges_move(&all, shape, &(*result)->type->shape, places);
}

// The products along the shared axis vanish if either factor is zero.
static void check_shared_axis(const checker *self, const ir_op *op) {
    int rank = ir_result(op)->type->shape.rank;
    edge factors[2];
    for (int i = 0; i < 2; i++) {
        const ir_value *factor = ir_operand(op, i);
        factors[i] =
            edge_of(self, factor, lane_bits_of(&factor->type->shape, 1U << (rank - 1 - i)));
        if (factors[i].kind == EDGE_SETTLED || edge_equals(&factors[i], factor->type->element, 0))
            return;
    }
    if (factors[0].load || factors[1].load)
        refuse(self, op, &factors[!factors[0].load],
               "padding that is no longer zero may enter the sums of this mma",
               "make those lanes zero in one operand, as in 'inside(view) ? value : 0'");
}

static tile_edges follow_mma(const checker *self, const ir_op *op) {
    const ir_value *sum = ir_operand(op, 2);
    const ir_shape *shape = &sum->type->shape;
    tile_edges products = plain_data(sum), result = products;
    check_shared_axis(self, op);
    for (int i = 0; i < 2; i++) {
        const ir_value *factor = ir_operand(op, i);
        int8_t places[IR_MAX_RANK];
        for (int axis = 0; axis < shape->rank; axis++)
            places[axis] = (int8_t)(axis == shape->rank - 1 - i ? -1 : axis);
        tile_edges kept = edges_move(edges_of(self, factor), &factor->type->shape, shape, places);
        for (const edge *own = kept.edges; own < kept.edges + kept.count; own++) {
            bool is_zero = edge_equals(own, factor->type->element, 0);
            edges_add(&products,
                      (edge){own->along, is_zero ? EDGE_KNOWN : EDGE_UNKNOWN, .load = own->load});
        }
    }
    const tile_edges *terms[] = {&products, edges_of(self, sum)};
    for (int i = 0; i < 2; i++)
        for (const edge *own = terms[i]->edges; own < terms[i]->edges + terms[i]->count; own++)
            edges_add(&result, edge_of_sum(edge_along(&products, ir_result(op), own->along),
                                           edge_of(self, sum, own->along), sum->type->element));
    return result;
}

static void flow(checker *self, ir_value *const *from, ir_value *const *to, int count) {
    for (int i = 0; i < count; i++)
        if (has_lanes(to[i]))
            self->has_news |= edges_join(entry_of(self, to[i]), edges_of(self, from[i]));
}

static void follow_control(checker *self, const ir_op *op) {
    bool is_loop = op->code == IR_FOR || op->code == IR_LOOP;
    const ir_op *target = is_loop ? op : ir_terminator_target(op);
    if (!target)
        return;
    int count = op->code == IR_FOR ? op->results.count : op->operands.count;
    ir_value *const *values = op->operands.items + (op->operands.count - count);
    if (!count)
        return;
    if (is_loop || op->code == IR_CONTINUE)
        flow(self, values, target->regions[0]->arguments.items + (target->code == IR_FOR), count);
    if (target->code != IR_LOOP || op->code == IR_BREAK)
        flow(self, values, target->results.items, count);
}

static tile_edges follow_value(checker *self, const ir_op *op) {
    switch (op->code) {
    case IR_READ: return follow_read(self, op);
    case IR_RESHAPE: return *edges_of(self, ir_operand(op, 0));
    case IR_BROADCAST:
    case IR_PERMUTE:
    case IR_EXTRACT:
    case IR_CAT: return follow_rearrangement(self, op);
    case IR_MMAF:
    case IR_MMAI: return follow_mma(self, op);
    default:
        if (ir_is_constant(ir_result(op), NULL))
            return (tile_edges){0};
        return ir_has_trait(op, IR_LANEWISE) ? follow_lanewise(self, op)
                                             : plain_data(ir_result(op));
    }
}

static void sweep(checker *self, const ir_function *kernel) {
    self->has_news = false;
    IR_EACH_NESTED_OP (op, &kernel->body) {
        if (op->code == IR_WRITE || op->code == IR_UPDATE)
            check_store(self, op);
        if (op->code == IR_REDUCE || op->code == IR_SCAN)
            follow_reduction(self, op);
        else if (op->code == IR_FOR || op->code == IR_LOOP || ir_has_trait(op, IR_TERMINATOR))
            follow_control(self, op);
        else if (op->code != IR_IF && op->results.count && has_lanes(ir_result(op)))
            *entry_of(self, ir_result(op)) = follow_value(self, op);
    }
}

static bool check(const ir_function *kernel, diagnostics *report) {
    arena *memory = arena_create(NULL);
    checker self = {memory, ARENA_ARRAY(memory, tile_edges *, kernel->value_count),
                    ARENA_ARRAY(memory, const tile_edges *, kernel->value_count),
                    ragged_find_contexts(memory, kernel), .has_news = true};
    int errors = report->error_count;
    for (int i = 0; i < MOST_SWEEPS && self.has_news; i++)
        sweep(&self, kernel);
    self.report = report;
    sweep(&self, kernel);
    arena_destroy(memory);
    return report->error_count == errors;
}

// Most kernels pass as they are, and are spared the copy.
bool ir_check_padding(const ir_function *kernel, diagnostics *report) {
    if (check(kernel, &(diagnostics){.memory = report->memory}))
        return true;
    ir_function *ordinary = ragged_assume_ordinary(kernel);
    bool passes = check(ordinary, report);
    ir_function_destroy(ordinary);
    return passes;
}
