#include "table/read/delimited/totals.h"

#include <math.h>
#include <strings.h>

/* ---- Captions ---- */

static bool has_at(const char *at, const char *word)
{
    return (*at | 0x20) == *word && !strncasecmp(at, word, strlen(word));
}

/* Generous, since the numbers decide. It sees every cell of text, so most must leave it early. */
rt_caption rt_caption_of(rt_text cell)
{
    enum { SHORTEST = 3, LONGEST = 7, TOTAL = sizeof "total" - 1 };
    static const struct {
        char word[LONGEST + 1];
        rt_caption caption;
    } words[] = {{"sum", RT_TOTAL},         {"all", RT_TOTAL},        {"overall", RT_TOTAL},
                 {"summe", RT_TOTAL},       {"gesamt", RT_TOTAL},     {"average", RT_STATISTIC},
                 {"avg", RT_STATISTIC},     {"mean", RT_STATISTIC},   {"median", RT_STATISTIC},
                 {"count", RT_STATISTIC},   {"min", RT_STATISTIC},    {"max", RT_STATISTIC},
                 {"minimum", RT_STATISTIC}, {"maximum", RT_STATISTIC}};
    cell.length -= cell.length && cell.at[cell.length - 1] == ':';
    if (cell.length >= TOTAL &&
        (has_at(cell.at, "total") || has_at(rt_text_end(cell) - TOTAL, "total")))
        return RT_TOTAL;
    if (cell.length < SHORTEST || cell.length > LONGEST || !strchr("acgmos", *cell.at | 0x20))
        return RT_NO_CAPTION;
    for (size_t i = 0; i < RT_COUNT_OF(words); i++)
        if (strlen(words[i].word) == cell.length && has_at(cell.at, words[i].word))
            return words[i].caption;
    return RT_NO_CAPTION;
}

/* ---- One file ---- */

typedef struct review {
    rt_reader *reader;
    rt_context sharers;
    rt_range rows;           /* this rank's */
    const uint8_t *captions; /* of those rows */
    size_t holder;           /* the rank that has the last row */
} review;

/* Those of this rank's rows, or NULL unless the slot holds numbers. */
static const double *numbers_in(const review *r, size_t slot)
{
    const rt_column *column = rt_slot(r->reader->table, slot);
    return column->size && !column->categorical ? (const double *)column->cells + r->rows.first
                                                : NULL;
}

static rt_phrase cite(const review *r, size_t slot, size_t row)
{
    const rt_table *table = r->reader->table;
    return rt_name_cell(table, rt_slot(table, slot), r->rows.first + row);
}

/* ---- Totals that have a caption, wherever they stand ---- */

/* Of one column's cells, by their rows' captions. `terms` counts those without that are not 0. */
typedef struct sums {
    double plain, statistics, totals;
    double terms, magnitude;
} sums;

static sums add_by_caption(const review *r, const double *cells)
{
    sums s = {0};
    for (size_t row = 0; cells && row < r->rows.count; row++) {
        const double cell = isnan(cells[row]) ? 0 : cells[row];
        const bool is_total = r->captions[row] & RT_TOTAL;
        *(is_total ? &s.totals : r->captions[row] ? &s.statistics : &s.plain) += cell;
        s.terms += !is_total && cell != 0;
        s.magnitude += is_total ? 0 : fabs(cell);
    }
    return s;
}

/* As far as rounding for display allows. A sum that cancels is more often met by chance. */
static bool equals(double total, double sum, sums s)
{
    const double slack = s.magnitude > 2 * fabs(sum) ? 1e-4 : 1e-2;
    return total != 0 && isfinite(total) && fabs(total - sum) <= slack * fabs(total);
}

/* Other rows' captions may be ordinary text, such as a grade of Average. Subtotals with no grand
 * total are common in tables of statistics, and spoil only a sum. */
static bool is_total(double cell, sums s, bool in_terms)
{
    const double others = s.plain + s.statistics;
    return s.terms >= 2 && (equals(cell, s.plain, s) || equals(cell, others, s) ||
                            equals(cell, others + s.totals - cell, s) ||
                            (in_terms && cell != 0 && !isnan(cell) && equals(s.totals, others, s)));
}

static rt_status check_captioned(const review *r)
{
    RT_SCOPED rt_arena scratch = {0};
    const size_t slots = rt_slot_count(r->reader->table);
    sums *all = RT_NEW(&scratch, sums, slots);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t slot = 0; slot < slots; slot++)
        all[slot] = add_by_caption(r, numbers_in(r, slot));
    RT_TRY(rt_all_reduce(&r->sharers, all, slots * (sizeof *all / sizeof(double)), RT_SUM_FLOAT64));
    for (size_t row = 0; row < r->rows.count; row++)
        for (size_t slot = 0; r->captions[row] & RT_TOTAL && slot < slots; slot++)
            if (numbers_in(r, slot) &&
                is_total(numbers_in(r, slot)[row], all[slot], r->reader->options.terms))
                return rt_doubt(r->reader,
                                "%s is labelled as a total and adds up other cells, but is read as "
                                "a row; remove the line",
                                cite(r, slot, row).text);
    if (r->reader->options.terms && rt_rank(&r->sharers) == r->holder &&
        r->captions[r->rows.count - 1] & RT_TOTAL && rt_may_remark(r->reader))
        rt_say(r->reader->context, RT_WARNING,
               "%s is labelled as a total, but is taken as a term; if the line holds totals, "
               "remove it",
               cite(r, r->reader->table->feature_count, r->rows.count - 1).text);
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
    enum { FEWEST_TERMS = 5 };
    RT_SCOPED rt_arena scratch = {0};
    const size_t slots = rt_slot_count(r->reader->table), holds = rt_rank(&r->sharers) == r->holder;
    double *lasts = RT_NEW(&scratch, double, slots);
    addends *above = RT_NEW(&scratch, addends, slots);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t slot = 0; holds && slot < slots; slot++)
        lasts[slot] = numbers_in(r, slot) ? numbers_in(r, slot)[r->rows.count - 1] : NAN;
    RT_TRY(rt_broadcast(&r->sharers, r->holder, lasts, slots * sizeof *lasts));
    for (size_t slot = 0; slot < slots; slot++)
        if (numbers_in(r, slot))
            above[slot] = add_above(numbers_in(r, slot), r->rows.count - holds, lasts[slot]);
    RT_TRY(rt_all_reduce(&r->sharers, above, slots * (sizeof *above / sizeof(double)),
                         RT_SUM_FLOAT64));
    for (size_t slot = 0; holds && slot < slots; slot++) {
        if (above[slot].outgrown || above[slot].count < FEWEST_TERMS ||
            !(fabs(above[slot].sum - lasts[slot]) <= 1e-4 * fabs(lasts[slot])))
            continue;
        if (!(r->captions[r->rows.count - 1] & RT_TOTAL) && rt_may_remark(r->reader))
            rt_say(r->reader->context, RT_WARNING,
                   "%s is the sum of the cells above it; if the line holds totals, remove it",
                   cite(r, slot, r->rows.count - 1).text);
        break;
    }
    return RT_OK;
}

/* ---- All files ---- */

static rt_status review_file(rt_reader *reader, const uint8_t *captions, rt_range rows)
{
    review r = {reader, rt_sharers_of_a_file(reader), rows, .captions = captions + rows.first};
    r.holder = rows.count ? rt_rank(&r.sharers) : 0;
    RT_TRY(rt_all_reduce_size(&r.sharers, &r.holder, RT_MAX_INT64));
    bool has_totals = false;
    for (size_t row = 0; row < rows.count; row++)
        has_totals |= r.captions[row] & RT_TOTAL;
    RT_TRY(rt_any(&r.sharers, &has_totals));
    if (has_totals)
        RT_TRY(check_captioned(&r));
    return check_last_row(&r);
}

rt_status rt_check_totals(rt_reader *reader, const uint8_t *captions)
{
    const rt_table *table = reader->table;
    if (reader->is_divided)
        return reader->all_rows ? review_file(reader, captions, (rt_range){0, table->rows}) : RT_OK;
    for (size_t next = 1, first = 0; next <= table->origin_count; next++) {
        const bool more = next < table->origin_count;
        if (more && table->origins[next].path == table->origins[next - 1].path)
            continue;
        const size_t end = more ? table->origins[next].first_row : table->rows;
        RT_TRY(review_file(reader, captions, (rt_range){first, end - first}));
        first = end;
    }
    return RT_OK;
}
