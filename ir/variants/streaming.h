// The rungs that both ladders for kernels with no mma are made of.
#ifndef IR_VARIANTS_STREAMING_H
#define IR_VARIANTS_STREAMING_H

#include "ir/variants/variant.h"

static const tensor_layout aligned = {.alignment = VECTOR_BYTES}, contiguous = {0};

typedef struct {
    tensor_layout inputs, outputs; // inputs turn only if they are read along their columns
    const ir_argument *stray;      // an input that is only contiguous, or NULL
} streaming_layouts;

// `kernel` is the maker's, or a retiled one. There is no variant if inputs should turn, and none
// does.
void streaming_add_variant(variant_maker *maker, const ir_function *kernel, streaming_layouts given,
                           const char *name, const char *condition);
void streaming_add_aligned(variant_maker *maker);
// Rows that are rotated onto vectors, or else aligned more weakly.
void streaming_add_misaligned(variant_maker *maker, bool may_rotate);
void streaming_add_contiguous(variant_maker *maker);
void streaming_add_transposed(variant_maker *maker, const ir_function *kernel, bool may_be_aligned);

// Adds a whole ladder, or gives false if the kernel is not pointwise.
bool ladder_add_pointwise(variant_maker *maker);

#endif
