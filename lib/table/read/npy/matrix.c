/* A table from .npy arrays. One array of the table's own floats is not copied. */
#include "table/read/npy/array.h"
#include "table/read/reader.h"

#include "runtime/parallel.h"
#include "table/number.h"

#include <math.h>

/* The rows of an array that this rank reads. */
typedef struct slice {
    rt_file *file;
    rt_array array; /* only its dtype and columns, if another rank reads the file */
    rt_range rows;
    bool *dropped;    /* for each row; NULL without weights */
    size_t first_row; /* in the table */
} slice;

/* The narrowest that suits the dtype. */
static rt_cell_type cell_type_for(rt_dtype dtype)
{
    return dtype.kind == 'f' && dtype.bytes <= sizeof(float) ? RT_FLOAT32 : RT_FLOAT64;
}

static rt_status open_array(rt_array *array, const rt_file *file, rt_terms terms)
{
    RT_TRY(rt_array_open(array, &file->source, terms != RT_TERMS_NONE));
    if (terms == RT_TERMS_LIST) {
        array->rows *= array->columns;
        array->columns = 1;
    }
    return RT_OK;
}

/* Every rank learns each array's columns, and takes its own rows. */
static rt_status open_slices(slice *slices, rt_reader *reader)
{
    const rt_context *context = reader->context;
    struct shape {
        int64_t kind, bytes, columns;
    } *shapes = RT_NEW(&reader->scratch, struct shape, reader->file_count);
    RT_TRY(rt_arena_status(&reader->scratch));
    for (size_t i = 0; i < reader->file_count; i++) {
        slice *s = &slices[i];
        const rt_array *a = &s->array;
        s->file = &reader->files[i];
        if (rt_reads_file(reader, s->file))
            RT_TRY(open_array(&s->array, s->file, reader->options.terms));
        s->rows = reader->is_divided ? rt_part_of(a->rows, rt_ranks(context), rt_rank(context))
                                     : (rt_range){0, a->rows};
        shapes[i] = (struct shape){a->dtype.kind, (int64_t)a->dtype.bytes, (int64_t)a->columns};
    }
    RT_TRY(rt_all_reduce(context, shapes, 3 * reader->file_count, RT_MAX_INT64));
    for (size_t i = 0; i < reader->file_count; i++) {
        slices[i].array.dtype.kind = (char)shapes[i].kind;
        slices[i].array.dtype.bytes = (size_t)shapes[i].bytes;
        slices[i].array.columns = slices[i].file->columns = (size_t)shapes[i].columns;
    }
    return RT_OK;
}

/* ---- The rows ---- */

static double read_cell(const rt_missing *missing, const slice *s, size_t row, size_t position)
{
    const double value =
        rt_dtype_value(s->array.dtype, rt_array_cell(&s->array, s->rows.first + row, position));
    if (isnan(value))
        return missing->nan_is_value ? NAN : missing->mark;
    return rt_is_missing_value(missing, value) ? missing->mark : value;
}

static rt_status choose_rows(size_t *rows, rt_reader *reader, slice *s)
{
    s->first_row = *rows;
    const size_t position = rt_position_of_weights(reader, s->file);
    if (position == RT_NO_POSITION || !s->rows.count) {
        *rows += s->rows.count;
        return s->rows.count ? rt_set_origin(reader, s->first_row, s->file, s->rows.first) : RT_OK;
    }
    s->dropped = RT_NEW(&reader->scratch, bool, s->rows.count);
    RT_TRY(rt_arena_status(&reader->scratch));
    for (size_t row = 0; row < s->rows.count; row++) {
        s->dropped[row] = read_cell(&reader->missing_target, s, row, position) == 0;
        if (s->dropped[row])
            reader->dropped_rows++;
        else
            RT_TRY(rt_set_origin(reader, (*rows)++, s->file, s->rows.first + row));
    }
    return RT_OK;
}

static bool can_stay_in_place(const rt_reader *reader, const slice *s)
{
    const rt_dtype dtype = s->array.dtype;
    const bool is_native =
        dtype.kind == 'f' && dtype.bytes >= sizeof(float) && !dtype.is_big_endian;
    const bool marks_cells =
        reader->missing.value_count || (reader->options.terms && !reader->missing.nan_is_value);
    return is_native && s->rows.count == reader->table->rows && s->file->source.mapping &&
           !reader->dropped_rows && !marks_cells && (uintptr_t)s->array.cells % dtype.bytes == 0;
}

static void keep_in_place(rt_table *table, const slice *s)
{
    const rt_array *a = &s->array;
    for (size_t position = 0; position < a->columns; position++) {
        if (s->file->slots[position] == RT_NO_SLOT)
            continue;
        rt_column *column = rt_slot(table, s->file->slots[position]);
        column->type = cell_type_for(a->dtype);
        column->cells = rt_array_cell(a, s->rows.first, position);
        column->stride = (ptrdiff_t)((a->by_column ? 1 : a->columns) * a->dtype.bytes);
    }
    table->mapping = s->file->source.mapping;
    table->mapping_bytes = s->file->source.mapping_bytes;
    s->file->source.mapping = NULL;
}

typedef struct copy_job {
    const rt_reader *reader;
    const slice *from;
} copy_job;

static void copy_column(void *job_, size_t position, size_t thread)
{
    (void)thread;
    const copy_job *job = job_;
    const slice *s = job->from;
    if (s->file->slots[position] == RT_NO_SLOT)
        return;
    const rt_column *to = rt_slot(job->reader->table, s->file->slots[position]);
    const rt_missing *missing = rt_missing_in(job->reader, s->file->slots[position]);
    for (size_t row = 0, kept = s->first_row; row < s->rows.count; row++) {
        if (s->dropped && s->dropped[row])
            continue;
        const double value = read_cell(missing, s, row, position);
        if (to->type == RT_FLOAT32)
            ((float *)to->cells)[kept++] = (float)value;
        else
            ((double *)to->cells)[kept++] = value;
    }
}

/* Rounding a long integer may spoil an exact sum, or merge two categories or classes. */
static rt_status check_long_integers(rt_reader *reader, const slice *s)
{
    const rt_table *table = reader->table;
    for (size_t position = 0; s->array.dtype.kind != 'f' && position < s->array.columns;
         position++) {
        const size_t slot = s->file->slots[position];
        if (slot == RT_NO_SLOT || !(reader->options.terms || rt_slot(table, slot)->categorical ||
                                    rt_role_of_slot(table, slot) == RT_LABEL))
            continue;
        for (size_t row = 0; row < s->rows.count; row++)
            if (fabs(read_cell(rt_missing_in(reader, slot), s, row, position)) >= RT_EXACT_INTEGERS)
                return rt_doubt(reader,
                                "%s, row %zu, column %zu: an integer of 2^53 or more is rounded to "
                                "float64; subtract an offset, or renumber the column",
                                s->file->source.path, s->rows.first + row, position);
    }
    return RT_OK;
}

static rt_status copy_slices(rt_reader *reader, const slice *slices)
{
    const slice *end = slices + reader->file_count;
    rt_cell_type type = RT_FLOAT32;
    for (const slice *s = slices; s < end; s++)
        if (cell_type_for(s->array.dtype) == RT_FLOAT64)
            type = RT_FLOAT64;
    RT_TRY(rt_create_dense_cells(reader->table, type));
    for (const slice *s = slices; s < end; s++) {
        RT_TRY(check_long_integers(reader, s));
        rt_parallel_for(reader->context, s->array.columns, copy_column, &(copy_job){reader, s});
    }
    return RT_OK;
}

rt_status rt_read_npy(rt_reader *reader)
{
    slice *slices = RT_NEW(&reader->scratch, slice, reader->file_count);
    RT_TRY(rt_arena_status(&reader->scratch));
    RT_TRY(open_slices(slices, reader));
    RT_TRY(rt_plan(reader));
    size_t rows = 0;
    for (size_t i = 0; i < reader->file_count; i++)
        RT_TRY(choose_rows(&rows, reader, &slices[i]));
    RT_TRY(rt_set_rows(reader, rows));
    if (!reader->options.schema)
        rt_say(reader->context, RT_NOTE, "%s: a .npy array of %s", slices->file->source.path,
               rt_name_dtype(slices->array.dtype).text);

    for (const slice *s = slices; s < slices + reader->file_count; s++)
        if (can_stay_in_place(reader, s))
            return keep_in_place(reader->table, s), RT_OK;
    return copy_slices(reader, slices);
}
