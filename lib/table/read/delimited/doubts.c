/* Warnings and errors about levels that were read, but may not be what their author meant. */
#include "table/read/delimited/delimited.h"

#include "runtime/texts.h"
#include "table/groups.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

/* The first of this rank's rows that has the level, or else their number. */
static size_t row_of_level(const rt_table *table, size_t slot, size_t level)
{
    const double *codes = rt_slot(table, slot)->cells;
    size_t row = 0;
    while (row < table->rows && codes[row] != (double)level)
        row++;
    return row;
}

/* True if this rank has a cell of the level, and may still remark on it. It is then cited, as in
 * `a.csv, line 7, column "sex": "Male"`. */
static bool cite_level(rt_phrase *cell, const rt_rows *rows, size_t slot, size_t level)
{
    const rt_table *table = rows->reader->table;
    const size_t row = row_of_level(table, slot, level);
    if (row == table->rows || !rt_may_remark(rows->reader))
        return false;
    *cell = rt_rows_cite(rows, row, slot);
    return true;
}

static int by_look_then_place(const void *a_, const void *b_)
{
    const char *const *a = *(const char *const *const *)a_, *const *b =
                                                                *(const char *const *const *)b_;
    const int order = rt_compare_loosely(rt_text_of(*a), rt_text_of(*b));
    return order ? order : (a > b) - (a < b);
}

static rt_status warn_of_lookalikes(const rt_rows *rows, size_t slot)
{
    const rt_column *column = rt_slot(rows->reader->table, slot);
    RT_SCOPED rt_arena scratch = {0};
    const char *const **sorted = RT_NEW(&scratch, const char *const *, column->level_count);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t i = 0; i < column->level_count; i++)
        sorted[i] = &column->levels[i];
    qsort(sorted, column->level_count, sizeof *sorted, by_look_then_place);
    for (size_t i = 1; i < column->level_count; i++) {
        if (rt_compare_loosely(rt_text_of(*sorted[i - 1]), rt_text_of(*sorted[i])) != 0)
            continue;
        rt_phrase cell;
        if (cite_level(&cell, rows, slot, (size_t)(sorted[i - 1] - column->levels)))
            rt_say(rows->reader->context, RT_WARNING,
                   "%s differs from %s only in letter case, spacing or a full stop, but is another "
                   "category; spell them alike if they are one",
                   cell.text, rt_quote(*sorted[i]).text);
        break;
    }
    return RT_OK;
}

/* For a level that is one number with another spelling. A rank that has no cell of it is silent. */
static rt_status doubt_merging(const rt_rows *rows, size_t slot, size_t level, const char *other,
                               const char *noun)
{
    const size_t row = row_of_level(rows->reader->table, slot, level);
    if (row == rows->reader->table->rows)
        return RT_OK;
    return rt_doubt(rows->reader,
                    "%s is the same number as %s, and so the same %s; spell them alike, or put a "
                    "letter before each to keep them apart",
                    rt_rows_cite(rows, row, slot).text, rt_quote(other).text, noun);
}

/* 1 and 1.0 are surely one category, but 3.1 and 3.10 may be two versions. */
static rt_status check_merged_fractions(const rt_rows *rows, size_t slot, const rt_levels *merged)
{
    const rt_column *column = rt_slot(rows->reader->table, slot);
    RT_SCOPED rt_arena scratch = {0};
    const char **spellings = RT_NEW(&scratch, const char *, merged->count);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t level = 0; level < column->level_count; level++) {
        const size_t code = (size_t)rt_levels_code(merged, column->levels[level]);
        if (spellings[code] && merged->values[code] != floor(merged->values[code]))
            return doubt_merging(rows, slot, level, spellings[code], "category");
        spellings[code] = column->levels[level];
    }
    return RT_OK;
}

typedef struct numeric_id {
    double value;
    const char *text;
} numeric_id;

static int by_value_then_text(const void *a_, const void *b_)
{
    const numeric_id *a = a_, *b = b_;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return strcmp(a->text, b->text);
}

/* Lists in order the ids of all ranks that are fractions or, among words, have an exponent. */
static rt_status gather_odd_ids(numeric_id **ids, size_t *count, rt_arena *arena,
                                const rt_context *context, const rt_column *column, bool has_words)
{
    rt_texts odd = {0};
    for (size_t level = 0; level < column->level_count; level++) {
        const char *text = column->levels[level];
        double value;
        if (rt_id_is_number(&value, text) &&
            (value != floor(value) || (has_words && strpbrk(text, "eE"))))
            RT_TRY(rt_texts_add(&odd, arena, text));
    }
    RT_TRY(rt_texts_unite(&odd, arena, context, SIZE_MAX));
    *ids = RT_NEW(arena, numeric_id, odd.count);
    RT_TRY(rt_arena_status(arena));
    for (*count = 0; *count < odd.count; ++*count) {
        (*ids)[*count].text = odd.at[*count];
        rt_id_is_number(&(*ids)[*count].value, odd.at[*count]);
    }
    qsort(*ids, *count, sizeof **ids, by_value_then_text);
    return RT_OK;
}

/* The first of the ordered ids that has the value of `id` in another spelling, or NULL. */
static const char *find_twin(const numeric_id *ids, size_t count, numeric_id id)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (ids[middle].value < id.value)
            low = middle + 1;
        else
            high = middle;
    }
    low += low < count && !strcmp(ids[low].text, id.text);
    return low < count && ids[low].value == id.value ? ids[low].text : NULL;
}

/* Ids that are numbers merge even among words, where 0e12 and 0e34 may be two hashes. The keys of a
 * sum merge only if all are numbers. */
static rt_status check_merged_ids(const rt_rows *rows, size_t slot)
{
    const rt_reader *reader = rows->reader;
    const rt_column *column = rt_slot(reader->table, slot);
    bool has_words = !rt_keys_are_numbers(column);
    RT_TRY(rt_any(reader->context, &has_words));
    if (has_words && reader->options.terms)
        return RT_OK;
    RT_SCOPED rt_arena scratch = {0};
    numeric_id *odd = NULL;
    size_t count = 0;
    RT_TRY(gather_odd_ids(&odd, &count, &scratch, reader->context, column, has_words));
    for (size_t level = count ? column->level_count : 0; level-- > 0;) {
        numeric_id id = {.text = column->levels[level]};
        const char *twin = rt_id_is_number(&id.value, id.text) ? find_twin(odd, count, id) : NULL;
        if (twin)
            return doubt_merging(rows, slot, level, twin, "group");
    }
    return RT_OK;
}

static bool take_month_name(rt_text *rest)
{
    for (const char *month = "JanFebMarAprMayJunJulAugSepOctNovDec"; *month; month += 3) {
        if (strncasecmp(rest->at, month, 3) != 0)
            continue;
        *rest = rt_text_of(rest->at + strcspn(rest->at, " -/."));
        return true;
    }
    return false;
}

/* Such as 2024-01-31, 1/31/24, 31.01.2024 and Jan 31, 2024, with or without a time. */
static bool is_date(const char *level)
{
    rt_text rest = rt_text_of(level);
    for (int field = 0; field < 2; field++) {
        if (!rt_take_digits(&rest).length && !take_month_name(&rest))
            return false;
        rest = rt_text_of(rest.at + strspn(rest.at, " -/.,"));
    }
    return rt_take_digits(&rest).length > 1 && (!rest.length || strchr(" T", rest.at[0]));
}

static rt_status review_levels(const rt_rows *rows, size_t slot, const rt_census *census)
{
    rt_reader *reader = rows->reader;
    const rt_table *table = reader->table;
    const rt_column *column = rt_slot(table, slot);
    const bool is_feature = slot < table->feature_count;
    if (!census->count[RT_FORM_WORDS]) {
        RT_SCOPED rt_arena scratch = {0};
        rt_levels *merged = NULL;
        RT_TRY(rt_levels_create(&merged, &scratch, column->levels, column->level_count));
        if (merged->values)
            return check_merged_fractions(rows, slot, merged);
    }
    if (is_feature && is_date(column->levels[0])) {
        rt_phrase cell;
        if (cite_level(&cell, rows, slot, 0))
            rt_say(reader->context, RT_WARNING,
                   "%s looks like a date, but the column is read as categories, which have no "
                   "order; write dates as numbers, or leave it out with {ignore}",
                   cell.text);
    } else if (column->level_count <= RT_MAX_LEVELS) {
        return warn_of_lookalikes(rows, slot);
    }
    return RT_OK;
}

/* A model only counts the levels that it does not name, so that many texts may not be new. */
static void warn_of_unseen_levels(const rt_rows *rows, size_t slot, const rt_levels *known)
{
    const rt_column *column = rt_slot(rows->reader->table, slot);
    size_t unseen = 0, example = 0;
    for (size_t level = 0; level < column->level_count; level++)
        if (isnan(rt_levels_code(known, column->levels[level])) && !unseen++)
            example = level;
    rt_phrase cell;
    if (unseen <= known->unnamed || !known->count || !cite_level(&cell, rows, slot, example))
        return;
    rt_listing theirs = {0};
    for (size_t level = 0; level < known->count; level++)
        rt_listing_add(&theirs, rt_quote(known->names[level]).text);
    if (known->unnamed)
        rt_say(rows->reader->context, RT_WARNING,
               "%s is one of %zu texts that the model does not name, and so missing values. At "
               "least %zu of them never occurred in training; the model names %s",
               cell.text, unseen, unseen - known->unnamed, rt_listing_phrase(&theirs).text);
    else
        rt_say(rows->reader->context, RT_WARNING,
               "%s is new to the model, and so a missing value (%zu such text%s in the column); "
               "the model's categories are %s",
               cell.text, unseen, rt_plural(unseen), rt_listing_phrase(&theirs).text);
}

rt_status rt_warn_of_doubts(const rt_rows *rows, const rt_census *census)
{
    const rt_table *table = rows->reader->table;
    const rt_schema *schema = rows->reader->options.schema;
    for (size_t slot = 0; slot < rt_slot_count(table); slot++) {
        rt_begin_topic(rows->reader);
        const bool is_group = rt_role_of_slot(table, slot) == RT_GROUP;
        if (rt_slot(table, slot)->levels && (is_group || rows->reader->options.terms))
            RT_TRY(check_merged_ids(rows, slot));
        if (!rt_slot(table, slot)->level_count || is_group)
            continue;
        if (rows->reader->options.terms)
            RT_TRY(warn_of_lookalikes(rows, slot));
        else if (!schema)
            RT_TRY(review_levels(rows, slot, &census[slot]));
        else if (slot < table->feature_count &&
                 !(rows->reader->options.resuming && schema->learns_levels))
            warn_of_unseen_levels(rows, slot, schema->features[slot].levels);
    }
    rt_end_topic(rows->reader);
    return RT_OK;
}
