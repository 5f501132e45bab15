#include "reprosum/job/job.h"

static const rs_summer *summer_for(rs_method method)
{
    return method == RS_EXACT                  ? &rs_exact_summer
           : method == RS_BINNED               ? &rs_binned_summer
           : rs_method_is_reproducible(method) ? &rs_gridded_summer
                                               : &rs_control_summer;
}

rs_status rs_job_init(rs_job *job, const rs_array *x, const rs_array *y, const rs_options *options)
{
    RS_TRY(rs_check_array(*x));
    if (y)
        RS_TRY(rs_check_array(*y));
    if (y && y->count != x->count)
        return RS_ERROR_LENGTH;
    const rs_type type = y && y->type != x->type ? RS_DOUBLE : x->type;
    RS_TRY(rs_resolve_options(&job->options, options, type));
    job->kernels = rs_kernels_for(job->options.isa);
    job->summer = summer_for(job->options.method);
    job->x = *x;
    job->y = y ? *y : *x;
    job->form = y ? RS_PRODUCTS : RS_VALUES;
    job->finish = RS_TOTAL;
    job->precision = rs_precision_of(type, &job->options);
    job->scaling = 0;
    job->grid = (rs_grid){0};
    job->partners = NULL;
    return RS_OK;
}

rs_status rs_job_prepare(rs_job *job)
{
    if (job->finish == RS_ROOT && job->options.method != RS_EXACT) {
        rs_job elements = *job;
        elements.form = RS_VALUES;
        const double largest = rs_largest_finite_term(&elements);
        job->scaling = largest > 0 ? ilogb(largest) : 0;
    }
    return job->summer == &rs_gridded_summer ? rs_grid_for_job(&job->grid, job) : RS_OK;
}

const double *rs_read_elements(double *buffer, const rs_job *job, const rs_array *x, rs_span span)
{
    if (rs_is_packed(x) && x->type == RS_DOUBLE)
        return (const double *)x->data + span.first;
    if (rs_is_packed(x)) {
        job->kernels->widen(buffer, (const float *)x->data + span.first, span.count);
        return buffer;
    }
    const rs_array array = *x; /* so that writing a term cannot change it */
    for (size_t i = 0; i < span.count; i++)
        buffer[i] = rs_element(&array, span.first + i);
    return buffer;
}

const double *rs_read_terms(double *buffer, const rs_job *job, rs_span span)
{
    const double *x = rs_read_elements(buffer, job, &job->x, span);
    if (job->form == RS_VALUES)
        return x;
    if (job->form == RS_MAGNITUDES) {
        job->kernels->take_magnitudes(buffer, x, span.count);
    } else {
        RS_BUFFER(double, factors, RS_BLOCK);
        job->kernels->multiply(buffer, x, rs_read_elements(factors, job, &job->y, span), span.count,
                               rs_scale_of((rs_grid){.exponent = job->scaling}), job->precision);
    }
    return buffer;
}

rs_span rs_next_block(rs_span *rest, const rs_job *job, size_t most)
{
    rs_span block = *rest;
    if (block.count > most) {
        const size_t size = rs_size_of(job->x.type);
        block.count = most - ((uintptr_t)job->x.data + block.first * size) % 64 / size;
    }
    rest->first += block.count;
    rest->count -= block.count;
    return block;
}
