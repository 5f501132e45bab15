#include "training.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MOST_KEPT = 1 << 16, MOST_SHARDS = 8 };

static struct {
    rt_settings *settings;
    rt_table *table;
    rt_model *model;
} kept[MOST_KEPT];
static size_t kept_count;

static void free_kept(void)
{
    for (size_t i = 0; i < kept_count; i++) {
        rt_settings_free(kept[i].settings);
        rt_table_free(kept[i].table);
        rt_model_free(kept[i].model);
    }
}

static size_t next_kept(void)
{
    if (kept_count == 0)
        atexit(free_kept);
    cr_assert_lt(kept_count, MOST_KEPT);
    return kept_count++;
}

void check_prints(print a, print b, const char *file, int line)
{
    cr_assert_str_eq(a.text, b.text, "%s:%d: %s is not %s (%s)", file, line, a.text, b.text,
                     replay());
}

rt_settings *settings_of(const char *format, ...)
{
    char text[1024], *rest = NULL;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    rt_settings **settings = &kept[next_kept()].settings;
    assert_ok(rt_settings_create(settings, NULL));
    for (char *name = strtok_r(text, " =", &rest); name; name = strtok_r(NULL, " =", &rest))
        assert_ok(rt_settings_set(*settings, name, strtok_r(NULL, " =", &rest)));
    return *settings;
}

static void add_column(rt_table *table, rt_role role, const double *cells, size_t stride)
{
    const rt_column column = {
        .size = sizeof column, .cells = cells, .stride = (ptrdiff_t)(stride * sizeof *cells)};
    assert_ok(rt_table_add(table, role, &column));
}

rt_table *table_of(size_t rows, size_t features, const double *x, const double *y,
                   const double *weights)
{
    rt_table **table = &kept[next_kept()].table;
    assert_ok(rt_table_create(table, rows));
    for (size_t f = 0; f < features; f++)
        add_column(*table, RT_FEATURE, x + f, features);
    add_column(*table, RT_LABEL, y, 1);
    if (weights)
        add_column(*table, RT_WEIGHT, weights, 1);
    return *table;
}

rt_table *synthetic(rt_synthesis synthesis)
{
    synthesis.size = sizeof synthesis;
    rt_table **table = &kept[next_kept()].table;
    assert_ok(rt_table_generate(table, random_context(), &synthesis));
    return *table;
}

rt_table *table_in(const char *outside_name, const char *label)
{
    const char *path = outside_file(outside_name);
    const rt_read_options options = {.size = sizeof options, .label = label};
    rt_table **table = &kept[next_kept()].table;
    assert_ok(rt_table_read(table, random_context(), &path, 1, &options));
    return *table;
}

rt_table *rows_of(const rt_table *table, const uint32_t *rows, size_t count)
{
    rt_table **taken = &kept[next_kept()].table;
    assert_ok(rt_table_take(taken, random_context(), table, rows, count));
    return *taken;
}

static uint32_t *counting_from(size_t first, size_t count)
{
    uint32_t *rows = ARRAY(uint32_t, count + 1);
    for (size_t i = 0; i < count; i++)
        rows[i] = (uint32_t)(first + i);
    return rows;
}

rt_table *stretch_of(const rt_table *table, size_t first, size_t count)
{
    return rows_of(table, counting_from(first, count), count);
}

rt_table *shuffled(const rt_table *table)
{
    uint32_t *rows = counting_from(0, rt_table_rows(table));
    shuffle(rows, rt_table_rows(table), sizeof *rows);
    return rows_of(table, rows, rt_table_rows(table));
}

problem random_problem(void)
{
    const char *objective = (const char *[]){"regression", "binary", "multiclass"}[random_below(3)];
    const bool tall = random_below(8) == 0; /* so that kernels divide a node among threads */
    rt_synthesis synthesis = {.objective = objective, .seed = random_bits()};
    synthesis.rows = tall ? 40000 + random_below(20000) : 100 + random_below(2000);
    synthesis.features = 1 + random_below(!tall && random_below(4) == 0 ? 200 : 20);
    synthesis.mixed = random_below(4) > 0;
    synthesis.weight_spread = (double)(random_below(2) * random_below(6));

    const size_t rounds = 2 + random_below(3), depth = 1 + random_below(9);
    const int bins = (int[]){2, 17, 256, 256, 257, 1000}[random_below(6)];
    const double rows = random_below(2) ? 1 : 0.6, columns = random_below(2) ? 1 : 0.5;
    const size_t lambda = random_below(2), least_weight = random_below(2);
    return (problem){synthetic(synthesis),
                     settings_of("objective=%s rounds=%zu max-depth=%zu max-bin=%d subsample=%g "
                                 "colsample-bytree=%g lambda=%zu min-child-weight=%zu seed=%zu",
                                 objective, rounds, depth, bins, rows, columns, lambda,
                                 least_weight, synthesis.rows)};
}

rt_model *trained(const rt_context *context, const rt_table *table, const rt_settings *settings)
{
    rt_model **model = &kept[next_kept()].model;
    assert_ok(rt_train(model, context, table, settings));
    return *model;
}

rt_model *reloaded(const rt_model *model)
{
    const char *path = scratch_path("reloaded.json");
    rt_model **loaded = &kept[next_kept()].model;
    assert_ok(rt_model_save(model, path));
    assert_ok(rt_model_load(loaded, path));
    return *loaded;
}

double *predicted(const rt_model *model, const rt_table *table, rt_prediction kind)
{
    double *predictions = ARRAY(double, rt_table_rows(table) * rt_model_outputs(model));
    assert_ok(rt_predict(predictions, random_context(), model, table, kind));
    return predictions;
}

print print_of(const rt_model *model)
{
    print p;
    rt_model_fingerprint(p.text, model);
    return p;
}

typedef struct sharded {
    rt_table *const *parts;
    const rt_settings *settings;
    print prints[MOST_SHARDS];
} sharded;

static rt_status train_part(const rt_context *context, void *user)
{
    sharded *s = user;
    const int rank = rt_context_execution(context)->collective->rank;
    rt_model *model = NULL;
    const rt_status status = rt_train(&model, context, s->parts[rank], s->settings);
    if (status == RT_OK)
        s->prints[rank] = print_of(model);
    rt_model_free(model);
    return status;
}

print print_of_shards(const rt_context *context, rt_table *const *parts, int count,
                      const rt_settings *settings)
{
    cr_assert_leq(count, MOST_SHARDS);
    sharded s = {.parts = parts, .settings = settings};
    assert_ok(rt_run_shards(context, count, train_part, &s));
    for (int rank = 1; rank < count; rank++)
        assert_same_print(s.prints[rank], s.prints[0]);
    return s.prints[0];
}
