/* Tables whose columns are hard to tell apart give one model in any order. */
#include "support/numbers.h"
#include "training.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_COLUMNS = 24, NAME_BYTES = 8 };

typedef struct sheet {
    size_t rows, count;
    double *columns[MOST_COLUMNS], *labels;
    int directions[MOST_COLUMNS];
} sheet;

/* Indicators of a row or two, copies, and another column's cells shuffled among rows of one label:
 * all of them tie in the first colouring. */
static double *tying_column(const sheet *s, size_t made)
{
    double *cells = ARRAY(double, s->rows);
    const size_t kind = random_below(made ? 5 : 3);
    if (kind >= 3)
        memcpy(cells, s->columns[random_below(made)], s->rows * sizeof *cells);
    for (size_t i = 0; kind < 2 && i <= kind; i++)
        cells[random_below(s->rows)] = 1;
    for (size_t row = 0; kind == 2 && row < s->rows; row++)
        cells[row] = one_in(9) ? NAN : (double)random_below(3);
    for (size_t a = 0; kind == 4 && a < s->rows; a++) {
        const size_t b = random_below(s->rows);
        const double held = cells[a];
        if (s->labels[a] == s->labels[b]) {
            cells[a] = cells[b];
            cells[b] = held;
        }
    }
    return cells;
}

static sheet random_sheet(void)
{
    sheet s = {.rows = 4 + random_length(200), .count = 2 + random_below(MOST_COLUMNS - 1)};
    s.labels = ARRAY(double, s.rows);
    for (size_t row = 0; row < s.rows; row++)
        s.labels[row] = (double)(row % 2);
    const bool constrained = one_in(3);
    for (size_t c = 0; c < s.count; c++) {
        s.columns[c] = tying_column(&s, c);
        s.directions[c] = constrained ? (int)random_below(3) - 1 : 0;
    }
    return s;
}

static rt_column column_of(const double *cells, size_t rows, bool sparse)
{
    rt_column column = {.size = sizeof column, .cells = cells, .stride = sizeof *cells};
    if (!sparse)
        return column;
    double *entries = ARRAY(double, rows);
    uint32_t *entry_rows = ARRAY(uint32_t, rows);
    for (uint32_t row = 0; row < rows; row++) {
        entries[column.entries] = cells[row];
        entry_rows[column.entries] = row;
        column.entries += cells[row] != 0;
    }
    column.sparse = true;
    column.cells = entries;
    column.entry_rows = entry_rows;
    return column;
}

/* The columns in a new order, each dense or sparse, and with their constraints. */
static problem rearranged(const sheet *s, bool named, const char *settings)
{
    const uint32_t *order = random_order(s->count);
    rt_table *table = table_of(s->rows, 0, NULL, s->labels, NULL);
    char directions[3 * MOST_COLUMNS + 1], *end = directions;
    for (size_t i = 0; i < s->count; i++) {
        rt_column column = column_of(s->columns[order[i]], s->rows, one_in(2));
        char *name = ARRAY(char, NAME_BYTES);
        snprintf(name, NAME_BYTES, "c%u", order[i]);
        column.name = named ? name : NULL;
        assert_ok(rt_table_add(table, RT_FEATURE, &column));
        end += snprintf(end, 4, ",%d", s->directions[order[i]]);
    }
    return (problem){table, settings_of("rounds=3 reg-lambda=0 min-child-weight=0 %s "
                                        "monotone-constraints=%s",
                                        settings, directions + 1)};
}

static const char *random_draws(void)
{
    return (const char *[]){"", "subsample=0.7", "colsample-bytree=0.6",
                            "colsample-bynode=0.5"}[random_below(4)];
}

static const rt_model *model_of(problem p)
{
    return trained(random_context(), shuffled(p.table), p.settings);
}

Test(column_order, changes_no_fingerprint_with_names_or_without)
{
    for_each_trial(300) {
        const sheet s = random_sheet();
        const char *draws = random_draws();
        const problem p = rearranged(&s, one_in(2), draws);
        const size_t cut = random_below(s.rows);
        rt_table *parts[] = {stretch_of(p.table, 0, cut), stretch_of(p.table, cut, s.rows - cut)};
        assert_same_print(print_of_shards(random_context(), parts, 2, p.settings),
                          print_of(model_of(rearranged(&s, one_in(2), draws))));
    }
}

/* The total gain of each of the sheet's columns. */
static double *gains_by_name(const rt_model *model)
{
    double gains[MOST_COLUMNS], *by_name = ARRAY(double, MOST_COLUMNS);
    assert_ok(rt_model_importances(gains, model, RT_IMPORTANCE_TOTAL_GAIN));
    for (size_t f = 0; f < rt_model_features(model); f++)
        by_name[strtoul(rt_model_feature_name(model, f) + 1, NULL, 10)] = gains[f];
    return by_name;
}

/* Copies give one fingerprint whichever is split, but they may differ in the rows to predict. */
Test(column_order, does_not_decide_which_of_two_named_copies_is_split)
{
    for_each_trial(100) {
        const sheet s = random_sheet();
        const char *draws = random_draws();
        const double *first = gains_by_name(model_of(rearranged(&s, true, draws)));
        const double *second = gains_by_name(model_of(rearranged(&s, true, draws)));
        for (size_t c = 0; c < s.count; c++)
            assert_same_bits(first[c], second[c]);
    }
}

Test(column_order, counts_if_it_is_asked_to)
{
    size_t differing = 0;
    for_each_trial(20) {
        const sheet s = random_sheet();
        const print first = print_of(model_of(rearranged(&s, true, "column-order=given")));
        const print second = print_of(model_of(rearranged(&s, true, "column-order=given")));
        differing += strcmp(first.text, second.text) != 0;
    }
    assert_that(differing >= trials(20) / 2);
}
