// Times the simulator, with all its checks, beside plain C loops that also check its results.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "kernels.h"

enum { RUNS = 9, LENGTH = 1 << 20, ROW = 1024, SIDE = 512, WIDTH = 4096 };

static float a[WIDTH * WIDTH], b[LENGTH], simulated[LENGTH], expected[LENGTH];

static ctile_status simulate_add(void) {
    return add_launch(NULL, simulated, a, b, LENGTH);
}

static ctile_status simulate_softmax(void) {
    return softmax_launch(NULL, simulated, a, ROW, ROW);
}

static ctile_status simulate_matmul(void) {
    return matmul_launch(NULL, simulated, a, b, SIDE, SIDE, SIDE);
}

static ctile_status simulate_matvec(void) {
    return matvec_launch(NULL, simulated, a, b, WIDTH, WIDTH);
}

static void add(void) {
    for (int i = 0; i < LENGTH; i++)
        expected[i] = a[i] + b[i];
}

static void softmax(void) {
    for (int first = 0; first < ROW * ROW; first += ROW) {
        float top = -INFINITY, total = 0;
        for (int i = first; i < first + ROW; i++)
            top = a[i] > top ? a[i] : top;
        for (int i = first; i < first + ROW; i++)
            total += expected[i] = expf(a[i] - top);
        for (int i = first; i < first + ROW; i++)
            expected[i] /= total;
    }
}

// In the order that lets the C compiler vectorise it.
static void matmul(void) {
    for (int i = 0; i < SIDE; i++) {
        for (int j = 0; j < SIDE; j++)
            expected[i * SIDE + j] = 0;
        for (int k = 0; k < SIDE; k++)
            for (int j = 0; j < SIDE; j++)
                expected[i * SIDE + j] += a[i * SIDE + k] * b[k * SIDE + j];
    }
}

static void matvec(void) {
    for (int i = 0; i < WIDTH; i++) {
        float total = 0;
        for (int k = 0; k < WIDTH; k++)
            total += a[i * WIDTH + k] * b[k];
        expected[i] = total;
    }
}

static int compare(const void *x, const void *y) {
    return (*(const clock_t *)x > *(const clock_t *)y) -
           (*(const clock_t *)x < *(const clock_t *)y);
}

static double median_milliseconds(clock_t *times) {
    qsort(times, RUNS, sizeof *times, compare);
    clock_t median = times[RUNS / 2];
    return 1e3 * (double)median / CLOCKS_PER_SEC;
}

static bool measure(const char *name, ctile_status (*simulate)(void), void (*loop)(void),
                    int outputs) {
    clock_t simulator_times[RUNS], loop_times[RUNS];
    for (int run = 0; run < RUNS; run++) {
        clock_t start = clock();
        if (simulate() != CTILE_OK) {
            fprintf(stderr, "%s\n", ctile_last_error());
            return false;
        }
        clock_t middle = clock();
        loop();
        loop_times[run] = clock() - middle;
        simulator_times[run] = middle - start;
    }
    for (int i = 0; i < outputs; i++) {
        if (!(fabsf(simulated[i] - expected[i]) <= 1e-4F * expected[i])) {
            fprintf(stderr, "%s: element %d is %g, not %g\n", name, i, simulated[i], expected[i]);
            return false;
        }
    }
    printf("%-30s simulator %6.1f ms   C loop %6.1f ms\n", name,
           median_milliseconds(simulator_times), median_milliseconds(loop_times));
    return true;
}

int main(void) {
    for (int i = 0; i < WIDTH * WIDTH; i++)
        a[i] = (float)(i % 1009) / 256;
    for (int i = 0; i < LENGTH; i++)
        b[i] = (float)(i % 251) / 64;
    return ctile_select_device("sim") != CTILE_OK ||
           !measure("add, 2^20", simulate_add, add, LENGTH) ||
           !measure("softmax, 1024 x 1024", simulate_softmax, softmax, ROW * ROW) ||
           !measure("matmul, 512^3", simulate_matmul, matmul, SIDE * SIDE) ||
           !measure("matrix by vector, 4096 x 4096", simulate_matvec, matvec, WIDTH);
}
