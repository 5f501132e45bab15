/* More pieces that messages are made of. frontend/runtime.h has the rest. */
#ifndef RT_RUNTIME_MESSAGES_PHRASE_H
#define RT_RUNTIME_MESSAGES_PHRASE_H

#include "runtime/messages/error.h"

/* An option in the caller's words, where a format cannot mark it. */
rt_phrase rt_name_option(const char *option);

/* A list for a message, such as `"a", "b" and 7 more`, that stays short however much is added. */
typedef struct rt_listing {
    rt_phrase shown;
    size_t count, left_out;
} rt_listing;

void rt_listing_add(rt_listing *listing, const char *item);
rt_phrase rt_listing_phrase(const rt_listing *listing);

#endif
