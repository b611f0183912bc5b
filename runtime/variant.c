// Picks a variant, finds it scratch, and launches its stages.
#include "runtime/variant.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/device.h"
#include "runtime/error.h"
#include "runtime/program.h"

#define MAX_SCRATCH (INT64_C(1) << 47)

// CTILE_VARIANT, or "".
static const char *wanted_variant(void) {
    static const char *_Atomic cached;
    const char *wanted = cached;
    if (!wanted) {
        wanted = getenv("CTILE_VARIANT");
        cached = wanted = wanted ? wanted : "";
    }
    return wanted;
}

// The simulator checks every access against the tensors and the scratch.
[[gnu::noinline]]
static ctile_status launch_with_regions(const ctile_request *request, const ctile_variant *variant,
                                        ctile_call *call) {
    const ctile_kernel *kernel = request->kernel;
    ctile_region regions[kernel->parameter_count + variant->scratch_count + 1];
    for (int i = 0; i < kernel->parameter_count; i++)
        if (kernel->parameters[i].rank)
            regions[call->region_count++] = ctile_region_of(request, i);
    for (int i = 0; i < variant->scratch_count; i++)
        regions[call->region_count++] =
            (ctile_region){.name = "scratch",
                           .base = (void *)(intptr_t)request->slots[variant->scratch[i].pointer],
                           .element_bytes = 1,
                           .rank = 1,
                           .is_writable = true,
                           .is_scratch = true,
                           .shape = {request->slots[variant->scratch[i].bytes]},
                           .strides = {1}};
    call->regions = regions;
    return request->device->launch(call);
}

static ctile_status launch_stage(const ctile_request *request, const ctile_variant *variant,
                                 ctile_stage *stage) {
    const ctile_device *device = request->device;
    int64_t *slots = request->slots;
    void *arguments[stage->argument_count + 1];
    ctile_call call = {
        .kernel = request->kernel->name,
        .stream = request->stream,
        .grid = {slots[stage->grid[0]], slots[stage->grid[1]], slots[stage->grid[2]]},
        .argument_count = stage->argument_count,
        .arguments = arguments};
    if (!call.grid[0] || !call.grid[1] || !call.grid[2])
        return CTILE_OK;
    const uint16_t *sources = stage->arguments;
    for (size_t i = 0, count = stage->argument_count; i < count; i++)
        arguments[i] = &slots[sources[i]];
    ctile_status status = ctile_resolve(
        device, device->is_simulator ? &stage->checked : &stage->code, &call.function);
    if (status)
        return ctile_error_prefix(status, call.kernel);
    return device->is_simulator ? launch_with_regions(request, variant, &call)
                                : device->launch(&call);
}

static ctile_status launch_stages(const ctile_request *request, const ctile_variant *variant) {
    ctile_evaluate(variant->setup, request->slots);
    ctile_status status = CTILE_OK;
    for (int i = 0; i < variant->stage_count && !status; i++)
        status = launch_stage(request, variant, &variant->stages[i]);
    return status;
}

// Takes one block, and points the variant's scratch slots into it.
[[gnu::noinline]]
static void *take_scratch(const ctile_request *request, const ctile_variant *variant,
                          bool *is_owed) {
    int64_t *slots = request->slots, total = 0;
    for (int i = 0; i < variant->scratch_count; i++) {
        int64_t bytes = slots[variant->scratch[i].bytes];
        if (bytes < 0 || bytes > MAX_SCRATCH)
            return NULL;
        slots[variant->scratch[i].pointer] = total;
        total += bytes ? bytes + (-bytes & (CTILE_SCRATCH_ALIGNMENT - 1)) : CTILE_SCRATCH_ALIGNMENT;
    }
    void *block =
        request->device->take_scratch(request->stream, request->place.ordinal, total, is_owed);
    for (int i = 0; i < variant->scratch_count; i++)
        slots[variant->scratch[i].pointer] += (intptr_t)block;
    return block;
}

ctile_status ctile_run_variant(const ctile_request *request, const char **name) {
    const ctile_variant *variant = request->alternative->variants;
    const ctile_variant *general = variant + request->alternative->variant_count - 1;
    const char *wanted = wanted_variant();
    void *scratch = NULL;
    bool is_owed = false;
    while (variant < general) {
        size_t bound_count = request->is_dense ? variant->dense_bound_count : variant->bound_count;
        bool may_run = ctile_bounds_hold(variant->bounds, bound_count, request->slots) &&
                       (!*wanted || strcmp(wanted, variant->name) == 0);
        const ctile_step *failed = may_run ? ctile_evaluate(variant->tests, request->slots) : NULL;
        if (may_run && !failed) {
            scratch = variant->scratch_count ? take_scratch(request, variant, &is_owed) : NULL;
            if (scratch || !variant->scratch_count)
                break;
        }
        variant = failed ? request->alternative->variants + failed->result : variant + 1;
    }
    *name = variant->name;
    ctile_status status = launch_stages(request, variant);
    if (scratch && is_owed)
        request->device->return_scratch(request->stream, scratch);
    return status;
}
