// Checks each tensor's shape, device and memory, fills in its strides, and refuses overlaps.
#include <inttypes.h>
#include <stdckdint.h>
#include <stdlib.h>

#include "runtime/error.h"
#include "runtime/overlap.h"
#include "runtime/request.h"
#include "runtime/types.h"

// Beyond any address space, and small enough that sums of spans cannot overflow.
#define MAX_SPAN (INT64_C(1) << 52)

// The bytes from a tensor's lowest to past its highest; both are 0 for an empty one or a scalar.
typedef struct {
    uintptr_t begin, end;
} footprint;

// In elements.
typedef struct {
    uint64_t span, below; // from the lowest element to the highest, and to the first
    bool is_empty, is_huge;
    bool may_repeat; // some stride does not clear all the later axes
} layout;

[[gnu::cold]]
static ctile_status refuse_range(const ctile_request *request, const ctile_parameter *tensor,
                                 int axis) {
    ctile_fail(CTILE_ERROR_ARGUMENT, "axis %d of %s is %s = %" PRId64 ", outside 0 to %" PRId64,
               axis, tensor->name, tensor->axes[axis].text, ctile_extent_of(request, tensor, axis),
               request->kernel->max_extent);
    return ctile_refuse_with_extents(request);
}

[[gnu::cold]]
static ctile_status refuse_shape(const ctile_request *request, const ctile_parameter *tensor,
                                 int axis, int64_t given) {
    if (ctile_check_agreement(request))
        return CTILE_ERROR_ARGUMENT;
    const char *text = tensor->axes[axis].text;
    int64_t extent = ctile_extent_of(request, tensor, axis);
    if (ctile_is_packed_axis(tensor, axis))
        return ctile_fail(CTILE_ERROR_ARGUMENT,
                          "%s has %" PRId64 " words on axis %d, but %s = %" PRId64
                          " values of %d bits take %" PRId64,
                          tensor->name, given, axis, text, extent, tensor->packed_bits,
                          ctile_stored_extent(tensor, axis, extent));
    ctile_fail(CTILE_ERROR_ARGUMENT, "%s has %" PRId64 " on axis %d, but must have %s",
               tensor->name, given, axis, text);
    if (text[strspn(text, "0123456789")] == '\0')
        return CTILE_ERROR_ARGUMENT;
    ctile_error_append(" = %" PRId64, extent);
    return ctile_refuse_with_extents(request);
}

ctile_status ctile_read_shapes(const ctile_request *request, int64_t *shapes) {
    for (int i = 0; i < request->kernel->parameter_count; i++) {
        const ctile_parameter *tensor = &request->kernel->parameters[i];
        for (int axis = 0; axis < tensor->rank; axis++, shapes++) {
            *shapes = ctile_extent_of(request, tensor, axis);
            if ((uint64_t)*shapes > (uint64_t)request->kernel->max_extent)
                return refuse_range(request, tensor, axis);
        }
    }
    return CTILE_OK;
}

static inline void add_axis(layout *total, int64_t size, int64_t stride) {
    uint64_t step = stride < 0 ? -(uint64_t)stride : (uint64_t)stride, length;
    total->is_empty |= size == 0;
    if (size <= 1)
        return;
    total->may_repeat |= step <= total->span;
    total->is_huge |= ckd_mul(&length, step, (uint64_t)size - 1) || length > MAX_SPAN;
    total->span += length;
    total->below += stride < 0 ? length : 0;
}

static inline ctile_status bind_strides(const ctile_request *request, const ctile_parameter *tensor,
                                        const DLTensor *given, layout *total) {
    const int64_t *given_strides = given ? given->strides : NULL;
    const uint16_t *shape = ctile_shape_slots(request, tensor);
    int64_t *slots = request->slots, *strides = slots + tensor->strides;
    uint64_t dense = 1, limit = request->kernel->max_extent;
    for (int axis = tensor->rank; axis-- > 0;) {
        int64_t extent = slots[shape[axis]];
        if ((uint64_t)extent > limit)
            return refuse_range(request, tensor, axis);
        int64_t size = ctile_stored_extent(tensor, axis, extent);
        if (given && given->shape[axis] != size)
            return refuse_shape(request, tensor, axis, given->shape[axis]);
        int64_t stride = given_strides && size > 1 ? given_strides[axis] : (int64_t)dense;
        strides[axis] = stride;
        dense = (uint64_t)stride * size;
        add_axis(total, size, stride);
    }
    return CTILE_OK;
}

static ctile_status check_device(const ctile_request *request, const char *name, DLDevice device) {
    DLDeviceType type = device.device_type;
    if (type == kDLCUDA && device.device_id != request->place.ordinal)
        return ctile_fail(CTILE_ERROR_ARGUMENT,
                          "%s is on device %d, but the stream is on device %d", name,
                          device.device_id, request->place.ordinal);
    if (type == kDLCUDA || type == kDLCUDAManaged || type == kDLCUDAHost)
        return CTILE_OK;
    if (type != kDLCPU)
        return ctile_fail(CTILE_ERROR_ARGUMENT, "%s is on DLPack device type %d, which is not CUDA",
                          name, (int)type);
    if (!request->device->is_simulator)
        return ctile_fail(CTILE_ERROR_ARGUMENT, "%s is on the CPU, but the stream is on device %d",
                          name, request->place.ordinal);
    return CTILE_OK;
}

ctile_region ctile_region_of(const ctile_request *request, int parameter) {
    const ctile_parameter *tensor = &request->kernel->parameters[parameter];
    ctile_region region = {.name = tensor->name,
                           .base = (void *)(intptr_t)request->slots[parameter],
                           .element_bytes = ctile_types[tensor->type].bytes,
                           .rank = tensor->rank,
                           .is_writable = tensor->is_writable};
    for (int axis = 0; axis < tensor->rank; axis++) {
        int64_t extent = ctile_extent_of(request, tensor, axis);
        region.shape[axis] = ctile_stored_extent(tensor, axis, extent);
        region.strides[axis] = request->slots[tensor->strides + axis];
    }
    return region;
}

[[gnu::noinline]]
static ctile_status check_repeats(const ctile_request *request, int index) {
    ctile_region region = ctile_region_of(request, index);
    ctile_overlap found = ctile_region_overlaps_itself(&region);
    if (!found)
        return CTILE_OK;
    ctile_fail(CTILE_ERROR_ARGUMENT, "%s is writable, but %s itself: its strides are", region.name,
               found == CTILE_TANGLED ? "may overlap" : "overlaps");
    for (int axis = 0; axis < region.rank; axis++)
        ctile_error_append("%s %" PRId64, axis ? "," : "", region.strides[axis]);
    return CTILE_ERROR_ARGUMENT;
}

[[gnu::noinline]]
static ctile_status bind_tensor(const ctile_request *request, int index, footprint *bytes) {
    const ctile_parameter *tensor = &request->kernel->parameters[index];
    const DLTensor *given = request->is_dlpack ? request->values[index].tensor : NULL;
    layout total = {0};
    *bytes = (footprint){0};
    if (!tensor->rank)
        return CTILE_OK;
    if (bind_strides(request, tensor, given, &total))
        return CTILE_ERROR_ARGUMENT;
    if (total.is_empty) {
        request->slots[index] = 0; // whatever it was, it passes for aligned
        return CTILE_OK;
    }
    uintptr_t base = request->slots[index], size = ctile_types[tensor->type].bytes;
    if (!base)
        return ctile_fail(CTILE_ERROR_ARGUMENT, "%s is a null pointer", tensor->name);
    if (base & (size - 1))
        return ctile_fail(CTILE_ERROR_ARGUMENT,
                          "%s is at %#" PRIxPTR ", which is not aligned to its %d-byte elements",
                          tensor->name, base, (int)size);
    bytes->begin = base - total.below * size;
    bytes->end = bytes->begin + (total.span + 1) * size;
    if (total.is_huge || total.span > MAX_SPAN || bytes->begin > base || bytes->end <= base)
        return ctile_fail(CTILE_ERROR_ARGUMENT,
                          "%s has a shape and strides that reach outside the address space",
                          tensor->name);
    if (given && check_device(request, tensor->name, given->device))
        return CTILE_ERROR_ARGUMENT;
    return tensor->is_writable && total.may_repeat ? check_repeats(request, index) : CTILE_OK;
}

static bool is_same_tensor(const ctile_request *request, int first, int second) {
    const ctile_parameter *a = &request->kernel->parameters[first];
    const ctile_parameter *b = &request->kernel->parameters[second];
    const int64_t *slots = request->slots;
    bool is_same = slots[first] == slots[second] && a->rank == b->rank;
    for (int axis = 0; is_same && axis < a->rank; axis++)
        is_same = ctile_extent_of(request, a, axis) == ctile_extent_of(request, b, axis) &&
                  slots[a->strides + axis] == slots[b->strides + axis];
    return is_same;
}

// For two tensors whose footprints meet.
[[gnu::noinline]]
static ctile_status check_pair(const ctile_request *request, int output, int other) {
    const ctile_parameter *a = &request->kernel->parameters[output];
    const ctile_parameter *b = &request->kernel->parameters[other];
    if (!a->is_writable)
        return b->is_writable ? check_pair(request, other, output) : CTILE_OK;
    bool may_alias = !b->is_writable && a->alias_class == b->alias_class;
    if (may_alias && is_same_tensor(request, output, other))
        return CTILE_OK;
    ctile_region first = ctile_region_of(request, output), second = ctile_region_of(request, other);
    ctile_overlap found = ctile_regions_overlap(&first, &second);
    if (!found)
        return CTILE_OK;
    ctile_fail(CTILE_ERROR_ARGUMENT, "%s is writable, but %s %s", a->name,
               found == CTILE_TANGLED ? "may overlap" : "overlaps", b->name);
    if (may_alias)
        ctile_error_append(" without being the very same tensor");
    else if (!b->is_writable && is_same_tensor(request, output, other))
        ctile_error_append("; to work in place, both need the same type and `by`");
    return CTILE_ERROR_ARGUMENT;
}

// The common call, in a third of the time: valid and dense tensors on the stream's GPU, none packed
// or empty. It does what bind_tensor would do for each, and gives false for any other call.
[[gnu::always_inline]]
static inline bool bind_plain_tensors(const ctile_request *request, bool is_dlpack,
                                      footprint *bytes) {
    const ctile_kernel *kernel = request->kernel;
    const ctile_parameter *tensor = kernel->parameters;
    const uint16_t *shape = request->alternative->shapes;
    int64_t *slots = request->slots, *strides = slots + ctile_first_stride(kernel);
    uint64_t limit = kernel->max_extent;
    for (size_t i = 0, count = kernel->parameter_count; i < count; i++, tensor++) {
        size_t rank = tensor->rank;
        if (!rank) {
            bytes[i] = (footprint){0};
            continue;
        }
        const DLTensor *given = request->values[i].tensor;
        int64_t elements = 1;
        for (size_t axis = rank; axis-- > 0;) {
            int64_t extent = slots[shape[axis]];
            if (is_dlpack && (given->shape[axis] != extent ||
                              (given->strides && given->strides[axis] != elements && extent > 1)))
                return false;
            strides[axis] = elements;
            if ((uint64_t)extent - 1 >= limit || ckd_mul(&elements, elements, extent))
                return false;
        }
        uintptr_t begin = slots[i], size = ctile_types[tensor->type].bytes;
        if (tensor->packed_bits || elements > MAX_SPAN || slots[i] <= 0 || begin & (size - 1) ||
            (is_dlpack && (given->device.device_type != kDLCUDA ||
                           given->device.device_id != request->place.ordinal)))
            return false;
        bytes[i] = (footprint){begin, begin + elements * size};
        shape += rank;
        strides += rank;
    }
    return true;
}

ctile_status ctile_bind_tensors(ctile_request *request) {
    size_t count = request->kernel->parameter_count;
    footprint bytes[count + 1];
    bool is_plain = request->is_dlpack ? bind_plain_tensors(request, true, bytes)
                                       : bind_plain_tensors(request, false, bytes);
    request->is_dense = is_plain;
    for (size_t i = 0; !is_plain && i < count; i++)
        if (bind_tensor(request, i, &bytes[i]))
            return CTILE_ERROR_ARGUMENT;
    for (const footprint *later = bytes + 1; later < bytes + count; later++)
        for (const footprint *earlier = bytes; earlier < later; earlier++)
            if (earlier->begin < later->end && later->begin < earlier->end &&
                check_pair(request, earlier - bytes, later - bytes))
                return CTILE_ERROR_ARGUMENT;
    return CTILE_OK;
}
