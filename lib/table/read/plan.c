/* Which column of each file fills which slot of the table. */
#include "table/read/reader.h"

/* Gives the table room for the base margins of the options, else of the model. */
static rt_status ask_for_sides(rt_reader *reader, const rt_file *leader)
{
    const rt_read_options *options = &reader->options;
    const char *const single[] = {options->label, options->weight, options->group};
    RT_TRY(RT_RESERVE(&reader->scratch, reader->asked, RT_MARGIN_SIDE));
    for (size_t side = 0; side < RT_MARGIN_SIDE; side++)
        if (single[side])
            reader->asked[side] = rt_text_of(single[side]);
    reader->asked_count = RT_MARGIN_SIDE;
    rt_text list = rt_list_of(options->base_margin);
    for (bool more = options->base_margin; more; more = list.length) {
        RT_TRY(RT_RESERVE(&reader->scratch, reader->asked, reader->asked_count + 1));
        reader->asked[reader->asked_count++] = rt_take_column(&list, leader);
    }

    rt_table *table = reader->table;
    const bool model_decides = options->schema && (options->resuming || !options->base_margin);
    table->base_margin_count =
        model_decides ? options->schema->base_margin_count : reader->asked_count - RT_MARGIN_SIDE;
    return RT_RESERVE(&table->arena, table->base_margins, table->base_margin_count);
}

/* ---- Without a schema, the options give the columns of one file their roles ---- */

/* A side column's role is SIDE plus its number. */
typedef size_t role;
enum { FEATURE, CATEGORICAL, IGNORED, SIDE };

static const char *option_of(role r)
{
    return r >= SIDE ? rt_side_info(r - SIDE)->option : r == IGNORED ? "ignore" : "categorical";
}

static rt_status give_role(rt_reader *reader, role *roles, const rt_file *file, rt_text column,
                           role given)
{
    size_t position;
    RT_TRY(rt_require_column(&position, file, column, option_of(given)));
    RT_TRY(rt_check_same_column(reader, file, column, option_of(given)));
    const role held = roles[position];
    if (held == FEATURE)
        roles[position] = given;
    else if (held >= SIDE && given == CATEGORICAL && !rt_side_info(held - SIDE)->only_numbers)
        rt_side(reader->table, held - SIDE)->categorical = true;
    else if (held >= SIDE + RT_MARGIN_SIDE && given > held)
        return RT_FAIL(RT_ERROR_ARGUMENT, "%s names column %s twice",
                       rt_name_option(option_of(given)).text, rt_quote_text(column).text);
    else if (held != given && !(held == IGNORED && given == CATEGORICAL))
        return RT_FAIL(RT_ERROR_ARGUMENT, "%s and %s both name column %s",
                       rt_name_option(option_of(held)).text, rt_name_option(option_of(given)).text,
                       rt_quote_text(column).text);
    return RT_OK;
}

static rt_status give_roles(rt_reader *reader, role *roles, const rt_file *file, const char *list,
                            role given)
{
    for (rt_text rest = rt_list_of(list); rest.length;) {
        const rt_text column = rt_take_column(&rest, file);
        if (column.length)
            RT_TRY(give_role(reader, roles, file, column, given));
    }
    return RT_OK;
}

static rt_status choose_label(rt_reader *reader, role *roles, const rt_file *file)
{
    const char *label = reader->options.label, *path = file->source.path;
    if (reader->format == RT_LIBSVM) {
        if (label && strcmp(label, "0") != 0)
            return RT_FAIL(RT_ERROR_ARGUMENT,
                           "%s is LibSVM, where each line starts with its label; leave out {label}",
                           path);
        return RT_OK;
    }
    if (label)
        return give_role(reader, roles, file, rt_text_of(label), SIDE + RT_LABEL_SIDE);
    if (reader->options.features_only)
        return RT_OK;
    if (file->names.count)
        return RT_FAIL(RT_ERROR_ARGUMENT, "%s: name the column to predict with {label}; %s", path,
                       rt_names_list(&file->names).text);
    return RT_FAIL(RT_ERROR_ARGUMENT,
                   "%s: give the column to predict with {label}; its columns have no names, and "
                   "are numbered from 0 to %zu",
                   path, file->columns - 1);
}

static rt_status choose_roles(rt_reader *reader, role *roles, const rt_file *file)
{
    const rt_read_options *options = &reader->options;
    RT_TRY(choose_label(reader, roles, file));
    for (size_t side = RT_WEIGHT_SIDE; side < reader->asked_count; side++)
        if (reader->asked[side].at)
            RT_TRY(give_role(reader, roles, file, reader->asked[side], SIDE + side));
    RT_TRY(give_roles(reader, roles, file, options->ignore, IGNORED));
    RT_TRY(give_roles(reader, roles, file, options->categorical, CATEGORICAL));
    if (rt_names_start_with_index(&file->names) && roles[0] == FEATURE) {
        roles[0] = IGNORED;
        rt_say(reader->context, RT_NOTE,
               "%s: ignoring column 0 as a row index, since it has no name; name it to use it",
               file->source.path);
    }
    return RT_OK;
}

static rt_status plan_by_options(rt_reader *reader, rt_file *file)
{
    rt_table *table = reader->table;
    role *roles = RT_NEW(&reader->scratch, role, file->columns);
    RT_TRY(rt_arena_status(&reader->scratch));
    RT_TRY(choose_roles(reader, roles, file));

    size_t features = 0;
    for (size_t p = 0; p < file->columns; p++)
        file->slots[p] = roles[p] <= CATEGORICAL ? features++ : RT_NO_SLOT;
    if (!features)
        return RT_FAIL(RT_ERROR_DATA, "%s has no column left to be a feature%s", file->source.path,
                       file->columns == 1
                           ? rt_phrase_of("; if it has more than one, give {delimiter}").text
                           : "");
    RT_TRY(rt_create_features(table, features));
    for (size_t p = 0; p < file->columns; p++) {
        if (roles[p] == CATEGORICAL)
            table->features[file->slots[p]].categorical = true;
        else if (roles[p] >= SIDE)
            file->slots[p] = rt_slot_of_side(reader, roles[p] - SIDE);
    }
    return RT_OK;
}

/* ---- The other files follow that one ---- */

rt_status rt_follow_by_position(rt_file *file, const rt_file *leader)
{
    if (leader->columns < file->columns || leader->columns > file->columns + file->spare_columns)
        return RT_FAIL(RT_ERROR_DATA, "%s has %zu column%s, but %s has %zu", file->source.path,
                       file->columns, rt_plural(file->columns), leader->source.path,
                       leader->columns);
    file->columns = leader->columns;
    file->slots = leader->slots;
    return RT_OK;
}

static rt_status lacks_column(const rt_file *lacking, const rt_file *having, size_t position)
{
    const rt_text name = having->names.at[position];
    return RT_FAIL(RT_ERROR_DATA, "%s has no column %s, which %s has; %s", lacking->source.path,
                   rt_quote_text(name).text, having->source.path,
                   rt_names_suggest(&lacking->names, name).text);
}

static rt_status accept_other_order(rt_reader *reader, const rt_file *file, const rt_file *leader)
{
    for (const rt_file *bare = reader->files; bare < reader->files + reader->file_count; bare++)
        if (!bare->names.count)
            return RT_FAIL(RT_ERROR_DATA,
                           "%s has no header, and %s and %s have their columns in different "
                           "orders; give it a header",
                           bare->source.path, leader->source.path, file->source.path);
    reader->table->orders_differ = true;
    if (rt_may_remark(reader))
        rt_say(reader->context, RT_WARNING,
               "%s has its columns in another order than %s, whose order the model takes",
               file->source.path, leader->source.path);
    return RT_OK;
}

static rt_status follow_by_name(rt_reader *reader, rt_file *file, const rt_file *leader)
{
    bool reordered = false;
    for (size_t p = 0; p < leader->columns; p++) {
        const size_t ours = rt_names_find(&file->names, leader->names.at[p]);
        if (ours == RT_NO_POSITION || rt_names_find(&leader->names, file->names.at[ours]) != p)
            return lacks_column(file, leader, p);
        file->slots[ours] = leader->slots[p];
        reordered |= ours != p;
    }
    for (size_t p = 0; p < file->columns; p++) {
        const size_t theirs = rt_names_find(&leader->names, file->names.at[p]);
        if (theirs == RT_NO_POSITION || rt_names_find(&file->names, leader->names.at[theirs]) != p)
            return lacks_column(leader, file, p);
    }
    return reordered ? accept_other_order(reader, file, leader) : RT_OK;
}

static bool outranks(const rt_file *a, const rt_file *b)
{
    if (a->names.count && b->names.count)
        return rt_names_compare(&a->names, &b->names) < 0;
    return a->names.count || (!b->names.count && a->columns > b->columns);
}

/* The file with the least header, or else the widest, so that the files' order decides nothing. */
static rt_file *choose_leader(const rt_reader *reader)
{
    rt_file *leader = reader->files;
    for (rt_file *file = reader->files; file < reader->files + reader->file_count; file++)
        if (outranks(file, leader))
            leader = file;
    return leader;
}

static rt_status plan_without_schema(rt_reader *reader, rt_file *leader)
{
    RT_TRY(plan_by_options(reader, leader));
    for (rt_file *file = reader->files; file < reader->files + reader->file_count; file++)
        RT_TRY(file->names.count ? follow_by_name(reader, file, leader)
                                 : rt_follow_by_position(file, leader));
    return RT_OK;
}

/* ---- With a schema, each file is matched to it ---- */

/* A file that has this side column and one that lacks it, if there are both. */
static bool find_uneven(const rt_file **having, const rt_file **lacking, const rt_reader *reader,
                        size_t side)
{
    *having = *lacking = NULL;
    for (const rt_file *file = reader->files; file < reader->files + reader->file_count; file++)
        *(rt_position_of_side(reader, file, side) != RT_NO_POSITION ? having : lacking) = file;
    return *having && *lacking;
}

static void leave_out_group(rt_reader *reader, const rt_file *having, const rt_file *lacking)
{
    rt_say(reader->context, RT_WARNING,
           "%s has the group column, but %s does not, so no groups are read", having->source.path,
           lacking->source.path);
    for (rt_file *file = reader->files; file < reader->files + reader->file_count; file++) {
        const size_t position = rt_position_of_side(reader, file, RT_GROUP_SIDE);
        if (position != RT_NO_POSITION)
            file->slots[position] = RT_NO_SLOT;
    }
}

static rt_status plan_by_schema(rt_reader *reader)
{
    const rt_schema *schema = reader->options.schema;
    rt_table *table = reader->table;
    RT_TRY(rt_create_features(table, schema->feature_count));
    for (size_t f = 0; f < schema->feature_count; f++) {
        table->features[f].name = rt_arena_string(&table->arena, schema->features[f].name);
        table->features[f].categorical = schema->features[f].levels != NULL;
    }

    for (rt_file *file = reader->files; file < reader->files + reader->file_count; file++)
        RT_TRY(rt_match_schema(reader, file));
    const rt_file *having, *lacking;
    if (find_uneven(&having, &lacking, reader, RT_WEIGHT_SIDE))
        return RT_FAIL(RT_ERROR_DATA, "%s has the weight column, but %s does not",
                       having->source.path, lacking->source.path);
    if (find_uneven(&having, &lacking, reader, RT_GROUP_SIDE))
        leave_out_group(reader, having, lacking);
    return RT_OK;
}

/* ---- The table ---- */

static rt_status describe_table(rt_reader *reader, const rt_file *leader)
{
    rt_table *table = reader->table;
    rt_layout *layout = &table->layout;
    size_t *ignored = NULL, *sides = RT_NEW(&table->arena, size_t, rt_side_count(table));
    RT_TRY(rt_arena_status(&table->arena));
    for (size_t side = 0; side < rt_side_count(table); side++)
        sides[side] = RT_NO_POSITION;
    for (size_t p = 0; p < leader->columns; p++) {
        const size_t slot = leader->slots[p];
        if (slot == RT_NO_SLOT) {
            RT_TRY(RT_RESERVE(&table->arena, ignored, layout->ignored_count + 1));
            ignored[layout->ignored_count++] = p;
            continue;
        }
        if (slot >= table->feature_count)
            sides[slot - table->feature_count] = p;
        rt_column *column = rt_slot(table, slot);
        column->size = sizeof *column;
        if (leader->names.count && !column->name)
            column->name = rt_text_copy(&table->arena, leader->names.at[p]);
    }
    layout->columns = leader->columns;
    layout->sides = sides;
    layout->side_count = rt_side_count(table);
    layout->ignored = ignored;
    layout->missing = rt_arena_string(&table->arena, reader->options.missing);

    if (rt_reads_side(reader, RT_LABEL_SIDE)) /* in LibSVM, it has no position */
        table->label.size = sizeof(rt_column);
    table->group.categorical = table->group.size > 0; /* one kind, whatever the ids are */
    return rt_arena_status(&table->arena);
}

rt_status rt_plan(rt_reader *reader)
{
    for (rt_file *file = reader->files; file < reader->files + reader->file_count; file++) {
        const size_t most = file->columns + file->spare_columns;
        file->slots = RT_NEW(&reader->scratch, size_t, most);
        RT_TRY(rt_arena_status(&reader->scratch));
        for (size_t p = 0; p < most; p++)
            file->slots[p] = RT_NO_SLOT;
    }
    rt_file *leader = choose_leader(reader);
    RT_TRY(ask_for_sides(reader, leader));
    RT_TRY(reader->options.terms    ? rt_plan_terms(reader, leader)
           : reader->options.schema ? plan_by_schema(reader)
                                    : plan_without_schema(reader, leader));
    return describe_table(reader, leader);
}
