// Kernels that apply one function to each element of tensors of one shape. Their tiles and grid are
// no part of their meaning, so the compiler may choose others.
#ifndef IR_VARIANTS_ELEMENTWISE_H
#define IR_VARIANTS_ELEMENTWISE_H

#include "ir/kernel.h"

// analysis/elementwise.c: a tensor of that shape, or NULL when the kernel is not of this kind.
ir_value *elementwise_domain(const ir_function *kernel);

// The same kernel with its tensors as single lines. It requires that they are dense and alike.
ir_function *elementwise_flatten(const ir_function *kernel, const ir_value *domain);
// The same kernel with square tiles, which suit tensors whose rows run different ways.
ir_function *elementwise_square(const ir_function *kernel, const ir_value *domain);

#endif
