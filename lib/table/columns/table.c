/* Making a table, and reading its columns. */
#include "table/columns/storage.h"

#include "runtime/collective/agree.h"
#include "runtime/host_state.h"
#include "runtime/loops.h"
#include "runtime/threads/parallel.h"
#include "table/columns/array.h"

#include <math.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

const rt_role_info rt_roles[] = {
    [RT_FEATURE] = {"feature", .at_prediction = true},
    [RT_LABEL] = {"label", .option = "label"},
    [RT_WEIGHT] = {"weight", "weight", .only_numbers = true},
    [RT_GROUP] = {"group", .option = "group"},
    [RT_BASE_MARGIN] = {"base margin", "base_margin", .only_numbers = true, .at_prediction = true},
    [RT_LATER_LABEL] = {"label", "label", .only_numbers = true},
};

rt_status rt_table_create(rt_table **table, size_t rows)
{
    if (rows > RT_MAX_ROWS)
        return RT_FAIL(RT_ERROR_DATA, "%zu rows are more than the limit of %d for one table", rows,
                       RT_MAX_ROWS);
    rt_arena arena = {0};
    *table = RT_NEW(&arena, rt_table, 1);
    RT_TRY(rt_arena_status(&arena));
    **table = (rt_table){.arena = arena, .rows = rows};
    return RT_OK;
}

void rt_table_free(rt_table *table)
{
    if (table)
        rt_arena_release(&table->arena);
}

rt_status rt_add_origin(rt_table *table, rt_origin origin)
{
    const rt_origin *run = table->origin_count ? &table->origins[table->origin_count - 1] : NULL;
    if (run && !origin.is_list && run->path == origin.path &&
        run->first_line + (origin.first_row - run->first_row) == origin.first_line)
        return RT_OK;
    RT_TRY(RT_RESERVE(&table->arena, table->origins, table->origin_count + 1));
    table->origins[table->origin_count++] = origin;
    return RT_OK;
}

/* ---- Cells ---- */

static size_t first_entry_from(const rt_column *column, size_t row)
{
    size_t low = 0, high = column->entries;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (column->entry_rows[middle] < row)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void rt_column_read(double *values, const rt_column *column, size_t first, size_t count)
{
    const rt_column c = *column; /* so that writing a value cannot change it */
    if (!c.sparse) {
        rt_dense_read(values, &c, first, count);
        return;
    }
    memset(values, 0, count * sizeof *values);
    for (size_t e = first_entry_from(&c, first); e < c.entries && c.entry_rows[e] < first + count;
         e++)
        values[c.entry_rows[e] - first] = rt_stored_cell(&c, e);
}

typedef struct unpacking {
    double *values;
    const rt_column *column;
} unpacking;

static void unpack_block(void *unpacking_, rt_range block, size_t thread)
{
    (void)thread;
    const unpacking *u = unpacking_;
    rt_column_read(u->values + block.first, u->column, block.first, block.count);
}

rt_status rt_column_unpack(double **values, rt_arena *arena, const rt_context *context,
                           const rt_column *column, size_t rows)
{
    enum { BLOCK_ROWS = 2048 };
    *values = RT_NEW(arena, double, rows);
    RT_TRY(rt_arena_status(arena));
    rt_parallel_for_blocks(context, rows, BLOCK_ROWS, unpack_block, &(unpacking){*values, column});
    return RT_OK;
}

/* ---- Columns ---- */

static rt_status check_column(const rt_column *column, size_t rows)
{
    const size_t stored = rt_stored_cells(column, rows);
    if ((unsigned)column->type > RT_FLOAT32 || (unsigned)column->holds > RT_OTHER ||
        (stored && !column->cells) || (stored && column->sparse && !column->entry_rows) ||
        (stored > 1 && !column->stride))
        return RT_FAIL(RT_ERROR_ARGUMENT, "a column needs a type, its cells and their stride");
    for (size_t e = 0; column->sparse && e < stored; e++)
        if (column->entry_rows[e] >= rows ||
            (e > 0 && column->entry_rows[e] <= column->entry_rows[e - 1]))
            return RT_FAIL(RT_ERROR_ARGUMENT,
                           "the rows of a sparse column must ascend, and be below %zu", rows);
    if (!column->levels)
        return RT_OK;
    if (column->sparse)
        return RT_FAIL(RT_ERROR_ARGUMENT, "a column with levels must be dense");
    for (size_t row = 0; row < rows; row++) {
        const double code = rt_stored_cell(column, row);
        if (!isnan(code) &&
            !(code >= 0 && code < (double)column->level_count && code == floor(code)))
            return RT_FAIL(RT_ERROR_ARGUMENT, "row %zu holds %g, which indexes none of %zu levels",
                           row, code, column->level_count);
    }
    return RT_OK;
}

static rt_status append_column(rt_column **columns, size_t *count, rt_arena *arena, rt_role role,
                               const rt_column *column)
{
    if (*count == RT_MAX_COLUMNS)
        return RT_FAIL(RT_ERROR_DATA, "a table has at most %d %ss", RT_MAX_COLUMNS,
                       rt_roles[role].noun);
    RT_TRY(RT_RESERVE(arena, *columns, *count + 1));
    (*columns)[(*count)++] = *column;
    return RT_OK;
}

rt_status rt_table_add(rt_table *table, rt_role role, const rt_column *column)
{
    RT_STANDARD_STATE();
    rt_column copy;
    RT_TRY(rt_copy_sized(&copy, sizeof copy, column, "rt_column"));
    if (copy.holds == RT_OTHER) /* so that it is safe to read */
        copy = (rt_column){copy.size, copy.name, .sparse = true, .holds = RT_OTHER};
    RT_TRY(check_column(&copy, table->rows));
    if ((unsigned)role >= RT_COUNT_OF(rt_roles))
        return RT_FAIL(RT_ERROR_ARGUMENT, "unknown role %d", (int)role);
    if (copy.categorical && rt_roles[role].only_numbers)
        return RT_FAIL(RT_ERROR_ARGUMENT, "%ss must be numbers, not categories",
                       rt_roles[role].noun);
    table->is_bound = false;
    table->notations = NULL;
    if (role == RT_FEATURE) {
        RT_TRY(append_column(&table->features, &table->feature_count, &table->arena, role, &copy));
        if (table->layout.columns) /* as if it had been the files' last column */
            table->layout.columns++;
        return RT_OK;
    }
    if (role == RT_LATER_LABEL)
        return append_column(&table->later_labels, &table->later_label_count, &table->arena, role,
                             &copy);
    if (role == RT_BASE_MARGIN)
        return append_column(&table->base_margins, &table->base_margin_count, &table->arena, role,
                             &copy);
    *rt_side(table, role - RT_LABEL) = copy;
    return RT_OK;
}

rt_status rt_agree_on_columns(const rt_context *context, const rt_table *table)
{
    uint64_t hash = 0;
    for (size_t column_id = 0; rt_ranks(context) > 1 && column_id < rt_column_count(table);
         column_id++) {
        const rt_column *column = rt_column_by_id(table, column_id);
        const rt_text name = rt_list_of(column->name);
        const unsigned kind = column->size ? 1U + column->categorical : 0;
        hash = XXH3_64bits_withSeed(name.at, name.length, hash + kind);
    }
    return rt_agree_on_bytes(
        context, &hash, sizeof hash,
        "the number, order, names or kinds of their columns; give all the same");
}

size_t rt_table_rows(const rt_table *table)
{
    return table->rows;
}

size_t rt_table_features(const rt_table *table)
{
    return table->feature_count;
}

const rt_column *rt_table_feature(const rt_table *table, size_t index)
{
    return index < table->feature_count ? &table->features[index] : NULL;
}

const rt_column *rt_table_label(const rt_table *table)
{
    return table->label.size ? &table->label : NULL;
}

size_t rt_table_labels(const rt_table *table)
{
    return table->label.size ? 1 + table->later_label_count : 0;
}

const rt_column *rt_table_label_at(const rt_table *table, size_t index)
{
    return index < rt_table_labels(table) ? rt_side(table, rt_side_of_label(index)) : NULL;
}

const rt_column *rt_table_weight(const rt_table *table)
{
    return table->weight.size ? &table->weight : NULL;
}

const rt_column *rt_table_group(const rt_table *table)
{
    return table->group.size ? &table->group : NULL;
}

size_t rt_table_base_margins(const rt_table *table)
{
    return table->base_margin_count;
}

const rt_column *rt_table_base_margin(const rt_table *table, size_t output)
{
    return output < table->base_margin_count ? &table->base_margins[output] : NULL;
}

const rt_holding *rt_table_holdings(size_t *count, const rt_table *table)
{
    *count = table->holding_count;
    return table->holdings;
}
