/* Scans, and a result for each segment of the terms. */
#ifndef RS_SEGMENTS_H
#define RS_SEGMENTS_H

#include "reprosum/job/job.h"

typedef struct rs_segments {
    const rs_job *job; /* prepared */
    const size_t *offsets;
    size_t count;
    bool scans;
    double *results;
    const bool *left_out; /* or NULL */
} rs_segments;

void rs_run_segments(const rs_segments *segments);

/* An inexact norm scales all of its terms alike, which would not suit every segment. */
static inline rs_status rs_check_segmentable(const rs_job *job)
{
    return job->operation == RS_NORM && job->options.method != RS_EXACT ? RS_ERROR_UNSUPPORTED
                                                                        : RS_OK;
}

#endif
