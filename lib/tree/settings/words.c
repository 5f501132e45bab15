#include "tree/settings/words.h"

#include "runtime/messages/error.h"

#include <ctype.h>
#include <string.h>

bool rt_take_mark(rt_word_reader *r, char mark)
{
    r->at += strspn(r->at, " \t\r\n");
    const bool found = *r->at == mark;
    r->at += found && mark;
    return found;
}

bool rt_take_name(rt_word_reader *r, const char *ends)
{
    const char *quote = rt_take_mark(r, '"') ? "\"" : rt_take_mark(r, '\'') ? "'" : NULL;
    size_t length = strcspn(r->at, quote ? quote : ends);
    memcpy(r->word, r->at, length);
    r->at += length;
    while (!quote && length && isspace((unsigned char)r->word[length - 1]))
        length--;
    r->word[length] = '\0';
    return quote ? rt_take_mark(r, *quote) : length > 0;
}

rt_status rt_malformed(const rt_word_reader *r)
{
    return RT_FAIL(
        RT_ERROR_ARGUMENT,
        "%s: cannot read %s; write it as in %s, with quotes round a name that has such marks",
        r->setting, *r->at ? rt_quote(r->at).text : "its end", r->example);
}
