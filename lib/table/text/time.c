/* Dates, times of day and durations, as seconds. The calendar is Gregorian, with no leap seconds.
 */
#include "table/text/decimal.h"

#include "runtime/host_state.h"
#include "runtime/loops.h"
#include <reprotree/table.h>

#include <math.h>
#include <stdlib.h>
#include <time.h>

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };

double rt_seconds_of(int64_t ticks, size_t places)
{
    return ticks < 0 ? -rt_decimal_value(-(uint64_t)ticks, places)
                     : rt_decimal_value((uint64_t)ticks, places);
}

void rt_ticks_to_seconds(double *seconds, const int64_t *ticks, size_t count, size_t places)
{
    RT_STANDARD_STATE();
    for (size_t i = 0; i < count; i++)
        seconds[i] = ticks[i] == INT64_MIN ? NAN : rt_seconds_of(ticks[i], places);
}

/* ---- Clocks ---- */

typedef struct field {
    int64_t value;
    size_t digits;
} field;

/* Has no digits if there are none, or too many. */
static field take_field(rt_text *rest)
{
    size_t value;
    const rt_text digits = rt_take_digits(rest);
    return digits.length <= 9 && rt_parse_index(&value, digits)
               ? (field){(int64_t)value, digits.length}
               : (field){0};
}

typedef struct clock_time {
    int64_t seconds;
    rt_text fraction; /* the digits that follow those */
    rt_traits traits; /* none if it is no clock */
} clock_time;

/* Rounds once, unless the fraction has more places than any int64 of ticks could hold. */
static double value_of(int64_t seconds, rt_text fraction)
{
    size_t places = 0;
    for (; places < rt_min(fraction.length, 18) && llabs(seconds) < INT64_MAX / 10; places++)
        seconds = 10 * seconds + (fraction.at[places] - '0');
    return rt_seconds_of(seconds, places);
}

static bool take_word_of(rt_text *rest, const char *word)
{
    rt_text ahead = rt_trim(*rest);
    if (ahead.length < strlen(word) || !rt_text_is((rt_text){ahead.at, strlen(word)}, word))
        return false;
    *rest = rt_text_between(ahead.at + strlen(word), rt_text_end(ahead));
    return true;
}

/* 6:40, 06:40:00.5 or 6:40 PM. With a fraction, two fields are minutes and seconds. */
static clock_time take_clock(rt_text *rest)
{
    field fields[3] = {take_field(rest)};
    size_t count = 1;
    for (; count < 3 && rt_take_prefix(rest, ":"); count++)
        if ((fields[count] = take_field(rest)).digits != 2 ||
            fields[count].value > 59 + (count == 2))
            return (clock_time){0};
    if (!fields[0].digits || count == 1)
        return (clock_time){0};
    clock_time clock = {fields[0].value * HOUR + fields[1].value * MINUTE + fields[2].value,
                        .traits = RT_IS_CLOCK};
    if (rest->length > 1 && (*rest->at == '.' || *rest->at == ',') && rt_is_digit(rest->at[1])) {
        rest->at++, rest->length--;
        clock.fraction = rt_take_digits(rest);
        clock.seconds /= count == 2 ? MINUTE : 1;
    } else if (count == 2 && fields[0].value > 24) {
        clock.traits |= RT_MAY_BE_MINUTES;
    }
    clock.traits |= count == 3 ? RT_HAS_SECONDS | (fields[0].digits == 2 ? RT_IS_ISO : 0) : 0;

    rt_take_prefix(rest, "\u202F"); /* which some locales put before PM */
    const bool is_pm = take_word_of(rest, "pm") || take_word_of(rest, "p.m.");
    if (is_pm || take_word_of(rest, "am") || take_word_of(rest, "a.m.")) {
        clock.seconds += (is_pm - (fields[0].value == 12)) * (int64_t)(12 * HOUR);
        clock.traits = fields[0].value <= 12 ? RT_IS_CLOCK : 0;
    }
    return clock;
}

/* Z, UTC, +01:00, -0500 or GMT+1, as seconds east. */
static int64_t take_zone(rt_text *rest)
{
    if (!take_word_of(rest, "z") && !take_word_of(rest, "utc"))
        take_word_of(rest, "gmt");
    rt_text ahead = *rest;
    const int64_t sign = take_word_of(&ahead, "+") ? 1 : take_word_of(&ahead, "-") ? -1 : 0;
    field hours = take_field(&ahead), minutes = {0}, seconds = {0};
    if (hours.digits == 4)
        minutes.value = hours.value % 100, hours = (field){hours.value / 100, 2};
    else if (rt_take_prefix(&ahead, ":"))
        minutes = take_field(&ahead),
        seconds = rt_take_prefix(&ahead, ":") ? take_field(&ahead) : seconds;
    if (!sign || !hours.digits || hours.value > 15 || minutes.value > 59 || seconds.value > 59)
        return 0;
    *rest = ahead;
    return sign * (hours.value * HOUR + minutes.value * MINUTE + seconds.value);
}

/* 06:40, -1:30:00, 3 days, or -1 days +23:00:00, which is an hour less than 0. */
static rt_cell read_duration(rt_text rest)
{
    const bool negative = rt_take_prefix(&rest, "-");
    rt_text ahead = rest;
    const field days = take_field(&ahead);
    const bool has_days = days.digits && rt_take_prefix(&ahead, " day");
    if (has_days) {
        rt_take_prefix(&ahead, "s");
        rt_take_prefix(&ahead, ",");
        rest = rt_trim(ahead);
        rt_take_prefix(&rest, "+");
    }
    clock_time clock =
        has_days && !rest.length ? (clock_time){.traits = RT_IS_CLOCK} : take_clock(&rest);
    if (!clock.traits || rest.length)
        return (rt_cell){.value = NAN};
    clock.seconds += has_days ? (negative ? -days.value : days.value) * DAY : 0;
    const double value = value_of(clock.seconds, clock.fraction);
    return (rt_cell){has_days || negative || value >= DAY ? clock.traits & ~(rt_traits)RT_IS_ISO
                                                          : clock.traits,
                     .value = negative && !has_days ? 0 - value : value};
}

/* ---- Dates ---- */

/* The parts of a date, as they were met. */
typedef struct parts {
    field fields[3];
    size_t count;
    char separator;  /* after the first field, or after a name that comes first */
    bool is_regular; /* the same stands between all fields */
    int64_t month;   /* by its name or its quarter, or 0 */
    size_t unknown_words;
    clock_time clock;
} parts;

/* The place of a word, from 1, among names that it may shorten to three letters or more. */
static int64_t find_name(rt_text word, const char *names)
{
    rt_text rest = rt_text_of(names);
    for (int64_t place = 1; word.length >= 3 && rest.length; place++) {
        const rt_text name = rt_take_word(&rest);
        if (word.length <= name.length && !strncasecmp(word.at, name.at, word.length))
            return place;
    }
    return 0;
}

static void take_name(parts *p, rt_text *rest)
{
    const char *begin = rest->at;
    while (rt_take_letters(rest).length ||
           (rest->length && *rest->at & 0x80 && !rt_starts_with(*rest, "\u00A0") &&
            (rest->at++, rest->length--)))
        continue;
    const rt_text word = rt_text_between(begin, rest->at);
    const int64_t month = find_name(word, "january february march april may june july august "
                                          "september october november december");
    const bool is_quarter =
        rt_text_is(word, "q") && rest->length && *rest->at >= '1' && *rest->at <= '4';
    if ((month || is_quarter) && !p->month) {
        p->month = month ? month : 3 * take_field(rest).value - 2;
        p->separator = is_quarter || p->count || !rest->length ? p->separator : *rest->at;
        return;
    }
    bool is_filler = find_name(word, "monday tuesday wednesday thursday friday saturday sunday");
    for (rt_text list = rt_text_of("t st nd rd th of at"); list.length && p->count && !is_filler;) {
        const rt_text filler = rt_take_word(&list);
        is_filler = filler.length == word.length && !strncasecmp(filler.at, word.at, word.length);
    }
    p->unknown_words += !is_filler;
}

/* ISO 8601 without its separators: 20240131T184000Z. */
static bool take_basic(parts *p, rt_text rest)
{
    const field date = take_field(&rest),
                clock = rt_take_prefix(&rest, "T") ? take_field(&rest) : (field){0};
    const int64_t hours = clock.value / 10000, minutes = clock.value / 100 % 100,
                  seconds = clock.value % 100;
    const int64_t east = clock.digits ? take_zone(&rest) : 0;
    if (date.digits != 8 || clock.digits != 6 || hours > 23 || minutes > 59 || seconds > 60 ||
        rest.length)
        return false;
    *p =
        (parts){{{date.value / 10000, 4}, {date.value / 100 % 100, 2}, {date.value % 100, 2}},
                3,
                'T',
                true,
                .clock = {hours * HOUR + minutes * MINUTE + seconds - east, .traits = RT_IS_CLOCK}};
    return true;
}

/* Or '?' if there is none. A space may follow a point, as in 21. 2. 2021. */
static char separator_before_digit(rt_text text)
{
    rt_text rest = text;
    if (!rt_take_prefix(&rest, ". ") && !rt_take_prefix(&rest, ".\u00A0") && rest.length)
        rest.at++, rest.length--;
    return rest.length && rt_is_digit(*rest.at) ? *text.at : '?';
}

static bool take_parts(parts *p, rt_text rest)
{
    if (take_basic(p, rest))
        return true;
    while (rest.length && p->unknown_words < 2) {
        if (rt_take_prefix(&rest, "\u00A0"))
            continue;
        rt_text ahead = rest;
        const field number = take_field(&ahead);
        if (strchr(" ,-/.", *rest.at) || (*rest.at == ':' && p->count == 2)) { /* SAS has that */
            rest.at++, rest.length--;
        } else if (rt_is_letter(*rest.at) || *rest.at & 0x80) {
            take_name(p, &rest);
        } else if (rt_starts_with(ahead, ":") && number.digits <= 2) {
            if (p->clock.traits || !(p->clock = take_clock(&rest)).traits || p->clock.seconds > DAY)
                return false;
            p->clock.seconds -= take_zone(&rest);
        } else if (number.digits && p->count < 3) {
            const char next = separator_before_digit(ahead);
            p->separator = p->count || p->month ? p->separator : next;
            p->is_regular =
                p->count < 2 ? next == p->separator && strchr("-/.", next) : p->is_regular;
            p->fields[p->count++] = number;
            rest = ahead;
        } else {
            return false;
        }
    }
    return !rest.length;
}

/* Since 1970. The year is taken to start in March, so that a leap day is its last. */
static int64_t days_to(int64_t year, int64_t month)
{
    const int64_t y = year - (month < 3), months = (month + 9) % 12;
    return 365 * y + y / 4 - y / 100 + y / 400 + (153 * months + 2) / 5 - 719468;
}

/* NaN if there is no such day. As in RFC 5280, two digits are a year from 1950 to 2049. */
static double value_on(field year, field month, field day, const parts *p)
{
    const int64_t y = year.value + (year.digits == 4  ? 0
                                    : year.value < 50 ? 2000
                                                      : 1900),
                  m = month.value;
    if ((year.digits != 2 && year.digits != 4) || month.digits > 2 || day.digits > 2 || y < 1 ||
        m < 1 || m > 12 || day.value < 1 ||
        day.value > days_to(y + m / 12, m % 12 + 1) - days_to(y, m))
        return NAN;
    return value_of((days_to(y, m) + day.value - 1) * DAY + p->clock.seconds, p->clock.fraction);
}

/* Three numbers, of which the first is no year of four digits. */
static rt_cell read_in_any_order(const parts *p, rt_reading order)
{
    const field *f = p->fields;
    const double values[] = {value_on(f[2], f[1], f[0], p), value_on(f[2], f[0], f[1], p),
                             value_on(f[0], f[1], f[2], p)};
    const bool is_version = p->separator == '.' && f[0].digits + f[1].digits + f[2].digits < 6;
    rt_cell cell = {RT_IS_DATE, .value = NAN};
    for (size_t i = 0; i < RT_COUNT_OF(values); i++) {
        if (isnan(values[i]))
            cell.traits |= (rt_traits)RT_NOT_DMY << i;
        else if (!isnan(cell.value) && cell.value != values[i])
            cell.traits |= RT_ORDER_MATTERS;
        if (!isnan(values[i]) && (isnan(cell.value) || order == RT_DMY + i))
            cell.value = values[i];
    }
    const bool is_likelier_day = f[2].value == 1 || (f[2].value >= 28 && f[2].value <= 31);
    cell.traits |= p->separator == '-' || is_likelier_day ? RT_MAY_BE_YMD : 0;
    cell.traits |= f[2].digits == 2 ? RT_HAS_SHORT_YEAR : 0;
    return is_version ? (rt_cell){.value = NAN} : cell;
}

static bool is_likely_year(field f)
{
    return f.digits == 4 && f.value >= 1500 && f.value < 3000;
}

/* A month or a quarter stands for its first day. */
static rt_cell read_date(const parts *p, rt_reading order)
{
    const field *f = p->fields, first = {1, 1}, named = {p->month, 1};
    const bool year_leads = f[0].digits == 4;
    const bool has_long_year = year_leads || f[1].digits == 4;
    rt_cell cell = {RT_IS_DATE | (has_long_year ? 0 : RT_HAS_SHORT_YEAR), .value = NAN};
    if (p->month && p->count == 2) {
        const bool day_is_last = has_long_year ? year_leads : order == RT_YMD || f[0].value > 31;
        cell.traits |= !has_long_year && f[0].value > 31 ? RT_NOT_DMY | RT_NOT_MDY : 0;
        cell.value = value_on(f[!day_is_last], named, f[day_is_last], p);
    } else if (p->month && p->count == 1 && !p->clock.traits) {
        if (is_likely_year(f[0]) || p->separator == '-') /* as Excel's Oct-23 */
            cell.value = value_on(f[0], named, first, p);
    } else if (!p->month && p->count == 3 && p->is_regular) {
        if (!year_leads)
            return read_in_any_order(p, order);
        cell.value = value_on(f[0], f[1], f[2], p);
        cell.traits |= p->separator == '-' ? RT_IS_ISO : 0;
    } else if (!p->month && p->count == 2 && !p->clock.traits && strchr("-/", p->separator)) {
        if (is_likely_year(f[!year_leads]) && (!year_leads || f[1].digits == 2))
            cell.value = value_on(f[!year_leads], f[year_leads], first, p);
    }
    return cell;
}

rt_cell rt_read_time(rt_text text, rt_reading order)
{
    rt_cell cell = read_duration(text);
    parts p = {.separator = '?'};
    if (cell.traits || (!rt_is_digit(*text.at) && !rt_is_letter(*text.at)) || !take_parts(&p, text))
        return cell;
    const bool has_odd_month = p.unknown_words && !p.month && p.count == 2 &&
                               p.fields[0].digits <= 2 && p.fields[0].value <= 31 &&
                               is_likely_year(p.fields[1]) && rt_is_digit(*text.at);
    cell = read_date(&p, order);
    if (has_odd_month || (p.unknown_words && p.clock.traits && !isnan(cell.value)))
        return (rt_cell){RT_IS_ODD_DATE, .value = NAN};
    return p.unknown_words || isnan(cell.value) ? (rt_cell){.value = NAN} : cell;
}

rt_phrase rt_spell_time(double seconds)
{
    struct tm t;
    const double whole = floor(seconds);
    if (!(fabs(seconds) < 1e15) || !gmtime_r(&(time_t){(time_t)whole}, &t))
        return rt_phrase_of("%s", rt_spell_number(seconds).text);
    const rt_phrase date =
        rt_phrase_of("%04d-%02d-%02d", t.tm_year + 1900, t.tm_mon + 1, t.tm_mday);
    const bool is_clock = seconds >= 0 && seconds < DAY;
    if (!is_clock && fmod(seconds, DAY) == 0)
        return date;
    rt_phrase fraction = {"0"};
    for (int places = 1;
         places < 18 && value_of((int64_t)whole, rt_text_of(fraction.text + 2)) != seconds;
         places++)
        fraction = rt_phrase_of("%.*f", places, seconds - whole);
    return rt_phrase_of("%s%s%02d:%02d:%02d%s", is_clock ? "" : date.text, is_clock ? "" : " ",
                        t.tm_hour, t.tm_min, t.tm_sec, fraction.text + 1);
}
