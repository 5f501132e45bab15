/* Bounds on terms, and the grids that follow from them. */
#include "reprosum/exact/adder.h"
#include "reprosum/job/job.h"
#include "reprosum/math/environment.h"

/* ---- The sums of each sign ---- */

static void begin_bound(void *state, const rs_job *job)
{
    (void)job;
    memset(state, 0, sizeof(rs_bound));
}

static void add_side(rs_adder *adder, const double *magnitudes, size_t count, size_t terms)
{
    if (terms) {
        rs_adder_add(adder, magnitudes, count);
        rs_exact_note(adder->sum, (int64_t)terms, RS_SAW_NOT_MINUS_ZERO);
    }
}

/* The digits take every finite term, even among others that are not. */
static void add_to_bound(void *state, const rs_job *job, rs_span rest)
{
    enum { BLOCK = RS_BLOCK / 2 };
    rs_bound *bound = state;
    RS_BUFFER(double, buffers, 3 * BLOCK);
    double *positive = buffers + BLOCK, *negative = positive + BLOCK;
    rs_adder positives, negatives;
    rs_adder_begin(&positives, &bound->positive, job->kernels, rs_significand_bits(job->precision));
    rs_adder_begin(&negatives, &bound->negative, job->kernels, rs_significand_bits(job->precision));
    while (rest.count) {
        const rs_span block = rs_next_block(&rest, job, BLOCK);
        const double *x = rs_read_terms(buffers, job, block);
        bool finite = true;
        const size_t below = job->kernels->part_signs(positive, negative, &finite, x, block.count);
        add_side(&positives, positive, block.count, block.count - below);
        add_side(&negatives, negative, block.count, below);
        for (size_t i = 0; !finite && i < block.count; i++)
            if (!isfinite(x[i]))
                rs_exact_note(x[i] < 0 ? &bound->negative : &bound->positive, 0,
                              rs_kinds_of(fabs(x[i])) & RS_SAW_NOT_FINITE);
    }
    rs_adder_end(&positives);
    rs_adder_end(&negatives);
}

void rs_bound_merge(rs_bound *bound, const rs_bound *other)
{
    rs_exact_merge(&bound->positive, &other->positive);
    rs_exact_merge(&bound->negative, &other->negative);
}

static void merge_bounds(void *state, const void *later, const rs_job *job)
{
    (void)job;
    rs_bound_merge(state, later);
}

const rs_summer rs_bound_summer = {sizeof(rs_bound), .begin = begin_bound, .add = add_to_bound,
                                   .merge = merge_bounds};

rs_status rs_bound_add(rs_bound *bound, rs_array x, const rs_options *options)
{
    rs_job job;
    RS_TRY(rs_job_init(&job, &x, NULL, options));
    rs_accumulate(bound, &rs_bound_summer, &job);
    return RS_OK;
}

/* ---- The largest term ---- */

static void begin_largest(void *state, const rs_job *job)
{
    (void)job;
    *(double *)state = 0;
}

static void keep_larger(void *state, const void *other, const rs_job *job)
{
    (void)job;
    *(double *)state = fmax(*(double *)state, *(const double *)other);
}

static void find_largest(void *state, const rs_job *job, rs_span rest)
{
    RS_BUFFER(double, buffer, RS_BLOCK);
    while (rest.count) {
        const rs_span block = rs_next_block(&rest, job, RS_BLOCK);
        const double largest =
            job->kernels->largest_finite(rs_read_terms(buffer, job, block), block.count);
        keep_larger(state, &largest, job);
    }
}

double rs_largest_finite_term(const rs_job *job)
{
    static const rs_summer summer = {sizeof(double), .begin = begin_largest, .add = find_largest,
                                     .merge = keep_larger};
    double largest = 0;
    rs_add_in_parts(&largest, NULL, &summer, job, (rs_span){0, job->x.count});
    rs_merge_with_partners(&largest, &summer, job);
    return largest;
}

/* ---- Grids ---- */

/* The least e >= -1074 with magnitude <= capacity * 2^e. */
static int least_exponent(const rs_exact *magnitude, uint64_t capacity)
{
    const rs_leading need = rs_exact_leading(magnitude);
    const rs_leading room = rs_leading_normalised((rs_leading){.bits = capacity});
    const bool exceeds = need.bits > room.bits || (need.bits == room.bits && need.inexact);
    const int exponent = need.exponent - room.exponent + exceeds;
    return need.bits && exponent > RS_LEAST_EXPONENT ? exponent : RS_LEAST_EXPONENT;
}

static bool suits(int bits, uint64_t terms)
{
    return rs_has_grid_bits(bits) && terms <= UINT64_C(1) << (bits - 1);
}

/* Rounding moves a term by at most a step, so one is set aside for each. */
static rs_grid finest_grid(const rs_bound *bound, uint64_t terms, int bits)
{
    const uint64_t capacity = (UINT64_C(1) << bits) - terms;
    const int positive = least_exponent(&bound->positive, capacity);
    const int negative = least_exponent(&bound->negative, capacity);
    return (rs_grid){.exponent = positive > negative ? positive : negative, .bits = bits};
}

rs_status rs_grid_choose(rs_grid *grid, const rs_bound *bound, int bits)
{
    const uint64_t terms = (uint64_t)(bound->positive.terms + bound->negative.terms);
    if (!suits(bits, terms))
        return RS_ERROR_BITS;
    if ((rs_exact_kinds(&bound->positive) | rs_exact_kinds(&bound->negative)) & RS_SAW_NOT_FINITE)
        return RS_ERROR_NOT_FINITE;
    *grid = finest_grid(bound, terms, bits);
    return RS_OK;
}

rs_status rs_check_grid_bits(const rs_job *job)
{
    return suits(job->options.grid_bits, rs_all_terms(job)) ? RS_OK : RS_ERROR_BITS;
}

rs_grid rs_grid_after_pass(const rs_job *job, rs_bound bound, double largest)
{
    const size_t terms = rs_all_terms(job);
    const rs_unpacked term = rs_unpack(largest);
    if (job->options.bound == RS_BOUND_LARGEST)
        rs_deposit_wide(&bound.positive, (rs_int128)term.significand * terms, term.exponent);
    if (job->options.bound == RS_BOUND_ABSOLUTE)
        rs_exact_merge(&bound.positive, &bound.negative);
    return finest_grid(&bound, terms, job->options.grid_bits);
}

rs_status rs_grid_for_job(rs_grid *grid, const rs_job *job)
{
    RS_TRY(rs_check_grid_bits(job));
    rs_bound bound = {0};
    double largest = 0;
    if (job->options.bound == RS_BOUND_LARGEST) {
        largest = rs_largest_finite_term(job);
    } else {
        rs_add_in_parts(&bound, NULL, &rs_bound_summer, job, (rs_span){0, job->x.count});
        rs_merge_with_partners(&bound, &rs_bound_summer, job);
    }
    *grid = rs_grid_after_pass(job, bound, largest);
    return RS_OK;
}

rs_status rs_grid_for(rs_grid *grid, rs_array x, const rs_options *options)
{
    rs_job job;
    RS_TRY(rs_job_init(&job, &x, NULL, options));
    RS_DEFAULT_ENVIRONMENT();
    return rs_grid_for_job(grid, &job);
}
