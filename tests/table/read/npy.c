#include "reading.h"

#include <math.h>
#include <unistd.h>

static const double wide[] = {1, 0.1, 3, 4, NAN, 0};
static const float narrow[] = {1, 0.1F, 3, 4, NAN, 0};

/* As numpy.save writes it, with the cells at byte 128. */
static const char *save(const char *name, int version, const char *dict, const void *cells,
                        size_t bytes)
{
    enum { CELLS_AT = 128 };
    const int dict_at = version == 1 ? 10 : 12;
    char *content = ARRAY(char, CELLS_AT + bytes + 1);
    sprintf(content, "\x93NUMPY%c%c%c", version, 0, CELLS_AT - dict_at);
    sprintf(content + dict_at, "%-*s\n", CELLS_AT - dict_at - 1, dict);
    memcpy(content + CELLS_AT, cells, bytes);
    return scratch_file(name, content, CELLS_AT + bytes);
}

#define DICT(type, by_column, shape)                                                               \
    "{'descr': " type ", 'fortran_order': " by_column ", 'shape': " shape ", }"

static const char *spell(const char *path, const rt_read_options *options)
{
    assert_ok(read_paths(&path, 1, options));
    return spell_table(last_table());
}

Test(npy, is_mapped_in_place_in_either_order_and_any_version)
{
    for (int version = 1; version <= 3; version++) {
        const char *path = save("a", version, DICT("'<f8'", "False", "(2, 3)"), wide, sizeof wide);
        assert_text(spell(path, OPTIONS(.label = "0")), "=0.1,? =3,0 -> =1,4");
        assert_that(rt_table_label(last_table())->stride == 3 * sizeof(double));
    }
    const char *path = save("b", 1, DICT("'<f4'", "True", "(2, 3)"), narrow, sizeof narrow);
    assert_text(spell(path, OPTIONS(.label = "1")), "=1,0.10000000149011612 =?,0 -> =3,4");
    assert_that(rt_table_label(last_table())->type == RT_FLOAT32);
}

Test(npy, options_apply_to_its_columns)
{
    const char *path = save("b", 1, DICT("'<f8'", "False", "(2, 3)"), wide, sizeof wide);
    assert_text(spell(path, OPTIONS(.label = "0", .weight = "2")), "=0.1 -> =1 * =3");
    assert_text(spell(path, OPTIONS(.label = "0", .ignore = "1", .missing = "3")), "=?,0 -> =1,4");
    assert_text(spell(path, OPTIONS(.label = "0", .ignore = "1", .missing = "3,4")),
                "=?,0 -> =1,4");
    const rt_schema *model = schema_of("x,y,z\n1,2,3\n", OPTIONS(.label = "y"));
    assert_text(spell(path, OPTIONS(.schema = model, .features_only = true)), "x=1,4 z=3,0");
}

Test(npy, may_hold_a_group_and_base_margins)
{
    static const float cells[] = {1, 2, 3, 4, 5, 6, 0x1p24F, 8};
    const char *path = save("b", 1, DICT("'<f4'", "False", "(2, 4)"), cells, sizeof cells);
    assert_text(spell(path, OPTIONS(.label = "0", .group = "1", .base_margin = "3")),
                "=3,16777216 -> =1,5 @ ~2,6 + =4,8");
    assert_no_warning();
    assert_fails(read_paths(&path, 1, OPTIONS(.label = "0", .group = "2")), RT_ERROR_DATA,
                 "ids of 2^24 or more");
    assert_text(spell(path, OPTIONS(.label = "0", .group = "2", .base_margin = "3", .missing = "2",
                                    .as_is = true)),
                "=?,6 -> =1,5 @ ~3,16777216 + =4,8");
    assert_said("row 1, column 2: ids of 2^24 or more may have been rounded");
}

Test(npy, several_arrays_are_joined_without_rounding)
{
    const char *paths[] = {save("a", 1, DICT("'<f4'", "False", "(1, 3)"), narrow, 12),
                           save("b", 1, DICT("'<f8'", "False", "(0, 3)"), wide, 0),
                           save("c", 1, DICT("'<f8'", "False", "(2, 3)"), wide, sizeof wide)};
    assert_ok(read_paths(paths, 3, OPTIONS(.label = "0")));
    assert_text(spell_table(last_table()), "=0.10000000149011612,0.1,? =3,3,0 -> =1,1,4");
    assert_that(strstr(rt_name_cell(last_table(), rt_table_label(last_table()), 2).text,
                       "/c, row 1, column 0"));
}

Test(npy, long_integers_are_not_rounded_where_that_matters)
{
    static const int64_t cells[] = {-1, 7, 2, (INT64_C(1) << 53) + 1};
    const char *path = save("a", 1, DICT("'<i8'", "False", "(2, 2)"), cells, sizeof cells);
    assert_text(spell(path, OPTIONS(.label = "0")), "=7,9007199254740992 -> =-1,2");
    assert_text(spell(path, OPTIONS(.label = "0", .categorical = "1")),
                "~7,9007199254740993 -> =-1,2");
    assert_text(spell(path, OPTIONS(.terms = RT_TERMS_COLUMN, .label = "1")),
                " -> =7,9007199254740992");
    assert_that(last_table()->label.remainders[0] == 0 && last_table()->label.remainders[1] == 1);
}

Test(npy, other_arrays_are_refused_with_a_remedy)
{
    static const char *const cases[][2] = {
        {DICT("'<c8'", "False", "(2, 3)"), "dtype is \"<c8\", not booleans, integers or floats"},
        {DICT("'<f16'", "False", "(1, 3)"), "save array.astype(float)"},
        {DICT("'|O'", "False", "(2, 3)"), "dtype is \"|O\""},
        {DICT("[('a', '<f8')]", "False", "(6,)"), "dtype is structured"},
        {DICT("'<f8'", "False", "(6,)"), "has 1 dimension, not 2"},
        {DICT("'<f8'", "False", "(1, 2, 3)"), "has 3 dimensions, not 2"},
        {DICT("'<f8'", "False", "(3, 3)"), "is truncated"},
        {DICT("'<f8'", "False", "(99999999999999999999999, 3)"), "is truncated"},
        {DICT("'<f8'", "False", "(1, 3)"), "has 24 bytes after its array"},
        {DICT("'<f8'", "False", "(2, 0)"), "has 0 columns"},
        {DICT("'<f8'", "False", "(0, 4194305)"), "a table has from 1 to 4194304"},
        {DICT("'<f8'", "0", "(2, 3)"), "header is truncated or damaged"},
        {"{}", "header is truncated or damaged"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *path = save("a", 1, cases[i][0], wide, sizeof wide);
        assert_fails(read_paths(&path, 1, OPTIONS(.label = "0")), RT_ERROR_DATA, cases[i][1]);
    }
}

Test(npy, every_truncation_is_refused)
{
    const char *path = save("a", 1, DICT("'<f8'", "False", "(2, 3)"), wide, sizeof wide);
    for (off_t length = 128 + sizeof wide - 1; length >= 6; length--) {
        assert_that(truncate(path, length) == 0);
        assert_fails(read_paths(&path, 1, OPTIONS(.label = "0")), RT_ERROR_DATA, "truncated");
    }
}
