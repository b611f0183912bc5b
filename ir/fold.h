// Local simplification, applied to every pure op as it is built.
#ifndef IR_FOLD_H
#define IR_FOLD_H

#include "ir/build.h"

// A simpler value equal to the result of `op`, which is in no block yet, or NULL.
ir_value *ir_fold(ir_builder *builder, const ir_op *op, const ir_type *type);

#endif
