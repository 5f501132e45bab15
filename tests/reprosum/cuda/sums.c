/* Device sums and scans against the CPU's, bit for bit. */
#include "problems.h"
#include "runtime/device/device.h"
#include "support/float_modes.h"
#include "support/gpu.h"

#include <math.h>
#include <reprosum_cuda.h>
#include <string.h>

typedef struct rig {
    rt_arena arena;
    const rt_context *context;
    rs_cuda *gpu;
} rig;

static rig random_rig(void)
{
    rig r = {.context = random_gpu()};
    const rs_cuda_options options = {.size = sizeof options,
                                     .block_threads = random_block_threads(),
                                     .blocks = one_in(2) ? 0 : 1 + (int)random_below(7)};
    assert_done(rs_cuda_create(&r.gpu, &options));
    return r;
}

static void close_rig(rig *r)
{
    rs_cuda_free(r->gpu);
    rt_arena_release(&r->arena);
    assert_that(emulator_counted().live_allocations == 0);
}

static void *sent(rig *r, const void *host, size_t bytes)
{
    void *device = NULL;
    assert_ok(rt_device_array(&device, &r->arena, r->context, bytes, 1));
    assert_ok(rt_send(device, r->context, host, bytes));
    return device;
}

/* At a random stride, forwards or backwards, with NaN between the terms. */
static rs_array on_device(rig *r, problem p)
{
    const size_t size = p.type == RS_FLOAT ? sizeof(float) : sizeof(double);
    const size_t step = one_in(2) ? 1 : 1 + random_below(3), bytes = p.count * step * size;
    const bool backwards = p.count && one_in(4);
    char *host = memset(ARRAY(char, bytes), 0xFF, bytes);
    for (size_t i = 0; i < p.count; i++) {
        const float narrow = (float)(p.type == RS_FLOAT ? p.x[i] : 0);
        memcpy(host + (backwards ? p.count - 1 - i : i) * step * size,
               p.type == RS_FLOAT ? (const void *)&narrow : &p.x[i], size);
    }
    const char *device = sent(r, host, bytes);
    const ptrdiff_t stride = (ptrdiff_t)(step * size);
    return backwards ? (rs_array){device + bytes - stride, p.count, -stride, p.type}
                     : (rs_array){device, p.count, stride, p.type};
}

static void assert_same_sums(rig *r, const double *device, const double *expected, size_t count)
{
    double *got = ARRAY(double, count);
    assert_ok(rt_fetch(got, r->context, device, count * sizeof *got));
    for (size_t i = 0; i < count; i++)
        assert_same_bits(got[i], expected[i]);
}

Test(cuda_sums, have_the_bits_of_the_cpu)
{
    for_each_trial(400) {
        const problem p = random_problem(RS_SUM, random_length(20000));
        const rs_options options = random_options(random_reproducible_method(), p.type, p.count);
        const size_t which = random_below(4);
        rig r = random_rig();
        const rs_array here = laid_out(p.x, p.count, p.type), there = on_device(&r, p);
        double expected = 0, got = 1;
        assert_done((which == 0   ? rs_mean
                     : which == 1 ? rs_abs_sum
                                  : rs_sum)(&expected, here, &options));
        const int mode = (int)random_below(FLOAT_MODES);
        set_float_mode(mode);
        const rs_status status = (which == 0   ? rs_cuda_mean
                                  : which == 1 ? rs_cuda_abs_sum
                                               : rs_cuda_sum)(&got, r.gpu, there, &options);
        leave_float_mode(mode);
        assert_done(status);
        assert_same_bits(got, expected);
        close_rig(&r);
    }
}

Test(cuda_sums, hold_the_largest_terms_and_the_least)
{
    const double terms[] = {DBL_MAX, -DBL_MAX, 0x1.fffffffffffffp959, DBL_TRUE_MIN, -0.0};
    for_each_trial(60) {
        const size_t count = random_length(5000), kinds = 1 + random_below(5),
                     first = random_below(5);
        double *x = ARRAY(double, count);
        for (size_t i = 0; i < count; i++)
            x[i] = terms[(first + random_below(kinds)) % 5];
        const problem p = sum_problem(RS_DOUBLE, x, count);
        const rs_options options = random_options(random_reproducible_method(), p.type, count);
        rig r = random_rig();
        double got = 1;
        assert_done(rs_cuda_mean(&got, r.gpu, on_device(&r, p), &options));
        double expected = 0;
        assert_done(rs_mean(&expected, rs_doubles(x, count), &options));
        assert_same_bits(got, expected);
        close_rig(&r);
    }
}

Test(cuda_sums, leave_the_accumulators_that_the_cpu_does)
{
    for_each_trial(100) {
        const problem p = random_problem(RS_SUM, random_length(5000));
        rig r = random_rig();
        const rs_array here = laid_out(p.x, p.count, p.type), there = on_device(&r, p);
        struct {
            rs_exact exact;
            rs_binned binned;
            rs_bound bound;
            char saved[4][RS_STATE_BYTES];
        } both[2] = {0};
        const int folds = RS_MIN_FOLDS + (int)random_below(RS_MAX_FOLDS - RS_MIN_FOLDS + 1);
        for (size_t side = 0; side < 2; side++) {
            assert_done(rs_binned_init(&both[side].binned, folds));
            for (size_t pass = 0; pass < 2; pass++) {
                const bool gpu = side && pass;
                rs_exact *exact = &both[side].exact;
                rs_binned *binned = &both[side].binned;
                rs_bound *bound = &both[side].bound;
                assert_done(gpu ? rs_cuda_exact_add(exact, r.gpu, there)
                                : rs_exact_add(exact, here, NULL));
                assert_done(gpu ? rs_cuda_binned_add(binned, r.gpu, there)
                                : rs_binned_add(binned, here, NULL));
                assert_done(gpu ? rs_cuda_bound_add(bound, r.gpu, there)
                                : rs_bound_add(bound, here, NULL));
            }
            rs_exact_save(both[side].saved[0], &both[side].exact);
            rs_binned_save(both[side].saved[1], &both[side].binned);
            rs_exact_save(both[side].saved[2], &both[side].bound.positive);
            rs_exact_save(both[side].saved[3], &both[side].bound.negative);
        }
        for (size_t k = 0; k < 4; k++)
            assert_that(memcmp(both[0].saved[k], both[1].saved[k], RS_STATE_BYTES) == 0);
        close_rig(&r);
    }
}

/* A piece is as short as 16 terms, so most segments span many, and often several levels of carries.
 */
Test(cuda_scans, have_the_bits_of_the_cpu)
{
    for_each_trial(150) {
        const problem p = random_problem(RS_SUM, random_length(one_in(10) ? 9000 : 900));
        const rs_options options = random_options(random_reproducible_method(), p.type, p.count);
        const size_t segments = 1 + random_length(one_in(2) ? 5 : 300);
        const size_t *offsets = random_boundaries(p.count, segments), which = random_below(3);
        const size_t count = which == 2 ? segments : p.count;
        rig r = random_rig();
        const rs_array here = laid_out(p.x, p.count, p.type), there = on_device(&r, p);
        const size_t *ends = sent(&r, offsets, (segments + 1) * sizeof *offsets);
        double *expected = ARRAY(double, count), *sums = NULL;
        assert_ok(RT_NEW_ON_DEVICE(sums, &r.arena, r.context, count));
        if (which == 0) {
            assert_done(rs_scan(expected, here, &options));
            assert_done(rs_cuda_scan(sums, r.gpu, there, &options));
        } else if (which == 1) {
            assert_done(rs_segmented_scan(expected, here, offsets, segments, &options));
            assert_done(rs_cuda_segmented_scan(sums, r.gpu, there, ends, segments, &options));
        } else {
            assert_done(rs_segmented_sum(expected, here, offsets, segments, &options));
            assert_done(rs_cuda_segmented_sum(sums, r.gpu, there, ends, segments, &options));
        }
        assert_same_sums(&r, sums, expected, count);
        close_rig(&r);
    }
}

/* The launches of a scan in three blocks, each of several tiles, or 0 if one fails. */
static size_t launches_to_scan(const double *x, size_t count, size_t removed_barrier)
{
    rig r = {.context = gpu_context((emulation){random_bits(), .removed_barrier = removed_barrier},
                                    (rt_execution){0})};
    const rs_cuda_options options = {.size = sizeof options, .block_threads = 64, .blocks = 3};
    assert_done(rs_cuda_create(&r.gpu, &options));
    double *expected = ARRAY(double, count), *sums = NULL;
    assert_ok(RT_NEW_ON_DEVICE(sums, &r.arena, r.context, count));
    assert_done(rs_scan(expected, rs_doubles(x, count), NULL));
    const rs_array there = rs_doubles(sent(&r, x, count * sizeof *x), count);
    const bool done = rs_cuda_scan(sums, r.gpu, there, NULL) == RS_OK;
    if (done)
        assert_same_sums(&r, sums, expected, count);
    else
        assert_that(strstr(rs_cuda_error_text(), "in a race"));
    close_rig(&r);
    return done ? emulator_counted().launches : 0;
}

Test(cuda_scans, need_accumulators_only_where_running_sums_prove_nothing)
{
    enum { TERMS = 7000 };
    double *x = ARRAY(double, TERMS);
    for (size_t i = 0; i < TERMS; i++)
        x[i] = ldexp(random_normal(), (int)random_below(20));
    assert_that(launches_to_scan(x, TERMS, 0) == 2);
    const size_t barriers = emulator_counted().barriers;
    assert_that(barriers > 0);
    for (size_t b = 1; b <= barriers; b++)
        assert_that(launches_to_scan(x, TERMS, b) == 0);

    const double cancelling[] = {0x1p600, 0x1p300, -0x1p600, -0x1p300};
    for (size_t i = 0; i < RT_COUNT_OF(cancelling); i++)
        x[1000 + 1500 * i] = cancelling[i];
    assert_that(launches_to_scan(x, TERMS, 0) > 2);
}

Test(cuda_sums, refuse_what_a_kernel_cannot_take_and_write_nothing)
{
    rig r = random_rig();
    const double terms[] = {1, 2, 3, 4};
    const double *x = sent(&r, terms, sizeof terms);
    double *sums = sent(&r, terms, sizeof terms), result = 7;
    assert_status(rs_cuda_sum(&result, r.gpu, rs_doubles(terms, 4), NULL), RS_ERROR_ARGUMENT);
    assert_status(rs_cuda_sum(&result, NULL, rs_doubles(x, 4), NULL), RS_ERROR_ARGUMENT);
    assert_status(rs_cuda_sum(&result, r.gpu, (rs_array){x, 2, 12, RS_DOUBLE}, NULL),
                  RS_ERROR_ARGUMENT);
    assert_status(
        rs_cuda_sum(&result, r.gpu, (rs_array){(const char *)x + 4, 2, 8, RS_DOUBLE}, NULL),
        RS_ERROR_ARGUMENT);
    assert_status(rs_cuda_sum(&result, r.gpu, rs_doubles(x, 4), RS_OPTIONS(.method = RS_PLAIN)),
                  RS_ERROR_UNSUPPORTED);
    assert_status(rs_cuda_sum(&result, r.gpu, rs_doubles(x, 4),
                              RS_OPTIONS(.method = RS_GRID, .grid_bits = 2)),
                  RS_ERROR_BITS);
    assert_status(rs_cuda_scan(&result, r.gpu, rs_doubles(x, 1), NULL), RS_ERROR_ARGUMENT);
    assert_status(rs_cuda_scan(sums, r.gpu, rs_doubles(sums, 4), NULL), RS_ERROR_ARGUMENT);
    assert_status(rs_cuda_binned_add(&(rs_binned){0}, r.gpu, rs_doubles(x, 4)), RS_ERROR_ARGUMENT);
    const size_t wrong[][3] = {{1, 2, 4}, {0, 2, 3}, {0, 5, 4}};
    for (size_t i = 0; i < RT_COUNT_OF(wrong); i++)
        assert_status(rs_cuda_segmented_sum(sums, r.gpu, rs_doubles(x, 4),
                                            sent(&r, wrong[i], sizeof wrong[i]), 2, NULL),
                      RS_ERROR_LENGTH);
    assert_same_bits(result, 7);
    assert_same_sums(&r, sums, terms, 4);
    rs_cuda *other = NULL;
    assert_status(rs_cuda_create(&other, &(rs_cuda_options){.block_threads = 48}),
                  RS_ERROR_ARGUMENT);

    emulate((emulation){.failing_kernel = 1});
    assert_status(rs_cuda_sum(&result, r.gpu, rs_doubles(x, 4), NULL), RS_ERROR_DEVICE);
    assert_that(result == 7 && strstr(rs_cuda_error_text(), "CUDA error 719"));
    emulate((emulation){.no_driver = true});
    assert_status(rs_cuda_create(&other, NULL), RS_ERROR_DEVICE);
    assert_that(!other && strstr(rs_cuda_error_text(), "no NVIDIA driver"));
    close_rig(&r);
}
