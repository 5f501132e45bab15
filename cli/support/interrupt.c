/* The handler of the signals that ask a command to end. */
#include "support/interrupt.h"
#include <reprotree/frontend/runtime.h>

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

static pthread_t writer;
static atomic_bool deferred;
static atomic_int noted;
static _Atomic int64_t first_noted_ms;

/* `timeout` and job schedulers send a signal twice at once, which is no sign of impatience. */
static bool is_impatient(int number)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const int64_t ms = (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
    int64_t first = 0;
    return !atomic_compare_exchange_strong(&first_noted_ms, &first, ms) && number == SIGINT &&
           ms - first >= 500;
}

/* Any thread may take the signal, but only the writer can be sure not to start another file. */
static void on_signal(int number)
{
    if (!pthread_equal(pthread_self(), writer)) {
        pthread_kill(writer, number);
        return;
    }
    noted = number;
    if (!deferred || is_impatient(number))
        yield_to_interrupt();
}

static void catch_signal(int number)
{
    struct sigaction before, action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    if (sigaction(number, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(number, &action, NULL);
}

void catch_interrupts(void)
{
    writer = pthread_self();
    catch_signal(SIGINT);
    catch_signal(SIGTERM);
    catch_signal(SIGHUP);
}

void defer_interrupts(void)
{
    deferred = true;
}

bool was_interrupted(void)
{
    return noted != 0;
}

void yield_to_interrupt(void)
{
    if (was_interrupted()) {
        rt_remove_unfinished_file();
        signal(noted, SIG_DFL);
        raise(noted);
    }
}
