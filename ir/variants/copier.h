// The kernels that copy a factor to scratch.
#ifndef IR_VARIANTS_COPIER_H
#define IR_VARIANTS_COPIER_H

#include "ir/variants/variant.h"

// copy(to[..., width], from[..., columns]), which fills the rest of each row with zeros. `to` holds
// parts if `factor` does. Factors of one kind share their copiers.
ir_lowered *copier_for(variant_maker *maker, const ir_argument *factor, bool is_transposed);

#endif
