/* The operations that give one number. */
#include "reprosum/job/job.h"
#include "reprosum/math/environment.h"

rs_status rs_reduce(double *result, rs_operation operation, rs_array x, const rs_array *y,
                    const rs_options *options)
{
    if (!result)
        return RS_ERROR_ARGUMENT;
    rs_job job;
    RS_TRY(rs_job_for(&job, operation, &x, y, options));
    RS_DEFAULT_ENVIRONMENT();
    RS_TRY(rs_job_prepare(&job));
    *result = rs_result_for(&job, (rs_span){0, job.x.count}, true);
    return RS_OK;
}

rs_status rs_sum(double *result, rs_array x, const rs_options *options)
{
    return rs_reduce(result, RS_SUM, x, NULL, options);
}

rs_status rs_abs_sum(double *result, rs_array x, const rs_options *options)
{
    return rs_reduce(result, RS_ABS_SUM, x, NULL, options);
}

rs_status rs_mean(double *result, rs_array x, const rs_options *options)
{
    return rs_reduce(result, RS_MEAN, x, NULL, options);
}

rs_status rs_norm(double *result, rs_array x, const rs_options *options)
{
    return rs_reduce(result, RS_NORM, x, NULL, options);
}

rs_status rs_dot(double *result, rs_array x, rs_array y, const rs_options *options)
{
    return rs_reduce(result, RS_DOT, x, &y, options);
}

rs_status rs_var(double *result, rs_array x, const rs_options *options)
{
    return rs_reduce(result, RS_VAR, x, NULL, options);
}

rs_status rs_std(double *result, rs_array x, const rs_options *options)
{
    return rs_reduce(result, RS_STD, x, NULL, options);
}

rs_status rs_cov(double *result, rs_array x, rs_array y, const rs_options *options)
{
    return rs_reduce(result, RS_COV, x, &y, options);
}

rs_status rs_corr(double *result, rs_array x, rs_array y, const rs_options *options)
{
    return rs_reduce(result, RS_CORR, x, &y, options);
}

rs_status rs_weighted_mean(double *result, rs_array x, rs_array weights, const rs_options *options)
{
    return rs_reduce(result, RS_WEIGHTED_MEAN, x, &weights, options);
}

rs_status rs_convert(void *out, rs_type type, rs_array x)
{
    RS_TRY(rs_check_array(x));
    if (!rs_type_name(type))
        return RS_ERROR_ARGUMENT;
    RS_TRY(rs_check_output(out, x.count, rs_size_of(type), x));
    RS_DEFAULT_ENVIRONMENT();
    for (size_t i = 0; i < x.count; i++) {
        const double value = rs_element(&x, i);
        rs_store(type, (char *)out + i * rs_size_of(type),
                 isnan(value) ? rs_nan() : rs_narrow(type, value));
    }
    return RS_OK;
}
