/* Ctrl-C, SIGTERM and SIGHUP end a command without litter, and let it save first if it asks to. */
#ifndef CLI_SUPPORT_INTERRUPT_H
#define CLI_SUPPORT_INTERRUPT_H

#include <stdbool.h>

/* For the thread that writes the files. A signal that the parent ignores stays ignored. */
void catch_interrupts(void);

/* From now on the signal is only noted. A later Ctrl-C ends the process at once. */
void defer_interrupts(void);
bool was_interrupted(void);

/* Dies of the noted signal, if any, so that a calling shell script stops too. */
void yield_to_interrupt(void);

#endif
