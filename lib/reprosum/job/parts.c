/* Dividing a span among threads. */
#include "reprosum/job/fork.h"
#include "reprosum/job/job.h"
#include "reprosum/job/openmp.h"
#include "reprosum/job/quota.h"
#include "reprosum/math/environment.h"

#include <stdlib.h>

int rs_default_threads(void)
{
    static _Atomic int quota; /* threads that race to read it find the same */
    if (!quota)
        quota = rs_quota_of_cores("");
    const int threads = omp_get_max_threads();
    return quota < threads && !getenv("OMP_NUM_THREADS") ? quota : threads;
}

int rs_threads_for(const rs_job *job, size_t terms)
{
    const size_t worthwhile = terms / RS_THREAD_TERMS;
    if (worthwhile < 2 || rs_in_forked_child())
        return 1;
    const int allowed = job->options.threads                             ? job->options.threads
                        : rs_method_is_reproducible(job->options.method) ? rs_default_threads()
                                                                         : 1;
    return worthwhile < (size_t)allowed ? (int)worthwhile : allowed;
}

rs_span rs_part_of(rs_span span, size_t parts, size_t index)
{
    const size_t length = span.count / parts, longer = span.count % parts;
    return (rs_span){span.first + index * length + (index < longer ? index : longer),
                     length + (index < longer)};
}

/* Parts merge in order, so each can scan on from the state that it merges into. */
static void add_in_parallel(void *state, double *sums, const rs_summer *summer, const rs_job *job,
                            rs_span span, size_t parts, int threads)
{
#pragma omp parallel for ordered schedule(static, 1) num_threads(threads)
    for (size_t index = 0; index < parts; index++) {
        RS_DEFAULT_ENVIRONMENT();
        const rs_span part = rs_part_of(span, parts, index);
        rs_state own, before;
        summer->begin(&own, job);
        summer->add(&own, job, part);
#pragma omp ordered
        {
            memcpy(&before, state, summer->state_bytes);
            summer->merge(state, &own, job);
        }
        if (sums)
            summer->scan(sums + (part.first - span.first), &before, job, part);
    }
}

void rs_add_in_parts(void *state, double *sums, const rs_summer *summer, const rs_job *job,
                     rs_span span)
{
    const int threads = rs_threads_for(job, span.count);
    const size_t asked = (size_t)(job->options.threads ? job->options.threads : threads);
    const size_t parts = asked < span.count ? asked : span.count;
    if (parts > 1)
        add_in_parallel(state, sums, summer, job, span, parts, threads);
    else if (sums)
        summer->scan(sums, state, job, span);
    else
        summer->add(state, job, span);
}

double rs_result_for(const rs_job *job, rs_span span, bool in_parts)
{
    double result = 0;
    if (!job->partners && job->summer->few && job->summer->few(&result, job, span))
        return result;
    rs_state state;
    job->summer->begin(&state, job);
    if (in_parts)
        rs_add_in_parts(&state, NULL, job->summer, job, span);
    else
        job->summer->add(&state, job, span);
    rs_merge_with_partners(&state, job->summer, job);
    return job->summer->result(&state, job);
}

void rs_accumulate(void *state, const rs_summer *summer, rs_job *job)
{
    RS_DEFAULT_ENVIRONMENT();
    job->options.method = RS_EXACT; /* whichever was named, it has no say here */
    rs_add_in_parts(state, NULL, summer, job, (rs_span){0, job->x.count});
}
