/* Whole trainings and predictions on an emulated GPU, against the CPU's. */
#include "training.h"
#include "hist/bins/matrix.h"
#include "reprosum/math/ieee.h"
#include "runtime/loops.h"
#include "support/gpu.h"

#include <string.h>

static const char *pick(const char *const *choices, size_t count)
{
    return choices[random_below(count)];
}

#define PICK(...)                                                                                  \
    pick((const char *[]){__VA_ARGS__}, sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))

static problem small_problem(const char *objective)
{
    rt_synthesis synthesis = {.objective = objective, .seed = random_bits()};
    synthesis.rows = 50 + random_length(1500);
    synthesis.features = 1 + random_below(9);
    synthesis.mixed = !one_in(4);
    synthesis.weight_spread = (double)random_below(3);
    const char *growth = PICK("max-depth=3", "max-depth=4 min-child-samples=7", "max-leaves=6",
                              "max-depth=3 max-delta-step=0.2 reg-alpha=0.5");
    const char *bins = PICK("max-bin=16", "max-bin=64", "max-bin=300",
                            "tree-method=approx max-bin=32", "tree-method=exact");
    const char *draws = PICK("", "subsample=0.6", "colsample-bytree=0.7 colsample-bynode=0.6");
    const char *levels = PICK("", "max-set-levels=5 level-penalty=0.5", "many-levels=3");
    return (problem){synthetic(synthesis), settings_of("objective=%s rounds=2 %s %s %s %s",
                                                       objective, growth, bins, draws, levels)};
}

static void assert_predicts_as_the_cpu(const rt_model *model, const rt_table *table)
{
    const size_t count = rt_table_rows(table) * rt_model_outputs(model);
    const size_t leaf_count = rt_table_rows(table) * rt_model_trees(model);
    double *got = ARRAY(double, count);
    uint32_t *leaves = ARRAY(uint32_t, 2 * leaf_count);
    assert_ok(rt_predict(got, random_gpu(), model, table, RT_PREDICT_MARGIN));
    assert_that(memcmp(got, predicted(model, table, RT_PREDICT_MARGIN), count * sizeof *got) == 0);
    assert_ok(rt_predict_leaves(leaves, random_gpu(), model, table));
    assert_ok(rt_predict_leaves(leaves + leaf_count, random_context(), model, table));
    assert_that(memcmp(leaves, leaves + leaf_count, leaf_count * sizeof *leaves) == 0);
}

Test(cuda_training, gives_the_cpus_model_for_every_objective)
{
    static const char *const objectives[] = {
        "regression", "binary",       "multiclass",     "poisson",  "gamma",
        "tweedie",    "pseudo-huber", "absolute-error", "quantile", "ranking"};
    size_t next = 0;
    for_each_trial(8 * RT_COUNT_OF(objectives)) {
        const problem p = small_problem(objectives[next++ % RT_COUNT_OF(objectives)]);
        const rt_model *expected = trained(random_context(), p.table, p.settings);
        assert_same_print(print_of(trained(random_gpu(), shuffled(p.table), p.settings)),
                          print_of(expected));
        assert_predicts_as_the_cpu(expected, p.table);
        assert_that(emulator_counted().live_allocations == 0);
    }
}

Test(cuda_training, gives_it_for_every_block_size_and_with_no_room_for_histograms)
{
    rt_table *table = synthetic((rt_synthesis){.rows = 2100, .features = 3, .mixed = true});
    const rt_settings *settings = settings_of("rounds=1 max-depth=3 max-bin=32 subsample=0.8");
    const print expected = print_of(trained(random_context(), table, settings));
    for (int threads = 32; threads <= 1024; threads += threads < 160 ? 32 : 288) {
        const rt_execution execution = {.block_threads = threads, .histogram_bytes = one_in(2)};
        assert_same_print(
            print_of(trained(gpu_context(random_emulation(), execution), table, settings)),
            expected);
    }
}

/* Its cells take more bytes than its bins. */
Test(cuda_training, cuts_and_bins_a_long_table_there_if_it_fits)
{
    const size_t rows = RT_LEAST_SENT_ROWS + 5;
    rt_table *table = synthetic((rt_synthesis){.rows = rows, .features = 3, .mixed = true});
    const rt_settings *settings = settings_of("rounds=1 max-depth=2");
    const print expected = print_of(trained(random_context(), table, settings));
    size_t sent[2];
    for (size_t roomy = 0; roomy < 2; roomy++) {
        const emulation device = {.memory_bytes = roomy ? 0 : 3 << 20};
        const rt_execution execution = {.histogram_bytes = 1 << 16};
        assert_same_print(print_of(trained(gpu_context(device, execution), table, settings)),
                          expected);
        sent[roomy] = emulator_counted().bytes_sent;
    }
    assert_that(sent[1] > sent[0]);
}

Test(cuda_training, gives_it_when_shards_share_the_device)
{
    for_each_trial(3) {
        const problem p = small_problem(PICK("binary", "quantile"));
        const size_t rows = rt_table_rows(p.table), cut = random_below(rows);
        rt_table *parts[] = {stretch_of(p.table, 0, cut), stretch_of(p.table, 0, 0),
                             stretch_of(p.table, cut, rows - cut)};
        assert_same_print(print_of_shards(random_gpu(), parts, 3, p.settings),
                          print_of(trained(random_context(), p.table, p.settings)));
    }
}

Test(cuda_training, gives_the_cpus_voting_model)
{
    for_each_trial(4) {
        const problem p = small_problem(PICK("binary", "regression"));
        assert_ok(rt_settings_set(p.settings, "tree-learner", "voting"));
        assert_ok(rt_settings_set(p.settings, "top-k", "1"));
        const size_t rows = rt_table_rows(p.table), cut = random_below(rows);
        rt_table *parts[] = {stretch_of(p.table, 0, cut), stretch_of(p.table, cut, rows - cut)};
        assert_same_print(print_of_shards(random_gpu(), parts, 2, p.settings),
                          print_of_shards(random_context(), parts, 2, p.settings));
    }
}

static double auc_of(const rt_context *context, const rt_model *model, const rt_table *table)
{
    double value = 0;
    assert_ok(rt_evaluate(&value, context, model, table, (const char *[]){"auc"}, 1));
    return value;
}

/* Stumps tie nearly all scores, and deep trees few. The longest lists have over 32 strips. */
Test(cuda_training, measures_the_cpus_auc)
{
    size_t trial = 0;
    for_each_trial(12) {
        const bool is_long = trial++ % 12 == 0;
        rt_table *table =
            synthetic((rt_synthesis){.objective = is_long ? "binary" : PICK("binary", "multiclass"),
                                     .seed = random_bits(),
                                     .rows = is_long ? 35000 : 50 + random_length(2500),
                                     .features = 4,
                                     .weight_spread = (double)random_below(3) * 4});
        const rt_model *model = trained(
            random_context(), table,
            settings_of("%s", PICK("rounds=1 max-depth=1", "rounds=2 max-depth=3", "rounds=9")));
        const rt_table *measured =
            is_long || !one_in(4) ? table : stretch_of(table, 0, 1 + random_below(3));
        const rt_context *gpu =
            is_long ? gpu_context((emulation){.processors = 8}, (rt_execution){0}) : random_gpu();
        const double found = auc_of(gpu, model, measured);
        assert_that(rs_bits_of(found) == rs_bits_of(auc_of(random_context(), model, measured)));
        assert_that(emulator_counted().live_allocations == 0);
    }
}

Test(cuda_training, differs_by_schedule_with_plain_atomics)
{
    rt_table *table = synthetic((rt_synthesis){.rows = 1500, .features = 4});
    for (size_t i = 0; i < 2; i++) {
        const rt_settings *settings =
            settings_of("rounds=1 max-depth=3 max-bin=16 relax=%s", i ? "sums32" : "sums");
        print prints[2];
        for (uint64_t seed = 0; seed < 2; seed++)
            prints[seed] = print_of(
                trained(gpu_context((emulation){.seed = seed}, (rt_execution){.block_threads = 64}),
                        table, settings));
        assert_that(strcmp(prints[0].text, prints[1].text) != 0);
    }
}

/* ---- What a round costs ---- */

/* Of the first round, with a watched table. */
static emulator_counts one_round(size_t rows, int depth, const char *metric)
{
    rt_table *table = synthetic(
        (rt_synthesis){.objective = "binary", .rows = rows, .features = 6, .mixed = true});
    const rt_context *gpu = gpu_context(
        (emulation){0}, (rt_execution){.evaluator = RT_EVALUATOR_PER_SEGMENT, .block_threads = 32});
    rt_model *model = NULL;
    rt_trainer *trainer = NULL;
    assert_ok(rt_model_create(
        &model, gpu, table,
        settings_of("max-depth=%d max-bin=16 subsample=0.9 min-child-samples=2 metric=%s", depth,
                    metric)));
    assert_ok(rt_trainer_create(&trainer, gpu, model, table));
    assert_ok(rt_trainer_watch(trainer, stretch_of(table, 0, rows / 3)));
    const emulator_counts before = emulator_counted();
    assert_ok(rt_trainer_step(trainer));
    emulator_counts counts = emulator_counted();
    counts.allocations -= before.allocations;
    counts.launches -= before.launches;
    counts.waits -= before.waits;
    counts.bytes_sent -= before.bytes_sent;
    counts.bytes_fetched -= before.bytes_fetched;
    rt_trainer_free(trainer);
    rt_model_free(model);
    return counts;
}

Test(cuda_training, allocates_nothing_in_a_round_and_launches_by_level)
{
    const emulator_counts shallow = one_round(3000, 2, "logloss"),
                          deep = one_round(3000, 7, "logloss");
    cr_log_info("depth 2: %zu launches, %zu waits; depth 7: %zu and %zu", shallow.launches,
                shallow.waits, deep.launches, deep.waits);
    assert_that(shallow.allocations == 0 && deep.allocations == 0);
    /* Eight for each depth, two more to count and order the levels, and four to count rows. */
    assert_that(deep.launches - shallow.launches <= 5 * (8 + 2 + 4));
    assert_that(deep.waits - shallow.waits <= 5);
    /* The grids, the totals, the rows that were drawn, and the metric. */
    assert_that(shallow.waits == 2 + 4);
}

Test(cuda_training, keeps_the_rows_on_the_device)
{
    for (size_t m = 0; m < 2; m++) {
        const char *metric = m ? "auc" : "logloss";
        const emulator_counts few = one_round(1000, 2, metric), many = one_round(9000, 2, metric);
        assert_that(many.bytes_sent + many.bytes_fetched <
                    few.bytes_sent + few.bytes_fetched + 1000);
        assert_that(many.allocations == 0);
    }
}

/* ---- Failures ---- */

static rt_status train_and_predict(const rt_context *gpu, const rt_table *table,
                                   const rt_settings *settings)
{
    rt_model *model = NULL;
    rt_trainer *trainer = NULL;
    rt_status status = rt_model_create(&model, gpu, table, settings);
    status = status ? status : rt_trainer_create(&trainer, gpu, model, table);
    status = status ? status : rt_trainer_watch(trainer, table);
    status = status ? status : rt_trainer_step(trainer);
    if (status == RT_OK)
        status =
            rt_predict(ARRAY(double, rt_table_rows(table)), gpu, model, table, RT_PREDICT_MARGIN);
    rt_trainer_free(trainer);
    rt_model_free(model);
    return status;
}

Test(cuda_training, reports_the_failure_of_any_call_and_leaks_nothing)
{
    rt_table *table =
        synthetic((rt_synthesis){.objective = "binary", .rows = 60, .features = 6, .mixed = true});
    const rt_settings *settings =
        settings_of("max-depth=2 max-bin=8 subsample=0.9 min-child-samples=2 metric=logloss,auc");
    const rt_context *gpu =
        gpu_context((emulation){0}, (rt_execution){.threads = 1, .block_threads = 32});
    assert_ok(train_and_predict(gpu, table, settings));
    const emulator_counts all = emulator_counted();
    for (size_t n = 1; n <= all.calls + all.launches; n++) {
        emulate(n <= all.calls ? (emulation){.failing_call = n}
                               : (emulation){.failing_kernel = n - all.calls});
        const rt_status status = train_and_predict(gpu, table, settings);
        cr_assert(status == RT_ERROR_DEVICE || status == RT_ERROR_MEMORY,
                  "failure %zu gave status %d", n, status);
        assert_that(strstr(rt_error_message(), "the GPU") &&
                    emulator_counted().live_allocations == 0);
    }
}

/* ---- Every barrier is needed, and its loss is seen ---- */

Test(cuda_training, fails_under_the_emulator_without_any_one_barrier)
{
    /* Its longest segment spans tiles, and the root's segments more than a block of them. Its
     * first two groups are in shared memory, and one block has a piece of both. */
    enum { ROWS = 9000 };
    double *x = ARRAY(double, ROWS), *codes = ARRAY(double, ROWS), *y = ARRAY(double, ROWS);
    double *coarse = ARRAY(double, ROWS);
    for (size_t row = 0; row < ROWS; row++) {
        x[row] = random_normal();
        coarse[row] = (double)random_below(300);
        codes[row] = (double)random_below(100);
        y[row] = x[row] + random_normal();
    }
    rt_table *table = NULL;
    const rt_column numbers = {.size = sizeof numbers, .cells = x, .stride = sizeof *x};
    rt_column levels = numbers, label = numbers, few = numbers;
    few.cells = coarse;
    levels.cells = codes;
    levels.categorical = true;
    label.cells = y;
    assert_ok(rt_table_create(&table, ROWS));
    assert_ok(rt_table_add(table, RT_FEATURE, &few));
    for (size_t copy = 0; copy < 2; copy++)
        assert_ok(rt_table_add(table, RT_FEATURE, &numbers));
    assert_ok(rt_table_add(table, RT_FEATURE, &levels));
    assert_ok(rt_table_add(table, RT_LABEL, &label));
    const rt_settings *settings = settings_of("max-depth=1 tree-method=exact column-order=given");
    const rt_context *gpu = gpu_context((emulation){0}, (rt_execution){.block_threads = 64});
    assert_ok(train_and_predict(gpu, table, settings));

    const size_t barriers = emulator_counted().barriers;
    assert_that(barriers >= 8);
    for (size_t b = 1; b <= barriers; b++) {
        emulate((emulation){.seed = random_bits(), .removed_barrier = b});
        cr_expect_eq(train_and_predict(gpu, table, settings), RT_ERROR_DEVICE, "without %zu", b);
        cr_assert(strstr(rt_error_message(), "in a race"), "without %zu: %s", b,
                  rt_error_message());
    }
    rt_table_free(table);
}
