#include "reading.h"

Test(limits, cell_length)
{
    assert_ok(
        read_text(repeat("y,c\n0,\"", "a", RT_MAX_CELL_BYTES, "\"\n"), OPTIONS(.label = "y")));
    assert_that(strlen(rt_table_feature(last_table(), 0)->levels[0]) == RT_MAX_CELL_BYTES);
    static const char refusal[] =
        "a, line 3, column 1: the cell is longer than the limit of 1048576 bytes";
    assert_refused(repeat("y;c\n0;b\n0;", "a", RT_MAX_CELL_BYTES + 1, "\n"), refusal, .label = "y");
    assert_refused(repeat("y,c\n0,b\n0,\"a\n", "1,%zu\n", 400000, ""), refusal, .label = "y");
}

Test(limits, columns)
{
    assert_refused(repeat("1", ",", RT_MAX_COLUMNS, "\n"),
                   "a, line 1 has more than the limit of 4194304 columns", .label = "0");
}

Test(limits, a_wide_table_is_read)
{
    enum { COLUMNS = 50000 };
    const char *header = repeat("y", ",c%zu", COLUMNS, "\n1");
    assert_ok(read_text(repeat(header, ",%zu", COLUMNS, "\n"), OPTIONS(.label = "y")));
    assert_that(rt_table_features(last_table()) == COLUMNS);
    assert_text(rt_table_feature(last_table(), COLUMNS - 1)->name, "c49999");
}

/* Its cells, were they all there, would take 400 GB. */
Test(limits, a_wide_start_above_many_short_lines_is_ragged)
{
    const char *start = repeat(repeat("7", ",1", 50000, "\n7"), ",1", 50000, "\n");
    assert_refused(repeat(start, "1\n", 1000000, ""), "a, line 3 has 1 cell", .label = "0");
}

Test(limits, libsvm_index)
{
    assert_refused("1 0:1\n1 4194304:1\n",
                   "a, line 2: the index of \"4194304:1\" is past the limit of 4194303",
                   .label = NULL);
    assert_refused("1 18446744073709551617:1\n", "is past the limit", .label = NULL);
}

Test(limits, levels)
{
    const char *most = repeat("id,y\n", "p%zu,0\n", RT_MAX_LEVELS, "");
    const char *more = repeat(most, "q,0\n", 1, "");
    const rt_schema *model = schema_of(most, OPTIONS(.label = "y"));
    assert_that(model->features[0].levels->count == RT_MAX_LEVELS);
    assert_ok(read_text(more, OPTIONS(.label = "y")));
    assert_ok(read_text(more, OPTIONS(.schema = model)));
}

Test(limits, levels_have_none_once_the_rare_ones_go)
{
    const char *text = repeat("id,y\n", "%zu,0\n", RT_MAX_LEVELS + 1, "");
    assert_ok(read_text(text, OPTIONS(.label = "y", .categorical = "id")));
    RT_SCOPED rt_arena arena = {0};
    rt_schema schema;
    assert_fails(
        rt_schema_infer(&schema, &arena, random_context(), last_table(), (rt_rarity){0}),
        RT_ERROR_DATA,
        "a: column \"id\" has more than 65535 categories; leave it out, or set many-levels");
    assert_ok(rt_schema_infer(&schema, &arena, random_context(), last_table(), (rt_rarity){9, 2}));
    const rt_levels *levels = schema.features[0].levels;
    assert_that(levels->count == 0 && levels->unnamed == RT_MAX_LEVELS + 1);
}

Test(limits, rows)
{
    rt_table *table;
    assert_fails(rt_table_create(&table, (size_t)RT_MAX_ROWS + 1), RT_ERROR_DATA,
                 "the limit of 2147483647");
}
