// Signals are blocked rather than caught, so that clearing up is ordinary code.
#include "driver/interrupts.h"

#include <pthread.h>
#include <signal.h>
#include <stddef.h>

#include "support/vector.h"

static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
static sigset_t held, outer_mask;
static pthread_t holder;
static int depth;

// A signal goes to any thread that has not blocked it, and the CUDA driver starts some.
static void pass_to_holder(int number) {
    pthread_kill(holder, number);
}

static void handle_held(void (*handler)(int)) {
    for (int i = 0; i < COUNT_OF(interrupts); i++)
        if (sigismember(&held, interrupts[i]))
            signal(interrupts[i], handler);
}

void interrupts_hold(void) {
    if (depth++)
        return;
    sigemptyset(&held);
    for (int i = 0; i < COUNT_OF(interrupts); i++) {
        struct sigaction action;
        // Blocking would queue even a signal that nohup asked us to ignore.
        if (sigaction(interrupts[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&held, interrupts[i]);
    }
    sigaddset(&held, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &held, &outer_mask);
    holder = pthread_self();
    handle_held(pass_to_holder);
}

void interrupts_release(void) {
    if (--depth)
        return;
    handle_held(SIG_DFL);
    pthread_sigmask(SIG_SETMASK, &outer_mask, NULL);
}

void interrupts_wait(void) {
    int received = sigtimedwait(&held, NULL, &(struct timespec){.tv_nsec = 50000000});
    if (received > 0 && received != SIGCHLD)
        raise(received);
}

bool interrupts_pending(void) {
    sigset_t pending;
    sigpending(&pending);
    sigdelset(&pending, SIGCHLD);
    sigandset(&pending, &pending, &held);
    return !sigisemptyset(&pending);
}
