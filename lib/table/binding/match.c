/* Finding a model's columns in a file. */
#include "table/binding/binding.h"

typedef struct matcher {
    const rt_binding *binding;
    const rt_read_options *options;
    const rt_schema *schema;
    rt_file *file;
    size_t sides;   /* of the table, which may have other base margins than the model */
    size_t margins; /* the first of those */
    size_t *chosen; /* for each, the position that an option gives it, or RT_NO_POSITION */
    rt_arena *scratch;
} matcher;

/* `"w"` or `3`, for a side column that has a name or a position in the model. */
static rt_phrase cite_side(const rt_schema *schema, size_t side)
{
    if (rt_schema_side_name(schema, side))
        return rt_quote(rt_schema_side_name(schema, side));
    return rt_phrase_of("%zu", rt_side_position(&schema->layout, side));
}

static bool can_cite_side(const rt_schema *schema, size_t side)
{
    return rt_schema_side_name(schema, side) ||
           rt_side_position(&schema->layout, side) != RT_NO_POSITION;
}

/* When resuming, the model decides, and the options are checked against it. But one that was
 * trained on arrays may not know where a file has its label or its weights. */
static bool is_asked(const matcher *m, size_t side)
{
    const bool is_open = rt_trained_without_columns(m->schema) && !can_cite_side(m->schema, side) &&
                         m->binding->format != RT_LIBSVM && side < m->margins;
    return (!m->options->resuming || is_open) && side < m->binding->asked_count &&
           m->binding->asked[side].at;
}

/* Finds the column that an option names. An option that repeats the model's own name for the column
 * adds nothing to the model, so the file need not have it. */
static rt_status choose(const matcher *m, size_t side)
{
    if (!is_asked(m, side))
        return RT_OK;
    const rt_text column = m->binding->asked[side];
    m->chosen[side] = rt_find_column(m->file, column);
    if (rt_is_called(rt_schema_side_name(m->schema, side), column))
        return RT_OK;
    return rt_require_column(&m->chosen[side], m->binding, m->file, column,
                             rt_side_info(m->binding->table, side)->option);
}

static rt_status place_chosen(const matcher *m)
{
    for (size_t side = 0; side < m->sides; side++) {
        const size_t position = m->chosen[side];
        if (position == RT_NO_POSITION || !rt_reads_side(m->binding, side))
            continue;
        const size_t held = m->file->column_ids[position];
        m->file->column_ids[position] = rt_id_of_side(m->binding, side);
        if (held == RT_NO_COLUMN)
            continue;
        const rt_role rival = rt_role_of_column(m->binding->table, held);
        return RT_FAIL(RT_ERROR_ARGUMENT, "%s: column %zu cannot be both the %s and %s %s%s",
                       m->file->path, position, rt_side_info(m->binding->table, side)->noun,
                       rival == RT_FEATURE || rival == RT_BASE_MARGIN ? "a" : "the",
                       rt_roles[rival].noun, rival == RT_FEATURE ? " of the model" : "");
    }
    return RT_OK;
}

/* ---- Columns that must be there ---- */

rt_status rt_lacks_base_margin(const rt_binding *binding, const rt_file *file, size_t side)
{
    const rt_schema *schema = binding->options.schema;
    const rt_phrase column = can_cite_side(schema, side)
                                 ? rt_phrase_of(", column %s", cite_side(schema, side).text)
                                 : (rt_phrase){""};
    const bool is_index = binding->format == RT_LIBSVM && rt_trained_without_columns(schema);
    return RT_FAIL(
        RT_ERROR_DATA, "%s lacks the base margin that the model was trained with%s; add it, %s%s",
        file->path, column.text, is_index ? "as INDEX:0 if it is zero" : "even if it is all zeros",
        binding->options.resuming
            ? ""
            : rt_phrase_of(", or to predict or evaluate, name another with {base_margin}").text);
}

static rt_status lacks_label(const matcher *m, size_t side)
{
    const char *name = rt_schema_side_name(m->schema, side), *path = m->file->path;
    const bool may_name = !m->options->resuming || !can_cite_side(m->schema, side);
    if (name && m->file->names.count)
        return RT_FAIL(RT_ERROR_DATA, "%s has no label column %s; %s%s", path, rt_quote(name).text,
                       may_name ? rt_phrase_of("name another with {label}; ").text : "",
                       rt_names_suggest(&m->file->names, rt_text_of(name)).text);
    return RT_FAIL(RT_ERROR_DATA,
                   "%s has the model's features, but no label was found among its %zu columns%s; "
                   "add one%s",
                   path, m->file->columns,
                   m->sides > m->margins ? ", which must hold the base margins too" : "",
                   may_name ? rt_phrase_of(", or name it with {label}").text : "");
}

static rt_status check_found(const matcher *m)
{
    bool *found = RT_NEW(m->scratch, bool, m->sides);
    RT_TRY(rt_arena_status(m->scratch));
    const size_t features = m->schema->feature_count;
    for (size_t p = 0; p < m->file->columns; p++)
        if (m->file->column_ids[p] != RT_NO_COLUMN && m->file->column_ids[p] >= features)
            found[m->file->column_ids[p] - features] = true;
    for (size_t side = m->margins; side < m->sides; side++)
        if (!found[side])
            return rt_lacks_base_margin(m->binding, m->file, side);
    const bool needs_label = m->binding->format != RT_LIBSVM && !m->options->features_only &&
                             (m->binding->format != RT_MEMORY || m->file->names.count);
    for (size_t k = 0; needs_label && k <= m->schema->later_label_count; k++)
        if (!found[rt_side_of_label(k)])
            return lacks_label(m, rt_side_of_label(k));
    return RT_OK;
}

rt_status rt_check_weights_found(const rt_binding *binding)
{
    const rt_schema *schema = binding->options.schema;
    if (binding->options.features_only || binding->table->weight.size ||
        !can_cite_side(schema, RT_WEIGHT_SIDE))
        return RT_OK;
    const rt_phrase column = cite_side(schema, RT_WEIGHT_SIDE);
    if (binding->options.resuming)
        return RT_FAIL(RT_ERROR_DATA, "%s lacks the model's weights, column %s; add them",
                       rt_name_table(binding->table).text, column.text);
    rt_say(binding->context, RT_WARNING,
           "%s lacks the model's weights, column %s, so every row has weight 1",
           rt_name_table(binding->table).text, column.text);
    return RT_OK;
}

/* ---- By name ---- */

static rt_status place_features_by_name(const matcher *m)
{
    const rt_names *names = &m->file->names;
    for (size_t f = 0; f < m->schema->feature_count; f++) {
        const rt_text name = rt_text_of(m->schema->features[f].name);
        const bool is_in_place = f < names->count && rt_text_equal(names->at[f], name);
        const size_t position = is_in_place ? f : rt_names_find(names, name);
        rt_text lacking = name;
        if (position != RT_NO_POSITION) {
            const size_t rival = m->file->column_ids[position];
            m->file->column_ids[position] = f;
            if (rival == RT_NO_COLUMN)
                continue;
            if (rt_text_equal(name, names->at[position])) /* the two differ only in case */
                lacking = rt_text_of(m->schema->features[rival].name);
        }
        return RT_FAIL(RT_ERROR_DATA, "%s has no column %s, which the model needs; %s",
                       m->file->path, rt_quote_text(lacking).text,
                       rt_names_suggest(names, lacking).text);
    }
    return RT_OK;
}

static rt_status match_by_name(const matcher *m)
{
    RT_TRY(place_features_by_name(m));
    for (size_t side = 0; side < m->sides; side++) {
        if (!rt_reads_side(m->binding, side) || m->binding->given)
            continue;
        RT_TRY(choose(m, side));
        const char *name = rt_schema_side_name(m->schema, side);
        if (is_asked(m, side) || !name)
            continue;
        const size_t position = rt_names_find(&m->file->names, rt_text_of(name));
        /* A feature's name may differ from it in case. */
        if (position != RT_NO_POSITION && m->file->column_ids[position] == RT_NO_COLUMN)
            m->chosen[side] = position;
    }
    return place_chosen(m);
}

/* ---- By position ---- */

/* Which of the training file's columns a file lacks. Each shape lacks those of the shapes before
 * it too, and none lacks a feature or a base margin. */
typedef enum shape { WHOLE, NO_LABEL, NO_WEIGHT, NO_GROUP, NO_IGNORED, SHAPE_COUNT } shape;

#define ABSENT (RT_NO_COLUMN - 1)

/* Gives each of the training file's columns its id, or ABSENT, and counts those present. An
 * option replaces what the model remembers of it. */
static size_t lay_out(size_t *column_ids, const matcher *m, shape s, bool has_ignored)
{
    const rt_layout *layout = &m->schema->layout;
    memset(column_ids, 0, layout->columns * sizeof *column_ids);
    for (size_t i = 0; i < layout->ignored_count; i++)
        column_ids[layout->ignored[i]] = has_ignored && s < NO_IGNORED ? RT_NO_COLUMN : ABSENT;
    for (size_t side = 0; side < layout->side_count; side++) {
        const bool is_present =
            side < m->sides && m->chosen[side] == RT_NO_POSITION &&
            (side >= m->margins || s < NO_LABEL + (side < RT_SINGLE_SIDES ? side : RT_LABEL_SIDE));
        if (layout->sides[side] != RT_NO_POSITION)
            column_ids[layout->sides[side]] = is_present ? rt_id_of_side(m->binding, side) : ABSENT;
    }
    size_t present = 0;
    for (size_t p = 0, feature = 0; p < layout->columns; p++) {
        if (column_ids[p] == 0) /* no side column has that id, since there is a feature */
            column_ids[p] = feature++;
        present += column_ids[p] != ABSENT;
    }
    return present;
}

/* Assigns the ids that are present, in order, to the file's columns that are not `taken`. */
static void assign_columns(const matcher *m, const size_t *column_ids, const bool *taken)
{
    for (size_t theirs = 0, ours = 0; ours < m->file->columns; ours++) {
        if (taken[ours])
            continue;
        while (column_ids[theirs] == ABSENT)
            theirs++;
        m->file->column_ids[ours] = column_ids[theirs++];
    }
}

/* Marks the columns that the options account for. `has_ignored` is false if they replace those that
 * the model ignores. */
static rt_status take_by_options(bool *taken, bool *has_ignored, const matcher *m)
{
    const char *ignore = m->options->resuming ? NULL : m->options->ignore;
    *has_ignored = true;
    for (rt_text list = rt_list_of(ignore); list.length;) {
        const size_t position = rt_find_column(m->file, rt_take_column(&list, m->file));
        if (position == RT_NO_POSITION)
            continue;
        taken[position] = true;
        *has_ignored = false;
    }
    for (size_t side = 0; side < m->sides; side++) {
        RT_TRY(choose(m, side));
        if (m->chosen[side] != RT_NO_POSITION && taken[m->chosen[side]])
            return RT_FAIL(RT_ERROR_ARGUMENT, "%s and {ignore} both name column %zu",
                           rt_name_option(rt_side_info(m->binding->table, side)->option).text,
                           m->chosen[side]);
    }
    for (size_t side = 0; side < m->sides; side++)
        if (m->chosen[side] != RT_NO_POSITION)
            taken[m->chosen[side]] = true;
    const rt_layout *layout = &m->schema->layout;
    const bool model_ignores_first = *has_ignored && layout->ignored_count && !layout->ignored[0];
    if (rt_names_start_with_index(&m->file->names) && !model_ignores_first)
        taken[0] = true;
    return RT_OK;
}

static rt_status wrong_count(const matcher *m, size_t taken)
{
    const rt_schema *schema = m->schema;
    const size_t columns = m->file->columns - taken;
    for (size_t side = m->margins, needed = schema->feature_count; side < m->sides; side++)
        if (m->chosen[side] == RT_NO_POSITION && columns == needed++)
            return rt_lacks_base_margin(m->binding, m->file, side);
    const rt_phrase besides = rt_phrase_of(" besides the %zu set aside", taken);
    const rt_phrase trained = rt_phrase_of(", from a file of %zu columns", schema->layout.columns);
    const rt_phrase remedy =
        m->options->features_only || (m->options->resuming && can_cite_side(schema, RT_LABEL_SIDE))
            ? rt_phrase_of("; remove the other columns")
            : rt_phrase_of("; name the label with {label}, and remove the other columns");
    return RT_FAIL(RT_ERROR_DATA, "%s has %zu column%s%s, but the model has %zu feature%s%s%s",
                   m->file->path, columns, rt_plural(columns), taken ? besides.text : "",
                   schema->feature_count, rt_plural(schema->feature_count),
                   schema->layout.columns != schema->feature_count ? trained.text : "",
                   columns > schema->feature_count ? remedy.text : "");
}

/* True if the training file's last column is one that prediction needs. */
static bool ends_with_input(const rt_schema *schema)
{
    const rt_layout *layout = &schema->layout;
    const size_t last = layout->columns - 1;
    for (size_t side = 0; side < rt_schema_margin_side(schema); side++)
        if (rt_side_position(layout, side) == last)
            return false;
    return !(layout->ignored_count && layout->ignored[layout->ignored_count - 1] == last);
}

/* A file that is short of the training file's columns may lack its base margins, not its label. */
static void warn_of_guessed_margins(const matcher *m)
{
    const size_t position = rt_position_of_side(m->binding, m->file, m->margins);
    if (m->options->features_only && position != RT_NO_POSITION &&
        m->chosen[m->margins] == RT_NO_POSITION)
        rt_say(m->binding->context, RT_WARNING,
               "%s has fewer columns than the training file, and column %zu is taken for a base "
               "margin; confirm that with {base_margin}",
               m->file->path, position);
}

static rt_status match_by_position(const matcher *m)
{
    rt_file *file = m->file;
    bool *taken = RT_NEW(m->scratch, bool, file->columns + file->spare_columns), has_ignored;
    size_t *column_ids = RT_NEW(m->scratch, size_t, m->schema->layout.columns), taken_count = 0;
    RT_TRY(rt_arena_status(m->scratch));
    RT_TRY(take_by_options(taken, &has_ignored, m));
    for (size_t p = 0; p < file->columns; p++)
        taken_count += taken[p];

    shape fit = SHAPE_COUNT;
    size_t fit_columns = 0;
    for (shape s = WHOLE; s < SHAPE_COUNT; s++) {
        const size_t columns = taken_count + lay_out(column_ids, m, s, has_ignored);
        if (columns < file->columns || columns > file->columns + file->spare_columns)
            continue;
        if (fit == SHAPE_COUNT) {
            fit = s;
            fit_columns = columns;
        } else if (columns != fit_columns && m->options->features_only &&
                   ends_with_input(m->schema)) {
            return RT_FAIL(RT_ERROR_DATA,
                           "%s: every line ends with a delimiter, so it is unclear whether the "
                           "label or the last feature is absent; remove it, or write NA after it",
                           file->path);
        }
    }
    if (fit == SHAPE_COUNT)
        return wrong_count(m, taken_count);
    file->columns = fit_columns;
    lay_out(column_ids, m, fit, has_ignored);
    assign_columns(m, column_ids, taken);
    if (fit != WHOLE)
        warn_of_guessed_margins(m);
    return place_chosen(m);
}

/* Columns in memory that have no names are the features, and no others. */
static rt_status match_features(const matcher *m)
{
    if (m->file->columns != m->schema->feature_count)
        return RT_FAIL(RT_ERROR_DATA, "%s has %zu features, where the model has %zu", m->file->path,
                       m->file->columns, m->schema->feature_count);
    for (size_t f = 0; f < m->file->columns; f++)
        m->file->column_ids[f] = f;
    return RT_OK;
}

/* ---- LibSVM ---- */

/* Indices count the features of a model trained on a dense file, else that model's columns. The
 * file has at least that many. */
static rt_status match_indices(const matcher *m)
{
    size_t *column_ids = m->file->column_ids;
    for (size_t side = RT_WEIGHT_SIDE; side < m->sides; side++)
        if (rt_reads_side(m->binding, side))
            RT_TRY(choose(m, side));
    if (rt_trained_without_columns(m->schema)) {
        lay_out(column_ids, m, WHOLE, true);
        for (size_t p = 0; p < m->file->columns; p++)
            if (column_ids[p] == ABSENT)
                column_ids[p] = RT_NO_COLUMN;
    } else {
        for (size_t f = 0; f < m->schema->feature_count; f++)
            column_ids[f] = f;
    }
    return place_chosen(m);
}

/* ---- Any file ---- */

rt_status rt_match_schema(rt_binding *binding, rt_file *file)
{
    RT_SCOPED rt_arena scratch = {0};
    const size_t sides = rt_side_count(binding->table);
    const matcher m = {binding,
                       &binding->options,
                       binding->options.schema,
                       file,
                       sides,
                       rt_margin_side(binding->table),
                       RT_NEW(&scratch, size_t, sides),
                       &scratch};
    RT_TRY(rt_arena_status(&scratch));
    for (size_t side = 0; side < sides; side++)
        m.chosen[side] = RT_NO_POSITION;
    if (binding->format == RT_LIBSVM && m.schema->later_label_count && !m.options->features_only)
        return RT_FAIL(RT_ERROR_DATA,
                       "%s is LibSVM, which has one label, and the model has several", file->path);
    if (binding->format == RT_LIBSVM)
        RT_TRY(match_indices(&m));
    else if (file->names.count && rt_schema_has_names(m.schema))
        RT_TRY(match_by_name(&m));
    else if (binding->format == RT_MEMORY && (binding->given || !m.options->label))
        RT_TRY(match_features(&m));
    else
        RT_TRY(match_by_position(&m));
    if (m.options->resuming)
        RT_TRY(rt_check_resumed_options(binding, file));
    return binding->given ? RT_OK : check_found(&m);
}
