#include "table/gpu/features.h"

#include "runtime/device/device.h"
#include "runtime/threads/parallel.h"
#include "table/columns/array.h"

#include <reprotree/frontend/gpu_table.h>

enum { STAGED_BYTES = 16 << 20, TASK_ROWS = 64, TASK_FEATURES = 32 };

static rt_status new_view(rt_table **view, rt_arena *arena, const rt_table *table)
{
    *view = RT_NEW(arena, rt_table, 1);
    rt_column *features = RT_NEW(arena, rt_column, table->feature_count);
    RT_TRY(rt_arena_status(arena));
    for (size_t f = 0; f < table->feature_count; f++)
        features[f] = table->features[f];
    **view = *table;
    (*view)->features = features;
    (*view)->on_gpu = !table->on_gpu;
    return RT_OK;
}

/* On the GPU, the wanted cells of a row lie end to end, as floats if all are. */
static rt_cell_type type_to_send(size_t *count, const rt_table *table, const bool *wanted)
{
    rt_cell_type type = RT_FLOAT32;
    *count = 0;
    for (size_t f = 0; f < table->feature_count; f++) {
        *count += wanted[f];
        if (wanted[f] && table->features[f].type == RT_FLOAT64)
            type = RT_FLOAT64;
    }
    return type;
}

size_t rt_bytes_to_send(const rt_table *table, const bool *wanted)
{
    size_t count = 0;
    const rt_cell_type type = type_to_send(&count, table, wanted);
    return table->on_gpu ? 0 : table->rows * count * rt_cell_bytes(type);
}

typedef struct staging {
    rt_column **columns;
    size_t count;
    rt_cell_type type;
    rt_range rows;
    char *cells;
} staging;

/* A tile is read column by column, and written row by row. */
static void stage_tile(void *staging_, size_t item, size_t thread)
{
    (void)thread;
    const staging s = *(const staging *)staging_;
    const size_t across = rt_ceil_div(s.count, TASK_FEATURES);
    const rt_range rows = rt_block_of(s.rows.count, TASK_ROWS, item / across);
    const rt_range columns = rt_block_of(s.count, TASK_FEATURES, item % across);
    double values[TASK_FEATURES][TASK_ROWS];
    for (size_t c = 0; c < columns.count; c++)
        rt_column_read(values[c], s.columns[columns.first + c], s.rows.first + rows.first,
                       rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        const size_t first = (rows.first + i) * s.count + columns.first;
        for (size_t c = 0; s.type == RT_FLOAT32 && c < columns.count; c++)
            ((float *)s.cells)[first + c] = (float)values[c][i];
        for (size_t c = 0; s.type == RT_FLOAT64 && c < columns.count; c++)
            ((double *)s.cells)[first + c] = values[c][i];
    }
}

/* The array that the columns fill, row by row and in any order, which can be sent as it is; or
 * NULL. */
static const char *as_one_array(const staging *s)
{
    const size_t size = rt_cell_bytes(s->type), row_bytes = s->count * size;
    const char *lowest = s->columns[0]->cells, *highest = lowest;
    for (size_t c = 0; c < s->count; c++) {
        const rt_column *column = s->columns[c];
        if (column->sparse || column->type != s->type || column->stride != (ptrdiff_t)row_bytes ||
            (uintptr_t)column->cells % size)
            return NULL;
        lowest = (uintptr_t)column->cells < (uintptr_t)lowest ? column->cells : lowest;
        highest = (uintptr_t)column->cells > (uintptr_t)highest ? column->cells : highest;
    }
    return (uintptr_t)highest - (uintptr_t)lowest == row_bytes - size ? lowest : NULL;
}

static rt_status send_tiles(char *device, const rt_context *context, staging s, size_t rows)
{
    const size_t row_bytes = s.count * rt_cell_bytes(s.type);
    const size_t at_once = rt_max(STAGED_BYTES / row_bytes, 1);
    RT_SCOPED rt_arena scratch = {0};
    s.cells = rt_arena_array(&scratch, rt_min(at_once, rows), row_bytes);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t piece = 0; piece < rt_ceil_div(rows, at_once); piece++) {
        s.rows = rt_block_of(rows, at_once, piece);
        rt_parallel_for(context,
                        rt_ceil_div(s.rows.count, TASK_ROWS) * rt_ceil_div(s.count, TASK_FEATURES),
                        stage_tile, &s);
        RT_TRY(
            rt_send(device + s.rows.first * row_bytes, context, s.cells, s.rows.count * row_bytes));
    }
    return RT_OK;
}

rt_status rt_send_features(const rt_table **table, rt_arena *arena, const rt_context *context,
                           const bool *wanted)
{
    staging s = {0};
    s.type = type_to_send(&s.count, *table, wanted);
    if ((*table)->on_gpu || !s.count)
        return RT_OK;
    RT_SCOPED rt_arena scratch = {0};
    const size_t size = rt_cell_bytes(s.type), row_bytes = s.count * size;
    rt_table *view = NULL;
    char *device = NULL;
    s.columns = RT_NEW(&scratch, rt_column *, s.count);
    RT_TRY(rt_arena_status(&scratch));
    RT_TRY(new_view(&view, arena, *table));
    for (size_t f = 0, c = 0; f < view->feature_count; f++)
        if (wanted[f])
            s.columns[c++] = &view->features[f];

    const char *array = as_one_array(&s);
    RT_TRY(rt_device_array(&device, arena, context, view->rows, row_bytes));
    RT_TRY(array ? rt_send(device, context, array, view->rows * row_bytes)
                 : send_tiles(device, context, s, view->rows));
    for (size_t c = 0; c < s.count; c++) {
        rt_column *column = s.columns[c];
        column->cells = device + (array ? (size_t)((const char *)column->cells - array) : c * size);
        column->type = s.type;
        column->stride = (ptrdiff_t)row_bytes;
        column->sparse = false;
    }
    *table = view;
    return RT_OK;
}

rt_status rt_fetch_features(const rt_table **table, rt_arena *arena, const rt_context *context)
{
    if (!(*table)->on_gpu)
        return RT_OK;
    RT_SCOPED rt_arena scratch = {0};
    rt_table *view = NULL;
    double *packed = NULL;
    RT_TRY(new_view(&view, arena, *table));
    RT_TRY(RT_NEW_ON_DEVICE(packed, &scratch, context, view->rows));
    for (rt_column *c = view->features; c < view->features + view->feature_count; c++) {
        if (c->sparse)
            continue;
        const rs_type type = c->type == RT_FLOAT32 ? RS_FLOAT : RS_DOUBLE;
        const size_t bytes = rt_cell_bytes(c->type);
        void *cells = rt_arena_array(arena, view->rows, bytes);
        RT_TRY(rt_arena_status(arena));
        RT_TRY(rt_cuda_calls.pack(packed, type, context,
                                  &(rt_strided){c->cells, type, 1, {view->rows}, {c->stride}}));
        RT_TRY(rt_fetch(cells, context, packed, view->rows * bytes));
        c->cells = cells;
        c->stride = (ptrdiff_t)bytes;
    }
    *table = view;
    return RT_OK;
}

rt_status rt_table_from_gpu_array(rt_table **table, const rt_array *array)
{
    rt_array a;
    RT_TRY(rt_take_array(&a, array));
    if (!rt_suits_kernels(&a) || a.holds != RT_NUMBER || !a.rows || !a.columns)
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "an array on a GPU must be dense, aligned and of numbers, and have some");
    RT_TRY(rt_table_from_array(table, &a));
    (*table)->on_gpu = true;
    return RT_OK;
}
