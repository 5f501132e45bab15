/* Finding a model's columns in a file. */
#include "table/read/reader.h"

#include <stdio.h>
#include <strings.h>

typedef struct matcher {
    const rt_read_options *options;
    const rt_schema *schema;
    rt_file *file;
    size_t label_slot, weight_slot; /* RT_NO_SLOT for features only */
} matcher;

/* The column that an option names, or RT_NO_POSITION. An option that repeats the model's own name
 * for the column adds nothing to the model, so the file need not have it. */
static rt_status find_option(size_t *position, const rt_file *file, const char *option,
                             const rt_field *field, const char *flag)
{
    *position = option ? rt_find_column(file, rt_text_of(option)) : RT_NO_POSITION;
    if (!option || (field->name && strcasecmp(option, field->name) == 0))
        return RT_OK;
    return rt_require_column(position, file, rt_text_of(option), flag);
}

static rt_status place(const matcher *m, size_t position, size_t slot)
{
    if (position == RT_NO_POSITION || slot == RT_NO_SLOT)
        return RT_OK;
    const size_t held = m->file->slots[position];
    if (held != RT_NO_SLOT)
        return RT_FAIL(RT_ERROR_ARGUMENT, "%s: column %zu cannot be both the %s and %s",
                       m->file->source.path, position, slot == m->label_slot ? "label" : "weight",
                       held == m->label_slot ? "the label" : "a feature of the model");
    m->file->slots[position] = slot;
    return RT_OK;
}

/* ---- By name ---- */

static rt_status place_features_by_name(const matcher *m)
{
    const rt_names *names = &m->file->names;
    for (size_t f = 0; f < m->schema->feature_count; f++) {
        const rt_text name = rt_text_of(m->schema->features[f].name);
        const size_t position = rt_names_find(names, name);
        rt_text lacking = name;
        if (position != RT_NO_POSITION) {
            const size_t rival = m->file->slots[position];
            m->file->slots[position] = f;
            if (rival == RT_NO_SLOT)
                continue;
            if (rt_text_equal(name, names->at[position])) /* the two differ only in case */
                lacking = rt_text_of(m->schema->features[rival].name);
        }
        return RT_FAIL(RT_ERROR_DATA, "%s has no column %s, which the model needs; %s",
                       m->file->source.path, rt_quote_text(lacking).text,
                       rt_names_suggest(names, lacking).text);
    }
    return RT_OK;
}

static rt_status place_by_name(const matcher *m, size_t slot, const char *option,
                               const rt_field *field, const char *flag)
{
    size_t position;
    RT_TRY(find_option(&position, m->file, option, field, flag));
    if (!option && field->name) {
        position = rt_names_find(&m->file->names, rt_text_of(field->name));
        if (position != RT_NO_POSITION && m->file->slots[position] != RT_NO_SLOT)
            return RT_OK; /* a feature, whose name differs in case */
    }
    return place(m, position, slot);
}

static rt_status match_by_name(const matcher *m)
{
    RT_TRY(place_features_by_name(m));
    if (m->options->features_only)
        return RT_OK;
    RT_TRY(place_by_name(m, m->label_slot, m->options->label, &m->schema->label, "--label"));
    return place_by_name(m, m->weight_slot, m->options->weight, &m->schema->weight, "--weight");
}

/* ---- By position ---- */

/* Which of the training file's columns a file has, besides the features. */
typedef struct shape {
    bool label, weight, ignored;
} shape;

static size_t columns_of(const rt_schema *schema, shape s)
{
    return schema->feature_count + s.label + s.weight +
           (s.ignored ? schema->layout.ignored_count : 0);
}

/* Deals the training file's columns, in order, to the file's columns that are not `taken`. */
static void deal_columns(const matcher *m, shape s, const bool *taken)
{
    const rt_layout *layout = &m->schema->layout;
    for (size_t theirs = 0, ours = 0, feature = 0, ignored = 0; theirs < layout->columns;
         theirs++) {
        size_t slot = RT_NO_SLOT;
        bool present = true;
        if (theirs == layout->label) {
            slot = m->label_slot;
            present = s.label;
        } else if (theirs == layout->weight) {
            slot = m->weight_slot;
            present = s.weight;
        } else if (ignored < layout->ignored_count && theirs == layout->ignored[ignored]) {
            ignored++;
            present = s.ignored;
        } else {
            slot = feature++;
        }
        while (ours < m->file->columns && taken[ours])
            ours++;
        if (present && ours < m->file->columns)
            m->file->slots[ours++] = slot;
    }
}

/* Marks the columns that the options account for, and returns what is left to the model's layout:
 * an option replaces what the model remembers of it. */
static rt_status take_by_options(shape *rest, bool *taken, size_t *label, size_t *weight,
                                 const matcher *m)
{
    const rt_layout *layout = &m->schema->layout;
    RT_TRY(find_option(label, m->file, m->options->label, &m->schema->label, "--label"));
    RT_TRY(find_option(weight, m->file, m->options->weight, &m->schema->weight, "--weight"));
    *rest = (shape){.label = *label == RT_NO_POSITION && layout->label != RT_NO_POSITION,
                    .weight = *weight == RT_NO_POSITION && layout->weight != RT_NO_POSITION,
                    .ignored = true};

    for (rt_text list = rt_text_of(m->options->ignore ? m->options->ignore : ""); list.length;) {
        const size_t position = rt_find_column(m->file, rt_take_column(&list, m->file));
        if (position == RT_NO_POSITION)
            continue;
        if (position == *label || position == *weight)
            return RT_FAIL(RT_ERROR_ARGUMENT, "%s and --ignore both name column %zu",
                           position == *label ? "--label" : "--weight", position);
        taken[position] = true;
        rest->ignored = false;
    }
    const bool model_ignores_first = rest->ignored && layout->ignored_count && !layout->ignored[0];
    if (rt_names_start_with_index(&m->file->names) && !model_ignores_first)
        taken[0] = true;
    if (*label != RT_NO_POSITION)
        taken[*label] = true;
    if (*weight != RT_NO_POSITION)
        taken[*weight] = true;
    return RT_OK;
}

static rt_status wrong_count(const matcher *m, size_t taken)
{
    const rt_schema *schema = m->schema;
    char besides[64] = "", trained[64] = "";
    if (taken)
        snprintf(besides, sizeof besides, " besides the %zu set aside", taken);
    if (schema->layout.columns != schema->feature_count)
        snprintf(trained, sizeof trained, ", from a file of %zu columns", schema->layout.columns);
    const size_t columns = m->file->columns - taken;
    const char *remedy = m->options->features_only || m->options->resuming
                             ? "; remove the other columns"
                             : "; name the label with --label, and remove the other columns";
    return RT_FAIL(RT_ERROR_DATA, "%s has %zu column%s%s, but the model has %zu feature%s%s%s",
                   m->file->source.path, columns, rt_plural(columns), besides,
                   schema->feature_count, rt_plural(schema->feature_count), trained,
                   columns > schema->feature_count ? remedy : "");
}

static bool ends_with_feature(const rt_layout *layout)
{
    const size_t last = layout->columns - 1;
    return layout->label != last && layout->weight != last &&
           !(layout->ignored_count && layout->ignored[layout->ignored_count - 1] == last);
}

static rt_status match_by_position(const matcher *m)
{
    rt_file *file = m->file;
    RT_SCOPED rt_arena scratch = {0};
    bool *taken = RT_NEW(&scratch, bool, file->columns + file->spare_columns);
    RT_TRY(rt_arena_status(&scratch));
    shape all;
    size_t label, weight, taken_count = 0;
    RT_TRY(take_by_options(&all, taken, &label, &weight, m));
    for (size_t p = 0; p < file->columns; p++)
        taken_count += taken[p];

    const shape shapes[] = {all, {false, all.weight, all.ignored}, {.ignored = all.ignored}, {0}};
    const shape *fit = NULL;
    for (const shape *s = shapes; s < shapes + RT_COUNT_OF(shapes); s++) {
        const size_t columns = taken_count + columns_of(m->schema, *s);
        if (columns < file->columns || columns > file->columns + file->spare_columns)
            continue;
        if (!fit)
            fit = s;
        else if (columns_of(m->schema, *s) != columns_of(m->schema, *fit) &&
                 m->options->features_only && ends_with_feature(&m->schema->layout))
            return RT_FAIL(RT_ERROR_DATA,
                           "%s: every line ends with a delimiter, so it is unclear whether the "
                           "label or the last feature is absent; remove it, or write NA after it",
                           file->source.path);
    }
    if (!fit)
        return wrong_count(m, taken_count);
    file->columns = taken_count + columns_of(m->schema, *fit);
    deal_columns(m, *fit, taken);
    RT_TRY(place(m, label, m->label_slot));
    return place(m, weight, m->weight_slot);
}

/* ---- LibSVM ---- */

/* Indices count the features of a model trained on a dense file, else that model's columns. */
static rt_status match_indices(const matcher *m)
{
    rt_file *file = m->file;
    if (!rt_trained_without_columns(m->schema)) {
        for (size_t f = 0; f < m->schema->feature_count; f++)
            file->slots[f] = f;
        return RT_OK;
    }
    RT_SCOPED rt_arena scratch = {0};
    const bool *none_taken = RT_NEW(&scratch, bool, file->columns);
    RT_TRY(rt_arena_status(&scratch));
    deal_columns(m, (shape){.weight = true, .ignored = true}, none_taken);
    return RT_OK;
}

static rt_status lacks_label(const matcher *m)
{
    const char *name = m->schema->label.name, *path = m->file->source.path;
    const bool may_name = !m->options->resuming;
    if (name && m->file->names.count)
        return RT_FAIL(RT_ERROR_DATA, "%s has no label column %s; %s%s", path, rt_quote(name).text,
                       may_name ? "name another with --label; " : "",
                       rt_names_suggest(&m->file->names, rt_text_of(name)).text);
    return RT_FAIL(RT_ERROR_DATA,
                   "%s has the model's features, but no label was found among its %zu columns; add "
                   "one%s",
                   path, m->file->columns, may_name ? ", or name it with --label" : "");
}

/* ---- Resuming ---- */

static rt_status conflict(const char *flag, rt_text column, const char *reason)
{
    return RT_FAIL(RT_ERROR_ARGUMENT, "cannot resume with %s %s, since %s; leave the option out",
                   flag, rt_quote_text(column).text, reason);
}

static bool is_called(const rt_field *field, rt_text name)
{
    return field->name && strlen(field->name) == name.length &&
           strncasecmp(field->name, name.at, name.length) == 0;
}

/* The slot of a column of the matched file, else of the model's field of that name. */
static size_t slot_of(const matcher *m, rt_text column)
{
    const size_t position = rt_find_column(m->file, column);
    if (position != RT_NO_POSITION)
        return m->file->slots[position];
    for (size_t f = 0; f < m->schema->feature_count; f++)
        if (is_called(&m->schema->features[f], column))
            return f;
    if (is_called(&m->schema->label, column))
        return m->label_slot;
    return is_called(&m->schema->weight, column) ? m->weight_slot : RT_NO_SLOT;
}

static rt_status check_resumed_options(const matcher *m, const rt_read_options *given,
                                       rt_format format)
{
    const bool leads_lines = format == RT_LIBSVM && given->label && strcmp(given->label, "0") == 0;
    if (given->label && !leads_lines && slot_of(m, rt_text_of(given->label)) != m->label_slot)
        return conflict("--label", rt_text_of(given->label), "that is not the model's label");
    if (given->weight && slot_of(m, rt_text_of(given->weight)) != m->weight_slot)
        return conflict("--weight", rt_text_of(given->weight),
                        "the model was not trained with those weights");
    for (rt_text list = rt_text_of(given->ignore ? given->ignore : ""); list.length;) {
        const rt_text column = rt_take_column(&list, m->file);
        if (slot_of(m, column) != RT_NO_SLOT)
            return conflict("--ignore", column, "the model uses that column");
    }
    for (rt_text list = rt_text_of(given->categorical ? given->categorical : ""); list.length;) {
        const rt_text column = rt_take_column(&list, m->file);
        const size_t slot = slot_of(m, column);
        if (slot < m->schema->feature_count && !m->schema->features[slot].levels)
            return conflict("--categorical", column, "the model takes that column as numbers");
    }
    return RT_OK;
}

rt_status rt_check_weights_found(const rt_reader *reader)
{
    const rt_schema *schema = reader->options.schema;
    if (reader->options.features_only || reader->table->weight.size ||
        (!schema->weight.name && schema->layout.weight == RT_NO_POSITION))
        return RT_OK;
    rt_phrase column;
    if (schema->weight.name)
        column = rt_quote(schema->weight.name);
    else
        snprintf(column.text, sizeof column.text, "%zu", schema->layout.weight);
    if (reader->options.resuming)
        return RT_FAIL(RT_ERROR_DATA,
                       "%s lacks the model's weights, column %s; add them to resume training",
                       rt_name_table(reader->table).text, column.text);
    rt_say(reader->context, RT_WARNING,
           "%s lacks the model's weights, column %s, so every row has weight 1",
           rt_name_table(reader->table).text, column.text);
    return RT_OK;
}

/* ---- Any file ---- */

rt_status rt_match_schema(rt_reader *reader, rt_file *file)
{
    rt_read_options deciding = reader->options;
    if (deciding.resuming) /* the model alone decides, and the options are checked against it */
        deciding.label = deciding.weight = deciding.ignore = NULL;
    const rt_read_options *options = &deciding;
    const size_t features = options->schema->feature_count;
    const matcher m = {options, options->schema, file,
                       .label_slot = options->features_only ? RT_NO_SLOT : features,
                       .weight_slot = options->features_only ? RT_NO_SLOT : features + 1};
    if (reader->format == RT_LIBSVM)
        RT_TRY(match_indices(&m));
    else if (file->names.count && rt_schema_has_names(m.schema))
        RT_TRY(match_by_name(&m));
    else
        RT_TRY(match_by_position(&m));
    if (options->resuming)
        RT_TRY(check_resumed_options(&m, &reader->options, reader->format));
    if (reader->format != RT_LIBSVM && !options->features_only &&
        rt_position_of_slot(file, m.label_slot) == RT_NO_POSITION)
        return lacks_label(&m);
    return RT_OK;
}
