/* What one cell of text holds. */
#ifndef RT_TABLE_READ_CELL_H
#define RT_TABLE_READ_CELL_H

#include "table/read/text.h"

/* The spellings of a missing cell. Those that are numbers match by value. */
typedef struct rt_missing {
    rt_text *words;
    double *values;
    size_t word_count, value_count;
    bool in_terms;     /* of a sum, which may be hexadecimal */
    bool nan_is_value; /* as it is in terms, unless it is listed */
    double mark; /* the value of a missing cell: RT_MISSING_TERM in terms, else the usual NaN */
} rt_missing;

/* Borrows `list`; NULL gives the usual spellings. */
RT_CHECKED rt_status rt_missing_create(rt_missing *missing, rt_arena *arena, const char *list,
                                       bool in_terms);

/* True if the two match the same cells. */
bool rt_missing_equal(const rt_missing *a, const rt_missing *b);

/* A NaN that no text spells, and that survives as a float. */
#define RT_MISSING_TERM __builtin_nan("0x4000000000000")

static inline bool rt_is_missing_term(double value)
{
    const double mark = RT_MISSING_TERM;
    uint64_t bits, mark_bits;
    memcpy(&bits, &value, sizeof bits);
    memcpy(&mark_bits, &mark, sizeof mark_bits);
    return bits == mark_bits;
}

static inline bool rt_is_missing_value(const rt_missing *missing, double value)
{
    for (size_t i = 0; i < missing->value_count; i++)
        if (value == missing->values[i])
            return true;
    return false;
}

/* A cell cannot tell alone whether its column holds numbers, or which decimal mark the table uses.
 * So each is given a form, and the columns are judged from the counts of all the forms. */
typedef enum rt_form {
    RT_FORM_MISSING,
    RT_FORM_UNMARKED,           /* 12, 1e-3, inf */
    RT_FORM_POINT,              /* 1.5, 0.125 */
    RT_FORM_POINT_OR_THOUSANDS, /* 1.234 */
    RT_FORM_COMMA,              /* 1,5 */
    RT_FORM_COMMA_OR_THOUSANDS, /* 1,234 */
    RT_FORM_OVERFLOW,           /* 1e999 */
    RT_FORM_FORMATTED,          /* $5, 12%, (3.5), 1,234.5 */
    RT_FORM_QUANTITY,           /* 12 kg, but also 1st */
    RT_FORM_WORDS,
    RT_FORM_COUNT
} rt_form;

static inline bool rt_is_number(rt_form form)
{
    return form > RT_FORM_MISSING && form < RT_FORM_FORMATTED;
}

/* The form of a finite number, from its first digit, its decimal mark and its end. */
static inline rt_form rt_form_with_mark(const char *whole, const char *mark, const char *end)
{
    const bool or_thousands = end - mark == 4 && mark > whole && mark - whole <= 3 &&
                              *whole != '0' && rt_is_digit(mark[1]) && rt_is_digit(mark[2]);
    if (*mark == '.')
        return or_thousands ? RT_FORM_POINT_OR_THOUSANDS : RT_FORM_POINT;
    return or_thousands ? RT_FORM_COMMA_OR_THOUSANDS : RT_FORM_COMMA;
}

/* The value takes a point or a comma as the decimal mark, and is NaN unless the form is a
 * number. */
rt_form rt_read_cell(double *value, const rt_missing *missing, rt_text cell);

/* True for text such as 1O.5 or l2, which is more likely a slip than a name, as O2 is not. */
bool rt_looks_like_number(rt_text cell);

#endif
