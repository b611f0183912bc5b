// What a block reads and writes, and whether the order of its accesses matters.
#ifndef IR_ANALYSIS_TRAFFIC_H
#define IR_ANALYSIS_TRAFFIC_H

#include "ir/ir.h"

typedef struct {
    uint64_t accessed, written; // alias sets
    bool has_fence;
    bool is_ordered; // two of the accesses must keep their order
} block_traffic;

block_traffic traffic_within(const ir_block *block);
block_traffic traffic_of_both(block_traffic x, block_traffic y);

#endif
