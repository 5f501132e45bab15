/* Where the time of a fit goes on the GPU: each kernel, copy and call of the CUDA runtime. */
#include "trace.h"
#include "workloads.h"

static json_t *trace_workload(const workload *w)
{
    const rt_context *gpu = gpu_with(0);
    const rt_table *table = table_of_workload(w);
    const rt_settings *settings = settings_of_workload(w);
    rt_model *model = NULL;
    rt_trainer *trainer = NULL;
    must(rt_train(&model, gpu, table, settings)); /* to load the kernels */
    rt_model_free(model);

    json_t *result = describe_workload(w);
    begin_trace();
    must(rt_model_create(&model, gpu, table, settings));
    must(rt_trainer_create(&trainer, gpu, model, table));
    json_object_set_new(result, "set_up", end_trace(1));
    begin_trace();
    while (!rt_model_finished(model))
        must(rt_trainer_step(trainer));
    json_object_set_new(result, "round", end_trace(rt_model_rounds(model)));
    rt_trainer_free(trainer);
    rt_model_free(model);
    release();
    return result;
}

json_t *time_kernels(void)
{
    json_t *results = json_array();
    for (const workload *w = workloads(); w->name && !asked.small; w++)
        json_array_append_new(results, trace_workload(w));
    return results;
}
