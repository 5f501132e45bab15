#include "reprosum/job/job.h"

static const rs_summer *summer_for(rs_method method)
{
    return method == RS_EXACT                  ? &rs_exact_summer
           : method == RS_BINNED               ? &rs_binned_summer
           : rs_method_is_reproducible(method) ? &rs_gridded_summer
                                               : &rs_control_summer;
}

static rs_array first_parts(rs_array x, int parts)
{
    if (parts == 1)
        return x;
    return (rs_array){x.data, x.count / (size_t)parts, x.stride * parts, x.type};
}

rs_status rs_job_for(rs_job *job, rs_operation operation, const rs_array *x, const rs_array *y,
                     const rs_options *options)
{
    y = rs_takes_pairs(operation) ? y : x;
    if (!y || !rs_operation_name(operation))
        return RS_ERROR_ARGUMENT;
    RS_TRY(rs_check_array(*x));
    RS_TRY(rs_check_array(*y));
    const rs_type type = rs_common_type(x->type, y->type);
    const rs_options *o = &job->options;
    RS_TRY(rs_resolve_options(&job->options, options, type));
    if (y->count != x->count || (o->parts > 1 && x->count % (size_t)o->parts))
        return RS_ERROR_LENGTH;
    const bool needs_moments = operation > RS_DOT || o->skip_nan || o->parts > 1;
    if (needs_moments && o->method != RS_EXACT)
        return RS_ERROR_UNSUPPORTED;
    job->kernels = rs_kernels_for(o->isa);
    job->summer = needs_moments ? &rs_moments_summer : summer_for(o->method);
    job->operation = operation;
    job->x = first_parts(*x, o->parts);
    job->y = first_parts(*y, o->parts);
    job->form = operation == RS_NORM || operation == RS_DOT ? RS_PRODUCTS
                : operation == RS_ABS_SUM                   ? RS_MAGNITUDES
                                                            : RS_VALUES;
    job->finish = operation == RS_MEAN ? RS_AVERAGE : operation == RS_NORM ? RS_ROOT : RS_TOTAL;
    job->precision = rs_precision_of(type, o);
    job->scaling = 0;
    job->grid = (rs_grid){0};
    job->partners = NULL;
    return RS_OK;
}

rs_status rs_job_init(rs_job *job, const rs_array *x, const rs_array *y, const rs_options *options)
{
    RS_TRY(rs_job_for(job, y ? RS_DOT : RS_SUM, x, y, options));
    return job->summer == &rs_moments_summer ? RS_ERROR_UNSUPPORTED : RS_OK;
}

rs_status rs_check_results(const double *results, size_t count, const rs_job *job)
{
    const int parts = job->options.parts;
    const rs_array both[] = {job->x, job->y};
    for (const rs_array *x = both; x < both + 2; x++)
        RS_TRY(rs_check_output(
            results, count, sizeof *results,
            (rs_array){x->data, x->count * (size_t)parts, x->stride / parts, x->type}));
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
        job->kernels->widen(buffer, (const char *)x->data + span.first * rs_size_of(x->type),
                            x->type, span.count);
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
