/* Reading a file for a model. */
#include "reading.h"

#define FEATURES_OF(model) .schema = (model), .features_only = true

static const rt_schema *named_model(void)
{
    return schema_of("id,x,y,c\n7,1,no,a\n8,2,yes,b\n", OPTIONS(.label = "y", .ignore = "id"));
}

Test(matching, by_name_takes_any_order_case_and_extra_columns)
{
    const rt_schema *model = named_model();
    assert_reads("c,x\nb,3\n", "x=3 c~b", FEATURES_OF(model));
    assert_reads("Title\nnote;C;y;X\nhi;b;;3,5\n", "x=3.5 c~b", FEATURES_OF(model));
    assert_reads("c,x\n,\"NA\"\n", "x=? c~?", FEATURES_OF(model));
    assert_reads("y,c,x\nyes,b,3\n\fx,c,y\n4,a,no\n", "x=3,4 c~b,a -> y~yes,no", .schema = model);
    assert_reads("c,x,truth\nb,3,no\n", "x=3 c~b -> truth~no", .schema = model, .label = "truth");
    assert_no_warning();
}

Test(matching, an_absent_column_is_named)
{
    const rt_schema *model = named_model();
    assert_refused("x,y\n3,no\n", "a has no column \"c\", which the model needs",
                   FEATURES_OF(model));
    assert_refused("p,q\n3,a\n", "a has no column \"x\", which the model needs",
                   FEATURES_OF(model));
    assert_refused("x,c\n3,a\n", "a has no label column \"y\"", .schema = model);
    assert_misused("x,c,y\n3,a,no\n", "column 0 cannot be both the label and a feature",
                   .schema = model, .label = "x");
}

Test(matching, names_that_differ_in_case_are_not_confused)
{
    const rt_schema *model = schema_of("a,A,y\n1,2,3\n", OPTIONS(.label = "y"));
    assert_reads("A,a\n4,5\n", "a=5 A=4", FEATURES_OF(model));
    assert_refused("A,z\n4,5\n", "no column \"a\"", FEATURES_OF(model));
    assert_refused("a,z\n4,5\n", "no column \"A\"", FEATURES_OF(model));
}

Test(matching, by_position_takes_the_training_columns_or_fewer)
{
    const rt_schema *model = named_model();
    assert_reads("9,3,no,b\n", "x=3 c~b -> ~no", .schema = model);
    assert_reads("9,3,no,b\n", "x=3 c~b", FEATURES_OF(model));
    assert_reads("9,3,b\n", "x=3 c~b", FEATURES_OF(model));
    assert_reads("3,b\n", "x=3 c~b", FEATURES_OF(model));
    assert_reads("no,3,b,9,9\n", "x=3 c~b -> ~no", .schema = model, .label = "0", .ignore = "3,4");
    assert_refused("1,1,1,1,1\n", "a has 5 columns, but the model has 2 features",
                   FEATURES_OF(model));
    assert_refused("3,b\n", "no label was found among its 2 columns", .schema = model);
}

Test(matching, a_model_without_names_skips_a_header)
{
    const rt_schema *model = schema_of("0,1.5,2\n1,3,4\n", OPTIONS(.label = "0"));
    assert_reads("p,q\n5,6\n", "p=5 q=6", FEATURES_OF(model));
    assert_reads(",p,q\n0,5,6\n", "p=5 q=6", FEATURES_OF(model));
    assert_reads("1,5,6,\n", "=5 =6 -> =1", .schema = model);
    assert_refused("1,5,\n", "unclear whether the label or the last feature is absent",
                   FEATURES_OF(model));
}

Test(matching, a_first_row_of_text_is_data_if_the_model_knows_it)
{
    const rt_schema *model = schema_of("c,d,y\na,u,0\nb,v,1\n", OPTIONS(.label = "y"));
    assert_reads("a,v\nb,u\n", "c~a,b d~v,u", FEATURES_OF(model));
    assert_no_warning();
}

Test(matching, the_model_decides_each_kind)
{
    const rt_schema *model = schema_of("x,c,n,y\n1,a,10,0\n2,7,20,1\n-1,b,-1,1\n",
                                       OPTIONS(.label = "y", .categorical = "n", .missing = "-1"));
    assert_reads("x,c,n\n-1,7,10.0\n", "x=? c~7 n~10.0", FEATURES_OF(model));
    assert_that(rt_table_feature(last_table(), 1)->levels);
    assert_no_warning();
    assert_refused("x,c,n\nbig,a,10\n",
                   "a, line 2, column \"x\": \"big\" is not a number, which the model needs",
                   FEATURES_OF(model));
    assert_reads("x,c,n\n1,a,ten\n", "x=1 c~a n~ten", FEATURES_OF(model));
    assert_said("\"ten\" is new to the model");
}

Test(matching, an_unseen_level_is_reported)
{
    assert_reads("x,c\n1,a\n2,B\n3,z\n", "x=1,2,3 c~a,B,z", FEATURES_OF(named_model()));
    assert_said(
        "warning: a, line 3, column \"c\": \"B\" is new to the model, and so a missing value "
        "(2 such texts in the column); the model's categories are \"a\", \"b\"");
}

Test(matching, weights_are_used_where_present_but_never_drop_a_prediction)
{
    const rt_schema *model = schema_of("x,w,y\n1,2,3\n", OPTIONS(.label = "y", .weight = "w"));
    assert_reads("y,w,x\n1,0,2\n3,4,5\n", "x=5 -> y=3 * w=4", .schema = model);
    assert_reads("y,w,x\n1,0,2\n3,4,5\n", "x=2,5", FEATURES_OF(model));
    assert_reads("y,x\n1,2\n", "x=2 -> y=1", .schema = model);
    assert_said("warning: a lacks the model's weights, column \"w\", so every row has weight 1");
    assert_refused("y,x\n1,2\n", "a lacks the model's weights", .schema = model, .resuming = true);
    assert_refused("y,x\n1,2\n\fy,w,x\n3,4,5\n", "b has the weight column, but a does not",
                   .schema = model);
}

Test(matching, an_empty_row_is_kept_for_prediction)
{
    const rt_schema *model = named_model();
    assert_reads("x,c\n1,a\n,\n\n2,b\n", "x=1,?,2 c~a,?,b", FEATURES_OF(model));
    assert_reads("title\n,\nx,c\n,\n1,a\n\"\",\"\"\n ,\n\n", "x=?,1,?,? c~?,a,?,?",
                 FEATURES_OF(model));
    assert_reads(",\n1,a\n", "x=?,1 c~?,a", FEATURES_OF(model));
    assert_reads("x\tc\n\t\n", "x=? c~?", FEATURES_OF(model));
    assert_no_warning();
    assert_refused("x,c\n1,a\n,,,\n2,b\n", "line 3 has 4 cells", FEATURES_OF(model));
    assert_refused("x,c\n1,a\n\f,\n", "b has only empty rows", FEATURES_OF(model));
}

Test(matching, a_blank_line_in_a_single_column_is_a_row_unless_at_the_end)
{
    const rt_schema *model = schema_of("x,y\n1,2\n", OPTIONS(.label = "y"));
    assert_reads("x\n\n1\n\n\"\"\n2\n\n\n", "x=?,1,?,?,2", FEATURES_OF(model));
    assert_reads("\r\n1\r\n\r\n2\r\n", "x=?,1,?,2", FEATURES_OF(model));
    assert_reads("x\r\r\n1\r\r\n2\r\r\n", "x=1,2", FEATURES_OF(model));
}

Test(matching, a_long_integer_is_not_the_category_that_it_rounds_to)
{
    const rt_schema *model = schema_of("id,y\n9007199254740992,0\n10,1\n9,1\n",
                                       OPTIONS(.label = "y", .categorical = "id"));
    assert_text(model->features[0].levels->names[0], "9");
    assert_reads("id\n9007199254740992.0\n", "id~9007199254740992.0", FEATURES_OF(model));
    assert_no_warning();
    assert_reads("id\n9007199254740993\n", "id~9007199254740993", FEATURES_OF(model));
    assert_said("\"9007199254740993\" is new to the model");
}

#define RESUMING(model) .schema = (model), .resuming = true

Test(matching, resuming_takes_only_the_options_of_training)
{
#define TRAINED .label = "y", .weight = "3", .ignore = "id", .categorical = "c"
    static const char text[] = "id,x,c,w,y\n7,1,2,3,4\n", table[] = "x=1 c~2 -> y=4 * w=3";
    const rt_schema *model = schema_of(text, OPTIONS(TRAINED, .missing = "none,-9"));
    assert_reads(text, table, RESUMING(model), TRAINED, .missing = "-9.0, None");
    assert_said("note: read 1 row of 2 features");
    assert_reads(text, table, RESUMING(model));
    assert_reads("7,1,2,3,4\n", "x=1 c~2 -> =4 * =3", RESUMING(model), TRAINED);
    assert_misused(text, "cannot use `label` \"id\"", RESUMING(model), .label = "id");
    assert_misused(text, "cannot use `weight` \"0\"", RESUMING(model), .weight = "0");
    assert_misused(text, "use `ignore` \"x\"", RESUMING(model), .ignore = "id,x");
    assert_misused(text, "use `categorical` \"x\"", RESUMING(model), .categorical = "x");
    assert_misused(text, "use `missing` \"-9\"", RESUMING(model), .missing = "-9");
}

Test(matching, resuming_on_libsvm_checks_indices)
{
    static const char text[] = "1 0:2 1:3 2:4\n";
    const rt_schema *model = schema_of(text, OPTIONS(.weight = "1", .ignore = "2"));
    assert_reads(text, "=2 -> =1 * =3", RESUMING(model), .label = "0", .weight = "1",
                 .ignore = "2");
    assert_misused(text, "cannot use `weight`", RESUMING(model), .weight = "2");
    assert_misused(text, "cannot use `ignore`", RESUMING(model), .ignore = "0");
    assert_refused("1 0:2\n", "a lacks the model's weights, column 1", RESUMING(model));
}

Test(matching, a_level_of_the_model_is_not_missing_unless_it_is_listed)
{
    const rt_schema *model =
        schema_of("r,y\nNA,null\nEU,one\n", OPTIONS(.label = "y", .missing = ""));
    ((rt_schema *)model)->layout.missing = NULL; /* as if it had been given typed columns */
    assert_reads("r,y\nNA,null\nna,one\n,one\n", "r~NA,?,? -> y~null,one,one", .schema = model);
    assert_reads("r,y\nNA,one\nEU,one\n", "r~?,EU -> y~one,one", .schema = model, .missing = "NA");
}

Test(matching, empty_rows_that_get_predictions_are_counted)
{
    const rt_schema *model = schema_of("a,b,y\n1,2,3\n", OPTIONS(.label = "y"));
    assert_reads("a,b\n1,2\n,\n\n,\n", "a=1,?,? b=2,?,?", FEATURES_OF(model));
    assert_said("took 2 empty lines for missing values");
}
