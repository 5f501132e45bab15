#include "table/read/delimited/header.h"

typedef struct search {
    rt_binding *binding;
    const char *path;
    const rt_sample *sample;
    const rt_record *begin, *end;
    size_t reach;                /* of the records that have the usual width */
    const rt_record *first_full; /* or NULL */
    const rt_record *plain_data; /* the first full record that fits the numbers below, or `end` */
    rt_names expected;
    size_t enough; /* of the expected names to leave no doubt */
    bool expected_by_options;
    rt_arena *arena;
} search;

/* A header may differ from the data by trailing delimiters. */
static bool fits(const search *s, const rt_record *record)
{
    return record->reach <= s->sample->width && record->count >= s->reach;
}

/* Titles that a spreadsheet padded with delimiters are not full. A row index has no name. */
static bool is_full(const search *s, const rt_record *record)
{
    return fits(s, record) && 2 * (record->filled + !record->cells[0].length) > s->reach;
}

static bool is_one_column(const search *s)
{
    return s->binding->may_be_one_column && s->reach == 1;
}

/* ---- By the names that the options, the model or another file expect ---- */

static rt_status expect_options(search *s, const rt_read_options *options)
{
    const char *lists[] = {options->label,       options->weight, options->group,
                           options->base_margin, options->ignore, options->categorical,
                           options->group_by};
    rt_text *names = NULL;
    size_t count = 0, index;
    for (size_t i = 0; i < RT_COUNT_OF(lists); i++) {
        rt_text rest = rt_list_of(lists[i]);
        while (rest.length) {
            const rt_text name = rt_take_item(&rest);
            /* The width is an index too, from someone who counts from 1. */
            if (!name.length || (rt_parse_index(&index, name) && index <= s->sample->width))
                continue;
            RT_TRY(RT_RESERVE(s->arena, names, count + 1));
            names[count++] = name;
        }
    }
    s->enough = 1;
    s->expected_by_options = true;
    return rt_names_create(&s->expected, s->arena, names, count);
}

/* How many expected names a record holds, or 0 if they may be there by chance. */
static size_t names_in(const search *s, const rt_record *record, const rt_record **last_holder)
{
    size_t found = 0, named_numbers = 0;
    for (size_t i = 0; i < record->count; i++) {
        const size_t name = rt_names_find(&s->expected, record->cells[i]);
        if (name == RT_NO_POSITION || last_holder[name] == record)
            continue;
        last_holder[name] = record;
        found++;
        named_numbers += (record->traits[i] & RT_FIGURES) != 0;
    }
    const bool has_words = found > named_numbers;
    const bool has_other_numbers = record->numbers > named_numbers;
    const bool is_first = record == s->first_full;
    if (found < s->enough)
        return has_words && !has_other_numbers && (is_first || 2 * found > s->enough) ? found : 0;
    return has_words || (s->expected_by_options ? is_first : !has_other_numbers) ? found : 0;
}

static rt_status find_by_names(const rt_record **header, const search *s)
{
    const rt_record **last_holder = RT_NEW(s->arena, const rt_record *, s->expected.count);
    RT_TRY(rt_arena_status(s->arena));
    size_t best = 0;
    for (const rt_record *record = s->begin; record < s->end && record <= s->plain_data; record++) {
        const size_t found = fits(s, record) ? names_in(s, record, last_holder) : 0;
        const bool replaces_title = *header && ((*header)->is_comment || !is_full(s, *header));
        if (found > best || (found == best && replaces_title && !record->numbers)) {
            best = found;
            *header = record;
        }
    }
    return RT_OK;
}

/* ---- By what stands below ---- */

/* True if the record has text in this column, and the records from `below` on mostly numbers, or
 * values of another kind than that text. */
static bool heads_column(const search *s, const rt_record *record, size_t i, const rt_record *below)
{
    const rt_traits values = RT_FILLED & ~(RT_IS_WORD | record->traits[i]);
    ptrdiff_t lead = 0;
    for (; below < s->end; below++)
        if (below->count == s->sample->width && !(below->traits[i] & RT_BLANKS))
            lead += below->traits[i] & values ? 1 : -1;
    return lead > 0 && rt_is_text(record->traits[i]);
}

static bool heads_numbers(const search *s, const rt_record *record)
{
    for (size_t i = 0; i < record->reach; i++)
        if (heads_column(s, record, i, record + 1))
            return true;
    return false;
}

static bool same_cells(const rt_record *a, const rt_record *b)
{
    for (size_t i = 0; i < a->reach; i++)
        if (!rt_text_equal(a->cells[i], b->cells[i]))
            return false;
    return true;
}

static rt_status mark_levels(bool *seen, const search *s, const rt_record *record)
{
    const rt_schema *schema = s->binding->options.schema;
    rt_names cells;
    RT_TRY(rt_names_create(&cells, s->arena, record->cells, record->reach));
    for (size_t f = 0; f <= schema->feature_count; f++) {
        const rt_levels *levels =
            f < schema->feature_count ? schema->features[f].levels : schema->label.levels;
        for (size_t l = 0; levels && l < levels->count; l++) {
            const size_t i = rt_names_find(&cells, rt_text_of(levels->names[l]));
            if (i != RT_NO_POSITION)
                seen[i] = true;
        }
    }
    return RT_OK;
}

/* A record is data if half of its cells recur in their columns, or are levels of the model. A copy
 * of the whole record proves nothing where there are numbers: joined files repeat their header. */
static rt_status is_familiar(bool *familiar, const search *s, const rt_record *record)
{
    bool *seen = RT_NEW(s->arena, bool, record->reach);
    RT_TRY(rt_arena_status(s->arena));
    for (const rt_record *below = record + 1; below < s->end; below++) {
        if (below->count != s->sample->width ||
            (s->plain_data < s->end && same_cells(record, below)))
            continue;
        for (size_t i = 0; i < record->reach; i++)
            seen[i] |= rt_text_equal(record->cells[i], below->cells[i]);
    }
    if (s->binding->options.schema)
        RT_TRY(mark_levels(seen, s, record));
    size_t count = 0, texts = 0;
    for (size_t i = 0; i < record->reach; i++) {
        texts += rt_is_text(record->traits[i]);
        count += rt_is_text(record->traits[i]) && seen[i];
    }
    *familiar = 2 * count >= texts;
    return RT_OK;
}

static bool has_gaps(const search *s, const rt_record *record)
{
    for (size_t i = !record->cells[0].length; i < s->reach; i++)
        if (record->traits[i] & RT_BLANKS)
            return true;
    return false;
}

/* In one column a title is as full as a header, and only a blank line sets it apart. */
static const rt_record *skip_title_of_column(const search *s)
{
    const rt_record *top = s->first_full;
    for (const rt_record *r = top; r < s->end; r++) {
        if (r->filled && (!rt_is_text(r->traits[0]) || rt_stands_for_number(r->cells[0])))
            break;
        if (r->filled && r > top && fits(s, r) && (r->line > r[-1].line + 1 || !r[-1].filled))
            top = r;
    }
    return top;
}

/* Sets `doubtful` instead of `header` for a line of text above nothing but text. */
static rt_status find_by_cells(const rt_record **header, const rt_record **doubtful,
                               const search *s)
{
    const rt_record *first = s->first_full, *comment = s->begin;
    if (first && is_one_column(s))
        first = skip_title_of_column(s);
    if (first && !first->numbers) {
        bool familiar;
        RT_TRY(is_familiar(&familiar, s, first));
        if (!familiar && heads_numbers(s, first))
            *header = first;
        else if (!familiar && !has_gaps(s, first))
            *doubtful = first;
    } else if (comment->is_comment && is_full(s, comment) && !comment->numbers &&
               heads_numbers(s, comment)) {
        *header = comment; /* as numpy.savetxt writes it */
    }
    return RT_OK;
}

/* ---- What stays ambiguous ---- */

static rt_status settle_text(const rt_record **header, const search *s, const rt_record *record)
{
    const bool has_schema = s->binding->options.schema != NULL, alone = record + 1 == s->end;
    if (s->expected_by_options && s->expected.count && !has_schema) {
        *header = record; /* the options misspell a name, and their message lists the right ones */
        return RT_OK;
    }
    if (is_one_column(s))
        return RT_OK; /* it is refused as a number, with the remedy */
    if (s->expected_by_options && !alone)
        return RT_FAIL(
            RT_ERROR_DATA,
            "%s, line %zu may be a header or data, since the rows below it are text too; "
            "give {header=yes} or {header=no}",
            s->path, record->line);
    if (s->expected_by_options && !has_schema)
        *header = record;
    rt_remark(s->binding, RT_WARNING, "%s, line %zu is read as %s; if not, give {header=%s}",
              s->path, record->line, *header ? "a header" : "data", *header ? "no" : "yes");
    return RT_OK;
}

/* The first of a record's numbers if they count up by one, else SIZE_MAX. */
static size_t start_of_count(const rt_record *record)
{
    size_t start = SIZE_MAX, value;
    for (size_t i = 0, seen = 0; i < record->reach; i++) {
        if (!(record->traits[i] & RT_FIGURES))
            continue;
        if (!rt_parse_index(&value, record->cells[i]) || (seen && value != start + seen))
            return SIZE_MAX;
        start = value - seen++;
    }
    return start;
}

static bool is_year(size_t number)
{
    return number >= 1900 && number <= 2100;
}

/* True if there are rows below the record, and none of them has a year. */
static bool has_no_years_below(const search *s, const rt_record *record)
{
    size_t value;
    for (const rt_record *below = record + 1; below < s->end; below++)
        for (size_t i = 0; i < below->reach; i++)
            if (rt_parse_index(&value, below->cells[i]) && is_year(value))
                return false;
    return record + 1 < s->end;
}

#define COUNTS_UP                                                                                  \
    "%s, line %zu counts up from %zu, and is read as data; if it is a header, give {header=yes}"

/* True if the record's numbers are all such as $100 or (1), and none below it is. */
static bool displays_alone(const search *s, const rt_record *record)
{
    rt_traits own = 0, others = 0;
    for (const rt_record *r = record; r < s->end; r++)
        for (size_t i = 0; i < r->reach; i++)
            *(r == record ? &own : &others) |= r->traits[i] & RT_FIGURES;
    return own == RT_IS_DISPLAYED && others && !(others & RT_IS_DISPLAYED);
}

/* pandas names the columns of an array 0, 1, 2..., and people name columns by years or prices. */
static rt_status check_numbered(const search *s, const rt_record *record)
{
    if (s->reach > 1 && displays_alone(s, record))
        return RT_FAIL(RT_ERROR_DATA,
                       "%s, line %zu writes its numbers unlike the lines below, so it may be a "
                       "header or data; give {header=yes} or {header=no}",
                       s->path, record->line);
    const bool after_index = record->numbers + 1 == record->reach && !record->cells[0].length &&
                             record + 1 < s->end &&
                             rt_text_equal(record[1].cells[0], rt_text_of("0"));
    const size_t start = record->numbers > !after_index ? start_of_count(record) : SIZE_MAX;
    if (start == 0 && (record->numbers > 2 || after_index))
        return RT_FAIL(RT_ERROR_DATA,
                       "%s, line %zu counts 0, 1, 2..., so it may be a header or data; give "
                       "{header=yes} or {header=no}",
                       s->path, record->line);
    bool fractions_below = false;
    for (const rt_record *below = record + 1; below < s->end; below++)
        fractions_below |= below->count > 1 && (below->traits[0] | below->traits[1]) & RT_FILLED &
                                                   ~(rt_traits)RT_IS_INTEGER;
    if (is_year(start) && has_no_years_below(s, record))
        return rt_refuse_or_warn(s->binding, COUNTS_UP, s->path, record->line, start);
    if (is_year(start) || (start == 0 && fractions_below))
        rt_remark(s->binding, RT_WARNING, COUNTS_UP, s->path, record->line, start);
    return RT_OK;
}

static bool lists_index(const char *list, size_t wanted)
{
    size_t index;
    for (rt_text rest = rt_list_of(list); rest.length;)
        if (rt_parse_index(&index, rt_take_item(&rest)) && index == wanted)
            return true;
    return false;
}

/* True if the record would pass for a row above those from `top` on, judging its text over numbers
 * only from column `from`. Text is at home among categories, and a name does not recur. */
static bool passes_for_row(const search *s, const rt_record *record, size_t from,
                           const rt_record *top)
{
    bool names_numbers = false;
    for (size_t i = 0; i < record->reach; i++) {
        names_numbers |= i >= from && heads_column(s, record, i, top) &&
                         !lists_index(s->binding->options.categorical, i);
        for (const rt_record *below = top; below < s->end; below++)
            if (below->count == s->sample->width && rt_is_text(record->traits[i]) &&
                rt_text_equal(record->cells[i], below->cells[i]) && !same_cells(record, below))
                return true;
    }
    return !names_numbers;
}

static rt_guess weigh_guess(const search *s, const rt_record *header)
{
    const bool is_weak = header + 1 < s->end && passes_for_row(s, header, 0, header + 1);
    return is_weak ? RT_WEAK_GUESS : RT_FAIR_GUESS;
}

/* The mark makes the first cell text, so that cell shows nothing in a line that has numbers. */
static bool is_prose(const search *s, const rt_record *comment, const rt_record *first)
{
    return is_one_column(s) || !passes_for_row(s, comment, comment->numbers > 0, first);
}

/* Lower in the file, a line that starts with "#" is a row. So with no header to end the comments,
 * one that would pass for a row is never skipped. */
static rt_status find_marked_row(const rt_record **row, const search *s, const rt_record *first)
{
    for (size_t i = 0; i < s->sample->wide_comment_count && !*row; i++)
        if (!is_prose(s, &s->sample->wide_comments[i], first))
            *row = &s->sample->wide_comments[i];
    if (!*row || s->binding->options.header == RT_HEADER_NO)
        return RT_OK;
    return RT_FAIL(RT_ERROR_DATA,
                   "%s, line %zu starts with \"#\" but has the cells of a row, so it may be a "
                   "comment or data; remove it, or give {header=no} to read it as data",
                   s->path, (*row)->line);
}

/* ---- The top of the file ---- */

/* Without a header to mark the table's start, only what cannot be a row is skipped. */
static const rt_record *skip_titles(const search *s)
{
    const rt_record *record = s->begin;
    for (; record < s->end; record++) {
        const bool is_title = record->reach == 1 && rt_is_text(record->traits[0]) &&
                              rt_names_find(&s->expected, record->cells[0]) == RT_NO_POSITION;
        const bool is_remark = rt_starts_with(record->cells[0], "#");
        const bool skip = record->count == s->sample->width
                              ? is_title && !is_full(s, record) && heads_numbers(s, record)
                              : (is_title && record->count == 1) || is_remark;
        if (!record->is_comment && !skip)
            break;
    }
    return record;
}

/* The header that RT_HEADER_YES promises, where neither names nor cells show it. A first line that
 * does not fit is returned too, for the caller to report. */
static const rt_record *declared_header(const search *s, const rt_record *first)
{
    return s->first_full && !s->first_full->numbers ? s->first_full : first;
}

static rt_status start_search(search *s, const rt_names *known)
{
    const rt_read_options *options = &s->binding->options;
    for (const rt_record *record = s->begin; record < s->end; record++)
        if (record->count == s->sample->width)
            s->reach = rt_max(s->reach, record->reach);
    for (s->plain_data = s->begin; s->plain_data < s->end; s->plain_data++) {
        if (s->plain_data->is_comment || !is_full(s, s->plain_data))
            continue;
        if (!s->first_full)
            s->first_full = s->plain_data;
        if (s->plain_data->numbers && !heads_numbers(s, s->plain_data))
            break;
    }
    if (rt_schema_has_names(options->schema)) {
        s->enough = options->schema->feature_count;
        return rt_schema_names(&s->expected, s->arena, options->schema);
    }
    if (!known)
        return expect_options(s, options);
    s->expected = *known;
    s->enough = known->count;
    return RT_OK;
}

rt_status rt_find_header(rt_top *top, rt_binding *binding, const rt_sample *sample,
                         const char *path, const rt_names *known, bool may_wait)
{
    RT_SCOPED rt_arena scratch = {0};
    search s = {binding,          path, sample, sample->records, sample->records + sample->count,
                .arena = &scratch};
    RT_TRY(start_search(&s, known));
    const rt_header choice = binding->options.header;
    const rt_record *first = skip_titles(&s), *header = NULL, *doubtful = NULL;

    if (choice != RT_HEADER_NO)
        RT_TRY(find_by_names(&header, &s));
    const bool is_named = header != NULL;
    if (choice != RT_HEADER_NO && !header)
        RT_TRY(find_by_cells(&header, &doubtful, &s));
    if (choice == RT_HEADER_YES && !header && first < s.end) {
        header = declared_header(&s, first);
    } else if (doubtful && may_wait) {
        *top = (rt_top){.first_data = RT_NO_POSITION};
        return RT_OK;
    } else if (doubtful) {
        RT_TRY(settle_text(&header, &s, doubtful));
    } else if (choice == RT_HEADER_AUTO && !header && first < s.end) {
        RT_TRY(check_numbered(&s, first));
    }
    *top = (rt_top){header, .first_data = (size_t)((header ? header + 1 : first) - s.begin)};
    if (header && !is_named && choice == RT_HEADER_AUTO)
        top->guess = weigh_guess(&s, header);
    return header ? RT_OK : find_marked_row(&top->marked_row, &s, first);
}
