/* What CUPTI records of the GPU's work, and of the host's calls for it. */
#ifndef EXPERIMENTS_GPU_TRACE_H
#define EXPERIMENTS_GPU_TRACE_H

#include <jansson.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef EMULATED /* which times nothing */
#pragma weak begin_trace
#pragma weak end_trace
#endif

void begin_trace(void);

/* The count and the microseconds of each kind of event since then, divided by `repeats`. */
json_t *end_trace(size_t repeats);

#ifdef __cplusplus
}
#endif
#endif
