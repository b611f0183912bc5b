// Scratch comes from the stream's pool, or under capture from the workspace; with none to be had,
// the next variant runs.
// RUN: %mock && %cc %s %with_mock -o %t && env CTILE_DEVICE=gpu %t
// RUN: env CTILE_DEVICE=gpu CTILE_VARIANT=general %t forced
#include "staged.h"

static void from_the_pool(void) {
    mock.pool_bytes = 32 << 20;
    mock.forbids_unsafe_calls = true;
    SUCCEEDS(staged_launch(NULL, 1000));
    EXPECT(ran("fast") && mock_launch_count() == 2 && strcmp(ctile_last_variant(), "staged") == 0);
    EXPECT(mock.pool_allocations == 1 && mock.pool_frees == 1 && mock.pool_threshold == 32 << 20);

    mock.pool_threshold = UINT64_MAX;
    SUCCEEDS(staged_launch(NULL, 100000));
    EXPECT(mock.pool_threshold == UINT64_MAX);

    SUCCEEDS(staged_launch(NULL, 2));
    EXPECT(mock_launch_count() == 5);

    mock.launch_result = CUDA_ERROR_UNKNOWN;
    FAILS(staged_launch(NULL, 1000), CTILE_ERROR_DEVICE, "staged: cannot launch");
    EXPECT(mock.pool_allocations == 4 && mock.pool_frees == 4);
    mock.launch_result = CUDA_SUCCESS;

    mock.allocate_result = CUDA_ERROR_OUT_OF_MEMORY;
    SUCCEEDS(staged_launch(NULL, 1000));
    EXPECT(ran("general") && mock_last_launch()->grid[0] == 1000);
    mock.allocate_result = CUDA_SUCCESS;
}

static void under_capture(void) {
    alignas(256) static char workspace[2048];
    struct CUstream_st first = {&mock.primary[0], true}, second = first;
    SUCCEEDS(staged_launch(&first, 256));
    EXPECT(ran("general"));

    SUCCEEDS(ctile_set_workspace(&first, workspace + 1, 255 + 1024));
    SUCCEEDS(staged_launch(&first, 256));
    EXPECT(ran("fast") && mock_last_launch()->first_argument == (uintptr_t)(workspace + 256));
    SUCCEEDS(staged_launch(&first, 257));
    EXPECT(ran("general"));
    SUCCEEDS(staged_launch(&second, 256));
    EXPECT(ran("general"));

    SUCCEEDS(ctile_set_workspace(&second, workspace, 256));
    SUCCEEDS(ctile_set_workspace(&first, workspace, sizeof workspace));
    SUCCEEDS(staged_launch(&first, 257));
    EXPECT(ran("fast"));
    SUCCEEDS(ctile_set_workspace(&first, NULL, 0));
    SUCCEEDS(staged_launch(&first, 2));
    EXPECT(ran("general"));
    SUCCEEDS(staged_launch(&second, 2));
    EXPECT(ran("fast") && mock.pool_allocations == 4 && mock.pool_frees == 4);

    // Outside a capture the workspace stays untouched, since a graph may be using it.
    second.is_capturing = false;
    SUCCEEDS(staged_launch(&second, 2));
    EXPECT(mock.pool_allocations == 5);
}

int main(int count, char **words) {
    (void)words;
    if (count > 1) {
        SUCCEEDS(staged_launch(NULL, 1000));
        EXPECT(ran("general") && mock.pool_allocations == 0);
        return 0;
    }
    from_the_pool();
    under_capture();
    EXPECT(mock.syncs == 0);
}
