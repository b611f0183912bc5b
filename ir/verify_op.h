// The verifier's rules for single ops. Each gives NULL, or the rule that is broken.
#ifndef IR_VERIFY_OP_H
#define IR_VERIFY_OP_H

#include "ir/layout.h"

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

static inline const ir_type *operand_type(const ir_op *op, int index) {
    return ir_operand(op, index)->type;
}

static inline bool same_element(const ir_type *a, const ir_type *b) {
    return a->element == b->element && a->foreign == b->foreign;
}

static inline bool has_arithmetic(const ir_type *type) {
    return !type->foreign && type->element >= SCALAR_F16 && type->element <= SCALAR_F64 &&
           type->element != SCALAR_TF32;
}

bool ir_is_permutation(const int8_t *order, int count);
// The types of the op's values must be valid.
const char *ir_verify_op(const ir_op *op);
// These two are parts of that. The op's values fit its row of the table.
const char *ir_verify_one_shape(const ir_op *op);
const char *ir_verify_memory_op(const ir_op *op, const ir_layout *layout);

#endif
