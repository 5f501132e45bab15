#include "support/sharded_read.h"

#include "runtime/collective/collective.h"
#include "table/columns/storage.h"

#include <math.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct reading {
    const char *const *paths;
    size_t count;
    const rt_read_options *options;
    rt_table *tables[MOST_READING_SHARDS];
} reading;

static rt_status read_shard(const rt_context *context, void *user)
{
    reading *r = user;
    return rt_table_read(&r->tables[rt_rank(context)], context, r->paths, r->count, r->options);
}

static uint64_t hash_text(const char *text, uint64_t seed)
{
    return XXH3_64bits_withSeed(text, text ? strlen(text) : 0, seed);
}

static uint64_t hash_columns(const rt_table *table)
{
    uint64_t hash = table->layout.columns;
    for (size_t column_id = 0; column_id < rt_column_count(table); column_id++) {
        const rt_column *column = rt_column_by_id(table, column_id);
        hash = hash_text(column->name, hash + column->size + column->categorical);
    }
    return hash;
}

/* Its cells, and the line that it came from. */
static uint64_t hash_row(const rt_table *table, size_t row, bool with_origin)
{
    uint64_t hash = with_origin ? hash_text(rt_name_cell(table, &table->label, row).text, 0) : 0;
    for (size_t column_id = 0; column_id < rt_column_count(table); column_id++) {
        const rt_column *column = rt_column_by_id(table, column_id);
        double cell = NAN;
        if (column->size)
            rt_column_read(&cell, column, row, 1);
        hash = isnan(cell)      ? hash_text(NULL, hash)
               : column->levels ? hash_text(column->levels[(size_t)cell], hash)
                                : XXH3_64bits_withSeed(&cell, sizeof cell, hash);
    }
    return hash;
}

static uint64_t hash_rows_in_any_order(const rt_table *table)
{
    uint64_t hash = 0;
    for (size_t row = 0; row < table->rows; row++)
        hash += hash_row(table, row, false);
    return hash;
}

static const char *compare_in_order(rt_table *const *parts, const rt_table *whole)
{
    size_t next[MOST_READING_SHARDS] = {0}, row = 0;
    for (size_t h = 0; h < parts[0]->holding_count; h++) {
        const rt_holding held = parts[0]->holdings[h];
        for (size_t i = 0; i < held.rows; i++)
            if (hash_row(parts[held.rank], next[held.rank]++, true) != hash_row(whole, row++, true))
                return "the order or the lines of the rows";
    }
    return row == whole->rows || !whole->holding_count ? NULL : "the holdings";
}

static const char *compare(rt_table *const *parts, int shards, const rt_table *whole)
{
    size_t rows = 0;
    uint64_t hash = 0;
    for (int rank = 0; rank < shards; rank++) {
        if (hash_columns(parts[rank]) != hash_columns(whole))
            return "the columns";
        rows += parts[rank]->rows;
        hash += hash_rows_in_any_order(parts[rank]);
    }
    if (rows != whole->rows || hash != hash_rows_in_any_order(whole))
        return "the rows";
    return compare_in_order(parts, whole);
}

const char *difference_on_shards(const rt_context *context, int shards, const char *const *paths,
                                 size_t count, const rt_read_options *options,
                                 const rt_table *whole)
{
    reading r = {paths, count, .options = options};
    const bool read = rt_run_shards(context, shards, read_shard, &r) == RT_OK;
    const bool lost_step =
        strstr(rt_error_message(), "a shard returned early") == rt_error_message();
    const char *difference =
        read ? (whole ? compare(r.tables, shards, whole) : "only one process refuses the files")
        : whole || lost_step ? rt_error_message()
                             : NULL;
    for (int rank = 0; rank < shards; rank++)
        rt_table_free(r.tables[rank]);
    return difference;
}
