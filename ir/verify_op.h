// The verifier's rules for single ops. Each gives NULL, or the rule that is broken.
#ifndef IR_VERIFY_OP_H
#define IR_VERIFY_OP_H

#include "ir/ir.h"

#define IR_DEMAND(condition, rule)                                                                 \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return rule;                                                                           \
    } while (0)

#define IR_CHECK(call)                                                                             \
    do {                                                                                           \
        const char *broken = call;                                                                 \
        if (broken)                                                                                \
            return broken;                                                                         \
    } while (0)

bool ir_is_permutation(const int8_t *order, int count);
// The types of the op's values must be valid.
const char *ir_verify_op(const ir_op *op);

#endif
