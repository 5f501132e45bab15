#include "report.h"

#include "command.h"
#include "progress.h"
#include "table/number.h"

#include <math.h>

void print_error(const char *text)
{
    erase_progress();
    fprintf(stderr, "reprotree: error: %s\n", text);
}

void print_message(void *user, rt_severity severity, const char *text)
{
    const request *r = user;
    if (severity == RT_NOTE && r->quiet)
        return;
    erase_progress();
    fprintf(stderr, "%s%s\n", severity == RT_WARNING ? "reprotree: warning: " : "", text);
}

json_t *json_double(double value)
{
    return isfinite(value) ? json_real(value) : json_string(rt_spell_number(value).text);
}

json_t *curves_json(const rt_model *model)
{
    json_t *curves = json_object();
    const rt_curve *curve = NULL;
    for (size_t c = 0; (curve = rt_model_curve(model, c)); c++) {
        json_t *values = json_array();
        for (const double *v = curve->values; v < curve->values + rt_model_rounds(model); v++)
            json_array_append_new(values, isnan(*v) ? json_null() : json_double(*v));
        json_object_set_new(curves, curve->name, values);
    }
    return curves;
}

void add_stopping_json(json_t *object, const rt_model *model)
{
    if (rt_model_stops_early(model))
        json_object_set_new(object, "best_round",
                            json_integer((json_int_t)rt_model_used_rounds(model) - 1));
    if (rt_model_stop(model)) {
        json_object_set_new(object, "stop", json_string(rt_stop_name(rt_model_stop(model))));
        json_object_set_new(object, "stop_curve", json_string(rt_model_stop_curve(model)->name));
    }
}

rt_status print_json(json_t *value)
{
    if (!value)
        return RT_FAIL(RT_ERROR_MEMORY, "out of memory");
    json_dumpf(value, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(17));
    putchar('\n');
    json_decref(value);
    return RT_OK;
}

rt_status print_members(json_t *object, int width)
{
    if (!object)
        return RT_FAIL(RT_ERROR_MEMORY, "out of memory");
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const json_t *value = json_object_iter_value(at);
        printf("%-*s %s\n", width, json_object_iter_key(at),
               json_is_string(value) ? json_string_value(value)
                                     : rt_spell_number(json_number_value(value)).text);
    }
    json_decref(object);
    return RT_OK;
}
