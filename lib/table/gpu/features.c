#include "table/gpu/features.h"

#include "runtime/device/device.h"
#include "runtime/threads/parallel.h"
#include "table/columns/array.h"

#include <reprotree/frontend/gpu_table.h>

enum { STAGED_BYTES = 16 << 20, TASK_ROWS = 64 };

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
typedef struct staging {
    const rt_table *table;
    const bool *wanted;
    rt_cell_type type;
    size_t row_bytes, first_row;
    char *cells;
} staging;

static staging plan_staging(const rt_table *table, const bool *wanted)
{
    staging s = {table, wanted, .type = RT_FLOAT32};
    size_t count = 0;
    for (size_t f = 0; f < table->feature_count; f++) {
        count += wanted[f];
        if (wanted[f] && table->features[f].type == RT_FLOAT64)
            s.type = RT_FLOAT64;
    }
    s.row_bytes = count * rt_cell_bytes(s.type);
    return s;
}

size_t rt_bytes_to_send(const rt_table *table, const bool *wanted)
{
    return table->on_gpu ? 0 : table->rows * plan_staging(table, wanted).row_bytes;
}

static void stage_rows(void *staging_, rt_range block, size_t thread)
{
    (void)thread;
    const staging s = *(const staging *)staging_;
    char *first = s.cells + block.first * s.row_bytes;
    for (size_t f = 0; f < s.table->feature_count; f++) {
        if (!s.wanted[f])
            continue;
        double values[TASK_ROWS];
        rt_column_read(values, &s.table->features[f], s.first_row + block.first, block.count);
        for (size_t i = 0; s.type == RT_FLOAT32 && i < block.count; i++)
            *(float *)(first + i * s.row_bytes) = (float)values[i];
        for (size_t i = 0; s.type == RT_FLOAT64 && i < block.count; i++)
            *(double *)(first + i * s.row_bytes) = values[i];
        first += rt_cell_bytes(s.type);
    }
}

static rt_status send_rows(char *device, const rt_context *context, staging s)
{
    const size_t rows = s.table->rows, at_once = rt_max(STAGED_BYTES / s.row_bytes, 1);
    RT_SCOPED rt_arena scratch = {0};
    s.cells = rt_arena_array(&scratch, rt_min(at_once, rows), s.row_bytes);
    RT_TRY(rt_arena_status(&scratch));
    for (; s.first_row < rows; s.first_row += at_once) {
        const size_t count = rt_min(at_once, rows - s.first_row);
        rt_parallel_for_blocks(context, count, TASK_ROWS, stage_rows, &s);
        RT_TRY(rt_send(device + s.first_row * s.row_bytes, context, s.cells, count * s.row_bytes));
    }
    return RT_OK;
}

rt_status rt_send_features(const rt_table **table, rt_arena *arena, const rt_context *context,
                           const bool *wanted)
{
    const staging s = plan_staging(*table, wanted);
    if ((*table)->on_gpu || !s.row_bytes)
        return RT_OK;
    rt_table *view = NULL;
    char *device = NULL;
    RT_TRY(new_view(&view, arena, *table));
    RT_TRY(rt_device_array(&device, arena, context, view->rows, s.row_bytes));
    RT_TRY(send_rows(device, context, s));
    for (size_t f = 0; f < view->feature_count; f++) {
        if (!wanted[f])
            continue;
        rt_column *column = &view->features[f];
        column->type = s.type;
        column->cells = device;
        column->stride = (ptrdiff_t)s.row_bytes;
        column->sparse = false;
        device += rt_cell_bytes(s.type);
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
