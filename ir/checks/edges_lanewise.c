// What a lanewise op makes of the lanes past a ragged edge.
#include "ir/build.h"
#include "ir/checks/edges.h"

static edge holding(edge from, edge_kind kind, uint64_t value) {
    return (edge){.along = from.along, .kind = kind, .value = value, .load = from.load};
}

// For when nothing is known of the op.
static edge mixture(const edge *operands, int count) {
    edge mixed = {.along = operands[0].along, .kind = EDGE_REPEATED};
    for (const edge *operand = operands; operand < operands + count; operand++) {
        if (operand->kind == EDGE_SETTLED)
            return *operand;
        bool is_uniform =
            operand->kind == EDGE_UNIFORM || (operand->kind == EDGE_KNOWN && !operand->load);
        if (!is_uniform && operand->kind != EDGE_REPEATED)
            mixed.kind = EDGE_UNKNOWN;
        // The load to blame is one whose lanes are no longer zero, if there is one.
        if (operand->load && (!mixed.load || operand->kind != EDGE_KNOWN || operand->value))
            mixed.load = operand->load;
    }
    return mixed;
}

static bool absorbs(scalar_op operation, const edge *x, scalar_type element, bool is_left) {
    switch (operation) {
    case SCALAR_MUL:
    case SCALAR_AND: return edge_equals(x, element, 0);
    case SCALAR_OR: return edge_equals(x, element, scalar_largest(element, false));
    case SCALAR_DIV:
    case SCALAR_REM:
    case SCALAR_CEIL_DIV:
    case SCALAR_FLOOR_DIV:
    case SCALAR_SHL:
    case SCALAR_SHR:
    case SCALAR_POW: return is_left && edge_equals(x, element, 0);
    default: return false;
    }
}

// True if the edge leaves the data that it meets as it was, as when an accumulator takes a tile.
static bool is_neutral(const ir_op *op, const edge *x, scalar_type element) {
    scalar_op operation = ir_scalar_op(op);
    switch (operation) {
    case SCALAR_MAX:
        if (x->is_least)
            return true;
        [[fallthrough]];
    case SCALAR_ADD:
    case SCALAR_SUB:
    case SCALAR_OR:
    case SCALAR_XOR:
    case SCALAR_AND:
    case SCALAR_MUL:
    case SCALAR_MIN:
        return edge_equals(x, element, ir_identity(operation, element, op->attributes.is_signed));
    default: return false;
    }
}

static edge edge_of_pair(const ir_op *op, edge x, edge y, scalar_type element) {
    edge pair[] = {x, y}, mixed = mixture(pair, 2);
    if (x.kind == EDGE_KNOWN && y.kind == EDGE_KNOWN)
        return holding(
            mixed, EDGE_KNOWN,
            scalar_apply(ir_scalar_op(op), element, op->attributes.is_signed, x.value, y.value));
    for (int i = 0; i < 2 && mixed.kind != EDGE_SETTLED; i++)
        if (absorbs(ir_scalar_op(op), &pair[i], element, i == 0) ||
            (pair[!i].kind == EDGE_DATA && is_neutral(op, &pair[i], element)))
            return holding(mixed, EDGE_KNOWN, pair[i].value);
    return mixed;
}

edge edge_of_sum(edge x, edge y, scalar_type element) {
    return edge_of_pair(&(ir_op){.code = IR_ADDF}, x, y, element);
}

static edge edge_of_select(const edge *operands, scalar_type element) {
    edge condition = operands[0], mixed = mixture(operands, 3);
    if (condition.kind == EDGE_SETTLED)
        return condition;
    if (condition.kind == EDGE_KNOWN) {
        edge taken = operands[condition.value ? 1 : 2];
        if (taken.load)
            return taken;
        return edge_equals(&taken, element, 0) ? holding(condition, EDGE_KNOWN, 0)
                                               : (edge){.along = taken.along, .kind = EDGE_SETTLED};
    }
    if (operands[1].kind == EDGE_KNOWN && edge_equals(&operands[2], element, operands[1].value))
        return holding(mixed, EDGE_KNOWN, operands[1].value);
    if (condition.load || mixed.kind == EDGE_SETTLED || (operands[1].load && operands[2].load))
        return mixed;
    return operands[1].load ? operands[1] : operands[2].load ? operands[2] : mixed;
}

static bool is_natural(const edge *edge, const ir_value *value) {
    scalar_type element = value->type->element;
    uint64_t bits;
    return edge->is_least ||
           (ir_is_constant(value, &bits) && scalar_apply(SCALAR_GE, element, true, bits, 0));
}

// So that the largest magnitude of a ragged row needs no pad. A scale is taken to be positive, and
// so is a total that magnitudes are added to.
static bool gives_no_negatives(const ir_op *op, const edge *operands) {
    int naturals = 0, scales = 0, totals = 0, count = op->operands.count;
    for (int i = 0; i < count; i++) {
        naturals += is_natural(&operands[i], ir_operand(op, i));
        scales += operands[i].kind == EDGE_UNIFORM;
        totals += operands[i].kind == EDGE_DATA;
    }
    if (op->code == IR_SELECT)
        return is_natural(&operands[1], ir_operand(op, 1)) &&
               is_natural(&operands[2], ir_operand(op, 2));
    if (op->code == IR_EXTI || op->code == IR_ITOF)
        return !op->attributes.is_signed ||
               (naturals && ir_operand(op, 0)->type->element != SCALAR_I1);
    switch (ir_scalar_op(op)) {
    case SCALAR_ABS:
    case SCALAR_SQRT: return true;
    case SCALAR_MAX: return naturals > 0;
    case SCALAR_MUL: return ir_operand(op, 0) == ir_operand(op, 1) || naturals + scales == 2;
    case SCALAR_DIV: return naturals + scales == 2;
    case SCALAR_ADD: return naturals + totals == 2;
    case SCALAR_NONE: return naturals == count;
    default: return false;
    }
}

// argmax compares each lane with the largest. The least value can only tie, and ties go to the
// first.
static bool seeks_largest(const ir_op *op, const edge *operands) {
    if (ir_scalar_op(op) != SCALAR_EQ || !operands[0].is_least)
        return false;
    const ir_value *other = ir_operand(op, 1);
    while (ir_defined_by(other, IR_BROADCAST) || ir_defined_by(other, IR_RESHAPE))
        other = ir_operand(other->op, 0);
    return ir_defined_by(other, IR_REDUCE);
}

static edge edge_of_op(const ir_op *op, const edge *operands) {
    scalar_type element = ir_operand(op, op->operands.count - 1)->type->element;
    if (op->code == IR_SELECT)
        return edge_of_select(operands, element);
    if (op->code == IR_FMA)
        return edge_of_sum(
            edge_of_pair(&(ir_op){.code = IR_MULF}, operands[0], operands[1], element), operands[2],
            element);
    if (seeks_largest(op, operands))
        return (edge){.along = operands[0].along, .kind = EDGE_SETTLED};
    if (op->operands.count == 2)
        return edge_of_pair(op, operands[0], operands[1], element);
    if (operands[0].kind != EDGE_KNOWN)
        return mixture(operands, 1);
    uint64_t value = operands[0].value;
    bool is_signed = op->attributes.is_signed;
    if (ir_scalar_op(op))
        value = scalar_apply(ir_scalar_op(op), element, is_signed, value, 0);
    else if (op->code != IR_BITCAST)
        value = scalar_convert(element, ir_result(op)->type->element, is_signed, value);
    return holding(operands[0], EDGE_KNOWN, value);
}

static void add_edge_of_op(tile_edges *result, const ir_op *op, const tile_edges *const *tiles,
                           lane_bits along) {
    edge operands[IR_MAX_LANEWISE_OPERANDS] = {0};
    for (int i = 0; i < op->operands.count; i++)
        operands[i] = edge_along(tiles[i], ir_operand(op, i), along);
    edge made = edge_of_op(op, operands);
    scalar_type element = ir_result(op)->type->element;
    if (edge_equals(&made, element, 0)) {
        made.value = 0;
        made.is_least = element == SCALAR_I1 || gives_no_negatives(op, operands);
    }
    edges_add(result, made);
}

tile_edges edges_of_lanewise(const ir_op *op, const tile_edges *const *operands) {
    tile_edges result = {0};
    for (int i = 0; i < op->operands.count; i++) {
        result.varies |= operands[i]->varies;
        for (int j = 0; j < operands[i]->count; j++)
            add_edge_of_op(&result, op, operands, operands[i]->edges[j].along);
    }
    return result;
}
