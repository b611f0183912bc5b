// A product with few tiles and a long sum leaves most of the GPU idle. Such a kernel becomes two:
// in the first, several blocks share each sum and store their shares in scratch; the second adds
// those up, and does the rest of the work. The order is fixed, so results repeat exactly.
#ifndef IR_VARIANTS_SHARED_SUM_H
#define IR_VARIANTS_SHARED_SUM_H

#include "ir/rewrite.h"

enum { MOST_SHARES = 16 };

typedef struct {
    const ir_op *loop, *product;
    // Both take the kernel's arguments, then the scratch, then the number of shares.
    ir_function *first, *second;
} shared_sum;

// False if the kernel has no such sum.
bool shared_sum_create(const ir_function *kernel, shared_sum *sum);
// Where one of the kernel's parameters is among those of the two.
int shared_sum_parameter(const ir_signature *signature, int index);

#endif
