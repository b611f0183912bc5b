// The view algebra. A view is a base, which is a tensor or a procedure, under ordered stages. Each
// stage guards the coordinates that reach it and maps them to its parent's, so stages compose with
// no code for any pair, and an access leaves only coordinates and a mask in the IR.
//
// Sizes, starts and coordinates are i64. No lane whose guards hold has wrapped.
#ifndef IR_VIEW_H
#define IR_VIEW_H

#include "ir/build.h"

typedef struct ir_view ir_view;

// Lanes of a view, on their way to its base. The values broadcast to `shape`.
typedef struct {
    const ir_view *view;
    ir_shape shape;
    ir_value *coordinates[IR_MAX_TENSOR_RANK];
    ir_value *mask;
    bool is_known_inside; // the view's own box needs no guard
    bool is_indexed;      // a stage took a tile of indices
} ir_view_lanes;

// The source's code for a projection replaces the view and the coordinates of `lanes`; that for a
// procedure gives the value there. They give false, or NULL, after reporting an error.
typedef bool ir_view_projector(void *closure, ir_view_lanes *lanes);
typedef ir_value *ir_view_procedure(void *closure, const ir_view_lanes *lanes);

// How a window finds its coordinate on one axis of its parent: `start` plus its own coordinate on
// `axis`, or `indices` at that coordinate. With neither, the axis passes through whole.
typedef struct {
    int axis; // -1 when `start` alone is the coordinate
    ir_value *start, *indices;
    ir_value *limit;    // optional: the result must also be from 0 to before this
    bool starts_inside; // `start` is known to be within the parent
} ir_view_map;

typedef enum {
    IR_VIEW_TENSOR,
    IR_VIEW_PROCEDURE,
    IR_VIEW_WINDOW,
    IR_VIEW_PROJECTION,
    IR_VIEW_CLAMP,
} ir_view_kind;

struct ir_view {
    ir_view_kind kind;
    int rank;
    ir_value *sizes[IR_MAX_TENSOR_RANK];
    // For a projection, only the parent's structure counts: each access makes the real one.
    const ir_view *parent;
    union {
        ir_value *tensor;
        ir_view_map maps[IR_MAX_TENSOR_RANK]; // one for each axis of the parent
        unsigned clamped_axes;
        struct {
            ir_view_projector *project;
            ir_view_procedure *compute;
            void *closure;
            int kept_axis; // the own axis that is the parent's packed one, unchanged, or -1
            bool is_in_words;
        };
    };
    // ir_view_create works these out.
    int depth;
    int packed_bits, packed_axis; // the axis is -1 once the view cannot be seen as words
    bool has_clamp;
};

const ir_view *ir_view_create(ir_builder *builder, const ir_view *stage);
const ir_view *ir_view_of_tensor(ir_builder *builder, ir_value *tensor);
// A window on all of `parent`, for the caller to narrow and then create.
ir_view ir_view_whole(const ir_view *parent);
// Bring a 64-bit start or size within reach of exact arithmetic; narrower ones already are.
ir_value *ir_view_bounded(ir_builder *builder, ir_value *number);
// index * step, held at a far bound where it would wrap.
ir_value *ir_view_scaled(ir_builder *builder, ir_value *index, ir_value *step);

// Where the elements that are really there begin and end on an axis; `end` may be less.
typedef struct {
    ir_value *begin, *end;
} ir_view_range;

ir_view_range ir_view_present(ir_builder *builder, const ir_view *view, int axis);

// Every element of a view whose sizes are the constants in `shape`.
ir_view_lanes ir_view_all_lanes(ir_builder *builder, const ir_view *view, const ir_shape *shape);
// Takes the lanes down to the base, and adds every guard to their mask. False after an error.
bool ir_view_resolve(ir_builder *builder, ir_view_lanes *lanes);
// 0 <= coordinate && coordinate < bound, joined to `mask`.
ir_value *ir_view_guard(ir_builder *builder, ir_value *mask, ir_value *coordinate, ir_value *bound);

// Whether a view of a packed tensor provably covers whole words, and then the view of those.
bool ir_view_has_words(const ir_view *view);
const ir_view *ir_view_words(ir_builder *builder, const ir_view *view);
// True only if the integer is provably a multiple of `factor`, a power of two.
bool ir_view_is_multiple(const ir_value *number, int64_t factor);

// What a projection made of `inputs`, which are block arguments, each below its `sizes`.
typedef struct {
    int input_count, output_count;
    ir_value *const *inputs, *const *sizes, *const *outputs;
} ir_view_probe;

// An input whose value the outputs may not tell, so that two elements overlap; or -1.
int ir_view_overlapping_input(const ir_view_probe *probe);

#endif
