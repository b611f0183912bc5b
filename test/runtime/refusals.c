// Each bad call is refused with a message that names the argument, and writes nothing.
// RUN: mkdir -p %t.dir && ctilec --arch sim %S/Inputs/host.tile -o %t.dir/host.c
// RUN: %cc -I%S/Inputs -I%t.dir %s %t.dir/host.c %libctile -o %t && env CTILE_DEVICE=sim %t
#include "expect.h"
#include "host.h"

static float memory[300];
static float *const c = memory, *const a = memory + 100, *const b = memory + 200;

static void dense_arguments(void) {
    REFUSED(add_launch(NULL, c, NULL, b, 2, 3), "add: a is a null pointer");
    REFUSED(add_launch(NULL, c, a, (float *)((char *)b + 2), 2, 3),
            ", which is not aligned to its 4-byte elements");
    REFUSED(add_launch(NULL, c, a, b, 2, -3), "add: N = -3 is negative");
    REFUSED(add_launch(NULL, c, a, b, INT64_C(1) << 31, 1),
            "add: M = 2147483648 is past 2^31-1; declare it as [i64 M]");
    REFUSED(wide_launch(NULL, c, a, INT64_MAX), "is past the limit of 140737488355328");
    REFUSED(add_launch(NULL, c, a, b, INT32_MAX, INT32_MAX),
            "c has a shape and strides that reach outside the address space");
}

static void host_expressions(void) {
    REFUSED(window_launch(NULL, c, a, b, 2, -9, 4),
            "window: axis 0 of x is n * step + spare = -1, outside 0 to 2147483647 (n = 4, "
            "step = 2, spare = -9)");
    REFUSED(window_launch(NULL, c, a, b, 1 << 30, 0, 4), "overflows i32 (n = 4, step = 1073741824");
    REFUSED(window_launch(NULL, c, a, b, 1, INT32_MAX, 4), "overflows i32");
    REFUSED(pieces_launch(NULL, c, a, 8, 9), "(n = 8, m = 9)");
    REFUSED(choose_launch(NULL, (int32_t *)c, 1, 3), "MULTIPLE == 0");
    REFUSED(choose_launch(NULL, (int32_t *)c, -0.5F, 4), "(n = 4, scale = -0.5)");
    REFUSED(count_launch(NULL, (int32_t *)c, 0, -1), "count: axis 1 of the grid has -1 blocks");
    REFUSED(count_launch(NULL, (int32_t *)c, INT64_C(1) << 31, 1), "(rows = 2147483648,");
    REFUSED(count_launch(NULL, (int32_t *)c, 1 << 20, 1 << 20),
            "the grid has more than 274877906944 blocks (rows = 1048576, columns = 1048576)");
}

static void dlpack_arguments(void) {
    DLTensor tc = FLOATS(c, 2, 3), ta = FLOATS(a, 2, 3), odd = FLOATS(b, 2, 3);
    REFUSED(add_launch_dl(NULL, &tc, &ta, NULL), "add: b is a null DLTensor");
    REFUSED(add_launch_dl(NULL, &tc, &ta, &FLOATS(b, 6)), "b has rank 1, but must have rank 2");
    REFUSED(add_launch_dl(NULL, &tc, &ta, &TENSOR(b, kDLBfloat, 16, 2, 3)),
            "add: b has type bf16, but must be f32");
    REFUSED(add_launch_dl(NULL, &tc, &ta, &FLOATS(b, 2, 4)), "add: b has N = 4, but c has N = 3");
    REFUSED(add_launch_dl(NULL, &FLOATS(c, -2, 3), &ta, &odd), "c has M = -2, which is negative");
    REFUSED(add_launch_dl(NULL, &tc, &ta, &FLOATS(NULL, 2, 3)), "b is a null pointer");
    odd.byte_offset = 1;
    REFUSED(add_launch_dl(NULL, &tc, &ta, &odd), "not aligned");
    odd.byte_offset = 0;
    odd.strides = LIST(INT64_MIN, 1);
    REFUSED(add_launch_dl(NULL, &tc, &ta, &odd), "b has a shape and strides that reach outside");
    odd.strides = LIST(-(INT64_C(1) << 50), 1);
    REFUSED(add_launch_dl(NULL, &tc, &ta, &odd), "b has a shape and strides that reach outside");
    odd.shape = NULL;
    REFUSED(add_launch_dl(NULL, &tc, &ta, &odd), "b has a null shape");
    odd.dtype.lanes = 4;
    REFUSED(add_launch_dl(NULL, &tc, &ta, &odd), "type (DLPack code 2, 32 bits, 4 lanes)");
}

static void dlpack_shapes(void) {
    DLTensor y = FLOATS(c, 4), rows = TENSOR(c, kDLInt, 32, 2);
    REFUSED(diagonal_launch_dl(NULL, &y, &FLOATS(a, 4, 5)), "x has n = 5, but y has n = 4");
    REFUSED(window_launch_dl(NULL, &y, &FLOATS(a, 8), &FLOATS(b, 3), 2, 1),
            "window: x has 8 on axis 0, but must have n * step + spare = 9 (n = 4,");
    REFUSED(window_launch_dl(NULL, &y, &FLOATS(a, 9), &FLOATS(b, 2), 2, 1),
            "window: w has 2 on axis 0, but must have 3");
    REFUSED(first_field_launch_dl(NULL, &rows, &TENSOR(a, kDLUInt, 32, 2, 1), 9),
            "x has 1 words on axis 1, but C = 9 values of 4 bits take 2");
    REFUSED(first_field_launch_dl(NULL, &rows, &TENSOR(a, kDLUInt, 8, 2, 1), 8),
            "x has type u8, but must be u32, the words of a packed tensor");
}

static void overlaps(void) {
    REFUSED(add_launch(NULL, c, a, c + 5, 2, 3),
            "add: c is writable, but overlaps b without being the very same tensor");
    REFUSED(shift_launch(NULL, c, c, 16),
            "y is writable, but overlaps x; to work in place, both need the same type and `by`");
    REFUSED(split_launch(NULL, c, c, 16), "split: y is writable, but overlaps z");
    DLTensor square = FLOATS(c, 3, 3), ta = FLOATS(a, 3, 3), turned = square;
    turned.strides = LIST(1, 3);
    REFUSED(add_launch_dl(NULL, &square, &ta, &turned), "overlaps b without being the very same");
    square.strides = LIST(0, 1);
    REFUSED(add_launch_dl(NULL, &square, &ta, &ta),
            "add: c is writable, but overlaps itself: its strides are 0, 1");
    square.strides = LIST(2, 1);
    REFUSED(add_launch_dl(NULL, &square, &ta, &ta), "overlaps itself");
}

int main(void) {
    for (int i = 0; i < 300; i++)
        memory[i] = (float)i;
    dense_arguments();
    host_expressions();
    dlpack_arguments();
    dlpack_shapes();
    overlaps();
    for (int i = 0; i < 300; i++)
        EXPECT(memory[i] == (float)i);
    FAILS(checked_launch(NULL, c, 3), CTILE_ERROR_KERNEL, "too many blocks");
}
