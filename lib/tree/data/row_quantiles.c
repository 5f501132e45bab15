#include "tree/data/row_quantiles.h"

#include "hist/cuts/quantiles.h"
#include "runtime/collective/collective.h"
#include "runtime/threads/parallel.h"

#include <math.h>

void rt_sort_in_place(rt_keys list, rt_keys spare, size_t count)
{
    rt_keys sorted = list;
    rt_sort_keys(&sorted, &spare, count, list.weights != NULL);
    if (sorted.keys == list.keys)
        return;
    memcpy(list.keys, sorted.keys, count * sizeof *list.keys);
    if (list.weights)
        memcpy(list.weights, sorted.weights, count * sizeof *list.weights);
}

typedef struct sort_job {
    const rt_row_sets *sets;
    const size_t *starts;
    rt_keys keys, spare; /* of all sets, end to end */
    rt_sorted *lists;
    int64_t *totals;
} sort_job;

static rt_keys keys_from(rt_keys all, size_t start)
{
    return (rt_keys){all.keys + start, all.weights ? all.weights + start : NULL};
}

static void sort_set(void *job_, size_t set, size_t thread)
{
    (void)thread;
    const sort_job *job = job_;
    const rt_row_sets *s = job->sets;
    const rt_range stretch = s->stretches[set];
    const rt_keys list = keys_from(job->keys, job->starts[set]);
    for (size_t i = 0; i < stretch.count; i++) {
        const size_t row = s->rows ? s->rows[stretch.first + i] : stretch.first + i;
        list.keys[i] = rt_key_of(s->labels[row] - (s->margins ? s->margins[row] : 0));
        if (list.weights)
            list.weights[i] = s->steps[row];
    }
    rt_sort_in_place(list, keys_from(job->spare, job->starts[set]), stretch.count);
    for (size_t i = 1; list.weights && i < stretch.count; i++)
        list.weights[i] += list.weights[i - 1];
    job->lists[set] =
        (rt_sorted){.keys = list.keys, .through = list.weights, .count = stretch.count};
    job->totals[set] = rt_weight_before(&job->lists[set], stretch.count);
}

/* alpha * total, exactly: rounded up, and whether it was whole. */
static int64_t share_of(bool *whole, double alpha, int64_t total)
{
    __extension__ typedef unsigned __int128 wide;
    int exponent = 0;
    const wide product = (wide)(uint64_t)ldexp(frexp(alpha, &exponent), DBL_MANT_DIG) * (wide)total;
    const int shift = DBL_MANT_DIG - exponent;
    const wide floor = shift < 128 ? product >> shift : 0;
    *whole = floor && floor << shift == product;
    return (int64_t)floor + !*whole;
}

static rt_keys new_keys(rt_arena *arena, const rt_row_sets *sets, size_t count)
{
    return (rt_keys){RT_NEW(arena, int64_t, count),
                     sets->steps ? RT_NEW(arena, int64_t, count) : NULL};
}

rt_status rt_quantiles_of(double *quantiles, const rt_context *context, const rt_row_sets *sets,
                          double alpha)
{
    RT_SCOPED rt_arena scratch = {0};
    size_t *starts = RT_NEW(&scratch, size_t, sets->count + 1);
    rt_quantile *questions = RT_NEW(&scratch, rt_quantile, sets->count);
    bool *whole = RT_NEW(&scratch, bool, sets->count);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t s = 0; s < sets->count; s++)
        starts[s + 1] = starts[s] + sets->stretches[s].count;
    sort_job job = {sets,
                    starts,
                    new_keys(&scratch, sets, starts[sets->count]),
                    new_keys(&scratch, sets, starts[sets->count]),
                    RT_NEW(&scratch, rt_sorted, sets->count),
                    RT_NEW(&scratch, int64_t, sets->count)};
    RT_TRY(rt_arena_status(&scratch));
    rt_parallel_for(context, sets->count, sort_set, &job);
    RT_TRY(rt_all_reduce(context, job.totals, sets->count, RT_SUM_INT64));

    size_t asked = 0;
    for (size_t s = 0; s < sets->count; s++) {
        quantiles[s] = 0;
        job.lists[s].total = job.totals[s];
        if (job.totals[s])
            questions[asked++] = (rt_quantile){.list = &job.lists[s],
                                               .target = share_of(&whole[s], alpha, job.totals[s])};
    }
    RT_TRY(rt_find_quantiles(questions, asked, context));
    for (const rt_quantile *q = questions; q < questions + asked; q++) {
        const size_t s = (size_t)(q->list - job.lists);
        const bool between = whole[s] && q->below + q->weight == q->target;
        quantiles[s] = between ? rt_value_of(q->key) / 2 + rt_value_of(q->next_key) / 2 + 0.0
                               : rt_value_of(q->key);
    }
    return RT_OK;
}
