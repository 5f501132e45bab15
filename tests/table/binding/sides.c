/* Groups and base margins, from the options and from a model. */
#include "reading.h"

#define FEATURES_OF(model) .schema = (model), .features_only = true
#define RESUMING(model) .schema = (model), .resuming = true
#define TRAINED .label = "y", .weight = "w", .group = "q", .base_margin = "b,a"

static const char training[] = "a,x,q,y,b,w\n1,2,3,4,5,6\n";

static const rt_schema *full_model(void)
{
    return schema_of(training, OPTIONS(TRAINED));
}

Test(sides, are_no_features_and_margins_keep_the_order_given)
{
    assert_reads(training, "x=2 -> y=4 * w=6 @ q~3 + b=5 + a=1", TRAINED);
    assert_said("; the group is column \"q\"; the base margins start with column \"b\"");
    assert_reads("1,2,3,4\n", "=2 -> =4 @ ~3 + =1", .label = "3", .group = "2", .base_margin = "0");
    assert_reads("x,y,\"a,b\"\n1,2,3\n", "x=1 -> y=2 + a,b=3", .label = "y", .base_margin = "a,b");
    assert_reads("a,x,q,y,b,w\n1,2,u,4,5,6\n1,2,v,4,five,0\n\fw,b,y,q,x,a\n1,2,3,7,5,6\n",
                 "x=2,5 -> y=4,3 * w=6,1 @ q~u,7 + b=5,2 + a=1,6", TRAINED);
}

Test(sides, name_the_header_as_the_label_does)
{
    assert_reads("c,q,d\na,u,no\n", "c~a -> d~no @ q~u", .label = "2", .group = "q");
    assert_reads("1,7,3\n4,5,6\n", "1=4 -> 3=6 + 7=5", .label = "2", .base_margin = "7");
    const rt_schema *model = schema_of("x,7,y\n1,2,3\n", OPTIONS(.label = "y", .base_margin = "7"));
    assert_reads("7,x\n4,5\n", "x=5 + 7=4", FEATURES_OF(model));
}

Test(sides, refuse_a_column_in_two_roles_and_text_for_a_margin)
{
    assert_misused(training, "`label` and `group` both name", .label = "y", .group = "3");
    assert_misused(training, "`base_margin` names column \"0\" twice", .label = "y",
                   .base_margin = "a,0");
    assert_misused(training, "`base_margin` and `categorical` both", TRAINED, .categorical = "a");
    assert_misused(training, "no column \"\" for `base_margin`", .label = "y", .base_margin = "");
    assert_misused(training, "the options mix", .terms = RT_TERMS_COLUMN, .group = "q");
    assert_misused(training, "column 1 cannot be both the base margin and a feature",
                   .schema = full_model(), .base_margin = "x,a");
    assert_refused("x,y,m\n1,2,low\n", "column \"m\": \"low\" is not a number, as a base margin",
                   .label = "y", .base_margin = "m");
}

Test(sides, the_numbers_in_missing_do_not_apply)
{
    assert_reads("x,y,q,m\n9,1,9,9\n1,1,NA,\n", "x=?,1 -> y=1,1 @ q~9,? + m=9,?", .label = "y",
                 .group = "q", .base_margin = "m", .missing = "9,NA");
}

Test(sides, a_model_finds_them_by_name)
{
    const rt_schema *model = full_model();
    assert_reads("w,b,y,q,x,a\n1,2,3,u,5,6\n", "x=5 -> y=3 * w=1 @ q~u + b=2 + a=6",
                 .schema = model);
    assert_reads("w,b,y,x,a\n1,2,3,5,6\n", "x=5 -> y=3 * w=1 + b=2 + a=6", .schema = model);
    assert_no_warning();
    assert_reads("q,b,x,a\nu,2,5,6\n", "x=5 + b=2 + a=6", FEATURES_OF(model));
    assert_reads("m,n,x\n1,2,3\n", "x=3 + n=2 + m=1", FEATURES_OF(model), .base_margin = "n,m");
    assert_reads("w,b,y,q,x,a\n1,2,3,u,5,6\n\fw,b,y,x,a\n1,2,3,5,6\n",
                 "x=5,5 -> y=3,3 * w=1,1 + b=2,2 + a=6,6", .schema = model);
    assert_said("warning: a has the group column, but b does not");
}

Test(sides, a_model_finds_them_by_position)
{
    const rt_schema *model = full_model();
    assert_reads("1,2,3,4,5,6\n", "x=2 -> =4 * =6 @ ~3 + =5 + =1", .schema = model);
    assert_reads("1,2,3,4,5,6\n", "x=2 + =5 + =1", FEATURES_OF(model));
    assert_no_warning();
    assert_reads("1,2,3,5,6\n", "x=2 + =5 + =1", FEATURES_OF(model));
    assert_reads("1,2,3,5\n", "x=2 + =5 + =1", FEATURES_OF(model));
    assert_reads("1,2,5\n", "x=2 + =5 + =1", FEATURES_OF(model));
    assert_said("warning: a has fewer columns than the training file, and column 2 is taken");
    assert_reads("1,2,5\n", "x=1 + =2 + =5", FEATURES_OF(model), .base_margin = "1,2");
    assert_no_warning();
    assert_reads("4,1,2,5\n", "x=2 -> =4 + =5 + =1", .schema = model, .label = "0");
}

Test(sides, absent_base_margins_are_never_zero)
{
    const rt_schema *model = full_model();
    static const char lacks_a[] = "lacks the base margin that the model was trained with, column "
                                  "\"a\"; add it";
    assert_refused("x,b\n1,2\n", lacks_a, FEATURES_OF(model));
    assert_refused("x,b,y\n1,2,3\n", "name another with `base_margin`", .schema = model);
    assert_refused("x,b,y,w\n1,2,3,4\n", lacks_a, RESUMING(model));
    assert_refused("x,b\n1,2\n", lacks_a, FEATURES_OF(model), .base_margin = "b,a");
    assert_refused("x,b,a\n1,2,3\n\fx,b\n1,2\n", "b lacks the base margin", FEATURES_OF(model));
    assert_refused("1,2\n", lacks_a, FEATURES_OF(model));
    assert_refused("1,2,3\n", "must hold the base margins too", .schema = model);
    assert_refused("1 0:2\n", "lacks the base margin", FEATURES_OF(model));
}

Test(sides, may_be_given_to_a_model_that_had_none)
{
    const rt_schema *model = schema_of("x,y\n1,2\n", OPTIONS(.label = "y"));
    assert_reads("m,q,x,y\n1,2,3,4\n", "x=3 -> y=4 @ q~2 + m=1", .schema = model, .group = "q",
                 .base_margin = "m");
    assert_reads("1,3\n", "x=3 + =1", FEATURES_OF(model), .base_margin = "0");
    assert_reads("4 0:3 5:1\n4 qid:2\n", "x=3,0 -> =4,4 @ qid~?,2 + =1,0", .schema = model,
                 .base_margin = "5");
    assert_refused("4 0:3 2:2 5:1\n", "index 2 is past", .schema = model, .base_margin = "5");
}

Test(sides, resuming_refuses_others_by_name)
{
    const rt_schema *model = full_model();
    assert_reads(training, "x=2 -> y=4 * w=6 @ q~3 + b=5 + a=1", RESUMING(model), TRAINED);
    assert_misused(training, "cannot use `group` \"x\"", RESUMING(model), .group = "x");
    assert_misused(training, "`base_margin` \"a\", since that is not the model's base margin in",
                   RESUMING(model), .base_margin = "a,b");
    assert_misused(training, "`base_margin` \"b\", since the model was trained with 2",
                   RESUMING(model), .base_margin = "b");
    assert_misused(training, "cannot use `ignore` \"q\"", RESUMING(model), .ignore = "q");
    model = schema_of(training, OPTIONS(.label = "y", .ignore = "a,q"));
    assert_misused(training, "cannot use `group`", RESUMING(model), .group = "q");
    assert_misused(training, "trained with 0 base margins", RESUMING(model), .base_margin = "a");
}

Test(sides, in_libsvm_the_group_is_the_qid_or_an_index)
{
    static const char text[] = "1 qid:7 0:1 1:9007199254740993\n0 0:2 qid:7\n2 0:3 1:4\n";
    assert_reads(text, "=1,2,3 -> =1,0,2 @ qid~7,7,?", .ignore = "1");
    assert_reads(text, "=1,2,3 -> =1,0,2 @ qid~7,7,?", .ignore = "1", .group = "qid");
    assert_reads(text, "=1,2,3 -> =1,0,2 @ ~9007199254740993,0,4", .group = "1");
    assert_said("ignoring the qid: fields");
    assert_reads(text, " -> =1,2,3", .terms = RT_TERMS_COLUMN, .label = "0");
    assert_refused("1 qid:1 0:1 qid:2\n", "line 1: \"qid:2\" is a second qid:", .label = NULL);
    assert_misused("1 0:1\n", "has no qid: fields for `group`", .group = "qid");

    const rt_schema *model = schema_of("1 qid:1 0:1\n", OPTIONS(.label = NULL));
    assert_reads("1 qid:5 0:2\n", "=2 -> =1 @ qid~5", RESUMING(model), .group = "qid");
    assert_reads("1 0:2\n", "=2 -> =1", RESUMING(model));
    assert_reads("qid:5 0:2\n", "=2", FEATURES_OF(model));
    assert_misused("1 qid:5 0:2\n", "cannot use `group`", RESUMING(model), .group = "0");
}

Test(sides, a_libsvm_model_remembers_their_indices)
{
    static const char text[] = "1 0:2 1:3 2:4 3:5\n0 1:6\n";
#define INDICES .group = "2", .base_margin = "3,0"
    const rt_schema *model = schema_of(text, OPTIONS(INDICES));
    assert_text(spell_table(last_table()), "=3,6 -> =1,0 @ ~4,0 + =5,0 + =2,0");
    assert_reads(text, "=3,6 -> =1,0 @ ~4,0 + =5,0 + =2,0", RESUMING(model), INDICES);
    assert_reads(text, "=3,6 + =5,0 + =2,0", FEATURES_OF(model));
    assert_reads("0 1:6 3:0\n", "=6 -> =0 + =0 + =0", .schema = model);
    assert_reads("0 0:1 1:6 7:8 9:2\n", "=6 + =2 + =8", FEATURES_OF(model), .base_margin = "9,7");
    assert_refused("0 1:6\n", "trained with, column 3; add it, as INDEX:0", FEATURES_OF(model));
}
