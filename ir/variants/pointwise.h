// A kernel is pointwise when what it stores depends only on each element's coordinates, however its
// source cuts them into blocks and lanes. Its body can then be written again for any other cut.
#ifndef IR_VARIANTS_POINTWISE_H
#define IR_VARIANTS_POINTWISE_H

#include "ir/analysis/domain.h"

// The elements that a block of the new kernel takes.
typedef struct {
    ir_access own;                        // their access to the domain, with no value
    ir_value *inside[IR_MAX_TENSOR_RANK]; // where each coordinate is in range; NULL when flat
} pointwise_tile;

// Emits the body after a new header, which `rewriter` has copied. A flat tile has no coordinates in
// the domain. False when the kernel is not pointwise, or needs those.
bool pointwise_translate(ir_rewriter *rewriter, const kernel_domain *domain,
                         const pointwise_tile *tile);

#endif
