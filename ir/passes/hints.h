// What the two halves of pass_choose_hints share, and what others need to know of their choices.
#ifndef IR_PASSES_HINTS_H
#define IR_PASSES_HINTS_H

#include "ir/passes/passes.h"

// The worker warps that tileiras offers.
enum { FEW_WARPS = 4, MANY_WARPS = 8, WARP_THREADS = 32 };

// Lanes of a product's accumulators: the most that leave registers for pointers, and that one SM
// holds.
enum { MOST_POINTER_LANES = 128 * 64, ONE_SM_ACCUMULATES = 128 * 256 };

// True for an f32 product so small that four blocks fit on an SM.
bool hints_is_light_product(const ir_op *product);
// True when a few spills cost less than one block fewer on each SM would.
bool hints_may_spill(const ir_function *kernel, int occupancy);
bool hints_allow_clusters(const ir_function *kernel, const pass_context *context);
ir_hints hints_for_products(const ir_function *kernel, const pass_context *context);

// True when TMA can move every matrix that the kernel reads.
bool hints_load_by_tma(const ir_function *kernel, const pass_context *context);

#endif
