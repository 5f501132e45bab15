#include "table/text/captions.h"

#include "runtime/loops.h"

/* With what Excel's subtotals and pivot tables write in a few other languages. */
static const char *const beginnings[] = {"total", "totaal", "gesamt"};
static const char *const endings[] = {"total", "totals", "totaal", "summe", "ergebnis"};
static const struct {
    const char *word;
    rt_caption caption;
} words[] = {{"sum", RT_TOTAL},        {"suma", RT_TOTAL},        {"summa", RT_TOTAL},
             {"somme", RT_TOTAL},      {"insgesamt", RT_TOTAL},   {"all", RT_TOTAL},
             {"overall", RT_TOTAL},    {"average", RT_STATISTIC}, {"avg", RT_STATISTIC},
             {"mean", RT_STATISTIC},   {"median", RT_STATISTIC},  {"count", RT_STATISTIC},
             {"min", RT_STATISTIC},    {"max", RT_STATISTIC},     {"minimum", RT_STATISTIC},
             {"maximum", RT_STATISTIC}};

/* Three letters as a number, in lower case. */
static inline uint32_t trigram(const char *at)
{
    uint16_t two;
    memcpy(&two, at, sizeof two);
    return two | (uint32_t)(unsigned char)at[2] << 16 | 0x202020;
}

/* Every cell of text is asked, so this takes no branch that the text decides. */
static bool may_be_caption(rt_text cell)
{
    const uint32_t start = trigram(cell.at), end = trigram(rt_text_end(cell) - 3);
    bool may = cell.at[cell.length - 1] == ':';
#pragma GCC unroll 16
    for (size_t i = 0; i < RT_COUNT_OF(beginnings); i++)
        may |= start == trigram(beginnings[i]);
#pragma GCC unroll 16
    for (size_t i = 0; i < RT_COUNT_OF(endings); i++)
        may |= end == trigram(endings[i] + strlen(endings[i]) - 3);
#pragma GCC unroll 16
    for (size_t i = 0; i < RT_COUNT_OF(words); i++)
        may |= start == trigram(words[i].word);
    return may;
}

static bool starts_with(rt_text cell, const char *word)
{
    return cell.length >= strlen(word) && !strncasecmp(cell.at, word, strlen(word));
}

static bool ends_with(rt_text cell, const char *word)
{
    return cell.length >= strlen(word) &&
           !strncasecmp(rt_text_end(cell) - strlen(word), word, strlen(word));
}

rt_caption rt_look_up_caption(rt_text cell)
{
    if (!may_be_caption(cell))
        return RT_NO_CAPTION;
    cell.length -= ends_with(cell, ":");
    for (size_t i = 0; i < RT_COUNT_OF(beginnings); i++)
        if (starts_with(cell, beginnings[i]))
            return RT_TOTAL;
    for (size_t i = 0; i < RT_COUNT_OF(endings); i++)
        if (ends_with(cell, endings[i]))
            return RT_TOTAL;
    for (size_t i = 0; i < RT_COUNT_OF(words); i++)
        if (rt_text_is(cell, words[i].word))
            return words[i].caption;
    return RT_NO_CAPTION;
}
