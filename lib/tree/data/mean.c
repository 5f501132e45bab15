#include "tree/data/mean.h"

#include "runtime/collective/collective.h"
#include "runtime/sums.h"
#include "runtime/threads/parallel.h"
#include "tree/data/dataset.h"
#include "tree/objectives/objective_rule.h"

enum { ITEM_ROWS = 4096 };

typedef struct mean_job {
    const rt_context *context;
    const rt_table *table;
    rt_terms_of *terms_of;
    const void *job;
    rt_weighted_sums *partials; /* one for each thread */
} mean_job;

static void add_rows(void *job_, size_t item, size_t thread)
{
    const mean_job *job = job_;
    const rt_range rows = rt_block_of(job->table->rows, ITEM_ROWS, item);
    double terms[ITEM_ROWS], weights[ITEM_ROWS];
    rt_column_read(terms, &job->table->label, rows.first, rows.count);
    rt_read_weights(weights, job->table, rows.first, rows.count);
    for (size_t done = 0; job->terms_of && done < rows.count; done += RT_BLOCK_ROWS)
        job->terms_of(terms + done, job->job,
                      (rt_range){rows.first + done, rt_min(RT_BLOCK_ROWS, rows.count - done)},
                      thread);
    for (size_t i = 0; i < rows.count; i++)
        terms[i] *= weights[i];
    rt_exact_add(&job->partials[thread].terms, job->context, terms, rows.count);
    rt_exact_add(&job->partials[thread].weights, job->context, weights, rows.count);
}

rt_status rt_add_weighted(rt_weighted_sums *sums, const rt_context *context, const rt_table *table,
                          rt_terms_of *terms_of, const void *job)
{
    RT_SCOPED rt_arena scratch = {0};
    rt_weighted_sums *partials = RT_NEW(&scratch, rt_weighted_sums, rt_threads(context));
    RT_TRY(rt_arena_status(&scratch));
    rt_parallel_for(context, rt_ceil_div(table->rows, ITEM_ROWS), add_rows,
                    &(mean_job){context, table, terms_of, job, partials});
    for (size_t t = 0; t < rt_threads(context); t++) {
        rs_exact_merge(&sums->terms, &partials[t].terms);
        rs_exact_merge(&sums->weights, &partials[t].weights);
    }
    return RT_OK;
}

rt_status rt_mean_of(double *mean, const rt_context *context, const rt_table *table,
                     rt_weighted_sums *sums)
{
    RT_TRY(rt_all_add(context, sums, sizeof *sums));
    const double weight = rs_exact_value(&sums->weights, RS_DOUBLE, RS_NEAREST);
    if (isinf(weight))
        return RT_FAIL(RT_ERROR_DATA,
                       "%s: the weights add up to more than a double holds; scale "
                       "them down",
                       rt_name_table(table).text);
    *mean = rs_exact_value(&sums->terms, RS_DOUBLE, RS_NEAREST) / weight + 0.0;
    return RT_OK;
}

rt_status rt_weighted_mean(double *mean, const rt_context *context, const rt_table *table,
                           rt_terms_of *terms_of, const void *job)
{
    rt_weighted_sums sums = {0};
    RT_TRY(rt_add_weighted(&sums, context, table, terms_of, job));
    return rt_mean_of(mean, context, table, &sums);
}

rt_status rt_mean_weight(double *mean, const rt_context *context, const rt_table *table)
{
    const rt_table weights = {.rows = table->rows, .label = table->weight};
    *mean = 1;
    return rt_table_weight(table) ? rt_weighted_mean(mean, context, &weights, NULL, NULL) : RT_OK;
}
