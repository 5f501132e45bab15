#include "table/schema/missing.h"

#include "table/text/number.h"

#include <float.h>
#include <math.h>

#define PLAINEST "NA,N/A,NaN,-NaN,null,?"

static rt_status add_value(rt_markers *markers, rt_arena *arena, double value)
{
    RT_TRY(RT_RESERVE(arena, markers->at, markers->count + 1));
    markers->at[markers->count++] = value;
    return RT_OK;
}

/* A marker such as -999.9 or 1e20 may have been through a float32, however it is stored now. */
static rt_status add_number(rt_markers *numbers, rt_arena *arena, double value, bool as_float_too)
{
    const bool is_whole = value == floor(value) && fabs(value) < RT_EXACT_INTEGERS;
    if (as_float_too && !is_whole && fabs(value) <= FLT_MAX && fabs(value) >= FLT_MIN)
        RT_TRY(add_value(numbers, arena, (float)value));
    return add_value(numbers, arena, value);
}

rt_status rt_missing_create(rt_missing *missing, rt_arena *arena, const char *list,
                            bool text_is_categories)
{
    *missing = (rt_missing){.is_usual = !list};
    const char *usual = text_is_categories ? PLAINEST : PLAINEST ",#N/A,<NA>";
    for (rt_text rest = rt_text_of(list ? list : usual); rest.length;) {
        const rt_text item = rt_take_item(&rest);
        double value = NAN;
        if (rt_parse_number(&value, item.at, item.length, '.') && !isnan(value)) {
            RT_TRY(add_number(&missing->numbers, arena, value, !text_is_categories));
            continue;
        }
        RT_TRY(RT_RESERVE(arena, missing->words, missing->word_count + 1));
        missing->words[missing->word_count++] = item;
        const rt_cell time = item.length ? rt_read_time(item, RT_AS_WRITTEN) : (rt_cell){0};
        if (time.traits && !(time.traits & RT_ORDER_MATTERS) && !text_is_categories)
            RT_TRY(add_value(&missing->times, arena, time.value));
    }
    return RT_OK;
}

bool rt_lists_word(const rt_missing *missing, rt_text word)
{
    for (size_t i = 0; i < missing->word_count; i++)
        if (word.length == missing->words[i].length &&
            strncasecmp(word.at, missing->words[i].at, word.length) == 0)
            return true;
    return word.length == 0;
}

bool rt_lists_value(rt_markers markers, double value)
{
    for (size_t i = 0; i < markers.count; i++)
        if (value == markers.at[i])
            return true;
    return false;
}

bool rt_lists_all(const rt_missing *whole, const rt_missing *part)
{
    bool all = true;
    for (size_t i = 0; i < part->word_count; i++)
        all &= rt_lists_word(whole, part->words[i]);
    for (size_t i = 0; i < part->numbers.count; i++)
        all &= rt_lists_value(whole->numbers, part->numbers.at[i]);
    return all;
}
