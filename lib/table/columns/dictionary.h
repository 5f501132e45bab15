/* Distinct texts, numbered as they are met: the levels of a column that is being read. */
#ifndef RT_TABLE_DICTIONARY_H
#define RT_TABLE_DICTIONARY_H

#include "table/columns/storage.h"

/* It starts as all zeros. */
typedef struct rt_dictionary {
    rt_arena arena;
    const char **texts; /* terminated copies */
    size_t count;
    uint64_t *buckets; /* half of a hash above 1 + an index into `texts`, or 0 */
    size_t bucket_count;
    char *room; /* for more copies, since a buffer for each would be many times their size */
    size_t room_bytes;
} rt_dictionary;

/* The text's number. If memory runs out, that is 0 and the arena remembers. */
size_t rt_dictionary_add(rt_dictionary *dictionary, rt_text text);

/* Adds a text without a look at the others, to a dictionary that is only ever added to so. */
void rt_dictionary_append(rt_dictionary *dictionary, rt_text text);

/* Gives the texts to the column as its levels, and their memory to `owner`, even on failure. */
RT_CHECKED rt_status rt_dictionary_hand_over(rt_column *column, rt_arena *owner,
                                             rt_dictionary *dictionary);

/* A copy follows its length, so that a text may hold any bytes. */
static inline rt_text rt_dictionary_text(const rt_dictionary *d, size_t index)
{
    uint32_t length;
    memcpy(&length, d->texts[index] - sizeof length, sizeof length);
    return (rt_text){d->texts[index], length};
}

#endif
