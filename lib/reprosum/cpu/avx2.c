/* Compiled with AVX2 and FMA. */
#define KERNELS rs_avx2_kernels
enum { VECTOR_BYTES = 32, AFFORDABLE_SLICES = 4 };

#include "reprosum/cpu/table.h"
