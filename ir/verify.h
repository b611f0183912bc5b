// Checks that a function of either level is well formed: dominance, terminators, types and shapes.
#ifndef IR_VERIFY_H
#define IR_VERIFY_H

#include "ir/ir.h"

// NULL for a valid function, or else its first fault in words, kept in `memory`. A function with a
// signature is at the high level.
const char *ir_verify(arena *memory, const ir_function *function);

#endif
