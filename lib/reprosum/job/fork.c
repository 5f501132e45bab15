#include "reprosum/job/fork.h"

static bool forked;

#if defined(__unix__) || defined(__APPLE__)
#include <pthread.h>

static void note_fork(void)
{
    forked = true;
}

__attribute__((constructor)) static void watch_for_fork(void)
{
    pthread_atfork(NULL, NULL, note_fork);
}
#endif

bool rs_in_forked_child(void)
{
    return forked;
}
