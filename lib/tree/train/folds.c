/* Rows that must stay together fall into one bucket, and whole buckets are dealt. Ranks share only
 * the buckets' counts, so no row leaves its rank. */
#include "tree/train/folds.h"

#include "runtime/collective/collective.h"
#include "runtime/host_state.h"
#include "table/columns/groups.h"
#include "table/gpu/features.h"
#include "tree/data/random_rule.h"
#include "tree/inputs/table_hash.h"

#include <stdlib.h>

enum { MOST_BUCKETS = 1 << 18, MOST_COUNTS = 1 << 22, FEW_ROWS = 5 };

typedef struct dealer {
    size_t buckets, classes, folds; /* a label without classes is one class */
    int64_t *counts;                /* of rows, by bucket and then by class */
    int64_t *dealt;                 /* by fold, and then by class and in all */
    double *shares;                 /* of the folds, in proportion */
    uint32_t *fold_of;              /* each bucket's */
} dealer;

static int64_t *dealt_to(const dealer *d, size_t fold)
{
    return d->dealt + fold * (d->classes + 1);
}

/* Sainte-Laguë's rule: the bucket goes where its middle would fill the least of a share, first in
 * this class and then in all. */
static void deal_bucket(dealer *d, size_t bucket, size_t class)
{
    const int64_t *own = d->counts + bucket * d->classes;
    int64_t size = 0;
    for (size_t k = 0; k < d->classes; k++)
        size += own[k];
    double least[2] = {INFINITY, INFINITY};
    for (uint32_t f = 0; f < d->folds; f++) {
        const double in_class = (double)(2 * dealt_to(d, f)[class] + own[class]) / d->shares[f];
        const double in_all = (double)(2 * dealt_to(d, f)[d->classes] + size) / d->shares[f];
        if (f == 0 || in_class < least[0] || (in_class == least[0] && in_all < least[1])) {
            least[0] = in_class;
            least[1] = in_all;
            d->fold_of[bucket] = f;
        }
    }
    int64_t *dealt = dealt_to(d, d->fold_of[bucket]);
    for (size_t k = 0; k < d->classes; k++)
        dealt[k] += own[k];
    dealt[d->classes] += size;
}

static int ascending(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* Large buckets go first, for small ones to even out, but sizes within a factor of 2 are left to
 * chance. Each item has the bucket in its low half. Returns how many are not empty. */
static size_t order_buckets(uint64_t *order, int64_t *totals, const dealer *d)
{
    size_t count = 0;
    for (size_t b = 0; b < d->buckets; b++) {
        uint64_t size = 0;
        for (size_t k = 0; k < d->classes; k++) {
            totals[k] += d->counts[b * d->classes + k];
            size += (uint64_t)d->counts[b * d->classes + k];
        }
        if (size)
            order[count++] = (uint64_t)__builtin_clzll(size) << 32 | b;
        d->fold_of[b] = RT_NO_FOLD;
    }
    qsort(order, count, sizeof *order, ascending);
    return count;
}

/* Whether a fold's rows of some class are off their share by over a fifth of that fold's. */
static bool is_uneven(const dealer *d)
{
    double shares = 0, rows = 0;
    for (size_t f = 0; f < d->folds; f++) {
        shares += d->shares[f];
        rows += (double)dealt_to(d, f)[d->classes];
    }
    bool is = false;
    for (size_t k = 0; k < d->classes; k++) {
        double total = 0;
        for (size_t f = 0; f < d->folds; f++)
            total += (double)dealt_to(d, f)[k];
        for (size_t f = 0; f < d->folds; f++)
            is |= fabs((double)dealt_to(d, f)[k] - total * d->shares[f] / shares) >
                  fmax(rows * d->shares[f] / shares / 5, FEW_ROWS);
    }
    return is;
}

static rt_status check_dealt(const dealer *d, const rt_context *context, const rt_dataset *data)
{
    const char *units =
        rt_table_group(&data->table) ? "groups" : "sets of rows with equal features";
    for (size_t f = 0; f < d->folds; f++)
        if (!dealt_to(d, f)[d->classes])
            return RT_FAIL(RT_ERROR_DATA,
                           "%s has too few %s, which stay together, to hold so many or so few out",
                           rt_name_table(data->source).text, units);
    if (is_uneven(d))
        rt_say(
            context, RT_WARNING,
            "the folds are uneven in size or in classes, as a few large %s stay together%s", units,
            rt_table_group(&data->table) ? "" : "; to part them, give each row an id as its group");
    return RT_OK;
}

/* The rarest class goes first, as it is the hardest to spread. */
static rt_status deal_buckets(dealer *d)
{
    RT_SCOPED rt_arena scratch = {0};
    int64_t *totals = RT_NEW(&scratch, int64_t, d->classes);
    uint64_t *order = RT_NEW(&scratch, uint64_t, d->buckets);
    RT_TRY(rt_arena_status(&scratch));
    const size_t count = order_buckets(order, totals, d);
    for (size_t turn = 0; turn < d->classes; turn++) {
        size_t rarest = 0;
        for (size_t k = 1; k < d->classes; k++)
            rarest = totals[k] < totals[rarest] ? k : rarest;
        totals[rarest] = INT64_MAX;
        for (size_t i = 0; i < count; i++) {
            const size_t b = (uint32_t)order[i];
            if (d->fold_of[b] == RT_NO_FOLD && d->counts[b * d->classes + rarest])
                deal_bucket(d, b, rarest);
        }
    }
    return RT_OK;
}

static rt_status open_dealer(dealer *d, rt_arena *arena, const rt_model *model)
{
    const rt_settings *s = &model->settings;
    d->classes = model->schema.label.levels ? model->schema.label.levels->count : 1;
    d->buckets = rt_min(MOST_BUCKETS, MOST_COUNTS / d->classes);
    d->folds = s->folds ? s->folds : 2;
    d->counts = RT_NEW(arena, int64_t, d->buckets * d->classes);
    d->dealt = RT_NEW(arena, int64_t, d->folds * (d->classes + 1));
    d->shares = RT_NEW(arena, double, d->folds);
    d->fold_of = RT_NEW(arena, uint32_t, d->buckets);
    RT_TRY(rt_arena_status(arena));
    for (size_t f = 0; f < d->folds; f++)
        d->shares[f] = s->folds ? 1 : f ? s->validation_fraction : 1 - s->validation_fraction;
    return RT_OK;
}

/* What keeps rows together: their group's key, or else a hash of their features. */
static rt_status find_bonds(uint64_t (*bonds)[2], rt_arena *scratch, const rt_context *context,
                            const rt_table *table)
{
    if (rt_table_group(table))
        return rt_group_keys(bonds, table);
    const rt_table features = {
        .rows = table->rows, .features = table->features, .feature_count = table->feature_count};
    uint64_t *hashes = RT_NEW(scratch, uint64_t, table->rows);
    RT_TRY(rt_arena_status(scratch));
    RT_TRY(rt_hash_each_row(hashes, context, &features));
    for (size_t row = 0; row < table->rows; row++)
        bonds[row][0] = hashes[row];
    return RT_OK;
}

/* For each row of an open dataset. `keys` is NULL, or all zeros. So is `places`, for each feature.
 */
static rt_status deal_rows(uint32_t *folds, uint64_t *keys, uint32_t *places,
                           const rt_context *context, const rt_model *model, const rt_dataset *open)
{
    RT_SCOPED_DATASET rt_dataset data = rt_same_rows(open);
    const rt_table *on_host = &open->table;
    rt_model reader = *model;
    reader.schema.label.is_reversed = false;
    RT_TRY(rt_fetch_features(&on_host, &data.arena, context));
    data.table = *on_host;
    RT_TRY(rt_encode_by_content(&data, places, &reader, context));
    if (keys)
        RT_TRY(rt_hash_each_row(keys, context, &data.table));

    dealer d;
    uint64_t(*bonds)[2] = rt_arena_array(&data.arena, data.table.rows, sizeof *bonds);
    RT_TRY(open_dealer(&d, &data.arena, model));
    RT_TRY(find_bonds(bonds, &data.arena, context, &data.table));
    const uint64_t key = rt_round_key(model->settings.seed, 0, RT_DRAW_HELD_OUT);
    for (size_t row = 0; row < data.table.rows; row++) {
        const size_t class = d.classes > 1 ? (size_t)rt_cell_at(&data.table.label, row) : 0;
        folds[row] = (uint32_t)(rt_philox(key, bonds[row][0], bonds[row][1]) % d.buckets);
        d.counts[folds[row] * d.classes + class]++;
    }
    RT_TRY(rt_all_reduce(context, d.counts, d.buckets * d.classes, RT_SUM_INT64));
    RT_TRY(deal_buckets(&d));
    RT_TRY(check_dealt(&d, context, open));
    for (size_t row = 0; row < data.table.rows; row++)
        folds[row] = d.fold_of[folds[row]];
    return RT_OK;
}

rt_status rt_hold_out(rt_dataset *data, rt_dataset *held, const rt_context *context,
                      const rt_model *model)
{
    if (!rt_holds_out(&model->settings))
        return RT_OK;
    RT_SCOPED rt_arena scratch = {0};
    const uint32_t fold = model->settings.folds ? (uint32_t)model->settings.fold - 1 : 1;
    uint32_t *folds = RT_NEW(&scratch, uint32_t, data->table.rows);
    uint32_t *places = RT_NEW(&data->arena, uint32_t, data->table.feature_count);
    RT_TRY(rt_arena_status(&scratch));
    RT_TRY(rt_arena_status(&data->arena));
    data->places = places;
    rt_context speaking = *context;
    if (held) /* its model has warned already */
        speaking.execution.on_message = NULL;
    RT_TRY(deal_rows(folds, NULL, places, &speaking, model, data));
    if (held) {
        *held = rt_same_rows(data);
        RT_TRY(rt_dataset_keep(held, context, folds, fold, true));
    }
    return rt_dataset_keep(data, context, folds, fold, false);
}

static rt_status assign_folds(uint32_t *folds, uint64_t *keys, const rt_context *context,
                              const rt_model *model, const rt_table *table)
{
    if (!rt_holds_out(&model->settings))
        return RT_FAIL(RT_ERROR_ARGUMENT, "the model has neither folds nor a validation-fraction");
    RT_SCOPED_DATASET rt_dataset data = {0};
    RT_TRY(rt_dataset_open(&data, context, model, table, true));
    uint32_t *own_folds = RT_NEW(&data.arena, uint32_t, data.table.rows);
    uint64_t *own_keys = RT_NEW(&data.arena, uint64_t, data.table.rows);
    RT_TRY(rt_arena_status(&data.arena));
    RT_TRY(deal_rows(own_folds, own_keys, NULL, context, model, &data));
    for (size_t row = 0, own = 0; row < table->rows; row++) {
        const bool counts = own < data.table.rows && rt_source_row(&data, own) == row;
        folds[row] = counts ? own_folds[own] : RT_NO_FOLD;
        if (keys)
            keys[row] = counts ? own_keys[own] : 0;
        own += counts;
    }
    return RT_OK;
}

rt_status rt_assign_folds(uint32_t *folds, uint64_t *keys, const rt_context *context,
                          const rt_model *model, const rt_table *table)
{
    RT_STANDARD_STATE();
    return rt_abort_on_failure(context, assign_folds(folds, keys, context, model, table));
}
