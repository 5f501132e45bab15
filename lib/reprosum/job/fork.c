#include "reprosum/job/fork.h"

#include <pthread.h>

static bool forked;

static void note_fork(void)
{
    forked = true;
}

__attribute__((constructor)) static void watch_for_fork(void)
{
    pthread_atfork(NULL, NULL, note_fork);
}

bool rs_in_forked_child(void)
{
    return forked;
}
