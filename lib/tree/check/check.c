/* Which rounds of a model to rebuild, who rebuilds each, and what that shows. */
#include "runtime/collective/collective.h"
#include "runtime/host_state.h"
#include "table/binding/binding.h"
#include "tree/check/rebuild.h"
#include "tree/data/random_rule.h"
#include "tree/model/model.h"

#define CONFIDENCE 0.95

/* Threads divide the rounds while each can have its own bins. Past this, they share each round. */
enum { MOST_COPIED_CELLS = 1 << 26, LEAST_ROUNDS_EACH = 16 };

typedef struct checked {
    rt_check shown;
    rt_arena arena;
    rt_fault fault;
} checked;

typedef struct job {
    rt_rebuilding rebuilding;
    const size_t *rounds;
    size_t count;
    rt_fault *fault;
} job;

/* Knuth's selection sampling, so that they ascend. */
static void draw_rounds(size_t *drawn, size_t count, size_t rounds, uint64_t seed)
{
    for (size_t round = 0, taken = 0; taken < count; round++)
        if (rt_philox(seed, round, 0) % (rounds - round) < count - taken)
            drawn[taken++] = round;
}

/* The fewest altered rounds of which the draw would hit one with that confidence. */
static size_t count_caught(size_t drawn, size_t rounds)
{
    size_t altered = 0;
    for (double missed = 1; missed > 1 - CONFIDENCE && altered < rounds; altered++)
        missed *= (double)(rounds - altered - drawn) / (double)(rounds - altered);
    return altered;
}

/* Each rank takes a stretch of the rounds, and they meet only at the end. */
static rt_status rebuild_share(const rt_context *context, void *job_)
{
    RT_STANDARD_STATE();
    RT_SCOPED rt_arena scratch = {0};
    const job *j = job_;
    const size_t rank = rt_rank(context), ranks = rt_ranks(context);
    const size_t first = j->count * rank / ranks, end = j->count * (rank + 1) / ranks;
    const rt_context alone = rt_alone(context);
    rt_fault own = {0}, *each = RT_NEW(&scratch, rt_fault, ranks);
    RT_TRY(rt_arena_status(&scratch));
    RT_TRY(rt_rebuild_rounds(&own, &alone, &j->rebuilding, j->rounds + first, end - first));
    RT_TRY(rt_all_gather_equal(each, context, &own, sizeof own));
    for (size_t r = 0;
         (rank == 0 || rt_ranks(j->rebuilding.owner) > 1) && r < ranks && !j->fault->where; r++)
        *j->fault = each[r];
    return RT_OK;
}

static rt_status rebuild(job *j, const rt_context *context)
{
    const rt_table *table = j->rebuilding.table;
    const size_t threads = rt_threads(context);
    if (rt_ranks(context) > 1 || threads == 1 || rt_on_gpu(context) || j->rebuilding.callbacks ||
        j->count < threads * LEAST_ROUNDS_EACH ||
        table->rows * table->feature_count > MOST_COPIED_CELLS / threads)
        return rebuild_share(context, j);
    return rt_run_shards(context, (int)threads, rebuild_share, j);
}

static rt_status examine(checked *c, const rt_context *context, const rt_model *model,
                         const rt_table *table, const rt_check_options *given)
{
    rt_check_options o;
    RT_TRY(rt_copy_sized(&o, sizeof o, given, "rt_check_options"));
    if (model->settings.tree_learner == RT_LEARNER_VOTING || model->settings.relax)
        return RT_FAIL(
            RT_ERROR_ARGUMENT,
            "the model was trained by voting or with relax, so the rows alone do not decide it");
    RT_SCOPED rt_arena scratch = {0};
    const rt_context alone = rt_alone(context);
    RT_TRY(rt_ensure_bound(&table, &scratch, &alone,
                           (rt_read_options){.schema = &model->schema, .resuming = true}));
    RT_TRY(rt_all_reduce(context, &o.seed, 1, RT_MAX_INT64));

    const size_t count = o.spot ? rt_min(o.spot, model->rounds) : model->rounds;
    size_t *rounds = RT_NEW(&c->arena, size_t, count);
    RT_TRY(rt_arena_status(&c->arena));
    draw_rounds(rounds, count, model->rounds, o.seed);
    RT_TRY(
        rebuild(&(job){{model, table, o.callbacks, context}, rounds, count, &c->fault}, context));

    const rt_fault *f = &c->fault;
    c->shown = (rt_check){.holds = !f->where,
                          .rounds = rounds,
                          .round_count = count,
                          .seed = o.seed,
                          .rounds_caught = count_caught(count, model->rounds),
                          .in_tree = f->where == RT_FAULT_IN_TREE,
                          .round = f->round,
                          .output = f->output,
                          .node = f->node,
                          .published = f->where ? f->published.text : NULL,
                          .rebuilt = f->where ? f->rebuilt.text : NULL};
    return RT_OK;
}

rt_status rt_check_model(rt_check **check, const rt_context *context, const rt_model *model,
                         const rt_table *table, const rt_check_options *options)
{
    RT_STANDARD_STATE();
    rt_arena arena = {0};
    checked *c = RT_NEW(&arena, checked, 1);
    RT_TRY(rt_abort_on_failure(context, rt_arena_status(&arena)));
    c->arena = arena;
    const rt_status status = examine(c, context, model, table, options);
    if (status == RT_OK)
        *check = &c->shown;
    else
        rt_check_free(&c->shown);
    return rt_abort_on_failure(context, status);
}

void rt_check_free(rt_check *check)
{
    if (check)
        rt_arena_release(&((checked *)check)->arena);
}
