/* The CPU's entries in rt_hist_kernels. */
#ifndef RT_HIST_HISTOGRAMS_CPU_CPU_H
#define RT_HIST_HISTOGRAMS_CPU_CPU_H

#include "hist/histograms/kernels.h"
#include "runtime/device/isa.h"

rt_status rt_cpu_prepare(rt_histograms *histograms);
rt_status rt_cpu_build(rt_histograms *histograms, const rt_histogram_batch *batch);
rt_status rt_cpu_subtract(rt_histograms *histograms, const rt_subtraction *subtractions,
                          size_t count);
rt_status rt_cpu_stage(rt_histograms *histograms, bool back);

rt_gather_slice rt_gather_slice_portable, rt_gather_slice_avx2;

#endif
