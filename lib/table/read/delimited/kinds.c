/* Judging from the census which columns hold numbers, and whether their decimal marks are clear. */
#include "table/read/delimited/delimited.h"

#include <stdatomic.h>
#include <stdio.h>

/* Sets of forms. */
enum {
    POINTS = 1 << RT_FORM_POINT | 1 << RT_FORM_POINT_OR_THOUSANDS,
    COMMAS = 1 << RT_FORM_COMMA | 1 << RT_FORM_COMMA_OR_THOUSANDS,
    OVERFLOWS = 1 << RT_FORM_OVERFLOW,
    NUMBERS = 1 << RT_FORM_UNMARKED | POINTS | COMMAS | OVERFLOWS,
    FORMATTED = 1 << RT_FORM_FORMATTED,
    QUANTITIES = 1 << RT_FORM_QUANTITY,
    WORDS = 1 << RT_FORM_WORDS,
    TEXT = FORMATTED | QUANTITIES | WORDS
};

typedef struct column {
    const rt_rows *rows;
    size_t slot;
    const rt_census *census;
} column;

static size_t count_of(column c, unsigned forms)
{
    size_t count = 0;
    for (rt_form form = 0; form < RT_FORM_COUNT; form++)
        if (forms >> form & 1)
            count += (size_t)c.census->count[form];
    return count;
}

static int64_t first_of(column c, unsigned forms)
{
    int64_t first = INT64_MAX;
    for (rt_form form = 0; form < RT_FORM_COUNT; form++)
        if (forms >> form & 1 && c.census->first[form] < first)
            first = c.census->first[form];
    return first;
}

/* All ranks judge alike, but only the one that holds the first of these cells can cite it. */
static bool can_cite(column c, unsigned forms)
{
    return (size_t)(first_of(c, forms) >> 32) == rt_rank(c.rows->reader->context);
}

static size_t first_row_of(column c, unsigned forms)
{
    return (uint32_t)first_of(c, forms);
}

static rt_phrase cite(column c, unsigned forms)
{
    return rt_rows_cite(c.rows, first_row_of(c, forms), c.slot);
}

/* The message goes on from the first of these cells. The other ranks wait to hear it. */
#define REFUSE(c, forms, format, ...)                                                              \
    (can_cite(c, forms) ? RT_FAIL(RT_ERROR_DATA, "%s " format, cite(c, forms).text, __VA_ARGS__)   \
                        : rt_barrier((c).rows->reader->context))

static bool may_warn(column c, unsigned forms)
{
    return can_cite(c, forms) && rt_may_remark(c.rows->reader);
}

/* Under 5% of the cells that are not missing. */
static bool are_rare(column c, unsigned forms)
{
    return 20 * count_of(c, forms) < count_of(c, NUMBERS | TEXT);
}

/* ---- Numbers or text ---- */

static rt_status refuse_formatted(column c, const char *last_remedy)
{
    return REFUSE(c, FORMATTED,
                  "is not a plain number; write it with no thousands separator, currency or "
                  "percent sign, and with a leading \"-\" if it is negative%s",
                  last_remedy);
}

static rt_status refuse_text(column c, const char *reason, const char *last_remedy)
{
    if (first_of(c, FORMATTED) == first_of(c, TEXT))
        return refuse_formatted(c, last_remedy);
    return REFUSE(c, TEXT,
                  "is not a number, %s; %scorrect the cell or remove its line, or list it in "
                  "{missing}%s",
                  reason,
                  rt_rows_opens_file(c.rows, first_row_of(c, TEXT))
                      ? rt_phrase_of("give {header=yes} if the line is a header, or else ").text
                      : "",
                  last_remedy);
}

static rt_status judge_by_cells(bool *is_text, column c)
{
    const rt_phrase remedy = rt_phrase_of(", or read the column as categories with {categorical}");
    rt_reader *reader = c.rows->reader;
    if (are_rare(c, TEXT))
        return refuse_text(c, "unlike nearly all of its column", remedy.text);
    if (are_rare(c, QUANTITIES | WORDS))
        return refuse_formatted(c, remedy.text);

    *is_text = true;
    if (are_rare(c, NUMBERS | FORMATTED) && are_rare(c, WORDS) && may_warn(c, QUANTITIES))
        rt_say(reader->context, RT_WARNING,
               "%s looks like a number with a unit, but the column is read as categories; remove "
               "the units, or confirm with {categorical}",
               cite(c, QUANTITIES).text);
    return RT_OK;
}

static rt_status judge_by_schema(bool *is_text, column c, const rt_field *field, bool is_label)
{
    rt_reader *reader = c.rows->reader;
    const bool has_text = count_of(c, TEXT) > 0;
    if (!field->levels)
        return has_text ? refuse_text(c, "which the model needs here", "") : RT_OK;
    const bool is_open = reader->options.resuming && reader->options.schema->learns_levels &&
                         !rt_had_levels(field->levels);
    *is_text = !field->levels->values || (has_text && (is_label || is_open));
    if (has_text && !*is_text && may_warn(c, TEXT))
        rt_say(reader->context, RT_WARNING,
               "%s is none of the model's categories, which are numbers, and so is a missing value",
               cite(c, TEXT).text);
    return RT_OK;
}

static rt_status judge_kind(bool *is_text, column c)
{
    const rt_table *table = c.rows->reader->table;
    const rt_schema *schema = c.rows->reader->options.schema;
    const rt_column *target = rt_slot(table, c.slot);
    const rt_role role = rt_role_of_slot(table, c.slot);
    const bool is_label = role == RT_LABEL;
    if (c.rows->reader->options.terms) {
        *is_text = c.slot < table->feature_count; /* keys keep their spelling */
        return !*is_text && count_of(c, TEXT) ? refuse_text(c, "as a term must be", "") : RT_OK;
    }
    if (rt_roles[role].only_numbers) {
        char reason[40];
        snprintf(reason, sizeof reason, "as a %s must be", rt_roles[role].noun);
        return count_of(c, TEXT) ? refuse_text(c, reason, "") : RT_OK;
    }
    if (role == RT_GROUP && count_of(c, TEXT) && are_rare(c, TEXT) && may_warn(c, TEXT))
        rt_say(c.rows->reader->context, RT_WARNING,
               "%s is read as a group's id, though nearly all of the others are numbers; if it "
               "stands for none, correct the cell or remove its line",
               cite(c, TEXT).text);
    if (schema && role != RT_GROUP)
        return judge_by_schema(is_text, c, is_label ? &schema->label : &schema->features[c.slot],
                               is_label);
    if (target->categorical) {
        *is_text = count_of(c, TEXT | OVERFLOWS) > 0;
        return RT_OK;
    }
    return count_of(c, TEXT) ? judge_by_cells(is_text, c) : RT_OK;
}

/* ---- Decimal marks ---- */

/* What the table's columns of numbers show beyond doubt. */
typedef struct marks {
    bool point, comma;
    bool semicolons; /* separate the cells, as they do where the comma is the decimal mark */
} marks;

static bool mixes_marks(column c)
{
    return count_of(c, POINTS) && count_of(c, COMMAS);
}

static bool has_clear_marks(column c, marks table)
{
    const bool unclear_comma = count_of(c, COMMAS) && !c.census->count[RT_FORM_COMMA] &&
                               (table.point || !(table.comma || table.semicolons));
    const bool unclear_point =
        count_of(c, POINTS) && !c.census->count[RT_FORM_POINT] && table.comma;
    return !mixes_marks(c) && !unclear_comma && !unclear_point;
}

static rt_status refuse_marks(column c)
{
    const bool few_commas = count_of(c, COMMAS) <= count_of(c, POINTS);
    if (mixes_marks(c))
        return REFUSE(c, few_commas ? COMMAS : POINTS,
                      "has a %s, but other numbers in its column have a %s; use one decimal "
                      "mark and no thousands separators",
                      few_commas ? "comma" : "point", few_commas ? "point" : "comma");
    return REFUSE(c, POINTS | COMMAS,
                  "may have a decimal %s or a thousands separator; save the file with "
                  "decimal points and no thousands separators",
                  few_commas ? "point" : "comma");
}

static marks find_marks(const rt_rows *rows, const rt_census *census, const bool *is_text)
{
    marks found = {.semicolons = true};
    for (size_t i = 0; i < rows->reader->file_count; i++)
        found.semicolons &= rows->sheets[i].delimiter == ';' || !rows->sheets[i].has_body;
    for (size_t slot = 0; slot < rt_slot_count(rows->reader->table); slot++) {
        found.point |= !is_text[slot] && census[slot].count[RT_FORM_POINT];
        found.comma |= !is_text[slot] && census[slot].count[RT_FORM_COMMA];
    }
    return found;
}

static bool has_only_unclear_marks(column c)
{
    return count_of(c, POINTS | COMMAS) && !count_of(c, 1 << RT_FORM_POINT | 1 << RT_FORM_COMMA);
}

typedef struct survey {
    const rt_reader *reader;
    atomic_uint **forms; /* for each column of each file, the set that it holds */
} survey;

static rt_status survey_row(void *job, const rt_row *row, size_t thread)
{
    (void)thread;
    const survey *s = job;
    atomic_uint *forms = s->forms[row->file - s->reader->files];
    for (size_t i = 0; i < row->file->columns; i++) {
        double value;
        const unsigned form = 1U << rt_read_cell(&value, &s->reader->missing, row->cells[i]);
        if (!(forms[i] & form))
            forms[i] |= form;
    }
    return RT_OK;
}

/* A sum parses the columns that it does not want only when their marks must decide. */
static rt_status find_marks_in_other_columns(marks *found, const rt_rows *rows)
{
    const rt_reader *reader = rows->reader;
    RT_SCOPED rt_arena scratch = {0};
    survey s = {reader, RT_NEW(&scratch, atomic_uint *, reader->file_count)};
    for (size_t f = 0; s.forms && f < reader->file_count; f++)
        s.forms[f] = RT_NEW(&scratch, atomic_uint, reader->files[f].columns);
    RT_TRY(rt_arena_status(&scratch));
    RT_TRY(rt_rows_visit(rows, survey_row, &s));
    const rt_context sharers = rt_sharers_of_a_file(reader);
    for (size_t f = 0; f < reader->file_count; f++) {
        for (size_t i = 0; i < reader->files[f].columns; i++) {
            bool has_text = s.forms[f][i] & TEXT;
            RT_TRY(rt_any(&sharers, &has_text));
            found->point |= !has_text && s.forms[f][i] >> RT_FORM_POINT & 1;
            found->comma |= !has_text && s.forms[f][i] >> RT_FORM_COMMA & 1;
        }
    }
    RT_TRY(rt_any(reader->context, &found->point));
    return rt_any(reader->context, &found->comma);
}

/* True if a model does not say what the column's categories are, or it holds ids. */
static bool has_own_levels(column c)
{
    const rt_reader *reader = c.rows->reader;
    return rt_slot(reader->table, c.slot)->categorical &&
           (!reader->options.schema || rt_role_of_slot(reader->table, c.slot) == RT_GROUP);
}

/* Categories that are numbers keep their spellings where several may have one value, for
 * rt_levels_create to tell apart or for a warning. */
static rt_status keep_spellings(bool *is_text, column c)
{
    const rt_table *table = c.rows->reader->table;
    const rt_column *target = rt_slot(table, c.slot);
    if (!target->categorical)
        return RT_OK;
    *is_text = rt_may_merge_integers(target, table->rows) ||
               (has_own_levels(c) && target != &table->label && count_of(c, POINTS));
    return rt_any(c.rows->reader->context, is_text);
}

#define AS_FRACTION "%s is read as a fraction; if it has a thousands separator, remove that"

static rt_status check_numbers(bool *is_text, column c, marks table)
{
    if (count_of(c, OVERFLOWS))
        return REFUSE(c, OVERFLOWS, "%s", "is beyond the range of float64; write inf for infinity");
    if (!has_clear_marks(c, table)) {
        *is_text = has_own_levels(c); /* categories need no values */
        return *is_text ? RT_OK : refuse_marks(c);
    }
    const bool is_guess = table.semicolons && !table.point && !table.comma;
    if (is_guess && can_cite(c, POINTS)) /* where semicolons are usual, a point marks thousands */
        RT_TRY(rt_doubt(c.rows->reader, AS_FRACTION, cite(c, POINTS).text));
    if (is_guess && may_warn(c, COMMAS))
        rt_say(c.rows->reader->context, RT_WARNING, AS_FRACTION, cite(c, COMMAS).text);
    return keep_spellings(is_text, c);
}

rt_status rt_judge_columns(bool *is_text, bool *is_mixed, const rt_rows *rows,
                           const rt_census *census)
{
    const rt_reader *reader = rows->reader;
    const size_t slots = rt_slot_count(reader->table);
    for (size_t slot = 0; slot < slots; slot++)
        if (rt_slot(reader->table, slot)->size)
            RT_TRY(judge_kind(&is_text[slot], (column){rows, slot, &census[slot]}));
    for (size_t slot = 0; slot < slots && !reader->options.schema && !reader->options.terms; slot++)
        is_mixed[slot] = is_text[slot] && !rt_slot(reader->table, slot)->categorical &&
                         !are_rare((column){rows, slot, &census[slot]}, NUMBERS | FORMATTED);
    marks table = find_marks(rows, census, is_text);
    bool unclear = false;
    for (size_t slot = reader->table->feature_count; slot < slots; slot++)
        unclear |= has_only_unclear_marks((column){rows, slot, &census[slot]});
    if (unclear && reader->options.terms)
        RT_TRY(find_marks_in_other_columns(&table, rows));
    for (size_t slot = 0; slot < slots; slot++)
        if (!is_text[slot])
            RT_TRY(check_numbers(&is_text[slot], (column){rows, slot, &census[slot]}, table));
    if (table.comma && !reader->options.schema)
        rt_say(reader->context, RT_NOTE, "numbers have decimal commas");
    return RT_OK;
}

/* ---- Text among numbers ---- */

/* Such as ages with some `unknown`. Codes such as 3101298 and `PC 17599` have many texts, and
 * categories such as 0, 1, 2 and `3+` have few numbers. */
static bool has_numbers_with_stand_ins(column c)
{
    enum { MOST_TEXTS = 5, NUMBERS_FOR_A_TEXT = 5 };
    const rt_column *read = rt_slot(c.rows->reader->table, c.slot);
    size_t texts = 0;
    for (size_t level = 0; level < read->level_count; level++) {
        double value;
        texts += rt_read_cell(&value, rt_missing_in(c.rows->reader, c.slot),
                              rt_text_of(read->levels[level])) > RT_FORM_FORMATTED;
    }
    return texts <= MOST_TEXTS && read->level_count - texts >= NUMBERS_FOR_A_TEXT * texts;
}

#define AS_CATEGORIES                                                                              \
    "%s is not a number, which makes its column categories, though %zu of its %zu cells are "      \
    "numbers; correct it or list it in {missing}, or confirm with {categorical}"

rt_status rt_judge_mixed_columns(const bool *is_mixed, const rt_rows *rows, const rt_census *census)
{
    rt_reader *reader = rows->reader;
    for (size_t slot = 0; slot < rt_slot_count(reader->table); slot++) {
        const column c = {rows, slot, &census[slot]};
        if (!is_mixed[slot] || !can_cite(c, QUANTITIES | WORDS))
            continue;
        const size_t numbers = count_of(c, NUMBERS | FORMATTED), all = count_of(c, NUMBERS | TEXT);
        if (has_numbers_with_stand_ins(c))
            RT_TRY(rt_doubt(reader, AS_CATEGORIES, cite(c, QUANTITIES | WORDS).text, numbers, all));
        else if (rt_may_remark(reader))
            rt_say(reader->context, RT_WARNING, AS_CATEGORIES, cite(c, QUANTITIES | WORDS).text,
                   numbers, all);
    }
    return RT_OK;
}
