// Makes variants of a shared sum. A ladder adds the first kernel's between these two calls.
#ifndef IR_VARIANTS_SHARING_H
#define IR_VARIANTS_SHARING_H

#include "ir/variants/shared_sum.h"
#include "ir/variants/variant.h"

typedef struct {
    variant_maker first; // for the first kernel
    shared_sum sum;
    ir_scratch scratch;
    ir_value *gains[2]; // host tests, the cheaper first
    int first_variant;
} sharing;

// False if the kernel has no sum to share.
bool sharing_begin(variant_maker *maker, sharing *self);
// Gives each variant since then its scratch, its tests of gain, and the second kernel.
void sharing_end(sharing *self);

#endif
