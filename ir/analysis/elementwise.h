// Recognises kernels that apply one function to each element of tensors of one shape.
#ifndef IR_ANALYSIS_ELEMENTWISE_H
#define IR_ANALYSIS_ELEMENTWISE_H

#include "ir/kernel.h"

// A tensor of that shape, or NULL when the kernel is not of this kind.
ir_value *elementwise_domain(const ir_function *kernel);

#endif
