// The forms that the access planner chooses among.
#ifndef IR_PASSES_LOWER_H
#define IR_PASSES_LOWER_H

#include "ir/analysis/access.h"
#include "ir/passes/passes.h"

// Compares 32-bit numbers where that is exact, in a form where tileiras sees whole vectors pass.
guard_builder lower_guard;

// Both emit a Tile IR access with no token yet, and give the tile that it reads, if any.

// Masked pointers express every access. With `is_plain` they use its operands as they stand.
ir_value *lower_to_pointers(ir_builder *builder, ir_opcode code, const access_pattern *pattern,
                            bool is_plain);

// An access as a tiled view of its tensor.
typedef struct {
    ir_type_kind kind;
    ir_padding padding;
    int sparse_axis;                       // of a gather view; else -1
    guard_list limits[IR_MAX_TENSOR_RANK]; // the guards that clip each axis
    guard_list conditions;                 // scalar guards: a view's tile may not be wholly outside
    bool varies_by_block;                  // its shape does, so the host cannot describe it to TMA
    bool is_clipped;                       // some lanes may be outside it
} view_plan;

// False when no view of this kind expresses the access.
bool lower_plan_view(const ir_builder *builder, arena *memory, ir_opcode code,
                     const access_pattern *pattern, ir_type_kind kind, view_plan *plan);
ir_value *lower_to_view(ir_builder *builder, ir_opcode code, const access_pattern *pattern,
                        const view_plan *plan);

// Appends a memory op with its results: the tile, when `type` is not NULL, and a token.
ir_value *lower_memory_op(ir_builder *builder, ir_opcode code, const ir_type *type,
                          ir_value *const *operands, int count, const ir_attributes *attributes);

#endif
