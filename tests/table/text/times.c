/* Dates, times of day and durations. */
#include "reading.h"

#include "runtime/loops.h"

#include <time.h>

#define Y .label = "y"

static double seconds_in(const char *cell, rt_reading order)
{
    const rt_cell read = rt_read_cell(rt_text_of(cell), order);
    cr_assert(read.traits & (RT_IS_DATE | RT_IS_CLOCK), "%s is no time (%s)", cell, replay());
    return read.value;
}

Test(times, have_one_value_in_any_spelling)
{
    static const struct {
        const char *format;
        rt_reading order;
        time_t resolution;
    } spellings[] = {{"%Y-%m-%d %H:%M:%S", 0, 1},
                     {"%Y-%m-%dT%H:%M:%S.000000Z", 0, 1},
                     {"%Y/%m/%d %H:%M", 0, 60},
                     {"%d/%m/%Y %H:%M:%S", RT_DMY, 1},
                     {"%m/%d/%Y %I:%M:%S %p", RT_MDY, 1},
                     {"%d.%m.%Y", RT_DMY, 86400},
                     {"%m-%d-%y", RT_MDY, 86400},
                     {"%y/%m/%d", RT_YMD, 86400},
                     {"%d%b%Y", 0, 86400},
                     {"%d-%b-%y", 0, 86400},
                     {"%B %d, %Y", 0, 86400},
                     {"%A, %d %B %Y at %H:%M", 0, 60},
                     {"%a %b %d %H:%M:%S UTC %Y", 0, 1},
                     {"%a, %d %b %Y %H:%M:%S GMT", 0, 1},
                     {"%d%b%Y:%H:%M:%S", 0, 1},
                     {"%Y%m%dT%H%M%SZ", 0, 1}};
    for_each_trial(2000) {
        const time_t instant = (time_t)random_below(79 * UINT64_C(31556952));
        struct tm t;
        gmtime_r(&instant, &t);
        for (size_t i = 0; i < RT_COUNT_OF(spellings); i++) {
            char text[64];
            strftime(text, sizeof text, spellings[i].format, &t);
            const time_t expected = instant - instant % spellings[i].resolution;
            cr_assert(seconds_in(text, spellings[i].order) == (double)expected, "%s (%s)", text,
                      replay());
        }
    }
}

Test(times, in_other_shapes)
{
    static const struct {
        const char *text;
        double seconds;
    } cases[] = {{"2023-10", 1696118400},
                 {"Oct-23", 1696118400},
                 {"10/2023", 1696118400},
                 {"October 2023", 1696118400},
                 {"2023Q4", 1696118400},
                 {"Q4 2023", 1696118400},
                 {"Oct 1st, 2023", 1696118400},
                 {"1 Sept. 2023", 1693526400},
                 {"1. 10. 2023", 1696118400},
                 {"2023. 10. 01.", 1696118400},
                 {"\u00A001.10.2023\u00A0", 1696118400},
                 {"1\u00A0Oct\u00A02023", 1696118400},
                 {"0001-01-01", -62135596800},
                 {"9999-12-31", 253402214400},
                 {"2000-02-29", 951782400},
                 {"06:40", 24000},
                 {"12:05 am", 300},
                 {"12:05 PM", 43500},
                 {"1:02.5", 62.5},
                 {"125:00:01", 450001},
                 {"-0:00:01.1", -1.1},
                 {"3 days", 259200},
                 {"-1 days +23:59:58.9", -1.1},
                 {"1 day, 0:00:01", 86401},
                 {"1970-01-01 05:30:01.1+05:30", 1.1},
                 {"1969-12-31T19:00:00-0500", 0},
                 {"1969-12-31 23:59:58.9+00", -1.1},
                 {"1970-01-01 00:19:32+00:19:32", 0}};
    for (size_t i = 0; i < RT_COUNT_OF(cases); i++)
        cr_assert(seconds_in(cases[i].text, RT_AS_WRITTEN) == cases[i].seconds, "%s",
                  cases[i].text);
    static const char *const others[] = {"2023-02-29", "2023-13",  "2023-10-01-02", "13/13/2023",
                                         "25:61",      "13:00 pm", "2023-10/01",    "1.2.10"};
    for (size_t i = 0; i < RT_COUNT_OF(others); i++)
        cr_assert(rt_read_cell(rt_text_of(others[i]), RT_AS_WRITTEN).traits == RT_IS_WORD, "%s",
                  others[i]);
}

/* strtod rounds correctly. */
Test(times, are_rounded_once_whatever_their_unit)
{
    for_each_trial(20000) {
        const int64_t ticks = (int64_t)random_bits() >> random_below(40);
        const size_t places = 3 * random_below(4);
        char digits[32];
        double seconds;
        snprintf(digits, sizeof digits, "%" PRId64 "e-%zu", ticks, places);
        rt_ticks_to_seconds(&seconds, &ticks, 1, places);
        assert_same_bits(seconds, strtod(digits, NULL));
        if (places == 9)
            assert_same_bits(seconds_in(rt_spell_time(seconds).text, RT_AS_WRITTEN), seconds);
    }
}

Test(times, the_order_of_day_and_month_is_settled_or_refused)
{
    static const char open[] = "d,y\n02/01/1970,0\n03/01/1970,0\n";
    assert_refused(
        open, "a, line 2, column \"d\": \"02/01/1970\" may have its day or its month first", Y);
    assert_refused(open, "give `date_order=\"dmy\"` or `date_order=\"mdy\"`", Y, .as_is = true);
    assert_reads(open, "d=86400,172800 -> y=0,0", Y, .date_order = "dmy");
    assert_reads(open, "d=2678400,5097600 -> y=0,0", Y, .date_order = "mdy");
    assert_reads("d,y\n02/01/70,0\n\fd,y\n13/01/70,0\n", "d=86400,1036800 -> y=0,0", Y);
    assert_reads("d,y\n01/01/1970,0\n", "d=0 -> y=0", Y);
    assert_refused("d,y\n13/01/1970,0\n01/13/1970,0\n",
                   "line 3, column \"d\": \"01/13/1970\" has its day and month in another order",
                   Y);
    assert_refused("d,y\n24-01-15,0\n", "its day or its year first", Y);
    assert_refused("d,y\n24/01/15,0\n24/01/31,0\n", "its day or its year first", Y);

    const rt_schema *model = schema_of("d,y\n13/01/1970,0\n", OPTIONS(Y));
    assert_reads(open, "d=86400,172800 -> y=0,0", .schema = model);
    assert_reads("d,y\n02/01/1970,0\n01/13/1970,0\n", "d=2678400,1036800 -> y=0,0",
                 .schema = model);
}

Test(times, that_cannot_be_read_are_never_silently_categories)
{
    assert_refused("d,y\n2024-01-31 10:00 EST,0\n", "a time zone that is not known", Y);
    assert_refused("d,y\n24 Okt 2023,0\n24 Nov 2023,0\n", "\"24 Okt 2023\" looks like a date", Y);
    assert_refused(repeat("d,y\n", "2024-01-01,%zu\n", 30, "2024-02-30,0\n"),
                   "\"2024-02-30\" is not a time", Y);
    assert_refused(repeat("d,y\n", "201%zu-01-01,0\n", 9, "never,0\n"), "\"never\" is not a time",
                   Y);
    assert_refused("d,y\n59:30,0\n1:02:03,0\n", "may be minutes and seconds", Y);
    assert_refused("d,y\n13/01/48,0\n13/01/52,0\n", "\"13/01/48\" is read as in the 2040s", Y);
    assert_refused("d,y\nJan-02,0\nJan-30,0\n", "look like days", Y);
    assert_reads("d,y\nJan-02,0\nJan-30,0\nJan-70,0\n", "d=1009843200,1893456000,0 -> y=0,0,0", Y);
}

Test(times, as_categories_have_one_spelling)
{
    assert_reads("d,y\n2024-01-31T00:00:00.000,0\n2024-01-31T08:00+01:00,0\n2024-01,0\n",
                 "d~2024-01-31,2024-01-31 07:00:00,2024-01 -> y=0,0,0", Y, .categorical = "d");
}

Test(times, keep_to_the_order_that_was_asked_for)
{
    assert_refused("d,y\n01/02/1970,1\n01/13/1970,2\n", "\"01/13/1970\" does not fit", Y,
                   .date_order = "dmy");
    assert_refused("d,y\n21/01/01,1\n22/02/01,2\n", "may have its day or its year first", Y);
    assert_reads("d,y\n70-Jan-02,1\n", "d=86400 -> y=1", Y, .date_order = "ymd");
    const rt_schema *schema = schema_of("d,y\n13/01/1970,1\n", OPTIONS(Y));
    assert_reads("d,y\n01/13/1970,1\n", "d=1036800 -> y=1", .schema = schema);
    assert_said("in another order than the dates in training");
}
