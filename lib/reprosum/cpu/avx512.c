/* Compiled with AVX-512 F, DQ, BW and VL. */
#define KERNELS rs_avx512_kernels
enum { VECTOR_BYTES = 64, AFFORDABLE_SLICES = 8 };

#include "reprosum/cpu/table.h"
