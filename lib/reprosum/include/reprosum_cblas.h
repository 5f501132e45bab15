/* The system's CBLAS, for the products of reprosum_matrix.h. */
#ifndef REPROSUM_CBLAS_H
#define REPROSUM_CBLAS_H

#include <reprosum_matrix.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* If you have limited it to one thread, use a copy with `is_serial` set. */
const rs_blas *rs_cblas(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
