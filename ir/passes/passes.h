// The passes that take one variant of a kernel from the high level to Tile IR.
// ir/variants/pipeline.c lists them in order.
#ifndef IR_PASSES_PASSES_H
#define IR_PASSES_PASSES_H

#include "ir/plan.h"
#include "ir/rewrite.h"

// Parameters that a pass has added after the kernel's own, which the host computes from those.
typedef struct {
    ir_function *function; // takes the kernel's parameters; NULL when there are no values
    ir_values values;
} ir_host_values;

typedef struct {
    const ir_plan_options *options;
    arena *memory;               // for scratch work; it lasts until the pass is done
    ir_remarks *remarks;         // in the context's arena
    bool has_small_grid;         // all blocks fit on the hardware's first axis
    ir_host_values *host_values; // NULL when the parameters must stay as they are
} pass_context;

// Gives a new function, the same one if it changed only that in place, or NULL when there is
// nothing to change.
typedef ir_function *ir_pass(const ir_function *kernel, pass_context *context);

ir_pass pass_fast_math;
ir_pass pass_simplify;
ir_pass pass_drop_pads;
ir_pass pass_hoist_guards;
ir_pass pass_lower_packing;
ir_pass pass_share_reads;
ir_pass pass_scalar_indices;
ir_pass pass_emulate_atomics;
ir_pass pass_trim_rows;
ir_pass pass_cut_short_rows;
ir_pass pass_narrow_extremes;
ir_pass pass_overlap_products;
ir_pass pass_order_trips;
ir_pass pass_realign_rows;
ir_pass pass_shift_reads;
ir_pass pass_split_interior;
ir_pass pass_choose_hints;
ir_pass pass_merge_masks;
ir_pass pass_transpose_sums;
ir_pass pass_float_products;
ir_pass pass_pin_reads;
ir_pass pass_lower_accesses;
ir_pass pass_join_exits;
ir_pass pass_order_branches;
ir_pass pass_uncount_inner_loops;
ir_pass pass_loop_results;
ir_pass pass_thread_tokens;
ir_pass pass_map_grid;
ir_pass pass_host_divisions;
ir_pass pass_forward_scans;
ir_pass pass_define_arithmetic;

// For --explain, on the place that `builder` is at.
[[gnu::format(printf, 3, 4)]]
void pass_remark(pass_context *context, const ir_builder *builder, const char *format, ...);

#endif
