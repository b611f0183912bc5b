// Threads that all start at once load the device and the code once, and keep their own errors.
// RUN: %mock && ctilec --arch sim %S/Inputs/host.tile -o %t.dir/host.c
// RUN: %cc -pthread -I%t.dir %s %t.dir/host.c %with_mock -o %t
// RUN: env CTILE_DEVICE=gpu %t && env CTILE_DEVICE=sim %t
#include <pthread.h>

#include "host.h"
#include "staged.h"

enum { THREADS = 8, ROUNDS = 50, LENGTH = 100 };

static pthread_barrier_t start;

static void on_the_simulator(int number) {
    float x[LENGTH], y[LENGTH];
    for (int i = 0; i < LENGTH; i++)
        x[i] = (float)(number + i);
    SUCCEEDS(add_launch(NULL, y, x, x, 2, LENGTH / 2));
    for (int i = 0; i < LENGTH; i++)
        EXPECT(y[i] == 2 * x[i]);
}

static void on_the_mock(int number, int round) {
    alignas(256) char workspace[256];
    struct CUstream_st stream = {&mock.primary[number % 2], .is_capturing = round % 2};
    SUCCEEDS(ctile_set_workspace(&stream, workspace, sizeof workspace));
    SUCCEEDS(staged_launch(&stream, stream.is_capturing ? 10 : 100 * round + 2));
    EXPECT(ran("fast") && mock_last_launch()->ordinal == number % 2);
    EXPECT(stream.is_capturing == (mock_last_launch()->first_argument == (uintptr_t)workspace));
    SUCCEEDS(ctile_set_workspace(&stream, NULL, 0));
}

static void *work(void *argument) {
    int number = (int)(intptr_t)argument;
    char message[32];
    snprintf(message, sizeof message, "= %d is negative", -number);
    pthread_barrier_wait(&start);
    for (int round = 0; round < ROUNDS; round++) {
        if (strcmp(ctile_device_name(), "sim") == 0) {
            REFUSED(add_launch(NULL, NULL, NULL, NULL, -number, 1), message);
            on_the_simulator(number);
        } else {
            REFUSED(staged_launch(NULL, -number), message);
            on_the_mock(number, round);
        }
        EXPECT(strstr(ctile_last_error(), message));
    }
    return NULL;
}

int main(void) {
    pthread_t threads[THREADS];
    mock.device_count = 2;
    pthread_barrier_init(&start, NULL, THREADS);
    for (intptr_t i = 0; i < THREADS; i++)
        EXPECT(pthread_create(&threads[i], NULL, work, (void *)(i + 1)) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    EXPECT(mock.loads == (strcmp(ctile_device_name(), "gpu") == 0));
    EXPECT(mock.pool_allocations == mock.pool_frees);
}
