/* Which texts are one category, and which of them a model may not know. */
#include "table/binding/census.h"

#include "runtime/sorting.h"

#include <math.h>

enum { FEW_LEVELS = 64 }; /* among which a second spelling is more likely a slip than a name */

/* Those of the model, unless there is none or it has yet to learn any. */
static const rt_levels *known_levels(const rt_census *c)
{
    const rt_field *field = rt_field_of(c->binding, c->column_id);
    const bool is_open = field && rt_learns_levels(c->binding) && !rt_had_levels(field->levels);
    return field && !is_open ? field->levels : NULL;
}

/* ---- Two spellings of one number ---- */

typedef struct numeral {
    double value;
    const char *text;
} numeral;

/* 1, +1 and 1.0 are surely one, but 01 may be another code, 3.10 another version than 3.1, and
 * among words 0e12 another hash than 0e34. */
static bool may_be_code(rt_text text, double value, bool among_words)
{
    const char *digits = text.at + (*text.at == '-' || *text.at == '+');
    const bool has_exponent = strpbrk(digits, "eE") != NULL;
    return (digits[0] == '0' && rt_is_digit(digits[1])) ||
           (has_exponent ? among_words : value != floor(value) && text.at[text.length - 1] == '0');
}

static bool is_numeral(numeral *n, const rt_census *c, size_t level)
{
    const bool is_one =
        c->of_level[level] & RT_NUMERALS && !(c->of_level[level] & (RT_IS_LONG | RT_OVERFLOWS));
    *n = (numeral){is_one ? rt_cell_of_level(c, level, RT_AS_WRITTEN).value : NAN,
                   c->column->levels[level]};
    return !isnan(n->value);
}

rt_status rt_keep_twins_apart(rt_census *c)
{
    rt_texts codes;
    numeral n;
    for (size_t level = 0; level < c->column->level_count; level++)
        rt_set_suspect(c, level,
                       is_numeral(&n, c, level) && may_be_code(rt_trim(rt_text_of(n.text)), n.value,
                                                               !rt_are_all(c, RT_NUMERALS)));
    RT_TRY(rt_levels_with(&codes, c, RT_IS_SUSPECT, SIZE_MAX));
    numeral *sorted = RT_NEW(c->arena, numeral, codes.count);
    RT_TRY(rt_arena_status(c->arena));
    for (size_t i = 0; i < codes.count; i++)
        sorted[i] = (numeral){rt_read_numeral(rt_trim(rt_text_of(codes.at[i]))).value, codes.at[i]};
    const size_t count = rt_sort_distinct(sorted, codes.count, sizeof *sorted, rt_by_value);

    bool has_twins = false;
    for (size_t level = 0; count && level < c->column->level_count; level++) {
        const numeral *code =
            is_numeral(&n, c, level) ? bsearch(&n, sorted, count, sizeof n, rt_by_value) : NULL;
        rt_set_suspect(
            c, level,
            code && !rt_text_equal(rt_trim(rt_text_of(code->text)), rt_trim(rt_text_of(n.text))));
        has_twins |= c->of_level[level] & RT_IS_SUSPECT;
    }
    RT_TRY(rt_any(c->binding->context, &has_twins));
    if (has_twins && c->binding->options.text_is_categories)
        return rt_object(c, RT_WARN, RT_IS_SUSPECT,
                         "is the same number as another text, and so one with it");
    c->column->verbatim |= has_twins;
    return RT_OK;
}

/* ---- One spelling of each level ---- */

/* The model's own spelling of a boolean, if it names all of its levels. */
static const char *find_boolean(const rt_levels *known, const char *text)
{
    for (size_t level = 0; !known->unnamed && level < known->count; level++)
        if (!strcasecmp(known->names[level], text))
            return known->names[level];
    return text;
}

typedef struct respelling {
    const rt_levels *known;
    bool keeps_text, booleans, commas; /* whether those become plain numbers */
} respelling;

static const char *respell(const rt_census *c, size_t level, respelling how)
{
    const rt_traits traits = c->of_level[level];
    const char *text = c->column->levels[level];
    rt_arena *arena = &c->binding->table->arena;
    if (how.known && !isnan(rt_levels_code(how.known, text)))
        return text;
    if (traits & RT_IS_BOOLEAN && how.booleans)
        return rt_cell_of_level(c, level, RT_AS_WRITTEN).value ? "1" : "0";
    if (traits & RT_NUMERALS && traits & RT_COMMAS && how.commas)
        return rt_arena_string(arena,
                               rt_spell_number(rt_cell_of_level(c, level, RT_COMMA).value).text);
    if (traits & RT_IS_ISO && !how.keeps_text)
        return rt_arena_string(arena,
                               rt_spell_time(rt_cell_of_level(c, level, RT_AS_WRITTEN).value).text);
    if (traits & (RT_IS_PADDED | RT_MAY_BE_MISSING) && !how.keeps_text)
        text = rt_text_copy(arena, rt_trim(rt_text_of(text)));
    return text && traits & RT_IS_BOOLEAN && how.known ? find_boolean(how.known, text) : text;
}

static rt_status respell_levels(rt_census *c, const rt_levels *known)
{
    const rt_read_options *o = &c->binding->options;
    rt_column *column = c->column;
    const bool by_value = known && known->kind == RT_NUMBERS;
    respelling how = {known, .keeps_text = o->text_is_categories && column->holds != RT_BOOLEAN};
    how.booleans = known ? by_value
                         : !how.keeps_text && c->are_booleans &&
                               !(c->traits & RT_MAY_BE_MISSING && c->binding->format == RT_MEMORY);
    how.commas = known ? by_value
                       : !column->verbatim && !(how.keeps_text && column->holds == RT_TEXT) &&
                             rt_are_all(c, RT_NUMERALS) && !(c->traits & RT_POINTS) &&
                             rt_decimal_mark(c->binding, c->column_id, c->traits) == RT_COMMA;
    if (!(c->traits & (RT_IS_BOOLEAN | RT_COMMAS | RT_IS_ISO | RT_IS_PADDED | RT_MAY_BE_MISSING)))
        return RT_OK;
    const char **levels = RT_NEW(&c->binding->table->arena, const char *, column->level_count);
    for (size_t level = 0; levels && level < column->level_count; level++)
        levels[level] = respell(c, level, how);
    column->levels = levels;
    return rt_arena_status(&c->binding->table->arena);
}

/* A word such as NA is missing in a file. Typed text has other means, and so may a model's levels.
 */
static rt_status drop_missing_levels(rt_census *c, const rt_levels *known)
{
    const rt_binding *binding = c->binding;
    const bool is_file = binding->format != RT_MEMORY;
    double *codes = RT_NEW(c->arena, double, c->column->level_count);
    RT_TRY(rt_arena_status(c->arena));
    bool drops_any = false;
    for (size_t level = 0; level < c->column->level_count; level++) {
        const char *text = c->column->levels[level];
        bool drops =
            c->of_level[level] & RT_IS_MISSING &&
            (is_file || !binding->options.text_is_categories || rt_trim(rt_text_of(text)).length);
        if (c->of_level[level] & RT_MAY_BE_MISSING && binding->missing.is_usual)
            drops = is_file && !(known && !isnan(rt_levels_code(known, text)));
        codes[level] = drops ? RT_MISSING : (double)level;
        c->of_level[level] = drops ? 0 : c->of_level[level];
        drops_any |= drops;
    }
    return drops_any ? rt_recode(c, codes) : RT_OK;
}

/* Threads met a file's levels in any order. Unless they are many, all ranks now get the same. */
static rt_status sort_levels(const rt_census *c)
{
    rt_texts all;
    rt_levels *sorted = NULL;
    RT_TRY(rt_levels_with(&all, c, ~(rt_traits)0, RT_MAX_LEVELS));
    if (all.count > RT_MAX_LEVELS)
        return RT_OK;
    RT_TRY(rt_levels_of_kind(&sorted, &c->binding->table->arena, RT_WORDS, all.at, all.count));
    double *codes = RT_NEW(c->arena, double, c->column->level_count);
    RT_TRY(rt_arena_status(c->arena));
    for (size_t level = 0; level < c->column->level_count; level++)
        codes[level] = rt_levels_code(sorted, c->column->levels[level]);
    RT_TRY(rt_recode(c, codes));
    c->column->levels = sorted->names;
    c->column->level_count = sorted->count;
    return RT_OK;
}

/* ---- Levels that may be slips ---- */

static int by_look(const void *a, const void *b)
{
    const char *x = *(const char *const *)a, *y = *(const char *const *)b;
    const int order = rt_compare_loosely(rt_text_of(x), rt_text_of(y));
    return order ? order : strcmp(x, y);
}

/* Short ones may be grades or genes, such as A and a. */
static rt_objection objection_to_lookalike(const rt_census *c, const char *text, size_t levels)
{
    enum { SHORTEST_WORD = 3 };
    const rt_binding *binding = c->binding;
    const bool is_slip = binding->format != RT_MEMORY && !binding->options.text_is_categories &&
                         levels <= FEW_LEVELS && strlen(text) >= SHORTEST_WORD;
    return is_slip ? RT_REFUSE_OR_WARN : RT_WARN;
}

static rt_status review_lookalikes(rt_census *c, bool is_declared)
{
    rt_texts all;
    RT_TRY(rt_levels_with(&all, c, RT_FILLED & ~(rt_traits)RT_NUMERALS, RT_MAX_LEVELS));
    if (all.count < 2 || all.count > RT_MAX_LEVELS)
        return RT_OK;
    qsort(all.at, all.count, sizeof *all.at, by_look);
    size_t i = 1;
    while (i < all.count &&
           rt_compare_loosely(rt_text_of(all.at[i - 1]), rt_text_of(all.at[i])) != 0)
        i++;
    if (i == all.count)
        return RT_OK;
    for (size_t level = 0; level < c->column->level_count; level++)
        rt_set_suspect(c, level, !strcmp(c->column->levels[level], all.at[i - 1]));
    return rt_object(c, is_declared ? RT_WARN : objection_to_lookalike(c, all.at[i], all.count),
                     RT_IS_SUSPECT,
                     "differs from %s only in letter case, spacing, a full stop or the encoding of "
                     "an accent, but is another category; spell them alike if they are one%s",
                     rt_quote(all.at[i]).text,
                     is_declared ? "" : rt_phrase_of(", or confirm with {categorical}").text);
}

static rt_status review_respelled(rt_census *c, const rt_levels *known, rt_texts unseen)
{
    for (size_t i = 0; i < unseen.count && known->count <= FEW_LEVELS; i++) {
        for (size_t k = 0; k < known->count; k++) {
            if (rt_compare_loosely(rt_text_of(unseen.at[i]), rt_text_of(known->names[k])) != 0 ||
                objection_to_lookalike(c, known->names[k], known->count + known->unnamed) !=
                    RT_REFUSE_OR_WARN)
                continue;
            for (size_t level = 0; level < c->column->level_count; level++)
                rt_set_suspect(c, level, !strcmp(c->column->levels[level], unseen.at[i]));
            return rt_object(c, RT_REFUSE_OR_WARN, RT_IS_SUSPECT,
                             "is new to the model, and so a missing value, though it looks like "
                             "the model's %s; spell it so",
                             rt_quote(known->names[k]).text);
        }
    }
    return RT_OK;
}

/* A model only counts the levels that it does not name, so that many may not be new. New numbers,
 * and new texts of a table in memory, are common: only a majority suggests another spelling. */
static rt_status review_unseen(rt_census *c, const rt_levels *known)
{
    int64_t counts[2] = {0}; /* of named levels and others, which other ranks may count again */
    for (size_t level = 0; level < c->column->level_count; level++) {
        const bool counts_here = c->of_level[level] & RT_FILLED;
        const bool is_unseen =
            counts_here && isnan(rt_levels_code(known, c->column->levels[level]));
        rt_set_suspect(c, level, is_unseen);
        counts[is_unseen] += counts_here;
    }
    RT_TRY(rt_all_add(c->binding->context, counts, sizeof counts));
    rt_texts unseen = {0};
    if ((size_t)counts[1] > known->unnamed)
        RT_TRY(rt_levels_with(&unseen, c, RT_IS_SUSPECT, SIZE_MAX));
    const bool is_common = c->binding->format == RT_MEMORY || rt_are_all(c, RT_NUMERALS);
    if (unseen.count <= known->unnamed + (is_common ? rt_min((size_t)counts[0], known->count) : 0))
        return RT_OK;
    RT_TRY(review_respelled(c, known, unseen));

    rt_listing theirs = {0};
    for (size_t level = 0; level < known->count; level++)
        rt_listing_add(&theirs, theirs.left_out ? "" : rt_quote(known->names[level]).text);
    if (known->unnamed)
        return rt_object(
            c, RT_WARN, RT_IS_SUSPECT,
            "is one of %zu texts that the model does not name, and so missing values. At "
            "least %zu of them never occurred in training; the model names %s",
            unseen.count, unseen.count - known->unnamed, rt_listing_phrase(&theirs).text);
    return rt_object(c, RT_WARN, RT_IS_SUSPECT,
                     "is new to the model, and so a missing value (%zu such text%s in the column); "
                     "the model's categories are %s",
                     unseen.count, rt_plural(unseen.count), rt_listing_phrase(&theirs).text);
}

rt_status rt_bind_categories(rt_census *c)
{
    const rt_read_options *o = &c->binding->options;
    const rt_role role = rt_role_of_column(c->binding->table, c->column_id);
    const rt_levels *known = known_levels(c);
    rt_column *column = c->column;
    const bool is_declared = column->categorical, is_file = c->binding->format != RT_MEMORY;
    column->categorical = true;
    RT_TRY(drop_missing_levels(c, known));
    if (!known && c->traits & RT_NUMERALS && (role == RT_GROUP || rt_are_all(c, RT_NUMERALS)))
        RT_TRY(rt_keep_twins_apart(c));
    if (!o->terms) /* the keys of a sum are printed as they were written */
        RT_TRY(respell_levels(c, known));
    if (is_file)
        column->holds = c->are_booleans && !o->text_is_categories         ? RT_BOOLEAN
                        : column->verbatim || !rt_are_all(c, RT_NUMERALS) ? RT_TEXT
                        : rt_are_all(c, RT_IS_INTEGER)                    ? RT_INTEGER
                                                                          : RT_NUMBER;
    if (role == RT_LABEL && is_file && !known && column->holds != RT_TEXT &&
        !(c->traits & (RT_IS_LONG | RT_OVERFLOWS)))
        return rt_convert_levels(c, RT_AS_WRITTEN); /* an objective may want its numbers */
    if (role == RT_GROUP && 20 * rt_rows_with(c, RT_NUMERALS) > 19 * rt_rows_with(c, RT_FILLED))
        return rt_object(
            c, RT_WARN, RT_FILLED & ~(rt_traits)RT_NUMERALS,
            "is read as a group's id, though nearly all of the others are numbers; if it "
            "stands for none, correct the cell or remove its row");
    if (role != RT_GROUP && !o->schema && (is_file || !is_declared))
        RT_TRY(review_lookalikes(c, is_declared));
    if (role == RT_FEATURE && known && known->count && !rt_learns_levels(c->binding))
        RT_TRY(review_unseen(c, known));
    return is_file && role != RT_GROUP ? sort_levels(c) : RT_OK;
}
