/* The columns of a sum, and the rows that lack a value in them. */
#include "table/read/reader.h"

#include <strings.h>

rt_status rt_check_terms_options(const rt_read_options *options)
{
    if ((unsigned)options->terms > RT_TERMS_LIST)
        return RT_FAIL(RT_ERROR_ARGUMENT, "unknown choice of terms %d", (int)options->terms);
    if (options->terms ? options->schema || options->features_only || options->ignore ||
                             options->categorical || options->group || options->base_margin
                       : options->group_by || options->skip_missing)
        return RT_FAIL(RT_ERROR_ARGUMENT, "the options mix those for a sum and those for a model");
    if (options->terms == RT_TERMS_LIST && !rt_may_read_list(options))
        return RT_FAIL(RT_ERROR_ARGUMENT, "{terms=list} takes every number, so it cannot go with "
                                          "{label}, {weight} or {group_by}");
    return RT_OK;
}

/* ---- Columns: each file need have only those that are wanted ---- */

static rt_status find_only_column(size_t *position, const rt_reader *reader, const rt_file *file)
{
    const char *path = file->source.path;
    if (reader->format == RT_LIBSVM)
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "%s is LibSVM; give {label=label}, or {label} with an index below %zu", path,
                       file->columns);
    size_t unused = 0;
    for (size_t p = file->columns > 1 && rt_names_start_with_index(&file->names); p < file->columns;
         p++) {
        if (file->slots[p] == RT_NO_SLOT) {
            *position = p;
            unused++;
        }
    }
    if (unused == 1)
        return RT_OK;
    if (file->names.count)
        return RT_FAIL(RT_ERROR_ARGUMENT, "%s: name the column of terms with {label}; %s", path,
                       rt_names_list(&file->names).text);
    return RT_FAIL(RT_ERROR_ARGUMENT,
                   "%s: give the column of terms with {label}; its columns have no names, and "
                   "are numbered from 0 to %zu%s",
                   path, file->columns - 1,
                   rt_may_read_list(&reader->options)
                       ? rt_phrase_of(". {terms=list} takes them all").text
                       : "");
}

/* Fills in one file's slots. The label of LibSVM is its spare column. */
static rt_status choose_terms(rt_reader *reader, rt_file *file, const rt_file *leader)
{
    const rt_read_options *options = &reader->options;
    const struct {
        const char *option, *column;
        size_t slot;
    } wanted[] = {{"group_by", options->group_by, 0},
                  {"weight", options->weight, rt_slot_of_side(reader, RT_WEIGHT_SIDE)},
                  {"label", options->label, rt_slot_of_side(reader, RT_LABEL_SIDE)}};
    size_t positions[RT_COUNT_OF(wanted)] = {0};
    for (size_t i = 0; i < RT_COUNT_OF(wanted); i++) {
        const char *column = wanted[i].column, *option = wanted[i].option;
        const bool is_terms = i + 1 == RT_COUNT_OF(wanted); /* last, to take what is left */
        if (!column && is_terms) {
            RT_TRY(find_only_column(&positions[i], reader, file));
        } else if (!column) {
            continue;
        } else if (reader->format == RT_LIBSVM && !strcasecmp(column, "label")) {
            positions[i] = file->columns;
        } else {
            RT_TRY(rt_require_column(&positions[i], file, rt_text_of(column), option));
            if (file == leader)
                RT_TRY(rt_check_same_column(reader, leader, rt_text_of(column), option));
        }
        for (size_t j = 0; column && j < i; j++)
            if (wanted[j].column && positions[j] == positions[i])
                return RT_FAIL(RT_ERROR_ARGUMENT, "%s and %s both name column %s",
                               rt_name_option(wanted[j].option).text, rt_name_option(option).text,
                               rt_quote(column).text);
        file->slots[positions[i]] = wanted[i].slot;
    }
    return RT_OK;
}

static rt_text name_of_terms(const rt_reader *reader, const rt_file *file)
{
    for (size_t p = 0; p < file->names.count; p++)
        if (file->slots[p] == reader->table->feature_count)
            return file->names.at[p];
    return (rt_text){0};
}

/* Unless the column was asked for, a second name may be a stray word in place of a term. */
static rt_status check_one_name(const rt_reader *reader, const rt_file *file, const rt_file *leader)
{
    const rt_text own = name_of_terms(reader, file), usual = name_of_terms(reader, leader);
    if (reader->options.label || reader->options.header != RT_HEADER_AUTO || !own.length ||
        !usual.length || rt_compare_loosely(own, usual) == 0)
        return RT_OK;
    return RT_FAIL(RT_ERROR_DATA,
                   "%s starts with %s, but %s with %s; if both are headers, give "
                   "{header=yes}",
                   file->source.path, rt_quote_text(own).text, leader->source.path,
                   rt_quote_text(usual).text);
}

rt_status rt_plan_terms(rt_reader *reader, rt_file *leader)
{
    RT_TRY(rt_create_features(reader->table, reader->options.group_by != NULL));
    RT_TRY(choose_terms(reader, leader, leader));
    for (rt_file *file = reader->files; file < reader->files + reader->file_count; file++) {
        if (file == leader)
            continue;
        RT_TRY(file->names.count || rt_may_read_list(&reader->options)
                   ? choose_terms(reader, file, leader)
                   : rt_follow_by_position(file, leader));
        RT_TRY(check_one_name(reader, file, leader));
    }
    return RT_OK;
}

rt_status rt_plan_no_terms(rt_reader *reader)
{
    rt_table *table = reader->table;
    RT_TRY(rt_create_features(table, reader->options.group_by != NULL));
    if (reader->options.group_by)
        table->features->size = sizeof(rt_column);
    if (reader->options.weight)
        table->weight.size = sizeof(rt_column);
    table->label.size = sizeof(rt_column);
    return rt_create_dense_cells(table, RT_FLOAT64);
}

/* ---- Missing values ---- */

static bool is_missing(const rt_column *column, size_t row)
{
    double value = 0;
    if (column->size)
        rt_column_read(&value, column, row, 1);
    return rt_is_missing_term(value);
}

static void move_row(const rt_table *table, size_t to, size_t from)
{
    for (size_t slot = 0; slot < rt_slot_count(table); slot++) {
        const rt_column *column = rt_slot(table, slot);
        const size_t bytes = (size_t)column->stride;
        if (column->size)
            memcpy((char *)column->cells + to * bytes, (const char *)column->cells + from * bytes,
                   bytes);
    }
}

rt_status rt_settle_missing_terms(rt_reader *reader)
{
    rt_table *table = reader->table;
    /* An array stays in place only if none of its cells can be missing. */
    size_t kept = table->mapping ? table->rows : 0;
    for (size_t row = kept; row < table->rows; row++) {
        const rt_column *lacking = is_missing(&table->label, row)    ? &table->label
                                   : is_missing(&table->weight, row) ? &table->weight
                                                                     : NULL;
        if (lacking && !reader->options.skip_missing)
            return RT_FAIL(RT_ERROR_DATA,
                           "%s: the value is missing; fill it in, or leave out such rows with "
                           "{skip_missing}",
                           rt_name_cell(table, lacking, row).text);
        if (!lacking && kept++ < row)
            move_row(table, kept - 1, row);
    }
    size_t skipped = table->rows - kept;
    RT_TRY(rt_all_reduce_size(reader->context, &skipped, RT_SUM_INT64));
    if (skipped) {
        rt_say(reader->context, RT_NOTE, "skipped %zu row%s with a missing value", skipped,
               rt_plural(skipped));
        table->origin_count = 0; /* the rows no longer follow their lines */
    }
    table->rows = kept;
    return RT_OK;
}
