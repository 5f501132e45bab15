/* Pieces of text that have no terminator: lines, cells and the items of a list. */
#ifndef RT_TABLE_TEXT_TEXT_H
#define RT_TABLE_TEXT_TEXT_H

#include "runtime/arena.h"
#include "runtime/messages/phrase.h"

#include <string.h>
#include <strings.h>

typedef struct rt_text {
    const char *at;
    size_t length;
} rt_text;

static inline rt_text rt_text_of(const char *string)
{
    return (rt_text){string, strlen(string)};
}

/* An option's list, which is empty if it was not given. */
static inline rt_text rt_list_of(const char *option)
{
    return rt_text_of(option ? option : "");
}

static inline rt_text rt_text_between(const char *begin, const char *end)
{
    return (rt_text){begin, (size_t)(end - begin)};
}

static inline const char *rt_text_end(rt_text text)
{
    return text.at + text.length;
}

static inline bool rt_text_equal(rt_text a, rt_text b)
{
    return a.length == b.length && memcmp(a.at, b.at, a.length) == 0;
}

static inline bool rt_is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline bool rt_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool rt_is_letter(char c)
{
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline rt_text rt_trim(rt_text text)
{
    while (text.length && rt_is_blank(text.at[0]))
        text.at++, text.length--;
    while (text.length && rt_is_blank(text.at[text.length - 1]))
        text.length--;
    return text;
}

static inline bool rt_starts_with(rt_text text, const char *prefix)
{
    return text.length >= strlen(prefix) && memcmp(text.at, prefix, strlen(prefix)) == 0;
}

/* True if the text is `word` but for ASCII letter case. */
static inline bool rt_text_is(rt_text text, const char *word)
{
    return text.length == strlen(word) && !strncasecmp(text.at, word, text.length);
}

/* Each rt_take_* removes something from the front of `rest`, if it is there. */
static inline bool rt_take_prefix(rt_text *rest, const char *prefix)
{
    if (!rt_starts_with(*rest, prefix))
        return false;
    *rest = rt_text_between(rest->at + strlen(prefix), rt_text_end(*rest));
    return true;
}

rt_text rt_take_digits(rt_text *rest);
rt_text rt_take_letters(rt_text *rest);
rt_text rt_take_line(rt_text *rest); /* takes its LF, CRLF or CR too, but does not return it */
rt_text rt_take_word(rt_text *rest); /* up to a blank; empty once only blanks are left */
rt_text rt_take_item(rt_text *rest); /* up to a comma, trimmed */
rt_text rt_take_cell(rt_text *rest, char delimiter); /* likewise, and heeds no quotes */
rt_text rt_take_before(rt_text *rest, char stop);    /* untrimmed, and leaves `stop` */

/* True if the text is all digits. A value past SIZE_MAX / 16 becomes that. */
bool rt_parse_index(size_t *index, rt_text text);

/* Orders texts as a person tells them apart: without ASCII letter case, the width of letters,
 * spaces of any kind, underscores, and points that are not decimal. The commoner accented Latin
 * letters have no case either, and may be composed or not. */
int rt_compare_loosely(rt_text a, rt_text b);

bool rt_is_utf8(rt_text text);

/* The end of a message about a file's text that is not. */
#define RT_NOT_UTF8 "is not UTF-8; name the file's encoding, as in {encoding=windows-1252}"

/* A string, or NULL if the arena refuses. */
char *rt_text_copy(rt_arena *arena, rt_text text);

rt_phrase rt_quote_text(rt_text text);

#endif
