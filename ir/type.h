// The IR's types, which are Tile IR's. They are interned, so equal types are equal pointers.
#ifndef IR_TYPE_H
#define IR_TYPE_H

#include "support/map.h"
#include "support/scalar.h"

// Programs may use 8 axes; passes add a few when they split one.
enum { IR_MAX_RANK = 12 };
#define IR_DYNAMIC INT64_MIN

typedef struct {
    int rank;
    int64_t sizes[IR_MAX_RANK];
} ir_shape;

typedef enum {
    IR_TYPE_TILE, // a scalar is a tile of rank 0
    IR_TYPE_TOKEN,
    IR_TYPE_TENSOR_VIEW,
    IR_TYPE_PARTITION_VIEW,
    IR_TYPE_STRIDED_VIEW,
    IR_TYPE_GATHER_VIEW,
} ir_type_kind;

// One more than Tile IR's codes, so that zero means none.
typedef enum {
    IR_PAD_NONE,
    IR_PAD_ZERO,
    IR_PAD_NEGATIVE_ZERO,
    IR_PAD_NAN,
    IR_PAD_INFINITY,
    IR_PAD_NEGATIVE_INFINITY,
} ir_padding;

// Elements of other producers' bytecode that we print, but never compute with.
typedef enum {
    IR_NATIVE,
    IR_FOREIGN_I4,
    IR_FOREIGN_F4E2M1,
    IR_FOREIGN_F8E8M0,
    IR_FOREIGN_F8E5M3,
    IR_FOREIGN_COUNT
} ir_foreign;

// Likewise only printed; one more than Tile IR's codes.
typedef enum { IR_REACH_NONE, IR_REACH_DEFAULT, IR_REACH_UNICAST, IR_REACH_MULTICAST } ir_reach;

typedef struct ir_type {
    ir_type_kind kind;
    scalar_type element;
    bool is_pointer;              // a tile of pointers to `element`
    ir_shape shape;               // of the tile, the tensor, or a view's tiles
    int64_t strides[IR_MAX_RANK]; // of a tensor view, or the steps of a strided view
    const struct ir_type *tensor; // what a tiled view looks at
    int8_t axes[IR_MAX_RANK];     // partition and strided views: each tile axis's tensor axis
    int sparse_axis;              // gather views
    ir_padding padding;
    ir_foreign foreign; // stands for `element`, which then only says integer or float
    ir_reach reach;     // pointers and tensor views
} ir_type;

// What the functions of one compilation share. Zero it, then set `memory`.
typedef struct {
    arena *memory;
    arena *type_memory; // needed only if `memory` will be swapped for a briefer arena
    map types;
    const ir_type *scalars[SCALAR_TYPE_COUNT];
} ir_context;

const ir_type *ir_intern_type(ir_context *context, const ir_type *type);
const ir_type *ir_scalar_type(ir_context *context, scalar_type element);
const ir_type *ir_tile_type(ir_context *context, scalar_type element, const ir_shape *shape);
const ir_type *ir_pointer_type(ir_context *context, scalar_type element);
const ir_type *ir_token_type(ir_context *context);
// The same element, or pointer, in another shape.
const ir_type *ir_reshaped_type(ir_context *context, const ir_type *tile, const ir_shape *shape);

int64_t ir_shape_lanes(const ir_shape *shape);
bool ir_shape_equal(const ir_shape *a, const ir_shape *b);
// `axis` becomes two: `outer` groups of `inner` lanes.
ir_shape ir_shape_split(const ir_shape *shape, int axis, int64_t outer, int64_t inner);
// NumPy's broadcasting. False when the shapes do not agree.
bool ir_shape_join(const ir_shape *a, const ir_shape *b, ir_shape *joined);
// True when the shapes differ only by axes of length 1. Then `places` says where each axis of
// `from` went, with -1 for those of length 1.
bool ir_shape_match_axes(const ir_shape *from, const ir_shape *to, int8_t *places);

#endif
