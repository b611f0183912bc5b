// A descriptor written by hand, so that the device's tests depend on no choice of the compiler's.
// It stands for `kernel staged(f32 y[n] by [1])`, for sm_80 and sm_90. From n = 2 on, it prefers a
// variant that takes 4 * n bytes of scratch and two launches, of which the first is skipped for n
// = 2.
#include <ctile/abi.h>

#include "expect.h"
#include "mock_cuda.h"

enum { Y, N, STRIDE, SM_COUNT, ONE, TWO, FOUR, BYTES, SCRATCH, COPIES, SLOT_COUNT };

static ctile_image images[] = {{.bytes = "sm_80", .size = 6}, {.bytes = "sm_90", .size = 6}};
static const int64_t constants[] = {1, 2, 4};
static const uint16_t on_scratch[] = {SCRATCH}, on_y[] = {Y}, just_n[] = {N};
static const ctile_step nothing[] = {{0}};
static const ctile_step tests[] = {{CTILE_STEP_TEST_LE, .result = 1, .a = TWO, .b = N},
                                   {CTILE_STEP_MUL, 4, .result = BYTES, .a = N, .b = FOUR},
                                   {0}};
static const ctile_step setup[] = {{CTILE_STEP_SUB, 4, .result = COPIES, .a = N, .b = TWO}, {0}};
static const ctile_scratch scratch[] = {{SCRATCH, BYTES}};

// clang-format off
#define STAGE(target, name, slots, blocks) \
    {.code = {&images[target], name, NULL}, .arguments = (slots), 1, {blocks, ONE, ONE}}
#define ALTERNATIVE(target) &(const ctile_alternative){                                           \
    .constants = constants, .constant_count = 3, .header = nothing, .shapes = just_n,             \
    .grid = just_n, .grid_rank = 1, .variant_count = 2, .variants = (const ctile_variant[]){      \
        {"staged", .tests = tests, .setup = setup, .scratch = scratch, .scratch_count = 1,        \
         .stage_count = 2, .stages = (ctile_stage[]){STAGE(target, "copy", on_scratch, COPIES),   \
                                                     STAGE(target, "fast", on_scratch, SM_COUNT)}}, \
        {"general", .tests = nothing, .setup = nothing,                                           \
         .stage_count = 1, .stages = (ctile_stage[]){STAGE(target, "general", on_y, N)}}}}
// clang-format on

static ctile_kernel staged = {
    .abi_version = CTILE_ABI_VERSION,
    .name = "staged",
    .parameters = &(const ctile_parameter){"y", &(const ctile_axis){"n", 0}, CTILE_TYPE_F32, 1,
                                           .is_writable = true, .strides = STRIDE},
    .extents = &(const ctile_extent){"n", INT32_MAX, 0, 0},
    .targets = (const ctile_target[]){{80, 1, ALTERNATIVE(0)}, {90, 1, ALTERNATIVE(1)}},
    .max_extent = INT32_MAX,
    .max_blocks = INT32_MAX,
    .parameter_count = 1,
    .extent_count = 1,
    .stride_count = 1,
    .target_count = 2,
    .slot_count = SLOT_COUNT};

static float staged_y[1];

static inline ctile_status staged_launch(ctile_stream stream, int64_t n) {
    return ctile_run_dense(&staged, stream, (ctile_value[]){{.pointer = staged_y}, {.integer = n}});
}

static inline ctile_status staged_launch_on(ctile_stream stream, DLDevice device) {
    DLTensor y = FLOATS(staged_y, 1);
    y.device = device;
    return ctile_run_dlpack(&staged, stream, (ctile_value[]){{.tensor = &y}, {0}});
}

static inline bool ran(const char *symbol) {
    return strcmp(mock_last_launch()->symbol, symbol) == 0;
}
