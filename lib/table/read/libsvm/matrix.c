/* A table from LibSVM. One pass counts the entries of each index, and a second parses each value
 * straight into its sparse column. */
#include "table/read/libsvm/syntax.h"

#include "table/utf8.h"

typedef struct tally {
    uint32_t entries;  /* that are yet to be filled in */
    uint32_t last_row; /* 1 + the latest that has the index */
} tally;

typedef struct matrix {
    rt_reader *reader;
    size_t weight;       /* its index, or RT_NO_POSITION */
    size_t rows;         /* so far in this pass */
    size_t lines_before; /* this rank's part of a divided file */

    tally *tallies;  /* for each index */
    size_t columns;  /* 1 + the top index */
    int64_t *occurs; /* for each index, whether any rank has an entry */
    bool has_queries;

    size_t known_columns; /* a higher index that fills no slot is an error */
    const char **ids;     /* the levels of the group: one for each run of rows */
    rt_slab id_texts;
} matrix;

/* ---- Lines ---- */

typedef rt_status line_visitor(matrix *m, const rt_libsvm_line *r);

static rt_status visit_lines(matrix *m, line_visitor *visit)
{
    const rt_reader *reader = m->reader;
    m->rows = 0;
    for (const rt_file *file = reader->files; file < reader->files + reader->file_count; file++) {
        rt_libsvm_line r = {.file = file, .number = m->lines_before};
        for (rt_text rest = file->source.part;
             rt_libsvm_take_line(&r, &rest, reader->options.features_only);)
            RT_TRY(visit(m, &r));
    }
    return RT_OK;
}

static rt_status count_lines_before(matrix *m)
{
    rt_reader *reader = m->reader;
    size_t own = 0, *lines = RT_NEW(&reader->scratch, size_t, rt_ranks(reader->context));
    RT_TRY(rt_arena_status(&reader->scratch));
    for (rt_text rest = reader->files->source.part; rest.length; own++)
        rt_take_line(&rest);
    RT_TRY(rt_all_gather_equal(lines, reader->context, &own, sizeof own));
    m->lines_before = rt_total_of(lines, rt_rank(reader->context));
    return RT_OK;
}

/* ---- Weights ---- */

static size_t wanted_weight_index(const rt_read_options *options)
{
    size_t index;
    if (options->features_only || options->terms)
        return RT_NO_POSITION;
    if (options->weight && !options->resuming &&
        rt_parse_index(&index, rt_text_of(options->weight)))
        return index < RT_MAX_COLUMNS ? index : RT_NO_POSITION;
    if (options->schema && rt_trained_without_columns(options->schema))
        return rt_side_position(&options->schema->layout, RT_WEIGHT_SIDE);
    return RT_NO_POSITION;
}

static rt_status stop_at_weight(matrix *m, const rt_libsvm_line *r)
{
    rt_libsvm_pair p;
    RT_TRY(rt_libsvm_find(&p, r, m->weight));
    return p.word.length ? RT_ERROR_ABORTED : RT_OK;
}

/* Data for a model has no weights, rather than weights of 0, if no line has their index. */
static rt_status find_weights(matrix *m)
{
    m->weight = wanted_weight_index(&m->reader->options);
    if (m->weight == RT_NO_POSITION || !m->reader->options.schema)
        return RT_OK;
    const rt_status status = visit_lines(m, stop_at_weight);
    bool found = status == RT_ERROR_ABORTED;
    RT_TRY(found ? RT_OK : status);
    RT_TRY(rt_any(m->reader->context, &found));
    if (!found)
        m->weight = RT_NO_POSITION;
    return RT_OK;
}

static rt_status weigh_line(double *weight, const matrix *m, const rt_libsvm_line *r)
{
    *weight = m->weight == RT_NO_POSITION;
    rt_libsvm_pair p = {0};
    if (m->weight != RT_NO_POSITION)
        RT_TRY(rt_libsvm_find(&p, r, m->weight));
    return p.word.length ? rt_libsvm_value(weight, &m->reader->missing_target, r, p) : RT_OK;
}

/* ---- The first pass ---- */

static rt_status count_pair(matrix *m, const rt_libsvm_line *r, rt_libsvm_pair p)
{
    if (p.index >= m->columns) {
        m->columns = p.index + 1;
        RT_TRY(RT_RESERVE(&m->reader->scratch, m->tallies, m->columns));
    }
    tally *t = &m->tallies[p.index];
    if (t->last_row == m->rows)
        return rt_libsvm_refuse(r, p.word, "repeats an index of its line");
    *t = (tally){t->entries + 1, (uint32_t)m->rows};
    return RT_OK;
}

static rt_status count_line(matrix *m, const rt_libsvm_line *r)
{
    double label, weight;
    RT_TRY(rt_libsvm_label(&label, m->reader, r));
    RT_TRY(weigh_line(&weight, m, r));
    m->reader->dropped_rows += weight == 0;
    if (weight == 0 || ++m->rows > RT_MAX_ROWS)
        return RT_OK;
    size_t queries = 0;
    for (rt_text rest = r->pairs, word; (word = rt_take_word(&rest)).length;) {
        rt_libsvm_pair p;
        RT_TRY(rt_libsvm_split(&p, r, word));
        if (p.index != RT_QID_INDEX)
            RT_TRY(count_pair(m, r, p));
        else if (queries++)
            return rt_libsvm_refuse(r, word, "is a second qid: in its line");
    }
    m->has_queries |= queries > 0;
    return RT_OK;
}

static size_t entries_at(const matrix *m, size_t index)
{
    return index < m->columns ? m->tallies[index].entries : 0;
}

static bool occurs(const matrix *m, size_t index)
{
    return index < m->columns && m->occurs[index];
}

static rt_status share_indices(matrix *m)
{
    rt_reader *reader = m->reader;
    RT_TRY(rt_any(reader->context, &m->has_queries));
    RT_TRY(rt_all_reduce_size(reader->context, &m->columns, RT_MAX_INT64));
    RT_TRY(RT_RESERVE(&reader->scratch, m->tallies, m->columns));
    RT_TRY(RT_RESERVE(&reader->scratch, m->occurs, m->columns));
    for (size_t index = 0; index < m->columns; index++)
        m->occurs[index] = entries_at(m, index) > 0;
    return rt_all_reduce(reader->context, m->occurs, m->columns, RT_MAX_INT64);
}

/* ---- Columns ---- */

/* The files share their indices, so they are planned as one. */
static rt_status plan_columns(matrix *m)
{
    rt_reader *reader = m->reader;
    const rt_schema *schema = reader->options.schema;
    const bool sparse = schema && rt_trained_without_columns(schema);
    const size_t known = sparse ? schema->layout.columns : schema ? schema->feature_count : 0;
    rt_file *file = reader->files;
    file->columns = rt_max(m->columns, known);
    file->spare_columns = reader->options.terms != RT_TERMS_NONE;
    const size_t file_count = reader->file_count;
    reader->file_count = 1;
    const rt_status status = rt_plan(reader);
    reader->file_count = file_count;
    RT_TRY(status);

    const bool ignores_others = sparse && !rt_schema_has_names(schema);
    m->known_columns = schema && !ignores_others ? known : file->columns;
    size_t top = m->columns;
    while (top > known && (!occurs(m, top - 1) || file->slots[top - 1] != RT_NO_SLOT))
        top--;
    if (ignores_others && top > known)
        rt_say(reader->context, RT_NOTE,
               "%s: ignoring indices from %zu to %zu, which the model's training data did not have",
               file->source.path, known, top - 1);
    return RT_OK;
}

/* For a model, a side column whose index is in no line is absent, rather than all zeros. */
static rt_status settle_absent_sides(const matrix *m)
{
    const rt_reader *reader = m->reader;
    rt_table *table = reader->table;
    if (m->weight == RT_NO_POSITION) {
        table->weight = (rt_column){0};
        if (reader->options.weight && !reader->options.features_only)
            return RT_FAIL(RT_ERROR_DATA,
                           "%s: no weights were found for {weight}; give an index that its lines "
                           "have, or leave the option out",
                           reader->files->source.path);
    }
    if (!occurs(m, rt_side_position(&table->layout, RT_GROUP_SIDE)))
        table->group = (rt_column){0};
    size_t margins = 0;
    for (size_t side = RT_MARGIN_SIDE; side < rt_side_count(table); side++)
        margins += occurs(m, rt_side_position(&table->layout, side));
    if (table->base_margin_count && !margins && !reader->options.base_margin)
        return rt_lacks_base_margin(reader, reader->files, RT_MARGIN_SIDE);
    return RT_OK;
}

/* The qid: fields are the group, unless that has an index. */
static rt_status settle_queries(const matrix *m, bool are_asked)
{
    const rt_reader *reader = m->reader;
    rt_table *table = reader->table;
    const bool has_index = rt_side_position(&table->layout, RT_GROUP_SIDE) != RT_NO_POSITION;
    if (are_asked && has_index)
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "%s: the model's group is an index, not qid:; leave out {group}",
                       reader->files->source.path);
    if (are_asked && !m->has_queries && !reader->options.schema)
        return RT_FAIL(RT_ERROR_ARGUMENT, "%s has no qid: fields for {group}",
                       reader->files->source.path);
    if (!m->has_queries || reader->options.features_only)
        return RT_OK;
    if (has_index || reader->options.terms)
        rt_say(reader->context, RT_NOTE, "ignoring the qid: fields");
    else
        table->group = (rt_column){.size = sizeof(rt_column), .name = RT_QID, .categorical = true};
    return RT_OK;
}

/* The label and the group are dense, and so are the three columns at most of a sum. */
static rt_status create_cells(matrix *m)
{
    rt_table *table = m->reader->table;
    const rt_file *file = m->reader->files;
    if (m->reader->options.terms) {
        if (file->slots[file->columns] != RT_NO_SLOT) /* the labels have no position to plan by */
            rt_slot(table, file->slots[file->columns])->size = sizeof(rt_column);
        return rt_create_dense_cells(table, RT_FLOAT64);
    }
    size_t entries = 0;
    for (size_t index = 0; index < file->columns; index++)
        entries += file->slots[index] == RT_NO_SLOT ? 0 : entries_at(m, index);
    const double *cells = RT_NEW(&table->arena, double, entries);
    const uint32_t *rows = RT_NEW(&table->arena, uint32_t, entries);
    table->label.cells = RT_NEW(&table->arena, double, table->label.size ? table->rows : 0);
    table->group.cells = RT_NEW(&table->arena, double, table->group.size ? table->rows : 0);
    table->label.stride = table->group.stride = sizeof(double);
    RT_TRY(rt_arena_status(&table->arena));
    for (size_t index = 0; index < file->columns; index++) {
        rt_column *column =
            file->slots[index] == RT_NO_SLOT ? NULL : rt_slot(table, file->slots[index]);
        if (!column || !column->size || column == &table->group)
            continue;
        column->sparse = true;
        column->stride = sizeof *cells;
        column->cells = cells;
        column->entry_rows = rows;
        cells += entries_at(m, index);
        rows += entries_at(m, index);
    }
    return RT_OK;
}

/* ---- The second pass ---- */

static rt_status changed(const rt_libsvm_line *r)
{
    return RT_FAIL(RT_ERROR_FILE, "%s changed while it was read; try again", r->file->source.path);
}

/* Ids stay text, so that long integers stay apart. Each run of one id gets a level. */
static rt_status fill_id(matrix *m, const rt_libsvm_line *r, rt_libsvm_pair p)
{
    rt_table *table = m->reader->table;
    rt_column *group = &table->group;
    double *code = (double *)group->cells + m->rows;
    if (rt_read_cell(code, &m->reader->missing_target, p.value) == RT_FORM_MISSING)
        return RT_OK;
    if (rt_utf8_prefix(p.value.at, p.value.length) < p.value.length)
        return rt_libsvm_refuse(r, p.word, rt_phrase_of(RT_NOT_UTF8).text);
    if (!m->ids || !rt_text_equal(p.value, rt_text_of(m->ids[group->level_count - 1]))) {
        const char *id = rt_slab_copy(&m->id_texts, &table->arena, p.value);
        RT_TRY(rt_arena_status(&table->arena));
        RT_TRY(RT_RESERVE(&table->arena, m->ids, group->level_count + 1));
        m->ids[group->level_count++] = id;
        group->levels = m->ids;
    }
    *code = (double)(group->level_count - 1);
    return RT_OK;
}

static rt_status fill_entry(matrix *m, const rt_libsvm_line *r, rt_libsvm_pair p)
{
    const rt_reader *reader = m->reader;
    if (!entries_at(m, p.index))
        return changed(r);
    m->tallies[p.index].entries--;
    const size_t slot = reader->files->slots[p.index];
    if (slot == RT_NO_SLOT && p.index >= m->known_columns)
        return RT_FAIL(RT_ERROR_DATA,
                       "%s, line %zu: index %zu is past the model's %zu features, which are "
                       "numbered from 0",
                       r->file->source.path, r->number, p.index, m->known_columns);
    rt_column *column = slot == RT_NO_SLOT ? NULL : rt_slot(reader->table, slot);
    if (!column || !column->size)
        return RT_OK;
    double value;
    RT_TRY(rt_libsvm_value(&value, rt_missing_in(reader, slot), r, p));
    if (column->sparse)
        ((uint32_t *)column->entry_rows)[column->entries] = (uint32_t)m->rows;
    ((double *)column->cells)[column->sparse ? column->entries++ : m->rows] = value;
    return RT_OK;
}

static rt_status fill_label(const matrix *m, const rt_libsvm_line *r)
{
    const rt_reader *reader = m->reader;
    double label = 0;
    RT_TRY(rt_libsvm_label(&label, reader, r));
    const size_t slot = reader->options.terms ? reader->files->slots[reader->files->columns]
                                              : rt_slot_of_side(reader, RT_LABEL_SIDE);
    if (slot != RT_NO_SLOT)
        ((double *)rt_slot(reader->table, slot)->cells)[m->rows] = label;
    return RT_OK;
}

static rt_status fill_line(matrix *m, const rt_libsvm_line *r)
{
    const rt_table *table = m->reader->table;
    double weight;
    RT_TRY(weigh_line(&weight, m, r));
    if (weight == 0)
        return RT_OK;
    if (m->rows == table->rows)
        return changed(r);
    RT_TRY(rt_set_origin(m->reader, m->rows, r->file, r->number));
    RT_TRY(fill_label(m, r));

    const size_t group = rt_min(rt_side_position(&table->layout, RT_GROUP_SIDE), RT_QID_INDEX);
    rt_libsvm_pair id = {.value = rt_text_of(group == RT_QID_INDEX ? "" : "0")};
    for (rt_text rest = r->pairs, word; (word = rt_take_word(&rest)).length;) {
        rt_libsvm_pair p;
        RT_TRY(rt_libsvm_split(&p, r, word));
        if (p.index == group)
            id = p;
        else if (p.index != RT_QID_INDEX)
            RT_TRY(fill_entry(m, r, p));
    }
    if (table->group.size)
        RT_TRY(fill_id(m, r, id));
    m->rows++;
    return RT_OK;
}

rt_status rt_read_libsvm(rt_reader *reader)
{
    rt_read_options *options = &reader->options;
    const char *path = reader->files[0].source.path;
    if (rt_is_missing_value(&reader->missing, 0))
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "%s is LibSVM, where an absent entry is 0, so {missing} cannot list 0",
                       path);
    const bool asks_for_queries = options->group && strcmp(options->group, RT_QID) == 0;
    if (asks_for_queries && !options->resuming) /* they are the default, and no column */
        options->group = NULL;

    matrix m = {.reader = reader};
    if (reader->is_divided)
        RT_TRY(count_lines_before(&m));
    RT_TRY(find_weights(&m));
    RT_TRY(visit_lines(&m, count_line));
    RT_TRY(rt_set_rows(reader, m.rows));
    RT_TRY(share_indices(&m));
    RT_TRY(plan_columns(&m));
    if (options->schema)
        RT_TRY(settle_absent_sides(&m));
    RT_TRY(settle_queries(&m, asks_for_queries));
    if (!options->schema && m.columns) /* the labels of a sum need no index */
        rt_say(reader->context, RT_NOTE, "%s: LibSVM, with indices up to %zu%s", path,
               m.columns - 1, reader->table->group.name ? " and groups by qid:" : "");
    RT_TRY(create_cells(&m));
    return visit_lines(&m, fill_line);
}
