// What the padding check knows of a tile: along which axes it may have a ragged edge, and what the
// lanes past each edge hold. Edges along the same axes count as one. Extents are powers of two, so
// axes are sets of bits of a lane's flat index, which a reshape leaves alone.
#ifndef IR_CHECKS_EDGES_H
#define IR_CHECKS_EDGES_H

#include "ir/ir.h"

typedef uint64_t lane_bits;

typedef enum {
    EDGE_DATA,     // the tile has no such edge
    EDGE_UNIFORM,  // nor does it vary along those axes
    EDGE_KNOWN,    // `value`, or data that a neutral `value` has been combined with
    EDGE_REPEATED, // copies of lanes that are inside
    EDGE_UNKNOWN,
    EDGE_SETTLED, // what the author chose for them, with a condition or a pad
} edge_kind;

typedef struct {
    lane_bits along;
    edge_kind kind;
    bool is_least; // `value` is zero, and no lane is negative
    uint64_t value;
    const ir_op *load; // the access that padded unasked; NULL if the author gave the pad
} edge;

enum { MOST_EDGES = 6 };

typedef struct {
    lane_bits varies;
    int count;
    edge edges[MOST_EDGES];
} tile_edges;

// checks/edges.c
lane_bits lane_bits_of(const ir_shape *shape, unsigned axes);
// What `value`, with these edges, holds past an edge that some other tile has.
edge edge_along(const tile_edges *tile, const ir_value *value, lane_bits along);
bool edge_equals(const edge *edge, scalar_type element, uint64_t value);
// Lanes past the edge hold either what they did or what `added` says. True if that is news.
bool edges_add(tile_edges *tile, edge added);
bool edges_join(tile_edges *tile, const tile_edges *other);
// Axis i of `from` becomes axis `places[i]` of `to`. An edge along an axis placed at -1 is dropped.
tile_edges edges_move(const tile_edges *tile, const ir_shape *from, const ir_shape *to,
                      const int8_t *places);

// checks/edges_lanewise.c
edge edge_of_sum(edge x, edge y, scalar_type element);
// `operands` has an entry for each of the op's.
tile_edges edges_of_lanewise(const ir_op *op, const tile_edges *const *operands);

#endif
