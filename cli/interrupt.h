/* Lets a command finish its step, and save, before Ctrl-C, SIGTERM or SIGHUP ends it. */
#ifndef CLI_INTERRUPT_H
#define CLI_INTERRUPT_H

#include <stdbool.h>

/* From now on the signal is only noted. A later Ctrl-C ends the process at once. */
void defer_interrupts(void);
bool was_interrupted(void);

/* Dies of the noted signal, if any, so that a calling shell script stops too. */
void yield_to_interrupt(void);

#endif
