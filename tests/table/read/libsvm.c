#include "reading.h"

Test(libsvm, index_i_is_column_i_and_an_absent_entry_is_zero)
{
    static const char *const files[] = {
        "1 1:0.5 2:3\n-1\n0 0:7\n",
        "+1 2:3 1:.5\r\n-1 1:0 \r\n\r\n0\t0:7",
        "# made by hand\n1 1:0.5 2:3 # first\n-1\n0 0:7\n",
        "1 1:0.5 2:3\n\f-1\n\f\f0 0:7\n",
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        assert_reads(files[i], "=0,0,7 =0.5,0,0 =3,0,0 -> =1,-1,0", .label = NULL);
    assert_reads("0\n1 0:nan 1:-inf\n", "=0,? =0,-inf -> =0,1", .label = "0");
}

Test(libsvm, times_of_day_are_not_pairs)
{
    assert_reads("1,12:30\n2,12:45\n", "=45000,45900 -> =1,2", .label = "0");
    assert_reads("1\t12:30:05\n2\t12:45:00\n", "=45005,45900 -> =1,2", .label = "0");
    assert_reads("1\t12:30\n", "=45000 -> =1", .label = "0", .delimiter = '\t');
}

Test(libsvm, options_name_indices)
{
    assert_reads("1 0:2 1:5 2:6 3:7\n0 1:9 9:9\n1 0:3\n", "=5,0 ~7,0 -> =1,1 * =2,3", .weight = "0",
                 .ignore = "2", .categorical = "3");
    assert_misused("1 0:2\n", "leave out `label`", .label = "y");
    assert_misused("1 0:2\n", "`missing` cannot list 0", .missing = "0");
}

Test(libsvm, a_fault_gives_its_line_and_word)
{
    static const char *const cases[][2] = {
        {"1 0:1 0:2", "\"0:2\" repeats an index"},
        {"1 0:x", "\"0:x\" has no number after its colon"},
        {"1 0:", "\"0:\" has no number after its colon"},
        {"1 0:1,5", "\"0:1,5\" has no number after its colon"},
        {"1 -3:1", "\"-3:1\" is not INDEX:VALUE"},
        {"1 7", "\"7\" is not INDEX:VALUE"},
        {"1 0:1e999", "\"0:1e999\" is beyond the range"},
        {"1,2 0:1", "\"1,2\" is not a label"},
        {"0:1 1:1", "\"0:1\" is not a label"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_refused(repeat("1 0:1\n\n", cases[i][0], 1, "\n"),
                       repeat("a, line 3: ", cases[i][1], 1, ""), .label = NULL);
}

Test(libsvm, a_file_for_a_model_may_have_other_top_indices_and_no_labels)
{
    const rt_schema *model = schema_of("1 0:1 2:1\n", OPTIONS(.label = NULL));
    assert_reads("1 0:5\n", "=5 =0 =0 -> =1", .schema = model);
    assert_reads("1\n0\n", "=0,0 =0,0 =0,0 -> =1,0", .schema = model);
    assert_reads("1 1:5 7:1\n", "=0 =5 =0 -> =1", .schema = model);
    assert_said("ignoring indices from 3 to 7");
    assert_reads("1:5\n0:4 2:6\n", "=0,4 =5,0 =0,6", .schema = model, .features_only = true);
    assert_reads("4,5,6\n", "=4 =5 =6", .schema = model, .features_only = true);
}

Test(libsvm, a_model_remembers_its_weight_and_ignored_indices)
{
    const rt_schema *model = schema_of("1 0:1 1:1 2:1\n", OPTIONS(.weight = "0", .ignore = "1"));
    assert_reads("1 0:2 1:3 2:4\n0 2:5\n", "=4 -> =1 * =2", .schema = model);
    assert_reads("0 2:5\n", "=5 -> =0", .schema = model);
    assert_reads("1 0:2 1:3 2:4\n0 2:5\n", "=4,5", .schema = model, .features_only = true);
}

Test(libsvm, indices_count_the_features_of_a_dense_model)
{
    const rt_schema *model = schema_of("x,y,z\n1,2,3\n", OPTIONS(.label = "y"));
    assert_reads("1 1:5\n", "x=0 z=5 -> =1", .schema = model);
    assert_refused("1 1:5 2:6\n", "a, line 1: index 2 is past the model's 2 features",
                   .schema = model);
}

Test(libsvm, an_index_that_is_not_read_may_hold_anything)
{
    static const char text[] = "1 0:2 1:cats\n0 0:3 1:dogs\n";
    assert_reads(text, "=2,3", .schema = schema_of(text, OPTIONS(.group = "1")),
                 .features_only = true);
    assert_reads(text, "=2,3 -> =1,0", .ignore = "1");
    assert_reads(text, " -> =2,3", .terms = RT_TERMS_COLUMN, .label = "0");
}

Test(libsvm, a_file_without_indices_has_no_top_one)
{
    assert_reads("7 qid:3\n", " -> =7", .terms = RT_TERMS_COLUMN, .label = "label");
    assert_that(!strstr(last_remarks(), "indices up to"));
}
