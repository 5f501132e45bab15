#include "support/plain_table.h"

#include <stdio.h>
#include <string.h>

plain_column random_discrete_column(size_t rows, size_t distinct, bool categorical)
{
    const size_t missing_one_in = one_in(3) ? 2 + random_length(50) : 0;
    const bool skewed = one_in(4);
    double *values = ARRAY(double, rows);
    for (size_t row = 0; row < rows; row++) {
        values[row] = (double)random_below(skewed && !one_in(10) ? 1 : distinct);
        if (missing_one_in && one_in(missing_one_in))
            values[row] = NAN;
    }
    return (plain_column){values, categorical ? distinct : 0};
}

double *take_values(const double *values, const uint32_t *rows, size_t count)
{
    double *taken = ARRAY(double, count);
    for (size_t i = 0; i < count; i++)
        taken[i] = values[rows[i]];
    return taken;
}

static bool all_fit_float32(const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (isfinite(values[i]) && (fabs(values[i]) > FLT_MAX || (float)values[i] != values[i]))
            return false;
    return true;
}

static bool is_mostly_zero(const double *values, size_t count)
{
    size_t zeros = 0;
    for (size_t i = 0; i < count; i++)
        zeros += values[i] == 0;
    return 2 * zeros > count;
}

/* Moves the values that are not 0, and perhaps a few that are, to the front. */
static void make_sparse(rt_column *column, double *values, size_t count)
{
    const bool some_zeros = one_in(4);
    uint32_t *entry_rows = ARRAY(uint32_t, count);
    for (size_t row = 0; row < count; row++) {
        if (values[row] != 0 || (some_zeros && one_in(20))) {
            entry_rows[column->entries] = (uint32_t)row;
            values[column->entries++] = values[row];
        }
    }
    column->sparse = true;
    column->entry_rows = entry_rows;
}

static void lay_out_cells(rt_column *column, const double *values, size_t count)
{
    const bool narrow = one_in(2) && all_fit_float32(values, count);
    const size_t width = narrow ? sizeof(float) : sizeof(double);
    const size_t step = width + (one_in(2) ? 0 : random_below(13));
    char *cells = ARRAY(char, count *step);
    column->type = narrow ? RT_FLOAT32 : RT_FLOAT64;
    column->stride = (ptrdiff_t)step;
    if (count && one_in(6)) {
        cells += (count - 1) * step;
        column->stride = -column->stride;
    }
    for (size_t i = 0; i < count; i++) {
        char *cell = cells + (ptrdiff_t)i * column->stride;
        if (narrow)
            memcpy(cell, &(float){(float)values[i]}, sizeof(float));
        else
            memcpy(cell, &values[i], sizeof(double));
    }
    column->cells = cells;
}

static const char *const *level_names(size_t levels)
{
    enum { NAME_BYTES = 8 };
    const char **names = ARRAY(const char *, levels);
    char *text = ARRAY(char, levels *NAME_BYTES);
    for (size_t level = 0; level < levels; level++, text += NAME_BYTES) {
        snprintf(text, NAME_BYTES, "L%05u", (unsigned)(uint16_t)level);
        names[level] = text;
    }
    return names;
}

static void store_column(rt_table *table, rt_role role, plain_column plain, const uint32_t *rows)
{
    const size_t count = rt_table_rows(table);
    double *values = take_values(plain.values, rows, count);
    rt_column column = {.size = sizeof column};
    if (plain.levels) {
        column.categorical = true;
        column.levels = level_names(plain.levels);
        column.level_count = plain.levels;
    } else if (is_mostly_zero(values, count) ? !one_in(8) : one_in(4)) {
        make_sparse(&column, values, count);
    }
    lay_out_cells(&column, values, column.sparse ? column.entries : count);
    assert_ok(rt_table_add(table, role, &column));
}

rt_table *store_rows(const plain_table *plain, const uint32_t *rows, size_t count)
{
    rt_table *table = NULL;
    assert_ok(rt_table_create(&table, count));
    for (size_t f = 0; f < plain->features; f++)
        store_column(table, RT_FEATURE, plain->columns[f], rows);
    if (plain->weights)
        store_column(table, RT_WEIGHT, (plain_column){plain->weights, 0}, rows);
    return table;
}
