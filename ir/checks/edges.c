// Sets of ragged edges: looking them up, joining them, and moving them to another shape.
#include "ir/checks/edges.h"

static int lowest_bit(const ir_shape *shape, int axis) {
    int bit = 0;
    while (++axis < shape->rank)
        bit += __builtin_ctzll(shape->sizes[axis]);
    return bit;
}

lane_bits lane_bits_of(const ir_shape *shape, unsigned axes) {
    lane_bits bits = 0;
    for (int axis = 0; axis < shape->rank; axis++)
        if (axes >> axis & 1)
            bits |= (lane_bits)(shape->sizes[axis] - 1) << lowest_bit(shape, axis);
    return bits;
}

edge edge_along(const tile_edges *tile, const ir_value *value, lane_bits along) {
    edge found = {.along = along, .kind = tile->varies & along ? EDGE_DATA : EDGE_UNIFORM};
    if (ir_is_constant(value, &found.value))
        found.kind = EDGE_KNOWN;
    for (int i = 0; i < tile->count; i++) {
        if (tile->edges[i].along == along)
            return tile->edges[i];
        if (tile->edges[i].kind == EDGE_SETTLED && tile->edges[i].along & along)
            found.kind = EDGE_SETTLED;
    }
    return found;
}

bool edge_equals(const edge *edge, scalar_type element, uint64_t value) {
    return edge->kind == EDGE_KNOWN && scalar_apply(SCALAR_EQ, element, false, edge->value, value);
}

// A settled edge wins, since authors mask only the tiles that need it.
static edge either(edge x, edge y) {
    if (x.kind == EDGE_SETTLED || y.kind == EDGE_SETTLED)
        return (edge){.along = x.along, .kind = EDGE_SETTLED};
    if (x.kind != y.kind || x.value != y.value)
        x = (edge){.along = x.along, .kind = EDGE_UNKNOWN, .load = x.load};
    x.is_least &= y.is_least;
    x.load = x.load ? x.load : y.load;
    return x;
}

bool edges_add(tile_edges *tile, edge added) {
    bool says_something = added.kind == EDGE_SETTLED || added.kind == EDGE_KNOWN ||
                          (added.load && added.kind > EDGE_KNOWN);
    if (!added.along || !says_something)
        return false;
    for (edge *own = tile->edges; own < tile->edges + tile->count; own++) {
        if (own->along != added.along)
            continue;
        edge before = *own;
        *own = either(before, added);
        return own->kind != before.kind || own->is_least != before.is_least ||
               own->load != before.load;
    }
    if (tile->count == MOST_EDGES)
        return false;
    tile->edges[tile->count++] = added;
    return true;
}

bool edges_join(tile_edges *tile, const tile_edges *other) {
    bool is_news = false;
    for (int i = 0; i < other->count; i++)
        is_news |= edges_add(tile, other->edges[i]);
    return is_news;
}

static lane_bits move_bits(lane_bits bits, const ir_shape *from, const ir_shape *to,
                           const int8_t *places) {
    lane_bits moved = 0;
    for (int axis = 0; axis < from->rank; axis++) {
        lane_bits own = (bits & lane_bits_of(from, 1U << axis)) >> lowest_bit(from, axis);
        if (!own || places[axis] < 0)
            continue;
        lane_bits whole = lane_bits_of(to, 1U << places[axis]);
        bool is_whole = own == (lane_bits)from->sizes[axis] - 1;
        moved |= is_whole ? whole : (own << lowest_bit(to, places[axis])) & whole;
    }
    return moved;
}

tile_edges edges_move(const tile_edges *tile, const ir_shape *from, const ir_shape *to,
                      const int8_t *places) {
    tile_edges moved = {.varies = move_bits(tile->varies, from, to, places)};
    unsigned dropped = 0;
    for (int axis = 0; axis < from->rank; axis++)
        dropped |= (unsigned)(places[axis] < 0) << axis;
    for (int i = 0; i < tile->count; i++) {
        edge own = tile->edges[i];
        if (own.along & lane_bits_of(from, dropped))
            continue;
        own.along = move_bits(own.along, from, to, places);
        edges_add(&moved, own);
    }
    return moved;
}
