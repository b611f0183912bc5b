// Whether strided tensors share memory.
#ifndef RUNTIME_OVERLAP_H
#define RUNTIME_OVERLAP_H

#include "runtime/abi.h"

// The search is exact, but gives up, with CTILE_TANGLED, after a bounded amount of work.
typedef enum { CTILE_DISJOINT, CTILE_OVERLAPPING, CTILE_TANGLED } ctile_overlap;

// The regions are not empty, and each spans less than 2^56 bytes.
ctile_overlap ctile_regions_overlap(const ctile_region *a, const ctile_region *b);
ctile_overlap ctile_region_overlaps_itself(const ctile_region *region);

#endif
