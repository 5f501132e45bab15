#include "hist/cpu/cpu.h"
#include "hist/pair_rule.h"
#include "runtime/sums.h"

enum { ITEM_ROWS = 16384, BLOCK_ROWS = 4096 };

typedef struct partial {
    _Alignas(RT_CACHE_LINE) rs_bound bounds[2];
    int64_t largest[2];
    rt_rounded rounded;
} partial;

typedef struct round_job {
    const rt_context *context;
    const rt_gradients *gradients;
    const uint8_t *dropped;
    partial *partials; /* one for each thread */
} round_job;

RT_INLINE void bound_rows(void *job_, size_t item, size_t thread)
{
    const round_job *job = job_;
    const rt_range rows = rt_block_of(job->gradients->rows, ITEM_ROWS, item);
    for (size_t done = 0; done < rows.count; done += BLOCK_ROWS) {
        const rt_pair *pairs = job->gradients->pairs + rows.first + done;
        const size_t count = rt_min(BLOCK_ROWS, rows.count - done);
        double gradient[BLOCK_ROWS], hessian[BLOCK_ROWS];
        for (size_t i = 0; i < count; i++) {
            gradient[i] = rt_sum_value(RT_SUMS_FLOAT64, pairs[i].gradient);
            hessian[i] = rt_sum_value(RT_SUMS_FLOAT64, pairs[i].hessian);
        }
        rt_bound_add(&job->partials[thread].bounds[0], job->context, gradient, count);
        rt_bound_add(&job->partials[thread].bounds[1], job->context, hessian, count);
    }
}
RT_TASK_PER_ISA(bound_rows);

rt_status rt_cpu_bound(rs_bound bounds[2], const rt_context *context, const rt_gradients *gradients)
{
    RT_SCOPED rt_arena scratch = {0};
    round_job job = {context, gradients, NULL, RT_NEW(&scratch, partial, rt_threads(context))};
    RT_TRY(rt_arena_status(&scratch));
    rt_parallel_for(context, rt_ceil_div(gradients->rows, ITEM_ROWS),
                    bound_rows_for[context->execution.isa], &job);
    for (size_t t = 0; t < rt_threads(context); t++) {
        rs_bound_merge(&bounds[0], &job.partials[t].bounds[0]);
        rs_bound_merge(&bounds[1], &job.partials[t].bounds[1]);
    }
    return RT_OK;
}

/* Magnitudes order as their bits do. */
RT_INLINE int64_t larger_magnitude(int64_t largest, int64_t bits)
{
    return (bits & INT64_MAX) > largest ? bits & INT64_MAX : largest;
}

RT_INLINE void find_largest(void *job_, size_t item, size_t thread)
{
    const round_job *job = job_;
    const rt_range rows = rt_block_of(job->gradients->rows, ITEM_ROWS, item);
    const rt_pair *pairs = job->gradients->pairs + rows.first;
    int64_t *largest = job->partials[thread].largest, gradient = largest[0], hessian = largest[1];
    for (size_t i = 0; i < rows.count; i++) {
        gradient = larger_magnitude(gradient, pairs[i].gradient);
        hessian = larger_magnitude(hessian, pairs[i].hessian);
    }
    largest[0] = gradient;
    largest[1] = hessian;
}
RT_TASK_PER_ISA(find_largest);

rt_status rt_cpu_largest(int64_t largest[2], const rt_context *context,
                         const rt_gradients *gradients)
{
    RT_SCOPED rt_arena scratch = {0};
    round_job job = {context, gradients, NULL, RT_NEW(&scratch, partial, rt_threads(context))};
    RT_TRY(rt_arena_status(&scratch));
    rt_parallel_for(context, rt_ceil_div(gradients->rows, ITEM_ROWS),
                    find_largest_for[context->execution.isa], &job);
    for (size_t t = 0; t < rt_threads(context); t++)
        for (size_t k = 0; k < 2; k++)
            largest[k] = larger_magnitude(largest[k], job.partials[t].largest[k]);
    return RT_OK;
}

RT_INLINE int64_t is_faint(double term, rs_scale scale)
{
    return (term != 0) & (fabs(rs_in_steps(term, scale)) < 1);
}

RT_INLINE void round_as(rt_sum_type type, rt_rounded *result, const round_job *job, rt_range rows)
{
    const rs_scale gradient_scale = rs_scale_of(job->gradients->summary.gradient_grid);
    const rs_scale hessian_scale = rs_scale_of(job->gradients->summary.hessian_grid);
    rt_pair *pairs = job->gradients->pairs + rows.first;
    const bool on_grid = type == RT_SUMS_EXACT || job->gradients->on_grid;
    int64_t faint_gradients = 0, faint_hessians = 0;
    for (size_t i = 0; i < rows.count; i++) {
        const double g = rt_sum_value(RT_SUMS_FLOAT64, pairs[i].gradient);
        const double h = rt_sum_value(RT_SUMS_FLOAT64, pairs[i].hessian);
        if (on_grid) {
            pairs[i].gradient = rt_rounded_term(type, g, gradient_scale, false);
            pairs[i].hessian = rt_rounded_term(type, h, hessian_scale, true);
            faint_gradients += is_faint(g, gradient_scale);
            faint_hessians += is_faint(h, hessian_scale);
        } else {
            pairs[i] = (rt_pair){rt_float_sum(type, g), rt_float_sum(type, h)};
        }
    }
    result->faint[0] += faint_gradients;
    result->faint[1] += faint_hessians;

    int64_t gradient = 0, hessian = 0;
    const uint8_t *dropped = job->dropped ? job->dropped + rows.first : NULL;
    for (size_t i = 0; i < rows.count; i++) {
        const int64_t kept = dropped ? -(int64_t)(dropped[i] == 0) : -1;
        gradient = rt_sum_add(type, gradient, pairs[i].gradient & kept);
        hessian = rt_sum_add(type, hessian, pairs[i].hessian & kept);
    }
    result->total = rt_pair_add(type, result->total, (rt_pair){gradient, hessian});
}

RT_INLINE void round_rows(void *job_, size_t item, size_t thread)
{
    const round_job *job = job_;
    RT_WITH_SUM_TYPE(job->gradients->summary.sums, round_as, &job->partials[thread].rounded, job,
                     rt_block_of(job->gradients->rows, ITEM_ROWS, item));
}
RT_TASK_PER_ISA(round_rows);

rt_status rt_cpu_round(rt_rounded *result, const rt_context *context, rt_gradients *gradients,
                       const uint8_t *dropped)
{
    RT_SCOPED rt_arena scratch = {0};
    round_job job = {context, gradients, dropped, RT_NEW(&scratch, partial, rt_threads(context))};
    RT_TRY(rt_arena_status(&scratch));
    rt_parallel_for(context, rt_ceil_div(gradients->rows, ITEM_ROWS),
                    round_rows_for[context->execution.isa], &job);
    for (size_t t = 0; t < rt_threads(context); t++) {
        const rt_rounded *part = &job.partials[t].rounded;
        result->total = rt_pair_add(gradients->summary.sums, result->total, part->total);
        result->faint[0] += part->faint[0];
        result->faint[1] += part->faint[1];
    }
    return RT_OK;
}
