/* Copying rows. A sparse column stays sparse, so the work is in proportion to the cells stored. */
#include "table/columns/storage.h"

#include "runtime/host_state.h"
#include "runtime/messages/error.h"
#include "runtime/threads/parallel.h"

#include <string.h>

typedef struct job {
    const rt_table *source;
    rt_table *copy;
    const uint32_t *rows;
} job;

/* Both indices count the cells that are stored. */
static void copy_cell(const rt_column *to, size_t to_index, const rt_column *from, size_t index)
{
    char *target = (char *)to->cells + (ptrdiff_t)to_index * to->stride;
    const char *cell = (const char *)from->cells + (ptrdiff_t)index * from->stride;
    if (to->type == RT_FLOAT32)
        memcpy(target, cell, sizeof(float));
    else
        memcpy(target, cell, sizeof(double));
    if (to->remainders)
        ((double *)to->remainders)[to_index] = from->remainders[index];
}

/* ---- Dense columns ---- */

static void take_dense_column(void *job_, size_t column_id, size_t thread)
{
    (void)thread;
    const job *j = job_;
    const rt_column from = *rt_column_by_id(j->source, column_id),
                    to = *rt_column_by_id(j->copy, column_id);
    for (size_t i = 0; from.size && !from.sparse && i < j->copy->rows; i++)
        copy_cell(&to, i, &from, j->rows[i]);
}

static rt_status take_dense_columns(job *j, const rt_context *context)
{
    rt_table *copy = j->copy;
    for (size_t column_id = 0; column_id < rt_column_count(copy); column_id++) {
        rt_column *column = rt_column_by_id(copy, column_id);
        if (column->size && !column->sparse)
            column->cells = rt_arena_array(&copy->arena, copy->rows, rt_cell_bytes(column->type));
        if (column->remainders && !column->sparse)
            column->remainders = RT_NEW(&copy->arena, double, copy->rows);
    }
    RT_TRY(rt_arena_status(&copy->arena));
    rt_parallel_for(context, rt_column_count(copy), take_dense_column, j);
    return RT_OK;
}

/* ---- Sparse columns: their entries are listed by row, and dealt out in the copy's order ---- */

typedef struct entry {
    uint32_t column_id, index;
} entry;

/* The entries of a row that is taken are from first[row] up to first[row + 1]. */
typedef struct by_row {
    uint32_t *copies; /* of each row */
    size_t *first;
    entry *entries;
} by_row;

static size_t entries_of(const rt_column *column)
{
    return column->sparse ? column->entries : 0;
}

/* Leaves the end of each row in `first`, and in each column of the copy its number of entries. */
static void count_entries(const by_row *list, const job *j)
{
    for (size_t i = 0; i < j->copy->rows; i++)
        list->copies[j->rows[i]]++;
    for (size_t column_id = 0; column_id < rt_column_count(j->source); column_id++) {
        const rt_column *from = rt_column_by_id(j->source, column_id);
        size_t entries = 0;
        for (size_t e = 0; e < entries_of(from); e++) {
            entries += list->copies[from->entry_rows[e]];
            list->first[from->entry_rows[e]] += list->copies[from->entry_rows[e]] > 0;
        }
        rt_column_by_id(j->copy, column_id)->entries = entries;
    }
    for (size_t row = 0; row < j->source->rows; row++)
        list->first[row + 1] += list->first[row];
}

static rt_status list_entries(by_row *list, rt_arena *arena, const job *j)
{
    const rt_table *source = j->source;
    list->copies = RT_NEW(arena, uint32_t, source->rows);
    list->first = RT_NEW(arena, size_t, source->rows + 1);
    RT_TRY(rt_arena_status(arena));
    count_entries(list, j);
    list->entries = RT_NEW(arena, entry, list->first[source->rows]);
    RT_TRY(rt_arena_status(arena));
    for (size_t column_id = 0; column_id < rt_column_count(source); column_id++) {
        const rt_column *from = rt_column_by_id(source, column_id);
        for (size_t e = 0; e < entries_of(from); e++)
            if (list->copies[from->entry_rows[e]])
                list->entries[--list->first[from->entry_rows[e]]] =
                    (entry){(uint32_t)column_id, (uint32_t)e};
    }
    return RT_OK;
}

/* Gives each sparse column room for its entries, end to end, and empties it. */
static rt_status make_room(rt_table *copy)
{
    size_t entries = 0;
    for (size_t column_id = 0; column_id < rt_column_count(copy); column_id++)
        entries += entries_of(rt_column_by_id(copy, column_id));
    const double *cells = RT_NEW(&copy->arena, double, entries);
    const uint32_t *rows = RT_NEW(&copy->arena, uint32_t, entries);
    RT_TRY(rt_arena_status(&copy->arena));
    for (size_t column_id = 0; column_id < rt_column_count(copy); column_id++) {
        rt_column *column = rt_column_by_id(copy, column_id);
        if (!column->sparse)
            continue;
        column->cells = cells;
        column->entry_rows = rows;
        if (column->remainders)
            column->remainders = RT_NEW(&copy->arena, double, column->entries);
        cells += column->entries;
        rows += column->entries;
        column->entries = 0;
    }
    return rt_arena_status(&copy->arena);
}

static rt_status take_sparse_columns(const job *j)
{
    RT_SCOPED rt_arena scratch = {0};
    by_row list;
    RT_TRY(list_entries(&list, &scratch, j));
    RT_TRY(make_room(j->copy));
    for (size_t i = 0; i < j->copy->rows; i++) {
        for (size_t at = list.first[j->rows[i]]; at < list.first[j->rows[i] + 1]; at++) {
            const entry e = list.entries[at];
            rt_column *to = rt_column_by_id(j->copy, e.column_id);
            ((uint32_t *)to->entry_rows)[to->entries] = (uint32_t)i;
            copy_cell(to, to->entries++, rt_column_by_id(j->source, e.column_id), e.index);
        }
    }
    return RT_OK;
}

/* ---- The table ---- */

static rt_status take_rows(job *j, const rt_context *context)
{
    rt_table *copy = j->copy;
    copy->is_bound = j->source->is_bound;
    copy->notations = j->source->notations;
    copy->label_texts = j->source->label_texts;
    copy->label_text_count = j->source->label_text_count;
    copy->layout = j->source->layout;
    copy->feature_count = j->source->feature_count;
    copy->later_label_count = j->source->later_label_count;
    copy->base_margin_count = j->source->base_margin_count;
    RT_TRY(RT_RESERVE(&copy->arena, copy->features, copy->feature_count));
    RT_TRY(RT_RESERVE(&copy->arena, copy->later_labels, copy->later_label_count));
    RT_TRY(RT_RESERVE(&copy->arena, copy->base_margins, copy->base_margin_count));
    bool has_sparse = false;
    for (size_t column_id = 0; column_id < rt_column_count(copy); column_id++) {
        rt_column *column = rt_column_by_id(copy, column_id);
        *column = *rt_column_by_id(j->source, column_id);
        column->stride = (ptrdiff_t)rt_cell_bytes(column->type);
        has_sparse |= column->sparse;
    }
    RT_TRY(take_dense_columns(j, context));
    return has_sparse ? take_sparse_columns(j) : RT_OK;
}

rt_status rt_table_take(rt_table **table, const rt_context *context, const rt_table *source,
                        const uint32_t *rows, size_t count)
{
    RT_STANDARD_STATE();
    for (size_t i = 0; i < count; i++)
        if (rows[i] >= source->rows)
            return RT_FAIL(RT_ERROR_ARGUMENT, "row %u is not among the table's %zu", rows[i],
                           source->rows);
    RT_TRY(rt_table_create(table, count));
    const rt_status status = take_rows(&(job){source, *table, rows}, context);
    if (status != RT_OK) {
        rt_table_free(*table);
        *table = NULL;
    }
    return status;
}
