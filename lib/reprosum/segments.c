/* The operations that give many numbers: scans, segments and groups. */
#include "reprosum/job/job.h"
#include "reprosum/math/environment.h"

#include <omp.h>
#include <stdlib.h>

enum { LONG_SEGMENT = 2 * RS_THREAD_TERMS, CHUNKS_PER_THREAD = 16 };

typedef struct segmented {
    const rs_job *job;
    const size_t *offsets;
    size_t count;
    bool scans;
    double *sums;
} segmented;

static size_t length_of(const segmented *s, size_t index)
{
    return s->offsets[index + 1] - s->offsets[index];
}

static void run_segment(const segmented *s, size_t index, bool in_parts)
{
    const rs_span span = {s->offsets[index], length_of(s, index)};
    if (!s->scans) {
        s->sums[index] = rs_result_for(s->job, span, in_parts);
    } else if (span.count) {
        rs_state state;
        s->job->summer->begin(&state, s->job);
        if (in_parts)
            rs_add_in_parts(&state, s->sums + span.first, s->job->summer, s->job, span);
        else
            s->job->summer->scan(s->sums + span.first, &state, s->job, span);
    }
}

/* Threads share out the short segments, and then work together on each long one. */
static void run_segments(const segmented *s)
{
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

static rs_status run(segmented s, rs_array x, const rs_options *options)
{
    rs_job job;
    RS_TRY(rs_job_init(&job, &x, NULL, options));
    RS_TRY(check_offsets(s.offsets, s.count, x.count));
    RS_TRY(rs_check_output(s.sums, s.scans ? x.count : s.count, sizeof *s.sums, x));
    if (s.scans && (job.options.method == RS_VECTOR || job.options.method == RS_PAIRWISE))
        return RS_ERROR_UNSUPPORTED;
    RS_DEFAULT_ENVIRONMENT();
    RS_TRY(rs_job_prepare(&job));
    s.job = &job;
    if (s.count == 1)
        run_segment(&s, 0, true);
    else
        run_segments(&s);
    return RS_OK;
}

rs_status rs_scan(double *sums, rs_array x, const rs_options *options)
{
    return rs_segmented_scan(sums, x, (const size_t[]){0, x.count}, 1, options);
}

rs_status rs_segmented_sum(double *sums, rs_array x, const size_t *offsets, size_t segments,
                           const rs_options *options)
{
    return run((segmented){NULL, offsets, segments, false, sums}, x, options);
}

rs_status rs_segmented_scan(double *sums, rs_array x, const size_t *offsets, size_t segments,
                            const rs_options *options)
{
    return run((segmented){NULL, offsets, segments, true, sums}, x, options);
}

/* A stable counting sort, so that a control adds each group in the order given. `offsets` starts
 * as groups + 2 zeros, and ends as the groups' offsets. */
static rs_status sort_by_group(char *sorted, size_t *offsets, rs_array x, const size_t *group_of,
                               size_t groups)
{
    for (size_t i = 0; i < x.count; i++) {
        if (group_of[i] >= groups)
            return RS_ERROR_LENGTH;
        offsets[group_of[i] + 2]++;
    }
    for (size_t g = 2; g < groups + 2; g++)
        offsets[g] += offsets[g - 1];
    for (size_t i = 0; i < x.count; i++) {
        const char *term = (const char *)x.data + (ptrdiff_t)i * x.stride;
        const size_t place = offsets[group_of[i] + 1]++;
        if (x.type == RS_FLOAT)
            memcpy(sorted + place * sizeof(float), term, sizeof(float));
        else
            memcpy(sorted + place * sizeof(double), term, sizeof(double));
    }
    return RS_OK;
}

/* Sorting takes a copy of the terms, where an accumulator for each group could take far more. */
rs_status rs_grouped_sum(double *sums, rs_array x, const size_t *group_of, size_t groups,
                         const rs_options *options)
{
    RS_TRY(rs_check_array(x));
    if ((x.count && !group_of) || groups > INT64_MAX)
        return RS_ERROR_ARGUMENT;
    RS_TRY(rs_check_output(sums, groups, sizeof *sums, x));
    const size_t size = rs_size_of(x.type);
    char *sorted = calloc(x.count + 1, size);
    size_t *offsets = calloc(groups + 2, sizeof *offsets);
    rs_status status =
        sorted && offsets ? sort_by_group(sorted, offsets, x, group_of, groups) : RS_ERROR_MEMORY;
    if (status == RS_OK)
        status = rs_segmented_sum(sums, (rs_array){sorted, x.count, (ptrdiff_t)size, x.type},
                                  offsets, groups, options);
    free(sorted);
    free(offsets);
    return status;
}
