/* Rows that hold the totals of others. None is dropped, since a guess may not change a table. */
#include "table/binding/binding.h"

#include "table/text/captions.h"

#include <math.h>

/* ---- One file ---- */

enum { ENOUGH_TERMS = 5 }; /* to make a match by chance unlikely */

typedef struct review {
    rt_binding *binding;
    rt_context sharers;
    rt_range rows;           /* this rank's */
    const uint8_t *captions; /* of those rows */
    size_t holder;           /* the rank that has the last row */
} review;

/* Those of this rank's rows, or NULL unless the column holds numbers. */
static const double *numbers_in(const review *r, size_t column_id)
{
    const rt_column *column = rt_column_by_id(r->binding->table, column_id);
    return column->size && !column->categorical && column->holds <= RT_INTEGER
               ? (const double *)column->cells + r->rows.first
               : NULL;
}

/* False for a row that its weight will drop. */
static bool counts(const review *r, size_t row)
{
    const double *weights = numbers_in(r, r->binding->table->feature_count + RT_WEIGHT_SIDE);
    return r->binding->options.terms || !weights || weights[row] != 0;
}

static rt_phrase cite(const review *r, size_t column_id, size_t row)
{
    const rt_table *table = r->binding->table;
    return rt_name_cell(table, rt_column_by_id(table, column_id), r->rows.first + row);
}

/* ---- Totals that have a caption, wherever they stand ---- */

/* Of some of a column's cells. */
typedef struct sums {
    double plain, statistics, totals; /* by their rows' captions */
    double terms, magnitude;          /* the count and absolute sum of all but totals and zeros */
    double captioned;                 /* the count of totals */
} sums;

static void add_cell(sums *s, double cell, uint8_t caption)
{
    if (isnan(cell))
        return;
    if (caption & RT_TOTAL) {
        s->totals += cell;
        s->captioned++;
        return;
    }
    *(caption ? &s->statistics : &s->plain) += cell;
    s->terms += cell != 0;
    s->magnitude += fabs(cell);
}

static bool cancels(sums s)
{
    return s.magnitude > 2 * fabs(s.plain + s.statistics);
}

/* As far as rounding for display allows. A sum that cancels is more often met by chance. */
static bool equals(double total, double sum, sums s)
{
    return s.terms >= 2 && total != 0 && isfinite(total) &&
           fabs(total - sum) <= (cancels(s) ? 1e-4 : 1e-2) * fabs(total);
}

/* A caption may be ordinary text, such as a grade of Average or an audience of All. So where many
 * rows have one, they must add up as subtotals. Without a grand total, those are common in tables
 * of statistics, and spoil only a sum. */
static bool is_total(double cell, sums above, sums all, bool in_terms)
{
    enum { FEW = 3 };
    const double others = all.plain + all.statistics;
    const bool is_grand = equals(cell, all.plain, all) || equals(cell, others, all);
    if ((all.captioned == 1 && equals(cell, above.plain, above)) ||
        (all.captioned <= FEW && (is_grand || equals(cell, others + all.totals - cell, all))))
        return true;
    return !cancels(all) && 2 * (all.captioned - 1) <= all.terms && cell != 0 &&
           ((is_grand && equals(all.totals, 2 * cell, all)) ||
            (in_terms && equals(all.totals, others, all)));
}

/* The column that shows a captioned row to hold totals, or RT_NO_COLUMN. Among many columns, one
 * with few terms or both signs may match by chance, so then most must. */
static size_t find_total(const review *r, size_t row, const sums *above, const sums *all)
{
    size_t found = RT_NO_COLUMN, filled = 0, matched = 0;
    for (size_t column_id = 0; column_id < rt_column_count(r->binding->table); column_id++) {
        const double cell = numbers_in(r, column_id) ? numbers_in(r, column_id)[row] : NAN;
        filled += !isnan(cell);
        if (isnan(cell) ||
            !is_total(cell, above[column_id], all[column_id], r->binding->options.terms))
            continue;
        if (all[column_id].terms >= ENOUGH_TERMS && !cancels(all[column_id]) &&
            2 * fabs(cell) >= fabs(all[column_id].plain))
            return column_id;
        found = matched++ ? found : column_id;
    }
    return 2 * matched > filled ? found : RT_NO_COLUMN;
}

static void add_row(sums *columns, const review *r, size_t row)
{
    for (size_t column_id = 0; counts(r, row) && column_id < rt_column_count(r->binding->table);
         column_id++)
        if (numbers_in(r, column_id))
            add_cell(&columns[column_id], numbers_in(r, column_id)[row], r->captions[row]);
}

static rt_status check_captioned(const review *r)
{
    RT_SCOPED rt_arena scratch = {0};
    const size_t columns = rt_column_count(r->binding->table);
    sums *all = RT_NEW(&scratch, sums, columns), *above = RT_NEW(&scratch, sums, columns);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t turn = 0; turn < rt_ranks(&r->sharers); turn++) { /* in the order of one process */
        if (turn == rt_rank(&r->sharers)) {
            memcpy(above, all, columns * sizeof *all);
            for (size_t row = 0; row < r->rows.count; row++)
                add_row(all, r, row);
        }
        RT_TRY(rt_broadcast(&r->sharers, turn, all, columns * sizeof *all));
    }
    for (size_t row = 0; row < r->rows.count; add_row(above, r, row++)) {
        const size_t column_id = r->captions[row] & RT_TOTAL && counts(r, row)
                                     ? find_total(r, row, above, all)
                                     : RT_NO_COLUMN;
        if (column_id != RT_NO_COLUMN)
            return rt_refuse_or_warn(
                r->binding,
                "%s is labelled as a total and adds up other cells, but is read as a "
                "row; remove the line",
                cite(r, column_id, row).text);
    }
    if (r->binding->options.terms && rt_rank(&r->sharers) == r->holder &&
        r->captions[r->rows.count - 1] & RT_TOTAL)
        rt_remark(r->binding, RT_WARNING,
                  "%s is labelled as a total, but is taken as a term; if the line holds totals, "
                  "remove it",
                  cite(r, r->binding->table->feature_count, r->rows.count - 1).text);
    return RT_OK;
}

/* ---- A last row that has none ---- */

/* The cells of one column, above its last. */
typedef struct addends {
    double sum, count;
    double outgrown; /* not 0 if one is as large as the last */
} addends;

static addends add_above(const double *cells, size_t count, double last)
{
    addends a = {.outgrown = !isfinite(last)};
    for (size_t i = 0; i < count && !a.outgrown; i++) {
        a.outgrown = fabs(cells[i]) >= fabs(last);
        a.sum += isnan(cells[i]) ? 0 : cells[i];
        a.count += fabs(cells[i]) > 0;
    }
    return a;
}

static rt_status check_last_row(const review *r)
{
    RT_SCOPED rt_arena scratch = {0};
    const size_t columns = rt_column_count(r->binding->table),
                 holds = rt_rank(&r->sharers) == r->holder;
    double *lasts = RT_NEW(&scratch, double, columns);
    addends *above = RT_NEW(&scratch, addends, columns);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t column_id = 0; holds && column_id < columns; column_id++)
        lasts[column_id] =
            numbers_in(r, column_id) ? numbers_in(r, column_id)[r->rows.count - 1] : NAN;
    RT_TRY(rt_broadcast(&r->sharers, r->holder, lasts, columns * sizeof *lasts));
    for (size_t column_id = 0; column_id < columns; column_id++)
        if (numbers_in(r, column_id))
            above[column_id] =
                add_above(numbers_in(r, column_id), r->rows.count - holds, lasts[column_id]);
    RT_TRY(rt_all_reduce(&r->sharers, above, columns * (sizeof *above / sizeof(double)),
                         RT_SUM_FLOAT64));
    if (!holds || r->captions[r->rows.count - 1] & RT_TOTAL || !counts(r, r->rows.count - 1))
        return RT_OK;
    size_t found = RT_NO_COLUMN, filled = 0, matched = 0;
    for (size_t column_id = columns; column_id-- > 0;) {
        filled += !isnan(lasts[column_id]);
        if (!above[column_id].outgrown && above[column_id].count >= ENOUGH_TERMS &&
            fabs(above[column_id].sum - lasts[column_id]) <= 1e-4 * fabs(lasts[column_id]))
            found = column_id, matched++;
    }
    /* One column may match by chance. */
    static const char text[] =
        "%s is the sum of the cells above it; if the line holds totals, remove it";
    if (matched > 1 && 2 * matched > filled)
        return rt_refuse_or_warn(r->binding, text, cite(r, found, r->rows.count - 1).text);
    if (matched)
        rt_remark(r->binding, RT_WARNING, text, cite(r, found, r->rows.count - 1).text);
    return RT_OK;
}

/* ---- All files ---- */

static rt_status review_file(rt_binding *binding, rt_range rows)
{
    review r = {binding, rt_sharers_of_a_file(binding), rows,
                .captions = binding->captions + rows.first};
    r.holder = rows.count ? 1 + rt_rank(&r.sharers) : 0;
    RT_TRY(rt_all_reduce_size(&r.sharers, &r.holder, RT_MAX_INT64));
    if (!r.holder--)
        return RT_OK;
    bool has_totals = false;
    for (size_t row = 0; row < rows.count; row++)
        has_totals |= r.captions[row] & RT_TOTAL;
    RT_TRY(rt_any(&r.sharers, &has_totals));
    if (has_totals)
        RT_TRY(check_captioned(&r));
    return check_last_row(&r);
}

rt_status rt_check_totals(rt_binding *binding)
{
    const rt_table *table = binding->table;
    if (binding->is_divided)
        return review_file(binding, (rt_range){0, table->rows});
    for (size_t next = 1, first = 0; next <= table->origin_count; next++) {
        const bool more = next < table->origin_count;
        if (more && table->origins[next].path == table->origins[next - 1].path)
            continue;
        const size_t end = more ? table->origins[next].first_row : table->rows;
        RT_TRY(review_file(binding, (rt_range){first, end - first}));
        first = end;
    }
    return RT_OK;
}
