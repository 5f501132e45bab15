/* `eval`: a model's metrics on some rows. */
#include "support/command.h"
#include "support/report.h"

#include <string.h>

static rt_status add_metric(request *r, const char *name)
{
    RT_TRY(RT_RESERVE(&r->arena, r->metrics, r->metric_count + 1));
    r->metrics[r->metric_count++] = name;
    return RT_OK;
}

static rt_status eval(request *r, const rt_context *context)
{
    OWNED(rt_model) model = NULL;
    OWNED(rt_table) table = NULL;
    RT_TRY(read_model_and_data(&model, &table, r, context));

    const bool chosen = r->metric_count > 0;
    for (const char *name = NULL; !chosen && (name = rt_model_metric(model, r->metric_count));)
        RT_TRY(add_metric(r, name));
    double *values = RT_NEW(&r->arena, double, r->metric_count);
    RT_TRY(rt_arena_status(&r->arena));
    RT_TRY(rt_evaluate(values, context, model, table, r->metrics, r->metric_count));

    json_t *result = r->json ? json_object() : NULL;
    for (size_t i = 0; i < r->metric_count; i++) {
        if (r->json)
            json_object_set_new(result, r->metrics[i], json_double(values[i]));
        else
            printf("%s %s\n", r->metrics[i], rt_spell_number(values[i]).text);
    }
    return r->json ? print_json(result) : RT_OK;
}

enum { KEY_METRIC = KEY_FIRST_OWN };

static rt_status take(request *r, int key, const char *text)
{
    (void)key;
    char *names = rt_arena_string(&r->arena, text), *rest = NULL;
    RT_TRY(rt_arena_status(&r->arena));
    for (char *name = strtok_r(names, ", ", &rest); name; name = strtok_r(NULL, ", ", &rest))
        RT_TRY(add_metric(r, name));
    return RT_OK;
}

const command eval_command = {
    .name = "eval",
    .operands = "MODEL DATA...",
    .summary = "Measure a model on labelled rows",
    .details = "Prints a `NAME VALUE` line for each metric. The label and weight are the columns "
               "that the model was trained with, unless others are named.",
    .least_operands = 2,
    .most_operands = SIZE_MAX,
    .takes = TAKES_FILES | TAKES_EXECUTION | TAKES_JSON | TAKES_MPI,
    .options = (const option[]){OPTION("metric", KEY_METRIC, "LIST",
                                       "Any that train takes (default: those of training)"),
                                USED_ROUNDS_OPTION,
                                {0}},
    .take = take,
    .run = eval};
