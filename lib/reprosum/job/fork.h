/* GNU OpenMP hangs in a forked child if its parent had started threads, so a child starts none. */
#ifndef RS_JOB_FORK_H
#define RS_JOB_FORK_H

#include <stdbool.h>

bool rs_in_forked_child(void);

#endif
