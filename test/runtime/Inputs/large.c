// The program that gpu_limits.py runs.
#include "large.h"
#include "expect.h"

static void *zeros(size_t bytes) {
    void *pointer;
    SUCCEEDS(ctile_alloc(&pointer, bytes));
    SUCCEEDS(ctile_memset(NULL, pointer, 0, bytes));
    return pointer;
}

static void *fetch(void *pointer, size_t bytes) {
    void *host = malloc(bytes);
    SUCCEEDS(ctile_download(host, pointer, bytes));
    SUCCEEDS(ctile_free(pointer));
    return host;
}

static void huge_grids(void) {
    const int64_t past = (1 << 24) + 3;
    const int64_t shapes[][3] = {{past, 1, 1},  {1, past, 2},    {1, 1, past},
                                 {2, 65537, 3}, {257, 257, 257}, {1 << 24, 1, 1}};
    for (int s = 0; s < 6; s++) {
        int64_t a = shapes[s][0], b = shapes[s][1], c = shapes[s][2], count = a * b * c;
        int32_t *visits = zeros((count + 1) * 4);
        SUCCEEDS(visit_launch(NULL, visits, a, b, c));
        int32_t *got = fetch(visits, (count + 1) * 4);
        for (int64_t i = 0; i < count; i++)
            EXPECT(got[i] == 1 + i / c / b % 3 + i / c % b % 5 + i % c % 7);
        EXPECT(got[count] == 0);
        free(got);
    }
}

static void check_square(float *y, const void *x, int64_t n) {
    float last = 0;
    SUCCEEDS(ctile_memset(NULL, y, 0, n * n * 4));
    SUCCEEDS(square_launch(NULL, y, x, n));
    SUCCEEDS(ctile_download(&last, y + n * n - 1, 4));
    EXPECT(last == (float)n);
}

// A request past the device's size fails cleanly, and launches go on, with scratch if they use it.
static void full_device(void) {
    enum { SIZE = 2047 };
    static uint16_t ones[SIZE * SIZE];
    for (int i = 0; i < SIZE * SIZE; i++)
        ones[i] = 0x3f80;
    void *x = zeros(sizeof ones), *y = zeros(2 * sizeof ones), *pointer;
    SUCCEEDS(ctile_upload(x, ones, sizeof ones));
    FAILS(ctile_alloc(&pointer, (size_t)1 << 42), CTILE_ERROR_MEMORY, "out of device memory");
    EXPECT(!pointer);
    for (int round = 0; round < 3; round++)
        check_square(y, x, SIZE);
}

static void failed_assert(void) {
    SUCCEEDS(positive_launch(NULL, zeros(4), 1));
    FAILS(ctile_sync(NULL), CTILE_ERROR_KERNEL, "an earlier kernel failed");
    FAILS(positive_launch(NULL, (int32_t *)256, 1), CTILE_ERROR_KERNEL, "an earlier kernel failed");
}

int main(void) {
    huge_grids();
    full_device();
    failed_assert(); // last, since it spoils the context
}
