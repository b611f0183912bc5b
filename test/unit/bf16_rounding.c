// The quick conversion from f32 to bf16 agrees with the general one, at and around every tie.
#include <stdio.h>

#include "support/scalar.h"

int main(void) {
    static const uint32_t low_halves[] = {0, 1, 0x7fff, 0x8000, 0x8001, 0xffff};
    for (uint32_t high = 0; high <= UINT16_MAX; high++) {
        for (size_t i = 0; i < sizeof low_halves / sizeof *low_halves; i++) {
            uint32_t bits = high << 16 | low_halves[i];
            if (scalar_convert(SCALAR_F32, SCALAR_BF16, true, bits) !=
                scalar_from_double(SCALAR_BF16, scalar_to_double(SCALAR_F32, bits))) {
                printf("%08x rounds differently\n", bits);
                return 1;
            }
        }
    }
    return 0;
}
