// Many threads launch one kernel at once. None needs a context, a lock or any set-up.
#include <pthread.h>
#include <stdio.h>

#include "add.h"

enum { THREADS = 8, STEPS = 100, LENGTH = 1000 };

typedef struct {
    pthread_t thread;
    float step, totals[LENGTH];
    ctile_status status;
} worker;

static ctile_status accumulate(worker *self, float *totals, float *steps) {
    for (int i = 0; i < LENGTH; i++)
        self->totals[i] = self->step;
    ctile_status status = ctile_upload(steps, self->totals, sizeof self->totals);
    if (!status)
        status = ctile_memset(NULL, totals, 0, sizeof self->totals);
    for (int i = 0; i < STEPS && !status; i++)
        status = add_launch(NULL, totals, totals, steps, LENGTH);
    return status ? status : ctile_download(self->totals, totals, sizeof self->totals);
}

static void *work(void *argument) {
    worker *self = argument;
    float *memory;
    self->status = ctile_alloc((void **)&memory, 2 * sizeof self->totals);
    if (!self->status)
        self->status = accumulate(self, memory, memory + LENGTH);
    if (self->status)
        fprintf(stderr, "%s\n", ctile_last_error()); // each thread has its own message
    ctile_free(memory);
    return NULL;
}

int main(void) {
    static worker workers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i].step = (float)(i + 1);
        if (pthread_create(&workers[i].thread, NULL, work, &workers[i]))
            return 1;
    }
    int wrong = 0;
    for (int i = 0; i < THREADS; i++) {
        pthread_join(workers[i].thread, NULL);
        for (int j = 0; j < LENGTH; j++)
            wrong += workers[i].status || workers[i].totals[j] != STEPS * workers[i].step;
    }
    printf("%d threads made %d launches each: %d wrong values\n", THREADS, STEPS, wrong);
    return wrong != 0;
}
