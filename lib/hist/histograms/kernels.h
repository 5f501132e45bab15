/* What a backend provides for histograms. Kernels see one rank's rows; their callers combine the
 * ranks. */
#ifndef RT_HIST_HISTOGRAMS_KERNELS_H
#define RT_HIST_HISTOGRAMS_KERNELS_H

#include "hist/gradients/kernels.h"
#include "hist/histograms/histograms.h"

/* Copies RT_SLICE_LANES bytes, from `slice` on, of each listed row. Bytes 4q to 4q + 3 of row i
 * go to quads[q * quad_stride + i]. */
typedef void rt_gather_slice(uint32_t *quads, size_t quad_stride, const uint8_t *slice,
                             size_t row_bytes, const uint32_t *rows, size_t count);

typedef struct rt_hist_kernels {
    rt_status (*prepare)(rt_histograms *histograms);
    /* A batch has from 1 to `slots` members, and parents only if the backend takes them. */
    rt_status (*build)(rt_histograms *histograms, const rt_histogram_batch *batch);
    /* Only in `own_cells`. */
    rt_status (*subtract)(rt_histograms *histograms, const rt_subtraction *subtractions,
                          size_t count);
    /* Copies the pieces, which were sent, to the device's side of `staging`, or back. */
    rt_status (*stage)(rt_histograms *histograms, bool back);
    bool takes_parents;

    rt_gather_slice *gather_slice; /* the CPU build's transposition */
} rt_hist_kernels;

rt_hist_kernels rt_hist_kernels_for(const rt_context *context);
RT_CUDA_SYMBOL void rt_hist_use_cuda(rt_hist_kernels *kernels);

#endif
