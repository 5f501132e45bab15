#include "tree/loss/queries.h"

#include "runtime/sums.h"
#include "runtime/threads/parallel.h"
#include "table/columns/groups.h"
#include "tree/data/row_exchange.h"
#include "tree/objectives/ranking_rule.h"

#include <stdlib.h>

typedef struct member {
    uint64_t order[4]; /* the group's key, then the row's identity */
    double weight;
    uint32_t relevance, arrival;
} member;

struct rt_queries {
    rt_row_exchange exchange;
    member *members; /* by group, and then by identity */
    size_t *starts;  /* of each group, and of none after the last */
    size_t count, largest;
    double *discounts;
};

static int by_order(const void *a_, const void *b_)
{
    const member *a = a_, *b = b_;
    for (size_t i = 0; i < RT_COUNT_OF(a->order); i++)
        if (a->order[i] != b->order[i])
            return a->order[i] < b->order[i] ? -1 : 1;
    return 0;
}

static rt_status gather_members(rt_queries *q, rt_arena *arena, const rt_context *context,
                                const rt_dataset *data, const rt_identity *identities)
{
    RT_SCOPED rt_arena scratch = {0};
    const rt_table *table = &data->table;
    uint64_t(*keys)[2] = rt_arena_array(&scratch, table->rows, sizeof *keys);
    member *members = RT_NEW(&scratch, member, table->rows);
    uint32_t *owners = RT_NEW(arena, uint32_t, table->rows);
    RT_TRY(rt_arena_status(&scratch));
    RT_TRY(rt_arena_status(arena));
    RT_TRY(rt_group_keys(keys, table));
    for (size_t row = 0; row < table->rows; row++) {
        const rt_identity id = identities ? identities[row] : (rt_identity){0};
        double label = 0, weight = 0;
        rt_column_read(&label, &table->label, row, 1);
        rt_read_weights(&weight, table, row, 1);
        members[row] =
            (member){{keys[row][0], keys[row][1], id.high, id.low}, weight, (uint32_t)label, 0};
        owners[row] = (uint32_t)(keys[row][0] % rt_ranks(context));
    }
    void *arrived = NULL;
    RT_TRY(rt_row_exchange_plan(&q->exchange, arena, context, owners, table->rows));
    RT_TRY(rt_send_rows(&arrived, arena, &q->exchange, members, sizeof *members));
    q->members = arrived;
    if (q->exchange.arrivals > RT_MAX_ROWS)
        return RT_FAIL(RT_ERROR_DATA,
                       "the groups that meet on one rank have over %d rows; use more ranks",
                       RT_MAX_ROWS);
    for (size_t i = 0; i < q->exchange.arrivals; i++)
        q->members[i].arrival = (uint32_t)i;
    qsort(q->members, q->exchange.arrivals, sizeof *q->members, by_order);
    return RT_OK;
}

/* Names a row whose arrival is flagged, on the rank that holds it. */
static rt_status check_weights(const rt_dataset *data, const rt_row_exchange *exchange,
                               const bool *uneven)
{
    RT_SCOPED rt_arena scratch = {0};
    bool *flags = RT_NEW(&scratch, bool, exchange->rows);
    RT_TRY(rt_arena_status(&scratch));
    RT_TRY(rt_return_answers(flags, exchange, uneven, sizeof *flags));
    for (size_t row = 0; row < exchange->rows; row++)
        if (flags[row])
            return RT_FAIL(RT_ERROR_DATA,
                           "%s: in ranking a weight is its group's, but another row of this one's "
                           "group has a different weight",
                           rt_name_label(data, row).text);
    return RT_OK;
}

rt_status rt_queries_create(rt_queries **queries, rt_arena *arena, const rt_context *context,
                            const rt_dataset *data, const rt_identity *identities)
{
    if (!rt_table_group(&data->table))
        return RT_FAIL(RT_ERROR_DATA,
                       "%s has no groups, which ranking, ndcg and map need; give them with {group}",
                       rt_name_table(data->source).text);
    RT_TRY(rt_check_labels(data, RT_RELEVANCE_LABELS, "ranking"));
    rt_queries *q = RT_NEW(arena, rt_queries, 1);
    RT_TRY(rt_arena_status(arena));
    RT_TRY(gather_members(q, arena, context, data, identities));

    RT_SCOPED rt_arena scratch = {0};
    const member *m = q->members;
    bool *uneven = RT_NEW(&scratch, bool, q->exchange.arrivals);
    RT_TRY(rt_arena_status(&scratch));
    RT_TRY(RT_RESERVE(arena, q->starts, 1));
    for (size_t end = 1; end <= q->exchange.arrivals; end++) {
        if (end < q->exchange.arrivals &&
            !memcmp(m[end].order, m[end - 1].order, 2 * sizeof *m->order)) {
            uneven[m[end].arrival] = m[end].weight != m[end - 1].weight;
            continue;
        }
        RT_TRY(RT_RESERVE(arena, q->starts, q->count + 2));
        q->largest = rt_max(q->largest, end - q->starts[q->count]);
        q->starts[++q->count] = end;
    }
    RT_TRY(check_weights(data, &q->exchange, uneven));
    q->discounts = RT_NEW(arena, double, q->largest);
    RT_TRY(rt_arena_status(arena));
    for (size_t place = 0; place < q->largest; place++)
        q->discounts[place] = rt_discount(place);
    *queries = q;
    return RT_OK;
}

/* ---- Work on each group ---- */

typedef struct group_job {
    const rt_queries *queries;
    const double *scores;  /* for each arrival */
    rt_ranked_row *ranked; /* for each member */
    size_t cutoff;
    rt_metric_kind kind;
    bool system_exp;
    rt_pair *pairs;          /* for each arrival */
    double *terms, *weights; /* for each group */
} group_job;

static int by_score(const void *a_, const void *b_)
{
    const rt_ranked_row *a = a_, *b = b_;
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    return a->member < b->member ? -1 : 1;
}

static rt_ranked_group rank_group(const group_job *job, size_t group)
{
    const rt_queries *q = job->queries;
    const size_t first = q->starts[group], count = q->starts[group + 1] - first;
    for (size_t i = first; i < first + count; i++)
        job->ranked[i] = (rt_ranked_row){.score = job->scores[q->members[i].arrival],
                                         .member = (uint32_t)i,
                                         .relevance = q->members[i].relevance};
    qsort(job->ranked + first, count, sizeof *job->ranked, by_score);
    return (rt_ranked_group){job->ranked + first, count, q->discounts};
}

static rt_status run_on_groups(group_job *job, rt_arena *scratch, const double *margins,
                               rt_task *task)
{
    const rt_row_exchange *exchange = &job->queries->exchange;
    void *scores = NULL;
    RT_TRY(rt_send_rows(&scores, scratch, exchange, margins, sizeof *margins));
    job->scores = scores;
    job->ranked = RT_NEW(scratch, rt_ranked_row, exchange->arrivals);
    RT_TRY(rt_arena_status(scratch));
    rt_parallel_for(exchange->context, job->queries->count, task, job);
    return RT_OK;
}

static void differentiate_group(void *job_, size_t index, size_t thread)
{
    (void)thread;
    const group_job *job = job_;
    const rt_ranked_group group = rank_group(job, index);
    const double factor = rt_add_lambdas(group, job->cutoff, job->system_exp);
    for (const rt_ranked_row *row = group.rows; row < group.rows + group.count; row++) {
        const member *m = &job->queries->members[row->member];
        job->pairs[m->arrival] =
            rt_weighted_pair(row->gradient * factor, row->hessian * factor, m->weight);
    }
}

rt_status rt_queries_differentiate(rt_gradients *gradients, const rt_queries *q,
                                   const rt_settings *settings, const double *margins)
{
    RT_SCOPED rt_arena scratch = {0};
    group_job job = {.queries = q,
                     .cutoff = settings->top_places,
                     .system_exp = rt_relaxes(settings, RT_RELAX_LIBM),
                     .pairs = RT_NEW(&scratch, rt_pair, q->exchange.arrivals)};
    RT_TRY(run_on_groups(&job, &scratch, margins, differentiate_group));
    return rt_return_answers(gradients->pairs.host, &q->exchange, job.pairs, sizeof *job.pairs);
}

static void measure_group(void *job_, size_t index, size_t thread)
{
    (void)thread;
    const group_job *job = job_;
    job->weights[index] = job->queries->members[job->queries->starts[index]].weight;
    const rt_ranked_group group = rank_group(job, index);
    job->terms[index] = (job->kind == RT_METRIC_MAP ? rt_average_precision(group, job->cutoff)
                                                    : rt_ndcg(group, job->cutoff)) *
                        job->weights[index];
}

rt_status rt_queries_measure(double *value, const rt_queries *q, const double *margins,
                             rt_metric metric)
{
    RT_SCOPED rt_arena scratch = {0};
    group_job job = {.queries = q,
                     .cutoff = rt_cutoff_of(metric) ? rt_cutoff_of(metric) : SIZE_MAX,
                     .kind = rt_kind_of(metric),
                     .terms = RT_NEW(&scratch, double, q->count),
                     .weights = RT_NEW(&scratch, double, q->count)};
    RT_TRY(run_on_groups(&job, &scratch, margins, measure_group));
    rs_exact sums[2] = {0};
    rt_exact_add(&sums[0], q->exchange.context, job.terms, q->count);
    rt_exact_add(&sums[1], q->exchange.context, job.weights, q->count);
    RT_TRY(rt_all_add(q->exchange.context, sums, sizeof sums));
    *value = rs_exact_value(&sums[0], RS_DOUBLE, RS_NEAREST) /
             rs_exact_value(&sums[1], RS_DOUBLE, RS_NEAREST);
    return RT_OK;
}
