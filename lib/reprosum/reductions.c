/* The operations that give one number. */
#include "reprosum/job/job.h"
#include "reprosum/math/environment.h"

static rs_status reduce(double *result, rs_form form, rs_finish finish, const rs_array *x,
                        const rs_array *y, const rs_options *options)
{
    if (!result)
        return RS_ERROR_ARGUMENT;
    rs_job job;
    RS_TRY(rs_job_init(&job, x, y, options));
    job.form = form;
    job.finish = finish;
    RS_DEFAULT_ENVIRONMENT();
    RS_TRY(rs_job_prepare(&job));
    *result = rs_result_for(&job, (rs_span){0, x->count}, true);
    return RS_OK;
}

rs_status rs_sum(double *result, rs_array x, const rs_options *options)
{
    return reduce(result, RS_VALUES, RS_TOTAL, &x, NULL, options);
}

rs_status rs_abs_sum(double *result, rs_array x, const rs_options *options)
{
    return reduce(result, RS_MAGNITUDES, RS_TOTAL, &x, NULL, options);
}

rs_status rs_mean(double *result, rs_array x, const rs_options *options)
{
    return reduce(result, RS_VALUES, RS_AVERAGE, &x, NULL, options);
}

rs_status rs_norm(double *result, rs_array x, const rs_options *options)
{
    return reduce(result, RS_PRODUCTS, RS_ROOT, &x, &x, options);
}

rs_status rs_dot(double *result, rs_array x, rs_array y, const rs_options *options)
{
    return reduce(result, RS_PRODUCTS, RS_TOTAL, &x, &y, options);
}
