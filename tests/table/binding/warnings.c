/* Warnings and errors about tables that may not be what their author meant. */
#include "reading.h"

static void read_labelled(const char *text)
{
    assert_ok(read_text(text, OPTIONS(.label = "y")));
}

Test(warnings, levels_that_look_alike)
{
    static const char sexes[] = "sex,y\nmale,0\nfemale,1\nMale,0\n";
    assert_refused(sexes, "a, line 4, column \"sex\": \"Male\" differs from \"male\" only in",
                   .label = "y");
    assert_reads(sexes, "sex~male,female,Male -> y=0,1,0", .label = "y", .categorical = "sex");
    assert_refused("x,y\n1,yes\n2,no\n3,yes.\n", "\"yes\" differs from \"yes.\"", .label = "y");
    assert_refused("c,y\nNEAR BAY,0\nNEAR\u00A0BAY,1\n", "\"NEAR BAY\" differs", .label = "y");
    assert_refused("c,y\nred,0\n\uFF52ed,1\n", "\"red\" differs", .label = "y");
    assert_refused("c,y\nK\u00F6ln,0\nKo\u0308ln,1\n", "the encoding of an accent", .label = "y");
    assert_refused("c\nZ\u030Cilina\n", "looks like the model's", .features_only = true,
                   .schema = schema_of("c,y\n\u017Dilina,0\n", OPTIONS(.label = "y")));
    assert_refused("sex\nMALE\n", "looks like the model's \"male\"", .features_only = true,
                   .schema = schema_of("sex,y\nmale,0\n", OPTIONS(.label = "y")));
    read_labelled("gene,y\nAa,0\naa,1\n");
    assert_said("\"Aa\" differs from \"aa\"");
    read_labelled(repeat("title,y\nUp In,0\nUp in,0\n", "film no. %zu,0\n", 70, ""));
    assert_said("\"Up In\" differs from \"Up in\"");
    read_labelled("c,y\nA+,0\nA-,1\nA,0\nv1.5,1\nv15,0\nb\u00E4r,0\nba\u030Ar,0\nbar,0\n");
    assert_no_warning();
}

Test(warnings, identifiers_are_none)
{
    read_labelled(repeat("id,y\n", "p%zu,0\n", 30, ""));
    assert_no_warning();
}

#define SUM_OF_Y .terms = RT_TERMS_COLUMN, .label = "y"

Test(warnings, totals_are_found_wherever_they_stand)
{
    assert_refused("c,y\na,10\nb,20\nc,30\nTotal,60\nAverage,20\n", "line 5", SUM_OF_Y);
    assert_refused("c,y\nTOTAL:,60\na,10\nb,20\nc,30\n", "line 2", SUM_OF_Y);
    assert_refused("c,y\na,10\nAll,60\nb,20\nc,30\n", "line 3", .label = "y");
    assert_refused("c,y\nGood,10\nAverage,20\nTotal Recall,25\nSum,55\n", "line 5", .label = "y");
    assert_refused("c,y\na,1\nb,2\nNorth Total,3\nc,4\nd,5\nSouth Total,9\n", "line 4", SUM_OF_Y);
    assert_refused("c,y\na,10\nb,20\nGrand totals,30\nVAT,7\n", "line 4", SUM_OF_Y);
    assert_refused("c;y\na;1\nb;2\nNord Ergebnis;3\nc;4\nd;5\nOst Ergebnis;9\n", "line 4",
                   SUM_OF_Y);
    assert_refused("c;y\nInsgesamt;30\na;10\nb;20\n", "line 2", SUM_OF_Y);
    assert_refused("c;y\na;10\nb;20\nEindtotaal;30\n", "line 4", .label = "y");
}

Test(warnings, captions_that_no_sum_bears_out_are_text)
{
    assert_reads("c,y\nPoor,1\nAverage,2\nGood,3\n", " -> y=1,2,3", SUM_OF_Y);
    assert_no_warning();
    assert_reads("c,y\nAlien,8\nTotal Recall,7\nHeat,9\n", " -> y=8,7,9", SUM_OF_Y);
    assert_no_warning();
    assert_ok(read_text("sex,y\nf,1\nm,2\nTotal,3\nf,4\nm,5\nTotal,9\n", OPTIONS(.label = "y")));
}

Test(warnings, a_common_level_that_is_also_a_caption_is_text)
{
    for_each_trial(20) {
        const char *text = "audience,a,b,c,d,e,y\n";
        for (size_t row = 0; row < 60; row++) {
            char line[64], *end = stpcpy(line, row % 3 ? "Kids" : "All");
            for (size_t column = 0; column < 6; column++)
                end += sprintf(end, ",%d", (int)random_below(7) - 3);
            text = repeat(text, line, 1, "\n");
        }
        assert_ok(read_text(text, OPTIONS(.label = "y")));
    }
}

Test(warnings, quotes_that_would_swallow_rows)
{
    assert_refused("t\ty\n\"Heroes\t1\nb\t2\nc\t3\nsingle 12\"\t4\nd\t5\n",
                   "a, line 2: a quote joins this line and the next 3", SUM_OF_Y);
    assert_refused(repeat("y,t\n", "%zu,a\n", 50000, "1,\"Heroes\n2,single 12\"\n"),
                   "a, line 50002: a quote joins", .label = "y");
    assert_reads("y,t\n1,\"a\n2,b\"\n", "t~a\n2,b -> y=1", .label = "y", .as_is = true);
    assert_reads("t,y\n\"Main St, 4b\nLeeds\",1\n", "t~Main St, 4b\nLeeds -> y=1", .label = "y");
    assert_reads("y,t\n1,\"Hi\nso, yes\"\n", "t~Hi\nso, yes -> y=1", .label = "y");
}

Test(warnings, a_line_of_totals)
{
    assert_refused(repeat("c,y\n", "a,%zu\n", 10, "Total,45\n\fc,y\na,1\n"),
                   "a, line 12, column \"y\" is labelled as a total", .label = "y");
    assert_refused("c,y\na,1\nb,2\nsubtotal,3\nc,4\nsubtotal,4\nGrand Total,7\n", "line 7",
                   .label = "y");
    assert_reads("c,y\nShell,10\nBP,20\nTotal,15\n", "c~Shell,BP,Total -> y=10,20,15",
                 .label = "y");
    read_labelled(repeat("c,y\n", "a,%zu\n", 10, "b,45\n\fc,y\na,1\n"));
    assert_said("a, line 12, column \"y\" is the sum of the cells above it");
    assert_refused(repeat("x,y\n", "2,%zu\n", 10, "20,45\n"), "line 12, column \"x\" is the sum",
                   .label = "y");
    read_labelled(repeat("c,y\n", "a,%zu\n", 10, "b,44\n"));
    assert_no_warning();
}

Test(warnings, are_cut_short)
{
    read_labelled(repeat(repeat("y", ",c%zu", 50, "\n0"), ",5kg", 50, "\n"));
    assert_said("column \"c9\"");
    assert_said("further remarks on the data are left out");
    assert_that(!strstr(last_remarks(), "column \"c10\""));
}

Test(warnings, categories_are_one_number_only_if_that_is_sure)
{
    static const struct {
        const char *text;
        size_t levels;
    } cases[] = {{"v,y\n3.1,0\n3.10,1\n", 2},
                 {"v;y\n3,1;0\n3,10;1\n", 2},
                 {"v,y\n01,0\n\fv,y\n1,1\n", 2},
                 {"v,y\n3,0\n3.0,1\n+3,1\n", 1},
                 {"v,y\n2.50,0\n3,1\n3.00,1\n", 2},
                 {"1 0:9007199254740993\n1 0:9007199254740992\n1 0:7\n", 3}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const rt_schema *model =
            schema_of(cases[i].text,
                      OPTIONS(.label = *cases[i].text == 'v' ? "y" : NULL, .categorical = "0"));
        cr_assert_eq(model->features[0].levels->count, cases[i].levels, "%s", cases[i].text);
        assert_no_warning();
    }
}

Test(warnings, a_point_between_semicolons_may_mark_thousands)
{
    assert_refused("x;y\n1.250;0\n", "\"1.250\" may have a decimal mark or", .label = "y");
    assert_reads("x;y\n1.250;0\n", "x=1.25 -> y=0", .label = "y", .as_is = true);
    assert_reads("x;y\n1.250;0.5\n", "x=1.25 -> y=0.5", .label = "y");
}

Test(warnings, weights_that_no_line_has)
{
    const rt_schema *model = schema_of("1 0:2 1:3\n", OPTIONS(.weight = "1"));
    assert_refused("1 0:2\n", "no weights were found for `weight`", .schema = model, .weight = "1");
}
