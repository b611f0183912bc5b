// Adds two vectors with the kernel in add.tile, and checks the result.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "add.h"

enum { N = 100003 };

static void check(ctile_status status) {
    if (status != CTILE_OK) {
        fprintf(stderr, "%s\n", ctile_last_error());
        exit(1);
    }
}

int main(void) {
    static float host[N];
    for (int i = 0; i < N; i++)
        host[i] = (float)i;

    void *x, *y;
    check(ctile_alloc(&x, sizeof host));
    check(ctile_alloc(&y, sizeof host));
    check(ctile_upload(x, host, sizeof host));
    check(add_launch(NULL, y, x, x, N));
    check(ctile_download(host, y, sizeof host));
    check(ctile_free(x));
    check(ctile_free(y));

    int right = 0;
    for (int i = 0; i < N; i++)
        right += host[i] == (float)(2 * i);
    const char *device = strcmp(ctile_device_name(), "gpu") == 0 ? "GPU" : "simulator";
    printf("%d of %d sums are right, on the %s\n", right, N, device);
    return right != N;
}
