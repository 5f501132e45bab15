#include "hist/sorting/few_keys.h"
#include "inputs.h"
#include "reference.h"
#include "runtime/collective/collective.h"
#include "runtime/loops.h"

enum { MOST_SHARDS = 7 };

typedef struct cut_job {
    size_t shards;
    rt_cut_options options;
    rt_table *tables[MOST_SHARDS];
    rt_cuts *cuts[MOST_SHARDS];
} cut_job;

/* Shard s gets the rows order[ends[s]] up to order[ends[s + 1]]. */
static cut_job deal(const plain_table *table, int max_bin, const uint32_t *order,
                    const size_t *ends, size_t shards)
{
    cut_job job = {.shards = shards, .options = {.size = sizeof job.options, .max_bin = max_bin}};
    job.options.every_value = max_bin == EVERY_VALUE;
    for (size_t s = 0; s < shards; s++)
        job.tables[s] = store_rows(table, order + ends[s], ends[s + 1] - ends[s]);
    return job;
}

static cut_job undivided(const plain_table *table, int max_bin, const uint32_t *order)
{
    return deal(table, max_bin, order, (size_t[]){0, table->rows}, 1);
}

static rt_status cut_shard(const rt_context *context, void *job_)
{
    cut_job *job = job_;
    const size_t s = rt_rank(context);
    return rt_cuts_compute(&job->cuts[s], context, job->tables[s], &job->options);
}

static rt_status run(cut_job *job, const rt_context *context)
{
    return job->shards == 1 ? cut_shard(context, job)
                            : rt_run_shards(context, (int)job->shards, cut_shard, job);
}

static void release(cut_job *job)
{
    for (size_t s = 0; s < job->shards; s++) {
        rt_cuts_free(job->cuts[s]);
        rt_table_free(job->tables[s]);
    }
}

static void assert_cuts(cut_job job, const rt_context *context, reference_cuts expected)
{
    assert_ok(run(&job, context));
    for (size_t s = 0; s < job.shards; s++)
        assert_same_cuts(job.cuts[s], expected);
    release(&job);
}

static void assert_refused(cut_job job, rt_status status, const char *text)
{
    assert_fails(run(&job, random_context()), status, text);
    release(&job);
}

static plain_table one_column(const double *values, size_t rows)
{
    plain_column *column = ARRAY(plain_column, 1);
    column->values = values;
    return (plain_table){.rows = rows, .features = 1, .columns = column};
}

/* Holds the reference to the known answer too. No thresholds means that the column is unused. */
static void assert_thresholds(plain_table table, int max_bin, const double *thresholds, size_t bins)
{
    const reference_cuts expected = cut_by_sorting(&table, max_bin);
    assert_that(expected.cells == (bins ? bins + 1 : 0));
    for (size_t bin = 0; bin < bins; bin++)
        assert_same_bits(expected.segments[0].thresholds[bin], thresholds[bin]);
    assert_cuts(undivided(&table, max_bin, random_order(table.rows)), random_context(), expected);
}

Test(cuts, few_values_get_a_bin_each)
{
    assert_thresholds(one_column(DOUBLES(1, 1, 1, 1, 1, 2, 4)), 3, DOUBLES(1.5, 3, INFINITY));
}

Test(cuts, many_values_are_cut_at_even_quantiles)
{
    assert_thresholds(one_column(DOUBLES(1, 2, 3, 4, 5, 6, 7)), 3, DOUBLES(3.5, 5.5, INFINITY));
}

Test(cuts, a_heavy_value_takes_only_one_bin)
{
    assert_thresholds(one_column(DOUBLES(0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 5, 6)), 4,
                      DOUBLES(0.5, 2.5, 4.5, INFINITY));
}

Test(cuts, weights_count_as_repeats)
{
    plain_table table = one_column(DOUBLES(1, 2, 3, 4, 5));
    table.weights = (const double[]){0.375, 0.125, 0.125, 0.125, 0.25};
    assert_thresholds(table, 2, DOUBLES(2.5, INFINITY));
}

Test(cuts, missing_values_take_a_bin_unless_there_are_only_two)
{
    const plain_table table = one_column(DOUBLES(1, 2, 3, 4, 5, 6, NAN));
    assert_thresholds(table, 4, DOUBLES(2.5, 4.5, INFINITY));
    assert_thresholds(table, 3, DOUBLES(3.5, INFINITY));
    assert_thresholds(table, 2, DOUBLES(3.5, INFINITY));
}

Test(cuts, a_threshold_separates_any_neighbours)
{
    assert_thresholds(one_column(DOUBLES(1 + 0x1p-52, 1 + 0x1p-51)), 0,
                      DOUBLES(1 + 0x1p-52, INFINITY));
    assert_thresholds(one_column(DOUBLES(-0x1p-1074, -0.0, 0x1p-1074)), 0,
                      DOUBLES(-0x1p-1074, 0, INFINITY));
    assert_thresholds(one_column(DOUBLES(0x1p1023, 0x1.8p1023)), 0, DOUBLES(0x1.4p1023, INFINITY));
    assert_thresholds(one_column(DOUBLES(-INFINITY, -0.0, INFINITY)), 0,
                      DOUBLES(-INFINITY, 0, INFINITY));
    assert_thresholds(one_column(DOUBLES(-INFINITY, INFINITY)), 0, DOUBLES(-INFINITY, INFINITY));
}

Test(cuts, a_column_that_cannot_be_split_has_no_segment)
{
    assert_thresholds(one_column(NULL, 0), 0, NULL, 0);
    assert_thresholds(one_column(DOUBLES(7, 7, 7)), 0, NULL, 0);
    assert_thresholds(one_column(DOUBLES(0.0, -0.0)), 0, NULL, 0);
    assert_thresholds(one_column(DOUBLES(NAN, NAN)), 0, NULL, 0);
    assert_thresholds(one_column(DOUBLES(7, NAN)), 0, DOUBLES(INFINITY));
}

static void assert_matches_sorting(size_t rows, size_t features)
{
    const plain_table table = hostile_table(rows, features);
    const int max_bin = random_max_bin();
    const reference_cuts expected = cut_by_sorting(&table, max_bin);
    assert_cuts(undivided(&table, max_bin, identity_order(rows)), random_context(), expected);
    assert_cuts(undivided(&table, max_bin, random_order(rows)), random_context(), expected);
}

Test(cuts, match_sorting_on_short_columns)
{
    for_each_trial(400) {
        const size_t rows = random_length(3000);
        assert_matches_sorting(rows, random_length(8));
    }
}

Test(cuts, match_sorting_on_long_columns)
{
    for_each_trial(20)
        assert_matches_sorting(3000 + random_below(137000), 3);
}

/* Around both the number of bins and the most values that are counted in place of sorting. */
Test(cuts, match_sorting_on_long_columns_of_few_values)
{
    for_each_trial(40) {
        const size_t rows = 6000 + random_below(3000);
        const size_t values = (one_in(2) ? 256 : RT_FEW_KEYS) - 2 + random_below(5);
        double *cells = ARRAY(double, rows);
        for (size_t row = 0; row < rows; row++)
            cells[row] = row < values ? (double)row : (double)random_length(values - 1);
        cells[rows - 1] = one_in(2) ? NAN : 0;
        plain_table table = one_column(cells, rows);
        table.weights = one_in(2) ? random_weights(rows) : NULL;
        assert_cuts(undivided(&table, 256, random_order(rows)), random_context(),
                    cut_by_sorting(&table, 256));
    }
}

Test(cuts, match_sorting_on_wide_tables)
{
    for_each_trial(15) {
        const size_t rows = random_length(700);
        assert_matches_sorting(rows, 9 + random_below(300));
    }
}

Test(cuts, are_the_same_on_every_isa_and_thread_count)
{
    for_each_trial(30) {
        const plain_table table = hostile_table(random_length(20000), 5);
        const int max_bin = random_max_bin();
        const reference_cuts expected = cut_by_sorting(&table, max_bin);
        for (const rt_context **context = every_isa_and_threading(); *context; context++)
            assert_cuts(undivided(&table, max_bin, identity_order(table.rows)), *context, expected);
    }
}

Test(cuts, are_the_same_however_rows_are_sharded)
{
    for_each_trial(100) {
        const size_t rows = random_length(20000), shards = 2 + random_below(MOST_SHARDS - 1);
        const plain_table table = hostile_table(rows, 1 + random_below(4));
        const int max_bin = random_max_bin();
        const uint32_t *order = one_in(2) ? identity_order(rows) : random_order(rows);
        const cut_job job = deal(&table, max_bin, order, random_boundaries(rows, shards), shards);
        assert_cuts(job, random_context(), cut_by_sorting(&table, max_bin));
    }
}

static void assert_matches_sorting_on_any_shards(const plain_table *table, int max_bin)
{
    const size_t rows = table->rows, shards = one_in(2) ? 1 : 2 + random_below(MOST_SHARDS - 1);
    const cut_job job =
        deal(table, max_bin, random_order(rows), random_boundaries(rows, shards), shards);
    assert_cuts(job, random_context(), cut_by_sorting(table, max_bin));
}

Test(cuts, match_sorting_on_sparse_columns)
{
    for_each_trial(150) {
        const size_t rows = random_length(10000);
        const plain_table table = thinned(hostile_table(rows, 1 + random_length(12)));
        assert_matches_sorting_on_any_shards(&table, random_max_bin());
    }
}

Test(cuts, can_give_every_value_a_bin)
{
    for_each_trial(100) {
        const size_t rows = random_length(one_in(10) ? 200000 : 5000);
        const plain_table table = hostile_table(rows, 1 + random_below(4)), thin = thinned(table);
        assert_matches_sorting_on_any_shards(one_in(2) ? &table : &thin, EVERY_VALUE);
    }
}

Test(cuts, have_the_same_segments_under_any_weights)
{
    for_each_trial(200) {
        plain_table table = hostile_table(1 + random_length(300), 6);
        table.weights = NULL;
        const int max_bin = 2 + (int)random_length(20);
        const reference_cuts unweighted = cut_by_sorting(&table, max_bin);
        table.weights = random_weights(table.rows);
        cut_job job = undivided(&table, max_bin, identity_order(table.rows));
        assert_ok(run(&job, random_context()));
        assert_that(rt_cuts_segments(job.cuts[0]) == unweighted.count);
        for (size_t s = 0; s < unweighted.count; s++)
            assert_that(rt_cuts_segment(job.cuts[0], s)->feature == unweighted.segments[s].feature);
        release(&job);
    }
}

static plain_table counting_from_1(size_t rows)
{
    double *values = ARRAY(double, rows);
    for (size_t row = 0; row < rows; row++)
        values[row] = (double)row + 1;
    return one_column(values, rows);
}

Test(cuts, can_fill_the_most_bins)
{
    const plain_table table = counting_from_1(RT_MAX_BINS + 1000);
    const reference_cuts expected = cut_by_sorting(&table, RT_MAX_BINS);
    assert_that(expected.segments[0].bins == RT_MAX_BINS);
    assert_cuts(undivided(&table, RT_MAX_BINS, random_order(table.rows)), random_context(),
                expected);
}

/* Learners that cut a sample, or each rank's own rows, fail this. */
Test(cuts, of_a_sorted_column_are_even_in_any_order_and_over_ranks)
{
    enum { ROWS = 300000, BINS = 256 };
    const plain_table table = counting_from_1(ROWS);
    double thresholds[BINS];
    for (size_t bin = 0; bin < BINS; bin++)
        thresholds[bin] = bin + 1 < BINS ? ceil((double)(bin + 1) * ROWS / BINS) + 0.5 : INFINITY;
    const reference_cuts even = {&(rt_segment){.bins = BINS, .thresholds = thresholds}, 1,
                                 BINS + 1};

    const uint32_t *ascending = identity_order(ROWS);
    uint32_t *descending = ARRAY(uint32_t, ROWS);
    for (uint32_t i = 0; i < ROWS; i++)
        descending[i] = ROWS - 1 - i;
    const size_t thirds[] = {0, ROWS / 3, 2 * ROWS / 3, ROWS};
    assert_cuts(undivided(&table, 0, ascending), random_context(), even);
    assert_cuts(undivided(&table, 0, descending), random_context(), even);
    assert_cuts(undivided(&table, 0, random_order(ROWS)), random_context(), even);
    assert_cuts(deal(&table, 0, ascending, thirds, 3), random_context(), even);
}

static double positional_median(cut_job job)
{
    job.options.positional = true;
    assert_ok(run(&job, random_context()));
    const double median = rt_cuts_segment(job.cuts[0], 0)->thresholds[0];
    release(&job);
    return median;
}

Test(cuts, the_positional_control_depends_on_shards_and_on_the_order_of_many_rows)
{
    const plain_table few = counting_from_1(100), many = counting_from_1(300000);
    assert_same_bits(positional_median(undivided(&few, 2, random_order(100))), 50.5);
    assert_same_bits(
        positional_median(deal(&few, 2, identity_order(100), (size_t[]){0, 50, 100}, 2)), 25.5);
    assert_that(positional_median(undivided(&many, 2, identity_order(many.rows))) !=
                positional_median(undivided(&many, 2, random_order(many.rows))));
}

Test(cuts, the_positional_control_samples_the_same_rows_of_a_sparse_column)
{
    enum { ROWS = 290000, COPIES = 4 }; /* each is stored in its own way */
    double *values = ARRAY(double, ROWS);
    for (size_t row = 0; row < ROWS; row++)
        values[row] = one_in(3) ? random_normal() : 0;
    plain_column columns[COPIES];
    for (size_t f = 0; f < COPIES; f++)
        columns[f] = (plain_column){values, 0};
    cut_job job = undivided(&(plain_table){ROWS, COPIES, columns, NULL}, 16, identity_order(ROWS));
    const rt_column dense = {.size = sizeof dense, .cells = values, .stride = sizeof *values};
    assert_ok(rt_table_add(job.tables[0], RT_FEATURE, &dense));
    job.options.positional = true;
    assert_ok(run(&job, random_context()));
    const rt_segment *expected = rt_cuts_segment(job.cuts[0], COPIES);
    for (size_t f = 0; f < COPIES; f++)
        for (size_t bin = 0; bin < expected->bins; bin++)
            assert_same_bits(rt_cuts_segment(job.cuts[0], f)->thresholds[bin],
                             expected->thresholds[bin]);
    release(&job);
}

Test(cuts, refuse_max_bin_out_of_range)
{
    const plain_table table = counting_from_1(3);
    static const int refused[] = {-1, 1, RT_MAX_BINS + 1};
    for (size_t i = 0; i < RT_COUNT_OF(refused); i++)
        assert_refused(undivided(&table, refused[i], identity_order(3)), RT_ERROR_ARGUMENT,
                       "max_bin");
}

Test(cuts, a_bad_weight_in_one_shard_ends_them_all)
{
    static const double refused[] = {0, -1, NAN, INFINITY};
    plain_table table = counting_from_1(3);
    for (size_t i = 0; i < RT_COUNT_OF(refused); i++) {
        const double weights[] = {1, refused[i], 1};
        table.weights = weights;
        assert_refused(deal(&table, 0, identity_order(3), (size_t[]){0, 1, 2, 3}, 3), RT_ERROR_DATA,
                       "weights");
    }
}
