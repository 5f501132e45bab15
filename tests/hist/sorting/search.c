#include "hist/sorting/search.h"

#include "support/numbers.h"

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double *random_thresholds(size_t count)
{
    const double *terms = hostile_terms(count);
    const size_t kind = random_below(3), padded = rt_padded_thresholds(count);
    double *thresholds = ARRAY(double, padded);
    for (size_t t = 0; t < padded; t++)
        thresholds[t] = t >= count    ? INFINITY
                        : one_in(200) ? copysign(INFINITY, random_normal())
                        : kind == 0   ? terms[t]
                        : kind == 1   ? random_normal()
                                      : exp(3 * random_normal());
    qsort(thresholds, count, sizeof *thresholds, ascending);
    return thresholds;
}

static double value_near(const double *thresholds, size_t count)
{
    const double odd[] = {NAN, -NAN, INFINITY, -INFINITY, 0.0, -0.0, DBL_MAX, -DBL_MAX};
    if (!count || one_in(10))
        return odd[random_below(RT_COUNT_OF(odd))];
    const double threshold = thresholds[random_below(count)];
    return one_in(3) ? threshold : nextafter(threshold, one_in(2) ? INFINITY : -INFINITY);
}

Test(search, counts_the_thresholds_below_a_value_with_a_table_of_any_size)
{
    for_each_trial(400) {
        const size_t count = random_length(2000), buckets = count ? random_length(5000) : 0;
        const double *thresholds = random_thresholds(count);
        const rt_search search = rt_search_of(thresholds, count, ARRAY(uint16_t, buckets), buckets);
        double values[RT_SEARCH_VALUES];
        uint32_t below[RT_SEARCH_VALUES];
        for (size_t i = 0; i < RT_SEARCH_VALUES; i++)
            values[i] = value_near(thresholds, count);
        rt_count_below(below, &search, values, RT_SEARCH_VALUES, UINT32_MAX);

        size_t wrong = 0;
        for (size_t i = 0; i < RT_SEARCH_VALUES; i++) {
            uint32_t expected = 0;
            while (thresholds[expected] < values[i])
                expected++;
            wrong += below[i] != (isnan(values[i]) ? UINT32_MAX : expected);
        }
        assert_that(wrong == 0);
    }
}

Test(search, has_no_table_for_more_thresholds_than_its_entries_can_name)
{
    assert_that(rt_search_buckets(UINT16_MAX, SIZE_MAX) > 0);
    assert_that(rt_search_buckets(UINT16_MAX + 1, SIZE_MAX) == 0);
}

Test(search, needs_one_step_for_even_or_geometric_thresholds)
{
    enum { COUNT = 255, BUCKETS = 2048 };
    for (int geometric = 0; geometric < 2; geometric++) {
        double thresholds[COUNT + 1] = {[COUNT] = INFINITY};
        for (size_t t = 0; t < COUNT; t++)
            thresholds[t] = geometric ? exp((double)t / 32) : 1e6 + (double)t;
        assert_that(rt_search_of(thresholds, COUNT, ARRAY(uint16_t, BUCKETS), BUCKETS).first_step ==
                    1);
    }
}
