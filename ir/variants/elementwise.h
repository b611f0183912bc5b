// An element-wise kernel's tiles and grid are no part of its meaning, so the compiler may choose
// others.
#ifndef IR_VARIANTS_ELEMENTWISE_H
#define IR_VARIANTS_ELEMENTWISE_H

#include "ir/analysis/elementwise.h"

// The same kernel with its tensors as single lines. It requires that they are dense and alike.
ir_function *elementwise_flatten(const ir_function *kernel, const ir_value *domain);
// The same kernel with square tiles, which suit tensors whose rows run different ways.
ir_function *elementwise_square(const ir_function *kernel, const ir_value *domain);

#endif
