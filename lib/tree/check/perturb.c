#include "tree/check/perturb.h"

#include "runtime/collective/collective.h"
#include "runtime/loops.h"
#include "tree/data/random_rule.h"
#include "tree/model/constraints.h"

#include <fenv.h>
#include <stdlib.h>
#include <string.h>

typedef struct run {
    const rt_subject *subject;
    const rt_perturbation *perturbation;
    const rt_settings *settings;
    uint32_t *columns;       /* the features in their new order; or NULL */
    uint32_t **rows;         /* each set's, in their new order; or NULL */
    rt_fingerprint *results; /* one for each shard */
    size_t rounds;
} run;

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

static rt_status arrange(uint32_t **indices, rt_arena *arena, size_t count, rt_ordering order,
                         const rt_column *label)
{
    RT_SCOPED rt_arena scratch = {0};
    keyed_index *keyed = RT_NEW(&scratch, keyed_index, count);
    *indices = RT_NEW(arena, uint32_t, count);
    RT_TRY(rt_arena_status(&scratch));
    RT_TRY(rt_arena_status(arena));
    for (uint32_t i = 0; i < count; i++) {
        keyed[i].index = i;
        if (order == RT_SHUFFLED)
            keyed[i].key = (double)rt_philox(0, i, 0);
        else if (order == RT_REVERSED)
            keyed[i].key = -(double)i;
        else if (order == RT_BY_LABEL)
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

/* ---- A whole run ---- */

/* Shard r has a share in proportion to r + 1. */
static size_t rows_before(size_t rows, size_t shard, size_t shards)
{
    return rows * (shard * (shard + 1)) / (shards * (shards + 1));
}

static rt_status take_shard(rt_open_fit *shard, const rt_context *context, const run *t)
{
    const rt_open_fit *whole = t->subject->fit;
    const size_t rank = rt_rank(context), ranks = rt_ranks(context);
    shard->tables = RT_NEW(&shard->arena, const rt_table *, whole->count);
    RT_TRY(rt_arena_status(&shard->arena));
    for (; shard->count < whole->count; shard->count++) {
        const rt_table *source = whole->tables[shard->count];
        const size_t first = rows_before(source->rows, rank, ranks);
        rt_table *copy = NULL;
        RT_TRY(rt_table_take(&copy, context, source, t->rows[shard->count] + first,
                             rows_before(source->rows, rank + 1, ranks) - first));
        RT_TRY(rt_arena_adopt(&shard->arena, copy, rt_release_table));
        if (t->columns)
            RT_TRY(move_columns(copy, t->columns));
        shard->tables[shard->count] = copy;
    }
    return RT_OK;
}

static rt_status train_anew(rt_model **model, const rt_context *context, const run *t,
                            const rt_open_fit *fit)
{
    const rt_subject *s = t->subject;
    RT_TRY(rt_model_create(model, context, fit->tables[0], t->settings));
    if (t->perturbation->resumed) {
        RT_TRY(rt_train_up_to(rt_ceil_div(s->rounds, 2), *model, context, fit, s->context));
        RT_TRY(save_and_load(model));
    }
    return rt_train_up_to(SIZE_MAX, *model, context, fit, s->context);
}

static rt_status train_shard(const rt_context *context, void *user)
{
    run *t = user;
    rt_open_fit shard = {0};
    rt_model *model = NULL;
    rt_status status = t->rows ? take_shard(&shard, context, t) : RT_OK;
    if (status == RT_OK)
        status = train_anew(&model, context, t, t->rows ? &shard : t->subject->fit);
    if (status == RT_OK)
        rt_model_fingerprint(t->results[rt_rank(context)], model);
    if (status == RT_OK && rt_rank(context) == 0)
        t->rounds = model->rounds;
    rt_model_free(model);
    rt_arena_release(&shard.arena);
    return status;
}

static rt_execution overlay(rt_execution usual, const rt_perturbation *p)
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
    usual.collective = NULL;
    return usual;
}

rt_status rt_train_perturbed(rt_fingerprint result, rt_subject *s, const rt_perturbation *p)
{
    RT_SCOPED rt_arena scratch = {0};
    const size_t shards = rt_max((size_t)p->shards, 1);
    const bool copied = p->rows != RT_AS_READ || p->columns != RT_AS_READ || shards > 1;
    rt_settings *settings = NULL;
    RT_TRY(rt_settings_create(&settings, s->settings));
    RT_TRY(rt_arena_adopt(&scratch, settings, rt_release_settings));
    run t = {s, p, settings, .rows = copied ? RT_NEW(&scratch, uint32_t *, s->fit->count) : NULL,
             .results = RT_NEW(&scratch, rt_fingerprint, shards)};
    RT_TRY(rt_arena_status(&scratch));
    for (size_t set = 0; copied && set < s->fit->count; set++) {
        const rt_table *table = s->fit->tables[set];
        RT_TRY(
            arrange(&t.rows[set], &scratch, rt_table_rows(table), p->rows, rt_table_label(table)));
    }
    if (p->columns != RT_AS_READ) {
        RT_TRY(arrange(&t.columns, &scratch, rt_model_features(s->fit->model), p->columns, NULL));
        RT_TRY(rt_reorder_constraints(settings, s->fit->model, t.columns));
    }

    const rt_execution execution = overlay(s->context->execution, p);
    rt_context *context = NULL;
    RT_TRY(rt_context_create(&context, &execution));
    const int rounding = fegetround();
    fesetround(p->rounding_up ? FE_UPWARD : rounding);
    const rt_status status =
        shards > 1 ? rt_run_shards(context, p->shards, train_shard, &t) : train_shard(context, &t);
    fesetround(rounding);
    rt_context_free(context);
    RT_TRY(status);
    s->rounds = t.rounds;

    /* Shards that disagree have no fingerprint, and so match nothing. */
    bool agreed = true;
    for (size_t shard = 1; shard < shards; shard++)
        agreed = agreed && !strcmp(t.results[shard], t.results[0]);
    snprintf(result, sizeof(rt_fingerprint), "%s", agreed ? t.results[0] : "the shards disagree");
    return RT_OK;
}
