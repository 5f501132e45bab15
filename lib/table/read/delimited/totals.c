/* A last line that holds the totals of those above it. It is never dropped, since nothing that
 * depends on a row's position may change the table. */
#include "table/read/delimited/delimited.h"

#include <math.h>

/* The cells of one column, above its last. */
typedef struct addends {
    double sum, count;
    double outgrown; /* not 0 if one is as large as the last */
} addends;

static addends add_up(const double *cells, size_t count, double last, bool is_labelled)
{
    addends a = {.outgrown = !isfinite(last)};
    for (size_t i = 0; i < count && !a.outgrown; i++) {
        a.outgrown = !is_labelled && fabs(cells[i]) >= fabs(last);
        a.sum += isnan(cells[i]) ? 0 : cells[i];
        a.count += fabs(cells[i]) > 0;
    }
    return a;
}

/* As far as rounding to display allows. A label lets fewer terms do, and subtotals among them. */
static bool is_total(double last, addends above, bool is_labelled)
{
    const double fewest_terms = is_labelled ? 2 : 5;
    const double slack = (is_labelled ? 1e-2 : 1e-4) * fabs(last);
    const bool has_subtotals =
        is_labelled && above.count >= 2 * fewest_terms && fabs(above.sum / 2 - last) <= slack;
    return !above.outgrown && above.count >= fewest_terms &&
           (fabs(above.sum - last) <= slack || has_subtotals);
}

/* The first slot whose last cell is a total, or RT_NO_SLOT. `rows` are this rank's of the file, and
 * the rank `holder` has the last of all. */
static rt_status find_total(size_t *found, const rt_table *table, rt_range rows,
                            const rt_context *sharers, size_t holder, bool is_labelled)
{
    RT_SCOPED rt_arena scratch = {0};
    const size_t slots = rt_slot_count(table), holds = rt_rank(sharers) == holder;
    double *lasts = RT_NEW(&scratch, double, slots);
    addends *above = RT_NEW(&scratch, addends, slots);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t slot = 0; holds && slot < slots; slot++) {
        const rt_column *column = rt_slot(table, slot);
        lasts[slot] = column->size && !column->categorical
                          ? ((const double *)column->cells)[rows.first + rows.count - 1]
                          : NAN;
    }
    RT_TRY(rt_broadcast(sharers, holder, lasts, slots * sizeof *lasts));
    for (size_t slot = 0; slot < slots; slot++)
        if (!isnan(lasts[slot]))
            above[slot] = add_up((const double *)rt_slot(table, slot)->cells + rows.first,
                                 rows.count - holds, lasts[slot], is_labelled);
    RT_TRY(rt_all_reduce(sharers, above, slots * (sizeof *above / sizeof(double)), RT_SUM_FLOAT64));
    *found = RT_NO_SLOT;
    for (size_t slot = slots; slot-- > 0;)
        *found = is_total(lasts[slot], above[slot], is_labelled) ? slot : *found;
    return RT_OK;
}

static bool has_label_of_totals(const rt_rows *rows, size_t row)
{
    static const char *const labels[] = {"total", "totals", "total:", "grand total", "sum", "sum:"};
    return rows->reader->table->layout.columns > 1 &&
           rt_rows_has_cell(rows, row, labels, RT_COUNT_OF(labels));
}

static rt_status review_file(const rt_rows *all, rt_range rows)
{
    rt_reader *reader = all->reader;
    const rt_table *table = reader->table;
    const rt_context sharers = rt_sharers_of_a_file(reader);
    size_t holder = rows.count ? rt_rank(&sharers) : 0, slot = RT_NO_SLOT;
    RT_TRY(rt_all_reduce_size(&sharers, &holder, RT_MAX_INT64));
    const size_t last = rows.first + rows.count - 1;
    bool is_labelled = rt_rank(&sharers) == holder && has_label_of_totals(all, last);
    RT_TRY(rt_any(&sharers, &is_labelled));
    RT_TRY(find_total(&slot, table, rows, &sharers, holder, is_labelled));
    if (rt_rank(&sharers) != holder)
        return RT_OK;

    if (slot != RT_NO_SLOT && is_labelled)
        return rt_doubt(
            reader,
            "%s is labelled as a total and adds up the cells above it, but is read as a "
            "row; remove the line",
            rt_name_cell(table, rt_slot(table, slot), last).text);
    if (slot != RT_NO_SLOT && rt_may_remark(reader))
        rt_say(reader->context, RT_WARNING,
               "%s is the sum of the cells above it; if the line holds totals, remove it",
               rt_name_cell(table, rt_slot(table, slot), last).text);
    if (is_labelled && reader->options.terms && rt_may_remark(reader))
        rt_say(reader->context, RT_WARNING,
               "%s is labelled as a total, but is taken as a term; if the line holds totals, "
               "remove it",
               rt_name_cell(table, &table->label, last).text);
    return RT_OK;
}

rt_status rt_check_totals(const rt_rows *rows)
{
    const rt_table *table = rows->reader->table;
    if (rows->reader->is_divided)
        return rows->reader->all_rows ? review_file(rows, (rt_range){0, table->rows}) : RT_OK;
    for (size_t next = 1, first = 0; next <= table->origin_count; next++) {
        const bool more = next < table->origin_count;
        if (more && table->origins[next].path == table->origins[next - 1].path)
            continue;
        const size_t end = more ? table->origins[next].first_row : table->rows;
        RT_TRY(review_file(rows, (rt_range){first, end - first}));
        first = end;
    }
    return RT_OK;
}
