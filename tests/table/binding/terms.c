#include "reading.h"

#define TERMS .terms = RT_TERMS_COLUMN

Test(terms, fill_the_label_the_weight_and_one_feature)
{
    assert_reads("x,note,k,w\n1,a,7,0\nNA,1O,8,1\n3,,7,2\n", "k~7,7 -> x=1,3 * w=0,2", TERMS,
                 .label = "x", .weight = "w", .group_by = "k", .skip_missing = true);
    assert_said("skipped 1 row with a missing value");
}

Test(terms, have_their_columns_even_in_empty_input)
{
    assert_reads("\f# nothing\n", "= -> = * =", TERMS, .label = "x", .weight = "w",
                 .group_by = "k");
    assert_reads("", " -> =", TERMS);
}

Test(terms, a_line_wider_than_the_column_is_never_its_header)
{
    assert_reads("Title\n\na,b,c\n\nx\n1\n2\n3\n", " -> x=1,2,3", TERMS, .delimiter = ',');
    assert_refused("Title\n\na,b,c\n1\n2\n3\n", "line 3 has 3 cells", TERMS, .delimiter = ',');
    assert_refused("Title\n\na,b,c\nx\n1\n2\n3\n", "line 3 has 3 cells", TERMS, .delimiter = ',');
}

Test(terms, of_a_list_keep_their_lines_across_chunks)
{
    assert_refused(repeat("", "%zu 1 2\n", 50000, "3 x\n"), "line 50001, column 1: \"x\"", TERMS);
    assert_refused(repeat("", "%zu, ", 100000, "NA"), "line 1, column 100000: the value", TERMS);
}

Test(terms, with_a_comma_are_one_number_if_that_is_the_decimal_mark)
{
    assert_refused("1,5\n2,25\n", "if one, give `decimal=\",\"`", TERMS);
    assert_reads("1,5\n2,25\n", " -> =1.5,2.25", TERMS, .decimal = ",");
    assert_refused("12,50 \u20AC\n3,00 \u20AC\n", "if one, give `delimiter=';'`", TERMS);
    assert_reads("12,50 \u20AC\n3,00 \u20AC\n", " -> =12.5,3", TERMS, .delimiter = ';');
}

Test(terms, are_not_mixed_with_a_model)
{
    assert_misused("1,2\n", "mix", TERMS, .ignore = "0");
    assert_misused("1,2\n", "mix", .label = "0", .skip_missing = true);
    assert_misused("1,2\n", "unknown choice", .terms = (rt_terms)7);
}
