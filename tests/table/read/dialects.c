/* Delimiters, quotes and line ends. */
#include "reading.h"

static const char clean[] = "x=1.5,-2 c~a b,z -> y=0,1";

Test(dialects, give_the_clean_table)
{
    static const char *const files[] = {
        "x,c,y\n1.5,a b,0\n-2,z,1\n",
        "x,c,y\n1.5,a b,0\n-2,z,1",
        "x,c,y\r\n1.5,a b,0\r\n-2,z,1\r\n",
        "x,c,y\r1.5,a b,0\r-2,z,1\r",
        "x,c,y\r\n1.5,a b,0\n-2,z,1\r",
        "\uFEFFx,c,y\n1.5,a b,0\n-2,z,1\n",
        "\uFEFF\"x\",\"c\",\"y\"\n\"1.5\",\"a b\",\"0\"\n\"-2\",\"z\",\"1\"\n",
        "x;c;y\n1.5;a b;0\n-2;z;1\n",
        "x;c;y\n1,5;a b;0\n-2;z;1\n",
        "x\tc\ty\n1,5\ta b\t0\n-2\tz\t1\n",
        "x,c,y\n\"1,5\",a b,0\n-2,z,1\n",
        "x|c|y\n1.5|a b|0\n-2|z|1\n",
        "  x     c  y\n1.5 \"a b\"  0\n -2     z  1 \n",
        " x , c ,\ty\n 1.5 , \"a b\" , 0 \n -2 , z , 1 \n",
        "\n \nx,c,y\n\n1.5,a b,0\n \t\n,,\n\"\",\"\",\"\"\n-2,z,1\n\n,,\n",
        "x,c,y,\n1.5,a b,0,\n-2,z,1,\n",
        "x,c,y\n1.5,a b,0,\n-2,z,1,\n",
        "x,c,y,,\n1.5,a b,0\n-2,z,1\n",
        "sep=;\nx;c;y\n1,5;a b;0\n-2;z;1\n",
        "x,c,y\n+15e-1,a b,0.0\n-2.,z,1E0\n",
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        assert_reads(files[i], clean, .label = "y");
        assert_no_warning();
        assert_reads(files[i], clean, .label = "2");
    }
}

Test(dialects, the_delimiter_can_be_given)
{
    assert_reads("x:c:y\n1.5:a b:0\n-2:z:1\n", clean, .label = "y", .delimiter = ':');
    assert_misused("x:c:y\n1.5:a b:0\n", "if it has more, give `delimiter`", .label = "y");
    assert_misused("x,y\n1,2\n", "`delimiter` must be", .label = "y", .delimiter = '"');
}

Test(dialects, other_delimiters_in_text_do_not_mislead)
{
    assert_reads("c,y\na;b;c,0\nd;e;f,1\n", "c~a;b;c,d;e;f -> y=0,1", .label = "y");
    assert_reads("a;b;c,0\nd;e;f,1\n", "~a;b;c,d;e;f -> =0,1", .label = "1");
    assert_reads("Ng, A\t0\nLi, B\t1\n", "~Ng, A,Li, B -> =0,1", .label = "1");
    assert_reads("1,5;2,5\n3,5;4,5\n", "=1.5,3.5 -> =2.5,4.5", .label = "1");
    assert_reads("size, cm;y\n1,5;2\n3,5;4\n", "size, cm=1.5,3.5 -> y=2,4", .label = "y");
}

Test(dialects, quotes_hold_delimiters_quotes_and_line_ends)
{
    assert_reads("c,y\n\"a,b\",0\n\"say \"\"hi\"\"\",1\n", "c~a,b,say \"hi\" -> y=0,1",
                 .label = "y");
    assert_reads("c,y\r\n\"a\r\n\r\nb\",0\r\n\"a\n\nb\",1\r\n", "c~a\n\nb,a\n\nb -> y=0,1",
                 .label = "y");
    assert_that(rt_table_feature(last_table(), 0)->level_count == 1);
    assert_reads("\"x\n(cm)\",y\n1,2\n", "x\n(cm)=1 -> y=2", .label = "y");
    assert_reads("c,y\nan 8\" disk,0\nb,1\na 5\" disk,2\n", "c~an 8\" disk,b,a 5\" disk -> y=0,1,2",
                 .label = "y");
    assert_reads("x\tc\ty\n\t\"a\"\t0\n1\t\t\"1\"\n", "x=?,1 c~a,? -> y=0,1", .label = "y");
}

Test(dialects, an_unclosed_quote_never_swallows_rows)
{
    assert_refused("y,c\n0,a\n1,\"b\n2,c\n", "a, line 3, column 1: a quote is not closed",
                   .label = "y");
    assert_refused("y,c\n0,a\n1,\"b\n2,c\n3,\"d\"\n", "a, line 3, column 1: a quote is not closed",
                   .label = "y");
}

Test(dialects, ragged_rows_are_refused)
{
    assert_refused("x,z,y\n1,2,3\n\n4,5\n6,7,8\n",
                   "a, line 4 has 2 cells, where other lines have 3; complete or remove the line",
                   .label = "y");
    assert_refused("x,z,y\n1,2,3\n4,5,6,7\n6,7,8\n",
                   "a, line 3 has 4 cells, where other lines have 3; quote any cell", .label = "y");
    assert_refused("x,z,y\n4,5\n1,2,3\n6,7,8\n", "a, line 2 has 2 cells", .label = "y");
    assert_refused("4,5\n1,2,3\n6,7,8\n", "a, line 1 has 2 cells", .label = "0");
    assert_refused("x,y\n1,2,3\n6,7,8\n", "a, line 1 has 2 cells", .label = "y");
}

/* Threads start at line ends, of which most here are inside quotes and look like rows. */
Test(dialects, a_long_file_of_quoted_line_ends_is_read_as_from_the_top)
{
    enum { ROWS = 30000 };
    static const char row[] = "%zu,\"a\n1,b\n2,\"\"c\n3,d\"\n";
    assert_ok(read_text(repeat("y,c\n", row, ROWS, ""), OPTIONS(.label = "y")));
    const rt_table *table = last_table();
    assert_that(rt_table_rows(table) == ROWS && rt_table_feature(table, 0)->level_count == 1);
    double *labels = ARRAY(double, ROWS);
    rt_column_read(labels, rt_table_label(table), 0, ROWS);
    for (size_t i = 0; i < ROWS; i++)
        assert_same_bits(labels[i], (double)i);
    assert_refused(repeat("y,c\n", row, ROWS, "oops,a\n"), "a, line 120002, column \"y\": \"oops\"",
                   .label = "y");
}

Test(dialects, the_earliest_fault_is_reported_by_any_threads)
{
    const char *text =
        repeat(repeat("x,y\n", "%zu,1\n", 50000, "7,7,7\n"), "%zu,1\n", 90000, "8,8,8");
    for (int i = 0; i < 6; i++)
        assert_refused(text, "a, line 50002 has 3 cells", .label = "y");
}
