#include "big_sum.h"
#include "runtime/loops.h"

#include <reprosum_oracle.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double exact_sum(const double *x, size_t count)
{
    rs_exact sum = {0};
    rs_exact_add(&sum, x, count, 1);
    return rs_exact_value(&sum);
}

/* Holds the oracle to the known answer too. */
static void assert_sums_to(double expected, const double *x, size_t count)
{
    assert_same_bits(exact_sum(x, count), expected);
    assert_same_bits(rs_oracle_sum(x, count), expected);
}

static void assert_sums_to_with_either_sign(double expected, const double *x, size_t count)
{
    double *negated = ARRAY(double, count);
    for (size_t i = 0; i < count; i++)
        negated[i] = -x[i];
    assert_sums_to(expected, x, count);
    assert_sums_to(-expected, negated, count);
}

static double *hostile_terms_with_specials(size_t count)
{
    static const double specials[] = {INFINITY, -INFINITY, NAN, -NAN};
    double *x = hostile_terms(count);
    while (count && one_in(8)) {
        const size_t place = random_below(count);
        x[place] = specials[random_below(RT_COUNT_OF(specials))];
    }
    return x;
}

Test(exact, rounds_once_at_the_end)
{
    assert_sums_to_with_either_sign(-1, DOUBLES(-1));
    assert_sums_to_with_either_sign(-2 + 0x1p-52, DOUBLES(-2, 0x1p-52));
    assert_sums_to_with_either_sign(1, DOUBLES(1, 0x1p-53));
    assert_sums_to_with_either_sign(1 + 0x1p-52, DOUBLES(1, 0x1p-53, 0x1p-200));
    assert_sums_to_with_either_sign(1e308, DOUBLES(1e308, 1e308, -1e308));
}

Test(exact, reaches_both_ends_of_the_range)
{
    assert_sums_to_with_either_sign(INFINITY, DOUBLES(DBL_MAX, DBL_MAX));
    assert_sums_to_with_either_sign(INFINITY, DOUBLES(DBL_MAX, 0x1p970));
    assert_sums_to_with_either_sign(DBL_MAX, DOUBLES(DBL_MAX, 0x1p970, -0x1p-1074));
    assert_sums_to_with_either_sign(0x1p-1074, DOUBLES(DBL_MAX, 0x1p-1074, -DBL_MAX));
    assert_sums_to_with_either_sign(DBL_MIN, DOUBLES(0x1p-1023, 0x1p-1023));
    assert_sums_to_with_either_sign(0x0.fffffffffffffp-1022, DOUBLES(DBL_MIN, -0x1p-1074));
}

Test(exact, zero_is_negative_only_if_every_term_is)
{
    assert_sums_to(0.0, NULL, 0);
    assert_sums_to(-0.0, DOUBLES(-0.0));
    assert_sums_to(-0.0, DOUBLES(-0.0, -0.0));
    assert_sums_to(0.0, DOUBLES(-0.0, 0.0));
    assert_sums_to(0.0, DOUBLES(-1, -0.0, 1));
}

Test(exact, special_values)
{
    assert_sums_to_with_either_sign(INFINITY, DOUBLES(INFINITY, -DBL_MAX, -DBL_MAX, INFINITY));
    assert_sums_to(NAN, DOUBLES(INFINITY, 1, -INFINITY));
    assert_sums_to(NAN, DOUBLES(1, -NAN));
    assert_sums_to(NAN, DOUBLES(INFINITY, nan("0x123")));
}

Test(exact, ties_go_to_even_unless_any_lower_bit_is_set)
{
    for_each_trial(20000) {
        const double x = fabs(random_in_binades(60, 2045)), next = nextafter(x, INFINITY);
        const double half = (next - x) / 2;
        const int places_below = 1 + (int)random_length((size_t)ilogb(half) + 1073);
        const double speck = ldexp(half, -places_below);
        assert_sums_to_with_either_sign(x + half, DOUBLES(x, half));
        assert_sums_to_with_either_sign(next, DOUBLES(x, half, speck));
        assert_sums_to_with_either_sign(x, DOUBLES(x, half, -speck));
    }
}

Test(exact, loses_no_bit_at_any_length_or_stride)
{
    for_each_trial(2000) {
        const size_t count = random_length(6000);
        const ptrdiff_t stride = random_stride();
        const double *x = hostile_terms(count);
        rs_exact sum = {0};
        rs_exact_add(&sum, spread_out(x, count, stride), count, stride);
        assert_holds_exactly(&sum, ALL_TERMS, x, count);
        assert_that(sum.terms == (int64_t)count);
        assert_same_bits(rs_exact_value(&sum), rs_oracle_sum(x, count));
    }
}

Test(exact, any_order_and_any_merge_give_the_oracles_sum)
{
    for_each_trial(2000) {
        const size_t count = random_length(3000), parts = 1 + random_below(9);
        double *x = hostile_terms_with_specials(count);
        const double expected = rs_oracle_sum(x, count);
        shuffle(x, count, sizeof *x);

        const size_t *ends = random_boundaries(count, parts);
        rs_exact *sums = ARRAY(rs_exact, parts), in_turn = {0}, as_words = {0};
        for (size_t p = 0; p < parts; p++) {
            rs_exact_add(&sums[p], x + ends[p], ends[p + 1] - ends[p], 1);
            rs_exact_add(&in_turn, x + ends[p], ends[p + 1] - ends[p], 1);
            add_words(&as_words, &sums[p], sizeof as_words, 1);
        }
        for (size_t left = parts - 1; left > 0; left--)
            rs_exact_merge(&sums[random_below(left)], &sums[left]);
        assert_same_bits(rs_exact_value(&sums[0]), expected);
        assert_same_bits(rs_exact_value(&in_turn), expected);
        assert_same_bits(rs_exact_value(&as_words), expected);
    }
}

Test(exact, has_room_for_an_all_reduce_over_2_to_the_30_ranks_and_more_terms_after_it)
{
    for_each_trial(300) {
        const size_t count = random_length(3000);
        const double *x = hostile_terms(count);
        rs_exact one = {0}, all = {0};
        rs_exact_add(&one, x, count, 1);
        add_words(&all, &one, sizeof all, INT64_C(1) << 30);
        assert_same_bits(rs_exact_value(&all), ldexp(rs_exact_value(&one), 30));

        rs_exact_add(&all, x, count, 1);
        add_words(&all, &one, sizeof all, -(INT64_C(1) << 30));
        assert_holds_exactly(&all, ALL_TERMS, x, count);
    }
}

Test(exact, counts_more_than_2_to_the_31_terms)
{
    if (trials(1) == 1)
        cr_skip_test("slow: runs when REPROTREE_TEST_SCALE is above 1");
    const size_t count = ((size_t)1 << 31) + 3;
    const double term = 0x1.fffffffffffffp+13; /* all ones, at the top of a digit */
    rs_exact sum = {0};
    rs_exact_add(&sum, &term, count, 0);
    assert_that(sum.terms == (int64_t)count);
    assert_holds_exactly(&sum, ALL_TERMS, DOUBLES(0x1p31 * term, term, term, term));
}

/* Each line is `expected : term term ...`. */
static void assert_passes_vectors(const char *name, size_t cases)
{
    FILE *file = fopen(outside_file(name), "r");
    assert_that(file);
    char *line = NULL;
    size_t capacity = 0, lines = 0;
    for (; getline(&line, &capacity, file) > 0; lines++) {
        double *x = ARRAY(double, strlen(line));
        size_t count = 0;
        char *next = strchr(line, ':') + 1;
        while (next[strspn(next, " \n")] && count < strlen(line))
            x[count++] = strtod(next, &next);
        assert_sums_to(strtod(line, NULL), x, count);
    }
    free(line);
    fclose(file);
    assert_that(lines == cases);
}

Test(exact, passes_the_published_vectors)
{
    assert_passes_vectors("vectors/test262.txt", 42);
    assert_passes_vectors("vectors/cpython.txt", 15);
    assert_passes_vectors("vectors/nist_strd.txt", 7);
}
