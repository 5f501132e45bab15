#include "hist/cuts/sorted_columns.h"

#include "hist/sorting/entries.h"
#include "hist/sorting/few_keys.h"
#include "runtime/collective/collective.h"
#include "runtime/device/isa.h"
#include "table/gpu/features.h"

enum {
    BLOCK_ROWS = 512,
    SPARE_BYTES = 1 << 27,
    MOST_GPU_COLUMNS = 256,         /* the host keeps quantiles for each */
    COLUMNS_PER_THREAD = 16,        /* enough to use whole cache lines of a row-major table */
    POSITIONAL_SAMPLE_ROWS = 200000 /* as in LightGBM */
};

struct rt_column_totals {
    int64_t weight, keys, missing;
};

static int64_t weight_of(const rt_sorted_columns *s, size_t row)
{
    return s->row_weights ? s->row_weights[row] : 1;
}

static size_t sampled_row(const rt_sorted_columns *s, size_t index)
{
    return s->sample_rows == s->table->rows ? index : index * s->table->rows / s->sample_rows;
}

static bool is_sampled(const rt_sorted_columns *s, size_t row)
{
    return s->sample_rows == s->table->rows ||
           sampled_row(s, rt_ceil_div(row * s->sample_rows, s->table->rows)) == row;
}

/* Gives each column and each thread room for the longest list of keys. */
static rt_status create_buffers(rt_sorted_columns *s, rt_arena *arena)
{
    const rt_table *table = s->table;
    size_t longest = 0;
    for (size_t f = 0; f < table->feature_count; f++)
        if (!rt_is_on_gpu(table, f))
            longest = rt_max(longest, rt_stored_cells(&table->features[f], table->rows) + 1);
    /* Only with one rank does a list show where its quantiles are. */
    const bool selects = rt_ranks(s->context) == 1 && !s->options.every_value;
    for (size_t t = 0; selects && t < rt_threads(s->context); t++)
        s->selectors[t] = rt_selector_for(arena, longest, (size_t)s->options.max_bin);
    for (size_t i = 0; i < s->capacity + rt_threads(s->context); i++) {
        rt_keys *buffers = i < s->capacity ? &s->columns[i].buffers : &s->spares[i - s->capacity];
        buffers->keys = RT_NEW(arena, int64_t, longest);
        buffers->weights = RT_NEW(arena, int64_t, longest);
    }
    return rt_arena_status(arena);
}

/* A column of keys takes as much memory as four will in the binned matrix. Stay within that
 * matrix's size, but give every thread a column if that is small change. */
static size_t columns_at_once(const rt_table *table, size_t threads)
{
    const size_t within_matrix = table->feature_count / 4;
    if (within_matrix >= threads)
        return threads * rt_min(within_matrix / threads, COLUMNS_PER_THREAD);
    const size_t small_change = SPARE_BYTES / sizeof(int64_t) / rt_max(table->rows, 1);
    return rt_min(rt_max(rt_max(within_matrix, small_change), 2), threads);
}

/* As many as fit in the spare memory. */
static rt_status columns_at_once_on_gpu(size_t *count, const rt_sorted_columns *s)
{
    const size_t cell_bytes = RT_SORTED_CELL_BYTES + (s->row_weights ? RT_SORTED_WEIGHT_BYTES : 0);
    size_t spare = 0;
    RT_TRY(rt_spare_device_bytes(&spare, s->context));
    *count = rt_max(rt_min(spare / cell_bytes / s->table->rows, MOST_GPU_COLUMNS), 1);
    return RT_OK;
}

rt_status rt_sorted_columns_init(rt_sorted_columns *s, rt_arena *arena, const rt_context *context,
                                 const rt_table *table, const rt_cut_options *options)
{
    if (options->positional)
        RT_TRY(rt_fetch_features(&table, arena, context));
    *s = (rt_sorted_columns){.context = context, .table = table, .options = *options};
    RT_TRY(rt_weights_in_steps(&s->row_weights, arena, context, table));
    s->sample_rows =
        options->positional ? rt_min(table->rows, POSITIONAL_SAMPLE_ROWS) : table->rows;
    for (size_t i = 0; i < s->sample_rows; i++)
        s->sample_weight += weight_of(s, sampled_row(s, i));

    const size_t threads = rt_threads(context);
    s->capacity = columns_at_once(table, threads);
    if (table->on_gpu)
        RT_TRY(columns_at_once_on_gpu(&s->capacity, s));
    RT_TRY(rt_all_reduce_size(context, &s->capacity, RT_MIN_INT64));
    s->capacity = rt_min(s->capacity, rt_max(table->feature_count, 1));

    s->columns = RT_NEW(arena, rt_sorted_column, s->capacity);
    s->spares = RT_NEW(arena, rt_keys, threads);
    s->selectors = RT_NEW(arena, rt_selector, threads);
    s->totals = RT_NEW(arena, struct rt_column_totals, s->capacity);
    RT_TRY(rt_arena_status(arena));
    size_t on_gpu = 0;
    for (size_t f = 0; f < table->feature_count; f++)
        on_gpu += rt_is_on_gpu(table, f);
    if (on_gpu)
        RT_TRY(rt_cuda_create_column_sorter(&s->on_gpu, arena, context, rt_min(on_gpu, s->capacity),
                                            table->rows, s->row_weights));
    return create_buffers(s, arena);
}

RT_INLINE void make_keys(int64_t *keys, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        keys[i] = rt_key_of_cell(values[i]);
}

RT_INLINE void read_dense_keys(void *job, size_t item, size_t thread)
{
    (void)thread;
    const rt_sorted_columns *s = job;
    const rt_range block = rt_block_of(s->table->rows, BLOCK_ROWS, item);
    for (size_t c = 0; c < s->count; c++) {
        const rt_column *source = &s->table->features[s->columns[c].feature];
        if (source->sparse)
            continue;
        double values[BLOCK_ROWS];
        rt_column_read(values, source, block.first, block.count);
        make_keys(s->columns[c].buffers.keys + block.first, values, block.count);
    }
}
RT_TASK_PER_ISA(read_dense_keys);

static void read_sparse_keys(int64_t *keys, const rt_column *source)
{
    for (size_t b = 0; b < rt_ceil_div(source->entries, BLOCK_ROWS); b++) {
        const rt_range block = rt_block_of(source->entries, BLOCK_ROWS, b);
        double values[BLOCK_ROWS];
        rt_entries_read(values, source, block);
        make_keys(keys + block.first, values, block.count);
    }
}

/* The next two move the sample's keys that are not missing to the front, and count them. */

static size_t sample_dense(rt_keys list, const rt_sorted_columns *s)
{
    size_t kept = 0;
    for (size_t i = 0; i < s->sample_rows; i++) {
        const size_t row = sampled_row(s, i);
        list.keys[kept] = list.keys[row];
        if (s->row_weights)
            list.weights[kept] = s->row_weights[row];
        kept += list.keys[kept] != RT_MISSING_KEY;
    }
    return kept;
}

static size_t sample_sparse(rt_keys list, const rt_sorted_columns *s, const rt_column *source)
{
    size_t kept = 0;
    int64_t absent_weight = s->sample_weight;
    for (size_t e = 0; e < source->entries; e++) {
        if (!is_sampled(s, source->entry_rows[e]))
            continue;
        list.keys[kept] = list.keys[e];
        list.weights[kept] = weight_of(s, source->entry_rows[e]);
        absent_weight -= list.weights[kept];
        kept += list.keys[kept] != RT_MISSING_KEY;
    }
    list.keys[kept] = rt_key_of(0);
    list.weights[kept] = absent_weight;
    return kept + (absent_weight > 0);
}

/* Whether this rank's sample counts towards a feature's cuts. */
static bool contributes(const rt_sorted_columns *s, size_t feature)
{
    return !s->table->features[feature].categorical &&
           (!s->options.positional || feature % rt_ranks(s->context) == rt_rank(s->context));
}

/* Leaves the keys that count at the front of the list, and says how many there are. */
RT_INLINE size_t keep_counted_keys(rt_keys list, int64_t *missing, const rt_sorted_columns *s,
                                   size_t feature)
{
    const rt_column *source = &s->table->features[feature];
    if (source->sparse)
        read_sparse_keys(list.keys, source);
    const size_t stored = rt_stored_cells(source, s->table->rows);
    int64_t found = 0;
    for (size_t i = 0; i < stored; i++)
        found += list.keys[i] == RT_MISSING_KEY;
    *missing = found;

    if (!contributes(s, feature))
        return 0;
    if (source->sparse)
        return sample_sparse(list, s, source);
    return found || s->row_weights || s->sample_rows < stored ? sample_dense(list, s) : stored;
}

RT_INLINE void sort_column(void *job, size_t c, size_t thread)
{
    const rt_sorted_columns *s = job;
    rt_sorted_column *column = &s->columns[c];
    const rt_column *source = &s->table->features[column->feature];
    if (rt_is_on_gpu(s->table, column->feature))
        return;
    bool weighted = s->row_weights || source->sparse;
    rt_keys *list = &column->buffers;
    int64_t missing = 0;
    size_t count = keep_counted_keys(*list, &missing, s, column->feature);

    const size_t distinct = rt_count_few_keys(*list, count, weighted);
    if (distinct) {
        count = distinct;
        weighted = true;
    }
    const int64_t key_count = (int64_t)count, bins = rt_bins_for_values(&s->options, missing);
    const size_t selected =
        source->sparse ? 0
                       : rt_select_quantiles(*list, s->spares[thread], count, weighted, bins,
                                             &s->selectors[thread], s->context->execution.isa);
    column->selected = selected;
    if (selected) {
        count = selected;
        weighted = true;
    } else {
        rt_sort_keys(list, &s->spares[thread], count, weighted);
    }
    for (size_t i = 1; weighted && i < count; i++)
        list->weights[i] += list->weights[i - 1];
    column->values =
        (rt_sorted){.keys = list->keys, .through = weighted ? list->weights : NULL, .count = count};
    s->totals[c] =
        (struct rt_column_totals){rt_weight_before(&column->values, count), key_count, missing};
}
RT_TASK_PER_ISA(sort_column);

/* Those of the batch that are dense. */
static rt_status sort_on_gpu(const rt_sorted_columns *s)
{
    RT_SCOPED rt_arena scratch = {0};
    rt_column *sources = RT_NEW(&scratch, rt_column, s->count);
    rt_sorted *lists = RT_NEW(&scratch, rt_sorted, s->count);
    RT_TRY(rt_arena_status(&scratch));
    size_t count = 0;
    for (size_t c = 0; c < s->count; c++)
        if (rt_is_on_gpu(s->table, s->columns[c].feature))
            sources[count++] = s->table->features[s->columns[c].feature];
    RT_TRY(rt_cuda_sort_columns(lists, s->on_gpu, s->context, sources, count));
    for (size_t c = 0; c < s->count; c++) {
        rt_sorted_column *column = &s->columns[c];
        if (!rt_is_on_gpu(s->table, column->feature))
            continue;
        const int64_t missing = (int64_t)(s->table->rows - lists->count);
        column->values = contributes(s, column->feature) ? *lists : (rt_sorted){0};
        column->selected = false;
        s->totals[c] = (struct rt_column_totals){column->values.gpu_weight,
                                                 (int64_t)column->values.count, missing};
        lists++;
    }
    return RT_OK;
}

rt_status rt_sorted_columns_load(rt_sorted_columns *s, const size_t *features, size_t count)
{
    s->count = count;
    bool any_dense = false;
    for (size_t c = 0; c < count; c++) {
        s->columns[c].feature = features[c];
        any_dense |= !s->table->features[features[c]].sparse;
    }
    if (any_dense && s->on_gpu)
        RT_TRY(sort_on_gpu(s));
    else if (any_dense)
        rt_parallel_for(s->context, rt_ceil_div(s->table->rows, BLOCK_ROWS),
                        read_dense_keys_for[s->context->execution.isa], s);
    rt_parallel_for(s->context, count, sort_column_for[s->context->execution.isa], s);

    RT_TRY(rt_all_add(s->context, s->totals, count * sizeof *s->totals));
    for (size_t c = 0; c < count; c++) {
        s->columns[c].values.total = s->totals[c].weight;
        s->columns[c].key_count = s->totals[c].keys;
        s->columns[c].has_missing = s->totals[c].missing != 0;
    }
    return RT_OK;
}
