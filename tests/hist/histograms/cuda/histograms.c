/* Rounding and histograms on an emulated GPU, against the plain loop that checks the CPU's. */
#include "inputs.h"
#include "script.h"
#include "support/float_modes.h"
#include "support/gpu.h"

#include <string.h>

static void assert_plays_on_a_gpu(const problem *whole, size_t most_slots)
{
    const size_t shards = one_in(4) ? 2 + random_below(2) : 1;
    const script sc = random_script(whole, shards, most_slots);
    const int mode = (int)random_below(FLOAT_MODES);
    assert_plays(sc, random_gpu(), mode);
    assert_that(emulator_counted().live_allocations == 0);
}

static problem of_any_kind(size_t rows, size_t features)
{
    problem whole = random_problem(rows, features);
    whole.table = one_in(3) ? thinned(whole.table) : whole.table;
    whole.bound = one_in(4) ? RT_GRID_BOUND_LARGEST : RT_GRID_BOUND_SIGNS;
    whole.every_value = one_in(6);
    return one_in(3) ? with_prerounded_floats(whole) : whole;
}

Test(cuda_histograms, match_a_plain_loop)
{
    for_each_trial(60) {
        const size_t rows = random_length(4000);
        const problem whole = of_any_kind(rows, random_length(20));
        assert_plays_on_a_gpu(&whole, 8);
    }
}

Test(cuda_histograms, match_a_plain_loop_when_blocks_divide_a_node)
{
    for_each_trial(6) {
        const size_t rows = 5000 + random_below(10000);
        const problem whole = of_any_kind(rows, 1 + random_below(9));
        assert_plays_on_a_gpu(&whole, 2);
    }
}

Test(cuda_histograms, match_a_plain_loop_with_many_groups)
{
    for_each_trial(4) {
        const size_t rows = 100 + random_below(300);
        problem whole = of_any_kind(rows, 130 + random_below(200));
        whole.max_bin = one_in(2) ? 4 : whole.max_bin;
        assert_plays_on_a_gpu(&whole, 2);
    }
}

Test(cuda_histograms, match_a_plain_loop_with_32_bit_bins)
{
    enum { ROWS = UINT16_MAX + 9 };
    problem whole = random_gradients(ROWS);
    double *values = ARRAY(double, ROWS);
    for (size_t row = 0; row < ROWS; row++)
        values[row] = (double)row;
    whole.table = (plain_table){ROWS, 1, &(plain_column){values, 0}, NULL};
    whole.every_value = true;
    assert_plays_on_a_gpu(&whole, 1);
}

static const rt_pair *root_under(const problem *whole, uint64_t seed, size_t *cells)
{
    const rt_context *gpu =
        gpu_context((emulation){.seed = seed}, (rt_execution){.block_threads = 64});
    pipeline p = started_pipeline(whole, gpu, 1);
    const rt_histogram_task all = {.count = whole->table.rows};
    assert_ok(rt_histograms_build(p.histograms, p.gradients, NULL, NULL, &all, 1));
    const rt_pair *root = read_slot(&p, 0);
    *cells = rt_cuts_cells(p.cuts);
    pipeline_free(&p);
    return root;
}

Test(cuda_histograms, differ_by_schedule_only_with_plain_floats)
{
    enum { ROWS = 3000 };
    double *x = ARRAY(double, ROWS), *g = ARRAY(double, ROWS), *h = ARRAY(double, ROWS);
    for (size_t row = 0; row < ROWS; row++) {
        x[row] = (double)(1 + random_below(20));
        g[row] = random_normal();
        h[row] = random_uniform();
    }
    for (rt_sum_type type = RT_SUMS_EXACT; type <= RT_SUMS_FLOAT32; type++) {
        for (int prerounded = 0; prerounded <= 1; prerounded++) {
            const problem whole = {{ROWS, 1, &(plain_column){x, 0}, NULL},
                                   g,
                                   h,
                                   .sums = type,
                                   .prerounded = prerounded};
            size_t cells = 0;
            const rt_pair *first = root_under(&whole, 1, &cells),
                          *second = root_under(&whole, 2, &cells);
            const bool same = memcmp(first, second, cells * sizeof *first) == 0;
            assert_that(same == (type == RT_SUMS_EXACT || prerounded));
        }
    }
}

Test(cuda_histograms, refuse_objects_from_another_device)
{
    const problem whole = random_problem(100, 3);
    const rt_context *gpu = random_gpu();
    pipeline here = started_pipeline(&whole, random_context(), 1);
    pipeline there = started_pipeline(&whole, gpu, 1);
    rt_histograms *mixed = NULL;
    assert_fails(rt_histograms_create(&mixed, gpu, here.matrix, 1), RT_ERROR_ARGUMENT,
                 "different devices");
    const rt_histogram_task all = {.count = 100};
    assert_fails(rt_histograms_build(here.histograms, there.gradients, NULL, NULL, &all, 1),
                 RT_ERROR_ARGUMENT, "different devices");
    pipeline_free(&here);
    pipeline_free(&there);
}
