// Which accesses can never touch the same element.
#ifndef IR_ANALYSIS_DISJOINT_H
#define IR_ANALYSIS_DISJOINT_H

#include "ir/kernel.h"

// Sets of tensors that may alias are bits. Printing has the last, and tensors past it share theirs.
enum { ALIAS_SET_COUNT = 64 };
#define PRINT_ALIAS_SET (UINT64_C(1) << (ALIAS_SET_COUNT - 1))

static inline uint64_t alias_set_of(const ir_argument *tensor) {
    return UINT64_C(1) << tensor->alias_class % (ALIAS_SET_COUNT - 1);
}

// The sets in which no two trips of a `for` touch the same element.
uint64_t disjoint_alias_sets(const ir_op *loop);

#endif
