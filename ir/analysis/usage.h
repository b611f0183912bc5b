// How a kernel uses each tensor, which says what facts about it would pay.
#ifndef IR_ANALYSIS_USAGE_H
#define IR_ANALYSIS_USAGE_H

#include "ir/kernel.h"

typedef struct {
    ir_value *tensor; // the header's; NULL for a scalar argument
    bool is_accessed;
    bool has_run;         // some access takes neighbouring lanes along its last axis
    bool has_column_run;  // some wide access takes a run along the axis before
    bool looks_up_rows;   // or takes rows there from a tile of indices
    bool is_turned;       // or lays the tensor's rows down the tile's columns
    int64_t run_bytes;    // the longest such run in a wide access, up to a vector; else 0
    bool is_boxed_factor; // it is read only as boxes over its last two axes, which feed an mma
    unsigned grid_axes;   // those that its coordinates depend on, if it is a boxed factor
} tensor_usage;

static inline bool usage_is_wide_matrix(const tensor_usage *usage) {
    return usage->run_bytes && ir_tensor_argument(usage->tensor)->rank > 1;
}

// One for each argument.
tensor_usage *usage_analyse(arena *memory, const ir_function *kernel);

#endif
