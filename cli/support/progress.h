/* A progress bar on standard error, if that is a terminal. */
#ifndef CLI_SUPPORT_PROGRESS_H
#define CLI_SUPPORT_PROGRESS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct progress {
    bool visible;
    size_t first, total;
    double started, drawn; /* in seconds */
} progress;

progress start_progress(size_t first, size_t total, bool quiet);

/* Redraws at most ten times a second. */
void show_progress(progress *p, size_t done, const char *note);

/* Clears the line, if a bar is on it. */
void erase_progress(void);

#endif
