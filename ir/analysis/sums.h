// Loops that add up products. The language leaves the order of such a sum open.
#ifndef IR_ANALYSIS_SUMS_H
#define IR_ANALYSIS_SUMS_H

#include "ir/ir.h"

// The index among a `for`'s results of the sum that an mma adds to, if nothing else in the loop
// sees that sum; else -1.
int sums_private_index(const ir_op *loop, const ir_op *op);
// True for an innermost loop with no effects, which may run twice, or in pieces.
bool sums_only_reads(const ir_op *loop);

#endif
