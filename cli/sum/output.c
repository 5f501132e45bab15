/* Printing the results of `sum`. */
#include "sum/sum.h"
#include "support/report.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

rt_spelling spell_result(const problem *p, double value)
{
    if (!p->request->sum.hex)
        return rt_spell_number(value);
    rt_spelling spelling;
    snprintf(spelling.text, sizeof spelling.text, "%a", value);
    return spelling;
}

json_t *json_result(const problem *p, double value)
{
    return p->request->sum.hex ? json_string(spell_result(p, value).text) : json_double(value);
}

rt_status print_result(const problem *p, double result)
{
    const sum_request *s = &p->request->sum;
    if (p->request->json)
        return print_json(json_pack("{ss ss sI so}", "operation", operation_name(s), "method",
                                    rs_method_name(s->options.method), "count",
                                    (json_int_t)p->count, "value", json_result(p, result)));
    puts(spell_result(p, result).text);
    return RT_OK;
}

/* ---- Long results are written an element at a time ---- */

static void open_json_list(const problem *p, const char *name)
{
    const sum_request *s = &p->request->sum;
    printf("{\n  \"operation\": \"%s\",\n  \"method\": \"%s\",\n  \"count\": %zu,\n  \"%s\": [",
           operation_name(s), rs_method_name(s->options.method), p->count, name);
}

static rt_status print_json_element(size_t index, json_t *element)
{
    if (!element)
        return RT_FAIL(RT_ERROR_MEMORY, "out of memory");
    fputs(index ? ",\n    " : "\n    ", stdout);
    rt_json_write(stdout, element, RT_JSON_SPACED);
    json_decref(element);
    return RT_OK;
}

static void close_json_list(void)
{
    puts("\n  ]\n}");
}

rt_status print_scan(const problem *p, const double *results)
{
    const bool json = p->request->json;
    if (json)
        open_json_list(p, "values");
    for (size_t i = 0; i < p->count && !ferror(stdout); i++) {
        const double result = results[(i + 1) * p->parts - 1];
        if (json)
            RT_TRY(print_json_element(i, json_result(p, result)));
        else
            puts(spell_result(p, result).text);
    }
    if (json)
        close_json_list();
    return RT_OK;
}

/* ---- Columns and groups ---- */

/* Looking past apostrophes keeps the guarded form of one name from being another name. */
static bool may_be_formula(const char *name)
{
    double value;
    if (rt_parse_real(&value, name) && isfinite(value) && !strpbrk(name, "xX"))
        return false;
    const char first = name[strspn(name, "' \t\r\n")];
    return first && strchr("=+-@", first);
}

static rt_status print_name(rt_arena *arena, char **buffer, const char *name, bool on_terminal)
{
    const size_t guard = may_be_formula(name), length = strlen(name);
    RT_TRY(RT_RESERVE(arena, *buffer, length + 2));
    **buffer = '\'';
    memcpy(*buffer + guard, name, length + 1);
    write_csv_name(stdout, *buffer, true, on_terminal);
    return RT_OK;
}

typedef struct printer {
    const problem *problem;
    const rt_table *table;
    char *buffer;
    bool on_terminal;
} printer;

/* A missing name leaves its cell empty. */
static rt_status print_cell(printer *out, const char *name, const char *ending)
{
    if (name)
        RT_TRY(print_name(&out->problem->request->arena, &out->buffer, name, out->on_terminal));
    fputs(ending, stdout);
    return RT_OK;
}

/* A column that has no name goes by its turn among those of its option, from 1. */
static const char *name_column(rt_spelling *room, const rt_column *column, const char *noun,
                               size_t index, size_t count)
{
    snprintf(room->text, sizeof room->text, count > 1 ? "%s %zu" : "%s", noun, index + 1);
    return column && column->name ? column->name : room->text;
}

static const char *name_terms(rt_spelling *room, const rt_table *table, size_t c)
{
    return name_column(room, rt_table_label_at(table, c), "column", c, rt_table_labels(table));
}

rt_status print_columns(const problem *p, const rt_table *table, const double *results)
{
    printer out = {p, table, .on_terminal = isatty(STDOUT_FILENO)};
    if (p->request->json)
        open_json_list(p, "columns");
    else
        printf("column,%s\n", operation_name(&p->request->sum));
    for (size_t c = 0; c < rt_table_labels(table); c++) {
        rt_spelling room;
        const char *name = name_terms(&room, table, c);
        if (p->request->json) {
            RT_TRY(print_json_element(
                c, json_pack("{ss so}", "column", name, "value", json_result(p, results[c]))));
            continue;
        }
        RT_TRY(print_cell(&out, name, ","));
        puts(spell_result(p, results[c]).text);
    }
    if (p->request->json)
        close_json_list();
    return RT_OK;
}

/* One of a group's keys, or NULL if that is missing. */
static const char *name_key(rt_spelling *room, const grouping *groups, size_t group, size_t k)
{
    const rt_groups *keys = &groups->keys[k];
    const size_t own = keys->of_row[groups->order[groups->starts[group]]];
    if (keys->names)
        return keys->names[own];
    *room = rt_spell_number(keys->values[own]);
    return isnan(keys->values[own]) ? NULL : room->text;
}

/* It takes the list over. */
static json_t *list_or_only_item(json_t *list)
{
    if (json_array_size(list) != 1)
        return list;
    json_t *item = json_incref(json_array_get(list, 0));
    json_decref(list);
    return item;
}

static json_t *json_group(const printer *out, const grouping *groups, size_t g,
                          const double *results)
{
    json_t *keys = json_array(), *values = json_array();
    rt_spelling room;
    for (size_t k = 0; k < groups->key_count; k++)
        json_array_append_new(keys, json_pack("s?", name_key(&room, groups, g, k)));
    for (size_t c = 0; c < rt_table_labels(out->table); c++)
        json_array_append_new(values, json_result(out->problem, results[c * groups->count + g]));
    return json_pack("{so so}", "group", list_or_only_item(keys), "value",
                     list_or_only_item(values));
}

static rt_status print_group_header(printer *out)
{
    const size_t keys = rt_table_features(out->table), columns = rt_table_labels(out->table);
    rt_spelling room;
    for (size_t k = 0; k < keys; k++)
        RT_TRY(print_cell(
            out, name_column(&room, rt_table_feature(out->table, k), "group", k, keys), ","));
    if (columns == 1)
        puts(operation_name(&out->problem->request->sum));
    for (size_t c = 0; columns > 1 && c < columns; c++)
        RT_TRY(print_cell(out, name_terms(&room, out->table, c), c + 1 < columns ? "," : "\n"));
    return RT_OK;
}

rt_status print_groups(const problem *p, const rt_table *table, const grouping *groups,
                       const double *results)
{
    printer out = {p, table, .on_terminal = isatty(STDOUT_FILENO)};
    const bool json = p->request->json;
    const size_t columns = rt_table_labels(table);
    if (json)
        open_json_list(p, "groups");
    else
        RT_TRY(print_group_header(&out));
    for (size_t g = 0; g < groups->count && !ferror(stdout); g++) {
        rt_spelling room;
        if (json)
            RT_TRY(print_json_element(g, json_group(&out, groups, g, results)));
        for (size_t k = 0; !json && k < groups->key_count; k++)
            RT_TRY(print_cell(&out, name_key(&room, groups, g, k), ","));
        for (size_t c = 0; !json && c < columns; c++)
            printf("%s%c", spell_result(p, results[c * groups->count + g]).text,
                   c + 1 < columns ? ',' : '\n');
    }
    if (json)
        close_json_list();
    return RT_OK;
}
