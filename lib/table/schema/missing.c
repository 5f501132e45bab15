#include "table/schema/missing.h"

#include "table/columns/number.h"

#include <math.h>

#define PLAINEST "NA,N/A,NaN,-NaN,null,?"

rt_status rt_missing_create(rt_missing *missing, rt_arena *arena, const char *list,
                            bool text_is_categories)
{
    *missing = (rt_missing){.is_usual = !list};
    const char *usual = text_is_categories ? PLAINEST : PLAINEST ",#N/A,<NA>";
    for (rt_text rest = rt_text_of(list ? list : usual); rest.length;) {
        const rt_text item = rt_take_item(&rest);
        double value = NAN;
        if (rt_parse_number(&value, item.at, item.length, '.') && !isnan(value)) {
            RT_TRY(RT_RESERVE(arena, missing->values, missing->value_count + 1));
            missing->values[missing->value_count++] = value;
        } else {
            RT_TRY(RT_RESERVE(arena, missing->words, missing->word_count + 1));
            missing->words[missing->word_count++] = item;
        }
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

bool rt_lists_value(const rt_missing *missing, double value)
{
    for (size_t i = 0; i < missing->value_count; i++)
        if (value == missing->values[i])
            return true;
    return false;
}

bool rt_lists_all(const rt_missing *whole, const rt_missing *part)
{
    bool all = true;
    for (size_t i = 0; i < part->word_count; i++)
        all &= rt_lists_word(whole, part->words[i]);
    for (size_t i = 0; i < part->value_count; i++)
        all &= rt_lists_value(whole, part->values[i]);
    return all;
}
