/* interrupt.h: holds back the signals that would end Rafter, until it has cleared up.
 *
 * No other thread may be running when they are held. Threads and programs that start afterwards inherit the hold. */
#pragma once

#include <signal.h>
#include <stdbool.h>

/* Holds SIGINT, SIGTERM and SIGHUP, unless they are ignored or held already. Returns those that it held. */
sigset_t interrupts_hold(void);
bool interrupt_is_pending(const sigset_t *held);
/* The same, whoever holds them. */
bool interrupt_is_waiting(void);
/* One that came meanwhile takes effect here. */
void interrupts_release(const sigset_t *held);
