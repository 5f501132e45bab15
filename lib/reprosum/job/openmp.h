/* OpenMP's functions. In a build without it, they describe a team of one. */
#ifndef RS_JOB_OPENMP_H
#define RS_JOB_OPENMP_H

#ifdef _OPENMP
#include <omp.h>
#else
#include <limits.h>
#define omp_get_max_threads() 1
#define omp_get_num_threads() 1
#define omp_get_thread_num() 0
#define omp_get_thread_limit() INT_MAX
#define omp_in_parallel() 0
#define omp_get_active_level() 0
#define omp_get_max_active_levels() 1
#define omp_proc_bind_false 0
#define omp_get_proc_bind() omp_proc_bind_false
#define omp_get_num_places() 0
#define omp_get_place_num_procs(place) 0
#define omp_get_place_proc_ids(place, ids) (void)0
#endif

#endif
