// What the passes that keep tileiras from dropping barriers share. They put runs of ops under
// guards, so a value that is used after its run must be handed on, or built again.
#ifndef IR_PASSES_GUARDED_H
#define IR_PASSES_GUARDED_H

#include "ir/rewrite.h"

// Guards nest this deep, where tileiras still sees how each value arose, and then follow in a row:
// its time is exponential in their depth.
enum { MOST_NESTED_GUARDS = 4 };

// Appends a value that nothing will read for each of `like`.
void guarded_add_placeholders(ir_builder *builder, const ir_values *like, ir_values *values);
// Appends the copy of each of `old`.
void guarded_add_mapped(ir_rewriter *rewriter, const ir_values *old, ir_values *values);
// The results that the ops from `first` up to `end` must hand on, in case they are used later.
ir_values guarded_results(ir_rewriter *rewriter, const ir_op *first, const ir_op *end);
// Builds again the operands of `op` that an earlier run did not hand on.
void guarded_restore_operands(ir_rewriter *rewriter, const ir_op *op);

#endif
