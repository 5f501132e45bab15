/* usage: probe_layer REQUEST
 *
 * Computes one layer's result in one way, and prints a hash of its bits. The request is JSON, as
 * studies/matrix.py writes it. */
#include "runtime/collective/collective.h"
#include "runtime/messages/error.h"
#include "support.h"

#include <fenv.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct probe {
    const char *layer, *method;
    const rt_table *table;
    const double *gradient, *hessian; /* for each row */
    const rt_settings *settings;
    int shards, resumed;
    uint64_t digest; /* rank 0's */
} probe;

static bool is(const char *text, const char *name)
{
    return strcmp(text, name) == 0;
}

static void mix(uint64_t *digest, const void *bytes, size_t count)
{
    *digest = XXH3_64bits_withSeed(bytes, count, *digest);
}

static rt_range shard_of(const probe *p, int shard)
{
    const size_t rows = rt_table_rows(p->table), first = rows * (size_t)shard / (size_t)p->shards;
    return (rt_range){first, rows * (size_t)(shard + 1) / (size_t)p->shards - first};
}

/* ---- Sums ---- */

static void must_add(rs_status status)
{
    if (status != RS_OK)
        must(RT_FAIL(RT_ERROR_ARGUMENT, "%s", rs_status_text(status)));
}

/* A reproducible method's accumulator takes the shards in turn. A control adds their sums. */
static double add_gradients(const probe *p, const rt_execution *execution)
{
    rs_options options = {
        .size = sizeof options, .threads = execution->threads, .isa = (rs_isa)execution->isa};
    while (!is(rs_method_name(options.method), p->method))
        options.method++;
    rs_grid grid;
    rs_exact exact = {0};
    rs_binned binned;
    rs_gridded gridded;
    must_add(rs_grid_for(&grid, rs_doubles(p->gradient, rt_table_rows(p->table)), &options));
    must_add(rs_gridded_init(&gridded, grid));
    must_add(rs_binned_init(&binned, 0));
    double *parts = host_array((size_t)p->shards, sizeof *parts), total = 0;
    for (int shard = 0; shard < p->shards; shard++) {
        const rt_range rows = shard_of(p, shard);
        const rs_array terms = rs_doubles(p->gradient + rows.first, rows.count);
        must_add(rs_exact_add(&exact, terms, &options));
        must_add(rs_binned_add(&binned, terms, &options));
        must_add(rs_gridded_add(&gridded, terms, &options));
        must_add(rs_sum(&parts[shard], terms, &options));
    }
    must_add(rs_sum(&total, rs_doubles(parts, (size_t)p->shards), RS_OPTIONS(.method = RS_PLAIN)));
    return options.method == RS_EXACT    ? rs_exact_value(&exact, RS_DOUBLE, RS_NEAREST)
           : options.method == RS_BINNED ? rs_binned_value(&binned, RS_DOUBLE)
           : options.method == RS_GRID   ? rs_gridded_value(&gridded, RS_DOUBLE)
                                         : total;
}

/* ---- The other layers, on one shard. The program ends with them, so nothing is freed. ---- */

static uint64_t digest_of_cuts(const rt_cuts *cuts)
{
    uint64_t digest = 0;
    const rt_segment *segment;
    for (size_t s = 0; (segment = rt_cuts_segment(cuts, s)); s++)
        mix(&digest, segment->thresholds, segment->bins * sizeof *segment->thresholds);
    return digest;
}

static uint64_t digest_of_cells(const rt_histograms *root, const rt_cuts *cuts)
{
    RT_SCOPED rt_arena scratch = {0};
    rt_pair *cells = RT_NEW(&scratch, rt_pair, rt_cuts_cells(cuts));
    must(rt_arena_status(&scratch));
    must(rt_histograms_read(cells, root, 0));
    return XXH3_64bits(cells, rt_cuts_cells(cuts) * sizeof *cells);
}

/* Of the root's best split on each feature alone. */
static uint64_t digest_of_splits(const rt_histograms *root, const rt_cuts *cuts,
                                 const rt_gradient_summary *summary)
{
    RT_SCOPED rt_arena scratch = {0};
    bool *mask = RT_NEW(&scratch, bool, rt_cuts_segments(cuts));
    must(rt_arena_status(&scratch));
    rt_splitter *splitter = NULL;
    must(rt_splitter_create(&splitter, root,
                            &(rt_split_options){.size = sizeof(rt_split_options), .lambda = 1}));
    uint64_t digest = 0;
    for (size_t s = 0; s < rt_cuts_segments(cuts); s++) {
        rt_split split;
        mask[s] = true;
        must(rt_splitter_evaluate(&split, splitter, summary,
                                  &(rt_split_node){.total = summary->total, .mask = mask}, 1));
        mask[s] = false;
        mix(&digest, (double[]){split.gain, split.bin, split.missing_left}, 3 * sizeof(double));
    }
    return digest;
}

static uint64_t digest_below_trees(const probe *p, const rt_context *context, const rt_table *table,
                                   size_t first_row)
{
    rt_cuts *cuts = NULL;
    const rt_cut_options cutting = {sizeof cutting, .positional = is(p->method, "sampled")};
    must(rt_cuts_compute(&cuts, context, table, &cutting));
    if (is(p->layer, "cuts"))
        return digest_of_cuts(cuts);

    const rt_rounding rounding = {sizeof rounding,
                                  .sums = is(p->method, "int64")     ? RT_SUMS_EXACT
                                          : is(p->method, "float32") ? RT_SUMS_FLOAT32
                                                                     : RT_SUMS_FLOAT64,
                                  .prerounded = is(p->method, "pre-rounded")};
    const size_t rows = rt_table_rows(table);
    rt_matrix *matrix = NULL;
    rt_gradients *gradients = NULL;
    rt_histograms *root = NULL;
    must(rt_matrix_create(&matrix, context, table, cuts));
    must(rt_gradients_create(&gradients, context, rows, &rounding));
    must(rt_gradients_set(gradients, p->gradient + first_row, p->hessian + first_row));
    must(rt_histograms_create(&root, context, matrix, 1));
    must(rt_histograms_build(root, gradients, NULL, NULL, &(rt_histogram_task){.count = rows}, 1));
    return is(p->layer, "histogram")
               ? digest_of_cells(root, cuts)
               : digest_of_splits(root, cuts, rt_gradients_summary(gradients));
}

static rt_model *saved_halfway(rt_model *model, const rt_context *context, const rt_table *table)
{
    rt_trainer *trainer = NULL;
    must(rt_trainer_create(&trainer, context, model, table));
    while (rt_model_rounds(model) < rt_model_planned_rounds(model) / 2)
        must(rt_trainer_step(trainer));
    char *text = NULL;
    size_t bytes = 0;
    FILE *stream = open_memstream(&text, &bytes);
    must(stream ? rt_model_write(stream, model) : RT_FAIL(RT_ERROR_MEMORY, "out of memory"));
    fclose(stream);
    must(rt_model_parse(&model, text, bytes));
    return model;
}

static uint64_t digest_of_trees(const probe *p, const rt_context *context, const rt_table *table)
{
    rt_model *model = NULL;
    must(rt_model_create(&model, context, table, p->settings));
    if (p->resumed)
        model = saved_halfway(model, context, table);
    must(rt_train_on(model, context, table));
    char fingerprint[RT_FINGERPRINT_BYTES];
    rt_model_fingerprint(fingerprint, model);
    return XXH3_64bits(fingerprint, sizeof fingerprint);
}

static rt_status probe_shard(const rt_context *context, void *probe_)
{
    probe *p = probe_;
    const rt_range rows = shard_of(p, (int)rt_rank(context));
    RT_SCOPED rt_arena scratch = {0};
    uint32_t *own = RT_NEW(&scratch, uint32_t, rows.count);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t i = 0; i < rows.count; i++)
        own[i] = (uint32_t)(rows.first + i);
    rt_table *table = NULL;
    RT_TRY(rt_table_take(&table, context, p->table, own, rows.count));
    const uint64_t digest = is(p->layer, "trees")
                                ? digest_of_trees(p, context, table)
                                : digest_below_trees(p, context, table, rows.first);
    if (rt_rank(context) == 0)
        p->digest = digest;
    return RT_OK;
}

/* ---- The request ---- */

static const double *cells_of(const rt_column *column, size_t rows)
{
    double *cells = host_array(rows, sizeof *cells);
    rt_column_read(cells, column, 0, rows);
    return cells;
}

int main(int argc, char **argv)
{
    probe p = {.shards = 1};
    rt_read_options reading = {0};
    const char *table = NULL, *terms = NULL, *settings = NULL;
    int threads = 1, portable = 0, fixed_parts = 0, per_segment = 0, rounding_up = 0;
    if (argc != 2 ||
        json_unpack(
            json_loads(argv[1], 0, NULL), "{ss ss ss ss s?s ss ss s?i s?i s?b s?b s?b s?b s?b !}",
            "layer", &p.layer, "method", &p.method, "table", &table, "label", &reading.label,
            "weight", &reading.weight, "terms", &terms, "settings", &settings, "threads", &threads,
            "shards", &p.shards, "portable", &portable, "static", &fixed_parts, "per_segment",
            &per_segment, "rounding_up", &rounding_up, "resumed", &p.resumed) != 0) {
        fputs("error: this program is for experiments/run\n", stderr);
        return 2;
    }

    p.table = table_in(table, reading);
    const rt_table *pairs = table_in(terms, (rt_read_options){.label = "0"});
    p.gradient = cells_of(rt_table_label(pairs), rt_table_rows(pairs));
    p.hessian = cells_of(rt_table_feature(pairs, 0), rt_table_rows(pairs));
    p.settings = settings_in(rt_arena_string(&kept_objects, settings));
    const rt_context *context = context_of(
        (rt_execution){.threads = threads,
                       .isa = portable ? RT_ISA_PORTABLE : RT_ISA_AUTO,
                       .schedule = fixed_parts ? RT_SCHEDULE_STATIC : RT_SCHEDULE_DYNAMIC,
                       .evaluator = per_segment ? RT_EVALUATOR_PER_SEGMENT : RT_EVALUATOR_AUTO});

    fesetround(rounding_up ? FE_UPWARD : FE_TONEAREST);
    if (is(p.layer, "sum"))
        mix(&p.digest, &(double){add_gradients(&p, rt_context_execution(context))}, sizeof(double));
    else
        must(rt_run_shards(context, p.shards, probe_shard, &p));
    printf("%016llx\n", (unsigned long long)p.digest);
    return 0;
}
