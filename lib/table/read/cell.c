#include "table/read/cell.h"

#include "runtime/error.h"
#include "runtime/loops.h"
#include "table/number.h"

#include <math.h>
#include <strings.h>

rt_status rt_missing_create(rt_missing *missing, rt_arena *arena, const char *list, bool in_terms)
{
    *missing = (rt_missing){
        .in_terms = in_terms, .nan_is_value = in_terms, .mark = in_terms ? RT_MISSING_TERM : NAN};
    for (rt_text rest = rt_text_of(list ? list : "NA,N/A,NaN,-NaN,null,?,#N/A,<NA>");
         rest.length;) {
        const rt_text item = rt_take_item(&rest);
        double value = NAN;
        const bool is_number = rt_parse_number(&value, item.at, item.length, '.');
        if (list && is_number && isnan(value))
            missing->nan_is_value = false;
        if (is_number && !isnan(value)) {
            RT_TRY(RT_RESERVE(arena, missing->values, missing->value_count + 1));
            missing->values[missing->value_count++] = value;
        } else {
            RT_TRY(RT_RESERVE(arena, missing->words, missing->word_count + 1));
            missing->words[missing->word_count++] = item;
        }
    }
    return RT_OK;
}

static bool is_missing_word(const rt_missing *missing, rt_text cell)
{
    for (size_t i = 0; i < missing->word_count; i++)
        if (cell.length == missing->words[i].length &&
            strncasecmp(cell.at, missing->words[i].at, cell.length) == 0)
            return true;
    return cell.length == 0;
}

static bool includes(const rt_missing *whole, const rt_missing *part)
{
    for (size_t i = 0; i < part->word_count; i++)
        if (!is_missing_word(whole, part->words[i]))
            return false;
    for (size_t i = 0; i < part->value_count; i++)
        if (!rt_is_missing_value(whole, part->values[i]))
            return false;
    return true;
}

bool rt_missing_equal(const rt_missing *a, const rt_missing *b)
{
    return includes(a, b) && includes(b, a);
}

/* ---- Numbers ---- */

static rt_form form_of_number(rt_text cell, double value, char mark)
{
    const char *end = rt_text_end(cell), *whole = cell.at + (*cell.at == '-' || *cell.at == '+');
    if (isinf(value))
        return rt_is_digit(end[-1]) || end[-1] == mark ? RT_FORM_OVERFLOW : RT_FORM_UNMARKED;
    const char *c = whole;
    while (c < end && rt_is_digit(*c))
        c++;
    return c < end && *c == mark ? rt_form_with_mark(whole, c, end) : RT_FORM_UNMARKED;
}

/* ---- Text that a person would read as a number ---- */

#define NO_BREAK_SPACES "\u00A0", "\u202F"
#define CURRENCIES "$", "\u20AC", "\u00A3", "\u00A5", "\u20B9"

static const char *const signs[] = {"-", "+"};
static const char *const prefixes[] = {"-", "(", "\u2212", " ", NO_BREAK_SPACES, CURRENCIES};
static const char *const suffixes[] = {"-", ")", "%", " ", NO_BREAK_SPACES, CURRENCIES};
static const char *const separators[] = {",", ".", "'", "\u2019", " ", NO_BREAK_SPACES};
static const char *const marks[] = {".", ","};

static bool take_one_of(rt_text *rest, const char *const *choices, size_t count)
{
    for (size_t i = 0; i < count && rest->length; i++)
        if (rest->at[0] == choices[i][0] && rt_take_prefix(rest, choices[i]))
            return true;
    return false;
}

#define TAKE_ONE_OF(rest, choices) take_one_of(rest, choices, RT_COUNT_OF(choices))

/* Digits, in groups of three or not, and perhaps a fraction. */
static bool take_magnitude(rt_text *rest)
{
    const size_t leading = rt_take_digits(rest).length;
    rt_text ahead = *rest;
    while (leading <= 3 && TAKE_ONE_OF(&ahead, separators) && rt_take_digits(&ahead).length == 3)
        *rest = ahead;
    ahead = *rest;
    if (TAKE_ONE_OF(&ahead, marks) && rt_take_digits(&ahead).length)
        *rest = ahead;
    return leading > 0;
}

static bool is_unit(rt_text text)
{
    enum { LONGEST_UNIT = 8 };
    if (text.length > LONGEST_UNIT)
        return false;
    for (size_t i = 0; i < text.length; i++)
        if ((unsigned char)text.at[i] < 'A' && text.at[i] != '/')
            return false;
    return true;
}

static rt_form form_of_text(rt_text rest)
{
    TAKE_ONE_OF(&rest, signs);
    while (TAKE_ONE_OF(&rest, prefixes))
        continue;
    if (!take_magnitude(&rest))
        return RT_FORM_WORDS;
    while (TAKE_ONE_OF(&rest, suffixes))
        continue;
    if (!rest.length)
        return RT_FORM_FORMATTED;
    return is_unit(rest) ? RT_FORM_QUANTITY : RT_FORM_WORDS;
}

/* A letter starts no number but inf, and no text that looks like one. */
static bool starts_like_words(rt_text cell)
{
    const int first = cell.length ? cell.at[0] | 0x20 : 0;
    return first >= 'a' && first <= 'z' && first != 'i';
}

/* False unless the cell is hexadecimal or NaN. */
static bool read_special_term(rt_form *form, double *value, const rt_missing *missing, rt_text cell)
{
    if (rt_parse_hexadecimal(value, cell.at, cell.length)) {
        *form = isinf(*value)                          ? RT_FORM_OVERFLOW
                : rt_is_missing_value(missing, *value) ? RT_FORM_MISSING
                                                       : RT_FORM_UNMARKED;
    } else if (rt_parse_number(value, cell.at, cell.length, '.')) {
        *form = missing->nan_is_value ? RT_FORM_UNMARKED : RT_FORM_MISSING;
        *value = NAN;
    } else {
        return false;
    }
    if (*form == RT_FORM_MISSING)
        *value = missing->mark;
    return true;
}

rt_form rt_read_cell(double *value, const rt_missing *missing, rt_text cell)
{
    const bool words = starts_like_words(cell);
    for (const char *mark = ".,"; !words && *mark; mark++) {
        if (!rt_parse_number(value, cell.at, cell.length, *mark) || isnan(*value))
            continue;
        if (!rt_is_missing_value(missing, *value))
            return form_of_number(cell, *value, *mark);
        *value = missing->mark;
        return RT_FORM_MISSING;
    }
    rt_form form;
    if (missing->in_terms && read_special_term(&form, value, missing, cell))
        return form;
    *value = missing->mark;
    if (is_missing_word(missing, cell))
        return RT_FORM_MISSING;
    return words ? RT_FORM_WORDS : form_of_text(cell);
}

bool rt_looks_like_number(rt_text cell)
{
    const bool starts_as_number = cell.length && strchr("+-.0123456789", cell.at[0]);
    if (!rt_take_prefix(&cell, "l")) /* typed for 1, as O is for 0 */
        rt_take_prefix(&cell, "O.");
    bool has_digit = false, has_letter = false;
    for (size_t i = 0; i < cell.length; i++) {
        has_digit |= rt_is_digit(cell.at[i]);
        has_letter |= (cell.at[i] | 0x20) >= 'a' && (cell.at[i] | 0x20) <= 'z';
    }
    return has_digit && (starts_as_number || !has_letter);
}
