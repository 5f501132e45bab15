/* This layer's C headers, for CUDA code. */
#ifndef RS_CUDA_RULES_CUH
#define RS_CUDA_RULES_CUH

#include "reprosum/cuda/simt.cuh"

extern "C" {
#include "reprosum/job/job.h"
#include "reprosum/methods/binned_rule.h"
#include "reprosum/methods/gridded_rule.h"
}

#endif
