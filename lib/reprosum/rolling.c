/* Rolling windows. Totals are exact, so a term that leaves the window leaves nothing behind. */
#include "reprosum/math/environment.h"
#include "reprosum/statistics/fixed.h"
#include "reprosum/statistics/moments.h"

/* Each run of results starts its totals anew, and has a unit of its own. */
enum { LEAST_RUN = 1 << 14, WINDOWS_PER_RUN = 8 };

/* The long accumulators are brought up to date only for the windows that need them. A stray stays
 * for a whole window, which pays for starting them again. */
typedef struct lagging {
    rs_moments moments;
    size_t end; /* of their window, or 0 before the first */
} lagging;

static double long_result(lagging *l, const rs_job *job, size_t window, size_t end)
{
    if (!l->end || end - l->end > window / 2) {
        memset(&l->moments, 0, sizeof l->moments);
        for (size_t row = end - window; row < end; row++)
            rs_change_moments(&l->moments, job, row, 1);
        l->end = end;
    }
    for (; l->end < end; l->end++) {
        rs_change_moments(&l->moments, job, l->end, 1);
        rs_change_moments(&l->moments, job, l->end - window, -1);
    }
    return rs_statistic_of(&l->moments, job);
}

RS_INLINE void roll_fixed(bool with_squares, double *results, lagging *l, const rs_job *job,
                          size_t window, rs_span run)
{
    const rs_array x = job->x;
    const rs_span rows = {run.first + 1 - window, run.count + window - 1};
    const rs_fixing fixing = rs_fixing_for(job, rows, window);
    rs_fixed totals = {0};
    rs_wide *squares = with_squares ? &totals.squares : NULL;
    for (size_t row = rows.first; row < run.first; row++)
        rs_fixed_change(&totals.sum, squares, rs_element(&x, row), fixing, 1);
    for (size_t row = run.first; row < run.first + run.count; row++) {
        rs_fixed_change(&totals.sum, squares, rs_element(&x, row), fixing, 1);
        if (!rs_fixed_result(&results[row], &totals.sum, squares, fixing, job))
            results[row] = long_result(l, job, window, row + 1);
        rs_fixed_change(&totals.sum, squares, rs_element(&x, row + 1 - window), fixing, -1);
    }
}

/* For the windows that end at each row of a run. */
static void roll(double *results, const rs_job *job, size_t window, rs_span run)
{
    lagging l;
    l.end = 0;
    if (!rs_can_fix(job, window))
        for (size_t row = run.first; row < run.first + run.count; row++)
            results[row] = long_result(&l, job, window, row + 1);
    else if (rs_needs_squares(job))
        roll_fixed(true, results, &l, job, window, run);
    else
        roll_fixed(false, results, &l, job, window, run);
}

rs_status rs_rolling(double *results, rs_operation operation, rs_array x, const rs_array *y,
                     size_t window, const rs_options *options)
{
    rs_job job;
    RS_TRY(rs_job_for(&job, operation, &x, y, options));
    const size_t rows = job.x.count;
    RS_TRY(rs_check_results(results, rows, &job));
    if (!window)
        return RS_ERROR_ARGUMENT;
    if (job.options.method != RS_EXACT)
        return RS_ERROR_UNSUPPORTED;
    const size_t first = window - 1 < rows ? window - 1 : rows;
    for (size_t row = 0; row < first; row++)
        results[row] = rs_nan();

    const rs_span whole = {first, rows - first};
    const size_t threads = (size_t)rs_threads_for(&job, RS_COSTLY_TERM * whole.count);
    const size_t length = first > LEAST_RUN / WINDOWS_PER_RUN ? WINDOWS_PER_RUN * first : LEAST_RUN;
    const size_t runs = whole.count ? (whole.count / length / threads + 1) * threads : 0;
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (size_t run = 0; run < runs; run++) {
        RS_DEFAULT_ENVIRONMENT();
        roll(results, &job, window, rs_part_of(whole, runs, run));
    }
    return RS_OK;
}
