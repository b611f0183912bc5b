// A launch runs on its stream's device, with that device's code, in whatever context it finds.
// RUN: %mock && %cc %s %with_mock -o %t && env CTILE_DEVICE=gpu %t
#include "staged.h"

static bool ran_on(int ordinal, const char *image) {
    return mock_last_launch()->ordinal == ordinal && strcmp(mock_last_launch()->image, image) == 0;
}

static CUcontext current(void) {
    CUcontext context;
    cuCtxGetCurrent(&context);
    return context;
}

static void a_thread_with_no_context_gets_the_primary_one(void) {
    SUCCEEDS(staged_launch(NULL, 1));
    EXPECT(current() == &mock.primary[0] && ran_on(0, "sm_90") && !mock_last_launch()->stream);

    cuCtxSetCurrent(NULL);
    SUCCEEDS(staged_launch_on(NULL, (DLDevice){kDLCUDA, 1}));
    EXPECT(current() == &mock.primary[1] && ran_on(1, "sm_80"));

    cuCtxSetCurrent(NULL);
    SUCCEEDS(staged_launch(&(struct CUstream_st){.context = &mock.primary[2]}, 1));
    EXPECT(current() == &mock.primary[2] && ran_on(2, "sm_80"));

    cuCtxSetCurrent(NULL);
    REFUSED(staged_launch_on(NULL, (DLDevice){kDLCUDA, 9}), "y is on device 9");
}

static void the_callers_context_is_kept(void) {
    struct CUctx_st own = {1};
    cuCtxSetCurrent(&own);
    SUCCEEDS(staged_launch(CU_STREAM_PER_THREAD, 1));
    EXPECT(ran_on(1, "sm_80"));
    struct CUstream_st elsewhere = {.context = &mock.primary[0]};
    SUCCEEDS(staged_launch(&elsewhere, 1));
    EXPECT(ran_on(0, "sm_90") && mock_last_launch()->stream == &elsewhere && current() == &own);

    // A new context may get a destroyed one's address.
    own.ordinal = 0;
    SUCCEEDS(staged_launch(NULL, 2));
    EXPECT(ran_on(0, "sm_90") && mock_last_launch()->grid[0] == 100);
    own.ordinal = 2;
    SUCCEEDS(staged_launch(NULL, 2));
    EXPECT(ran_on(2, "sm_80") && mock_last_launch()->grid[0] == 102);
}

static void tensors_must_be_on_the_device(void) {
    cuCtxSetCurrent(&mock.primary[1]);
    REFUSED(staged_launch_on(NULL, (DLDevice){kDLCUDA, 0}),
            "staged: y is on device 0, but the stream is on device 1");
    REFUSED(staged_launch_on(NULL, (DLDevice){kDLCPU, 0}), "y is on the CPU");
    REFUSED(staged_launch_on(NULL, (DLDevice){kDLROCM, 1}), "device type 10, which is not CUDA");
    SUCCEEDS(staged_launch_on(NULL, (DLDevice){kDLCUDAManaged, 0}));
    SUCCEEDS(staged_launch_on(NULL, (DLDevice){kDLCUDAHost, 0}));
}

int main(void) {
    mock.device_count = 4;
    memcpy(mock.architectures, (int[]){90, 80, 89, 120}, sizeof mock.architectures);
    a_thread_with_no_context_gets_the_primary_one();
    the_callers_context_is_kept();
    tensors_must_be_on_the_device();
    EXPECT(mock.loads == 2 && mock.syncs == 0);

    // Besides the launch: the thread's context, the stream's, and that one's device.
    int calls = mock_call_count();
    SUCCEEDS(staged_launch(&(struct CUstream_st){.context = &mock.primary[0]}, 1));
    EXPECT(mock_call_count() - calls == 4);

    cuCtxSetCurrent(&mock.primary[3]);
    FAILS(
        staged_launch(NULL, 1), CTILE_ERROR_NO_CODE,
        "staged: device 3 is sm_120, but the stub has code only for sm_80, sm_90; compile it with "
        "--arch sm_120 as well");
}
