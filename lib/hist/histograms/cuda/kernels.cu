/* The GPU's entries in rt_hist_kernels. */
#include "hist/histograms/cuda/workspace.cuh"

void rt_hist_use_cuda(rt_hist_kernels *kernels)
{
    kernels->prepare = rt::prepare_histograms;
    kernels->build = rt::build_histograms;
    kernels->subtract = rt::subtract_histograms;
    kernels->stage = rt::stage_histograms;
    kernels->takes_parents = false;
}
