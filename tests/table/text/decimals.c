/* The short cut for plain decimals, against fast_float. */
#include "support/numbers.h"
#include "table/text/decimal.h"

#include <stdio.h>

/* Returns whether the short cut took all of the text. */
static bool agrees_if_taken(const char *text)
{
    const rt_text cell = rt_text_of(text);
    char *exact =
        memcpy(malloc(cell.length + !cell.length), text, cell.length); /* no NUL after it */
    double value = 0, expected = 0;
    rt_traits traits = 0;
    const char *end = exact + cell.length;
    const bool taken = rt_read_plain_decimal(&value, &traits, exact, end, ',') == end;
    free(exact);
    if (taken && (!rt_parse_number(&expected, text, cell.length, strchr(text, ',') ? ',' : '.') ||
                  rs_bits_of(value) != rs_bits_of(expected)))
        cr_assert_fail("%s: %a, not %a (%s)", text, value, expected, replay());
    return taken;
}

static void assert_taken_with_any_point(const char *digits)
{
    for (size_t point = 1; point <= strlen(digits); point++) {
        char text[32];
        snprintf(text, sizeof text, "%s%.*s.%s", one_in(2) ? "-" : "", (int)point, digits,
                 digits + point);
        if (!agrees_if_taken(text))
            cr_assert_fail("%s was not taken", text);
    }
}

Test(plain_decimals, of_up_to_19_digits_are_all_taken)
{
    for_each_trial(20000) {
        char digits[RT_MOST_PLAIN_DIGITS + 1] = {0};
        const size_t length = 1 + random_below(RT_MOST_PLAIN_DIGITS);
        const char *alphabet = one_in(2) ? "0123456789" : "0000099995";
        for (size_t i = 0; i < length; i++)
            digits[i] = alphabet[random_below(10)];
        assert_taken_with_any_point(digits);
    }
    assert_that(agrees_if_taken("-0") && agrees_if_taken("9999999999999999999"));
    assert_that(!agrees_if_taken("18446744073709551616") && !agrees_if_taken(""));
}

/* An odd number of 54 bits lies halfway between two doubles, and so does any power of 2 times it.
 */
Test(plain_decimals, round_ties_to_even_and_their_neighbours_away)
{
    for_each_trial(20000) {
        uint64_t tie = random_bits() >> 10 | UINT64_C(1) << 53 | 1;
        const size_t places = random_below(4);
        for (size_t i = 0; i < places; i++)
            tie *= 5;
        tie <<= places ? 0 : random_below(10);
        for (uint64_t near = tie - 1; near <= tie + 1; near++) {
            char digits[32];
            snprintf(digits, sizeof digits, "%" PRIu64, near);
            assert_taken_with_any_point(digits);
        }
    }
}

Test(plain_decimals, take_nothing_that_is_read_otherwise)
{
    static const char others[] = "-+.,eE /:\xB0\xB9x";
    size_t taken = 0;
    for_each_trial(100000) {
        char text[14] = {0};
        for (size_t i = random_below(sizeof text); i-- > 0;)
            text[i] = one_in(5) ? others[random_below(one_in(2) ? 3 : sizeof others - 1)]
                                : (char)('0' + random_below(10));
        taken += agrees_if_taken(text);
    }
    assert_that(taken > 10000);
}
