/* Tables made in memory, their levels and their schemas. */
#include "reading.h"

#include "runtime/context.h"
#include "runtime/loops.h"

#include <math.h>

#define COLUMN(...) (&(rt_column){.size = sizeof(rt_column), __VA_ARGS__})

static const double by_row[] = {1, 10, 2, 20, NAN, 30}, entries[] = {7, 8};
static const float codes[] = {2, 0, NAN};
static const uint32_t entry_rows[] = {0, 2};
static const char *const colours[] = {"red", "unused", "blue"};

static rt_table *make_table(void)
{
    rt_table *table;
    assert_ok(rt_table_create(&table, 3));
    assert_ok(rt_table_add(table, RT_FEATURE, COLUMN(.name = "x", .cells = by_row, .stride = 16)));
    assert_ok(rt_table_add(table, RT_FEATURE,
                           COLUMN(.name = "s", .cells = entries, .stride = 8, .sparse = true,
                                  .entry_rows = entry_rows, .entries = 2)));
    assert_ok(rt_table_add(table, RT_FEATURE,
                           COLUMN(.name = "c", .type = RT_FLOAT32, .cells = codes, .stride = 4,
                                  .categorical = true, .levels = colours, .level_count = 3)));
    assert_ok(rt_table_add(table, RT_LABEL, COLUMN(.cells = by_row + 5, .stride = -16)));
    return table;
}

Test(memory, columns_are_views_of_any_stride_type_and_storage)
{
    rt_table *table = make_table(), *copy;
    assert_text(spell_table(table), "x=1,2,? s=7,0,8 c~blue,red,? -> =30,20,10");
    assert_text(rt_name_cell(table, rt_table_label(table), 2).text, "row 2, the label column");
    assert_that(!rt_table_weight(table) && !rt_table_feature(table, 3));

    assert_ok(rt_table_take(&copy, random_context(), table, (uint32_t[]){2, 1, 2, 0}, 4));
    assert_text(spell_table(copy), "x=?,2,?,1 s=8,0,8,7 c~?,red,?,blue -> =10,20,10,30");
    rt_table_free(copy);
    assert_fails(rt_table_take(&copy, random_context(), table, (uint32_t[]){3}, 1),
                 RT_ERROR_ARGUMENT, "row 3 is not among");
    rt_table_free(table);
}

Test(memory, a_group_and_base_margins_follow_their_rows)
{
    rt_table *table = make_table(), *copy, view;
    assert_that(!rt_table_group(table) && !rt_table_base_margins(table));
    assert_ok(rt_table_add(table, RT_GROUP, rt_table_feature(table, 2)));
    assert_ok(rt_table_add(table, RT_BASE_MARGIN, rt_table_feature(table, 1)));
    assert_ok(rt_table_add(table, RT_BASE_MARGIN, COLUMN(.cells = by_row + 1, .stride = 16)));
    assert_fails(rt_table_add(table, RT_BASE_MARGIN, rt_table_feature(table, 2)), RT_ERROR_ARGUMENT,
                 "base margins must be numbers");
    assert_that(rt_table_base_margins(table) == 2 && !rt_table_base_margin(table, 2));
    assert_ok(rt_table_take(&copy, random_context(), table, (uint32_t[]){1, 0}, 2));

    RT_SCOPED rt_arena arena = {0};
    rt_schema schema;
    assert_ok(rt_schema_infer(&schema, &arena, random_context(), copy, (rt_rarity){0}));
    assert_text(schema.group.name, "c");
    assert_that(schema.base_margin_count == 2 && !schema.base_margins[1].name);
    assert_ok(rt_schema_encode(&view, &arena, random_context(), &schema, copy));
    assert_text(spell_table(&view),
                "x=2,1 s=0,7 c~red,blue -> =20,30 @ c~red,blue + s=0,7 + =20,10");
    assert_text(rt_name_cell(&view, rt_table_base_margin(&view, 1), 0).text,
                "row 0, base margin 1");
    rt_table_free(copy);
    rt_table_free(table);
}

Test(memory, a_feature_added_to_a_file_is_its_last_column)
{
    rt_table *table;
    assert_ok(read_text("1,2\n", OPTIONS(.label = "1")));
    assert_ok(rt_table_take(&table, random_context(), last_table(), (uint32_t[]){0}, 1));
    assert_ok(rt_table_add(table, RT_FEATURE, COLUMN(.cells = entries)));
    RT_SCOPED rt_arena arena = {0};
    rt_schema schema;
    assert_ok(rt_schema_infer(&schema, &arena, random_context(), table, (rt_rarity){0}));
    rt_table_free(table);
    assert_that(schema.layout.columns == 3); /* or a model with it could not be loaded */
    assert_reads("4,5,6\n", "=4 =6 -> =5", .schema = &schema);
}

Test(memory, a_malformed_column_is_refused)
{
    const struct {
        const rt_column *column;
        const char *fault;
    } cases[] = {
        {&(rt_column){.cells = by_row, .stride = 8}, "rt_column.size"},
        {COLUMN(.stride = 8), "needs a type, its cells and their stride"},
        {COLUMN(.cells = by_row), "needs a type, its cells and their stride"},
        {COLUMN(.cells = entries, .stride = 8, .sparse = true, .entry_rows = (uint32_t[]){1, 1},
                .entries = 2),
         "must ascend"},
        {COLUMN(.cells = entries, .stride = 8, .sparse = true, .entry_rows = (uint32_t[]){1, 3},
                .entries = 2),
         "be below 3"},
        {COLUMN(.sparse = true, .levels = colours), "must be dense"},
        {COLUMN(.cells = by_row, .stride = 8, .categorical = true, .levels = colours,
                .level_count = 3),
         "row 1 holds 10, which indexes none of 3 levels"},
    };
    rt_table *table = make_table();
    for (size_t i = 0; i < RT_COUNT_OF(cases); i++)
        assert_fails(rt_table_add(table, RT_FEATURE, cases[i].column), RT_ERROR_ARGUMENT,
                     cases[i].fault);
    assert_fails(rt_table_add(table, RT_WEIGHT, rt_table_feature(table, 2)), RT_ERROR_ARGUMENT,
                 "weights must be numbers");
    assert_that(rt_table_features(table) == 3);
    rt_table_free(table);
}

static const char *spell_levels(const rt_levels *levels)
{
    const char *text = "";
    for (size_t i = 0; i < levels->count; i++)
        text = repeat(text, " ", i > 0, levels->names[i]);
    return text;
}

Test(levels, ascend_by_value_if_all_are_numbers_and_else_by_bytes)
{
    static const char *const names[] = {"10", "1", "-0", "+1", "2", "1.0", "0", "\u00E9", "a", "B"};
    RT_SCOPED rt_arena arena = {0};
    rt_levels *levels;
    assert_ok(rt_levels_create(&levels, &arena, names, 7));
    assert_text(spell_levels(levels), "0 1 2 10");
    assert_that(rt_levels_code(levels, "1e1") == 3 && isnan(rt_levels_code(levels, "3")));
    assert_ok(rt_levels_create(&levels, &arena, names, 10));
    assert_text(spell_levels(levels), "+1 -0 0 1 1.0 10 2 B a \u00E9");
}

Test(levels, a_schema_has_those_that_occur_and_makes_others_missing)
{
    rt_table *table = make_table(), view;
    RT_SCOPED rt_arena arena = {0};
    rt_schema schema;
    assert_ok(rt_schema_infer(&schema, &arena, random_context(), table, (rt_rarity){0}));
    assert_text(spell_levels(schema.features[2].levels), "blue red");
    rt_table_free(table);

    assert_ok(read_text("x,s,c\n1,2,red\n3,4,green\n",
                        OPTIONS(.schema = &schema, .features_only = true)));
    assert_ok(rt_schema_encode(&view, &arena, random_context(), &schema, last_table()));
    assert_text(spell_table(&view), "x=1,3 s=2,4 c~red,?");
    assert_that(view.features[2].levels == schema.features[2].levels->names);

    assert_ok(read_text("x,s,c,y\na,2,red,0\n", OPTIONS(.label = "y")));
    assert_fails(rt_schema_encode(&view, &arena, random_context(), &schema, last_table()),
                 RT_ERROR_DATA,
                 "a: column \"x\" holds text or categories, where the model needs numbers");
}

enum { SHARD_ROWS = 5000, DISTINCT = 3000 };

/* Rank 0 has no rows, and the others have overlapping halves of the values. */
static rt_status collect_on_shard(const rt_context *context, void *values)
{
    const size_t rank = (size_t)context->collective.rank;
    const double *mine = (const double *)values + (rank == 2 ? SHARD_ROWS : 0);
    RT_SCOPED rt_arena arena = {0};
    const rt_table table = {.rows = rank ? SHARD_ROWS : 0};
    rt_levels *levels;
    RT_TRY(rt_levels_collect(&levels, &arena, context, &table, COLUMN(.cells = mine, .stride = 8),
                             DISTINCT));
    bool right = levels && levels->count == DISTINCT;
    for (size_t i = 0; right && i < DISTINCT; i++)
        right = levels->values[i] == (double)i;
    return right ? RT_OK : RT_FAIL(RT_ERROR_DATA, "rank %zu has other levels", rank);
}

Test(levels, are_the_same_on_every_rank)
{
    double *values = ARRAY(double, 2 * SHARD_ROWS);
    for (size_t i = 0; i < 2 * SHARD_ROWS; i++)
        values[i] = (double)(i % DISTINCT);
    shuffle(values, 2 * SHARD_ROWS, sizeof *values);
    assert_ok(rt_run_shards(random_context(), 3, collect_on_shard, values));
}

Test(memory, a_canonical_table_has_the_levels_that_occur_in_order)
{
    rt_table *table = make_table(), *view;
    assert_ok(rt_table_canonical(&view, random_context(), table));
    const rt_column *colour = rt_table_feature(view, 2);
    double cells[3];
    rt_column_read(cells, colour, 0, 3);
    assert_that(colour->level_count == 2 && cells[0] == 0 && cells[1] == 1 && isnan(cells[2]));
    assert_text(colour->levels[0], "blue");
    assert_text(colour->levels[1], "red");
    rt_table_free(view);
    rt_table_free(table);
}
