/* Telling the user what was read. */
#include "table/read/reader.h"

#include "table/number.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

/* Adds a clause such as `; the weight is column "w"`. */
static void add_clause(rt_phrase *clauses, const char *start, const rt_table *table, size_t side)
{
    const size_t used = strlen(clauses->text);
    snprintf(clauses->text + used, sizeof clauses->text - used, "; the %s%s %.100s",
             rt_side_info(side)->noun, start, rt_name_column(table, rt_side(table, side)).text);
}

static void report_shape(const rt_reader *reader)
{
    const rt_table *table = reader->table;
    rt_phrase clauses = {0};
    for (size_t side = 0; side < rt_min(rt_side_count(table), RT_MARGIN_SIDE + 1); side++) {
        const bool is_many = side == RT_MARGIN_SIDE && table->base_margin_count > 1;
        if (rt_side(table, side)->size && rt_side_position(&table->layout, side) != RT_NO_POSITION)
            add_clause(&clauses, is_many ? "s start with" : " is", table, side);
    }
    rt_say(reader->context, RT_NOTE, "read %zu row%s of %zu feature%s%s", reader->all_rows,
           rt_plural(reader->all_rows), table->feature_count, rt_plural(table->feature_count),
           clauses.text);
}

static void report_categories(const rt_reader *reader)
{
    const rt_table *table = reader->table;
    rt_listing categories = {0};
    for (size_t f = 0; f < table->feature_count; f++)
        if (table->features[f].categorical)
            rt_listing_add(&categories, categories.left_out
                                            ? ""
                                            : rt_name_column(table, &table->features[f]).text +
                                                  strlen("column "));
    if (categories.count)
        rt_say(reader->context, RT_NOTE, "categories in column%s %s", rt_plural(categories.count),
               rt_listing_phrase(&categories).text);
}

/* LibSVM and arrays cannot spell the levels of a model that was trained on text. */
static void warn_of_numbers_for_text(rt_reader *reader)
{
    const rt_table *table = reader->table;
    for (size_t f = 0; f < table->feature_count; f++) {
        const rt_levels *levels = reader->options.schema->features[f].levels;
        if (levels && levels->count && !levels->values && rt_may_remark(reader))
            rt_say(reader->context, RT_WARNING,
                   "%s: %s holds numbers, where the model has categories such as %s; a number that "
                   "is none of them is a missing value",
                   rt_name_table(table).text, rt_name_column(table, &table->features[f]).text,
                   rt_quote(levels->names[levels->count - 1]).text);
    }
}

/* LibSVM keeps no spellings, by which delimited text tells long integers apart. */
static rt_status check_long_integers(rt_reader *reader)
{
    const rt_table *table = reader->table;
    for (const rt_column *c = table->features; c < table->features + table->feature_count; c++)
        if (c->categorical && rt_may_merge_integers(c, table->rows))
            RT_TRY(rt_doubt(
                reader,
                "%s: %s has categories of 2^53 or more, which are one if they round to the same "
                "float64; renumber them",
                rt_name_table(table).text, rt_name_column(table, c).text));
    return RT_OK;
}

/* An array's ids were rounded before it was saved, if at all. */
static rt_status check_long_ids(rt_reader *reader)
{
    const rt_table *table = reader->table;
    const int bits = table->group.type == RT_FLOAT32 ? FLT_MANT_DIG : DBL_MANT_DIG;
    const double exact = ldexp(1, bits);
    for (size_t row = 0; table->group.size && row < table->rows; row++) {
        double id;
        rt_column_read(&id, &table->group, row, 1);
        if (fabs(id) >= exact)
            return rt_doubt(
                reader,
                "%s: ids of 2^%d or more may have been rounded into one group; renumber them",
                rt_name_cell(table, &table->group, row).text, bits);
    }
    return RT_OK;
}

#define LISTED_TARGET                                                                              \
    "%s: %s is read as a value, since the numbers in {missing} apply only to features; if it is "  \
    "missing, remove the row"

/* A label of 0 is surely meant. One of -1 or 99 may be, and so may any id; but a label of -999 or
 * 9999 is the marker that is listed as missing. */
static rt_status check_listed_targets(rt_reader *reader, const rt_column *column)
{
    const rt_table *table = reader->table;
    bool has_warned = false;
    for (size_t row = 0; column->size && reader->missing.value_count && row < table->rows; row++) {
        double value;
        rt_column_read(&value, column, row, 1);
        if (column->levels && !isnan(value))
            rt_read_cell(&value, &reader->missing_target,
                         rt_text_of(column->levels[(size_t)value]));
        const bool is_usual = (value >= -1 && value < 999) || column == &table->group;
        if (value == 0 || (is_usual && has_warned) || !rt_is_missing_value(&reader->missing, value))
            continue;
        const rt_phrase cell = rt_name_cell(table, column, row);
        if (!is_usual)
            return rt_doubt(reader, LISTED_TARGET, cell.text, rt_spell_number(value).text);
        rt_say(reader->context, RT_WARNING, LISTED_TARGET, cell.text, rt_spell_number(value).text);
        has_warned = true;
    }
    return RT_OK;
}

rt_status rt_report_table(rt_reader *reader)
{
    if (reader->all_dropped_rows)
        rt_say(reader->context, RT_NOTE, "dropped %zu row%s of weight 0", reader->all_dropped_rows,
               rt_plural(reader->all_dropped_rows));
    for (size_t side = 0; side < rt_side_count(reader->table); side++) {
        rt_begin_topic(reader);
        RT_TRY(check_listed_targets(reader, rt_side(reader->table, side)));
    }
    rt_begin_topic(reader);
    if (reader->format == RT_NPY)
        RT_TRY(check_long_ids(reader));
    rt_end_topic(reader);
    if (reader->format == RT_LIBSVM)
        RT_TRY(check_long_integers(reader));
    if (!reader->options.schema || reader->options.resuming)
        report_shape(reader);
    if (!reader->options.schema) {
        report_categories(reader);
    } else if (reader->format != RT_DELIMITED) {
        warn_of_numbers_for_text(reader);
    }
    return RT_OK;
}
