// Every scalar type reaches the kernel with the right bits, in both forms.
// RUN: mkdir -p %t.dir && ctilec %arch %S/Inputs/scalars.tile -o %t.dir/scalars.c
// RUN: %cc -I%S/Inputs -I%t.dir %s %t.dir/scalars.c %libctile -o %t && %t
#include "scalars.h"
#include "expect.h"

static void *y;

static uint64_t take(int bits) {
    uint64_t value = 0;
    SUCCEEDS(ctile_download(&value, y, bits / 8));
    SUCCEEDS(ctile_memset(NULL, y, 0x55, 8));
    return value;
}

#define ARRIVES(type, code, bits, value, expected)                                                 \
    SUCCEEDS(keep_##type##_launch(NULL, y, -1, value, -2));                                        \
    EXPECT(take(bits) == (expected));                                                              \
    SUCCEEDS(keep_##type##_launch_dl(NULL, &TENSOR(y, code, bits, 1), -1, value, -2));             \
    EXPECT(take(bits) == (expected))

static void integers(void) {
    ARRIVES(bool, kDLBool, 8, true, 1);
    ARRIVES(bool, kDLBool, 8, false, 0);
    ARRIVES(i8, kDLInt, 8, INT8_MIN, 0x80);
    ARRIVES(i16, kDLInt, 16, -2, 0xfffe);
    ARRIVES(i32, kDLInt, 32, INT32_MIN, 0x80000000);
    ARRIVES(i64, kDLInt, 64, INT64_MIN + 1, 0x8000000000000001);
    ARRIVES(u8, kDLUInt, 8, 200, 200);
    ARRIVES(u16, kDLUInt, 16, 60000, 60000);
    ARRIVES(u32, kDLUInt, 32, UINT32_MAX, UINT32_MAX);
    ARRIVES(u64, kDLUInt, 64, UINT64_MAX - 1, UINT64_MAX - 1);
}

static void floats(void) {
    ARRIVES(f32, kDLFloat, 32, -0.1F, 0xbdcccccd);
    ARRIVES(f64, kDLFloat, 64, 0.1, 0x3fb999999999999a);
    ARRIVES(f16, kDLFloat, 16, -0.1F, 0xae66);
    ARRIVES(f16, kDLFloat, 16, 1e6F, 0x7c00);
    ARRIVES(bf16, kDLBfloat, 16, 0.1F, 0x3dcd);
    ARRIVES(tf32, kDLFloat, 32, 0.1F, 0x3dccc000);
    ARRIVES(f8e4m3, kDLFloat8_e4m3fn, 8, -1e6F, 0xfe);
    ARRIVES(f8e5m2, kDLFloat8_e5m2, 8, 1.5F, 0x3e);
}

int main(void) {
    SUCCEEDS(ctile_alloc(&y, 8));
    integers();
    floats();
    SUCCEEDS(ctile_free(y));
}
