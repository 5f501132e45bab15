/* Compiled with AVX2 and FMA. */
#define KERNELS rs_avx2_kernels
#define VECTOR_BYTES 32
#define AFFORDABLE_SLICES 5

#include "reprosum/kernels/cpu/table.h"
