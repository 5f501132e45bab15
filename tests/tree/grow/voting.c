/* The voting learner: one model for given shards. tests/reference checks which model that is. */
#include "training.h"

#include "runtime/loops.h"

#include <string.h>

enum { PARTS = 4 };

static void deal(rt_table *parts[PARTS], const rt_table *table)
{
    const size_t rows = rt_table_rows(table);
    for (size_t p = 0, first = 0; p < PARTS; p++) {
        const size_t count = p + 1 < PARTS ? random_below((rows - first) / 2 + 1) : rows - first;
        parts[p] = stretch_of(table, first, count);
        first += count;
    }
}

static rt_settings *voting(rt_settings *settings, const char *top_k)
{
    assert_ok(rt_settings_set(settings, "tree-learner", "voting"));
    assert_ok(rt_settings_set(settings, "top-k", top_k));
    assert_ok(rt_settings_set(settings, "min-child-samples", random_below(2) ? "0" : "9"));
    return settings;
}

Test(voting, depends_on_neither_row_order_nor_rank_order_nor_empty_ranks)
{
    for_each_trial(12) {
        const problem p = random_problem();
        const rt_settings *settings = voting(p.settings, random_below(2) ? "1" : "3");
        rt_table *parts[PARTS], *others[PARTS + 1] = {[PARTS] = stretch_of(p.table, 0, 0)};
        deal(parts, p.table);
        for (size_t i = 0; i < PARTS; i++)
            others[i] = shuffled(parts[i]);
        shuffle(others, PARTS + 1, sizeof(rt_table *));
        assert_same_print(print_of_shards(random_context(), others, PARTS + 1, settings),
                          print_of_shards(random_context(), parts, PARTS, settings));
    }
}

/* Each row is on two ranks, and only one of its copies may be drawn. */
Test(voting, draws_the_same_copy_of_a_row_in_any_rank_order)
{
    const rt_table *table = synthetic((rt_synthesis){.rows = 300, .features = 30});
    const rt_settings *settings = settings_of("rounds=4 subsample=0.5 tree-learner=voting top-k=1");
    rt_table *a = stretch_of(table, 0, 200), *b = stretch_of(table, 100, 200),
             *c = stretch_of(table, 50, 100);
    assert_same_print(print_of_shards(random_context(), (rt_table *[]){a, b, c}, 3, settings),
                      print_of_shards(random_context(), (rt_table *[]){c, b, a}, 3, settings));
}

Test(voting, is_the_usual_learner_if_all_are_elected_or_one_rank_has_every_row)
{
    for_each_trial(8) {
        const problem p = random_problem();
        rt_table *parts[PARTS];
        deal(parts, p.table);
        const rt_settings *settings = voting(p.settings, "100");
        const print usual = print_of(trained(random_context(), p.table, settings));
        assert_same_print(print_of_shards(random_context(), parts, PARTS, settings), usual);

        assert_ok(rt_settings_set(p.settings, "top-k", "1"));
        rt_table *all_in_one[] = {stretch_of(p.table, 0, 0), p.table};
        assert_same_print(print_of_shards(random_context(), all_in_one, 2, settings), usual);
    }
}

Test(voting, depends_on_the_shards)
{
    const rt_table *table = synthetic((rt_synthesis){.rows = 400, .features = 40});
    const rt_settings *settings = settings_of("rounds=3 tree-learner=voting top-k=1");
    print prints[2];
    for (size_t i = 0, cut = 100; i < RT_COUNT_OF(prints); i++, cut += 100)
        prints[i] = print_of_shards(
            random_context(),
            (rt_table *[]){stretch_of(table, 0, cut), stretch_of(table, cut, 400 - cut)}, 2,
            settings);
    assert_that(strcmp(prints[0].text, prints[1].text) != 0);
}
