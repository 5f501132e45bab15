#include "table/text/text.h"

#include "runtime/loops.h"
#include "runtime/messages/utf8.h"

static rt_text take(rt_text *rest, size_t length)
{
    const rt_text taken = {rest->at, length};
    *rest = (rt_text){rest->at + length, rest->length - length};
    return taken;
}

static size_t length_before(rt_text text, char stop)
{
    const char *found = memchr(text.at, stop, text.length);
    return found ? (size_t)(found - text.at) : text.length;
}

rt_text rt_take_digits(rt_text *rest)
{
    size_t length = 0;
    while (length < rest->length && rt_is_digit(rest->at[length]))
        length++;
    return take(rest, length);
}

rt_text rt_take_letters(rt_text *rest)
{
    size_t length = 0;
    while (length < rest->length && rt_is_letter(rest->at[length]))
        length++;
    return take(rest, length);
}

rt_text rt_take_line(rt_text *rest)
{
    /* A window at a time, or a file with no LF would be searched to its end for every line. */
    enum { WINDOW = 1024 };
    size_t length = 0, found = WINDOW;
    while (found == WINDOW) {
        rt_text window = {rest->at + length, rt_min(WINDOW, rest->length - length)};
        window.length = length_before(window, '\n');
        found = length_before(window, '\r');
        length += found;
    }
    const rt_text line = take(rest, length);
    rt_take_prefix(rest, "\r");
    rt_take_prefix(rest, "\n");
    return line;
}

rt_text rt_take_word(rt_text *rest)
{
    while (rest->length && rt_is_blank(rest->at[0]))
        take(rest, 1);
    size_t length = 0;
    while (length < rest->length && !rt_is_blank(rest->at[length]))
        length++;
    return take(rest, length);
}

rt_text rt_take_before(rt_text *rest, char stop)
{
    return take(rest, length_before(*rest, stop));
}

rt_text rt_take_cell(rt_text *rest, char delimiter)
{
    const rt_text cell = rt_take_before(rest, delimiter);
    take(rest, rest->length > 0);
    return rt_trim(cell);
}

rt_text rt_take_item(rt_text *rest)
{
    return rt_take_cell(rest, ',');
}

bool rt_parse_index(size_t *index, rt_text text)
{
    const rt_text digits = rt_take_digits(&text);
    *index = 0;
    for (size_t i = 0; i < digits.length; i++)
        *index = rt_min(*index * 10 + (size_t)(digits.at[i] - '0'), SIZE_MAX / 16);
    return digits.length && !text.length;
}

/* Unicode's canonical decompositions from U+00C0 to U+017F: a letter, here in lower case, and a
 * combining accent, here as its distance from U+0300 added to '0'. A space means none. */
enum { FIRST_COMPOSED = 0xC0, FIRST_ACCENT = 0x300, ACCENT_COUNT = 0x70 };
static const char letters[] = "aaaaaa ceeeeiiii nooooo  uuuuy  aaaaaa ceeeeiiii nooooo  uuuuy y"
                              "aaaaaaccccccccdd  eeeeeeeeeegggggggghh  iiiiiiiii   jjkk llllll "
                              "   nnnnnn   oooooo  rrrrrrsssssssstttt  uuuuuuuuuuuuwwyyyzzzzzz ";
static const char accents[] = "01238: W01280128 301238  01281  01238: W01280128 301238  01281 8"
                              "4466XX112277<<<<  446677XX<<226677WW22  334466XX7   22WW 11WW<< "
                              "   11WW<<   4466;;  11WW<<1122WW<<WW<<  334466::;;XX222281177<< ";

/* A Latin letter and its accent as one number, whether they are one code point or two; or 0. */
static int take_accented(rt_text *rest)
{
    const size_t skipped = rt_is_letter(*rest->at);
    uint32_t code = 0;
    if (rest->length < skipped + 2 || rt_utf8_decode(&code, rest->at + skipped, 2) != 2)
        return 0;
    if (skipped && code - FIRST_ACCENT < ACCENT_COUNT)
        return (int)code << 8 | *take(rest, 3).at | 0x20;
    const size_t place = code - FIRST_COMPOSED;
    if (skipped || place >= sizeof letters - 1 || letters[place] == ' ')
        return 0;
    take(rest, 2);
    return (FIRST_ACCENT + accents[place] - '0') << 8 | letters[place];
}

/* The next byte or accented letter that a loose comparison heeds, or 0 at the end. */
static int take_significant(rt_text *rest)
{
    while (rest->length) {
        if (rt_take_prefix(rest, "\u00A0"))
            continue;
        const int accented = take_accented(rest);
        if (accented)
            return accented;
        uint32_t code = 0;
        const bool is_wide = rt_utf8_decode(&code, rest->at, rest->length) == 3 && code > 0xFF00 &&
                             code < 0xFF5F; /* the full-width forms of ASCII */
        const char c = is_wide ? (take(rest, 3), (char)(code - 0xFEE0)) : *take(rest, 1).at;
        const bool is_stop = c == '.' && !(rest->length && rt_is_digit(rest->at[0]));
        if (!is_stop && !rt_is_blank(c) && c != '_')
            return c >= 'A' && c <= 'Z' ? c | 0x20 : (unsigned char)c;
    }
    return 0;
}

int rt_compare_loosely(rt_text a, rt_text b)
{
    for (;;) {
        const int x = take_significant(&a), y = take_significant(&b);
        if (x != y || !x)
            return x - y;
    }
}

bool rt_is_utf8(rt_text text)
{
    for (uint32_t code; text.length;)
        if (!take(&text, rt_utf8_decode(&code, text.at, text.length)).length)
            return false;
    return true;
}

char *rt_text_copy(rt_arena *arena, rt_text text)
{
    char *copy = RT_NEW(arena, char, text.length + 1);
    return copy ? memcpy(copy, text.at, text.length) : NULL;
}

rt_phrase rt_quote_text(rt_text text)
{
    rt_phrase start = {0};
    memcpy(start.text, text.at, rt_min(text.length, sizeof start.text - 1));
    return rt_quote(start.text);
}
