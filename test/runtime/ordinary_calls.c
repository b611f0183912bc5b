// Calls that look odd but are ordinary succeed, with the right values. The program links as the
// manual says, and runs from another folder with an empty environment.
// RUN: mkdir -p %t.dir && ctilec --arch sim %S/Inputs/host.tile -o %t.dir/host.c
// RUN: %cc -I%S/Inputs -I%t.dir %s %t.dir/host.c -L%build/lib -lctile -o %t
// RUN: cd / && env -i CTILE_DEVICE=sim %t
#include "expect.h"
#include "host.h"

static float x[64], y[64];

static bool holds(const float *got, const int64_t *expected, int count) {
    for (int i = 0; i < count; i++)
        if (got[i] != (float)expected[i])
            return false;
    return true;
}

#define HOLDS(got, ...) EXPECT(holds(got, LIST(__VA_ARGS__), sizeof LIST(__VA_ARGS__) / 8))

static void reset(void) {
    for (int i = 0; i < 64; i++) {
        x[i] = (float)i;
        y[i] = -1;
    }
}

static void empty_tensors(void) {
    SUCCEEDS(add_launch(NULL, NULL, NULL, NULL, 0, 5));
    SUCCEEDS(add_launch(NULL, y, y + 1, (float *)1, INT32_MAX, 0));
    DLTensor none = FLOATS(NULL, 3, 0);
    none.strides = LIST(INT64_MAX, 0);
    SUCCEEDS(add_launch_dl(NULL, &none, &none, &none));
    SUCCEEDS(count_launch(NULL, (int32_t *)y, 0, INT32_MAX));
    HOLDS(y, -1, -1);
    SUCCEEDS(row_sums_launch_dl(NULL, &FLOATS(y, 3), &none));
    HOLDS(y, 0, 0, 0, -1);
}

static void odd_strides(void) {
    DLTensor row = FLOATS(y, 1, 3), input = FLOATS(x, 1, 3);
    row.strides = LIST(0, 1);
    input.strides = LIST(INT64_MIN, 2);
    input.device.device_type = kDLCPU;
    SUCCEEDS(add_launch_dl(NULL, &row, &input, &input));
    HOLDS(y, 0, 4, 8, -1);

    DLTensor broadcast = FLOATS(x, 2, 3), reversed = broadcast, turned = FLOATS(y, 2, 3);
    broadcast.strides = LIST(0, 10);
    reversed.strides = LIST(-3, -1);
    reversed.byte_offset = 5 * sizeof(float);
    SUCCEEDS(add_launch_dl(NULL, &turned, &broadcast, &reversed));
    HOLDS(y, 5, 14, 23, 2, 11, 20, -1);
    turned.data = y + 1;
    turned.strides = LIST(-1, 2);
    SUCCEEDS(add_launch_dl(NULL, &turned, &broadcast, &reversed));
    HOLDS(y, 2, 5, 11, 14, 20, 23, -1);
}

static void shared_buffers(void) {
    DLTensor left = FLOATS(x, 2, 2), right = FLOATS(x + 2, 2, 2);
    left.strides = right.strides = LIST(4, 1);
    SUCCEEDS(add_launch_dl(NULL, &left, &right, &right));
    HOLDS(x, 4, 6, 2, 3, 12, 14, 6, 7, 8);

    reset();
    DLTensor even = FLOATS(x, 3), odd = FLOATS(x + 1, 3);
    even.strides = odd.strides = LIST(2);
    SUCCEEDS(split_launch_dl(NULL, &even, &odd));
    HOLDS(x, 1, 2, 1, 2, 1, 2, 6);

    reset();
    SUCCEEDS(add_launch(NULL, x, x, x + 4, 2, 2));
    HOLDS(x, 4, 6, 8, 10, 4);
}

static void extents_and_alternatives(void) {
    int32_t numbers[8] = {0};
    SUCCEEDS(choose_launch(NULL, numbers, 1, 8));
    SUCCEEDS(choose_launch(NULL, numbers, 1, 6));
    EXPECT(numbers[5] == 2 && numbers[6] == 1);

    uint32_t words[] = {0, 0x7, 0, 0xe};
    SUCCEEDS(first_field_launch_dl(NULL, &TENSOR(numbers, kDLInt, 32, 2),
                                   &TENSOR(words, kDLInt, 32, 2, 2), 9));
    EXPECT(numbers[0] == 7 && numbers[1] == -2);

    DLTensor endless = FLOATS(x + 9, INT64_C(1) << 40);
    endless.strides = LIST(0);
    SUCCEEDS(wide_launch_dl(NULL, &FLOATS(y, 1), &endless));
    HOLDS(y, 9, -1);
}

int main(void) {
    void (*const groups[])(void) = {empty_tensors, odd_strides, shared_buffers,
                                    extents_and_alternatives};
    for (int i = 0; i < 4; i++) {
        reset();
        groups[i]();
    }
}
