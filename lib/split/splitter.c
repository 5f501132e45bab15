#include "split/splitter.h"

#include "runtime/host_state.h"
#include "runtime/loops.h"

rt_status rt_splitter_create_with(rt_splitter **splitter, const rt_histograms *histograms,
                                  const rt_split_options *options, rt_evaluator evaluator,
                                  const rt_node_rows *node_rows)
{
    RT_STANDARD_STATE();
    RT_SCOPED rt_arena arena = {0};
    const rt_cuts *cuts = histograms->matrix->cuts;
    rt_splitter *s = RT_NEW(&arena, rt_splitter, 1);
    size_t *ordered = RT_NEW(&arena, size_t, cuts->segment_count);
    size_t *order_start = RT_NEW(&arena, size_t, cuts->segment_count);
    RT_TRY(rt_arena_status(&arena));
    *s = (rt_splitter){.histograms = histograms,
                       .cuts = cuts,
                       .node_rows = node_rows,
                       .evaluator = evaluator,
                       .ordered = ordered,
                       .order_start = order_start};

    const rt_split_options *o = &s->options;
    RT_TRY(rt_copy_sized(&s->options, sizeof s->options, options, "rt_split_options"));
    if (!(o->lambda >= 0 && o->alpha >= 0 && o->gamma >= 0 && o->min_child_weight >= 0))
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "lambda, alpha, gamma and min_child_weight must be at least 0");
    if (o->min_child_samples > 1 && !rt_counts_rows(s))
        return RT_FAIL(RT_ERROR_ARGUMENT, "min_child_samples needs counts");
    if (o->counts &&
        (o->counts->matrix != histograms->matrix || o->counts->slots != histograms->slots))
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "the counts need the matrix and the slots of the histograms");

    for (size_t i = 0; i < cuts->segment_count; i++) {
        const rt_segment *segment = &cuts->segments[i];
        const rt_charge charge = o->charges ? o->charges[i] : (rt_charge){0};
        if (!(charge.per_split >= 0 && charge.per_level >= 0) ||
            (charge.per_level > 0 && !segment->categorical))
            return RT_FAIL(
                RT_ERROR_ARGUMENT,
                "charges must be at least 0, and only categories have levels to pay for");
        s->most_bins = rt_max(s->most_bins, segment->bins);
        s->most_levels = rt_max(s->most_levels, segment->categorical ? segment->bins : 0);
        if (rt_is_ordered(s, segment)) {
            ordered[s->ordered_count++] = i;
            order_start[i] = s->order_length;
            s->order_length += segment->bins;
        }
    }
    s->arena = rt_arena_take(&arena);
    const rt_status status = rt_split_kernels_for(histograms->context).prepare(s);
    if (status == RT_OK)
        *splitter = s;
    else
        rt_splitter_free(s);
    return status;
}

rt_status rt_splitter_create(rt_splitter **splitter, const rt_histograms *histograms,
                             const rt_split_options *options)
{
    return rt_splitter_create_with(splitter, histograms, options,
                                   histograms->context->execution.evaluator, NULL);
}

void rt_splitter_free(rt_splitter *splitter)
{
    if (splitter)
        rt_arena_release(&splitter->arena);
}

/* A gain of 1 in steps is 2^this in the units of the loss. */
static int gain_exponent(const rt_gradient_summary *summary)
{
    return 2 * summary->gradient_grid.exponent - summary->hessian_grid.exponent;
}

static rt_penalties in_steps(const rt_split_options *options, const rt_gradient_summary *summary)
{
    const int hessian_exponent = summary->hessian_grid.exponent;
    const double least = ldexp(options->min_child_weight, -hessian_exponent);
    return (rt_penalties){.lambda = ldexp(options->lambda, -hessian_exponent),
                          .alpha = ldexp(options->alpha, -summary->gradient_grid.exponent),
                          .gamma = ldexp(options->gamma, -gain_exponent(summary)),
                          .least_hessian = least > DBL_MIN ? least : DBL_MIN};
}

double rt_least_hessian(const rt_splitter *s, const rt_gradient_summary *summary)
{
    return in_steps(&s->options, summary).least_hessian;
}

rt_bounds rt_bounds_in_steps(const rt_splitter *s, const rt_split_node *node)
{
    if (!node->bounds)
        return (rt_bounds){-INFINITY, INFINITY};
    const int exponent = s->summary.hessian_grid.exponent - s->summary.gradient_grid.exponent;
    return (rt_bounds){ldexp(node->bounds->lower, exponent), ldexp(node->bounds->upper, exponent)};
}

static rt_status take_batch(rt_splitter *s, const rt_gradient_summary *summary,
                            const rt_split_node *nodes, size_t count)
{
    RT_TRY(rt_copy_sized(&s->summary, sizeof s->summary, summary, "rt_gradient_summary"));
    s->penalties = in_steps(&s->options, &s->summary);
    const rt_histograms *counts = s->options.counts;
    s->least_rows =
        ldexp((double)s->options.min_child_samples, counts ? -counts->hessian_grid.exponent : 0);
    s->nodes = nodes;
    s->node_count = count;
    RT_TRY(RT_RESERVE(&s->arena, s->next_bins, count));
    return RT_RESERVE(&s->arena, s->apart, count * s->most_levels);
}

rt_status rt_splitter_evaluate_segments(rt_split *splits, rt_splitter *s,
                                        const rt_gradient_summary *summary,
                                        const rt_split_node *nodes, size_t count)
{
    RT_TRY(take_batch(s, summary, nodes, count));
    return rt_split_kernels_for(s->histograms->context).evaluate_segments(splits, s);
}

rt_status rt_splitter_evaluate(rt_split *splits, rt_splitter *s, const rt_gradient_summary *summary,
                               const rt_split_node *nodes, size_t count)
{
    RT_STANDARD_STATE();
    for (size_t i = 0; i < count; i++)
        if (nodes[i].slot >= s->histograms->slots)
            return RT_FAIL(RT_ERROR_ARGUMENT, "node %zu names a slot out of range", i);
    if (s->options.counts && s->options.counts->sums != RT_SUMS_EXACT)
        return RT_FAIL(RT_ERROR_ARGUMENT, "the counts must be built with RT_SUMS_EXACT");
    RT_TRY(take_batch(s, summary, nodes, count));
    if (count == 0 || s->cuts->segment_count == 0) {
        for (size_t i = 0; i < count; i++)
            splits[i] = (rt_split){0};
        return RT_OK;
    }
    if (s->histograms->sharing == RT_OWN_SEGMENTS)
        return rt_evaluate_divided(splits, s);
    return rt_split_kernels_for(s->histograms->context).evaluate(splits, s);
}

rt_status rt_splitter_start(rt_splitter *s, const rt_gradient_summary *summary,
                            const rt_split_node *nodes, size_t count)
{
    RT_TRY(take_batch(s, summary, nodes, count));
    return rt_split_kernels_for(s->histograms->context).start(s);
}

void rt_splitter_collect(rt_split *splits, rt_splitter *s)
{
    rt_split_kernels_for(s->histograms->context).collect(splits, s);
}

double rt_split_gain(const rt_splitter *s, const rt_split *split)
{
    RT_STANDARD_STATE();
    return ldexp(split->gain, gain_exponent(&s->summary));
}

double rt_node_step(const rt_splitter *s, rt_pair total)
{
    RT_STANDARD_STATE();
    const double step = rt_newton_step(s->penalties, rt_sum_value(s->summary.sums, total.gradient),
                                       rt_sum_value(s->summary.sums, total.hessian));
    return ldexp(step, s->summary.gradient_grid.exponent - s->summary.hessian_grid.exponent);
}

double rt_node_cover(const rt_splitter *s, rt_pair total)
{
    RT_STANDARD_STATE();
    return ldexp(rt_sum_value(s->summary.sums, total.hessian), s->summary.hessian_grid.exponent);
}

double rt_settle_threshold(rt_split *split, const rt_splitter *s, size_t node)
{
    RT_STANDARD_STATE();
    const rt_segment *segment = &s->cuts->segments[split->segment];
    const size_t next = s->next_bins[node];
    const double threshold = rt_threshold_after(segment, split->bin, next);
    while (segment->values && split->bin + 1 < next && segment->values[split->bin + 1] <= threshold)
        split->bin++;
    return threshold;
}

const bool *rt_split_levels(const rt_splitter *s, size_t node)
{
    return s->apart + node * s->most_levels;
}
