/* Numbers, missing values, and the choice between numbers and categories. */
#include "reading.h"

#include "table/text/number.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

static double first_cell(const char *cell)
{
    assert_ok(read_text(repeat("y,x\n0,", cell, 1, "\n"), OPTIONS(.label = "y")));
    assert_that(!rt_table_feature(last_table(), 0)->categorical);
    double value;
    rt_column_read(&value, rt_table_feature(last_table(), 0), 0, 1);
    return value;
}

Test(numbers, are_correctly_rounded_in_any_rounding_mode)
{
    static const struct {
        const char *text;
        double value;
    } cases[] = {
        {"0.1", 0x1.999999999999ap-4},
        {"0.3", 0x1.3333333333333p-2},
        {"9007199254740993", 0x1p53},
        {"9007199254740993.000000000000000000001", 0x1.0000000000001p53},
        {"1.7976931348623157e308", DBL_MAX},
        {"2.4703282292062328e-324", 0x1p-1074},
        {"1e-999", 0},
        {"-0", -0.0},
        {"+.5", 0.5},
        {"007", 7},
        {"Inf", INFINITY},
        {"-infinity", -INFINITY},
    };
    static const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TONEAREST};
    for (size_t m = 0; m < sizeof modes / sizeof *modes; m++) {
        fesetround(modes[m]);
        for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
            assert_same_bits(first_cell(cases[i].text), cases[i].value);
        assert_that(fegetround() == modes[m]);
    }
}

Test(numbers, are_spelled_so_that_they_read_back)
{
    assert_text(rt_spell_number(0.1).text, "0.1");
    for (size_t i = 0; i < trials(20000); i++) {
        const double value = random_wide(1022) * (i % 2 ? 1 : 0x1p-40);
        const rt_spelling spelling = rt_spell_number(value);
        double read = NAN;
        rt_parse_number(&read, spelling.text, strlen(spelling.text), '.');
        assert_same_bits(read, value);
    }
}

Test(numbers, past_float64_are_refused)
{
    assert_refused("x,y\n1,0\n-1e999,1\n",
                   "a, line 3, column \"x\": \"-1e999\" is beyond the range", .label = "y");
}

Test(missing, has_its_usual_spellings_in_any_case)
{
    static const char *const cells[] = {"",    " ",   "\"\"", "NA",   "na",   "N/A", "n/a",
                                        "NaN", "nan", "-nan", "null", "NULL", "?",   "\"NA\""};
    for (size_t i = 0; i < sizeof cells / sizeof *cells; i++) {
        char text[64];
        snprintf(text, sizeof text, "x,c,y\n1,a,0\n%s,%s,1\n", cells[i], cells[i]);
        assert_reads(text, "x=1,? c~a,? -> y=0,1", .label = "y");
    }
}

Test(missing, the_option_replaces_them)
{
    assert_reads("x,c,y\n-999.0,NA,0\nNONE,-999,1\n,EU,2\n3,,3\n",
                 "x=?,?,?,3 c~NA,?,EU,? -> y=0,1,2,3", .label = "y", .missing = "none, -999");
    assert_reads("c,y\nNA,0\n,1\n", "c~NA,? -> y=0,1", .label = "y", .missing = "");
}

Test(kinds, a_stray_cell_among_numbers_is_an_error)
{
    assert_refused(repeat("x,y\n", "%zu,0\n", 20, "n.a.,1\n"),
                   "a, line 22, column \"x\": \"n.a.\" is not a number, unlike nearly all of its "
                   "column; correct the cell or remove its line, or list it in `missing`",
                   .label = "y");
    assert_refused(repeat("x,y\n1,#DIV/0!\n", "%zu,0\n", 20, ""), "a, line 2, column \"y\"",
                   .label = "y");
    assert_refused("x,w,y\n1,heavy,0\n", "column \"w\": \"heavy\" is not a number, as a weight",
                   .label = "y", .weight = "w");
}

Test(kinds, numbers_with_a_few_stand_ins_are_refused)
{
    const char *gaps = repeat("x,y\n", "%zu,0\n", 19, "-,1\n");
    assert_refused(gaps,
                   "a, line 21, column \"x\": \"-\" is not a number, which makes its column "
                   "categories, though 19 of its 20 cells are numbers",
                   .label = "y");
    assert_refused(gaps, "list it in `missing`, or confirm with `categorical`", .label = "x");
    assert_refused(repeat("x,y\n", "%zu,0\n-,1\n-,1\n-,1\n", 9, ""),
                   "though 9 of its 36 cells are numbers", .label = "y");
    assert_ok(read_text(gaps, OPTIONS(.label = "y", .categorical = "x")));
    assert_ok(read_text(gaps, OPTIONS(.label = "y", .as_is = true)));
    assert_said("warning: a, line 21, column \"x\": \"-\" is not a number");
}

Test(kinds, numbers_become_categories_only_with_a_warning)
{
    assert_reads("x,y\n0,0\n1,0\n2,1\n3+,1\n", "x~0,1,2,3+ -> y=0,0,1,1", .label = "y");
    assert_said("warning: a, line 5, column \"x\": \"3+\" is not a number");
    assert_ok(read_text(repeat(repeat("x,y\n", "%zu,0\n", 60, ""), "PC %zu,1\n", 6, ""),
                        OPTIONS(.label = "y")));
    assert_said("though 60 of its 66 cells are numbers");
    assert_ok(read_text("x,y\n5 kg,0\n700 g,1\n", OPTIONS(.label = "y")));
    assert_said("\"5 kg\" looks like a number with a unit");
    assert_reads("x,y\n1,0\nmany,1\n", "x~1,many -> y=0,1", .label = "y", .categorical = "x");
    assert_no_warning();
}

Test(kinds, rows_of_weight_zero_decide_nothing)
{
    assert_reads("x,c,w,y\n1,a,2,0\nbad,z,0,worse\n3,b,0.5,1\n4,q,-0.0,\n",
                 "x=1,3 c~a,b -> y=0,1 * w=2,0.5", .label = "y", .weight = "w");
    assert_that(rt_table_feature(last_table(), 1)->level_count == 2);
    assert_said("dropped 2 rows of weight 0");
    assert_text(rt_name_cell(last_table(), rt_table_label(last_table()), 1).text,
                "a, line 4, column \"y\"");
    assert_refused("x,w,y\n1,0,2\n", "no data rows but those of weight 0", .label = "y",
                   .weight = "w");
}

Test(kinds, names_and_levels_must_be_utf8)
{
    assert_refused("c,y\ncaf\xE9,0\n", "a, line 2, column \"c\": \"caf?\" is not UTF-8",
                   .label = "y");
    assert_refused("caf\xE9,y\n1,0\n", "a, line 1, column 0: the name \"caf?\" is not UTF-8",
                   .label = "y");
    assert_reads("x,c,y\n1,caf\xE9,0\n", "x=1 -> y=0", .label = "y", .ignore = "c");
    assert_reads("\u00E9t\u00E9,y\n\u518C,0\n", "\u00E9t\u00E9~\u518C -> y=0", .label = "y");
}

Test(missing, listed_numbers_spare_the_label_and_weight)
{
    assert_reads("x,w,y\n0,1,0\n2,0,1\n3,2,1\n", "x=?,3 -> y=0,1 * w=1,2", .label = "y",
                 .weight = "w", .missing = "0");
    assert_no_warning();
    assert_reads("x,y\n-9,a\n1,-9\n", "x=?,1 -> y~a,-9", .label = "y", .categorical = "y",
                 .missing = "-9", .as_is = true);
    assert_said("warning: a, line 3, column \"y\": \"-9\" is read as a value");
    assert_refused("x,y\n1,-1\n1,-999\n", "line 3, column \"y\": -999 is read as a value",
                   .label = "y", .missing = "-1,-999");
    assert_reads("2 0:2 1:2\n", "=? -> =2 * =2", .weight = "1", .missing = "2");
    assert_said("a, line 1, column 1: 2 is read as a value");
}

Test(cells, missing_as_excel_and_pandas_write_it)
{
    assert_reads("x,y\n#N/A,1\n<NA>,2\n#n/a,3\n4,4\n", "x=?,?,?,4 -> y=1,2,3,4", .label = "y");
    assert_reads("#N/A,1\n2,3\n", "=?,2 -> =1,3", .label = "1");
}
