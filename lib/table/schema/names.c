#include "table/schema/names.h"

#include "runtime/loops.h"
#include "runtime/messages/error.h"

#include <stdio.h>
#include <stdlib.h>

static int compare_folded(rt_text a, rt_text b)
{
    a = rt_trim(a);
    b = rt_trim(b);
    if (a.length != b.length)
        return a.length < b.length ? -1 : 1;
    return strncasecmp(a.at, b.at, a.length);
}

/* Refines compare_folded, so that one sorted array serves both. */
static int compare_exactly(rt_text a, rt_text b)
{
    const int folded = compare_folded(a, b);
    if (folded || a.length != b.length)
        return folded ? folded : a.length < b.length ? -1 : 1;
    return memcmp(a.at, b.at, a.length);
}

static int by_name_then_position(const void *a_, const void *b_)
{
    const rt_text *a = *(const rt_text *const *)a_, *b = *(const rt_text *const *)b_;
    const int order = compare_exactly(*a, *b);
    return order ? order : (a > b) - (a < b);
}

rt_status rt_names_create(rt_names *index, rt_arena *arena, const rt_text *names, size_t count)
{
    *index = (rt_names){count, names, RT_NEW(arena, const rt_text *, count)};
    RT_TRY(rt_arena_status(arena));
    for (size_t i = 0; i < count; i++)
        index->sorted[i] = &names[i];
    qsort(index->sorted, count, sizeof(const rt_text *), by_name_then_position);
    return RT_OK;
}

/* The rank of the first name that compares equal, or the count. */
static size_t rank_of(const rt_names *names, rt_text name, int (*compare)(rt_text, rt_text))
{
    size_t low = 0, high = names->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (compare(*names->sorted[middle], name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < names->count && compare(*names->sorted[low], name) == 0 ? low : names->count;
}

int rt_names_compare(const rt_names *a, const rt_names *b)
{
    for (size_t i = 0; i < a->count && i < b->count; i++)
        if (!rt_text_equal(a->at[i], b->at[i]))
            return compare_exactly(a->at[i], b->at[i]);
    return (a->count > b->count) - (a->count < b->count);
}

size_t rt_names_find(const rt_names *names, rt_text name)
{
    size_t rank = rank_of(names, name, compare_exactly);
    if (rank == names->count) {
        rank = rank_of(names, name, compare_folded);
        if (rank + 1 < names->count && compare_folded(*names->sorted[rank + 1], name) == 0)
            return RT_NO_POSITION;
    }
    return rank < names->count ? (size_t)(names->sorted[rank] - names->at) : RT_NO_POSITION;
}

bool rt_names_resemble(const rt_names *names, rt_text name)
{
    return rank_of(names, name, compare_folded) < names->count;
}

bool rt_is_called(const char *name, rt_text column)
{
    return name && compare_folded(rt_text_of(name), column) == 0;
}

/* ---- Headers ---- */

static rt_status numbered(rt_text *name, rt_arena *arena, rt_text stem, char joint, size_t number)
{
    const size_t room = stem.length + 24;
    char *text = RT_NEW(arena, char, room);
    RT_TRY(rt_arena_status(arena));
    snprintf(text, room, "%.*s%c%zu", (int)stem.length, stem.at, joint, number);
    *name = rt_text_of(text);
    return RT_OK;
}

rt_status rt_names_from_header(rt_names *index, size_t *repeated, rt_arena *arena,
                               const rt_text *cells, size_t cell_count, size_t columns)
{
    RT_SCOPED rt_arena scratch = {0};
    rt_text *given = RT_NEW(&scratch, rt_text, columns), *unique = RT_NEW(arena, rt_text, columns);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t i = 0; i < columns; i++) {
        if (i < cell_count && cells[i].length)
            given[i] = (rt_text){rt_text_copy(arena, cells[i]), cells[i].length};
        else
            RT_TRY(numbered(&given[i], arena, rt_text_of("Unnamed:"), ' ', i));
    }
    RT_TRY(rt_arena_status(arena));

    rt_names taken;
    RT_TRY(rt_names_create(&taken, &scratch, given, columns));
    *repeated = RT_NO_POSITION;
    for (size_t rank = 0, copies = 0; rank < columns; rank++) {
        const rt_text name = *taken.sorted[rank];
        const size_t position = (size_t)(taken.sorted[rank] - given);
        if (rank == 0 || !rt_text_equal(name, *taken.sorted[rank - 1])) {
            unique[position] = name;
            copies = 0;
            continue;
        }
        do
            RT_TRY(numbered(&unique[position], arena, name, '.', ++copies));
        while (rank_of(&taken, unique[position], compare_exactly) < columns);
        *repeated = rt_min(*repeated, position);
    }
    return rt_names_create(index, arena, unique, columns);
}

bool rt_names_start_with_index(const rt_names *names)
{
    return names->count && rt_text_equal(names->at[0], rt_text_of("Unnamed: 0"));
}

bool rt_stands_for_number(rt_text name)
{
    rt_text list = rt_text_of("#DIV/0! #VALUE! #REF! #NUM! #NAME? #NULL! None nil undefined");
    while (list.length)
        if (rt_text_equal(name, rt_take_word(&list)))
            return true;
    const bool starts_as_number = name.length && strchr("+-.0123456789", name.at[0]);
    if (!rt_take_prefix(&name, "l")) /* typed for 1, as O is for 0 */
        rt_take_prefix(&name, "O.");
    bool has_digit = false, has_letter = false;
    for (size_t i = 0; i < name.length; i++) {
        has_digit |= rt_is_digit(name.at[i]);
        has_letter |= rt_is_letter(name.at[i]);
    }
    return has_digit && (starts_as_number || !has_letter);
}

/* ---- Messages ---- */

/* Near names differ in one place: by a slip of two characters, or by something left out. */
static bool are_near(rt_text a, rt_text b)
{
    const size_t shorter = rt_min(a.length, b.length), longer = rt_max(a.length, b.length);
    size_t head = 0, tail = 0;
    while (head < shorter && strncasecmp(a.at + head, b.at + head, 1) == 0)
        head++;
    while (head + tail < shorter &&
           strncasecmp(rt_text_end(a) - tail - 1, rt_text_end(b) - tail - 1, 1) == 0)
        tail++;
    const size_t shared = head + tail;
    return shared == longer || (shared >= 3 && (shared == shorter || longer - shared <= 2));
}

rt_phrase rt_names_list(const rt_names *names)
{
    rt_listing all = {0};
    for (size_t i = 0; i < names->count; i++)
        rt_listing_add(&all, rt_quote_text(names->at[i]).text);
    return rt_phrase_of(names->count == 1
                            ? "its only column is %s (if it has more, give {delimiter})"
                            : "its columns are %s",
                        rt_listing_phrase(&all).text);
}

rt_phrase rt_names_suggest(const rt_names *names, rt_text wanted)
{
    rt_listing near = {0};
    for (size_t i = 0; i < names->count; i++)
        if (are_near(names->at[i], wanted) || rt_compare_loosely(names->at[i], wanted) == 0)
            rt_listing_add(&near, rt_quote_text(names->at[i]).text);
    if (!near.count || names->count == 1)
        return rt_names_list(names);
    return rt_phrase_of("did you mean %s%s?", near.count > 1 ? "one of " : "",
                        rt_listing_phrase(&near).text);
}
