#include "interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

static atomic_int noted; /* any thread may take the signal */

static void note(int number)
{
    noted = number;
}

static void defer(int number, int flags)
{
    struct sigaction before, action = {.sa_handler = note, .sa_flags = SA_RESTART | flags};
    if (sigaction(number, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(number, &action, NULL);
}

void defer_interrupts(void)
{
    defer(SIGINT, (int)SA_RESETHAND);
    defer(SIGTERM, 0); /* timeout and job schedulers send it more than once */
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
