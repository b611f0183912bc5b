// Finds kernels that only store, and whose lanes visit each element of one tensor exactly once.
#ifndef IR_ANALYSIS_DOMAIN_H
#define IR_ANALYSIS_DOMAIN_H

#include "ir/analysis/access.h"

typedef struct {
    const ir_op *store;     // the first; all others take the same elements of tensors of its shape
    access_pattern pattern; // of that store
    struct {
        ir_value *counter; // the block's index or loop's counter that picks a tile; NULL for one
        int64_t length;    // of a tile
    } axes[IR_MAX_TENSOR_RANK];
} kernel_domain;

bool domain_find(arena *memory, const ir_function *kernel, kernel_domain *domain);
// True when each lane of the access takes its own element, in a tensor of the domain's shape.
bool domain_is_own_access(const kernel_domain *domain, const ir_op *op,
                          const access_pattern *pattern);

#endif
