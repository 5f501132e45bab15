/* A sparse table stays sparse. */
#include "reading.h"

#include <math.h>

static void add_random_column(rt_table *table, rt_role role)
{
    const size_t rows = rt_table_rows(table), share = random_below(5);
    uint32_t *entry_rows = ARRAY(uint32_t, rows);
    rt_column column = {.size = sizeof column,
                        .type = random_below(2) ? RT_FLOAT32 : RT_FLOAT64,
                        .cells = ARRAY(double, rows),
                        .stride = sizeof(double),
                        .sparse = random_below(4) > 0,
                        .entry_rows = entry_rows};
    for (size_t row = 0; row < rows; row++) {
        const double value = random_below(8) ? random_normal() : NAN;
        if (column.type == RT_FLOAT32)
            ((float *)column.cells)[2 * row] = (float)value;
        else
            ((double *)column.cells)[row] = value;
        if (column.sparse && random_below(4) < share)
            entry_rows[column.entries++] = (uint32_t)row;
    }
    assert_ok(rt_table_add(table, role, &column));
}

Test(sparse, taken_rows_may_repeat_and_come_in_any_order)
{
    for_each_trial(200) {
        const size_t rows = 1 + random_below(30), count = random_below(60);
        rt_table *table, *copy;
        assert_ok(rt_table_create(&table, rows));
        for (size_t i = 0; i < 8; i++)
            add_random_column(table, (rt_role)random_below(RT_BASE_MARGIN + 1));
        uint32_t *taken = ARRAY(uint32_t, count + 1);
        for (size_t i = 0; i < count; i++)
            taken[i] = (uint32_t)random_below(rows);
        assert_ok(rt_table_take(&copy, random_context(), table, taken, count));

        assert_that(rt_column_count(copy) == rt_column_count(table));
        for (size_t column_id = 0; column_id < rt_column_count(table); column_id++) {
            const rt_column *from = rt_column_by_id(table, column_id),
                            *to = rt_column_by_id(copy, column_id);
            assert_that(to->size == from->size && to->sparse == from->sparse);
            for (size_t e = 1; to->sparse && e < to->entries; e++)
                assert_that(to->entry_rows[e - 1] < to->entry_rows[e]);
            for (size_t i = 0; from->size && i < count; i++) {
                double got, expected;
                rt_column_read(&got, to, i, 1);
                rt_column_read(&expected, from, taken[i], 1);
                assert_same_bits(got, expected);
            }
        }
        rt_table_free(copy);
        rt_table_free(table);
    }
}

static size_t stored_cells(const rt_table *table)
{
    size_t cells = 0;
    for (const rt_column *c = table->features; c < table->features + table->feature_count; c++)
        cells += c->sparse ? c->entries : table->rows;
    return cells;
}

/* Dense, it would take 160 GB. */
Test(sparse, a_wide_table_is_read_encoded_and_taken_as_its_entries)
{
    enum { ROWS = 100000 };
    const char *text = repeat("0 0:0 1:1\n", "1 0:2 1:3 1%05zu:4\n", ROWS, "");
    const rt_schema *model = schema_of(text, OPTIONS(.weight = "0", .categorical = "1"));
    assert_that(stored_cells(last_table()) == 2 * ROWS);
    assert_ok(read_text(text, OPTIONS(.schema = model)));
    RT_SCOPED rt_arena arena = {0};
    rt_table view, *copy;
    assert_ok(rt_schema_encode(&view, &arena, random_context(), model, last_table()));

    uint32_t *rows = ARRAY(uint32_t, ROWS);
    for (size_t i = 0; i < ROWS; i++)
        rows[i] = (uint32_t)random_below(ROWS);
    assert_ok(rt_table_take(&copy, random_context(), &view, rows, ROWS));
    assert_that(stored_cells(copy) == 2 * ROWS);
    rt_table_free(copy);
}
