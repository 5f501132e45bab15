/* LibSVM: lines of `label index:value ...`, parsed by row and then turned into sparse columns. */
#include "table/read/reader.h"

#include "table/number.h"

#include <math.h>

typedef struct entry {
    double value;
    size_t index;
} entry;

typedef struct row {
    double label;
    const rt_file *file;
    size_t line;
    rt_range entries;
} row;

typedef struct matrix {
    row *rows;
    entry *entries;
    size_t row_count, entry_count;
    size_t *last_user; /* for each index, 1 + the latest row that has it */
    size_t weight;     /* the index that the options or the model give it, or RT_NO_POSITION */
    bool has_queries;
} matrix;

static rt_text take_line_without_comment(rt_text *rest)
{
    const rt_text line = rt_take_line(rest);
    const char *comment = memchr(line.at, '#', line.length);
    return comment ? rt_text_between(line.at, comment) : line;
}

/* ---- Recognising it ---- */

/* Lenient, so that a faulty pair is reported as one. But 12:30:05 and 12:30,5 are not pairs. */
static bool looks_like_pair(rt_text word)
{
    rt_take_prefix(&word, "-");
    if (!(rt_take_prefix(&word, "qid") || rt_take_digits(&word).length) ||
        !rt_take_prefix(&word, ":"))
        return false;
    for (size_t i = 0; i < word.length; i++)
        if (strchr(":,;|", word.at[i]))
            return false;
    return true;
}

rt_answer rt_is_libsvm(rt_text content)
{
    while (content.length) {
        rt_text line = take_line_without_comment(&content);
        const rt_text first = rt_take_word(&line);
        size_t pairs = looks_like_pair(first), others = 0;
        double label;
        const bool starts_well = pairs || rt_parse_number(&label, first.at, first.length, '.');
        for (rt_text word; (word = rt_take_word(&line)).length;)
            ++*(looks_like_pair(word) ? &pairs : &others);
        if (pairs || others || (first.length && !starts_well))
            return (starts_well ? pairs >= others : pairs > 1 && !others) ? RT_YES : RT_NO;
    }
    return RT_MAYBE;
}

/* ---- Parsing rows ---- */

static rt_status bad_word(const row *r, rt_text word, const char *fault)
{
    return RT_FAIL(RT_ERROR_DATA, "%s, line %zu: %s %s", r->file->source.path, r->line,
                   rt_quote_text(word).text, fault);
}

static rt_status parse_value(double *value, const rt_missing *missing, const row *r, rt_text word,
                             rt_text number, const char *fault)
{
    const rt_form form = rt_read_cell(value, missing, number);
    if (form == RT_FORM_OVERFLOW)
        return bad_word(r, word, "is beyond the range of float64; write inf for infinity");
    if (form > RT_FORM_POINT_OR_THOUSANDS || !number.length)
        return bad_word(r, word, fault);
    return RT_OK;
}

static rt_status parse_entry(matrix *m, rt_reader *reader, const row *r, rt_text word)
{
    rt_text rest = word;
    entry e;
    if (!rt_parse_index(&e.index, rt_take_digits(&rest)) || !rt_take_prefix(&rest, ":"))
        return bad_word(r, word,
                        "is not INDEX:VALUE with an index of 0 or more; if the file is not LibSVM, "
                        "give --delimiter");
    if (e.index >= RT_MAX_COLUMNS)
        return RT_FAIL(
            RT_ERROR_DATA,
            "%s, line %zu: the index of %s is past the limit of %d; renumber the columns",
            r->file->source.path, r->line, rt_quote_text(word).text, RT_MAX_COLUMNS - 1);
    const rt_missing *missing = e.index == m->weight ? &reader->missing_target : &reader->missing;
    RT_TRY(parse_value(&e.value, missing, r, word, rest, "has no number after its colon"));

    RT_TRY(RT_RESERVE(&reader->scratch, m->last_user, e.index + 1));
    if (m->last_user[e.index] == m->row_count + 1)
        return bad_word(r, word, "repeats an index of its line");
    m->last_user[e.index] = m->row_count + 1;
    RT_TRY(RT_RESERVE(&reader->scratch, m->entries, m->entry_count + 1));
    m->entries[m->entry_count++] = e;
    return RT_OK;
}

static rt_status parse_row(matrix *m, rt_reader *reader, row r, rt_text line)
{
    rt_text word = rt_take_word(&line);
    if (!word.length)
        return RT_OK;
    if (!reader->options.features_only)
        RT_TRY(parse_value(&r.label, &reader->missing_target, &r, word, word,
                           "is not a label; a LibSVM line starts with one number"));
    if (!memchr(word.at, ':', word.length))
        word = rt_take_word(&line);

    r.entries.first = m->entry_count;
    for (; word.length; word = rt_take_word(&line)) {
        if (rt_starts_with(word, "qid:"))
            m->has_queries = true;
        else
            RT_TRY(parse_entry(m, reader, &r, word));
    }
    r.entries.count = m->entry_count - r.entries.first;
    RT_TRY(RT_RESERVE(&reader->scratch, m->rows, m->row_count + 1));
    m->rows[m->row_count++] = r;
    return RT_OK;
}

static rt_status parse_file(matrix *m, rt_reader *reader, const rt_file *file)
{
    rt_text rest = file->source.content;
    for (size_t line = 1; rest.length; line++)
        RT_TRY(parse_row(m, reader, (row){.file = file, .line = line},
                         take_line_without_comment(&rest)));
    return RT_OK;
}

/* ---- Choosing rows and columns ---- */

static const entry *find_entry(const matrix *m, const row *r, size_t index)
{
    for (size_t e = r->entries.first; e < r->entries.first + r->entries.count; e++)
        if (m->entries[e].index == index)
            return &m->entries[e];
    return NULL;
}

static size_t wanted_weight_index(const rt_read_options *options)
{
    size_t index = RT_NO_POSITION;
    if (options->features_only || options->terms)
        return RT_NO_POSITION;
    if (options->schema && rt_trained_without_columns(options->schema))
        index = options->schema->layout.weight;
    else if (options->schema || !options->weight ||
             !rt_parse_index(&index, rt_text_of(options->weight)))
        return RT_NO_POSITION;
    return index;
}

/* The index of the weights, or RT_NO_POSITION if no row has one. */
static size_t weight_index(const matrix *m, const rt_read_options *options)
{
    const size_t index = m->weight;
    for (size_t r = 0; index != RT_NO_POSITION && r < m->row_count; r++)
        if (find_entry(m, &m->rows[r], index))
            return index;
    return options->schema ? RT_NO_POSITION : index;
}

static void drop_weightless_rows(matrix *m, rt_reader *reader, size_t weight)
{
    size_t kept = 0;
    for (size_t r = 0; r < m->row_count; r++) {
        const entry *e = find_entry(m, &m->rows[r], weight);
        if (e && e->value != 0)
            m->rows[kept++] = m->rows[r];
    }
    reader->dropped_rows = m->row_count - kept;
    m->row_count = kept;
}

/* One more than the top index, and a row that has that index. */
static size_t count_columns(const row **widest, const matrix *m)
{
    size_t columns = 0;
    for (const row *r = m->rows; r < m->rows + m->row_count; r++) {
        for (size_t e = r->entries.first; e < r->entries.first + r->entries.count; e++) {
            if (m->entries[e].index >= columns) {
                columns = m->entries[e].index + 1;
                *widest = r;
            }
        }
    }
    return columns;
}

static rt_status fit_to_schema(size_t *columns, const rt_reader *reader, const row *widest)
{
    const rt_schema *schema = reader->options.schema;
    const bool sparse = rt_trained_without_columns(schema);
    const size_t known = sparse ? schema->layout.columns : schema->feature_count;
    if (*columns > known && (!sparse || rt_schema_has_names(schema)))
        return RT_FAIL(RT_ERROR_DATA,
                       "%s, line %zu: index %zu is past the model's %zu features, which are "
                       "numbered from 0",
                       widest->file->source.path, widest->line, *columns - 1, known);
    if (*columns > known)
        rt_say(reader->context, RT_NOTE,
               "%s: ignoring indices from %zu to %zu, which the model's training data did not have",
               widest->file->source.path, known, *columns - 1);
    *columns = known;
    return RT_OK;
}

/* The files share their indices, so they are planned as one. */
static rt_status plan_columns(rt_reader *reader, const matrix *m, size_t weight)
{
    const row *widest = m->rows;
    rt_file *file = reader->files;
    file->columns = count_columns(&widest, m);
    if (reader->options.schema)
        RT_TRY(fit_to_schema(&file->columns, reader, widest));
    file->spare_columns = reader->options.terms != RT_TERMS_NONE;
    const size_t file_count = reader->file_count;
    reader->file_count = 1;
    const rt_status status = rt_plan(reader);
    reader->file_count = file_count;
    if (weight == RT_NO_POSITION)
        reader->table->weight = (rt_column){0};
    return status;
}

/* ---- Turning rows into columns ---- */

/* The column that keeps an entry, or NULL. */
static rt_column *column_of(const rt_reader *reader, const entry *e)
{
    const rt_file *file = reader->files;
    if (e->index >= file->columns || file->slots[e->index] == RT_NO_SLOT)
        return NULL;
    return rt_slot(reader->table, file->slots[e->index]);
}

static rt_status reserve_entries(rt_reader *reader, const matrix *m)
{
    rt_table *table = reader->table;
    for (const row *r = m->rows; r < m->rows + m->row_count; r++) {
        for (size_t e = r->entries.first; e < r->entries.first + r->entries.count; e++) {
            rt_column *column = column_of(reader, &m->entries[e]);
            if (column)
                column->entries++;
        }
    }
    const double *cells = RT_NEW(&table->arena, double, m->entry_count);
    const uint32_t *rows = RT_NEW(&table->arena, uint32_t, m->entry_count);
    RT_TRY(rt_arena_status(&table->arena));
    for (size_t slot = 0, first = 0; slot < rt_slot_count(table); slot++) {
        rt_column *column = rt_slot(table, slot);
        if (column == &table->label || !column->size)
            continue;
        column->sparse = true;
        column->stride = sizeof *cells;
        column->cells = cells + first;
        column->entry_rows = rows + first;
        first += column->entries;
        column->entries = 0;
    }
    return RT_OK;
}

static rt_status fill_table(rt_reader *reader, const matrix *m)
{
    rt_table *table = reader->table;
    double *labels = RT_NEW(&table->arena, double, m->row_count);
    RT_TRY(reserve_entries(reader, m));
    table->label.cells = labels;
    table->label.stride = sizeof *labels;
    for (size_t i = 0; i < m->row_count; i++) {
        const row *r = &m->rows[i];
        labels[i] = r->label;
        RT_TRY(rt_set_origin(reader, i, r->file, r->line));
        for (size_t e = r->entries.first; e < r->entries.first + r->entries.count; e++) {
            rt_column *column = column_of(reader, &m->entries[e]);
            if (!column)
                continue;
            ((double *)column->cells)[column->entries] = m->entries[e].value;
            ((uint32_t *)column->entry_rows)[column->entries++] = (uint32_t)i;
        }
    }
    return RT_OK;
}

/* A sum wants three columns at most, and takes them dense. */
static rt_status fill_terms(rt_reader *reader, const matrix *m)
{
    rt_table *table = reader->table;
    const rt_file *file = reader->files;
    if (reader->options.weight)
        table->weight.size = sizeof(rt_column);
    RT_TRY(rt_create_dense_cells(table, RT_FLOAT64));
    const size_t label_slot = file->slots[file->columns];
    for (size_t i = 0; i < m->row_count; i++) {
        const row *r = &m->rows[i];
        RT_TRY(rt_set_origin(reader, i, r->file, r->line));
        if (label_slot != RT_NO_SLOT)
            ((double *)rt_slot(table, label_slot)->cells)[i] = r->label;
        for (size_t e = r->entries.first; e < r->entries.first + r->entries.count; e++) {
            const rt_column *column = column_of(reader, &m->entries[e]);
            if (column)
                ((double *)column->cells)[i] = m->entries[e].value;
        }
    }
    return RT_OK;
}

rt_status rt_read_libsvm(rt_reader *reader)
{
    const char *path = reader->files[0].source.path;
    if (rt_is_missing_value(&reader->missing, 0))
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "%s is LibSVM, where an absent entry is 0, so --missing cannot list 0",
                       path);
    matrix m = {.weight = wanted_weight_index(&reader->options)};
    for (size_t i = 0; i < reader->file_count; i++)
        RT_TRY(parse_file(&m, reader, &reader->files[i]));
    const size_t weight = weight_index(&m, &reader->options);
    if (weight != RT_NO_POSITION)
        drop_weightless_rows(&m, reader, weight);
    RT_TRY(rt_set_rows(reader, m.row_count));
    RT_TRY(plan_columns(reader, &m, weight));

    if (!reader->options.schema)
        rt_say(reader->context, RT_NOTE, "%s: LibSVM, with indices up to %zu", path,
               reader->files[0].columns - 1);
    else if (reader->options.weight && weight == RT_NO_POSITION && !reader->options.features_only)
        rt_say(reader->context, RT_WARNING, "%s: no weights were found for --weight", path);
    if (m.has_queries)
        rt_say(reader->context, RT_NOTE, "ignoring the qid: fields");
    return reader->options.terms ? fill_terms(reader, &m) : fill_table(reader, &m);
}
