// What the two halves of pass_choose_hints share.
#ifndef IR_PASSES_HINTS_H
#define IR_PASSES_HINTS_H

#include "ir/passes/passes.h"

// The worker warps that tileiras offers.
enum { FEW_WARPS = 4, MANY_WARPS = 8, WARP_THREADS = 32 };

bool hints_allow_clusters(const ir_function *kernel, const pass_context *context);
ir_hints hints_for_products(const ir_function *kernel, const pass_context *context);

// True when TMA can move every matrix that the kernel reads.
bool hints_load_by_tma(const ir_function *kernel, const pass_context *context);

#endif
