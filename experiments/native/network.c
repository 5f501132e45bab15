/* usage: network blas|exact BATCH OUTPUT
 *
 * Runs a perceptron with fixed random weights on 256 inputs, BATCH at a time, and writes its
 * outputs as floats. Its products are the system's sgemm, or rs_matmul on the same library's dgemm.
 */
#include <cblas.h>
#include <math.h>
#include <reprosum_cblas.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INPUTS = 256, LAYERS = 3, WIDEST = 784 };

static const size_t widths[LAYERS + 1] = {WIDEST, 512, 256, 10};
static float weights[LAYERS][WIDEST * WIDEST], activations[LAYERS + 1][INPUTS * WIDEST];

static void fill(float *x, size_t count, double scale)
{
    static uint64_t state = 1;
    for (size_t i = 0; i < count; i++) {
        state = state * UINT64_C(6364136223846793005) + 1;
        x[i] = (float)(scale * (double)(int64_t)state * 0x1p-63);
    }
}

static bool apply(bool exactly, size_t layer, size_t first, size_t rows)
{
    const size_t k = widths[layer], n = widths[layer + 1];
    const float *in = activations[layer] + first * k;
    float *out = activations[layer + 1] + first * n;
    if (!exactly)
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)rows, (int)n, (int)k, 1, in,
                    (int)k, weights[layer], (int)n, 0, out, (int)n);
    else if (rs_matmul(out, rs_by_rows(RS_FLOAT, in, rows, k),
                       rs_by_rows(RS_FLOAT, weights[layer], k, n), rs_cblas(), NULL) != RS_OK)
        return false;
    for (size_t i = 0; layer + 1 < LAYERS && i < rows * n; i++)
        out[i] = out[i] > 0 ? out[i] : 0;
    return true;
}

int main(int count, char **words)
{
    const size_t batch = count == 4 ? strtoul(words[2], NULL, 10) : 0;
    if (!batch)
        return 2;
    fill(activations[0], (size_t)INPUTS * WIDEST, 1);
    for (size_t layer = 0; layer < LAYERS; layer++)
        fill(weights[layer], widths[layer] * widths[layer + 1], sqrt(6 / (double)widths[layer]));
    for (size_t first = 0; first < INPUTS; first += batch)
        for (size_t layer = 0; layer < LAYERS; layer++)
            if (!apply(!strcmp(words[1], "exact"), layer, first,
                       batch < INPUTS - first ? batch : INPUTS - first))
                return 2;
    FILE *file = fopen(words[3], "wb");
    if (!file)
        return 2;
    const size_t written =
        fwrite(activations[LAYERS], sizeof(float) * widths[LAYERS], INPUTS, file);
    return fclose(file) || written < INPUTS ? 2 : 0;
}
