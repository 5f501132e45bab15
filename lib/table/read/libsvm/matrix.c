/* A table from LibSVM. One pass counts the entries of each index, and a second parses each value
 * straight into its sparse column. */
#include "table/read/libsvm/syntax.h"

#include "table/columns/dictionary.h"

typedef struct tally {
    uint32_t entries;  /* that are yet to be filled in */
    uint32_t last_row; /* 1 + the latest that has the index */
} tally;

typedef struct matrix {
    rt_binding *binding;
    size_t rows;         /* so far in this pass */
    size_t lines_before; /* this rank's part of a divided file */

    tally *tallies;  /* for each index */
    size_t columns;  /* 1 + the top index */
    int64_t *occurs; /* for each index, whether any rank has an entry */
    bool has_queries;

    size_t known_columns; /* a higher index that fills no column is an error */
    rt_dictionary ids;    /* of the groups, which stay text so that long integers stay apart */
} matrix;

/* ---- Lines ---- */

typedef rt_status line_visitor(matrix *m, const rt_libsvm_line *r);

static rt_status visit_lines(matrix *m, line_visitor *visit)
{
    const rt_binding *binding = m->binding;
    m->rows = 0;
    for (const rt_file *file = binding->files; file < binding->files + binding->file_count;
         file++) {
        rt_libsvm_line r = {.file = file, .number = m->lines_before};
        for (rt_text rest = file->source->part;
             rt_libsvm_take_line(&r, &rest, binding->options.features_only);)
            RT_TRY(visit(m, &r));
    }
    return RT_OK;
}

static rt_status count_lines_before(matrix *m)
{
    rt_binding *binding = m->binding;
    size_t own = 0, *lines = RT_NEW(&binding->scratch, size_t, rt_ranks(binding->context));
    RT_TRY(rt_arena_status(&binding->scratch));
    for (rt_text rest = binding->files->source->part; rest.length; own++)
        rt_take_line(&rest);
    RT_TRY(rt_all_gather_equal(lines, binding->context, &own, sizeof own));
    m->lines_before = rt_total_of(lines, rt_rank(binding->context));
    return RT_OK;
}

/* ---- The first pass ---- */

static rt_status count_pair(matrix *m, const rt_libsvm_line *r, rt_libsvm_pair p)
{
    if (p.index >= m->columns) {
        m->columns = p.index + 1;
        RT_TRY(RT_RESERVE(&m->binding->scratch, m->tallies, m->columns));
    }
    tally *t = &m->tallies[p.index];
    if (t->last_row == m->rows)
        return rt_libsvm_refuse(r, p.word, "repeats an index of its line");
    *t = (tally){t->entries + 1, (uint32_t)m->rows};
    return RT_OK;
}

static rt_status count_line(matrix *m, const rt_libsvm_line *r)
{
    if (++m->rows > RT_MAX_ROWS)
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
    rt_binding *binding = m->binding;
    RT_TRY(rt_any(binding->context, &m->has_queries));
    RT_TRY(rt_all_reduce_size(binding->context, &m->columns, RT_MAX_INT64));
    RT_TRY(RT_RESERVE(&binding->scratch, m->tallies, m->columns));
    RT_TRY(RT_RESERVE(&binding->scratch, m->occurs, m->columns));
    for (size_t index = 0; index < m->columns; index++)
        m->occurs[index] = entries_at(m, index) > 0;
    return rt_all_reduce(binding->context, m->occurs, m->columns, RT_MAX_INT64);
}

/* ---- Columns ---- */

/* The files share their indices, so they are planned as one. */
static rt_status plan_columns(matrix *m)
{
    rt_binding *binding = m->binding;
    const rt_schema *schema = binding->options.schema;
    const bool sparse = schema && rt_trained_without_columns(schema);
    const size_t known = sparse ? schema->layout.columns : schema ? schema->feature_count : 0;
    rt_file *file = binding->files;
    file->columns = rt_max(m->columns, known);
    const size_t file_count = binding->file_count;
    binding->file_count = 1;
    const rt_status status = rt_plan(binding);
    binding->file_count = file_count;
    RT_TRY(status);

    const bool ignores_others = sparse && !rt_schema_has_names(schema);
    m->known_columns = schema && !ignores_others ? known : file->columns;
    size_t top = m->columns;
    while (top > known && (!occurs(m, top - 1) || file->column_ids[top - 1] != RT_NO_COLUMN))
        top--;
    if (ignores_others && top > known)
        rt_say(binding->context, RT_NOTE,
               "%s: ignoring indices from %zu to %zu, which the model's training data did not have",
               file->path, known, top - 1);
    return RT_OK;
}

/* For a model, a side column whose index is in no line is absent, rather than all zeros. */
static rt_status settle_absent_sides(const matrix *m)
{
    const rt_binding *binding = m->binding;
    rt_table *table = binding->table;
    if (!occurs(m, rt_side_position(&table->layout, RT_WEIGHT_SIDE))) {
        table->weight = (rt_column){0};
        if (binding->options.weight && !binding->options.features_only)
            return RT_FAIL(RT_ERROR_DATA,
                           "%s: no weights were found for {weight}; give an index that its lines "
                           "have, or leave the option out",
                           binding->files->path);
    }
    if (!occurs(m, rt_side_position(&table->layout, RT_GROUP_SIDE)))
        table->group = (rt_column){0};
    size_t margins = 0;
    for (size_t side = rt_margin_side(table); side < rt_side_count(table); side++)
        margins += occurs(m, rt_side_position(&table->layout, side));
    if (table->base_margin_count && !margins && !binding->options.base_margin)
        return rt_lacks_base_margin(binding, binding->files, rt_margin_side(table));
    return RT_OK;
}

/* The qid: fields are the group, unless that has an index. */
static rt_status settle_queries(const matrix *m, bool are_asked)
{
    const rt_binding *binding = m->binding;
    rt_table *table = binding->table;
    const bool has_index = rt_side_position(&table->layout, RT_GROUP_SIDE) != RT_NO_POSITION;
    if (are_asked && has_index)
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "%s: the model's group is an index, not qid:; leave out {group}",
                       binding->files->path);
    if (are_asked && !m->has_queries && !binding->options.schema)
        return RT_FAIL(RT_ERROR_ARGUMENT, "%s has no qid: fields for {group}",
                       binding->files->path);
    if (!m->has_queries || binding->options.features_only)
        return RT_OK;
    if (has_index || binding->options.terms)
        rt_say(binding->context, RT_NOTE, "ignoring the qid: fields");
    else
        table->group = (rt_column){.size = sizeof(rt_column), .name = RT_QID, .categorical = true};
    return RT_OK;
}

/* The label and the group are dense. Every other column has room for its entries. */
static rt_status create_cells(matrix *m)
{
    rt_binding *binding = m->binding;
    const rt_table *table = binding->table;
    const rt_file *file = binding->files;
    size_t entries = 0;
    for (size_t index = 0; index < file->columns; index++)
        entries += file->column_ids[index] == RT_NO_COLUMN ? 0 : entries_at(m, index);
    const double *cells = RT_NEW(&binding->cells, double, entries);
    const uint32_t *rows = RT_NEW(&binding->cells, uint32_t, entries);
    RT_TRY(rt_arena_status(&binding->cells));
    for (size_t index = 0; index < file->columns; index++) {
        rt_column *column = file->column_ids[index] == RT_NO_COLUMN
                                ? NULL
                                : rt_column_by_id(table, file->column_ids[index]);
        if (!column || !column->size || column == &table->group)
            continue;
        rt_set_cells(column, cells);
        column->sparse = true;
        column->entry_rows = rows;
        if (rt_wants_exact_integers(binding, file->column_ids[index]))
            column->remainders = RT_NEW(&binding->cells, double, entries_at(m, index));
        cells += entries_at(m, index);
        rows += entries_at(m, index);
    }
    for (size_t column_id = 0; column_id < rt_column_count(table); column_id++) {
        rt_column *column = rt_column_by_id(table, column_id);
        if (!column->size || column->sparse)
            continue;
        rt_set_cells(column, RT_NEW(&binding->cells, double, table->rows));
        column->remainders = RT_NEW(&binding->cells, double, table->rows);
        column->holds = RT_INTEGER;
    }
    binding->owns_cells = true;
    return rt_arena_status(&binding->cells);
}

/* ---- The second pass ---- */

static rt_status changed(const rt_libsvm_line *r)
{
    return RT_FAIL(RT_ERROR_FILE, "%s changed while it was read; try again", r->file->path);
}

static rt_status fill_cell(const matrix *m, rt_column *column, const rt_libsvm_line *r,
                           rt_libsvm_pair p)
{
    rt_cell cell;
    RT_TRY(rt_libsvm_value(&cell, m->binding, r, p));
    const size_t index = column->sparse ? column->entries++ : m->rows;
    if (column->sparse)
        ((uint32_t *)column->entry_rows)[index] = (uint32_t)m->rows;
    ((double *)column->cells)[index] = cell.value;
    if (cell.traits & RT_IS_LONG && column->remainders)
        ((double *)column->remainders)[index] = cell.remainder;
    column->holds = cell.traits & RT_IS_REAL ? RT_NUMBER : column->holds;
    return RT_OK;
}

static rt_status fill_entry(matrix *m, const rt_libsvm_line *r, rt_libsvm_pair p)
{
    const rt_binding *binding = m->binding;
    if (!entries_at(m, p.index))
        return changed(r);
    m->tallies[p.index].entries--;
    const size_t column_id = binding->files->column_ids[p.index];
    if (column_id == RT_NO_COLUMN && p.index >= m->known_columns)
        return RT_FAIL(RT_ERROR_DATA,
                       "%s, line %zu: index %zu is past the model's %zu features, which are "
                       "numbered from 0",
                       r->file->path, r->number, p.index, m->known_columns);
    rt_column *column =
        column_id == RT_NO_COLUMN ? NULL : rt_column_by_id(binding->table, column_id);
    return column && column->size ? fill_cell(m, column, r, p) : RT_OK;
}

static rt_status fill_line(matrix *m, const rt_libsvm_line *r)
{
    rt_table *table = m->binding->table;
    const size_t label = m->binding->files->label_id;
    if (m->rows == table->rows)
        return changed(r);
    RT_TRY(rt_add_origin(table, (rt_origin){m->rows, r->file->path, .first_line = r->number}));
    if (label != RT_NO_COLUMN)
        RT_TRY(fill_cell(m, rt_column_by_id(table, label), r,
                         (rt_libsvm_pair){0, r->label, r->label}));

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
        ((double *)table->group.cells)[m->rows] = (double)rt_dictionary_add(&m->ids, id.value);
    m->rows++;
    return RT_OK;
}

rt_status rt_read_libsvm(rt_binding *binding)
{
    rt_read_options *options = &binding->options;
    const char *path = binding->files[0].path;
    const bool asks_for_queries = options->group && strcmp(options->group, RT_QID) == 0;
    if (asks_for_queries && !options->resuming) /* they are the default, and no column */
        options->group = NULL;

    matrix m = {.binding = binding};
    if (binding->is_divided)
        RT_TRY(count_lines_before(&m));
    RT_TRY(visit_lines(&m, count_line));
    RT_TRY(rt_set_rows(binding, m.rows));
    RT_TRY(share_indices(&m));
    RT_TRY(plan_columns(&m));
    if (options->schema)
        RT_TRY(settle_absent_sides(&m));
    RT_TRY(settle_queries(&m, asks_for_queries));
    if (!options->schema && m.columns) /* the labels of a sum need no index */
        rt_say(binding->context, RT_NOTE, "%s: LibSVM, with indices up to %zu%s", path,
               m.columns - 1, binding->table->group.name ? " and groups by qid:" : "");
    RT_TRY(create_cells(&m));
    const rt_status status = visit_lines(&m, fill_line);
    if (binding->table->group.size)
        RT_TRY(rt_dictionary_hand_over(&binding->table->group, &binding->table->arena, &m.ids));
    return status;
}
