/* Vectors of two doubles, which the compiler makes NEON on aarch64, SSE2 on x86-64, and scalar code
 * where there is nothing better. */
#define KERNELS rs_portable_kernels
#define VECTOR_BYTES 16
#define AFFORDABLE_SLICES 3

#include "reprosum/kernels/cpu/table.h"
