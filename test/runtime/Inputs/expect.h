// What the host API's tests share.
#include <ctile.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition)                                                                          \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: expected %s\nlast error: %s\n", __FILE__, __LINE__,            \
                    #condition, ctile_last_error());                                               \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

#define SUCCEEDS(call) EXPECT((call) == CTILE_OK)
#define FAILS(call, status, text) EXPECT((call) == (status) && strstr(ctile_last_error(), text))
#define REFUSED(call, text) FAILS(call, CTILE_ERROR_ARGUMENT, text)

#define LIST(...) ((int64_t[]){__VA_ARGS__})
// A dense tensor on device 0.
#define TENSOR(pointer, code, bits, ...)                                                           \
    ((DLTensor){.data = (pointer),                                                                 \
                .device = {kDLCUDA, 0},                                                            \
                .ndim = sizeof LIST(__VA_ARGS__) / sizeof(int64_t),                                \
                .dtype = {code, bits, 1},                                                          \
                .shape = LIST(__VA_ARGS__)})
#define FLOATS(pointer, ...) TENSOR(pointer, kDLFloat, 32, __VA_ARGS__)
