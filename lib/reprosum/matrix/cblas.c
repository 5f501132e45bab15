/* The one call of the system's BLAS. */
#include <cblas.h>
#include <limits.h>
#include <reprosum_cblas.h>

/* Only the strides can be long. */
static bool multiply(void *user, double *c, const double *a, const double *b, size_t m, size_t n,
                     size_t k, size_t lda, size_t ldb)
{
    (void)user;
    if (lda > INT_MAX || ldb > INT_MAX)
        return false;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)m, (int)n, (int)k, 1, a, (int)lda, b,
                (int)ldb, 0, c, (int)n);
    return true;
}

const rs_blas *rs_cblas(void)
{
    static const rs_blas blas = {.multiply = multiply};
    return &blas;
}
