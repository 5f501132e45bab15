#include "table/columns/groups.h"

#include "runtime/context.h"
#include "runtime/host_state.h"
#include "runtime/messages/error.h"
#include "table/columns/levels.h"
#include "table/text/number.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define NO_GROUP SIZE_MAX

/* A level of a column of text, or a cell of a column of numbers. */
typedef struct key {
    const char *name; /* NULL for a cell */
    double value;
    size_t source; /* the level's code, or the cell's row */
} key;

typedef struct numeral {
    char text[DBL_MAX_10_EXP + 2];
} numeral;

/* Those of the whole number that a key stands for, given its finite value of 2^53 or more. */
static numeral digits_of(const char *name, double value)
{
    numeral d;
    const char *own = name + strspn(name, "+-0");
    if (rt_is_rounded_integer(name, value))
        snprintf(d.text, sizeof d.text, "%.*s", (int)strcspn(own, "."), own);
    else
        snprintf(d.text, sizeof d.text, "%.0f", fabs(value));
    return d;
}

/* Orders two numbers that round to the same double. */
static int by_digits(const key *a, const key *b)
{
    if (!a->name || fabs(a->value) < RT_EXACT_INTEGERS || isinf(a->value))
        return 0;
    const numeral x = digits_of(a->name, a->value), y = digits_of(b->name, b->value);
    const size_t x_length = strlen(x.text), y_length = strlen(y.text);
    const int order =
        x_length != y_length ? (x_length < y_length ? -1 : 1) : strcmp(x.text, y.text);
    return a->value < 0 ? -order : order;
}

static int by_number(const key *a, const key *b)
{
    return a->value != b->value ? (a->value < b->value ? -1 : 1) : by_digits(a, b);
}

static int by_number_then_spelling(const void *a_, const void *b_)
{
    const key *a = a_, *b = b_;
    const int order = by_number(a, b);
    if (order || !a->name)
        return order;
    const size_t a_length = strlen(a->name), b_length = strlen(b->name);
    return a_length != b_length ? (a_length < b_length ? -1 : 1) : strcmp(a->name, b->name);
}

static int by_bytes(const void *a, const void *b)
{
    return strcmp(((const key *)a)->name, ((const key *)b)->name);
}

/* True for inf, but not for 1e999. */
static bool is_in_range(double value, const char *spelling)
{
    return isfinite(value) || strpbrk(spelling, "iI");
}

static bool is_numeric_key(double *value, const char *name)
{
    return rt_parse_number(value, name, strlen(name), '.') &&
           (isnan(*value) || is_in_range(*value, name));
}

/* Lists the keys that occur, and marks their sources. Returns true if all are numbers. */
static bool collect(key *keys, size_t *count, size_t *group_of, const rt_column *column,
                    size_t rows)
{
    bool numbers = !column->verbatim;
    for (size_t row = 0; row < rows; row++) {
        const double cell = rt_cell_at(column, row);
        if (isnan(cell))
            continue;
        key k = {NULL, cell + 0.0, column->levels ? (size_t)cell : row};
        if (group_of[k.source] != NO_GROUP)
            continue;
        if (column->levels) {
            k.name = column->levels[k.source];
            const bool is_number = is_numeric_key(&k.value, k.name);
            if (is_number && isnan(k.value))
                continue;
            numbers &= is_number;
        }
        group_of[k.source] = 0;
        keys[(*count)++] = k;
    }
    return numbers;
}

rt_status rt_groups_find(rt_groups *groups, rt_arena *arena, const rt_context *context,
                         const rt_table *table, const rt_column *column)
{
    RT_STANDARD_STATE();
    RT_SCOPED rt_arena scratch = {0};
    const size_t sources = column->levels ? column->level_count : table->rows;
    key *keys = RT_NEW(&scratch, key, sources);
    size_t *group_of = RT_NEW(&scratch, size_t, sources), count = 0;
    *groups = (rt_groups){.names = column->levels ? RT_NEW(arena, const char *, sources + 1) : NULL,
                          .values = column->levels ? NULL : RT_NEW(arena, double, sources + 1),
                          .of_row = RT_NEW(arena, size_t, table->rows)};
    RT_TRY(rt_arena_status(&scratch));
    RT_TRY(rt_arena_status(arena));
    for (size_t i = 0; i < sources; i++)
        group_of[i] = NO_GROUP;

    const bool numbers = collect(keys, &count, group_of, column, table->rows);
    qsort(keys, count, sizeof *keys, numbers ? by_number_then_spelling : by_bytes);
    const key *respelled = NULL;
    for (const key *k = keys; k < keys + count; k++) {
        const bool is_new = k == keys || !numbers || by_number(k - 1, k) != 0;
        if (is_new && groups->names)
            groups->names[groups->count++] = k->name;
        else if (is_new)
            groups->values[groups->count++] = k->value;
        else if (k->name && !respelled)
            respelled = k;
        group_of[k->source] = groups->count - 1;
    }
    if (respelled)
        rt_say(context, RT_WARNING, "the keys %s and %s are one number, and so one group",
               rt_quote(respelled[-1].name).text, rt_quote(respelled->name).text);

    size_t keyless = 0;
    for (size_t row = 0; row < table->rows; row++) {
        const double cell = rt_cell_at(column, row);
        const size_t group = isnan(cell) ? NO_GROUP : group_of[column->levels ? (size_t)cell : row];
        groups->of_row[row] = group == NO_GROUP ? groups->count : group;
        keyless += group == NO_GROUP;
    }
    if (groups->values)
        groups->values[groups->count] = NAN;
    groups->count += keyless > 0;
    if (keyless)
        rt_say(context, RT_NOTE, "an empty name stands for the %zu row%s with no key", keyless,
               rt_plural(keyless));
    return RT_OK;
}

/* ---- Keys that need no other row ---- */

static XXH128_hash_t hash_of(const char *tag, const void *bytes, size_t length)
{
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_128bits_reset(&state);
    XXH3_128bits_update(&state, tag, strlen(tag));
    XXH3_128bits_update(&state, bytes, length);
    return XXH3_128bits_digest(&state);
}

static XXH128_hash_t hash_of_number(double value)
{
    value += 0.0;
    return hash_of("n", &value, sizeof value);
}

static XXH128_hash_t hash_of_id(const char *id, bool verbatim)
{
    double value = 0;
    const bool is_number = !verbatim && rt_parse_number(&value, id, strlen(id), '.');
    if (!is_number || !rt_is_rounded_integer(id, value))
        return is_number && is_in_range(value, id) ? hash_of_number(value)
                                                   : hash_of("t", id, strlen(id));
    const char *digits = id + strspn(id, "+-0");
    return hash_of(value < 0 ? "t-" : "t", digits, strcspn(digits, "."));
}

rt_status rt_group_keys(uint64_t (*keys)[2], const rt_table *table)
{
    const rt_column *group = &table->group;
    XXH128_hash_t hash = {0};
    double previous = NAN;
    for (size_t row = 0; row < table->rows; row++) {
        const double cell = rt_cell_at(group, row);
        if (isnan(cell))
            return RT_FAIL(RT_ERROR_DATA, "%s: the group is missing; fill it in, or remove the row",
                           rt_name_cell(table, group, row).text);
        if (cell != previous)
            hash = group->levels ? hash_of_id(group->levels[(size_t)cell], group->verbatim)
                                 : hash_of_number(cell);
        previous = cell;
        keys[row][0] = hash.low64;
        keys[row][1] = hash.high64;
    }
    return RT_OK;
}
