// One call of a stub, on its way from arguments to launches.
#ifndef RUNTIME_REQUEST_H
#define RUNTIME_REQUEST_H

#include "runtime/abi.h"

typedef struct {
    const ctile_kernel *kernel;
    const ctile_value *values;
    bool is_dlpack;
    ctile_stream stream;
    const ctile_device *device;
    ctile_place place;
    const ctile_alternative *alternative;
    int64_t *slots;
    bool is_dense; // set only if every tensor is
} ctile_request;

// These come in this order, and set the thread's error to a message that lacks the kernel's name.

// Fills the slots of the parameters, the extents and the SM count.
ctile_status ctile_bind_arguments(ctile_request *request);
// Runs the header of each alternative, until one holds.
ctile_status ctile_choose_alternative(ctile_request *request, const ctile_target *target);
// Fills the slots of the strides, and checks each tensor's shape and memory.
ctile_status ctile_bind_tensors(ctile_request *request);
// Instead of binding the tensors: gives their extents, as ctile_measure does.
ctile_status ctile_read_shapes(const ctile_request *request, int64_t *shapes);
// Gives the number of blocks in the logical grid.
ctile_status ctile_count_blocks(const ctile_request *request, int64_t *blocks);

// Refuses a DLPack tensor whose shape differs from a named extent that another gave.
ctile_status ctile_check_agreement(const ctile_request *request);
// Appends " (M = 3, N = 4)" to the thread's error, and returns CTILE_ERROR_ARGUMENT.
ctile_status ctile_refuse_with_extents(const ctile_request *request);
// Of a tensor parameter, once the tensors are bound.
ctile_region ctile_region_of(const ctile_request *request, int parameter);

static inline int ctile_first_stride(const ctile_kernel *kernel) {
    return kernel->parameter_count + kernel->extent_count;
}

// These two need the alternative. Extents count values.
static inline const uint16_t *ctile_shape_slots(const ctile_request *request,
                                                const ctile_parameter *tensor) {
    return request->alternative->shapes + (tensor->strides - ctile_first_stride(request->kernel));
}

static inline int64_t ctile_extent_of(const ctile_request *request, const ctile_parameter *tensor,
                                      int axis) {
    return request->slots[ctile_shape_slots(request, tensor)[axis]];
}

#endif
