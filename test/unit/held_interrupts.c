// A held interrupt waits for its release, even when another thread could take it.
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "driver/interrupts.h"

static void *idle(void *nothing) {
    for (;;)
        pause();
    return nothing;
}

static void hold_and_release(int survived) {
    signal(SIGINT, SIG_DFL);
    pthread_create(&(pthread_t){0}, NULL, idle, NULL);
    interrupts_hold();
    kill(getpid(), SIGINT);
    while (!interrupts_pending())
        usleep(1000);
    usleep(10000);
    if (write(survived, "", 1) == 1)
        interrupts_release();
    _exit(0);
}

int main(void) {
    int ends[2], status = 0;
    char byte;
    if (pipe(ends))
        return 1;
    if (fork() == 0)
        hold_and_release(ends[1]);
    close(ends[1]);
    wait(&status);
    return read(ends[0], &byte, 1) != 1 || !WIFSIGNALED(status) || WTERMSIG(status) != SIGINT;
}
