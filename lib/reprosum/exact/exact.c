/* The exact method, and its accumulator. */
#include "reprosum/exact/adder.h"
#include "reprosum/job/job.h"

static void begin(void *state, const rs_job *job)
{
    (void)job;
    memset(state, 0, sizeof(rs_exact));
}

static void add_terms(rs_exact *sum, const rs_job *job, rs_span rest)
{
    RS_BUFFER(double, buffer, RS_BLOCK);
    rs_adder adder;
    rs_adder_begin(&adder, sum, job->kernels, rs_significand_bits(job->x.type));
    while (rest.count) {
        const rs_span block = rs_next_block(&rest, job, rs_reads_in_place(job) ? RS_RUN : RS_BLOCK);
        rs_adder_take(&adder, rs_read_terms(buffer, job, block), block.count);
    }
    rs_adder_end(&adder);
}

static void add_products(rs_exact *sum, const rs_job *job, rs_span rest)
{
    RS_BUFFER(double, x, RS_PRODUCT_BLOCK);
    RS_BUFFER(double, y, RS_PRODUCT_BLOCK);
    rs_multiplier multiplier;
    rs_multiplier_begin(&multiplier, sum, job->kernels,
                        rs_significand_bits(job->x.type) + rs_significand_bits(job->y.type));
    while (rest.count) {
        const rs_span block = rs_next_block(&rest, job, RS_PRODUCT_BLOCK);
        rs_multiplier_take(&multiplier, rs_read_elements(x, job, &job->x, block),
                           rs_read_elements(y, job, &job->y, block), block.count);
    }
    rs_multiplier_end(&multiplier);
}

static void add(void *state, const rs_job *job, rs_span span)
{
    (job->form == RS_PRODUCTS ? add_products : add_terms)(state, job, span);
}

static void merge(void *state, const void *later, const rs_job *job)
{
    (void)job;
    rs_exact_merge(state, later);
}

static rs_intake intake(const void *state, const rs_job *job)
{
    (void)state, (void)job;
    return (rs_intake){.limit = INFINITY};
}

static const rs_exact *total(rs_exact *scratch, const void *state)
{
    (void)scratch;
    return state;
}

const rs_summer rs_exact_summer = {sizeof(rs_exact), begin, add,    merge,     rs_result_of_total,
                                   rs_scan_by_total, total, intake, rs_sum_few};

rs_status rs_exact_add(rs_exact *sum, rs_array x, const rs_options *options)
{
    rs_job job;
    RS_TRY(rs_job_init(&job, &x, NULL, options));
    rs_accumulate(sum, &rs_exact_summer, &job);
    return RS_OK;
}

rs_status rs_exact_add_products(rs_exact *sum, rs_array x, rs_array y, const rs_options *options)
{
    rs_job job;
    RS_TRY(rs_job_init(&job, &x, &y, options));
    rs_accumulate(sum, &rs_exact_summer, &job);
    return RS_OK;
}

void rs_exact_merge(rs_exact *sum, const rs_exact *other)
{
    rs_exact_merge_rule(sum, other);
}

double rs_exact_value(const rs_exact *sum, rs_type type, rs_rounding rounding)
{
    if (!rs_type_name(type) || (unsigned)rounding > RS_TOWARD_ZERO)
        return rs_nan();
    return rs_exact_value_rule(sum, type, rounding);
}
