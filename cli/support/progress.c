#include "support/progress.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum { BAR_WIDTH = 24, USUAL_COLUMNS = 80 };

static bool on_screen;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

progress start_progress(size_t first, size_t total, bool quiet)
{
    return (progress){!quiet && isatty(STDERR_FILENO), first, total, now(), 0};
}

void show_progress(progress *p, size_t done, const char *note)
{
    if (!p->visible || done <= p->first || now() - p->drawn < 0.1)
        return;
    p->drawn = now();
    const double each = (p->drawn - p->started) / (double)(done - p->first);
    const long left = (long)(each * (double)(p->total - done) + 0.5);

    char bar[BAR_WIDTH + 1] = "", line[256];
    for (size_t i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < BAR_WIDTH * done / p->total ? '#' : '.';
    snprintf(line, sizeof line, "[%s] %zu/%zu  %ld:%02ld left  %s", bar, done, p->total, left / 60,
             left % 60, note);

    /* A line that wraps could not be redrawn. */
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    fprintf(stderr, "\r%.*s\033[K", (window.ws_col ? window.ws_col : USUAL_COLUMNS) - 1, line);
    on_screen = true;
}

void erase_progress(void)
{
    if (on_screen)
        fputs("\r\033[K", stderr);
    on_screen = false;
}
