/* Sums and scans, against the CPU's bits and CUB's time. Every time includes fetching the result.
 */
#include "check.h"
#include "peers.h"
#include "tree/data/random_rule.h"

#include <math.h>
#include <reprosum_cuda.h>

static const rs_method methods[] = {RS_EXACT, RS_BINNED, RS_GRID};
enum { METHODS = RT_COUNT_OF(methods), SEGMENTS = 1000 };

typedef struct job {
    rs_cuda *gpu;
    rs_array x; /* on the device, as `sums` is */
    double *sums, result;
    rs_method method;
} job;

static void must_sum(rs_status status)
{
    if (status != RS_OK)
        must(RT_FAIL(RT_ERROR_DEVICE, "%s: %s", rs_status_text(status), rs_cuda_error_text()));
}

static void our_sum(void *job_)
{
    job *j = job_;
    must_sum(rs_cuda_sum(&j->result, j->gpu, j->x, RS_OPTIONS(.method = j->method)));
}

static void our_scan(void *job_)
{
    const job *j = job_;
    must_sum(rs_cuda_scan(j->sums, j->gpu, j->x, RS_OPTIONS(.method = j->method)));
}

static void their_sum(void *job_)
{
    job *j = job_;
    must(cub_sum(&j->result, j->x.data, j->x.count));
}

static void their_reproducible_sum(void *job_)
{
    job *j = job_;
    must(cub_reproducible_sum(&j->result, j->x.data, j->x.count));
}

static void their_scan(void *job_)
{
    const job *j = job_;
    must(cub_scan(j->sums, j->x.data, j->x.count));
}

/* Uniform in (-1, 1) with full significands, times powers of two within 2^+-spread. */
static double *terms_of(size_t count, int spread)
{
    double *x = host_array(count, sizeof *x);
#pragma omp parallel for
    for (size_t i = 0; i < count; i++) {
        const uint64_t bits = rt_philox(0, i, 0);
        x[i] = ldexp((double)(int64_t)bits, (int)(bits % (2 * (unsigned)spread + 1)) - spread - 63);
    }
    return x;
}

static rs_cuda *handle_with(int block_threads)
{
    rs_cuda *gpu = NULL;
    must_sum(rs_cuda_create(&gpu, &(rs_cuda_options){.block_threads = block_threads}));
    return gpu;
}

static bool holds(const double *device, const double *expected, double *scratch, size_t count)
{
    must(rt_fetch(scratch, gpu_with(0), device, count * sizeof *scratch));
    return !memcmp(scratch, expected, count * sizeof *scratch);
}

/* With every block size. The scans take the first `scanned` terms. */
static bool agrees(job j, const double *x, size_t scanned)
{
    const rs_options options = {.method = j.method};
    const rs_array part = rs_doubles(x, scanned), part_there = rs_doubles(j.x.data, scanned);
    size_t offsets[SEGMENTS + 1];
    for (size_t s = 0; s <= SEGMENTS; s++) /* from empty to long */
        offsets[s] = (size_t)((double)scanned * pow((double)s / SEGMENTS, 9));
    const size_t *ends = device_array(offsets, SEGMENTS + 1, sizeof *offsets);
    double total = 0, totals[SEGMENTS];
    double *prefixes = host_array(scanned, sizeof *x), *got = host_array(scanned, sizeof *x);
    must_sum(rs_sum(&total, rs_doubles(x, j.x.count), &options));
    must_sum(rs_segmented_scan(prefixes, part, offsets, SEGMENTS, &options));
    must_sum(rs_segmented_sum(totals, part, offsets, SEGMENTS, &options));

    bool same = true;
    for (size_t b = 0; b < (asked.small ? 2 : BLOCK_SIZES); b++) {
        j.gpu = handle_with(block_sizes[b]);
        our_sum(&j);
        same &= rs_bits_of(j.result) == rs_bits_of(total);
        must_sum(rs_cuda_segmented_scan(j.sums, j.gpu, part_there, ends, SEGMENTS, &options));
        same &= holds(j.sums, prefixes, got, scanned);
        must_sum(rs_cuda_segmented_sum(j.sums, j.gpu, part_there, ends, SEGMENTS, &options));
        same &= holds(j.sums, totals, got, SEGMENTS);
        rs_cuda_free(j.gpu);
    }
    return same;
}

/* Means of floats and of doubles, under each bound of the grid. */
static bool means_agree(job j, const double *x, size_t count)
{
    float *narrow = host_array(count, sizeof *narrow);
    for (size_t i = 0; i < count; i++)
        narrow[i] = (float)fmax(fmin(x[i], 0x1p100), -0x1p100);
    const rs_array here[] = {rs_floats(narrow, count), rs_doubles(x, count)};
    const rs_array there[] = {rs_floats(device_array(narrow, count, sizeof *narrow), count),
                              rs_doubles(j.x.data, count)};
    bool same = true;
    j.gpu = handle_with(0);
    for (size_t a = 0; a < RT_COUNT_OF(here); a++) {
        for (rs_grid_bound bound = RS_BOUND_SIGNS; bound <= RS_BOUND_LARGEST; bound++) {
            const rs_options options = {.method = j.method, .bound = bound};
            double expected = 0;
            must_sum(rs_mean(&expected, here[a], &options));
            must_sum(rs_cuda_mean(&j.result, j.gpu, there[a], &options));
            same &= rs_bits_of(j.result) == rs_bits_of(expected);
        }
    }
    rs_cuda_free(j.gpu);
    return same;
}

/* An infinity sends a scan to whole accumulators. It is the last of the terms. */
static bool accumulators_agree(job j, const double *x, size_t count)
{
    double *changed = memcpy(host_array(count, sizeof *x), x, count * sizeof *x);
    changed[count - 1] = INFINITY;
    j.x = rs_doubles(device_array(changed, count, sizeof *x), count);
    return agrees(j, changed, count);
}

/* `reproducible` may be NULL. */
static json_t *times_of(job shared, void (*ours)(void *), void (*plain)(void *),
                        void (*reproducible)(void *))
{
    job jobs[METHODS];
    contender contenders[METHODS + 2] = {[METHODS] = {"cub", plain, &shared},
                                         {"cub gpu_to_gpu", reproducible, &shared}};
    for (size_t m = 0; m < METHODS; m++) {
        jobs[m] = shared;
        jobs[m].method = methods[m];
        contenders[m] = (contender){rs_method_name(methods[m]), ours, &jobs[m]};
    }
    return race(contenders, METHODS + CUB_CONTENDERS * (reproducible ? 2 : 1));
}

static json_t *check_spread(int spread)
{
    const size_t count = asked.small ? 5003 : (size_t)1 << 28;
    const size_t checked = asked.small ? 1201 : (size_t)1 << 21;
    const size_t scanned = asked.small ? checked : (size_t)1 << 26;
    const double *x = terms_of(count, spread);
    job j = {.x = rs_doubles(device_array(x, count, sizeof *x), count),
             .sums = device_array(NULL, scanned, sizeof *x)};
    bool same = true;
    for (size_t m = 0; m < METHODS; m++) {
        j.method = methods[m];
        same &= agrees(j, x, checked) && accumulators_agree(j, x, checked) &&
                means_agree(j, x, checked);
    }

    j.gpu = handle_with(0);
    json_t *sums = times_of(j, our_sum, their_sum, their_reproducible_sum);
    j.x.count = scanned;
    json_t *scans = times_of(j, our_scan, their_scan, NULL);
    rs_cuda_free(j.gpu);
    release();
    if (spread == 0)
        aim("the exact sum's time over CUB's", median_of(sums, "exact") / median_of(sums, "cub"),
            1.2);
    return json_pack("{si so sI so sI so}", "exponent_spread", spread, "same_bits",
                     compared(same, "sums and scans"), "terms", (json_int_t)count, "sum_ms", sums,
                     "scanned_terms", (json_int_t)scanned, "scan_ms", scans);
}

json_t *check_sums(void)
{
    static const int spreads[] = {0, 30, 1000};
    json_t *results = json_array();
    for (size_t s = 0; s < RT_COUNT_OF(spreads); s++)
        json_array_append_new(results, check_spread(spreads[s]));
    return results;
}
