#include "analyzer/system/interrupt.h"

#include "models/base/vec.h"

static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP};

sigset_t interrupts_hold(void) {
    sigset_t held, before;
    sigemptyset(&held);
    pthread_sigmask(SIG_BLOCK, NULL, &before);
    for (size_t k = 0; k < COUNT_OF(interrupts); k++) {
        struct sigaction action;
        if (!sigaction(interrupts[k], NULL, &action) && action.sa_handler != SIG_IGN &&
            !sigismember(&before, interrupts[k]))
            sigaddset(&held, interrupts[k]);
    }
    pthread_sigmask(SIG_BLOCK, &held, NULL);
    return held;
}

bool interrupt_is_pending(const sigset_t *held) {
    sigset_t pending;
    sigpending(&pending);
    sigandset(&pending, &pending, held);
    return !sigisemptyset(&pending);
}

bool interrupt_is_waiting(void) {
    sigset_t all;
    sigemptyset(&all);
    for (size_t k = 0; k < COUNT_OF(interrupts); k++)
        sigaddset(&all, interrupts[k]);
    return interrupt_is_pending(&all);
}

void interrupts_release(const sigset_t *held) { pthread_sigmask(SIG_UNBLOCK, held, NULL); }
