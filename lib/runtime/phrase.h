/* The pieces that messages are made of. */
#ifndef RT_RUNTIME_PHRASE_H
#define RT_RUNTIME_PHRASE_H

#include "runtime/error.h"

/* A phrase for a message, returned by value so that it can stand in an argument list. */
typedef struct rt_phrase {
    char text[400];
} rt_phrase;

/* Composed as a message is (runtime/message.h), and cut short if it must be. */
RT_PRINTF(1) rt_phrase rt_phrase_of(const char *format, ...);

/* An option in the caller's words, where a format cannot mark it. */
rt_phrase rt_name_option(const char *option);

/* Users' text in quotes, escaped (runtime/escape.h) and cut short at a character boundary. */
rt_phrase rt_quote(const char *text);

static inline const char *rt_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* A list for a message, such as `"a", "b" and 7 more`, that stays short however much is added. */
typedef struct rt_listing {
    rt_phrase shown;
    size_t count, left_out;
} rt_listing;

void rt_listing_add(rt_listing *listing, const char *item);
rt_phrase rt_listing_phrase(const rt_listing *listing);

#endif
