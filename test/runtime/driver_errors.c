// Each failure of the driver comes back as a status and a message, and none is remembered.
// RUN: %mock && %cc %s %with_mock -o %t && env CTILE_DEVICE=gpu %t
#include "staged.h"

static void launches(void) {
    mock.load_result = CUDA_ERROR_INVALID_IMAGE;
    FAILS(staged_launch(NULL, 1), CTILE_ERROR_DEVICE,
          "staged: cannot load the cubin: mock failure (CUDA_ERROR_MOCK)");
    mock.load_result = CUDA_SUCCESS;
    SUCCEEDS(staged_launch(NULL, 1));

    // With one GPU, a launch is one call of the driver, unless the thread has no context.
    int calls = mock_call_count();
    SUCCEEDS(staged_launch(NULL, 1));
    EXPECT(mock_call_count() - calls == 1);
    for (int n = 1; n <= 2; n++) {
        cuCtxSetCurrent(NULL);
        SUCCEEDS(staged_launch(NULL, n));
        EXPECT(ran(n == 1 ? "general" : "fast"));
    }

    SUCCEEDS(staged_launch(NULL, 0));
    EXPECT(mock_launch_count() == 4 && !*ctile_last_variant());

    mock.launch_result = mock.sync_result = CUDA_ERROR_ASSERT;
    FAILS(ctile_sync(NULL), CTILE_ERROR_KERNEL,
          "ctile_sync: an earlier kernel failed: device-side assert triggered (CUDA_ERROR_ASSERT)");
    FAILS(staged_launch(NULL, 1), CTILE_ERROR_KERNEL, "staged: an earlier kernel failed");
    mock.sync_result = CUDA_ERROR_LAUNCH_FAILED;
    FAILS(ctile_sync(NULL), CTILE_ERROR_KERNEL, "a failed assert ends this way");
    mock.launch_result = mock.sync_result = CUDA_SUCCESS;

    staged.abi_version++;
    FAILS(staged_launch(NULL, 1), CTILE_ERROR_NO_CODE, "generate it again");
}

static void memory(void) {
    void *pointer = &pointer;
    char text[] = "abcd";
    cuCtxSetCurrent(NULL);
    SUCCEEDS(ctile_alloc(&pointer, 0));
    EXPECT(!pointer);
    SUCCEEDS(ctile_upload(pointer, text, 0));
    SUCCEEDS(ctile_free(pointer));

    SUCCEEDS(ctile_alloc(&pointer, 4));
    SUCCEEDS(ctile_upload(pointer, "wxyz", 4));
    SUCCEEDS(ctile_memset(NULL, pointer, '-', 2));
    SUCCEEDS(ctile_download(text, pointer, 4));
    EXPECT(strcmp(text, "--yz") == 0);
    REFUSED(ctile_upload(pointer, NULL, 4), "ctile_upload: the source is a null pointer");
    REFUSED(ctile_download(NULL, pointer, 4), "ctile_download: the destination is a null pointer");
    REFUSED(ctile_memset(NULL, NULL, 0, 4), "ctile_memset: the destination is a null pointer");
    REFUSED(ctile_alloc(NULL, 4), "ctile_alloc: the result's address is a null pointer");
    SUCCEEDS(ctile_free(pointer));

    mock.allocate_result = CUDA_ERROR_OUT_OF_MEMORY;
    FAILS(ctile_alloc(&pointer, 64), CTILE_ERROR_MEMORY,
          "ctile_alloc: out of device memory for 64 bytes");
    EXPECT(!pointer);
}

int main(void) {
    launches();
    memory();
}
