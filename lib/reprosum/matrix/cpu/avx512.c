/* Compiled with AVX-512 F, DQ, BW and VL. */
#define KERNELS rs_avx512_matrix_kernels
#define VECTOR_BYTES 64

#include "reprosum/matrix/cpu/table.h"
