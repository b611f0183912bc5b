// With no usable GPU a program still starts, learns why, and never falls back by itself.
// RUN: %mock && %cc -DMOCK %s %with_mock -o %t.none && %cc -I%S/Inputs %s %libctile -o %t
// RUN: env CTILE_DEVICE= %t.none 'no GPU: mock failure (CUDA_ERROR_MOCK); CTILE_DEVICE=sim runs'
// RUN: env CTILE_DEVICE=tpu %t "ctile_sync: there is no device 'tpu'; CTILE_DEVICE is gpu or sim"
// RUN: echo 'int cuInit;' | cc -shared -fPIC -xc - -o %t.dir/libcuda.so.1
// RUN: env CTILE_DEVICE=gpu LD_LIBRARY_PATH=%t.dir %t 'lacks cuGetErrorName; install version 580'
// RUN: echo damaged > %t.dir/libcuda.so.1
// RUN: env CTILE_DEVICE=gpu LD_LIBRARY_PATH=%t.dir %t 'no GPU: cannot load the NVIDIA driver'
#include "expect.h"

#ifdef MOCK
#include "mock_cuda.h"
#endif

int main(int count, char **words) {
#ifdef MOCK
    mock.init_result = CUDA_ERROR_NO_DEVICE;
#endif
    FAILS(ctile_sync(NULL), CTILE_ERROR_NO_DEVICE, words[count - 1]);
    EXPECT(!ctile_device_name());
    SUCCEEDS(ctile_select_device("sim"));
    FAILS(ctile_select_device("other"), CTILE_ERROR_NO_DEVICE, "no device 'other'");
    EXPECT(strcmp(ctile_device_name(), "sim") == 0);
    SUCCEEDS(ctile_sync(NULL));
}
