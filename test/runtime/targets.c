// One stub holds several targets, and each device gets its own cubin.
// REQUIRES: tileiras
// RUN: %mock
// RUN: ctilec -O0 --arch sm_90,sm_100 %S/Inputs/one.tile -o %t.dir/one.cubin
// RUN: ctilec --arch sim %S/Inputs/host.tile -o %t.dir/host.c
// RUN: %cc -I%t.dir %s %t.dir/one.c %t.dir/host.c %with_mock -o %t
// RUN: cd %t.dir && env CTILE_DEVICE=gpu %t
#include "expect.h"
#include "host.h"
#include "mock_cuda.h"
#include "one.h"

static bool ran_cubin(const char *path) {
    static char bytes[1 << 20];
    FILE *file = fopen(path, "rb");
    EXPECT(file);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    const char *image = mock_last_launch()->image;
    for (size_t i = 0; i < size; i++)
        if (image[i] != bytes[i])
            return false;
    return (uintptr_t)image % 16 == 0 && strcmp(mock_last_launch()->symbol, "one") == 0;
}

int main(void) {
    float y[1];
    mock.device_count = 4;
    memcpy(mock.architectures, (int[]){100, 90, 103, 75}, 4 * sizeof(int));
    SUCCEEDS(one_launch(NULL, y, 129));
    EXPECT(ran_cubin("one.sm_100.cubin") && mock_last_launch()->grid[0] == 3);
    EXPECT(mock_last_launch()->first_argument == (uintptr_t)y);
    cuCtxSetCurrent(&mock.primary[1]);
    SUCCEEDS(one_launch(NULL, y, 1));
    EXPECT(ran_cubin("one.cubin"));
    FAILS(checked_launch(NULL, y, 1), CTILE_ERROR_NO_CODE,
          "the stub has code only for the simulator; compile it with --arch sm_90");
    cuCtxSetCurrent(&mock.primary[2]);
    FAILS(one_launch(NULL, y, 1), CTILE_ERROR_NO_CODE, "--arch sm_103");
    cuCtxSetCurrent(&mock.primary[3]);
    FAILS(one_launch(NULL, y, 1), CTILE_ERROR_NO_CODE, "sm_75, but tile kernels need sm_80");
}
