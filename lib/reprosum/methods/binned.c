/* The binned method, and its accumulator. */
#include "reprosum/job/job.h"
#include "reprosum/methods/binned_rule.h"

/* Fails if a term is above the top bin, or is not finite. */
static bool try_block(rs_binned *sum, const rs_kernels *kernels, double *buffer, const double *x,
                      size_t count)
{
    const int scaling = rs_bin_scaling(sum->top_bin);
    const rs_slicing slicing = {rs_bin_step(sum->top_bin) - scaling, RS_BIN_BITS, sum->folds};
    if (scaling) {
        for (size_t i = 0; i < count; i++)
            buffer[i] = x[i] * rs_power_of_two(-scaling);
        x = buffer;
    }
    rs_int128 totals[RS_MAX_FOLDS];
    if (!kernels->slice(totals, x, count, slicing))
        return false;
    for (int fold = 0; fold < sum->folds; fold++)
        rs_add_to_bin(sum, fold, totals[fold]);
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
            rs_binned_raise(sum, rs_bin_for(job->kernels->survey(x, block.count).most));
            finite = try_block(sum, job->kernels, scaled, x, block.count);
        }
        sum->terms += (int64_t)block.count;
        sum->seen |= rs_kinds_in(x, block.count, finite);
    }
}

static void begin(void *state, const rs_job *job)
{
    *(rs_binned *)state = rs_binned_empty(job->options.folds);
}

static void merge(void *state, const void *later, const rs_job *job)
{
    (void)job;
    rs_binned_merge_rule(state, *(const rs_binned *)later);
}

static const rs_exact *total(rs_exact *scratch, const void *state)
{
    return rs_binned_total(scratch, state);
}

static rs_intake intake(const void *state, const rs_job *job)
{
    (void)job;
    return rs_binned_intake(state);
}

const rs_summer rs_binned_summer = {sizeof(rs_binned), begin, add,    merge, rs_result_of_total,
                                    rs_scan_by_total,  total, intake, NULL};

rs_status rs_binned_init(rs_binned *sum, int folds)
{
    if (folds && !rs_has_folds(folds))
        return RS_ERROR_ARGUMENT;
    *sum = rs_binned_empty(folds ? folds : RS_USUAL_FOLDS);
    return RS_OK;
}

rs_status rs_binned_add(rs_binned *sum, rs_array x, const rs_options *options)
{
    rs_job job;
    RS_TRY(rs_job_init(&job, &x, NULL, options));
    if (!rs_has_folds(sum->folds))
        return RS_ERROR_ARGUMENT;
    job.options.folds = sum->folds;
    rs_accumulate(sum, &rs_binned_summer, &job);
    return RS_OK;
}

rs_status rs_binned_merge(rs_binned *sum, const rs_binned *other)
{
    if (sum->folds != other->folds)
        return RS_ERROR_MISMATCH;
    if (!rs_has_folds(sum->folds))
        return RS_ERROR_ARGUMENT;
    merge(sum, other, NULL);
    return RS_OK;
}

double rs_binned_value(const rs_binned *sum, rs_type type)
{
    rs_exact scratch;
    return rs_exact_value(total(&scratch, sum), type, RS_NEAREST);
}
