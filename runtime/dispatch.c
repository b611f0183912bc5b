// What a stub calls: finds the device and its target, and takes a request through each stage.
#include "runtime/device.h"
#include "runtime/error.h"
#include "runtime/variant.h"

static thread_local const char *last_variant;

const char *ctile_last_variant(void) {
    return last_variant ? last_variant : "";
}

static const ctile_stage *first_stage(const ctile_target *target) {
    return target->alternatives->variants->stages;
}

// From sm_90 on, a cubin uses instructions that only its own architecture is sure to have.
static bool runs_on(int built_for, int architecture) {
    return built_for == architecture ||
           (built_for / 10 == 8 && architecture / 10 == 8 && built_for < architecture);
}

[[gnu::cold]]
static void refuse_architecture(const ctile_request *request) {
    if (ctile_check_age(&request->place))
        return;
    const ctile_kernel *kernel = request->kernel;
    int architecture = request->place.architecture;
    ctile_fail(CTILE_ERROR_NO_CODE, "device %d is sm_%d, but the stub has code only for",
               request->place.ordinal, architecture);
    if (!first_stage(kernel->targets)->code.image)
        ctile_error_append(" the simulator");
    for (int i = 0; i < kernel->target_count; i++)
        if (first_stage(&kernel->targets[i])->code.image)
            ctile_error_append("%s sm_%d", i ? "," : "", kernel->targets[i].architecture);
    ctile_error_append("; compile it with --arch sm_%d as well", architecture);
}

[[gnu::noinline]]
static const ctile_target *search_targets(const ctile_request *request) {
    const ctile_kernel *kernel = request->kernel;
    if (request->device->is_simulator) {
        if (first_stage(kernel->targets)->checked.image)
            return kernel->targets;
        ctile_fail(CTILE_ERROR_NO_CODE, "the stub has no code for the simulator");
        return NULL;
    }
    const ctile_target *best = NULL;
    for (int i = 0; i < kernel->target_count; i++) {
        const ctile_target *target = &kernel->targets[i];
        if (runs_on(target->architecture, request->place.architecture) &&
            first_stage(target)->code.image && (!best || best->architecture < target->architecture))
            best = target;
    }
    if (!best)
        refuse_architecture(request);
    return best;
}

static inline const ctile_target *find_target(const ctile_request *request) {
    const ctile_target *first = request->kernel->targets;
    bool is_first =
        first->architecture == request->place.architecture && first_stage(first)->code.image;
    return is_first ? first : search_targets(request);
}

// Where a thread with no context should get one: on the device of the first tensor.
[[gnu::noinline]]
static int preferred_ordinal(const ctile_request *request) {
    for (int i = 0; request->is_dlpack && i < request->kernel->parameter_count; i++) {
        const DLTensor *tensor = request->values[i].tensor;
        if (request->kernel->parameters[i].rank && tensor && tensor->device.device_type == kDLCUDA)
            return tensor->device.device_id;
    }
    return 0;
}

[[gnu::always_inline]]
static inline ctile_status choose(ctile_request *request) {
    request->device = ctile_current_device();
    if (!request->device)
        return CTILE_ERROR_NO_DEVICE;
    ctile_status status = CTILE_OK;
    if (request->device->only_place)
        request->place = *request->device->only_place;
    else
        status =
            request->device->locate(request->stream, preferred_ordinal(request), &request->place);
    if (status)
        return status;
    const ctile_target *target = find_target(request);
    if (!target)
        return CTILE_ERROR_NO_CODE;
    status = ctile_bind_arguments(request);
    return status ? status : ctile_choose_alternative(request, target);
}

ctile_status ctile_measure(const ctile_kernel *kernel, const ctile_value *values, int64_t *shapes) {
    int64_t slots[kernel->slot_count];
    ctile_request request = {.kernel = kernel, .values = values, .slots = slots};
    ctile_status status = choose(&request);
    if (!status)
        status = ctile_read_shapes(&request, shapes);
    return status ? ctile_error_prefix(status, kernel->name) : CTILE_OK;
}

static ctile_status run(const ctile_kernel *kernel, ctile_stream stream, const ctile_value *values,
                        bool is_dlpack) {
    if (kernel->abi_version != CTILE_ABI_VERSION)
        return ctile_fail(CTILE_ERROR_NO_CODE,
                          "the stub has ABI version %u, but libctile has %u; generate it again "
                          "with the ctilec that came with this libctile",
                          kernel->abi_version, CTILE_ABI_VERSION);
    int64_t slots[kernel->slot_count], blocks;
    ctile_request request = {.kernel = kernel,
                             .values = values,
                             .is_dlpack = is_dlpack,
                             .stream = stream,
                             .slots = slots};
    ctile_status status = choose(&request);
    if (!status)
        status = ctile_bind_tensors(&request);
    if (!status)
        status = ctile_count_blocks(&request, &blocks);
    if (status)
        return ctile_error_prefix(status, kernel->name);
    const char *variant = NULL;
    if (blocks)
        status = ctile_run_variant(&request, &variant);
    if (!status)
        last_variant = variant;
    return status;
}

ctile_status ctile_run_dense(const ctile_kernel *kernel, ctile_stream stream,
                             const ctile_value *values) {
    return run(kernel, stream, values, false);
}

ctile_status ctile_run_dlpack(const ctile_kernel *kernel, ctile_stream stream,
                              const ctile_value *values) {
    return run(kernel, stream, values, true);
}
