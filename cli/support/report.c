#include "support/report.h"

#include "support/command.h"
#include "support/progress.h"

#include <errno.h>
#include <math.h>
#include <string.h>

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
    json_t *votes = rt_model_stop_vote(model, 0) ? json_array() : NULL;
    for (size_t rank = 0; rt_model_stop_vote(model, rank); rank++)
        json_array_append_new(votes, json_string(rt_model_stop_vote(model, rank)));
    if (votes)
        json_object_set_new(object, "stop_votes", votes);
}

rt_status print_json(json_t *value)
{
    if (!value)
        return RT_FAIL(RT_ERROR_MEMORY, "out of memory");
    rt_json_write(stdout, value, 2);
    putchar('\n');
    json_decref(value);
    return RT_OK;
}

static void print_value(const json_t *value)
{
    if (!json_is_array(value)) {
        putchar(' ');
        rt_write_escaped(stdout, json_is_string(value)
                                     ? json_string_value(value)
                                     : rt_spell_number(json_number_value(value)).text);
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        print_value(json_array_get(value, i));
}

rt_status print_members(json_t *object, int width)
{
    if (!object)
        return RT_FAIL(RT_ERROR_MEMORY, "out of memory");
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        printf("%-*s", width, json_object_iter_key(at));
        print_value(json_object_iter_value(at));
        putchar('\n');
    }
    json_decref(object);
    return RT_OK;
}

void write_csv_name(FILE *stream, const char *name, bool quoted, bool on_terminal)
{
    if (on_terminal) {
        fputs(quoted ? "\"" : "", stream);
        rt_write_escaped(stream, name);
        fputs(quoted ? "\"" : "", stream);
    } else if (quoted) {
        fputc('"', stream);
        for (const char *c = name; *c; fputc(*c++, stream))
            if (*c == '"')
                fputc('"', stream);
        fputc('"', stream);
    } else {
        fputs(name, stream);
    }
}

rt_status flush_output(void)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        return RT_FAIL(RT_ERROR_FILE, "cannot write to standard output: %s", strerror(errno));
    return RT_OK;
}
