/* Rounding terms to a given grid: on the fly, as the grid methods do, or ahead of time. */
#include "reprosum/job/job.h"
#include "reprosum/math/environment.h"
#include "reprosum/methods/gridded_rule.h"

enum { OFF_GRID = 1 << RS_TERM_KINDS }; /* in `seen`, but never in a state that a caller holds */
enum { BLOCK = RS_BLOCK / 2 };

static void add_steps(rs_gridded *sum, rs_step_totals more)
{
    const rs_int128 limit = (rs_int128)1 << sum->grid.bits;
    if (sum->positive + more.positive > limit || sum->negative + more.negative > limit) {
        sum->seen |= OFF_GRID;
        return;
    }
    sum->positive += (int64_t)more.positive;
    sum->negative += (int64_t)more.negative;
}

static void begin(void *state, const rs_job *job)
{
    *(rs_gridded *)state = (rs_gridded){.grid = job->grid};
}

static void add(void *state, const rs_job *job, rs_span rest)
{
    rs_gridded *sum = state;
    const bool classic = job->options.method == RS_GRID_CLASSIC;
    RS_BUFFER(double, buffer, BLOCK);
    RS_BUFFER(int64_t, steps, BLOCK);
    while (rest.count) {
        const rs_span block = rs_next_block(&rest, job, BLOCK);
        const double *x = rs_read_terms(buffer, job, block);
        const bool fits = job->kernels->count_steps(steps, x, block.count, sum->grid, classic);
        for (size_t i = 0; !fits && i < block.count; i++)
            if (isfinite(x[i]) &&
                !job->kernels->count_steps(steps + i, x + i, 1, sum->grid, classic))
                sum->seen |= OFF_GRID;
        add_steps(sum, job->kernels->total_steps(steps, block.count));
        sum->terms += (int64_t)block.count;
        sum->seen |= rs_kinds_in(x, block.count, fits);
    }
}

static void merge(void *state, const void *later, const rs_job *job)
{
    (void)job;
    rs_gridded *sum = state;
    const rs_gridded other = *(const rs_gridded *)later;
    add_steps(sum, (rs_step_totals){other.positive, other.negative});
    sum->terms += other.terms;
    sum->seen |= other.seen;
}

static const rs_exact *total(rs_exact *scratch, const void *state)
{
    return rs_gridded_total(scratch, state);
}

static rs_intake intake(const void *state, const rs_job *job)
{
    (void)state;
    return rs_gridded_intake(job->grid, job->options.method == RS_GRID_CLASSIC);
}

const rs_summer rs_gridded_summer = {sizeof(rs_gridded), begin, add,    merge, rs_result_of_total,
                                     rs_scan_by_total,   total, intake, NULL};

/* ---- The accumulator ---- */

/* With at least a step of room for each term, no bound on doubles needs a step above 2^1024. */
static rs_status check_grid(rs_grid grid)
{
    if (!rs_has_grid_bits(grid.bits))
        return RS_ERROR_BITS;
    return grid.exponent < RS_LEAST_EXPONENT || grid.exponent > DBL_MAX_EXP ? RS_ERROR_ARGUMENT
                                                                            : RS_OK;
}

static rs_status commit(rs_gridded *sum, rs_gridded changed)
{
    if (changed.seen & OFF_GRID)
        return RS_ERROR_OFF_GRID;
    *sum = changed;
    return RS_OK;
}

rs_status rs_gridded_init(rs_gridded *sum, rs_grid grid)
{
    RS_TRY(check_grid(grid));
    *sum = (rs_gridded){.grid = grid};
    return RS_OK;
}

static rs_status accumulate(rs_gridded *sum, rs_job *job, rs_array x, const rs_options *options)
{
    RS_TRY(rs_job_init(job, &x, NULL, options));
    RS_TRY(check_grid(sum->grid));
    rs_gridded changed = *sum;
    job->grid = sum->grid;
    rs_accumulate(&changed, &rs_gridded_summer, job);
    return commit(sum, changed);
}

rs_status rs_gridded_add(rs_gridded *sum, rs_array x, const rs_options *options)
{
    rs_job job;
    return accumulate(sum, &job, x, options);
}

rs_status rs_gridded_merge(rs_gridded *sum, const rs_gridded *other)
{
    if (sum->grid.exponent != other->grid.exponent || sum->grid.bits != other->grid.bits)
        return RS_ERROR_MISMATCH;
    RS_TRY(check_grid(sum->grid));
    rs_gridded changed = *sum;
    merge(&changed, other, NULL);
    return commit(sum, changed);
}

double rs_gridded_value(const rs_gridded *sum, rs_type type)
{
    rs_exact scratch;
    return rs_exact_value(total(&scratch, sum), type, RS_NEAREST);
}

/* ---- Ahead of time ---- */

static void write_values(void *values, rs_type type, const int64_t *steps, rs_span block,
                         rs_grid grid)
{
    for (size_t i = 0; i < block.count; i++)
        rs_store(type, (char *)values + (block.first + i) * rs_size_of(type),
                 rs_value_of_steps((double)steps[i], grid));
}

/* A first pass proves that the terms fit, so that a failure writes nothing. */
static rs_status round_ahead(void *out, bool as_values, rs_grid grid, rs_array x,
                             const rs_options *options)
{
    const size_t size = as_values ? rs_size_of(x.type) : sizeof(int64_t);
    const bool in_place = as_values && out == x.data && (rs_is_packed(&x) || x.count == 1);
    if (!in_place)
        RS_TRY(rs_check_output(out, x.count, size, x));
    rs_job job;
    rs_gridded sum = {.grid = grid};
    RS_TRY(accumulate(&sum, &job, x, options));
    if (sum.seen & RS_SAW_NOT_FINITE)
        return RS_ERROR_NOT_FINITE;

#pragma omp parallel for schedule(static) num_threads(rs_threads_for(&job, x.count))
    for (size_t first = 0; first < x.count; first += BLOCK) {
        RS_DEFAULT_ENVIRONMENT();
        const rs_span block = {first, x.count - first < BLOCK ? x.count - first : BLOCK};
        RS_BUFFER(double, buffer, BLOCK);
        RS_BUFFER(int64_t, steps, BLOCK);
        job.kernels->count_steps(as_values ? steps : (int64_t *)out + first,
                                 rs_read_terms(buffer, &job, block), block.count, grid, false);
        if (as_values)
            write_values(out, x.type, steps, block, grid);
    }
    return RS_OK;
}

rs_status rs_grid_count(int64_t *steps, rs_grid grid, rs_array x, const rs_options *options)
{
    return round_ahead(steps, false, grid, x, options);
}

rs_status rs_grid_round(void *values, rs_grid grid, rs_array x, const rs_options *options)
{
    RS_TRY(check_grid(grid));
    RS_TRY(rs_check_array(x));
    if (grid.bits > rs_significand_bits(x.type) ||
        grid.exponent + grid.bits >= rs_format_of(x.type).limit)
        return RS_ERROR_BITS;
    return round_ahead(values, true, grid, x, options);
}
