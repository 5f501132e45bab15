/* `sum --device cuda`: the terms are sent, and the results fetched. */
#include "sum/sum.h"

#include <reprosum_cuda.h>
#include <reprotree/frontend/gpu_arrays.h>

#ifndef RT_WITH_CUDA /* then no context has a GPU, and these are never called */
#pragma weak rs_cuda_create
#pragma weak rs_cuda_free
#pragma weak rs_cuda_error_text
#pragma weak rs_cuda_sum
#pragma weak rs_cuda_abs_sum
#pragma weak rs_cuda_mean
#pragma weak rs_cuda_scan
#endif

static rt_status send_terms(rs_array *x, rt_arena *arena, const problem *p)
{
    void *packed = rt_arena_array(arena, x->count, rs_size_of(x->type));
    RT_TRY(rt_arena_status(arena));
    RT_TRY(adopt_status(rs_convert(packed, x->type, *x), p));
    *x = rs_array_of(x->type, packed, x->count);
    return rt_move_to_device(&x->data, arena, p->context, x->count * (size_t)x->stride);
}

static rs_status operate_there(double *results, const problem *p, rs_array x,
                               const rs_options *options)
{
    const rs_cuda_options geometry = {
        .size = sizeof geometry, .block_threads = rt_context_execution(p->context)->block_threads};
    const sum_request *s = &p->request->sum;
    rs_cuda *gpu = NULL;
    rs_status status = rs_cuda_create(&gpu, &geometry);
    if (status == RS_OK)
        status = s->scans                     ? rs_cuda_scan(results, gpu, x, options)
                 : s->operation == RS_MEAN    ? rs_cuda_mean(results, gpu, x, options)
                 : s->operation == RS_ABS_SUM ? rs_cuda_abs_sum(results, gpu, x, options)
                                              : rs_cuda_sum(results, gpu, x, options);
    rs_cuda_free(gpu);
    return status;
}

rt_status operate_on_gpu(double *results, const problem *p, const rs_options *options)
{
    RT_SCOPED rt_arena scratch = {0};
    const bool scan = p->request->sum.scans;
    rs_array x = p->x;
    double *sums = results;
    RT_TRY(send_terms(&x, &scratch, p));
    if (scan)
        RT_TRY(RT_NEW_ON_DEVICE(sums, &scratch, p->context, x.count));
    const rs_status status = operate_there(sums, p, x, options);
    if (status == RS_ERROR_DEVICE || status == RS_ERROR_MEMORY)
        return RT_FAIL(status == RS_ERROR_DEVICE ? RT_ERROR_DEVICE : RT_ERROR_MEMORY, "%s",
                       rs_cuda_error_text());
    RT_TRY(adopt_status(status, p));
    return scan ? rt_fetch(results, p->context, sums, x.count * sizeof *sums) : RT_OK;
}
