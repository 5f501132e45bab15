/* Prints two hashes: of some correctly rounded products on the system's CBLAS, and of that BLAS's
 * own. tests/cli/test_blas.py runs it with several libraries. */
#include <math.h>
#include <reprosum_cblas.h>
#include <stdio.h>
#include <stdlib.h>

enum { M = 150, N = 130, K = 1100 };

static double a[M * K], b[N * K], c[M * M];
static char left[sizeof a], right[sizeof b];

static uint64_t hash_of(uint64_t hash, const void *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001B3);
    return hash;
}

static void fill(double *x, size_t count, int spread)
{
    static uint64_t state = 1;
    for (size_t i = 0; i < count; i++) {
        state = state * UINT64_C(6364136223846793005) + 1;
        x[i] = ldexp((double)(int64_t)state, -63 - (int)(state >> 20 & 0xFFF) % (spread + 1));
    }
}

static void require(bool holds)
{
    if (!holds)
        exit(1);
}

int main(void)
{
    uint64_t ours = 0, theirs = 0;
    for (int spread = 0; spread <= 200; spread += 200) {
        fill(a, M * K, spread);
        fill(b, N * K, spread);
        require(rs_cblas()->multiply(NULL, c, a, b, M, N, K, K, K));
        theirs = hash_of(theirs, c, M * N * sizeof *c);
        for (rs_type type = RS_DOUBLE; type <= RS_BFLOAT16; type++) {
            const rs_matrix x = rs_by_rows(type, left, M, K), y = rs_by_rows(type, right, N, K);
            require(!rs_convert(left, type, rs_doubles(a, M * K)) &&
                    !rs_convert(right, type, rs_doubles(b, N * K)) &&
                    !rs_matmul(c, x, rs_transposed(y), rs_cblas(), NULL));
            ours = hash_of(ours, c, M * N * rs_size_of(type));
            require(!rs_corr_matrix(c, x, rs_cblas(), NULL));
            ours = hash_of(ours, c, M * M * rs_size_of(type));
        }
    }
    printf("%016llx %016llx\n", (unsigned long long)ours, (unsigned long long)theirs);
}
