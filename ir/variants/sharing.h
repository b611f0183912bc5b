// Makes variants of a shared sum. A ladder adds the first kernel's between its start and its end.
#ifndef IR_VARIANTS_SHARING_H
#define IR_VARIANTS_SHARING_H

#include "ir/variants/shared_sum.h"
#include "ir/variants/variant.h"

typedef struct {
    variant_maker *source, first, second; // the last two have the same arguments
    ir_lowered *adding;                   // the second kernel
    shared_sum sum;
    ir_scratch scratch;
    ir_value *gains[2]; // host tests, the cheaper first
    int first_variant;  // that still lacks the second kernel
} sharing;

// False if the kernel has no sum to share.
bool sharing_begin(variant_maker *maker, sharing *self);
// Chooses the shares for the variants that follow, from how they load the factors.
void sharing_set_loads(sharing *self, bool by_tma);
// Gives each variant its scratch, its tests of gain, and the second kernel.
void sharing_end(sharing *self);

#endif
