#include "runtime/messages/phrase.h"

#include "runtime/messages/escape.h"

#include <stdio.h>
#include <string.h>

rt_phrase rt_phrase_of(const char *format, ...)
{
    rt_phrase phrase;
    va_list arguments;
    va_start(arguments, format);
    rt_compose(phrase.text, sizeof phrase.text, format, arguments);
    va_end(arguments);
    return phrase;
}

rt_phrase rt_name_option(const char *option)
{
    rt_phrase phrase;
    rt_spell_option(phrase.text, option, NULL);
    return phrase;
}

rt_phrase rt_quote(const char *text)
{
    enum { SHOWN_BYTES = 60 };
    char shown[SHOWN_BYTES + 1];
    const char *rest = rt_escape(shown, sizeof shown, text);
    return rt_phrase_of("\"%s%s\"", shown, *rest ? "..." : "");
}

void rt_listing_add(rt_listing *listing, const char *item)
{
    enum { SHOWN_BYTES = 240 };
    const size_t used = strlen(listing->shown.text);
    if (listing->left_out || used + strlen(item) > SHOWN_BYTES)
        listing->left_out++;
    else
        snprintf(listing->shown.text + used, sizeof listing->shown.text - used, "%s%s",
                 used ? ", " : "", item);
    listing->count++;
}

rt_phrase rt_listing_phrase(const rt_listing *listing)
{
    return listing->left_out
               ? rt_phrase_of("%s and %zu more", listing->shown.text, listing->left_out)
               : listing->shown;
}
