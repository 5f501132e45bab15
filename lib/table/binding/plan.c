/* Where each of a file's columns goes in the table. */
#include "table/binding/binding.h"

rt_status rt_create_features(rt_table *table, size_t count)
{
    table->features = RT_NEW(&table->arena, rt_column, count);
    RT_TRY(rt_arena_status(&table->arena));
    table->feature_count = count;
    return RT_OK;
}

static rt_status ask_for_each(rt_binding *binding, rt_text list, const rt_file *leader)
{
    do {
        RT_TRY(RT_RESERVE(&binding->scratch, binding->asked, binding->asked_count + 1));
        binding->asked[binding->asked_count++] = rt_take_column(&list, leader);
    } while (list.length);
    return RT_OK;
}

/* Gives the table room for its later labels. A model has a fixed number, and so if that is 0, no
 * comma can start a list. */
static rt_status ask_for_labels(rt_binding *binding, const rt_file *leader)
{
    const rt_schema *schema = binding->options.schema;
    const char *label = binding->options.label;
    rt_text rest = {0};
    if (label && strchr(label, ',') && !binding->options.terms &&
        (!schema || schema->later_label_count)) {
        rest = rt_list_of(label);
        binding->asked[RT_LABEL_SIDE] = rt_take_column(&rest, leader);
    }
    if (rest.length)
        RT_TRY(ask_for_each(binding, rest, leader));
    const bool is_given = binding->given && rt_table_label(binding->given);
    const size_t found =
        is_given ? binding->given->later_label_count : binding->asked_count - RT_SINGLE_SIDES;
    rt_table *table = binding->table;
    table->later_label_count = schema ? schema->later_label_count : found;
    if ((label || (is_given && !binding->options.features_only)) &&
        found != table->later_label_count)
        return RT_FAIL(RT_ERROR_DATA, "the model has %zu label%s, not %zu",
                       table->later_label_count + 1, rt_plural(table->later_label_count + 1),
                       found + 1);
    binding->asked_count = rt_margin_side(table);
    RT_TRY(RT_RESERVE(&binding->scratch, binding->asked, binding->asked_count));
    return RT_RESERVE(&table->arena, table->later_labels, table->later_label_count);
}

/* Gives the table room for the base margins of the options, else of the model. */
static rt_status ask_for_sides(rt_binding *binding, const rt_file *leader)
{
    const rt_read_options *options = &binding->options;
    const char *const single[] = {options->label, options->weight, options->group};
    if (binding->given &&
        (options->label || options->weight || options->group || options->base_margin))
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "the table has its own side columns, so no option may name one");
    RT_TRY(RT_RESERVE(&binding->scratch, binding->asked, RT_SINGLE_SIDES));
    for (size_t side = 0; side < RT_SINGLE_SIDES; side++)
        if (single[side])
            binding->asked[side] = rt_text_of(single[side]);
    binding->asked_count = RT_SINGLE_SIDES;
    RT_TRY(ask_for_labels(binding, leader));
    if (options->base_margin)
        RT_TRY(ask_for_each(binding, rt_list_of(options->base_margin), leader));

    rt_table *table = binding->table;
    const bool model_decides = options->schema && (options->resuming || !options->base_margin);
    table->base_margin_count = binding->given  ? binding->given->base_margin_count
                               : model_decides ? options->schema->base_margin_count
                                               : binding->asked_count - rt_margin_side(table);
    return RT_RESERVE(&table->arena, table->base_margins, table->base_margin_count);
}

/* ---- Without a schema, the options give the columns of one file their roles ---- */

/* A side column's role is SIDE plus its number. */
typedef size_t role;
enum { FEATURE, CATEGORICAL, IGNORED, SIDE };

static const char *option_of(const rt_binding *binding, role r)
{
    return r >= SIDE      ? rt_side_info(binding->table, r - SIDE)->option
           : r == IGNORED ? "ignore"
                          : "categorical";
}

static rt_status give_role(rt_binding *binding, role *roles, const rt_file *file, rt_text column,
                           role given)
{
    size_t position;
    RT_TRY(rt_require_column(&position, binding, file, column, option_of(binding, given)));
    const role held = roles[position];
    if (held == FEATURE)
        roles[position] = given;
    else if (held >= SIDE && given == CATEGORICAL &&
             !rt_side_info(binding->table, held - SIDE)->only_numbers)
        rt_side(binding->table, held - SIDE)->categorical = true;
    else if (held != given && !strcmp(option_of(binding, held), option_of(binding, given)))
        return RT_FAIL(RT_ERROR_ARGUMENT, "%s names column %s twice",
                       rt_name_option(option_of(binding, given)).text, rt_quote_text(column).text);
    else if (held != given && !(held == IGNORED && given == CATEGORICAL))
        return RT_FAIL(RT_ERROR_ARGUMENT, "%s and %s both name column %s",
                       rt_name_option(option_of(binding, held)).text,
                       rt_name_option(option_of(binding, given)).text, rt_quote_text(column).text);
    return RT_OK;
}

static rt_status give_roles(rt_binding *binding, role *roles, const rt_file *file, const char *list,
                            role given)
{
    for (rt_text rest = rt_list_of(list); rest.length;) {
        const rt_text column = rt_take_column(&rest, file);
        if (column.length)
            RT_TRY(give_role(binding, roles, file, column, given));
    }
    return RT_OK;
}

static rt_status choose_label(rt_binding *binding, role *roles, const rt_file *file)
{
    const char *label = binding->options.label, *path = file->path;
    if (binding->format == RT_LIBSVM) {
        if (label && strcmp(label, "0") != 0)
            return RT_FAIL(RT_ERROR_ARGUMENT,
                           "%s is LibSVM, where each line starts with its label; leave out {label}",
                           path);
        return RT_OK;
    }
    if (label)
        return give_role(binding, roles, file, binding->asked[RT_LABEL_SIDE], SIDE + RT_LABEL_SIDE);
    const bool needs_one = !binding->options.features_only && binding->format != RT_MEMORY;
    return needs_one ? rt_ask_for_label(binding, file, "to predict") : RT_OK;
}

static rt_status choose_roles(rt_binding *binding, role *roles, const rt_file *file)
{
    const rt_read_options *options = &binding->options;
    RT_TRY(choose_label(binding, roles, file));
    for (size_t side = RT_WEIGHT_SIDE; side < binding->asked_count; side++)
        if (binding->asked[side].at)
            RT_TRY(give_role(binding, roles, file, binding->asked[side], SIDE + side));
    RT_TRY(give_roles(binding, roles, file, options->ignore, IGNORED));
    RT_TRY(give_roles(binding, roles, file, options->categorical, CATEGORICAL));
    if (binding->format != RT_MEMORY && rt_names_start_with_index(&file->names) &&
        roles[0] == FEATURE) {
        roles[0] = IGNORED;
        rt_say(binding->context, RT_NOTE,
               "%s: ignoring column 0 as a row index, since it has no name; name it to use it",
               file->path);
    }
    return RT_OK;
}

static rt_status plan_by_options(rt_binding *binding, rt_file *file)
{
    rt_table *table = binding->table;
    role *roles = RT_NEW(&binding->scratch, role, file->columns);
    RT_TRY(rt_arena_status(&binding->scratch));
    RT_TRY(choose_roles(binding, roles, file));

    size_t features = 0;
    for (size_t p = 0; p < file->columns; p++)
        file->column_ids[p] = roles[p] <= CATEGORICAL ? features++ : RT_NO_COLUMN;
    if (!features && binding->format != RT_MEMORY)
        return RT_FAIL(RT_ERROR_DATA, "%s has no column left to be a feature%s", file->path,
                       file->columns == 1
                           ? rt_phrase_of("; if it has more than one, give {delimiter}").text
                           : "");
    RT_TRY(rt_create_features(table, features));
    for (size_t p = 0; p < file->columns; p++) {
        if (roles[p] == CATEGORICAL)
            table->features[file->column_ids[p]].categorical = true;
        else if (roles[p] >= SIDE)
            file->column_ids[p] = rt_id_of_side(binding, roles[p] - SIDE);
    }
    return RT_OK;
}

/* ---- The other files follow that one ---- */

rt_status rt_follow_by_position(rt_file *file, const rt_file *leader)
{
    if (leader->columns < file->columns || leader->columns > file->columns + file->spare_columns)
        return RT_FAIL(RT_ERROR_DATA, "%s has %zu column%s, but %s has %zu", file->path,
                       file->columns, rt_plural(file->columns), leader->path, leader->columns);
    file->columns = leader->columns;
    file->column_ids = leader->column_ids;
    return RT_OK;
}

static rt_status lacks_column(const rt_file *lacking, const rt_file *having, size_t position)
{
    const rt_text name = having->names.at[position];
    return RT_FAIL(RT_ERROR_DATA, "%s has no column %s, which %s has; %s", lacking->path,
                   rt_quote_text(name).text, having->path,
                   rt_names_suggest(&lacking->names, name).text);
}

static rt_status accept_other_order(rt_binding *binding, const rt_file *file, const rt_file *leader)
{
    for (const rt_file *bare = binding->files; bare < binding->files + binding->file_count; bare++)
        if (!bare->names.count)
            return RT_FAIL(RT_ERROR_DATA,
                           "%s has no header, and %s and %s have their columns in different "
                           "orders; give it a header",
                           bare->path, leader->path, file->path);
    binding->table->orders_differ = true;
    rt_remark(binding, RT_WARNING,
              "%s has its columns in another order than %s, whose order the model takes",
              file->path, leader->path);
    return RT_OK;
}

static rt_status follow_by_name(rt_binding *binding, rt_file *file, const rt_file *leader)
{
    bool reordered = false;
    for (size_t p = 0; p < leader->columns; p++) {
        const size_t ours = rt_names_find(&file->names, leader->names.at[p]);
        if (ours == RT_NO_POSITION || rt_names_find(&leader->names, file->names.at[ours]) != p)
            return lacks_column(file, leader, p);
        file->column_ids[ours] = leader->column_ids[p];
        reordered |= ours != p;
    }
    for (size_t p = 0; p < file->columns; p++) {
        const size_t theirs = rt_names_find(&leader->names, file->names.at[p]);
        if (theirs == RT_NO_POSITION || rt_names_find(&file->names, leader->names.at[theirs]) != p)
            return lacks_column(leader, file, p);
    }
    return reordered ? accept_other_order(binding, file, leader) : RT_OK;
}

static bool outranks(const rt_file *a, const rt_file *b)
{
    if (a->names.count && b->names.count)
        return rt_names_compare(&a->names, &b->names) < 0;
    return a->names.count || (!b->names.count && a->columns > b->columns);
}

/* The file with the least header, or else the widest, so that the files' order decides nothing. */
static rt_file *choose_leader(const rt_binding *binding)
{
    rt_file *leader = binding->files;
    for (rt_file *file = binding->files; file < binding->files + binding->file_count; file++)
        if (outranks(file, leader))
            leader = file;
    return leader;
}

static rt_status plan_without_schema(rt_binding *binding, rt_file *leader)
{
    RT_TRY(plan_by_options(binding, leader));
    for (rt_file *file = binding->files; file < binding->files + binding->file_count; file++)
        if (file != leader)
            RT_TRY(file->names.count ? follow_by_name(binding, file, leader)
                                     : rt_follow_by_position(file, leader));
    return RT_OK;
}

/* ---- With a schema, each file is matched to it ---- */

/* A file that has this side column and one that lacks it, if there are both. */
static bool find_uneven(const rt_file **having, const rt_file **lacking, const rt_binding *binding,
                        size_t side)
{
    *having = *lacking = NULL;
    for (const rt_file *file = binding->files; file < binding->files + binding->file_count; file++)
        *(rt_position_of_side(binding, file, side) != RT_NO_POSITION ? having : lacking) = file;
    return *having && *lacking;
}

static void leave_out_group(rt_binding *binding, const rt_file *having, const rt_file *lacking)
{
    rt_say(binding->context, RT_WARNING,
           "%s has the group column, but %s does not, so no groups are read", having->path,
           lacking->path);
    for (rt_file *file = binding->files; file < binding->files + binding->file_count; file++) {
        const size_t position = rt_position_of_side(binding, file, RT_GROUP_SIDE);
        if (position != RT_NO_POSITION)
            file->column_ids[position] = RT_NO_COLUMN;
    }
}

static rt_status plan_by_schema(rt_binding *binding)
{
    const rt_schema *schema = binding->options.schema;
    rt_table *table = binding->table;
    RT_TRY(rt_create_features(table, schema->feature_count));
    for (size_t f = 0; f < schema->feature_count; f++) {
        table->features[f].name = rt_arena_string(&table->arena, schema->features[f].name);
        table->features[f].categorical = schema->features[f].levels != NULL;
    }
    table->label.categorical = schema->label.levels && rt_reads_side(binding, RT_LABEL_SIDE);

    for (rt_file *file = binding->files; file < binding->files + binding->file_count; file++)
        RT_TRY(rt_match_schema(binding, file));
    const rt_file *having, *lacking;
    if (find_uneven(&having, &lacking, binding, RT_WEIGHT_SIDE))
        return RT_FAIL(RT_ERROR_DATA, "%s has the weight column, but %s does not", having->path,
                       lacking->path);
    if (find_uneven(&having, &lacking, binding, RT_GROUP_SIDE))
        leave_out_group(binding, having, lacking);
    return RT_OK;
}

/* ---- The table ---- */

static rt_status describe_table(rt_binding *binding, const rt_file *leader)
{
    rt_table *table = binding->table;
    rt_layout *layout = &table->layout;
    size_t *ignored = NULL, *sides = RT_NEW(&table->arena, size_t, rt_side_count(table));
    RT_TRY(rt_arena_status(&table->arena));
    for (size_t side = 0; side < rt_side_count(table); side++)
        sides[side] = RT_NO_POSITION;
    for (size_t p = 0; p < leader->columns; p++) {
        const size_t column_id = leader->column_ids[p];
        if (column_id == RT_NO_COLUMN) {
            RT_TRY(RT_RESERVE(&table->arena, ignored, layout->ignored_count + 1));
            ignored[layout->ignored_count++] = p;
            continue;
        }
        if (column_id >= table->feature_count)
            sides[column_id - table->feature_count] = p;
        rt_column *column = rt_column_by_id(table, column_id);
        column->size = sizeof *column;
        if (leader->names.count && !column->name)
            column->name = rt_text_copy(&table->arena, leader->names.at[p]);
    }
    layout->columns = leader->columns;
    layout->sides = sides;
    layout->side_count = rt_side_count(table);
    layout->ignored = ignored;
    layout->missing = rt_arena_string(&table->arena, binding->options.missing);

    if (binding->format == RT_LIBSVM && leader->label_id != RT_NO_COLUMN) /* it has no position */
        rt_column_by_id(table, leader->label_id)->size = sizeof(rt_column);
    table->group.categorical = table->group.size > 0; /* one kind, whatever the ids are */
    return rt_arena_status(&table->arena);
}

rt_status rt_plan(rt_binding *binding)
{
    if (!binding->file_count)
        return binding->may_be_empty
                   ? rt_plan_terms(binding, NULL)
                   : RT_FAIL(RT_ERROR_DATA, "%s has no data rows", binding->files->path);
    for (rt_file *file = binding->files; file < binding->files + binding->file_count; file++) {
        const size_t most = file->columns + file->spare_columns;
        file->column_ids = RT_NEW(&binding->scratch, size_t, most);
        RT_TRY(rt_arena_status(&binding->scratch));
        for (size_t p = 0; p < most; p++)
            file->column_ids[p] = RT_NO_COLUMN;
    }
    rt_file *leader = choose_leader(binding);
    RT_TRY(ask_for_sides(binding, leader));
    RT_TRY(binding->options.terms    ? rt_plan_terms(binding, leader)
           : binding->options.schema ? plan_by_schema(binding)
                                     : plan_without_schema(binding, leader));
    if (!binding->options.terms)
        leader->label_id = rt_id_of_side(binding, RT_LABEL_SIDE);
    return describe_table(binding, leader);
}
