/* The exact method, and its accumulator. */
#include "reprosum/exact/adder.h"
#include "reprosum/job/job.h"

static void begin(void *state, const rs_job *job)
{
    (void)job;
    memset(state, 0, sizeof(rs_exact));
}

static void add_terms(rs_exact *sum, const rs_job *job, rs_span rest, int significand_bits)
{
    RS_BUFFER(double, buffer, RS_BLOCK);
    rs_adder adder;
    rs_adder_begin(&adder, sum, job->kernels, significand_bits);
    const size_t terms = rest.count;
    unsigned kinds = 0;
    while (rest.count) {
        const rs_span block = rs_next_block(&rest, job, rs_reads_in_place(job) ? RS_RUN : RS_BLOCK);
        const double *x = rs_read_terms(buffer, job, block);
        const bool finite = rs_adder_add(&adder, x, block.count);
        if (!finite || !(kinds & RS_SAW_NOT_MINUS_ZERO) || !(kinds & RS_SAW_NOT_PLUS_ZERO))
            kinds |= rs_kinds_in(x, block.count, finite);
    }
    rs_adder_end(&adder);
    rs_exact_note(sum, (int64_t)terms, kinds);
}

/* In integers, so for any factors. Returns the products' kinds. */
static unsigned deposit_products(rs_exact *sum, const double *x, const double *y, size_t count)
{
    unsigned kinds = 0;
    for (size_t i = 0; i < count; i++) {
        if (x[i] == 0 || y[i] == 0 || !isfinite(x[i]) || !isfinite(y[i])) {
            kinds |= rs_kinds_of(x[i] * y[i]);
            continue;
        }
        const rs_unpacked a = rs_unpack(x[i]), b = rs_unpack(y[i]);
        rs_deposit_wide(sum, (rs_int128)a.significand * b.significand, a.exponent + b.exponent);
        kinds |= RS_SAW_NOT_ZERO;
    }
    return kinds;
}

static void add_products(rs_exact *sum, const rs_job *job, rs_span rest)
{
    enum { BLOCK = RS_BLOCK / 2 }; /* so that factors and products fit L1 together */
    RS_BUFFER(double, buffers, 4 * BLOCK);
    double *high = buffers, *low = high + BLOCK;
    rs_adder highs, lows;
    rs_adder_begin(&highs, sum, job->kernels, DBL_MANT_DIG);
    rs_adder_begin(&lows, sum, job->kernels, DBL_MANT_DIG);
    while (rest.count) {
        const rs_span block = rs_next_block(&rest, job, BLOCK);
        const double *x = rs_read_elements(low + BLOCK, job, &job->x, block);
        const double *y = rs_read_elements(low + 2 * BLOCK, job, &job->y, block);
        unsigned kinds = 0;
        if (job->kernels->multiply_exactly(high, low, x, y, block.count)) {
            rs_adder_add(&highs, high, block.count);
            rs_adder_add(&lows, low, block.count);
            kinds = rs_kinds_in(high, block.count, true);
        } else {
            kinds = deposit_products(sum, x, y, block.count);
        }
        rs_exact_note(sum, (int64_t)block.count, kinds);
    }
    rs_adder_end(&highs);
    rs_adder_end(&lows);
}

static void add(void *state, const rs_job *job, rs_span span)
{
    if (job->form != RS_PRODUCTS) {
        add_terms(state, job, span, rs_significand_bits(job->x.type));
    } else if (job->x.type == RS_FLOAT && job->y.type == RS_FLOAT) {
        rs_job in_doubles = *job; /* which hold any product of floats */
        in_doubles.precision = RS_DOUBLE;
        add_terms(state, &in_doubles, span, 2 * FLT_MANT_DIG);
    } else {
        add_products(state, job, span);
    }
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

const rs_summer rs_exact_summer = {sizeof(rs_exact), begin, add,   merge, rs_result_of_total,
                                   rs_scan_by_total, total, intake};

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
    if ((unsigned)type > RS_FLOAT || (unsigned)rounding > RS_TOWARD_ZERO)
        return rs_from_bits(RS_NAN_BITS);
    return rs_exact_value_rule(sum, type, rounding);
}
