#include "batches.h"

#include "hist/gradients/pair_rule.h"

plain_table table_with_ties(size_t rows, size_t features, size_t most_bins)
{
    plain_column *columns = ARRAY(plain_column, features);
    for (size_t f = 0; f < features; f++) {
        columns[f] = f && one_in(4)
                         ? columns[random_below(f)]
                         : random_discrete_column(rows, 1 + random_length(most_bins), one_in(3));
        if (!columns[f].levels && one_in(4)) {
            double *mirrored = ARRAY(double, rows);
            for (size_t row = 0; row < rows; row++)
                mirrored[row] = -columns[f].values[row];
            columns[f].values = mirrored;
        }
    }
    return (plain_table){rows, features, columns, NULL};
}

problem problem_on(plain_table table, bool small_integers)
{
    const int spread = (int)random_length(70);
    const double offset = one_in(5) ? random_wide(40) : 0;
    const double unit = one_in(5) ? random_wide(900) : 1;
    const size_t least_hessian = one_in(3) ? 0 : 1;
    double *g = ARRAY(double, table.rows), *h = ARRAY(double, table.rows);
    for (size_t row = 0; row < table.rows; row++) {
        g[row] =
            small_integers ? (double)random_below(3) - 1 : unit * (offset + random_wide(spread));
        h[row] = small_integers ? (double)(least_hessian + random_below(2 - least_hessian))
                                : fabs(random_wide(spread));
    }
    return (problem){table, g, h, .max_bin = RT_MAX_BINS, .grid_bits = one_in(4) ? 24 : 0};
}

static double random_penalty(size_t one_in_so_many)
{
    if (!one_in(one_in_so_many))
        return 0;
    return one_in(2) ? (double)(1 + random_below(3)) : fabs(random_wide(one_in(10) ? 1022 : 5));
}

rt_split_options random_options(void)
{
    rt_split_options options = {.size = sizeof options};
    options.lambda = random_penalty(2);
    options.alpha = random_penalty(3);
    options.gamma = random_penalty(4);
    options.min_child_weight = random_penalty(3);
    options.max_cat_to_onehot = random_length(one_in(4) ? 1000 : 10);
    return options;
}

pipeline built_pipeline(const batch *b, const rt_context *context)
{
    pipeline p = started_pipeline(b->problem, context, b->count);
    assert_ok(rt_histograms_build(p.histograms, p.gradients, b->rows, NULL, b->tasks, b->count));
    return p;
}

static rt_pair total_of(rt_sum_type type, const rt_cuts *cuts, const rt_pair *cells)
{
    rt_pair total = {0};
    for (size_t c = 0; rt_cuts_segments(cuts) && c <= rt_cuts_segment(cuts, 0)->bins; c++)
        total = rt_pair_add(type, total, cells[c]);
    return total;
}

static const rt_charge *random_charges(const rt_cuts *cuts)
{
    rt_charge *charges = ARRAY(rt_charge, rt_cuts_segments(cuts));
    for (size_t i = 0; i < rt_cuts_segments(cuts); i++) {
        charges[i].per_split = (double)random_below(3) / 2;
        charges[i].per_level = rt_cuts_segment(cuts, i)->categorical && one_in(2) ? 0.25 : 0;
    }
    return charges;
}

static batch make_batch(const problem *whole, rt_split_options options, size_t count, bool solved)
{
    batch b = {.problem = whole,
               .options = options,
               .count = count,
               .tasks = ARRAY(rt_histogram_task, count),
               .nodes = ARRAY(rt_split_node, count),
               .verdicts = ARRAY(verdict, count),
               .steps = ARRAY(double, count)};
    b.rows = random_order(whole->table.rows);
    const size_t *ends = random_boundaries(whole->table.rows, count);
    const uint32_t *slots = random_order(count);
    for (size_t n = 0; n < count; n++)
        b.tasks[n] = (rt_histogram_task){slots[n], ends[n], ends[n + 1] - ends[n]};

    pipeline p = built_pipeline(&b, test_context((rt_execution){.threads = 1}));
    const rt_gradient_summary *summary = rt_gradients_summary(p.gradients);
    b.options.charges = whole->sums == RT_SUMS_EXACT && one_in(3) ? random_charges(p.cuts) : NULL;
    const search s = {p.cuts, b.options, summary->gradient_grid.exponent,
                      summary->hessian_grid.exponent, summary->noise};
    for (size_t n = 0; n < count; n++) {
        const rt_pair *cells = read_slot(&p, slots[n]);
        b.nodes[n] =
            (rt_split_node){.slot = slots[n],
                            .total = total_of(whole->sums, p.cuts, cells),
                            .mask = n && one_in(3) ? random_flags(rt_cuts_segments(p.cuts)) : NULL};
        if (!solved)
            continue;
        b.verdicts[n] = try_every_split(&s, cells, &b.nodes[n]);
        b.steps[n] = specified_step(&s, b.nodes[n].total);
    }
    pipeline_free(&p);
    return b;
}

batch random_batch(const problem *whole, rt_split_options options, size_t count)
{
    return make_batch(whole, options, count, false);
}

batch solved_batch(const problem *whole, rt_split_options options, size_t count)
{
    return make_batch(whole, options, count, true);
}

problem random_problem(size_t most_rows, size_t most_features, size_t most_bins)
{
    const size_t rows = 10 + random_length(most_rows);
    const plain_table table = table_with_ties(rows, 1 + random_length(most_features), most_bins);
    return problem_on(table, one_in(2));
}
