#include "table/columns/dictionary.h"

#include "runtime/loops.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

void rt_dictionary_append(rt_dictionary *d, rt_text text)
{
    const uint32_t length = (uint32_t)text.length;
    const size_t bytes = sizeof length + text.length + 1;
    if (d->room_bytes < bytes) {
        d->room_bytes = bytes + rt_min(16 * d->count + 128, 1 << 16);
        d->room = RT_NEW(&d->arena, char, d->room_bytes);
    }
    if (d->arena.refused_bytes || RT_RESERVE(&d->arena, d->texts, d->count + 1) != RT_OK)
        return;
    memcpy(d->room, &length, sizeof length);
    d->texts[d->count++] = memcpy(d->room + sizeof length, text.at, text.length);
    d->room += bytes;
    d->room_bytes -= bytes;
}

/* Keeps the buckets at most half full. */
static bool grow(rt_dictionary *d)
{
    const size_t count = rt_max(2 * d->bucket_count, 16);
    uint64_t *buckets = RT_NEW(&d->arena, uint64_t, count);
    if (!buckets)
        return false;
    for (const uint64_t *old = d->buckets; old && old < d->buckets + d->bucket_count; old++) {
        size_t at = *old >> 32;
        while (*old && buckets[at & (count - 1)])
            at++;
        buckets[at & (count - 1)] |= *old;
    }
    rt_arena_free(&d->arena, d->buckets);
    d->buckets = buckets;
    d->bucket_count = count;
    return true;
}

size_t rt_dictionary_add(rt_dictionary *d, rt_text text)
{
    if (d->arena.refused_bytes || (2 * d->count == d->bucket_count && !grow(d)))
        return 0;
    const uint64_t hash = XXH3_64bits(text.at, text.length) >> 32;
    for (size_t at = hash;; at++) {
        uint64_t *bucket = &d->buckets[at & (d->bucket_count - 1)];
        if (!*bucket) {
            rt_dictionary_append(d, text);
            *bucket = hash << 32 | d->count;
            return d->arena.refused_bytes ? 0 : d->count - 1;
        }
        const size_t index = (uint32_t)*bucket - 1;
        if (*bucket >> 32 == hash && rt_text_equal(rt_dictionary_text(d, index), text))
            return index;
    }
}

rt_status rt_dictionary_hand_over(rt_column *column, rt_arena *owner, rt_dictionary *d)
{
    static const char *const none[1];
    const rt_status status = rt_arena_status(&d->arena);
    column->levels = d->texts ? d->texts : none;
    column->level_count = d->count;
    rt_arena_free(&d->arena, d->buckets);
    rt_arena_merge(owner, &d->arena);
    *d = (rt_dictionary){0};
    return status;
}
