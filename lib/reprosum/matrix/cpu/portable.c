/* Vectors of two doubles, for any processor. */
#define KERNELS rs_portable_matrix_kernels
#define VECTOR_BYTES 16

#include "reprosum/matrix/cpu/table.h"
