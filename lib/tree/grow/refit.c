#include "tree/grow/refit.h"

#include "runtime/collective/collective.h"
#include "runtime/sums.h"
#include "runtime/threads/parallel.h"
#include "tree/objectives/objective_rule.h"

double rt_refitted_quantile(const rt_settings *s, size_t output)
{
    const rt_leaves leaves = rt_objective_in(s)->leaves;
    const bool refits =
        leaves == RT_LEAVES_HUBER ? rt_guards_steps(s) : leaves == RT_LEAVES_AT_CENTRE;
    return refits && !s->callback_gradients ? rt_central_quantile(s, output) : 0;
}

typedef struct reweighted {
    rs_exact errors, weights;
} reweighted;

typedef struct huber_job {
    const rt_context *context;
    const rt_refit *refit;
    const rt_range *stretches;
    const double *medians;
    reweighted *sums;
} huber_job;

static void reweigh_node(void *job_, size_t node, size_t thread)
{
    (void)thread;
    const huber_job *job = job_;
    const rt_row_sets *all = &job->refit->rows;
    const rt_range stretch = job->stretches[node];
    for (size_t done = 0; done < stretch.count; done += RT_BLOCK_ROWS) {
        const size_t count = rt_min(RT_BLOCK_ROWS, stretch.count - done);
        double errors[RT_BLOCK_ROWS], weights[RT_BLOCK_ROWS];
        for (size_t i = 0; i < count; i++) {
            const size_t row = all->rows[stretch.first + done + i];
            const double error = all->labels[row] - all->margins[row] - job->medians[node];
            const double t = rt_huber_ratio(error, job->refit->settings->huber_slope);
            rt_read_weights(&weights[i], job->refit->table, row, 1);
            weights[i] /= sqrt(1 + t * t);
            errors[i] = error * weights[i];
        }
        rt_exact_add(&job->sums[node].errors, job->context, errors, count);
        rt_exact_add(&job->sums[node].weights, job->context, weights, count);
    }
}

/* One step of reweighted least squares from the median, as in Friedman's M-regression. It never
 * raises the loss, and gives the mean where the errors are well within the slope. */
static rt_status move_to_huber(double *steps, const rt_context *context, const rt_refit *refit,
                               const rt_row_sets *sets)
{
    RT_SCOPED rt_arena scratch = {0};
    reweighted *sums = RT_NEW(&scratch, reweighted, sets->count);
    RT_TRY(rt_arena_status(&scratch));
    rt_parallel_for(context, sets->count, reweigh_node,
                    &(huber_job){context, refit, sets->stretches, steps, sums});
    RT_TRY(rt_all_add(context, sums, sets->count * sizeof *sums));
    for (size_t n = 0; n < sets->count; n++) {
        const double weight = rs_exact_value(&sums[n].weights, RS_DOUBLE, RS_NEAREST);
        if (weight > 0)
            steps[n] += rs_exact_value(&sums[n].errors, RS_DOUBLE, RS_NEAREST) / weight;
    }
    return RT_OK;
}

static bool is_bounded_by_parent(const rt_growing_node *nodes, size_t n, const rt_refit *refit)
{
    return n > 0 && refit->directions && refit->directions[nodes[nodes[n].parent].split.segment];
}

rt_status rt_refit_steps(rt_growing_node *nodes, size_t count, const rt_context *context,
                         const rt_refit *refit)
{
    RT_SCOPED rt_arena scratch = {0};
    rt_range *stretches = RT_NEW(&scratch, rt_range, count);
    double *steps = RT_NEW(&scratch, double, count);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t n = 0; n < count; n++)
        if (!nodes[n].left || is_bounded_by_parent(nodes, n, refit))
            stretches[n] = nodes[n].rows[RT_DRAWN];
    rt_row_sets sets = refit->rows;
    sets.stretches = stretches;
    sets.count = count;
    RT_TRY(rt_quantiles_of(steps, context, &sets, refit->quantile));
    if (rt_objective_in(refit->settings)->leaves == RT_LEAVES_HUBER)
        RT_TRY(move_to_huber(steps, context, refit, &sets));
    for (size_t n = 0; n < count; n++)
        nodes[n].step = steps[n];
    return RT_OK;
}
