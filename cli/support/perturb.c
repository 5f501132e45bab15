#include "support/perturb.h"

#include "runtime/loops.h"
#include "support/report.h"
#include "tree/data/random_rule.h"
#include "tree/model/constraints.h"

#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

typedef struct trial {
    const subject *subject;
    const perturbation *perturbation;
    const rt_settings *settings;
    uint32_t *columns;    /* the features in their new order; or NULL */
    uint32_t **rows;      /* each set's, in their new order; or NULL */
    fingerprint *results; /* one for each shard */
    size_t rounds;
} trial;

/* ---- The order of rows and columns ---- */

typedef struct keyed_index {
    double key;
    uint32_t index;
} keyed_index;

static int by_key(const void *a_, const void *b_)
{
    const keyed_index *a = a_, *b = b_;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

static rt_status arrange(uint32_t **indices, rt_arena *arena, size_t count, ordering order,
                         const rt_column *label)
{
    RT_SCOPED rt_arena scratch = {0};
    keyed_index *keyed = RT_NEW(&scratch, keyed_index, count);
    *indices = RT_NEW(arena, uint32_t, count);
    RT_TRY(rt_arena_status(&scratch));
    RT_TRY(rt_arena_status(arena));
    for (uint32_t i = 0; i < count; i++) {
        keyed[i].index = i;
        if (order == SHUFFLED)
            keyed[i].key = (double)rt_philox(0, i, 0);
        else if (order == REVERSED)
            keyed[i].key = -(double)i;
        else if (order == BY_LABEL)
            rt_column_read(&keyed[i].key, label, i, 1);
    }
    qsort(keyed, count, sizeof *keyed, by_key);
    for (size_t i = 0; i < count; i++)
        (*indices)[i] = keyed[i].index;
    return RT_OK;
}

static rt_status move_columns(rt_table *copy, const uint32_t *order)
{
    rt_column *moved = NULL;
    RT_TRY(RT_RESERVE(&copy->arena, moved, copy->feature_count));
    for (size_t i = 0; i < copy->feature_count; i++)
        moved[i] = copy->features[order[i]];
    copy->features = moved;
    copy->notations = NULL;
    return RT_OK;
}

/* ---- Resuming ---- */

static rt_status save_and_load(rt_model **model)
{
    char *text = NULL;
    size_t bytes = 0;
    FILE *memory = open_memstream(&text, &bytes);
    rt_status status = memory ? rt_model_write(memory, *model) : RT_OK;
    if (!memory || fclose(memory) != 0)
        status = RT_FAIL(RT_ERROR_MEMORY, "out of memory");
    rt_model_free(*model);
    *model = NULL;
    if (status == RT_OK)
        status = rt_model_parse(model, text, bytes);
    free(text);
    return status;
}

/* ---- A new process ---- */

bool can_hide_fma(const request *r)
{
    struct stat file;
    for (size_t i = 0; i < r->operand_count + r->valid_count; i++) {
        const char *path = i < r->operand_count ? r->operands[i] : r->valid[i - r->operand_count];
        if (!strcmp(path, "-") || stat(path, &file) != 0 || !S_ISREG(file.st_mode))
            return false;
    }
#if defined(__x86_64__) && defined(__GLIBC__)
    return __builtin_cpu_supports("fma");
#else
    return false;
#endif
}

/* `first`, and then `rest`. Both end with NULL. */
static char **concatenate(rt_arena *arena, const char *const *first, char *const *rest)
{
    size_t firsts = 0, rests = 0;
    while (first[firsts])
        firsts++;
    while (rest[rests])
        rests++;
    char **all = RT_NEW(arena, char *, firsts + rests + 1);
    if (all) {
        memcpy(all, first, firsts * sizeof *all);
        memcpy(all + firsts, rest, rests * sizeof *all);
    }
    return all;
}

/* A control replaces the line's own `--relax none`, which would otherwise extend its list. */
static void remove_relax(char **words)
{
    char **kept = words;
    for (; *words; words++) {
        if (!strcmp(*words, "--relax") && words[1])
            words++;
        else if (strncmp(*words, "--relax=", strlen("--relax=")) != 0)
            *kept++ = *words;
    }
    *kept = NULL;
}

/* glibc picks its exp and log as a process starts, by the features that a tunable lets it see. */
static rt_status train_in_new_process(fingerprint result, const subject *s)
{
    RT_SCOPED rt_arena scratch = {0};
    const char *const start[] = {"reprotree", "train",     "--json",
                                 "-o",        "/dev/null", s->relax ? "--relax" : NULL,
                                 s->relax,    NULL};
    char **words = concatenate(&scratch, start, s->request->words);
    char **environment = concatenate(
        &scratch, (const char *[]){"GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2,-FMA,-FMA4", NULL},
        environ);
    RT_TRY(rt_arena_status(&scratch));
    if (s->relax)
        remove_relax(words + RT_COUNT_OF(start) - 1);

    int ends[2];
    if (pipe(ends) != 0)
        return RT_FAIL(RT_ERROR_FILE, "cannot open a pipe: %s", strerror(errno));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addclose(&actions, ends[0]);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child = 0;
    const int error = posix_spawn(&child, "/proc/self/exe", &actions, NULL, words, environment);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    json_auto_t *answer = json_loadfd(ends[0], 0, NULL);
    close(ends[0]);
    if (!error)
        waitpid(child, NULL, 0);

    const char *text = json_string_value(json_object_get(answer, "fingerprint"));
    if (!text)
        return RT_FAIL(RT_ERROR_ABORTED, "training in a new process failed: %s",
                       error ? strerror(error) : "run train with the same options to see why");
    snprintf(result, sizeof(fingerprint), "%s", text);
    return RT_OK;
}

/* ---- A whole run ---- */

/* Shard r has a share in proportion to r + 1. */
static size_t rows_before(size_t rows, size_t shard, size_t shards)
{
    return rows * (shard * (shard + 1)) / (shards * (shards + 1));
}

static rt_status train_shard(const rt_context *context, void *user)
{
    trial *t = user;
    const rt_collective *ranks = rt_context_execution(context)->collective;
    const subject *s = t->subject;
    SCOPED_TABLES table_list copies = {0};
    RT_TRY(open_table_list(&copies, s->request));
    for (size_t set = 0; t->rows && set < copies.count; set++) {
        const size_t rows = rt_table_rows(s->sets->tables[set]), rank = (size_t)ranks->rank;
        const size_t first = rows_before(rows, rank, (size_t)ranks->ranks);
        RT_TRY(rt_table_take(&copies.tables[set], context, s->sets->tables[set],
                             t->rows[set] + first,
                             rows_before(rows, rank + 1, (size_t)ranks->ranks) - first));
        if (t->columns)
            RT_TRY(move_columns(copies.tables[set], t->columns));
    }
    const table_list *sets = t->rows ? &copies : s->sets;
    OWNED(rt_model) model = NULL;
    RT_TRY(rt_model_create(&model, context, sets->tables[0], t->settings));
    if (t->perturbation->resumed) {
        RT_TRY(train_up_to(rt_ceil_div(s->rounds, 2), model, context, sets));
        RT_TRY(save_and_load(&model));
    }
    RT_TRY(train_up_to(SIZE_MAX, model, context, sets));
    rt_model_fingerprint(t->results[ranks->rank], model);
    if (ranks->rank == 0)
        t->rounds = rt_model_rounds(model);
    return RT_OK;
}

static rt_execution overlay(rt_execution usual, const perturbation *p)
{
    const rt_execution *changes = &p->execution;
    usual.device = changes->device || p->on_cpu ? changes->device : usual.device;
    usual.block_threads = changes->block_threads ? changes->block_threads : usual.block_threads;
    usual.threads = changes->threads ? changes->threads : usual.threads;
    usual.isa = changes->isa ? changes->isa : usual.isa;
    usual.schedule = changes->schedule ? changes->schedule : usual.schedule;
    usual.evaluator = changes->evaluator ? changes->evaluator : usual.evaluator;
    if (changes->histogram_bytes)
        usual.histogram_bytes = changes->histogram_bytes;
    usual.on_message = changes->on_message;
    return usual;
}

rt_status train_perturbed(fingerprint result, subject *s, const perturbation *p)
{
    if (p->in_new_process)
        return train_in_new_process(result, s);

    RT_SCOPED rt_arena scratch = {0};
    const size_t shards = rt_max((size_t)p->shards, 1);
    const bool copied = p->rows != AS_READ || p->columns != AS_READ || shards > 1;
    OWNED(rt_settings) settings = NULL;
    RT_TRY(rt_settings_create(&settings, s->settings));
    trial t = {s, p, settings, .rows = copied ? RT_NEW(&scratch, uint32_t *, s->sets->count) : NULL,
               .results = RT_NEW(&scratch, fingerprint, shards)};
    RT_TRY(rt_arena_status(&scratch));
    for (size_t set = 0; copied && set < s->sets->count; set++) {
        const rt_table *table = s->sets->tables[set];
        RT_TRY(
            arrange(&t.rows[set], &scratch, rt_table_rows(table), p->rows, rt_table_label(table)));
    }
    if (p->columns != AS_READ) {
        RT_TRY(arrange(&t.columns, &scratch, rt_model_features(s->blank), p->columns, NULL));
        RT_TRY(rt_reorder_constraints(settings, s->blank, t.columns));
    }

    const rt_execution execution = overlay(s->request->execution, p);
    OWNED(rt_context) context = NULL;
    RT_TRY(rt_context_create(&context, &execution));
    fesetround(p->rounding_up ? FE_UPWARD : FE_TONEAREST);
    const rt_status status =
        shards > 1 ? rt_run_shards(context, p->shards, train_shard, &t) : train_shard(context, &t);
    fesetround(FE_TONEAREST);
    RT_TRY(status);
    s->rounds = t.rounds;

    /* Shards that disagree have no fingerprint, and so match nothing. */
    bool agreed = true;
    for (size_t shard = 1; shard < shards; shard++)
        agreed = agreed && !strcmp(t.results[shard], t.results[0]);
    snprintf(result, sizeof(fingerprint), "%s", agreed ? t.results[0] : "the shards disagree");
    return RT_OK;
}
