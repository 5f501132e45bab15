/* What one cell of text spells: a number, a boolean, a time or words.
 *
 * A cell cannot always tell alone. 1,234 has two values, and so has 03/04/2024. So each cell has
 * traits, and those of a whole column choose the reading that gives its values. */
#ifndef RT_TABLE_TEXT_CELL_H
#define RT_TABLE_TEXT_CELL_H

#include "table/text/text.h"

typedef uint32_t rt_traits;
enum {
    /* A cell is exactly one of these. */
    RT_IS_INTEGER = 1 << 0,
    RT_IS_REAL = 1 << 1,      /* 1.5, 1e-3, inf */
    RT_IS_DISPLAYED = 1 << 2, /* 1,234.5, $5, 12%, (3.5) */
    RT_IS_QUANTITY = 1 << 3,  /* 12 kg */
    RT_IS_BOOLEAN = 1 << 4,
    RT_IS_DATE = 1 << 5,     /* with or without a time of day */
    RT_IS_CLOCK = 1 << 6,    /* a time of day, or a duration */
    RT_IS_ODD_DATE = 1 << 7, /* with a month or a zone of an unknown name */
    RT_IS_WORD = 1 << 8,
    RT_IS_MISSING = 1 << 9,
    RT_MAY_BE_MISSING = 1 << 10, /* as NA is among numbers, though it may name a category */

    RT_IS_LONG = 1 << 11, /* an integer of 2^53 or more */
    RT_OVERFLOWS = 1 << 12,
    RT_HAS_POINT = 1 << 13, /* its decimal mark can only be that */
    RT_HAS_COMMA = 1 << 14,
    RT_POINT_MAY_GROUP = 1 << 15, /* 1.234 */
    RT_COMMA_MAY_GROUP = 1 << 16,
    RT_HAS_UNIT = 1 << 17, /* also a word such as 5kg or 1st */
    RT_IS_PRICE = 1 << 18,
    RT_IS_IN_DOLLARS = 1 << 19, /* or in pounds, after the sign, as in English */

    RT_NOT_DMY = 1 << 20,
    RT_NOT_MDY = 1 << 21,
    RT_NOT_YMD = 1 << 22,
    RT_ORDER_MATTERS = 1 << 23,
    RT_MAY_BE_YMD = 1 << 24,     /* 24-01-31, which is as likely so as not */
    RT_HAS_SECONDS = 1 << 25,    /* 1:02:03 */
    RT_MAY_BE_MINUTES = 1 << 26, /* 59:30, which is no time of day */
    RT_IS_ISO = 1 << 27,         /* 2024-01-31, 06:40:00, or both */
    RT_HAS_SHORT_YEAR = 1 << 28,

    /* The binding sets these. */
    RT_IS_PADDED = 1 << 29,
    RT_IS_SUSPECT = 1 << 30, /* to whichever check is being made */
    RT_TRAIT_COUNT = 31,

    RT_NUMERALS = RT_IS_INTEGER | RT_IS_REAL,
    RT_FIGURES = RT_NUMERALS | RT_IS_DISPLAYED,
    RT_FILLED = RT_IS_MISSING - 1,
    RT_BLANKS = RT_IS_MISSING | RT_MAY_BE_MISSING,
    RT_POINTS = RT_HAS_POINT | RT_POINT_MAY_GROUP,
    RT_COMMAS = RT_HAS_COMMA | RT_COMMA_MAY_GROUP
};

/* As written, a lone mark is decimal, and a date is in the first of these orders that fits it. */
typedef enum rt_reading { RT_AS_WRITTEN, RT_POINT, RT_COMMA, RT_DMY, RT_MDY, RT_YMD } rt_reading;

/* As options and models spell them, and then NULL. */
extern const char *const rt_reading_names[];

/* RT_AS_WRITTEN for any other name, or none. */
rt_reading rt_reading_named(const char *name);

typedef struct rt_cell {
    rt_traits traits; /* the same under any reading */
    double value;     /* or NaN */
    double remainder; /* of a long integer (rt_column), or NaN if no double holds that */
    rt_text unit;
} rt_cell;

/* The text is trimmed, and not empty. Of the spellings of a missing cell, this knows only NaN. */
rt_cell rt_read_cell(rt_text text, rt_reading reading);

/* The same if the text is a plain number, of RT_NUMERALS, as written. Or else it has no traits. */
rt_cell rt_read_numeral(rt_text text);

/* The same for a date or a clock (time.c). */
rt_cell rt_read_time(rt_text text, rt_reading order);

/* ticks / 10^places, correctly rounded. `places` is at most 18. */
double rt_seconds_of(int64_t ticks, size_t places);

/* Such as 2024-01-31, 2024-01-31 06:40:00.5, or within the first day 06:40:00. */
rt_phrase rt_spell_time(double seconds);

#endif
