/* Recognising an earlier output.
 *
 * Neither command's CSV has room for a mark, so its names and the spelling of its numbers decide.
 */
#include "support/outputs.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct cell {
    const char *text;
    size_t line, column; /* from 0 */
} cell;

/* What the whole cells at the top of a file show. */
typedef struct survey {
    bool (*accepts)(struct survey *s, cell c);
    size_t numbers, long_numbers; /* for `accepts` to count */
    bool has_label;
} survey;

/* Copies the cell at `at` into `text`, without any quote. Returns the comma or LF after it, or else
 * `end`. */
static const char *read_cell(char *text, const char *at, const char *end)
{
    for (bool quoted = false; at < end && (quoted || (*at != ',' && *at != '\n')); at++)
        if (*at == '"')
            quoted = !quoted;
        else
            *text++ = *at;
    *text = '\0';
    return at;
}

static bool accepts_every_cell(survey *s, const char *top, size_t bytes)
{
    char *text = malloc(bytes + 1);
    cell c = {.text = text};
    bool accepted = text && !memchr(top, '\r', bytes);
    for (const char *at = top, *end = top + bytes;
         accepted && (at = read_cell(text, at, end)) < end; at++) {
        accepted = s->accepts(s, c);
        c.line += *at == '\n';
        c.column = *at == '\n' ? 0 : c.column + 1;
    }
    free(text);
    return accepted && (c.line || c.column);
}

static bool has_every_digit(const char *text)
{
    char ours[32];
    snprintf(ours, sizeof ours, EVERY_DIGIT, strtod(text, NULL));
    return !strcmp(ours, text);
}

static bool matches_any(const char *name, const char *const *patterns)
{
    while (*patterns && fnmatch(*patterns, name, 0) != 0)
        patterns++;
    return *patterns != NULL;
}

/* ---- predict ---- */

static bool suits_predictions(survey *s, cell c)
{
    (void)s;
    static const char *const names[] = {"prediction", "p_*",    "margin_*",    "shap_*",
                                        "bias",       "bias_*", "tree_[0-9]*", NULL};
    return c.line ? has_every_digit(c.text) : matches_any(c.text, names);
}

static bool holds_predictions(const char *top, size_t bytes)
{
    return accepts_every_cell(&(survey){.accepts = suits_predictions}, top, bytes);
}

const rt_output_kind predict_output = {"an earlier output of predict",
                                       .recognises = holds_predictions};

/* ---- generate ---- */

/* Most terms use all of their bits. */
static bool suits_terms(survey *s, cell c)
{
    enum { LONG_TERM = 15 };
    s->numbers++;
    s->long_numbers += strlen(c.text) >= LONG_TERM;
    return c.column == 0 && has_every_digit(c.text);
}

/* The column x0 is always a standard normal, rounded to six decimals. */
static bool suits_table(survey *s, cell c)
{
    if (c.line == 0) {
        char feature[32];
        snprintf(feature, sizeof feature, "x%zu", c.column);
        s->has_label = !strcmp(c.text, "y");
        return !strcmp(c.text, feature) ||
               (c.column && matches_any(c.text, (const char *[]){"weight", "group", "y", NULL}));
    }
    if (c.column)
        return s->has_label;
    const double x = strtod(c.text, NULL), millionths = rint(x * 1e6);
    s->numbers++;
    s->long_numbers += fmod(millionths, 100) != 0;
    return fabs(x) < 10 && x == millionths / 1e6 && !strcmp(c.text, rt_spell_number(x).text);
}

static bool is_generated(const char *top, size_t bytes)
{
    enum { NPY_DICT_AT = 10 };
    if (top[0] == '\x93')
        return bytes > NPY_DICT_AT &&
               !strncmp(top + NPY_DICT_AT, OWN_NPY_DICT, strlen(OWN_NPY_DICT));
    survey s = {.accepts = top[0] == 'x' ? suits_table : suits_terms};
    return accepts_every_cell(&s, top, bytes) && 2 * s.long_numbers >= s.numbers;
}

const rt_output_kind generate_output = {"an earlier output of generate",
                                        .recognises = is_generated};
