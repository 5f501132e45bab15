/* Numbers, as programs write them and as people display them. */
#include "table/text/decimal.h"

#include "runtime/loops.h"

#include <math.h>

const char *const rt_reading_names[] = {"", ".", ",", "dmy", "mdy", "ymd", NULL};

rt_reading rt_reading_named(const char *name)
{
    rt_reading reading = RT_YMD;
    while (reading && !rt_text_is(rt_list_of(name), rt_reading_names[reading]))
        reading--;
    return reading;
}

/* ---- Plain numbers ---- */

/* An integer below 10^31 differs from its double by less than 2^53. */
static double remainder_of(rt_text digits, double value)
{
    if (fabs(value) >= 1e31)
        return rt_is_rounded_integer(rt_phrase_of("%.*s", (int)digits.length, digits.at).text,
                                     value)
                   ? NAN
                   : 0;
    rt_int128 exact = 0;
    for (size_t i = 0; i < digits.length; i++)
        exact = 10 * exact + (digits.at[i] - '0');
    return (double)((value < 0 ? -exact : exact) - (rt_int128)value);
}

rt_cell rt_read_numeral(rt_text text)
{
    rt_cell cell = {0};
    const char *end = rt_text_end(text);
    if (rt_read_plain_decimal(&cell.value, &cell.traits, text.at, end, ',') == end &&
        !(cell.traits & RT_IS_LONG))
        return cell;
    if (rt_is_letter(*text.at) && (*text.at | 0x20) != 'i') /* as in inf */
        return (rt_cell){.value = NAN};

    rt_text rest = text;
    if (!rt_take_prefix(&rest, "-"))
        rt_take_prefix(&rest, "+");
    const rt_text whole = rt_take_digits(&rest);
    const char mark = rt_starts_with(rest, ",") ? ',' : '.';
    if (!rt_parse_number(&cell.value, text.at, text.length, mark) || isnan(cell.value))
        return (rt_cell){.value = NAN};
    if (isinf(cell.value))
        cell.traits = RT_IS_REAL | (rt_is_letter(end[-1]) ? 0 : RT_OVERFLOWS);
    else if (rest.length)
        cell.traits = *rest.at == mark ? rt_traits_of_fraction(whole.at, rest.at, end) : RT_IS_REAL;
    else
        cell.traits = RT_IS_INTEGER | (fabs(cell.value) >= RT_EXACT_INTEGERS ? RT_IS_LONG : 0);
    cell.remainder = cell.traits & RT_IS_LONG ? remainder_of(whole, cell.value) : 0;
    return cell;
}

/* ---- Separators of thousands ---- */

/* Each list has a space after every item. */
#define SPACES "\u00A0 \u202F \u2009 "
#define CURRENCIES                                                                                 \
    "$ \u20AC \u00A3 \u00A5 \u20B9 \u20A9 \u20BD \u20BA \u20AA \u20B1 \u20A6 \u0E3F US$ R$ A$ C$ " \
    "AU$ CA$ HK$ NZ$ S$ Fr. Rs. Rs kr. kr USD EUR GBP JPY CHF CAD AUD NZD CNY RMB HKD SGD INR "    \
    "KRW SEK NOK DKK PLN CZK HUF RON RUB TRY BRL MXN ARS CLP COP ZAR AED SAR ILS THB IDR MYR "

/* The first item of the list that starts the text, or nothing. */
static rt_text take_one_of(rt_text *rest, const char *list)
{
    for (const char *end; rest->length && (end = strchr(list, ' ')); list = end + 1) {
        const rt_text item = {rest->at, (size_t)(end - list)};
        if (*list == *item.at && item.length <= rest->length && !memcmp(list, item.at, item.length))
            return *rest = rt_text_between(rt_text_end(item), rt_text_end(*rest)), item;
    }
    return (rt_text){rest->at, 0};
}

/* Such as 1,234,567.5, 1'234 and India's 12,34,567. */
static rt_cell read_grouped(rt_text rest)
{
    char plain[64];
    const rt_text first = rt_take_digits(&rest);
    rt_text ahead = rest, group = first;
    const rt_text separator = rt_take_prefix(&ahead, " ")
                                  ? (rt_text){rest.at, 1}
                                  : take_one_of(&ahead, ", . ' \u2019 " SPACES);
    if (!separator.length || !first.length || first.length > 3 || *first.at == '0' ||
        first.length + rest.length >= sizeof plain)
        return (rt_cell){.value = NAN};

    size_t length = 0;
    for (;;) {
        memcpy(plain + length, group.at, group.length);
        length += group.length;
        if (rest.length <= separator.length || memcmp(rest.at, separator.at, separator.length) != 0)
            break;
        rest = rt_text_between(rest.at + separator.length, rt_text_end(rest));
        const bool may_be_short =
            *separator.at == ',' && first.length < 3 && (group.at == first.at || group.length == 2);
        group = rt_take_digits(&rest);
        if (group.length != 3 && !(group.length == 2 && may_be_short))
            return (rt_cell){.value = NAN};
    }
    const bool has_mark = rt_starts_with(rest, ".") || rt_starts_with(rest, ",");
    memcpy(plain + length, rest.at, rest.length);
    rt_cell cell = rt_read_numeral((rt_text){plain, length + rest.length});
    if (group.length != 3 || group.at == first.at || (rest.length && !has_mark) || !cell.traits)
        return (rt_cell){.value = NAN};
    cell.traits |= *separator.at == ',' ? RT_HAS_POINT : *separator.at == '.' ? RT_HAS_COMMA : 0;
    return cell;
}

/* A plain number, but 1,234 is grouped if the decimal mark is the point, and the reverse. */
static rt_cell read_numeral_by(rt_text text, rt_reading reading)
{
    rt_cell cell = rt_read_numeral(text);
    if (cell.traits & (reading == RT_POINT   ? RT_COMMA_MAY_GROUP
                       : reading == RT_COMMA ? RT_POINT_MAY_GROUP
                                             : 0))
        cell.value = round(1000 * cell.value); /* of six digits, so that is exact */
    return cell;
}

/* ---- Signs and units ---- */

static bool take_suffix(rt_text *rest, const char *suffix)
{
    const size_t length = strlen(suffix);
    const bool found =
        rest->length >= length && !memcmp(rt_text_end(*rest) - length, suffix, length);
    rest->length -= found ? length : 0;
    return found;
}

static bool take_spaces(rt_text *rest)
{
    return rt_take_prefix(rest, " ") || take_one_of(rest, SPACES).length;
}

static bool take_last_space(rt_text *rest)
{
    return take_suffix(rest, " ") || take_suffix(rest, "\u00A0") || take_suffix(rest, "\u202F");
}

/* In 12,- and 12.-- the dash is no sign, but stands for 00. The mark stays. */
static bool take_no_cents(rt_text *rest)
{
    rt_text before = *rest;
    while (take_suffix(&before, "-") || take_suffix(&before, "\u2013") ||
           take_suffix(&before, "\u2014"))
        continue;
    if (before.length == rest->length || !before.length || !strchr(",.", rt_text_end(before)[-1]))
        return false;
    return *rest = before, true;
}

/* The sign, or 0 if there is none. Accountants put a loss in brackets, or its minus last. But
 * 2- is a grade. */
static int take_sign(rt_text *rest)
{
    rt_text inside = *rest;
    if (rt_take_prefix(&inside, "(") && take_suffix(&inside, ")"))
        return *rest = inside, -1;
    if (take_one_of(rest, "- \u2212 \u2013 ").length ||
        (rest->length > 2 && take_suffix(rest, "-")))
        return -1;
    return rt_take_prefix(rest, "+");
}

/* Takes what follows the last digit if that is a unit, and returns the traits that it gives. */
static rt_traits take_last_unit(rt_text *unit, rt_text *rest)
{
    enum { LONGEST_UNIT = 12 };
    const char *end = rt_text_end(*rest), *c = end;
    while (c > rest->at && (c[-1] & 0x80 || rt_is_letter(c[-1]) || strchr("%$/ ", c[-1])))
        c--;
    rt_text tail = rt_text_between(c, end);
    const bool is_apart = take_spaces(&tail);
    if (!tail.length || tail.length > LONGEST_UNIT || memchr(tail.at, ' ', tail.length))
        return 0;
    *unit = tail;
    *rest = rt_text_between(rest->at, c);
    if (take_one_of(&tail, "% " CURRENCIES).length && !tail.length)
        return RT_IS_DISPLAYED;
    return is_apart ? RT_IS_QUANTITY : RT_IS_WORD;
}

static rt_cell read_magnitude(rt_text text, rt_reading reading)
{
    const rt_cell cell = text.length && (rt_is_digit(*text.at) || *text.at == '.')
                             ? read_numeral_by(text, reading)
                             : (rt_cell){0};
    return cell.traits ? cell : read_grouped(text);
}

static rt_cell read_without_cents(rt_text text)
{
    const rt_phrase whole = rt_phrase_of("%.*s00", (int)text.length, text.at);
    return text.length + 2 < sizeof whole.text
               ? read_magnitude(rt_text_of(whole.text), RT_AS_WRITTEN)
               : (rt_cell){.value = NAN};
}

static rt_cell read_displayed(rt_text rest, rt_reading reading)
{
    rt_traits kind = RT_IS_DISPLAYED;
    rt_text unit = {0};
    int sign = 0;
    bool lacks_cents = false;
    for (size_t before = SIZE_MAX; rest.length < before;) { /* from the outside in */
        before = rest.length;
        lacks_cents |= take_no_cents(&rest);
        if (take_spaces(&rest) || take_last_space(&rest) || (!sign && (sign = take_sign(&rest))) ||
            unit.length)
            continue;
        if (!(unit = take_one_of(&rest, "% " CURRENCIES)).length)
            kind = take_last_unit(&unit, &rest);
    }
    rt_cell cell = lacks_cents ? read_without_cents(rest) : read_magnitude(rest, reading);
    if (!cell.traits || cell.traits & RT_OVERFLOWS)
        return (rt_cell){RT_IS_WORD, .value = NAN};
    cell.traits &= kind == RT_IS_WORD ? 0 : ~(rt_traits)RT_NUMERALS;
    cell.traits |= unit.length ? kind | RT_HAS_UNIT : RT_IS_DISPLAYED;
    if (unit.length && kind == RT_IS_DISPLAYED && *unit.at != '%')
        cell.traits |= RT_IS_PRICE;
    if (unit.length && unit.at < rest.at && (rt_text_is(unit, "$") || rt_text_is(unit, "\u00A3")))
        cell.traits |= RT_IS_IN_DOLLARS;
    return (rt_cell){cell.traits, sign < 0 ? -cell.value : cell.value,
                     sign < 0 ? -cell.remainder : cell.remainder, unit};
}

/* ---- Any cell ---- */

rt_cell rt_read_cell(rt_text text, rt_reading reading)
{
    rt_cell cell = read_numeral_by(text, reading);
    if (cell.traits)
        return cell;
    if (rt_text_is(text, "true") || rt_text_is(text, "false"))
        return (rt_cell){RT_IS_BOOLEAN, .value = rt_text_is(text, "true")};
    if (rt_text_is(text, "nan") || rt_text_is(text, "-nan"))
        return (rt_cell){RT_MAY_BE_MISSING, .value = NAN};
    bool has_digit = false;
    for (size_t i = 0; i < text.length && !has_digit; i++)
        has_digit = rt_is_digit(text.at[i]);
    if (!has_digit)
        return (rt_cell){RT_IS_WORD, .value = NAN};
    rt_text bare = text;
    while (take_spaces(&bare) || take_last_space(&bare))
        continue;
    cell = rt_read_time(bare, reading);
    return cell.traits ? cell : read_displayed(text, reading);
}
