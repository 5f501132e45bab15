/* The keys of the groups of rows. */
#include "reading.h"

#include "table/columns/groups.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef uint64_t key[2];

static key *keys_of(const rt_table *table)
{
    key *keys = ARRAY(key, rt_table_rows(table));
    assert_ok(rt_group_keys(keys, table));
    return keys;
}

/* The key of the first row, in a file where `others` follow it. */
static const uint64_t *key_of(const char *id, const char *others)
{
    assert_ok(read_text(repeat(repeat("x\ty\tq\n0\t0\t", id, 1, "\n"), others, 1, ""),
                        OPTIONS(.label = "y", .group = "q", .as_is = true)));
    return keys_of(last_table())[0];
}

static bool same(const uint64_t *a, const uint64_t *b)
{
    return a[0] == b[0] && a[1] == b[1];
}

static bool is_hash_of(const uint64_t *k, const char *bytes, size_t length)
{
    const XXH128_hash_t hash = XXH3_128bits(bytes, length);
    return k[0] == hash.low64 && k[1] == hash.high64;
}

Test(groups, keys_follow_their_specification)
{
    assert_that(is_hash_of(key_of("1", ""), "n\0\0\0\0\0\0\xF0\x3F", 9));
    assert_that(is_hash_of(key_of("cats", ""), "tcats", 5));
    assert_that(is_hash_of(key_of("-09007199254740993.0", ""), "t-9007199254740993", 18));
}

Test(groups, only_the_spellings_of_one_id_share_a_key_whatever_the_other_rows_hold)
{
    static const char *const ids[][4] = {
        {"1", "1.0", "+1", "01"},
        {"0", "-0", "0.0", "0e5"},
        {"2.5", "2.50", "25e-1", "+2.5"},
        {"9007199254740992", "9007199254740992.0", "9.007199254740992e15", "+9007199254740992"},
        {"9007199254740993", "9007199254740993.0", "09007199254740993", "+9007199254740993"},
        {"-9007199254740993"},
        {"inf", "Infinity"},
        {"1e999"},
        {"2e999"},
        {"a"},
        {"A"}};
    static const char *const others[] = {"", "0\t0\tword\n", "0\t0\t9007199254740995\n"};
    for (size_t i = 0; i < sizeof ids / sizeof *ids; i++) {
        const uint64_t *first = key_of(ids[i][0], "");
        for (size_t j = 0; j < i; j++)
            cr_assert(!same(first, key_of(ids[j][0], "")), "%s and %s", ids[i][0], ids[j][0]);
        for (size_t s = 0; s < 4 && ids[i][s]; s++) {
            for (size_t o = 0; o < sizeof others / sizeof *others; o++)
                cr_assert(same(first, key_of(ids[i][s], others[o])), "%s", ids[i][s]);
            assert_ok(read_text(repeat("1 0:1 qid:", ids[i][s], 1, "\n"), OPTIONS(.label = NULL)));
            cr_assert(same(first, keys_of(last_table())[0]), "qid:%s", ids[i][s]);
        }
    }
}

Test(groups, a_float_in_memory_is_the_number_in_a_file)
{
    static const float cells[] = {2.5F, -0.0F};
    const rt_column column = {
        .size = sizeof column, .type = RT_FLOAT32, .cells = cells, .stride = sizeof *cells};
    rt_table *table;
    assert_ok(rt_table_create(&table, 2));
    assert_ok(rt_table_add(table, RT_GROUP, &column));
    key *keys = keys_of(table);
    rt_table_free(table);
    assert_that(same(keys[0], key_of("2.5", "")) && same(keys[1], key_of("0", "")));
    assert_that(same(keys[0], key_of("2,5", "")));
}

Test(groups, there_may_be_any_number)
{
    enum { COUNT = RT_MAX_LEVELS + 10 };
    assert_ok(read_text(repeat("x,y,q\n", "1,2,q%zu\n", COUNT, "1,2,q0\n"),
                        OPTIONS(.label = "y", .group = "q")));
    assert_no_warning();
    key *keys = keys_of(last_table());
    assert_that(same(keys[0], keys[COUNT]) && is_hash_of(keys[COUNT - 1], "tq65544", 7));
    assert_ok(read_text(repeat("", "1 qid:q%zu 0:1\n", COUNT, ""), OPTIONS(.label = NULL)));
    assert_that(!memcmp(keys, keys_of(last_table()), COUNT * sizeof *keys));
}

Test(groups, a_missing_id_is_named)
{
    key keys[2];
    assert_ok(read_text("x,y,q\n1,2,a\n1,2,\n", OPTIONS(.label = "y", .group = "q")));
    assert_fails(rt_group_keys(keys, last_table()), RT_ERROR_DATA,
                 "a, line 3, column \"q\": the group is missing");
    assert_ok(read_text("1 qid:1 0:1\n\n1 0:1\n", OPTIONS(.label = NULL)));
    assert_fails(rt_group_keys(keys, last_table()), RT_ERROR_DATA, "a, line 3, column \"qid\"");
}

Test(groups, doubtful_ids_get_a_warning)
{
    key_of("#REF!", repeat("", "0\t0\t%zu\n", 30, ""));
    assert_said("\"#REF!\" is read as a group's id, though nearly all of the others are numbers");
    key_of("1", "0\t0\t1.0\n");
    assert_no_warning();
}

Test(groups, ids_that_may_be_codes_stay_apart)
{
    static const char *const others[][2] = {
        {"3.1", "0\t0\t3.10\n"}, {"1", "0\t0\t01\n"}, {"0e12", "0\t0\t0e34\n0\t0\tbeef\n"}};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        const uint64_t *first = key_of(others[i][0], others[i][1]);
        cr_assert(!same(first, keys_of(last_table())[1]), "%s", others[i][0]);
    }
    assert_ok(
        read_text("x,y,q\n0,0,1e+05\n0,0,100000\n0,0,3.5\n", OPTIONS(.label = "y", .group = "q")));
    assert_that(same(keys_of(last_table())[0], keys_of(last_table())[1]));
}
