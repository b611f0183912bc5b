// Puts a call's scalars, pointers and named extents in their slots, and checks each by itself.
#include <inttypes.h>
#include <stdio.h>

#include "runtime/error.h"
#include "runtime/request.h"
#include "runtime/types.h"

[[gnu::noinline]]
static int64_t scalar_slot(ctile_type type, ctile_value value) {
    scalar_type scalar = ctile_types[type].scalar;
    if (scalar == SCALAR_F32) {
        uint32_t bits;
        memcpy(&bits, &value.f32, sizeof bits);
        return bits;
    }
    if (scalar_is_float(scalar) && scalar != SCALAR_F64)
        return (int64_t)scalar_from_double(scalar, value.f32);
    return ctile_slot_value(scalar, value.bits);
}

static bool is_same_type(DLDataType a, DLDataType b) {
    return memcmp(&a, &b, sizeof a) == 0;
}

[[gnu::cold, gnu::noinline]]
static ctile_status refuse_type(const ctile_parameter *parameter, DLDataType given) {
    char name[64];
    snprintf(name, sizeof name, "(DLPack code %d, %d bits, %d lanes)", given.code, given.bits,
             given.lanes);
    for (int type = CTILE_TYPE_COUNT; type-- > 0;)
        if (is_same_type(given, ctile_types[type].dlpack))
            snprintf(name, sizeof name, "%s", ctile_types[type].name);
    return ctile_fail(CTILE_ERROR_ARGUMENT, "%s has type %s, but must be %s%s", parameter->name,
                      name, ctile_types[parameter->type].name,
                      parameter->packed_bits ? ", the words of a packed tensor" : "");
}

static ctile_status check_dlpack(const ctile_parameter *parameter, const DLTensor *tensor) {
    if (!tensor)
        return ctile_fail(CTILE_ERROR_ARGUMENT, "%s is a null DLTensor", parameter->name);
    if (tensor->ndim != parameter->rank)
        return ctile_fail(CTILE_ERROR_ARGUMENT, "%s has rank %d, but must have rank %d",
                          parameter->name, tensor->ndim, parameter->rank);
    // Frameworks with little support for u32 keep packed words as i32.
    if (!is_same_type(tensor->dtype, ctile_types[parameter->type].dlpack) &&
        !(parameter->packed_bits &&
          is_same_type(tensor->dtype, ctile_types[CTILE_TYPE_I32].dlpack)))
        return refuse_type(parameter, tensor->dtype);
    if (!tensor->shape)
        return ctile_fail(CTILE_ERROR_ARGUMENT, "%s has a null shape", parameter->name);
    return CTILE_OK;
}

[[gnu::cold, gnu::noinline]]
static ctile_status refuse_extent(const ctile_request *request, const ctile_extent *extent,
                                  int64_t value) {
    if (request->is_dlpack && extent->parameter >= 0)
        ctile_fail(CTILE_ERROR_ARGUMENT, "%s has %s = %" PRId64 ", which",
                   request->kernel->parameters[extent->parameter].name, extent->name, value);
    else
        ctile_fail(CTILE_ERROR_ARGUMENT, "%s = %" PRId64, extent->name, value);
    if (value < 0)
        ctile_error_append(" is negative");
    else if (extent->limit == INT32_MAX)
        ctile_error_append(" is past 2^31-1; declare it as [i64 %s]", extent->name);
    else
        ctile_error_append(" is past the limit of %" PRId64, extent->limit);
    return CTILE_ERROR_ARGUMENT;
}

[[gnu::always_inline]]
static inline ctile_status bind_arguments(ctile_request *request, bool is_dlpack) {
    const ctile_kernel *kernel = request->kernel;
    const ctile_value *values = request->values;
    int64_t *slots = request->slots;
    size_t count = kernel->parameter_count;
    slots[ctile_first_stride(kernel) + kernel->stride_count] = request->place.sm_count;
    for (size_t i = 0; i < count; i++) {
        const ctile_parameter *parameter = &kernel->parameters[i];
        if (!parameter->rank) {
            slots[i] = scalar_slot(parameter->type, values[i]);
        } else if (!is_dlpack) {
            slots[i] = (intptr_t)values[i].pointer;
        } else {
            const DLTensor *tensor = values[i].tensor;
            if (check_dlpack(parameter, tensor))
                return CTILE_ERROR_ARGUMENT;
            slots[i] = tensor->data ? (int64_t)((uintptr_t)tensor->data + tensor->byte_offset) : 0;
        }
    }
    for (size_t i = 0; i < kernel->extent_count; i++) {
        const ctile_extent *extent = &kernel->extents[i];
        int64_t value = is_dlpack && extent->parameter >= 0
                            ? values[extent->parameter].tensor->shape[extent->axis]
                            : values[count + i].integer;
        if ((uint64_t)value > (uint64_t)extent->limit)
            return refuse_extent(request, extent, value);
        slots[count + i] = value;
    }
    return CTILE_OK;
}

// Each form gets a copy of the code, with no test for the other.
ctile_status ctile_bind_arguments(ctile_request *request) {
    return request->is_dlpack ? bind_arguments(request, true) : bind_arguments(request, false);
}

static ctile_status check_axis_agreement(const ctile_request *request, int index, int axis) {
    const ctile_kernel *kernel = request->kernel;
    const ctile_parameter *tensor = &kernel->parameters[index];
    int named = tensor->axes[axis].extent;
    if (named < 0 || ctile_is_packed_axis(tensor, axis))
        return CTILE_OK;
    const ctile_extent *extent = &kernel->extents[named];
    int64_t given = request->values[index].tensor->shape[axis];
    int64_t bound = request->slots[kernel->parameter_count + named];
    if (given == bound)
        return CTILE_OK;
    if (extent->parameter == index)
        return ctile_fail(CTILE_ERROR_ARGUMENT,
                          "%s has %s = %" PRId64 " on axis %d, but %" PRId64 " on axis %d",
                          tensor->name, extent->name, given, axis, bound, extent->axis);
    return ctile_fail(CTILE_ERROR_ARGUMENT, "%s has %s = %" PRId64 ", but %s has %s = %" PRId64,
                      tensor->name, extent->name, given, kernel->parameters[extent->parameter].name,
                      extent->name, bound);
}

ctile_status ctile_check_agreement(const ctile_request *request) {
    for (int i = 0; request->is_dlpack && i < request->kernel->parameter_count; i++)
        for (int axis = 0; axis < request->kernel->parameters[i].rank; axis++)
            if (check_axis_agreement(request, i, axis))
                return CTILE_ERROR_ARGUMENT;
    return CTILE_OK;
}

static void append_scalar(ctile_type type, int64_t slot) {
    scalar_type scalar = ctile_types[type].scalar;
    if (scalar_is_float(scalar))
        ctile_error_append("%g", scalar_to_double(scalar, slot));
    else if (ctile_type_is_signed(type))
        ctile_error_append("%" PRId64, slot);
    else
        ctile_error_append("%" PRIu64, scalar_wrap(scalar, slot));
}

ctile_status ctile_refuse_with_extents(const ctile_request *request) {
    const ctile_kernel *kernel = request->kernel;
    int shown = 0;
    for (int i = 0; i < kernel->extent_count; i++)
        ctile_error_append("%s%s = %" PRId64, shown++ ? ", " : " (", kernel->extents[i].name,
                           request->slots[kernel->parameter_count + i]);
    for (int i = 0; i < kernel->parameter_count; i++) {
        if (kernel->parameters[i].rank)
            continue;
        ctile_error_append("%s%s = ", shown++ ? ", " : " (", kernel->parameters[i].name);
        append_scalar(kernel->parameters[i].type, request->slots[i]);
    }
    if (shown)
        ctile_error_append(")");
    return CTILE_ERROR_ARGUMENT;
}
