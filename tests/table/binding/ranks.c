/* What only reading on several ranks can get wrong. read_text compares the tables itself. */
#include "reading.h"

#include "runtime/collective/collective.h"
#include "support/sharded_read.h"

static const char *const names[] = {"a", "b", "c"};

/* On any number of shards, one file gets the remarks or the error of one process. */
static void assert_told_alike(const char *text, const rt_read_options *options, const char *part)
{
    const bool read = read_text(text, options) == RT_OK;
    char expected[RT_MESSAGE_BYTES];
    snprintf(expected, sizeof expected, "%s", read ? "" : rt_error_message());
    check_text(read ? last_remarks() : expected, part, false, __FILE__, __LINE__);
    for (int shards = 2; shards <= MOST_READING_SHARDS; shards++) {
        read_again_on_shards(shards, names, 1, options);
        if (!read) {
            assert_text(last_shard_error(), expected);
            continue;
        }
        cr_assert_eq(strlen(last_shard_remarks()), strlen(last_remarks()), "%s",
                     last_shard_remarks());
        for (const char *line = last_remarks(); *line; line = strchr(line, '\n') + 1) {
            snprintf(expected, sizeof expected, "%.*s", (int)strcspn(line, "\n"), line);
            check_text(last_shard_remarks(), expected, false, __FILE__, __LINE__);
        }
    }
}

Test(ranks, name_the_line_of_a_fault_in_any_part)
{
    const rt_read_options *y = OPTIONS(.label = "y");
    assert_told_alike(repeat("x,y\n", "%zu,1\n", 70, "7,1,1\n8,1\n"), y, "line 72 has 3 cells");
    assert_told_alike(repeat("x,y\r\n", "%zu,1\r\n\r\n", 70, "l2,1\r\n"), y,
                      "line 142, column \"x\"");
    assert_told_alike(repeat("x;y\n", "%zu.5;1\n", 70, "1,5;1\n"), y, "has a comma");
    assert_told_alike(repeat("x,y\n", "%zu,1\n", 70, "1e999,1\n"), y, "beyond the range");
    assert_told_alike(repeat("", "1 %zu:1\n", 70, "1 2:x\n"), OPTIONS(.label = NULL), "line 71:");
}

Test(ranks, warn_once_of_what_no_rank_can_see_alone)
{
    const rt_read_options *y = OPTIONS(.label = "y");
    assert_told_alike(repeat("x,y\nMale,0\n", "other,%zu\n", 70, "male,1\n"), y, "letter case");
    assert_told_alike(repeat("x,y\n", "01/02/2024,%zu\n", 70, "13/02/2024,1\n"), y, "day first");
    assert_told_alike(repeat("x,y\n", "%zu,1\n", 30, "a,1\nb,1\nc,1\n"), y, "30 of its 33");
    assert_told_alike(repeat("x,y\n", "%zu,1\n", 40, "780,1\n"), y,
                      "is the sum of the cells above");
    assert_told_alike("x,y,w\n1,1,0\n2,1,1\n3,1,0\n4,1,0\n", OPTIONS(.label = "y", .weight = "w"),
                      "dropped 3 rows");
}

Test(ranks, divide_a_file_whose_cells_hold_line_ends)
{
    const char *text = repeat("x,y\n", "\"1,2\n3,%zu\n\n4,\"\"\n5,6\",7\n", 30, "");
    assert_ok(read_text(text, OPTIONS(.label = "y")));
    cr_assert_eq(rt_table_rows(last_table()), 30);
    for (int shards = 2; shards <= MOST_READING_SHARDS; shards++)
        read_again_on_shards(shards, names, 1, OPTIONS(.label = "y"));
}

Test(ranks, judge_a_column_by_all_files)
{
    assert_reads("x,y\n1,0\n01,1\fx,y\na,0\nb,1\nc,0", "x~1,01,a,b,c -> y=0,1,0,1,0", .label = "y");
    assert_reads("x;y\n1,234;0\fx;y\n1,5;1", "x=1.234,1.5 -> y=0,1", .label = "y");
    assert_reads("y,x\n0,1\f\fx,y\n2,1", "x=1,2 -> y=0,1", .label = "y");
    assert_reads("1 0:1\f0 qid:4 2:3", "=1,0 =0,0 =0,3 -> =1,0 @ qid~?,4", .label = NULL);
}

typedef struct lists {
    const char *const *paths[2];
    size_t counts[2];
    rt_read_options options[2];
    size_t rows[2];
} lists;

static rt_status read_list(const rt_context *context, void *user)
{
    lists *l = user;
    const size_t rank = rt_rank(context);
    rt_table *table = NULL;
    l->options[rank].size = sizeof(rt_read_options);
    RT_TRY(rt_table_read(&table, context, l->paths[rank], l->counts[rank], &l->options[rank]));
    l->rows[rank] = rt_table_rows(table);
    rt_table_free(table);
    return RT_OK;
}

Test(ranks, share_one_list_of_files_unless_each_has_its_own)
{
    assert_ok(read_text("x,y\n1,2\fx,y\n3,4\n5,6\fx,y\n7,8", OPTIONS(.label = "y")));
    lists l = {{names, names + 1}, {1, 2}, .options = {{.label = "y"}, {.label = "y"}}};
    assert_fails(rt_run_shards(random_context(), 2, read_list, &l), RT_ERROR_ARGUMENT,
                 "ranks 0 and 1 differ in their files (a against b)");

    l.options[0].own_files = l.options[1].own_files = true;
    assert_ok(rt_run_shards(random_context(), 2, read_list, &l));
    assert_that(l.rows[0] == 1 && l.rows[1] == 3);

    l.options[1].missing = "-1";
    assert_fails(rt_run_shards(random_context(), 2, read_list, &l), RT_ERROR_ARGUMENT,
                 "missing cell (nothing against -1)");
}
