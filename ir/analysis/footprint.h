// What a block reads and writes, and whether the order of its accesses matters.
#ifndef IR_ANALYSIS_FOOTPRINT_H
#define IR_ANALYSIS_FOOTPRINT_H

#include "ir/ir.h"

typedef struct {
    uint64_t accessed, written; // alias sets
    bool has_fence;
    bool is_ordered; // two of the accesses must keep their order
} footprint;

footprint footprint_of(const ir_block *block);
footprint footprint_of_both(footprint x, footprint y);

#endif
