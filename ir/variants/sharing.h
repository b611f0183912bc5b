// Makes variants of a shared sum. A ladder adds the first kernel's between an open and a close.
#ifndef IR_VARIANTS_SHARING_H
#define IR_VARIANTS_SHARING_H

#include "ir/variants/shared_sum.h"
#include "ir/variants/variant.h"

typedef struct {
    variant_maker first, second; // with the same arguments
    ir_lowered *adding;          // the second kernel
    shared_sum sum;
    ir_scratch scratch;
    ir_value *gains[2]; // host tests, the cheaper first
    int first_variant;
} sharing;

typedef enum { SHARING_BY_TMA, SHARING_BY_POINTERS, SHARING_AS_PARTS } sharing_loads;

// False if the kernel has no sum to share.
bool sharing_create(variant_maker *maker, sharing *self);
// Chooses the shares for the variants that follow, from how they load the factors.
void sharing_open(sharing *self, sharing_loads loads);
// Gives each variant since then its scratch, its tests of gain, and the second kernel.
void sharing_close(sharing *self);
void sharing_destroy(sharing *self);

#endif
