/* Equal texts meet on the rank that their hash names, which passes one of them on to all. */
#include "runtime/collective/texts.h"

#include "runtime/loops.h"
#include "runtime/sorting.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

rt_status rt_texts_add(rt_texts *texts, rt_arena *arena, const char *text)
{
    RT_TRY(RT_RESERVE(arena, texts->at, texts->count + 1));
    texts->at[texts->count++] = text;
    return RT_OK;
}

static void keep_distinct(rt_texts *texts)
{
    texts->count = rt_sort_distinct(texts->at, texts->count, sizeof *texts->at, rt_by_text);
}

static size_t part_of(const char *text, size_t parts)
{
    return XXH3_64bits(text, strlen(text)) % parts;
}

/* Lays the texts end to end with their terminators, in parts whose lengths it adds to `bytes`. */
static rt_status pack(char **packed, size_t *bytes, rt_arena *arena, const rt_texts *texts,
                      size_t parts)
{
    for (size_t i = 0; i < texts->count; i++)
        bytes[part_of(texts->at[i], parts)] += strlen(texts->at[i]) + 1;
    *packed = RT_NEW(arena, char, rt_total_of(bytes, parts));
    size_t *next = RT_NEW(arena, size_t, parts);
    RT_TRY(rt_arena_status(arena));
    for (size_t part = 1; part < parts; part++)
        next[part] = next[part - 1] + bytes[part - 1];
    for (size_t i = 0; i < texts->count; i++) {
        const size_t length = strlen(texts->at[i]) + 1, part = part_of(texts->at[i], parts);
        memcpy(*packed + next[part], texts->at[i], length);
        next[part] += length;
    }
    return RT_OK;
}

static rt_status unpack(rt_texts *texts, rt_arena *arena, const char *packed, size_t bytes)
{
    texts->count = 0;
    for (size_t at = 0; at < bytes; at += strlen(packed + at) + 1)
        RT_TRY(rt_texts_add(texts, arena, packed + at));
    return RT_OK;
}

rt_status rt_texts_unite(rt_texts *texts, rt_arena *arena, const rt_context *context, size_t limit)
{
    const size_t ranks = rt_ranks(context);
    keep_distinct(texts);
    if (ranks == 1)
        return RT_OK;

    RT_SCOPED rt_arena scratch = {0};
    size_t *out_bytes = RT_NEW(&scratch, size_t, ranks),
           *in_bytes = RT_NEW(&scratch, size_t, ranks);
    RT_TRY(rt_arena_status(&scratch));
    char *out = NULL;
    void *in = NULL;
    RT_TRY(pack(&out, out_bytes, &scratch, texts, ranks));
    RT_TRY(rt_exchange(&in, in_bytes, &scratch, context, out, out_bytes));
    RT_TRY(unpack(texts, arena, in, rt_total_of(in_bytes, ranks)));
    keep_distinct(texts);

    size_t count = texts->count, own_bytes = 0, all_bytes = 0;
    RT_TRY(rt_all_reduce_size(context, &count, RT_SUM_INT64));
    if (count > limit)
        return *texts = (rt_texts){NULL, count}, RT_OK;
    RT_TRY(pack(&out, &own_bytes, &scratch, texts, 1));
    RT_TRY(rt_all_gather(&in, &all_bytes, arena, context, out, own_bytes));
    return unpack(texts, arena, in, all_bytes);
}
