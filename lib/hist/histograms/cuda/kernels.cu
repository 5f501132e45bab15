#include "hist/gradients/cuda/cuda.cuh"

/* Binning stays on the host, so that a cell crosses the bus as a byte. */
void rt_hist_use_cuda(rt_hist_kernels *kernels)
{
    kernels->prepare_rounding = rt::prepare_rounding;
    kernels->bound = rt::find_bounds;
    kernels->largest = rt::find_largest;
    kernels->round = rt::round_pairs;
    kernels->prepare = rt::prepare_histograms;
    kernels->build = rt::build_histograms;
    kernels->subtract = rt::subtract_histograms;
    kernels->stage = rt::stage_histograms;
}
