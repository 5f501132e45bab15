/* Compiled with AVX-512 F, DQ, BW and VL. */
#define KERNELS rs_avx512_kernels
#define VECTOR_BYTES 64
#define AFFORDABLE_SLICES 8

#include "reprosum/kernels/cpu/table.h"
