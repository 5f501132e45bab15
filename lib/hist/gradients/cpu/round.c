/* The bounds behind a round's grids, and rounding to them. */
#include "hist/gradients/kernels.h"
#include "hist/gradients/pair_rule.h"
#include "runtime/device/isa.h"
#include "runtime/sums.h"

enum { ITEM_ROWS = 16384, BLOCK_ROWS = 4096 };

typedef struct partial {
    _Alignas(RT_CACHE_LINE) rs_bound bounds[2];
    int64_t largest[2];
    rt_rounded rounded;
} partial;

typedef struct round_job {
    const rt_gradients *gradients;
    const uint8_t *dropped;
    partial *partials; /* one for each thread */
} round_job;

rt_status rt_cpu_prepare_rounding(rt_gradients *gradients)
{
    gradients->work = RT_NEW(&gradients->arena, partial, rt_threads(gradients->context));
    return rt_arena_status(&gradients->arena);
}

/* Runs a task on all rows, and returns the threads' results. */
static const partial *run(rt_task *const task_for[RT_ISA_COUNT], const rt_gradients *gradients,
                          const uint8_t *dropped)
{
    const rt_context *context = gradients->context;
    round_job job = {gradients, dropped, gradients->work};
    memset(job.partials, 0, rt_threads(context) * sizeof *job.partials);
    rt_parallel_for(context, rt_ceil_div(gradients->rows, ITEM_ROWS),
                    task_for[context->execution.isa], &job);
    return job.partials;
}

RT_INLINE void bound_rows(void *job_, size_t item, size_t thread)
{
    const round_job *job = job_;
    const rt_context *context = job->gradients->context;
    const rt_range rows = rt_block_of(job->gradients->rows, ITEM_ROWS, item);
    for (size_t done = 0; done < rows.count; done += BLOCK_ROWS) {
        const rt_pair *pairs = job->gradients->pairs.host + rows.first + done;
        const size_t count = rt_min(BLOCK_ROWS, rows.count - done);
        double gradient[BLOCK_ROWS], hessian[BLOCK_ROWS];
        for (size_t i = 0; i < count; i++) {
            gradient[i] = rt_sum_value(RT_SUMS_FLOAT64, pairs[i].gradient);
            hessian[i] = rt_sum_value(RT_SUMS_FLOAT64, pairs[i].hessian);
        }
        rt_bound_add(&job->partials[thread].bounds[0], context, gradient, count);
        rt_bound_add(&job->partials[thread].bounds[1], context, hessian, count);
    }
}
RT_TASK_PER_ISA(bound_rows);

rt_status rt_cpu_bound(rs_bound bounds[2], const rt_gradients *gradients)
{
    const partial *partials = run(bound_rows_for, gradients, NULL);
    for (size_t t = 0; t < rt_threads(gradients->context); t++)
        for (size_t k = 0; k < 2; k++)
            rs_bound_merge(&bounds[k], &partials[t].bounds[k]);
    return RT_OK;
}

RT_INLINE void find_largest(void *job_, size_t item, size_t thread)
{
    const round_job *job = job_;
    const rt_range rows = rt_block_of(job->gradients->rows, ITEM_ROWS, item);
    const rt_pair *pairs = job->gradients->pairs.host + rows.first;
    int64_t *largest = job->partials[thread].largest, gradient = largest[0], hessian = largest[1];
    for (size_t i = 0; i < rows.count; i++) {
        gradient = rt_larger_magnitude(gradient, pairs[i].gradient);
        hessian = rt_larger_magnitude(hessian, pairs[i].hessian);
    }
    largest[0] = gradient;
    largest[1] = hessian;
}
RT_TASK_PER_ISA(find_largest);

rt_status rt_cpu_largest(int64_t largest[2], const rt_gradients *gradients)
{
    const partial *partials = run(find_largest_for, gradients, NULL);
    largest[0] = largest[1] = 0;
    for (size_t t = 0; t < rt_threads(gradients->context); t++)
        for (size_t k = 0; k < 2; k++)
            largest[k] = rt_larger_magnitude(largest[k], partials[t].largest[k]);
    return RT_OK;
}

RT_INLINE int64_t add_squares(rt_sum_type type, const rt_pair *pairs, const double *shares,
                              const uint8_t *dropped, size_t count, rt_pair_grids grids)
{
    int64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        const int64_t kept = dropped ? -(int64_t)(dropped[i] == 0) : -1;
        const int64_t square =
            rt_square_term(type, pairs[i].gradient, shares ? shares[i] : 1, grids);
        sum = rt_sum_add(type, sum, square & kept);
    }
    return sum;
}

RT_INLINE void round_as(rt_sum_type type, rt_rounded *result, const round_job *job, rt_range rows)
{
    const rt_pair_grids grids = rt_grids_of(&job->gradients->summary, job->gradients->on_grid);
    rt_pair *pairs = job->gradients->pairs.host + rows.first, faint = {0};
    const uint8_t *dropped = job->dropped ? job->dropped + rows.first : NULL;
    const double *shares = job->gradients->shares;
    const rt_sum_type of_squares = rt_type_of_squares(type, grids);
    const rt_pair squares = {
        add_squares(of_squares, pairs, NULL, dropped, rows.count, grids),
        shares ? add_squares(of_squares, pairs, shares + rows.first, dropped, rows.count, grids)
               : 0};

    for (size_t i = 0; i < rows.count; i++) {
        const rt_pair unrounded = {pairs[i].gradient, pairs[i].hessian};
        const rt_pair rounded = rt_rounded_pair(type, &faint, unrounded, grids);
        pairs[i].gradient = rounded.gradient; /* gcc vectorises no copy of a whole struct */
        pairs[i].hessian = rounded.hessian;
    }

    int64_t gradient = 0, hessian = 0;
    for (size_t i = 0; i < rows.count; i++) {
        const int64_t kept = dropped ? -(int64_t)(dropped[i] == 0) : -1;
        gradient = rt_sum_add(type, gradient, pairs[i].gradient & kept);
        hessian = rt_sum_add(type, hessian, pairs[i].hessian & kept);
    }
    *result =
        rt_rounded_sum(type, grids, *result, (rt_rounded){{gradient, hessian}, faint, squares});
}

RT_INLINE void round_rows(void *job_, size_t item, size_t thread)
{
    const round_job *job = job_;
    RT_WITH_SUM_TYPE(job->gradients->summary.sums, round_as, &job->partials[thread].rounded, job,
                     rt_block_of(job->gradients->rows, ITEM_ROWS, item));
}
RT_TASK_PER_ISA(round_rows);

rt_status rt_cpu_round(rt_rounded *result, rt_gradients *gradients, const uint8_t *dropped)
{
    const partial *partials = run(round_rows_for, gradients, dropped);
    const rt_pair_grids grids = rt_grids_of(&gradients->summary, gradients->on_grid);
    *result = (rt_rounded){0};
    for (size_t t = 0; t < rt_threads(gradients->context); t++)
        *result = rt_rounded_sum(gradients->summary.sums, grids, *result, partials[t].rounded);
    return RT_OK;
}
