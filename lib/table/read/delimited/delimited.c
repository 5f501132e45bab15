#include "table/read/delimited/delimited.h"

#include <math.h>

static void warn_of_identifiers(rt_reader *reader, const rt_census *census)
{
    enum { FEWEST_ROWS = 20 };
    const rt_table *table = reader->table;
    for (size_t f = 0; f < table->feature_count; f++) {
        const rt_column *column = &table->features[f];
        const size_t cells = table->rows - census[f].count[RT_FORM_MISSING];
        if (cells >= FEWEST_ROWS && 10 * column->level_count >= 9 * cells && rt_may_remark(reader))
            rt_say(reader->context, RT_WARNING,
                   "%s has %zu different texts in %zu rows; if it identifies rows, leave it out "
                   "with --ignore",
                   rt_name_column(table, column).text, column->level_count, cells);
    }
}

/* True if the last cell is the sum of several above it, as far as rounding to display allows. */
static bool ends_with_total(const double *cells, size_t count)
{
    enum { FEWEST_TERMS = 5 };
    const double last = cells[count - 1];
    double sum = 0;
    size_t terms = 0;
    for (size_t i = 0; i + 1 < count && isfinite(last); i++) {
        if (fabs(cells[i]) >= fabs(last))
            return false;
        sum += isnan(cells[i]) ? 0 : cells[i];
        terms += fabs(cells[i]) > 0;
    }
    return terms >= FEWEST_TERMS && fabs(sum - last) <= 1e-4 * fabs(last);
}

/* Only a warning, since nothing that depends on a row's position may change the table. */
static void warn_of_totals(rt_reader *reader, rt_range rows)
{
    const rt_table *table = reader->table;
    for (size_t slot = 0; slot < rt_slot_count(table); slot++) {
        const rt_column *column = rt_slot(table, slot);
        if (!column->size || column->categorical ||
            !ends_with_total((const double *)column->cells + rows.first, rows.count))
            continue;
        if (rt_may_remark(reader))
            rt_say(reader->context, RT_WARNING,
                   "%s is the sum of the cells above it; if the line holds totals, remove it",
                   rt_name_cell(table, column, rows.first + rows.count - 1).text);
        return;
    }
}

static void warn_of_totals_in_each_file(rt_reader *reader)
{
    const rt_table *table = reader->table;
    for (size_t next = 1, first = 0; next <= table->origin_count; next++) {
        const bool more = next < table->origin_count;
        if (more && table->origins[next].path == table->origins[next - 1].path)
            continue;
        const size_t end = more ? table->origins[next].first_row : table->rows;
        warn_of_totals(reader, (rt_range){first, end - first});
        first = end;
    }
}

rt_status rt_read_delimited(rt_reader *reader)
{
    rt_sheet *sheets;
    rt_rows rows;
    RT_TRY(rt_survey_sheets(&sheets, reader));
    RT_TRY(rt_plan(reader));
    RT_TRY(rt_rows_index(&rows, reader, sheets));
    RT_TRY(rt_create_dense_cells(reader->table, RT_FLOAT64));

    rt_census *census = RT_NEW(&reader->scratch, rt_census, rt_slot_count(reader->table));
    bool *is_text = RT_NEW(&reader->scratch, bool, rt_slot_count(reader->table));
    RT_TRY(rt_arena_status(&reader->scratch));
    RT_TRY(rt_parse_numbers(census, &rows));
    RT_TRY(rt_judge_columns(is_text, &rows, census));
    RT_TRY(rt_parse_levels(&rows, is_text));

    if (!reader->options.schema)
        warn_of_identifiers(reader, census);
    warn_of_totals_in_each_file(reader);
    return RT_OK;
}
