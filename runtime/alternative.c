// Picks the first alternative whose `requires` holds, and checks its grid.
#include <inttypes.h>
#include <stdckdint.h>

#include "runtime/error.h"
#include "runtime/program.h"
#include "runtime/request.h"
#include "support/scalar.h"

static const ctile_step *run_header(ctile_request *request, const ctile_alternative *alternative) {
    const ctile_kernel *kernel = request->kernel;
    int64_t *constants = request->slots + ctile_first_stride(kernel) + kernel->stride_count + 1;
    if (alternative->constant_count)
        memcpy(constants, alternative->constants, alternative->constant_count * sizeof *constants);
    request->alternative = alternative;
    return ctile_evaluate(alternative->header, request->slots);
}

// Gives each distinct reason, by running the headers again.
[[gnu::cold, gnu::noinline]]
static ctile_status refuse(ctile_request *request, const ctile_target *target) {
    if (ctile_check_agreement(request))
        return CTILE_ERROR_ARGUMENT;
    ctile_fail(CTILE_ERROR_ARGUMENT, "%s", "");
    for (int i = 0; i < target->alternative_count; i++) {
        const ctile_step *stop = run_header(request, &target->alternatives[i]);
        if (!ctile_step_is_test(stop)) {
            ctile_fail(CTILE_ERROR_ARGUMENT, "an extent, the grid or `requires` overflows i%d",
                       scalar_bits(stop->type));
            break;
        }
        const char *reason = target->alternatives[i].messages[stop->result];
        if (reason && !strstr(ctile_last_error(), reason))
            ctile_error_append("%s%s", *ctile_last_error() ? "; otherwise " : "", reason);
    }
    return ctile_refuse_with_extents(request);
}

ctile_status ctile_choose_alternative(ctile_request *request, const ctile_target *target) {
    for (int i = 0; i < target->alternative_count; i++) {
        const ctile_step *stop = run_header(request, &target->alternatives[i]);
        if (!stop)
            return CTILE_OK;
        if (!ctile_step_is_test(stop))
            break;
    }
    return refuse(request, target);
}

[[gnu::cold, gnu::noinline]]
static ctile_status refuse_grid(const ctile_request *request, int axis) {
    const ctile_kernel *kernel = request->kernel;
    if (axis < request->alternative->grid_rank)
        ctile_fail(CTILE_ERROR_ARGUMENT,
                   "axis %d of the grid has %" PRId64 " blocks, outside 0 to %" PRId64, axis,
                   request->slots[request->alternative->grid[axis]], kernel->max_extent);
    else
        ctile_fail(CTILE_ERROR_ARGUMENT, "the grid has more than %" PRId64 " blocks",
                   kernel->max_blocks);
    return ctile_refuse_with_extents(request);
}

ctile_status ctile_count_blocks(const ctile_request *request, int64_t *blocks) {
    const ctile_alternative *alternative = request->alternative;
    int64_t total = 1;
    for (size_t axis = 0; axis < alternative->grid_rank; axis++) {
        int64_t count = request->slots[alternative->grid[axis]];
        if ((uint64_t)count > (uint64_t)request->kernel->max_extent)
            return refuse_grid(request, axis);
        if (ckd_mul(&total, total, count))
            total = INT64_MAX;
    }
    *blocks = total;
    return total <= request->kernel->max_blocks ? CTILE_OK
                                                : refuse_grid(request, alternative->grid_rank);
}
