/* A table from .npy arrays. One array of the table's own floats is not copied. */
#include "table/read/npy/array.h"
#include "table/read/reader.h"

#include "runtime/threads/parallel.h"

/* The rows of an array that this rank reads. */
typedef struct slice {
    const rt_binding *binding;
    rt_file *file;
    rt_npy array; /* all zeros if another rank reads the file */
    rt_range rows;
    size_t first_row; /* in the table */
} slice;

/* The narrowest that suits the dtype. */
static rt_cell_type cell_type_for(rt_dtype dtype)
{
    return dtype.kind == 'f' && dtype.bytes <= sizeof(float) ? RT_FLOAT32 : RT_FLOAT64;
}

/* Every rank learns each array's columns, and takes its own rows. */
static rt_status open_slices(slice *slices, rt_binding *binding)
{
    const rt_context *context = binding->context;
    int64_t *columns = RT_NEW(&binding->scratch, int64_t, binding->file_count);
    RT_TRY(rt_arena_status(&binding->scratch));
    size_t rows = 0;
    for (size_t i = 0; i < binding->file_count; rows += slices[i++].rows.count) {
        slice *s = &slices[i];
        rt_npy *a = &s->array;
        *s = (slice){binding, &binding->files[i], .first_row = rows};
        if (rt_reads_file(binding, s->file))
            RT_TRY(rt_npy_open(a, s->file->source, binding->may_be_one_column));
        if (binding->is_list && a->columns)
            a->rows *= a->columns, a->columns = 1;
        s->rows = binding->is_divided ? rt_part_of(a->rows, rt_ranks(context), rt_rank(context))
                                      : (rt_range){0, a->rows};
        columns[i] = (int64_t)a->columns;
        if (s->rows.count)
            RT_TRY(rt_add_origin(
                binding->table, (rt_origin){rows, s->file->path, s->rows.first, .is_array = true}));
    }
    RT_TRY(rt_all_reduce(context, columns, binding->file_count, RT_MAX_INT64));
    for (size_t i = 0; i < binding->file_count; i++)
        binding->files[i].columns = (size_t)columns[i];
    return rt_set_rows(binding, rows);
}

static bool can_stay_in_place(const slice *s)
{
    const rt_dtype dtype = s->array.dtype;
    return dtype.kind == 'f' && dtype.bytes >= sizeof(float) && !dtype.is_big_endian &&
           s->rows.count == s->binding->table->rows && (uintptr_t)s->array.cells % dtype.bytes == 0;
}

static void keep_in_place(rt_binding *binding, const slice *s)
{
    const rt_npy *a = &s->array;
    for (size_t position = 0; position < a->columns; position++) {
        if (s->file->column_ids[position] == RT_NO_COLUMN)
            continue;
        rt_column *column = rt_column_by_id(binding->table, s->file->column_ids[position]);
        column->type = cell_type_for(a->dtype);
        column->cells = rt_npy_cell(a, s->rows.first, position);
        column->stride = (ptrdiff_t)((a->by_column ? 1 : a->columns) * a->dtype.bytes);
    }
    rt_arena_merge(&binding->cells, &s->file->source->arena);
}

static void copy_column(void *slice_, size_t position, size_t thread)
{
    (void)thread;
    const slice *s = slice_;
    if (s->file->column_ids[position] == RT_NO_COLUMN)
        return;
    const rt_column *to = rt_column_by_id(s->binding->table, s->file->column_ids[position]);
    for (size_t i = 0, row = s->first_row; i < s->rows.count; i++, row++) {
        const double value =
            rt_dtype_value(to->remainders ? (double *)to->remainders + row : NULL, s->array.dtype,
                           rt_npy_cell(&s->array, s->rows.first + i, position));
        if (to->type == RT_FLOAT32)
            ((float *)to->cells)[row] = (float)value;
        else
            ((double *)to->cells)[row] = value;
    }
}

static rt_status copy_slices(rt_binding *binding, slice *slices)
{
    const rt_table *table = binding->table;
    rt_cell_type type = RT_FLOAT32;
    rt_type holds = RT_BOOLEAN;
    bool has_long_integers = false;
    for (const slice *s = slices; s < slices + binding->file_count; s++) {
        const rt_dtype dtype = s->array.dtype;
        if (!s->rows.count)
            continue;
        type = cell_type_for(dtype) == RT_FLOAT64 ? RT_FLOAT64 : type;
        holds = dtype.kind == 'f'                          ? RT_NUMBER
                : dtype.kind != 'b' && holds == RT_BOOLEAN ? RT_INTEGER
                                                           : holds;
        has_long_integers |= dtype.kind != 'f' && dtype.bytes == sizeof(int64_t);
    }
    RT_TRY(rt_create_dense_cells(binding, type));
    for (size_t column_id = 0; column_id < rt_column_count(table); column_id++) {
        rt_column *column = rt_column_by_id(table, column_id);
        column->holds = holds;
        if (has_long_integers && column->size && rt_wants_exact_integers(binding, column_id))
            column->remainders = RT_NEW(&binding->cells, double, table->rows);
    }
    RT_TRY(rt_arena_status(&binding->cells));
    for (slice *s = slices; s < slices + binding->file_count; s++)
        rt_parallel_for(binding->context, s->array.columns, copy_column, s);
    return RT_OK;
}

rt_status rt_read_npy(rt_binding *binding)
{
    slice *slices = RT_NEW(&binding->scratch, slice, binding->file_count);
    RT_TRY(rt_arena_status(&binding->scratch));
    RT_TRY(open_slices(slices, binding));
    RT_TRY(rt_plan(binding));
    if (!binding->options.schema && slices->array.columns)
        rt_say(binding->context, RT_NOTE, "%s: a .npy array of %s", slices->file->path,
               rt_name_dtype(slices->array.dtype).text);
    for (const slice *s = slices; s < slices + binding->file_count; s++)
        if (can_stay_in_place(s))
            return keep_in_place(binding, s), RT_OK;
    return copy_slices(binding, slices);
}
