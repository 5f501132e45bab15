/* Every rank sends its lists end to end, each closed by a key above all others, and then merges
 * what all have sent. */
#include "hist/cuts/distinct.h"

#include "runtime/collective/collective.h"
#include "runtime/device/device.h"

static const int64_t end_of_list = INT64_MAX;

/* Returns the number of words written. */
static size_t pack(int64_t *words, const rt_sorted *lists, size_t count)
{
    size_t length = 0;
    for (const rt_sorted *list = lists; list < lists + count; list++) {
        for (size_t i = 0; i < list->count; i++)
            if (i == 0 || list->keys[i] != list->keys[i - 1])
                words[length++] = list->keys[i];
        words[length++] = end_of_list;
    }
    return length;
}

/* Points each rank's head at its first list. */
static void find_heads(const int64_t **heads, size_t ranks, const int64_t *words, size_t count)
{
    heads[0] = words;
    for (size_t r = 1; r < ranks; r++) {
        for (size_t passed = 0; passed < count; words++)
            passed += *words == end_of_list;
        heads[r] = words;
    }
}

/* Merges the lists at the heads, moves each head to its next list, and counts the keys. */
static size_t merge(int64_t *keys, const int64_t **heads, size_t ranks)
{
    for (size_t count = 0;; count++) {
        int64_t least = end_of_list;
        for (size_t r = 0; r < ranks; r++)
            least = *heads[r] < least ? *heads[r] : least;
        for (size_t r = 0; r < ranks; r++)
            heads[r] += *heads[r] == least;
        if (least == end_of_list)
            return count;
        keys[count] = least;
    }
}

static rt_status fetch_keys(rt_sorted *list, rt_arena *arena, const rt_context *context)
{
    int64_t *keys = RT_NEW(arena, int64_t, list->count);
    RT_TRY(rt_arena_status(arena));
    RT_TRY(rt_fetch(keys, context, list->keys, list->count * sizeof *keys));
    *list = (rt_sorted){.keys = keys, .count = list->count};
    return RT_OK;
}

rt_status rt_list_distinct(rt_sorted *lists, size_t count, rt_arena *arena,
                           const rt_context *context)
{
    const size_t ranks = rt_ranks(context);
    size_t most_words = count, all_bytes = 0;
    RT_SCOPED rt_arena scratch = {0};
    for (size_t i = 0; i < count; i++) {
        most_words += lists[i].count;
        if (lists[i].on_gpu)
            RT_TRY(fetch_keys(&lists[i], &scratch, context));
    }
    int64_t *mine = RT_NEW(&scratch, int64_t, most_words);
    const int64_t **heads = RT_NEW(&scratch, const int64_t *, ranks);
    RT_TRY(rt_arena_status(&scratch));
    void *all = NULL;
    RT_TRY(rt_all_gather(&all, &all_bytes, &scratch, context, mine,
                         pack(mine, lists, count) * sizeof *mine));
    rt_arena_free(&scratch, mine);

    int64_t *keys = RT_NEW(arena, int64_t, all_bytes / sizeof *keys);
    RT_TRY(rt_arena_status(arena));
    find_heads(heads, ranks, all, count);
    for (size_t i = 0; i < count; keys += lists[i++].count)
        lists[i] = (rt_sorted){.keys = keys, .count = merge(keys, heads, ranks)};
    return RT_OK;
}
