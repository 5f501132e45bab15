/* Each rank counts the pairs within its range of scores, and then the ranges are joined. */
#include "tree/metrics/auc.h"

#include "runtime/collective/collective.h"
#include "tree/metrics/kernels.h"
#include "tree/metrics/scored_rows.h"

static rt_class_area area_of_run(rt_scored_run run)
{
    const rt_pair_count all_pairs = 2 * (rt_pair_count)run.all.positive * run.all.negative;
    return (rt_class_area){(double)run.pairs / (double)all_pairs, run.all};
}

static rt_status count_pairs(rt_class_area *area, const rt_context *context, rt_scored_rows rows)
{
    RT_SCOPED rt_arena scratch = {0};
    rt_scored_run mine = {0}, all = {0};
    for (size_t i = 0; i < rows.count; i++)
        mine = rt_join_runs(mine, rt_run_of_row(rows.list.keys[i], rows.list.weights[i]));
    void *parts = NULL;
    size_t bytes = 0;
    RT_TRY(rt_all_gather(&parts, &bytes, &scratch, context, &mine, sizeof mine));
    for (size_t r = 0; r < rt_ranks(context); r++)
        all = rt_join_runs(all, ((const rt_scored_run *)parts)[r]);
    *area = area_of_run(all);
    return RT_OK;
}

/* Ranks trade their rows through the host. */
static bool counts_on_device(const rt_context *context)
{
    return rt_on_gpu(context) && rt_ranks(context) == 1;
}

rt_status rt_prepare_for_auc(rt_dataset *data, const rt_context *context, const rt_model *model)
{
    return counts_on_device(context) ? rt_cuda_auc_kernels.keep_scores(data, context, model)
                                     : RT_OK;
}

rt_status rt_measure_auc(double *value, const rt_context *context, const rt_model *model,
                         rt_dataset *data)
{
    RT_SCOPED rt_arena scratch = {0};
    rt_scored_run *runs = RT_NEW(&scratch, rt_scored_run, model->outputs);
    rt_class_area *areas = RT_NEW(&scratch, rt_class_area, model->outputs);
    RT_TRY(rt_arena_status(&scratch));
    RT_TRY(rt_prepare_for_auc(data, context, model));
    RT_TRY(counts_on_device(context)
               ? rt_cuda_auc_kernels.count_pairs(runs, context, data)
               : rt_find_areas(areas, context, data, model->outputs, count_pairs));
    for (size_t k = 0; counts_on_device(context) && k < model->outputs; k++)
        areas[k] = area_of_run(runs[k]);
    *value = rt_mean_area(areas, model->outputs);
    return RT_OK;
}
