// The facts that describe how a tensor lies in memory.
#ifndef IR_VARIANTS_TENSOR_LAYOUT_H
#define IR_VARIANTS_TENSOR_LAYOUT_H

#include "ir/analysis/usage.h"
#include "ir/variants/facts.h"

// Bounds on matrices that leave index arithmetic room in 32 bits.
enum { LAYOUT_MAX_EXTENT = 1 << 28, LAYOUT_MAX_STRIDE = INT32_MAX };

typedef struct {
    int64_t alignment;   // in bytes, of the pointer and the rows; 0 for no promise
    bool is_transposed;  // the last axis but one has the unit stride
    bool may_end_ragged; // a row's length need not be whole vectors
} tensor_layout;

// Adds the facts of one tensor in this layout, as far as its use makes them worth having.
void layout_add_facts(arena *memory, ir_facts *facts, const tensor_usage *usage,
                      tensor_layout layout);
// A copy of the kernel that assumes only the bounds on extents which every layout has.
ir_function *layout_bound_extents(const ir_function *kernel, const tensor_usage *usages);
// Adds that tensors with the same extents have the same strides.
void layout_equate_strides(arena *memory, ir_facts *facts, const tensor_usage *usages, int count);

#endif
