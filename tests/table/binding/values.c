/* Numbers as people display them, and booleans. */
#include "reading.h"

#define Y .label = "y"

Test(displayed, numbers_have_their_values)
{
    static const char *const cases[][2] = {{"$5", "5"},
                                           {"5 \u20AC", "5"},
                                           {"12%", "12"},
                                           {"12.5 %", "12.5"},
                                           {"(3.5)", "-3.5"},
                                           {"3.5-", "-3.5"},
                                           {"12,-", "12"},
                                           {"-12,--", "-12"},
                                           {"CHF 1'200.\u2013", "1200"},
                                           {"1.200,- \u20AC", "1200"},
                                           {"1,234.5", "1234.5"},
                                           {"1.234,5", "1234.5"},
                                           {"1 234", "1234"},
                                           {"1'234.50", "1234.5"},
                                           {"1,234,567", "1234567"},
                                           {"12,34,567", "1234567"},
                                           {"\u22125", "-5"},
                                           {"-$1.50", "-1.5"},
                                           {"$-1.50", "-1.5"},
                                           {"$(1,200)", "-1200"},
                                           {"(\u00A31,200)", "-1200"},
                                           {"5\u00A0", "5"},
                                           {"CHF 12.50", "12.5"},
                                           {"12,50 EUR", "12.5"},
                                           {"1\u202F234,567", "1234.567"},
                                           {"R$ 1.234,00", "1234"},
                                           {"5 kg", "5"},
                                           {"-2.5 m/s", "-2.5"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[64], table[64];
        snprintf(text, sizeof text, "x,y\n\"%s\",0\n", cases[i][0]);
        snprintf(table, sizeof table, "x=%s -> y=0", cases[i][1]);
        assert_reads(text, table, Y);
        assert_no_warning();
        assert_ok(read_text(text, OPTIONS(Y, .categorical = "x")));
        assert_text(rt_table_feature(last_table(), 0)->levels[0], cases[i][0]);
    }
}

Test(displayed, other_texts_with_digits_are_categories)
{
    static const char *const cells[] = {
        "18-24",    "1.2.3",   "10.0.10.1", "1,2,3",  "1,23,4",       "$10-$20", "65+",
        "PC 17599", "A1",      "(1",        "1 2",    "--1",          "Q3",      "$",
        "16:9",     "012 345", "Oct 23",    "23-Oct", "5 Elm Street", "1,200,-", "1. 2. 3"};
    for (size_t i = 0; i < sizeof cells / sizeof *cells; i++) {
        char text[64];
        snprintf(text, sizeof text, "x\ty\n%s\t0\n", cells[i]);
        assert_ok(read_text(text, OPTIONS(Y)));
        cr_assert(rt_table_feature(last_table(), 0)->categorical, "%s", cells[i]);
    }
}

Test(displayed, a_column_has_one_unit)
{
    assert_refused("x,y\n$5,0\n\u20AC5,1\n", "line 2, column \"x\": \"$5\" is not in \"\u20AC\"",
                   Y);
    assert_refused("x,y\n50%,0\n0.4,1\n", "line 3, column \"x\": \"0.4\" is not in \"%\"", Y);
    assert_reads("x,y\n$5,0\n7,1\n", "x=5,7 -> y=0,1", Y);
    assert_reads("x,y\n5%,0\n0,1\n", "x=5,0 -> y=0,1", Y);
    assert_refused(repeat("x,y\n", "%zu,0\n", 30, "5 k,1\n"), "\"5 k\" is not a number", Y);

    const rt_schema *model = schema_of("x,y\n$5,0\n", OPTIONS(Y));
    assert_reads("x\n7\n", "x=7", .schema = model, .features_only = true);
    assert_refused("x\n7 EUR\n", "is not in \"$\"", .schema = model, .features_only = true);
    assert_refused("x\n7 kg\n", "is not a number", .schema = model, .features_only = true);
}

Test(displayed, percentages_are_not_mixed_with_a_models_fractions)
{
    const rt_schema *bare = schema_of("x,y\n0.1,0\n", OPTIONS(Y));
    assert_refused("x,y\n10%,0\n", "\"10%\" is a percentage, but the model", .schema = bare);
    assert_reads("x,y\n10%,0\n", "x=10 -> y=0", .schema = bare, .as_is = true);

    const rt_schema *shown = schema_of("x,y\n10%,0\n", OPTIONS(Y));
    assert_refused("x,y\n0,0\n0.9,0\n", "line 3, column \"x\": 0.9 may be a fraction",
                   .schema = shown);
    assert_reads("x,y\n0.5,0\n90,0\n", "x=0.5,90 -> y=0,0", .schema = shown);
    assert_reads("x,y\n0.5%,0\n", "x=0.5 -> y=0", .schema = shown);
    assert_no_warning();
}

Test(displayed, a_model_remembers_that_points_separated_thousands)
{
    static const char tabs[] = "x\ty\n900\t0\n1.250\t0\n";
    const rt_schema *model = schema_of(tabs, OPTIONS(Y, .decimal = ","));
    assert_refused(tabs, "or a thousands separator", .schema = model);
    assert_reads("x;y\n1.250;0\n", "x=1250 -> y=0", .schema = model);
    assert_reads("x,y\n1.250,0.5\n", "x=1.25 -> y=0.5", .schema = model);
    assert_refused("x\n1.250\n", "or a thousands separator", .features_only = true,
                   .schema = schema_of("x;y\n1.250;1,5\n", OPTIONS(Y)));
}

Test(displayed, a_mark_that_may_separate_thousands_is_settled_or_refused)
{
    static const char open[] = "or a thousands separator; name the decimal mark with `decimal=";
    assert_refused("x,y\n\"1,234\",0\n999,1\n", open, Y);
    assert_refused("x\ty\n1,234\t0\n", open, Y);
    assert_refused("x;y\n1,234;0.5\n", open, Y);
    assert_refused("x,y\n1.234,0\n\"1,5\",0\n", open, Y);
    assert_refused("x,y\n\u20AC1.234,0\n", open, Y);
    assert_refused("x;y\n1.5;0\n2.5;0\n3,5;1\n", "line 4, column \"x\": \"3,5\" has a comma", Y);
    assert_reads("x\ty\n1,234\t0\n", "x=1234 -> y=0", Y, .decimal = ".");
    assert_reads("x\ty\n1,234\t0\n", "x=1.234 -> y=0", Y, .decimal = ",");
    assert_reads("x,y\n1.234,0\n", "x=1234 -> y=0", Y, .decimal = ",");
    assert_misused("x,y\n1,0\n", "must be a point or a comma", Y, .decimal = "dmy");

    assert_reads("x,y\n1.234,0\n", "x=1.234 -> y=0", Y);
    assert_reads("x,y\n\"1,234\",0\n2.5,0\n", "x=1234,2.5 -> y=0,0", Y);
    assert_reads("x,y\n\"1,234\",0.5\n", "x=1234 -> y=0.5", Y);
    assert_reads("x;y\n1.234;0,5\n", "x=1234 -> y=0.5", Y);
    assert_reads("x;z;y\n1.234;1.000,5 \u20AC;0\n", "x=1234 -> y=0", Y, .ignore = "z");
    assert_reads("x\ty\n1,234\t0,5\n", "x=1.234 -> y=0.5", Y);
    assert_reads("x;y\n1,234;0\n", "x=1.234 -> y=0", Y);
    assert_no_warning();
    assert_reads("x,z\n\"1,234\",a\n", "x=1234", .features_only = true,
                 .schema = schema_of("x,y\n\"1,234.5\",0\n", OPTIONS(Y)));
}

Test(booleans, are_0_and_1_in_any_case)
{
    assert_reads("x,y\nTrue,FALSE\nfalse,\n1,true\nNA,TRUE\n", "x=1,0,1,? -> y=0,?,1,1", Y);
    assert_that(rt_table_feature(last_table(), 0)->holds == RT_BOOLEAN);
    assert_reads("x,y\nTrue,0\nFALSE,0\n", "x~1,0 -> y=0,0", Y, .categorical = "x");
    assert_reads("x,y\nTrue,0\nmaybe,0\n", "x~True,maybe -> y=0,0", Y);
    assert_refused(repeat("x,y\n", "%zu,0\n", 30, "TRUE,0\n"), "\"TRUE\" is not a number", Y);
}

Test(text, stays_categories_if_that_is_asked)
{
    assert_reads("a,b,c,y\nTRUE,2024-01-31,$5,#N/A\n", "a~TRUE b~2024-01-31 c~$5 -> y~#N/A", Y,
                 .text_is_categories = true);
}

Test(values, are_not_multiplied_on_a_weak_sign)
{
    assert_refused("tags\tkg\ty\n1,2\t1.250\t1\n3\t2.500\t2\n",
                   "may have a decimal mark or a thousands", .label = "y", .ignore = "tags");
    assert_reads("grade,y\n1,1\n1-,2\n", "grade~1,1- -> y=1,2", .label = "y");
    assert_refused("name,$100,$200\na,1,2\nb,3,4\n", "may be a header or data", .label = "2");
}
