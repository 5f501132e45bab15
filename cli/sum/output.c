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
        return print_json(json_pack("{ss ss sI so}", "operation", operation_name(s->operation),
                                    "method", rs_method_name(s->options.method), "count",
                                    (json_int_t)p->count, "value", json_result(p, result)));
    puts(spell_result(p, result).text);
    return RT_OK;
}

/* ---- Long results are written an element at a time ---- */

static void open_json_list(const problem *p, const char *name)
{
    const sum_request *s = &p->request->sum;
    printf("{\n  \"operation\": \"%s\",\n  \"method\": \"%s\",\n  \"count\": %zu,\n  \"%s\": [",
           operation_name(s->operation), rs_method_name(s->options.method), p->count, name);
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

/* ---- Groups ---- */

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

/* NULL for the rows with no key. */
static const char *name_group(rt_spelling *room, const rt_groups *groups, size_t g)
{
    if (groups->names)
        return groups->names[g];
    *room = rt_spell_number(groups->values[g]);
    return isnan(groups->values[g]) ? NULL : room->text;
}

rt_status print_groups(const problem *p, const char *key_name, const rt_groups *groups,
                       const double *results)
{
    request *r = p->request;
    char *buffer = NULL;
    const bool on_terminal = isatty(STDOUT_FILENO);
    if (r->json) {
        open_json_list(p, "groups");
    } else {
        RT_TRY(print_name(&r->arena, &buffer, key_name, on_terminal));
        printf(",%s\n", operation_name(r->sum.operation));
    }
    for (size_t g = 0; g < groups->count && !ferror(stdout); g++) {
        rt_spelling room;
        const char *name = name_group(&room, groups, g);
        if (r->json) {
            RT_TRY(print_json_element(
                g, json_pack("{ss? so}", "group", name, "value", json_result(p, results[g]))));
            continue;
        }
        if (name)
            RT_TRY(print_name(&r->arena, &buffer, name, on_terminal));
        printf(",%s\n", spell_result(p, results[g]).text);
    }
    if (r->json)
        close_json_list();
    return RT_OK;
}
