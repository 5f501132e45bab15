/* The binned method, and its accumulator. */
#include "reprosum/binned.h"

#include "reprosum/job.h"

static int step_of(int bin)
{
    return RS_LEAST_EXPONENT + RS_BIN_BITS * bin;
}

/* The least bin whose slices, of up to 2^39 steps, can take a term with this biased exponent. */
static int bin_for(int exponent)
{
    return (exponent - 1022 - RS_LEAST_EXPONENT) / RS_BIN_BITS;
}

static void add_to_bin(rs_binned *sum, int fold, rs_int128 steps)
{
    const rs_uint128 total = (rs_uint128)rs_bin_total(sum, fold) + (rs_uint128)steps;
    sum->totals[fold][0] = (uint64_t)total;
    sum->totals[fold][1] = (uint64_t)(total >> 64);
}

/* Drops bins from the bottom, and adds empty ones on top. */
static void raise_to(rs_binned *sum, int top_bin)
{
    for (; sum->top_bin < top_bin; sum->top_bin++) {
        memmove(sum->totals + 1, sum->totals, (size_t)(sum->folds - 1) * sizeof *sum->totals);
        memset(sum->totals, 0, sizeof *sum->totals);
    }
}

/* Fails if a term is above the top bin, or is not finite. */
static bool try_block(rs_binned *sum, const rs_kernels *kernels, double *buffer, const double *x,
                      size_t count)
{
    rs_slicing slicing = {step_of(sum->top_bin), RS_BIN_BITS, sum->folds};
    if (slicing.step > RS_HIGHEST_STEP) { /* a term that now underflows is far below every bin */
        for (size_t i = 0; i < count; i++)
            buffer[i] = x[i] * rs_power_of_two(-RS_BIN_BITS);
        x = buffer;
        slicing.step -= RS_BIN_BITS;
    }
    rs_int128 totals[RS_MAX_FOLDS];
    if (!kernels->slice(totals, x, count, slicing))
        return false;
    for (int fold = 0; fold < sum->folds; fold++)
        add_to_bin(sum, fold, totals[fold]);
    return true;
}

static void add(void *state, const rs_job *job, rs_span rest)
{
    rs_binned *sum = state;
    RS_BUFFER(double, buffer, RS_BLOCK);
    RS_BUFFER(double, scaled, RS_BLOCK);
    while (rest.count) {
        const rs_span block = rs_next_block(&rest, job, RS_BLOCK);
        const double *x = rs_read_terms(buffer, job, block);
        /* An accumulator starts at the lowest bins, which are not worth a try. */
        bool finite =
            sum->top_bin >= sum->folds && try_block(sum, job->kernels, scaled, x, block.count);
        if (!finite) {
            raise_to(sum, bin_for(job->kernels->survey(x, block.count).most));
            finite = try_block(sum, job->kernels, scaled, x, block.count);
        }
        sum->terms += (int64_t)block.count;
        sum->seen |= rs_kinds_in(x, block.count, finite);
    }
}

static rs_binned empty(int folds)
{
    return (rs_binned){.folds = folds, .top_bin = folds - 1};
}

static void begin(void *state, const rs_job *job)
{
    *(rs_binned *)state = empty(job->options.folds);
}

static void merge(void *state, const void *later, const rs_job *job)
{
    (void)job;
    rs_binned *sum = state, other = *(const rs_binned *)later;
    raise_to(sum, other.top_bin);
    raise_to(&other, sum->top_bin);
    for (int fold = 0; fold < sum->folds; fold++)
        add_to_bin(sum, fold, rs_bin_total(&other, fold));
    sum->terms += other.terms;
    sum->seen |= other.seen;
}

static const rs_exact *total(rs_exact *scratch, const void *state)
{
    const rs_binned *sum = state;
    *scratch = (rs_exact){0};
    for (int fold = 0; fold < sum->folds; fold++)
        rs_deposit_wide(scratch, rs_bin_total(sum, fold), step_of(sum->top_bin - fold));
    rs_exact_note(scratch, sum->terms, (unsigned)sum->seen);
    return scratch;
}

static rs_intake intake(const void *state, const rs_job *job)
{
    (void)job;
    const rs_binned *sum = state;
    const int step = step_of(sum->top_bin - (sum->folds - 1));
    return rs_intake_of(step, step, ldexp(0.5, step_of(sum->top_bin + 1)));
}

const rs_summer rs_binned_summer = {sizeof(rs_binned), begin, add,   merge, rs_result_of_total,
                                    rs_scan_by_total,  total, intake};

static bool has_folds(int folds)
{
    return folds >= RS_MIN_FOLDS && folds <= RS_MAX_FOLDS;
}

rs_status rs_binned_init(rs_binned *sum, int folds)
{
    if (folds && !has_folds(folds))
        return RS_ERROR_ARGUMENT;
    *sum = empty(folds ? folds : RS_USUAL_FOLDS);
    return RS_OK;
}

rs_status rs_binned_add(rs_binned *sum, rs_array x, const rs_options *options)
{
    rs_job job;
    RS_TRY(rs_job_init(&job, &x, NULL, options));
    if (!has_folds(sum->folds))
        return RS_ERROR_ARGUMENT;
    job.options.folds = sum->folds;
    rs_accumulate(sum, &rs_binned_summer, &job);
    return RS_OK;
}

rs_status rs_binned_merge(rs_binned *sum, const rs_binned *other)
{
    if (sum->folds != other->folds)
        return RS_ERROR_MISMATCH;
    if (!has_folds(sum->folds))
        return RS_ERROR_ARGUMENT;
    merge(sum, other, NULL);
    return RS_OK;
}

double rs_binned_value(const rs_binned *sum, rs_type type)
{
    rs_exact scratch;
    return rs_exact_value(total(&scratch, sum), type, RS_NEAREST);
}
