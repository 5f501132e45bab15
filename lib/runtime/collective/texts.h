/* The union of the ranks' texts. */
#ifndef RT_RUNTIME_COLLECTIVE_TEXTS_H
#define RT_RUNTIME_COLLECTIVE_TEXTS_H

#include "runtime/collective/collective.h"

/* It starts as all zeros, and borrows the texts that are added. */
typedef struct rt_texts {
    const char **at;
    size_t count;
} rt_texts;

RT_CHECKED rt_status rt_texts_add(rt_texts *texts, rt_arena *arena, const char *text);

/* Replaces the list, which is in `arena`, by the distinct texts of all ranks, in no stated order.
 * If those are more than `limit`, it may give only their count. A rank sends its own distinct texts
 * and receives the union, however many ranks have each. */
RT_CHECKED rt_status rt_texts_unite(rt_texts *texts, rt_arena *arena, const rt_context *context,
                                    size_t limit);

#endif
