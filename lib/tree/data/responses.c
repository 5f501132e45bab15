/* From a dataset's margins to its predictions. */
#include "runtime/device/isa.h"
#include "tree/data/dataset.h"

typedef struct output_job {
    double *predictions;
    const rt_dataset *data;
    rt_link link;
    size_t outputs, response_count;
    double *responses; /* a block's worth for each thread */
} output_job;

RT_INLINE void write_block(void *job_, size_t item, size_t thread)
{
    const output_job *job = job_;
    const size_t rows = job->data->table.rows, outputs = job->outputs;
    const rt_range block = rt_block_of(rows, RT_BLOCK_ROWS, item);
    const double *values = job->data->margins.host + block.first;
    size_t stride = rows;
    if (job->link != RT_LINK_IDENTITY) {
        double *responses = job->responses + thread * job->response_count * RT_BLOCK_ROWS;
        rt_respond(responses, job->link, values, rows, outputs, block.count, false);
        values = responses + (job->response_count - outputs) * RT_BLOCK_ROWS;
        stride = RT_BLOCK_ROWS;
    }
    for (size_t k = 0; k < outputs; k++)
        for (size_t i = 0; i < block.count; i++)
            job->predictions[(block.first + i) * outputs + k] = values[k * stride + i];
}
RT_TASK_PER_ISA(write_block);

rt_status rt_responses_by_row(double *predictions, const rt_context *context,
                              const rt_dataset *data, size_t outputs, rt_link link)
{
    RT_SCOPED rt_arena scratch = {0};
    const size_t responses = rt_response_count(link, outputs);
    output_job job = {
        predictions, data,
        link,        outputs,
        responses,   RT_NEW(&scratch, double, rt_threads(context) * responses * RT_BLOCK_ROWS)};
    RT_TRY(rt_arena_status(&scratch));
    rt_parallel_for(context, rt_ceil_div(data->table.rows, RT_BLOCK_ROWS),
                    write_block_for[context->execution.isa], &job);
    return RT_OK;
}
