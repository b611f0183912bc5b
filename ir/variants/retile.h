// Rebuilds a pointwise kernel on other tiles. Each function gives a new kernel, whose header holds
// the tests that it needs, or NULL when this kernel does not allow that.
#ifndef IR_VARIANTS_RETILE_H
#define IR_VARIANTS_RETILE_H

#include "ir/analysis/domain.h"

// The tensors as single lines. They must be dense and alike, and no value may depend on where its
// element is.
ir_function *retile_flat(const ir_function *kernel);

typedef struct {
    // A block takes a box of the last two axes; or, with no rows, this many elements in order.
    int64_t rows, columns;
    int swizzle;
    int64_t longest_row, most_rows, most_elements; // bounds on the calls that it takes; 0 for none
} tiling;

// The domain's kernel may assume bounds on its extents, which become tests.
ir_function *retile(const kernel_domain *domain, const tiling *tiles);

// A block of a flat or a widened kernel moves this many bytes of its widest tensor.
enum { RETILE_BLOCK_BYTES = 4096 };
// The bytes of an element of the widest tensor that has the domain's shape.
int retile_element_bytes(const kernel_domain *domain);

// Gives the source's own tiles, or true and larger ones if its blocks move too little to pay.
bool retile_widen(const kernel_domain *domain, tiling *tiles);

#endif
