// Picks the first alternative whose `requires` holds, and checks its grid.
#include <inttypes.h>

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
__attribute__((cold)) static ctile_status refuse(ctile_request *request,
                                                 const ctile_target *target) {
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

ctile_status ctile_count_blocks(const ctile_request *request, int64_t *blocks) {
    const ctile_kernel *kernel = request->kernel;
    *blocks = 1;
    for (int axis = 0; axis < request->alternative->grid_rank; axis++) {
        int64_t count = request->slots[request->alternative->grid[axis]];
        if (count < 0 || count > kernel->max_extent) {
            ctile_fail(CTILE_ERROR_ARGUMENT,
                       "axis %d of the grid has %" PRId64 " blocks, outside 0 to %" PRId64, axis,
                       count, kernel->max_extent);
            return ctile_refuse_with_extents(request);
        }
        if (__builtin_mul_overflow(*blocks, count, blocks))
            *blocks = INT64_MAX;
    }
    if (*blocks <= kernel->max_blocks)
        return CTILE_OK;
    ctile_fail(CTILE_ERROR_ARGUMENT, "the grid has more than %" PRId64 " blocks",
               kernel->max_blocks);
    return ctile_refuse_with_extents(request);
}
