/* Opening the files, and choosing their reader. */
#include "table/read/reader.h"

static const struct {
    const char *name;
    rt_status (*read)(rt_binding *);
} formats[] = {
    [RT_DELIMITED] = {"delimited text", rt_read_delimited},
    [RT_LIBSVM] = {"LibSVM", rt_read_libsvm},
    [RT_NPY] = {"a .npy array", rt_read_npy},
};

static bool is_empty(rt_text content)
{
    while (content.length)
        if (rt_trim(rt_take_line(&content)).length)
            return false;
    return true;
}

/* What a file holds: one of the formats, or else one of these. */
enum { EITHER_TEXT = RT_NPY + 1, NOTHING, VERDICTS };

static int64_t verdict_on(rt_text part, const rt_read_options *options)
{
    if (is_empty(part))
        return NOTHING;
    if (rt_starts_with(part, RT_NPY_MAGIC))
        return RT_NPY;
    const rt_answer libsvm = options->delimiter ? RT_NO : rt_is_libsvm(part);
    return libsvm == RT_MAYBE ? EITHER_TEXT : libsvm == RT_YES ? RT_LIBSVM : RT_DELIMITED;
}

/* The first line that shows a format decides, and so the first part that has such a line. The ranks
 * find it as the least of numbers that have a rank above a verdict. */
static rt_status judge_files(int64_t *verdicts, const rt_binding *binding)
{
    const rt_context *context = binding->context;
    for (size_t i = 0; i < binding->file_count; i++) {
        const int64_t own = verdict_on(binding->files[i].source->part, &binding->options);
        verdicts[i] =
            (int64_t)(own < EITHER_TEXT ? rt_rank(context) : rt_ranks(context)) * VERDICTS + own;
    }
    RT_TRY(rt_all_reduce(context, verdicts, binding->file_count, RT_MIN_INT64));
    for (size_t i = 0; i < binding->file_count; i++)
        verdicts[i] %= VERDICTS;
    return RT_OK;
}

static rt_status remove_empty_files(rt_binding *binding, int64_t *verdicts)
{
    size_t kept = 0;
    for (size_t i = 0; i < binding->file_count; i++) {
        const char *path = binding->files[i].path;
        if (verdicts[i] != NOTHING) {
            binding->files[kept] = binding->files[i];
            verdicts[kept++] = verdicts[i];
            continue;
        }
        if (!kept && i + 1 == binding->file_count && !binding->may_be_empty)
            return RT_FAIL(RT_ERROR_DATA, "%s is empty%s", path,
                           i ? ", like the files before it" : "");
        rt_remark(binding, RT_NOTE, "%s is empty", path);
    }
    binding->file_count = kept;
    return RT_OK;
}

static rt_status mixed_formats(const rt_file *a, rt_format a_format, const rt_file *b,
                               rt_format b_format)
{
    return RT_FAIL(RT_ERROR_DATA, "%s is %s, but %s is %s; the files of one table need one format",
                   a->path, formats[a_format].name, b->path, formats[b_format].name);
}

static rt_status choose_format(rt_binding *binding)
{
    int64_t *verdicts = RT_NEW(&binding->scratch, int64_t, binding->file_count);
    RT_TRY(rt_arena_status(&binding->scratch));
    RT_TRY(judge_files(verdicts, binding));
    RT_TRY(remove_empty_files(binding, verdicts));

    const rt_file *certain = NULL, *either_text = NULL;
    for (const rt_file *file = binding->files; file < binding->files + binding->file_count;
         file++) {
        if (verdicts[file - binding->files] == EITHER_TEXT) {
            either_text = file;
            continue;
        }
        const rt_format format = (rt_format)verdicts[file - binding->files];
        if (certain && format != binding->format)
            return mixed_formats(certain, binding->format, file, format);
        certain = file;
        binding->format = format;
    }
    if (certain && either_text && binding->format == RT_NPY)
        return mixed_formats(certain, RT_NPY, either_text, RT_DELIMITED);

    const rt_schema *schema = binding->options.schema;
    if (!certain && schema && rt_trained_without_columns(schema) && !rt_schema_has_names(schema) &&
        schema->feature_count > 1)
        binding->format = RT_LIBSVM;
    return RT_OK;
}

typedef struct path_list {
    const char *const *paths;
    size_t count;
} path_list;

static rt_status read_files(rt_binding *binding, const void *list_)
{
    const path_list *list = list_;
    RT_TRY(rt_assign_files(binding, list->paths, list->count));
    RT_TRY(choose_format(binding));
    return formats[binding->format].read(binding);
}

rt_status rt_table_read(rt_table **table, const rt_context *context, const char *const *paths,
                        size_t path_count, const rt_read_options *options)
{
    return rt_bind(table, context, options, read_files, &(path_list){paths, path_count});
}

/* ---- What the readers share ---- */

rt_status rt_set_rows(rt_binding *binding, size_t rows)
{
    binding->table->rows = rows;
    return rows <= RT_MAX_ROWS
               ? RT_OK
               : RT_FAIL(RT_ERROR_DATA, "%s: %zu rows are more than the limit of %d for one table",
                         rt_name_files(binding->files->path, binding->file_count - 1).text, rows,
                         RT_MAX_ROWS);
}

rt_status rt_create_dense_cells(rt_binding *binding, rt_cell_type type)
{
    const rt_table *table = binding->table;
    const size_t stride = rt_cell_bytes(type);
    size_t present = 0;
    for (size_t column_id = 0; column_id < rt_column_count(table); column_id++)
        present += rt_column_by_id(table, column_id)->size > 0;
    const char *cells = rt_arena_array(&binding->cells, present, table->rows * stride);
    RT_TRY(rt_arena_status(&binding->cells));
    for (size_t column_id = 0; column_id < rt_column_count(table); column_id++) {
        rt_column *column = rt_column_by_id(table, column_id);
        if (!column->size)
            continue;
        column->type = type;
        column->stride = (ptrdiff_t)stride;
        column->cells = cells;
        cells += table->rows * stride;
    }
    binding->owns_cells = true;
    return RT_OK;
}
