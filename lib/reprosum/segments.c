#include "reprosum/segments.h"

#include "reprosum/job/openmp.h"
#include "reprosum/math/environment.h"

enum { LONG_SEGMENT = 2 * RS_THREAD_TERMS, CHUNKS_PER_THREAD = 16 };

static size_t length_of(const rs_segments *s, size_t index)
{
    return s->offsets[index + 1] - s->offsets[index];
}

static void run_segment(const rs_segments *s, size_t index, bool in_parts)
{
    const rs_span span = {s->offsets[index], length_of(s, index)};
    if (s->left_out && s->left_out[index])
        return;
    if (!s->scans) {
        s->results[index] = rs_result_for(s->job, span, in_parts);
    } else if (span.count) {
        rs_state state;
        s->job->summer->begin(&state, s->job);
        if (in_parts)
            rs_add_in_parts(&state, s->results + span.first, s->job->summer, s->job, span);
        else
            s->job->summer->scan(s->results + span.first, &state, s->job, span);
    }
}

/* Threads share out the short segments, and then work together on each long one. */
void rs_run_segments(const rs_segments *s)
{
    if (s->count == 1) {
        run_segment(s, 0, true);
        return;
    }
#pragma omp parallel num_threads(rs_threads_for(s->job, s->job->x.count))
    {
        RS_DEFAULT_ENVIRONMENT();
#pragma omp for schedule(dynamic, s->count / CHUNKS_PER_THREAD / omp_get_num_threads() + 1)
        for (size_t index = 0; index < s->count; index++)
            if (length_of(s, index) < LONG_SEGMENT)
                run_segment(s, index, false);
    }
    for (size_t index = 0; index < s->count; index++)
        if (length_of(s, index) >= LONG_SEGMENT)
            run_segment(s, index, true);
}

static rs_status check_offsets(const size_t *offsets, size_t segments, size_t terms)
{
    if (!offsets)
        return RS_ERROR_ARGUMENT;
    for (size_t s = 0; s < segments; s++)
        if (offsets[s + 1] < offsets[s])
            return RS_ERROR_LENGTH;
    return offsets[0] == 0 && offsets[segments] == terms ? RS_OK : RS_ERROR_LENGTH;
}

static rs_status run(rs_job *job, rs_segments s)
{
    RS_TRY(check_offsets(s.offsets, s.count, job->x.count));
    RS_TRY(rs_check_results(s.results, s.scans ? job->x.count : s.count, job));
    RS_TRY(rs_check_segmentable(job));
    if (s.scans && (job->options.method == RS_VECTOR || job->options.method == RS_PAIRWISE))
        return RS_ERROR_UNSUPPORTED;
    RS_DEFAULT_ENVIRONMENT();
    RS_TRY(rs_job_prepare(job));
    rs_run_segments(&s);
    return RS_OK;
}

rs_status rs_segmented(double *results, rs_operation operation, rs_array x, const rs_array *y,
                       const size_t *offsets, size_t segments, const rs_options *options)
{
    rs_job job;
    RS_TRY(rs_job_for(&job, operation, &x, y, options));
    return run(&job, (rs_segments){&job, offsets, segments, .results = results});
}

rs_status rs_scan(double *sums, rs_array x, const rs_options *options)
{
    return rs_segmented_scan(sums, x, (const size_t[]){0, x.count}, 1, options);
}

rs_status rs_segmented_sum(double *sums, rs_array x, const size_t *offsets, size_t segments,
                           const rs_options *options)
{
    return rs_segmented(sums, RS_SUM, x, NULL, offsets, segments, options);
}

rs_status rs_segmented_scan(double *sums, rs_array x, const size_t *offsets, size_t segments,
                            const rs_options *options)
{
    rs_job job;
    RS_TRY(rs_job_init(&job, &x, NULL, options));
    return run(&job, (rs_segments){&job, offsets, segments, .scans = true, .results = sums});
}
