/* Checkpoints that cost a fit little: a thread of their own writes a snapshot, and spells only the
 * trees that are new. */
#include "tree/io/model_save.h"

#include <pthread.h>
#include <signal.h>

struct rt_saver {
    rt_arena arena;
    const rt_model *model;
    const char *path;
    rt_tree_lines lines;

    /* Of the save in hand. */
    rt_model *snapshot;
    pthread_t thread;
    rt_status status;
    char message[RT_MESSAGE_BYTES];
};

rt_status rt_saver_create(rt_saver **saver, const rt_model *model, const char *path)
{
    RT_SCOPED rt_arena arena = {0};
    rt_saver *made = RT_NEW(&arena, rt_saver, 1);
    path = rt_arena_string(&arena, path);
    RT_TRY(rt_arena_status(&arena));
    *made = (rt_saver){.arena = rt_arena_take(&arena), .model = model, .path = path};
    *saver = made;
    return RT_OK;
}

static void *save_snapshot(void *saver)
{
    rt_saver *s = saver;
    s->status = rt_model_save_with(s->snapshot, s->path, &s->lines);
    snprintf(s->message, sizeof s->message, "%s", rt_error_message());
    return NULL;
}

/* Returns the status of the save that was in hand, if one was. */
static rt_status join(rt_saver *s)
{
    if (!s->snapshot)
        return RT_OK;
    pthread_join(s->thread, NULL);
    rt_model_free(s->snapshot);
    s->snapshot = NULL;
    return s->status;
}

static rt_status await_save(rt_saver *s)
{
    return join(s) == RT_OK ? RT_OK : RT_FAIL(s->status, "%s", s->message);
}

rt_status rt_saver_save(rt_saver *s)
{
    RT_TRY(await_save(s));
    return rt_model_save_with(s->model, s->path, &s->lines);
}

rt_status rt_saver_start(rt_saver *s)
{
    RT_TRY(await_save(s));
    RT_TRY(rt_model_snapshot(&s->snapshot, s->model));
    sigset_t all, callers; /* signals are for the caller's threads */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    const bool started = pthread_create(&s->thread, NULL, save_snapshot, s) == 0;
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    if (started)
        return RT_OK;
    rt_model_free(s->snapshot);
    s->snapshot = NULL;
    return rt_saver_save(s);
}

void rt_saver_free(rt_saver *s)
{
    if (!s)
        return;
    join(s);
    rt_tree_lines_release(&s->lines);
    rt_arena_release(&s->arena);
}
