/* Finding the header, and the columns that the options name. */
#include "reading.h"

static const char named[] = "x=1,4 z=2,5 -> y=3,6", unnamed[] = "=1,4 =2,5 -> =3,6";

Test(headers, titles_are_skipped)
{
    static const char *const titles[] = {
        "Sales report\n",
        "Sales report\n\n",
        "Sales report,,\n,,\n",
        "\"Sales, by region\"\n",
        "Sales, by region, month and year, final\n",
        "2024\n",
        "Exported,2024-01-31\nRows,2\n\n",
        "# made by hand\n# in 2024, at home, by me\n",
        "y\n",
    };
    for (size_t i = 0; i < sizeof titles / sizeof *titles; i++) {
        const char *text = repeat(titles[i], "x,z,y\n1,2,3\n4,5,6\n", 1, "");
        assert_reads(text, named, .label = "y");
        assert_reads(text, named, .label = "2");
        assert_reads(text, named, .label = "2", .header = RT_HEADER_YES);
    }
    assert_said("a: skipping the text above line 2");
    assert_reads("Rows,2\nx,y\n1,2\n3,4\n", "x=1,3 -> y=2,4", .label = "y");
    assert_reads("Sales report,,\n,,\n1,2,3\n4,5,6\n", unnamed, .label = "2");
    assert_reads("Inputs,More,Output\nx,z,y\n1,2,3\n4,5,6\n", named, .label = "y");
    assert_reads("Sales report\n\n1,2,3\n4,5,6\n", unnamed, .label = "2");
}

Test(headers, may_stand_above_any_values)
{
    assert_reads("mass\n5 kg\n7 kg\n", " -> mass=5,7", .terms = RT_TERMS_COLUMN);
    assert_reads("day,kept\n1970-01-02,true\n1970-01-03,false\n", "day=86400,172800 -> kept=1,0",
                 .label = "1");
}

Test(headers, numpy_writes_one_as_a_comment)
{
    assert_reads("# x z y\n1 2 3\n4 5 6\n", named, .label = "y");
    assert_reads("# x,z,y\n1,2,3\n4,5,6\n", named, .label = "2");
    assert_reads("#,z,y\n1,2,3\n", "#=1 z=2 -> y=3", .label = "y");
    assert_reads("# of rooms,y\n1,2\n", "# of rooms=1 -> y=2", .label = "y");
}

Test(headers, a_row_that_looks_like_a_comment_is_never_skipped)
{
    static const char text[] = "# 1,1,9\n##2,2,8\nb,3,7\n", rows[] = "~# 1,##2,b =1,2,3 -> =9,8,7";
    assert_reads(text, rows, .label = "2", .header = RT_HEADER_NO);
    assert_that(!strstr(last_remarks(), "skipping"));
    assert_reads(repeat("# made by hand\n", text, 1, ""), rows, .label = "2",
                 .header = RT_HEADER_NO);
    assert_said("a: skipping the text above line 2");
    assert_reads("# 1,1,9\n##2,2,8\n\fb,3,7\n", rows, .label = "2", .header = RT_HEADER_NO);
    assert_reads("# a,red,no\n1,red,yes\n", "~# a,1 ~red,red -> ~no,yes", .label = "2",
                 .header = RT_HEADER_NO);
    assert_refused(text, "a, line 1 starts with \"#\" but has the cells of a row", .label = "2");
    assert_reads("# 1,1,9\n\fb,3,7\n", "~b =3 -> =7", .label = "2");
    assert_said("warning: a has only lines that start with \"#\"");
}

Test(headers, comments_above_bare_rows_are_reported)
{
    static const char *const texts[] = {"# by hand\n1,2,3\n4,5,6\n", "#\n1,2,3\n4,5,6\n",
                                        "# x,z,y\n1,2,3\n4,5,6\n", "# run 7\n1 2 3\n4 5 6\n",
                                        "# say,\"so\n# so\n1,2,3\n4,5,6\n"};
    const rt_schema *model = schema_of("1,2,3\n", OPTIONS(.label = "2"));
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        assert_reads(texts[i], unnamed, .label = "2", .header = RT_HEADER_NO);
        assert_said("a: skipping the text above line");
    }
    assert_reads(texts[0], "=1,4 =2,5", .schema = model, .features_only = true);
    assert_said("a: skipping the text above line 2");
}

Test(headers, a_first_row_of_data_is_kept)
{
    assert_reads("1,2,3\n4,5,6\n", unnamed, .label = "2");
    assert_said("a: text separated by commas, with no header");
    assert_reads("a,2,3\nb,5,6\n", "~a,b =2,5 -> =3,6", .label = "2");
    assert_reads("a,NA,u\nb,5,v\n", "~a,b =?,5 -> ~u,v", .label = "2");
    assert_reads("a,,\nb,5,6\n", "~a,b =?,5 -> =?,6", .label = "2");
    assert_reads(",,,3\n4,5,6,7\n", "=?,4 =?,5 =?,6 -> =3,7", .label = "3");
    assert_reads("a,u\nb,u\na,v\n", "~a,b,a -> ~u,u,v", .label = "1");
}

Test(headers, rows_above_a_shuffled_header_are_never_skipped)
{
    assert_misused("1,2\n3,4\nx,y\n5,6\n7,8\n", "no header was found", .label = "y");
    assert_misused("a,2\nb,4\nx,y\nc,6\nd,8\n", "no header was found", .label = "y");
}

Test(headers, names_in_the_options_settle_it)
{
    assert_reads("c,y\na,u\nb,v\n", "c~a,b -> y~u,v", .label = "y");
    assert_reads("0,1,y\n4,5,6\n", "0=4 1=5 -> y=6", .label = "y");
    assert_reads("2019,2020,2021\n4,5,6\n", "2019=4 2020=5 -> 2021=6", .label = "2021");
    assert_no_warning();
}

Test(headers, an_index_out_of_range_does_not_make_a_row_the_header)
{
    assert_misused("7,3,1\n4,5,6\n", "it has 3 columns, numbered from 0", .label = "3");
    assert_misused("x,z,y\n7,9,1\n4,5,6\n", "it has 3 columns, numbered from 0", .label = "9");
}

Test(headers, what_stays_ambiguous_names_the_flag)
{
    static const char text[] = "c,y\na,u\nb,v\n", counted[] = "0,1,2\n4,5,6\n";
    assert_refused(text, "a, line 1 may be a header or data", .label = "1");
    assert_reads(text, "c~a,b -> y~u,v", .label = "1", .header = RT_HEADER_YES);
    assert_reads(text, "~c,a,b -> ~y,u,v", .label = "1", .header = RT_HEADER_NO);
    assert_refused(counted, "give `header=\"yes\"` or `header=\"no\"`", .label = "2");
    assert_reads(counted, "0=4 1=5 -> 2=6", .label = "2", .header = RT_HEADER_YES);
    assert_reads(counted, "=0,4 =1,5 -> =2,6", .label = "2", .header = RT_HEADER_NO);
    assert_refused("land,2019,2020\nPeru,5,6\n", "a, line 1 counts up from 2019", .label = "2");
    assert_reads("Chad,2019,2020\nPeru,1990,1994\n", "~Chad,Peru =2019,1990 -> =2020,1994",
                 .label = "2");
    assert_said("warning: a, line 1 counts up from 2019");
    assert_refused(repeat("id,7,3\n", "%zu,5,6\n", 30, ""), "give `header=\"yes\"`", .label = "2");
}

Test(headers, repeats_in_joined_files_are_skipped)
{
    assert_reads("size,y\n1,2\n\uFEFFsize,y\r\n3,4\nsize,y\n", "size=1,3 -> y=2,4", .label = "y");
    assert_said("skipped 2 repeats of the header");
    assert_reads("colour,y\nred,u\ncolour,y\nblue,v\n", "colour~red,blue -> y~u,v", .label = "y");
    assert_reads("A,B\nA,B\nB,A\n", "A~A,B -> B~B,A", .label = "B");
    assert_reads("0,1\n0,1\n", "0=0 -> 1=1", .label = "1", .header = RT_HEADER_YES);
}

Test(headers, empty_and_repeated_names_are_made_unique)
{
    assert_reads("a,,a,a.1,y\n1,2,3,4,5\n", "a=1 Unnamed: 1=2 a.2=3 a.1=4 -> y=5", .label = "y");
    assert_said("warning: a: column names repeat");
}

Test(headers, an_unnamed_first_column_is_a_row_index)
{
    assert_reads(",x,y\n0,1,2\n1,3,4\n", "x=1,3 -> y=2,4", .label = "y");
    assert_said("ignoring column 0 as a row index");
    assert_reads("\"\",\"x\",\"y\"\n\"1\",1,2\n\"2\",3,4\n", "x=1,3 -> y=2,4", .label = "2");
}

Test(columns, are_found_by_name_then_index)
{
    assert_reads("x,z,Y\n1,2,3\n", "x=1 z=2 -> Y=3", .label = "y");
    assert_reads("x,Y,y\n1,2,3\n", "x=1 Y=2 -> y=3", .label = "y");
    assert_reads("x,z,0\n1,2,3\n", "x=1 z=2 -> 0=3", .label = "0", .header = RT_HEADER_YES);
    assert_reads("id,x,c,w,y,note\n7,1,2,3,4,hi\n", "x=1 c~2 -> y=4 * w=3", .label = "y",
                 .weight = "w", .ignore = "id, 5", .categorical = "c");
    assert_reads("x,\"a,b\",y\n1,2,3\n", "x=1 -> y=3", .label = "y", .ignore = "a,b");
    assert_reads("x,y\n1,2\n", "x=1 -> y~2", .label = "y", .categorical = "y");
}

Test(columns, an_unknown_one_gets_a_suggestion)
{
    static const char text[] = "age,Median House Value,price\n1,2,3\n";
    assert_misused(text, "a has no column \"prise\" for `label`; did you mean \"price\"?",
                   .label = "prise");
    assert_misused(text, "did you mean \"Median House Value\"?", .label = "median_house_value");
    assert_misused(text, "for `ignore`; its columns are \"age\", ", .label = "price",
                   .ignore = "q");
    assert_misused(text, "it has 3 columns, numbered from 0", .label = "3");
    assert_misused(text, "numbered from 0, and its last is 2", .label = "-1");
    assert_misused(text, "name the column to predict with `label`", .label = NULL);
    assert_misused("1,2\n3,4\n", "since no header was found", .label = "y");
    assert_misused("colour,kind\nred,u\nblue,v\n", "did you mean \"kind\"?", .label = "kinds");
}

Test(columns, have_one_role_each)
{
    assert_misused("x,y\n1,2\n", "`label` and `weight` both name", .label = "y", .weight = "1");
    assert_misused("x,y\n1,2\n", "`label` and `ignore` both name", .label = "y", .ignore = "y");
    assert_refused("x,y\n1,2\n", "no column left to be a feature", .label = "y", .ignore = "x");
}

Test(headers, r_leaves_no_cell_for_its_row_names)
{
    assert_reads("\"x\" \"y\"\n\"7\" 1.5 2\n\"3\" NA 4\n", "x=1.5,? -> y=2,4", .label = "y");
    assert_said("ignoring column 0 as a row index");
    assert_reads("\"x\",\"y\"\n\"1\",5,6\n", "x=5 -> y=6", .label = "y");
    assert_reads("x\ty\nTP53\t5\t6\nBRCA1\t7\t8\n", "x=5,7 -> y=6,8", .label = "y", .as_is = true);
    assert_refused("id,y\n1,1,200\n2,3,450\n", "their first may be a row name", .label = "y");
    assert_refused("\"c\",\"y\"\n\"a\",12,50\n\"b\",3,20\n", "may be a row name", .label = "y");
    assert_reads("\"Sales\"\n\"c\",\"y\"\n\"a\",0\n\"b\",1\n", "c~a,b -> y=0,1", .label = "1");
    assert_reads("\"x\"\n\"1\" 5\n\"2\" 7\n", " -> x=5,7", .terms = RT_TERMS_COLUMN);
    assert_refused("x,y\nSmith, Ann,6\nJones, Bo,8\n", "line 1 has 2 cells", .label = "y");
    assert_refused("\"x\",\"y\"\n\"a\",5,6\n\"a\",7,8\n", "line 1 has 2 cells", .label = "y");
}

Test(headers, a_name_may_be_a_letter_and_a_digit)
{
    assert_reads("name,O2\na,1\nb,2\n", " -> O2=1,2", .terms = RT_TERMS_COLUMN, .label = "1");
    assert_reads("L1\n1\n2\n", " -> L1=1,2", .terms = RT_TERMS_COLUMN);
    assert_reads("l1_loss\n1\n", " -> l1_loss=1", .terms = RT_TERMS_COLUMN);
    assert_refused("l2\n1\n2\n", "looks like one", .terms = RT_TERMS_COLUMN);
    assert_refused("a,O.5\nb,1\nc,2\n", "looks like one", .terms = RT_TERMS_COLUMN, .label = "1");
}
