// Which guards the author of a kernel should expect to fail. This is for diagnostics alone: it
// takes sizes to be ordinary, so no guard may be removed on its word.
#ifndef IR_CHECKS_RAGGED_H
#define IR_CHECKS_RAGGED_H

#include "ir/analysis/guards.h"

// A copy that assumes the kernel's requirements, that no tensor is empty, and that no extent,
// parameter or counter is so large that an index wraps.
ir_function *ragged_assume_ordinary(const ir_function *kernel);

// The conditions that hold at an op, the latest first.
typedef struct ragged_context ragged_context;
// One for each op of the kernel, by id.
const ragged_context **ragged_find_contexts(arena *memory, const ir_function *kernel);

// The guards of `condition` that vary, and that may be the first to fail in some lane.
guard_list ragged_guards(arena *memory, ir_value *condition, const ir_block *block,
                         const ragged_context *context);

#endif
