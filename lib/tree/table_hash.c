/* "Records" in docs/instruments.md. A row adds up a hash of each cell that is not 0, so sparse
 * columns cost only their entries; the table adds up a hash of each row's sum. */
#include "hist/entries.h"
#include "runtime/collective.h"
#include "runtime/host_state.h"
#include "table/groups.h"
#include "tree/dataset.h"
#include "tree/digest.h"
#include "tree/objective_rule.h"
#include "tree/random_rule.h"

enum { LANES = 2, PIECES = 4 * LANES };

static void add_cell(uint64_t row[LANES], size_t slot, uint64_t low, uint64_t high)
{
    for (size_t lane = 0; lane < LANES; lane++)
        row[lane] += rt_philox(LANES * slot + lane, low, high);
}

static void add_column(uint64_t (*rows)[LANES], const rt_table *table, size_t slot)
{
    const rt_column *column = rt_slot(table, slot);
    const size_t cells = column->size ? rt_stored_cells(column, table->rows) : 0;
    const double usual = column == &table->weight;
    for (size_t first = 0; first < cells; first += RT_BLOCK_ROWS) {
        double values[RT_BLOCK_ROWS];
        const rt_range block = {first, rt_min(RT_BLOCK_ROWS, cells - first)};
        rt_entries_read(values, column, block);
        for (size_t i = 0; i < block.count; i++)
            if (values[i] != usual)
                add_cell(rows[column->sparse ? column->entry_rows[first + i] : first + i], slot,
                         isnan(values[i]) ? RS_NAN_BITS : rs_bits_of(values[i]), 0);
    }
}

static rt_status add_groups(uint64_t (*rows)[LANES], rt_dataset *data)
{
    uint64_t(*keys)[2] = rt_arena_array(&data->arena, data->table.rows, sizeof *keys);
    RT_TRY(rt_arena_status(&data->arena));
    RT_TRY(rt_group_keys(keys, &data->table));
    for (size_t row = 0; row < data->table.rows; row++)
        add_cell(rows[row], data->table.feature_count + RT_GROUP_SIDE, keys[row][0], keys[row][1]);
    return RT_OK;
}

static rt_status hash_rows(char *hash, const rt_context *context, const rt_model *model,
                           const rt_table *source)
{
    RT_SCOPED_DATASET rt_dataset data = {0};
    RT_TRY(rt_dataset_open(&data, context, source));
    RT_TRY(rt_dataset_encode(&data, &model->schema));
    const rt_table *table = &data.table;
    uint64_t(*rows)[LANES] = rt_arena_array(&data.arena, table->rows, sizeof *rows);
    RT_TRY(rt_arena_status(&data.arena));
    for (size_t slot = 0; slot < rt_slot_count(table); slot++)
        if (rt_slot(table, slot) != &table->group)
            add_column(rows, table, slot);
    if (rt_table_group(table))
        RT_TRY(add_groups(rows, &data));

    /* Of 16 bits a row, which cannot overflow. The last word counts the rows. */
    int64_t sums[PIECES + 1] = {0};
    for (size_t row = 0; row < table->rows; row++) {
        for (size_t lane = 0; lane < LANES; lane++) {
            const uint64_t mixed = rt_philox(lane, rows[row][0], rows[row][1]);
            for (size_t piece = 0; piece < 4; piece++)
                sums[4 * lane + piece] += (uint16_t)(mixed >> 16 * piece);
        }
    }
    sums[PIECES] = (int64_t)table->rows;
    RT_TRY(rt_all_add(context, sums, sizeof sums));

    rt_digest digest = rt_digest_begin();
    for (size_t i = 0; i < RT_COUNT_OF(sums); i++)
        rt_digest_integer(&digest, (uint64_t)sums[i]);
    for (size_t f = 0; f < table->feature_count; f++)
        rt_digest_levels(&digest, model->schema.features[f].levels, NULL);
    rt_digest_levels(&digest, model->schema.label.levels, NULL);
    rt_digest_end(hash, &digest);
    return RT_OK;
}

rt_status rt_hash_rows(char hash[RT_FINGERPRINT_BYTES], const rt_context *context,
                       const rt_model *model, const rt_table *table)
{
    RT_STANDARD_STATE();
    return rt_abort_on_failure(context, hash_rows(hash, context, model, table));
}
