/* Running someone's summation function over shuffles of the terms. */
#include "draws.h"

#include <stdlib.h>

static void *packed_copy(rs_array x)
{
    const size_t width = rs_size_of(x.type);
    char *copy = calloc(x.count ? x.count : 1, width);
    for (size_t i = 0; copy && i < x.count; i++)
        memcpy(copy + i * width, (const char *)x.data + (ptrdiff_t)i * x.stride, width);
    return copy;
}

static rs_array view_of(const void *copy, rs_array original)
{
    return rs_array_of(original.type, copy, original.count);
}

static int by_bits(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(double));
}

rs_status rs_oracle_summarise(rs_audit *audit, const rs_oracle *oracle, double *results,
                              size_t runs, const rs_options *options)
{
    if (!audit || !results || !runs)
        return RS_ERROR_ARGUMENT;
    RS_DEFAULT_ENVIRONMENT();
    const double first = results[0];
    rs_audit found = {
        .runs = runs, .first = first, .least = first, .greatest = first, .bound_held = true};
    rs_verdict verdict = {0};
    qsort(results, runs, sizeof *results, by_bits);
    for (size_t r = 0; r < runs; r++) {
        if (r == 0 || by_bits(&results[r], &results[r - 1])) {
            RS_TRY(rs_oracle_judge(&verdict, oracle, results[r], options));
            found.distinct_results++;
        }
        found.correctly_rounded += verdict.correctly_rounded;
        found.bound_held &= verdict.bound_held;
        found.worst_ulps = fmax(found.worst_ulps, verdict.ulps);
        found.least = fmin(found.least, results[r]);
        found.greatest = fmax(found.greatest, results[r]);
    }
    *audit = found;
    return RS_OK;
}

rs_status rs_oracle_audit(rs_audit *audit, const rs_oracle *oracle, rs_candidate *candidate,
                          void *user, size_t shuffles, uint64_t seed, const rs_options *options)
{
    if (!audit || !candidate)
        return RS_ERROR_ARGUMENT;
    rs_verdict unused;
    RS_TRY(rs_oracle_judge(&unused, oracle, 0, options)); /* fail before the first run */

    void *x = packed_copy(oracle->x), *y = packed_copy(oracle->y);
    double *results =
        shuffles < PTRDIFF_MAX / sizeof *results ? calloc(shuffles + 1, sizeof *results) : NULL;
    rs_status status = RS_ERROR_MEMORY;
    if (x && y && results) {
        results[0] = candidate(view_of(x, oracle->x), view_of(y, oracle->y), user);
        for (size_t r = 1; r <= shuffles; r++) {
            const uint64_t order = rs_draw(&seed);
            rs_shuffle(x, oracle->x.type, oracle->x.count, order);
            rs_shuffle(y, oracle->y.type, oracle->y.count, order);
            results[r] = candidate(view_of(x, oracle->x), view_of(y, oracle->y), user);
        }
        status = rs_oracle_summarise(audit, oracle, results, shuffles + 1, options);
    }
    free(results);
    free(y);
    free(x);
    return status;
}
