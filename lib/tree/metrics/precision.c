/* Each distinct score gives one term, from exact counts, and the terms are added exactly. */
#include "tree/metrics/precision.h"

#include "reprosum/math/elementary_rule.h"
#include "runtime/collective/collective.h"
#include "runtime/sums.h"
#include "tree/metrics/scored_rows.h"

/* The precision to credit some tied rows with, below those that have higher scores. */
typedef double precision_of(rt_class_weights above, rt_class_weights tied);

static double weight_of(rt_class_weights w)
{
    return (double)(w.positive + w.negative);
}

static double precision_after(rt_class_weights above, rt_class_weights tied)
{
    const rt_class_weights all = rt_add_class_weights(above, tied);
    return (double)all.positive / weight_of(all);
}

/* Its mean, as the tied rows are let in evenly (Davis and Goadrich, 2006). */
static double precision_along(rt_class_weights above, rt_class_weights tied)
{
    const double own = (double)tied.positive / weight_of(tied);
    if (weight_of(above) == 0)
        return own;
    const double before = (double)above.positive / weight_of(above);
    const double growth = 1 + weight_of(tied) / weight_of(above);
    return own + (before - own) * (growth > 1 ? rs_log_rule(growth) / (growth - 1) : 1);
}

/* The weights on the ranks after this one, and on all. */
static rt_status weigh_ranks(rt_class_weights *above, rt_class_weights *all,
                             const rt_context *context, rt_scored_rows rows)
{
    RT_SCOPED rt_arena scratch = {0};
    rt_class_weights mine = {0}, *each = RT_NEW(&scratch, rt_class_weights, rt_ranks(context));
    RT_TRY(rt_arena_status(&scratch));
    for (size_t i = 0; i < rows.count; i++)
        mine = rt_add_class_weights(mine, rt_run_of_row(0, rows.list.weights[i]).all);
    RT_TRY(rt_all_gather_equal(each, context, &mine, sizeof mine));
    *all = (rt_class_weights){0};
    for (size_t r = rt_ranks(context); r-- > 0; *all = rt_add_class_weights(*all, each[r]))
        if (r == rt_rank(context))
            *above = *all;
    return RT_OK;
}

static rt_status integrate(rt_class_area *area, const rt_context *context, rt_scored_rows rows,
                           precision_of *precision)
{
    RT_SCOPED rt_arena scratch = {0};
    rt_class_weights above = {0};
    double *terms = RT_NEW(&scratch, double, rows.count);
    RT_TRY(rt_arena_status(&scratch));
    RT_TRY(weigh_ranks(&above, &area->all, context, rows));
    size_t count = 0;
    for (size_t end = rows.count; end > 0;) {
        rt_class_weights tied = {0};
        for (const int64_t key = rows.list.keys[end - 1]; end && rows.list.keys[end - 1] == key;
             end--)
            tied = rt_add_class_weights(tied, rt_run_of_row(key, rows.list.weights[end - 1]).all);
        if (tied.positive)
            terms[count++] = (double)tied.positive * precision(above, tied);
        above = rt_add_class_weights(above, tied);
    }
    rs_exact sum = {0};
    rt_exact_add(&sum, context, terms, count);
    RT_TRY(rt_all_add(context, &sum, sizeof sum));
    area->area = rs_exact_value(&sum, RS_DOUBLE, RS_NEAREST) / (double)area->all.positive;
    return RT_OK;
}

static rt_status area_of_steps(rt_class_area *area, const rt_context *context, rt_scored_rows rows)
{
    return integrate(area, context, rows, precision_after);
}

static rt_status area_of_curve(rt_class_area *area, const rt_context *context, rt_scored_rows rows)
{
    return integrate(area, context, rows, precision_along);
}

rt_status rt_measure_precision(double *value, const rt_context *context, const rt_model *model,
                               const rt_dataset *data, rt_metric_kind kind)
{
    RT_SCOPED rt_arena scratch = {0};
    rt_class_area *areas = RT_NEW(&scratch, rt_class_area, model->outputs);
    RT_TRY(rt_arena_status(&scratch));
    RT_TRY(rt_find_areas(areas, context, data, model->outputs,
                         kind == RT_METRIC_AUCPR ? area_of_curve : area_of_steps));
    *value = rt_mean_area(areas, model->outputs);
    return RT_OK;
}
