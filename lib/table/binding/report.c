/* Telling the user what was read. */
#include "table/binding/binding.h"

static void report_shape(const rt_binding *binding, size_t rows)
{
    const rt_table *table = binding->table;
    rt_phrase clauses = {0};
    for (size_t side = 0; side < rt_side_count(table); side++) {
        const bool is_many = side == RT_LABEL_SIDE
                                 ? table->later_label_count > 0
                                 : side == rt_margin_side(table) && table->base_margin_count > 1;
        if (side >= RT_SINGLE_SIDES && side != rt_margin_side(table))
            continue;
        if (rt_side(table, side)->size && rt_side_position(&table->layout, side) != RT_NO_POSITION)
            clauses = rt_phrase_of(
                "%s; the %s%s %.100s", clauses.text, rt_side_info(table, side)->noun,
                is_many ? "s start with" : " is", rt_name_column(table, rt_side(table, side)).text);
    }
    rt_say(binding->context, RT_NOTE, "read %zu row%s of %zu feature%s%s", rows, rt_plural(rows),
           table->feature_count, rt_plural(table->feature_count), clauses.text);
}

/* Or NULL for plain numbers. */
static const char *kind_of(const rt_table *table, size_t feature)
{
    const rt_column *column = &table->features[feature];
    const rt_notation notation = table->notations ? table->notations[feature] : (rt_notation){0};
    return column->categorical           ? "categories"
           : column->holds == RT_BOOLEAN ? "booleans"
           : notation.reading == RT_DMY  ? "dates with the day first"
           : notation.reading == RT_MDY  ? "dates with the month first"
           : column->holds == RT_TIME    ? "times"
           : notation.reading == RT_COMMA
               ? (notation.unit ? "numbers with decimal commas and a unit"
                                : "numbers with decimal commas")
           : notation.unit ? "numbers with a unit"
                           : NULL;
}

/* One note for each kind, as it is first met. */
static void report_kinds(const rt_binding *binding)
{
    const rt_table *table = binding->table;
    struct {
        const char *kind;
        rt_listing columns;
    } found[8] = {0}, *end = found + RT_COUNT_OF(found);
    for (size_t f = 0; f < table->feature_count; f++) {
        const char *kind = kind_of(table, f);
        size_t i = 0;
        while (kind && found[i].kind && strcmp(found[i].kind, kind) != 0)
            i++;
        if (!kind)
            continue;
        found[i].kind = kind;
        rt_listing_add(&found[i].columns,
                       found[i].columns.left_out
                           ? ""
                           : rt_name_column(table, &table->features[f]).text + strlen("column "));
    }
    for (size_t i = 0; found + i < end && found[i].kind; i++)
        rt_say(binding->context, RT_NOTE, "%s in column%s %s", found[i].kind,
               rt_plural(found[i].columns.count), rt_listing_phrase(&found[i].columns).text);
}

void rt_report_table(const rt_binding *binding, size_t rows)
{
    const rt_read_options *options = &binding->options;
    if (binding->format != RT_MEMORY && (!options->schema || options->resuming))
        report_shape(binding, rows);
    if (!options->schema)
        report_kinds(binding);
}
