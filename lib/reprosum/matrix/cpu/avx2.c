/* Compiled with AVX2 and FMA. */
#define KERNELS rs_avx2_matrix_kernels
#define VECTOR_BYTES 32

#include "reprosum/matrix/cpu/table.h"
