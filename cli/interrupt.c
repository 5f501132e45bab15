#include "interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

static atomic_int noted; /* any thread may take the signal */
static _Atomic int64_t first_noted_ms;

/* `timeout` and job schedulers send a signal twice at once, which is no sign of impatience. */
static void note(int number)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const int64_t ms = (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
    int64_t first = 0;
    noted = number;
    if (!atomic_compare_exchange_strong(&first_noted_ms, &first, ms) && number == SIGINT &&
        ms - first >= 500)
        yield_to_interrupt();
}

static void defer(int number)
{
    struct sigaction before, action = {.sa_handler = note, .sa_flags = SA_RESTART};
    if (sigaction(number, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(number, &action, NULL);
}

void defer_interrupts(void)
{
    defer(SIGINT);
    defer(SIGTERM);
    defer(SIGHUP);
}

bool was_interrupted(void)
{
    return noted != 0;
}

void yield_to_interrupt(void)
{
    if (was_interrupted()) {
        signal(noted, SIG_DFL);
        raise(noted);
    }
}
