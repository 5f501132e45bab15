/* "Records" in docs/formats.md. A row adds up a hash of each cell that is not 0, so sparse
 * columns cost only their entries; the table adds up a hash of each row's sum. */
#include "tree/inputs/table_hash.h"

#include "hist/sorting/entries.h"
#include "runtime/collective/collective.h"
#include "runtime/device/isa.h"
#include "runtime/host_state.h"
#include "table/columns/groups.h"
#include "tree/data/dataset.h"
#include "tree/inputs/colouring.h"
#include "tree/inputs/kernels.h"
#include "tree/model/digest.h"
#include "tree/objectives/objective_rule.h"

typedef struct hash_job {
    const rt_table *table;
    uint64_t *rows;
    size_t *dense, dense_count; /* column ids */
} hash_job;

/* The value that hashes to 0. */
RT_INLINE double usual_value(const rt_table *table, const rt_column *column)
{
    return column == &table->weight ? 1 : 0;
}

RT_INLINE void add_dense(void *job_, size_t item, size_t thread)
{
    (void)thread;
    const hash_job *job = job_;
    const rt_range block = rt_block_of(job->table->rows, RT_BLOCK_ROWS, item);
    uint64_t *rows = job->rows + block.first;
    for (size_t d = 0; d < job->dense_count; d++) {
        const size_t column_id = job->dense[d];
        const rt_column *column = rt_column_by_id(job->table, column_id);
        const double usual = usual_value(job->table, column);
        double values[RT_BLOCK_ROWS];
        rt_column_read(values, column, block.first, block.count);
        for (size_t i = 0; i < block.count; i++)
            rows[i] += rt_hash_cell(rt_mix(column_id), values[i], usual);
    }
}
RT_TASK_PER_ISA(add_dense);

static void add_sparse(uint64_t *rows, const rt_column *column, size_t column_id)
{
    for (size_t first = 0; first < column->entries; first += RT_BLOCK_ROWS) {
        double values[RT_BLOCK_ROWS];
        const rt_range block = {first, rt_min(RT_BLOCK_ROWS, column->entries - first)};
        rt_entries_read(values, column, block);
        for (size_t i = 0; i < block.count; i++)
            rows[column->entry_rows[first + i]] += rt_hash_cell(rt_mix(column_id), values[i], 0);
    }
}

static rt_status add_groups(uint64_t *rows, rt_arena *scratch, const rt_table *table)
{
    uint64_t(*keys)[2] = rt_arena_array(scratch, table->rows, sizeof *keys);
    RT_TRY(rt_arena_status(scratch));
    RT_TRY(rt_group_keys(keys, table));
    for (size_t row = 0; row < table->rows; row++)
        rows[row] += keys[row][0];
    return RT_OK;
}

static bool depends_on_groups(const rt_settings *s)
{
    bool depends = rt_objective_in(s)->ranks || rt_holds_out(s);
    for (size_t m = 0; m < s->stop_metrics.count; m++)
        depends |= rt_info_of(s->stop_metrics.at[m])->of_groups;
    return depends;
}

rt_status rt_hash_each_row(uint64_t *sums, const rt_context *context, const rt_table *table)
{
    RT_SCOPED rt_arena scratch = {0};
    hash_job job = {table, sums, RT_NEW(&scratch, size_t, rt_column_count(table)), 0};
    RT_TRY(rt_arena_status(&scratch));
    const size_t first_on_host = table->on_gpu ? table->feature_count : 0;
    for (size_t column_id = first_on_host; column_id < rt_column_count(table); column_id++) {
        const rt_column *column = rt_column_by_id(table, column_id);
        if (!column->size || column == &table->group)
            continue;
        if (column->sparse && usual_value(table, column) == 0)
            add_sparse(job.rows, column, column_id);
        else
            job.dense[job.dense_count++] = column_id;
    }
    rt_parallel_for(context, rt_ceil_div(table->rows, RT_BLOCK_ROWS),
                    add_dense_for[context->execution.isa], &job);
    return RT_OK;
}

rt_status rt_hash_encoded_rows(char hash[RT_FINGERPRINT_BYTES], const rt_context *context,
                               const rt_model *model, const rt_table *table)
{
    RT_SCOPED rt_arena scratch = {0};
    uint64_t *rows = RT_NEW(&scratch, uint64_t, table->rows);
    RT_TRY(rt_arena_status(&scratch));
    RT_TRY(rt_hash_each_row(rows, context, table));
    if (rt_table_group(table) && depends_on_groups(&model->settings))
        RT_TRY(add_groups(rows, &scratch, table));

    uint64_t sum = 0;
    if (table->on_gpu)
        RT_TRY(rt_cuda_hash_rows(&sum, context, table, rows));
    for (size_t row = 0; !table->on_gpu && row < table->rows; row++)
        sum += rt_mix(rows[row]);
    struct {
        int64_t rows, low, high; /* halves, whose sums over the ranks cannot overflow */
    } all = {(int64_t)table->rows, (uint32_t)sum, (uint32_t)(sum >> 32)};
    RT_TRY(rt_all_add(context, &all, sizeof all));

    rt_digest digest = rt_digest_begin();
    rt_digest_integer(&digest, (uint64_t)all.rows);
    rt_digest_integer(&digest, (uint64_t)all.low + ((uint64_t)all.high << 32));
    for (size_t f = 0; f < table->feature_count; f++)
        rt_digest_levels(&digest, model->schema.features[f].levels);
    rt_digest_levels(&digest, model->schema.label.levels);
    rt_digest_end(hash, &digest);
    return RT_OK;
}

/* Gives both new arrays of features, in an order that this table's cells decide. */
static rt_status sort_features(rt_model *reader, rt_dataset *data, uint32_t *places,
                               const rt_context *context)
{
    const size_t count = data->table.feature_count;
    rt_feature_list order = {RT_NEW(&data->arena, uint32_t, count), count};
    rt_column *columns = RT_NEW(&data->arena, rt_column, count);
    rt_field *fields = RT_NEW(&data->arena, rt_field, count);
    RT_TRY(rt_arena_status(&data->arena));
    for (uint32_t f = 0; f < count; f++)
        order.at[f] = f;
    RT_TRY(rt_sort_by_content(&order, reader, context, &data->table, &(rt_constraints){0}, NULL));
    for (uint32_t i = 0; i < count; i++) {
        if (places)
            places[order.at[i]] = i;
        columns[i] = data->table.features[order.at[i]];
        fields[i] = reader->schema.features[order.at[i]];
    }
    data->table.features = columns;
    reader->schema.features = fields;
    return RT_OK;
}

rt_status rt_encode_by_content(rt_dataset *data, uint32_t *places, rt_model *reader,
                               const rt_context *context)
{
    if (reader->schema.learns_levels) /* so that nothing depends on what the trees need */
        RT_TRY(rt_collect_features(&reader->schema, &data->arena, context, &data->table,
                                   (rt_rarity){RT_MAX_LEVELS, 1}));
    RT_TRY(rt_dataset_encode(data, context, &reader->schema));
    return rt_model_depends_on_column_order(reader) ? RT_OK
                                                    : sort_features(reader, data, places, context);
}

static rt_status hash_rows(char *hash, const rt_context *context, const rt_model *model,
                           const rt_table *table)
{
    RT_SCOPED_DATASET rt_dataset data = {0};
    rt_model reader = *model;
    RT_TRY(rt_dataset_open(&data, context, model, table, true));
    RT_TRY(rt_encode_by_content(&data, NULL, &reader, context));
    return rt_hash_encoded_rows(hash, context, &reader, &data.table);
}

rt_status rt_hash_rows(char hash[RT_FINGERPRINT_BYTES], const rt_context *context,
                       const rt_model *model, const rt_table *table)
{
    RT_STANDARD_STATE();
    return rt_abort_on_failure(context, hash_rows(hash, context, model, table));
}
