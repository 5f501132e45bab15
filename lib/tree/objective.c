#include "tree/objective.h"

#include "reprosum/elementary_rule.h"
#include "runtime/context.h"
#include "table/number.h"
#include "tree/mean.h"

#include <stdio.h>

#define LEAST_BASE_PROBABILITY 0x1p-40

static rt_status bad_label(const rt_table *table, const char *problem)
{
    return RT_FAIL(RT_ERROR_DATA, "%s: the label, %s, %s", rt_name_table(table).text,
                   rt_name_column(table, &table->label).text, problem);
}

static bool is_zero_or_one(const rt_levels *classes)
{
    return classes->count == 1 && classes->values &&
           (classes->values[0] == 0 || classes->values[0] == 1);
}

/* `*classes` is NULL if there are too many for the objective, and stays so for regression. */
static rt_status check_classes(rt_levels **classes, rt_arena *arena, rt_objective objective,
                               const rt_table *table)
{
    if (objective == RT_OBJECTIVE_REGRESSION) {
        *classes = NULL;
        return table->label.levels ? bad_label(table, "holds text, and regression needs numbers; "
                                                      "choose another --objective")
                                   : RT_OK;
    }
    if (!*classes && objective == RT_OBJECTIVE_BINARY)
        return bad_label(table, "has more than two values; use --objective multiclass or "
                                "regression");
    if (!*classes) {
        char problem[128];
        snprintf(problem, sizeof problem,
                 "has more classes than the limit of %d; check --label, or use --objective "
                 "regression for numbers",
                 RT_MAX_CLASSES);
        return bad_label(table, problem);
    }
    if (objective == RT_OBJECTIVE_BINARY && is_zero_or_one(*classes))
        return rt_levels_create(classes, arena, (const char *const[]){"0", "1"}, 2);
    if ((*classes)->count < 2)
        return bad_label(table, "has only one class; add rows of another");
    return RT_OK;
}

rt_status rt_choose_objective(rt_model *model, const rt_context *context, const rt_table *table)
{
    rt_objective objective = rt_objective_of(model);
    const bool inferred = objective == RT_OBJECTIVE_AUTO;
    const bool many = inferred ? table->label.categorical : objective == RT_OBJECTIVE_MULTICLASS;
    rt_levels *classes = NULL;
    if (objective != RT_OBJECTIVE_REGRESSION)
        RT_TRY(rt_levels_collect(&classes, &model->arena, context, table, &table->label,
                                 many ? RT_MAX_CLASSES : 2));
    if (inferred)
        objective = classes && classes->count == 2 ? RT_OBJECTIVE_BINARY
                    : many                         ? RT_OBJECTIVE_MULTICLASS
                                                   : RT_OBJECTIVE_REGRESSION;
    RT_TRY(check_classes(&classes, &model->arena, objective, table));

    model->settings.objective = objective;
    model->schema.label.levels = classes;
    model->outputs = objective == RT_OBJECTIVE_MULTICLASS ? classes->count : 1;

    const char *how = inferred ? ", inferred from the label" : "";
    if (objective == RT_OBJECTIVE_BINARY)
        rt_say(context, RT_NOTE, "objective binary%s: %s against %s", how,
               rt_quote(classes->names[1]).text, rt_quote(classes->names[0]).text);
    else if (objective == RT_OBJECTIVE_MULTICLASS)
        rt_say(context, RT_NOTE, "objective multiclass%s: %zu classes", how, classes->count);
    else
        rt_say(context, RT_NOTE, "objective regression%s", how);
    return RT_OK;
}

static void flag_class(double *labels, const void *code, rt_range block, size_t thread)
{
    (void)thread;
    for (size_t i = 0; i < block.count; i++)
        labels[i] = labels[i] == *(const double *)code;
}

static double margin_of(const rt_model *model, double score)
{
    if (rt_objective_of(model) == RT_OBJECTIVE_REGRESSION)
        return score;
    const double p = fmin(fmax(score, LEAST_BASE_PROBABILITY), 1 - LEAST_BASE_PROBABILITY);
    const double x = rt_objective_of(model) == RT_OBJECTIVE_BINARY ? p / (1 - p) : p;
    return rt_relaxes(&model->settings, RT_RELAX_LIBM) ? log(x) : rs_log_rule(x);
}

rt_status rt_fit_base_margins(rt_model *model, const rt_context *context, const rt_table *table)
{
    const bool multiclass = rt_objective_of(model) == RT_OBJECTIVE_MULTICLASS;
    const double given = model->settings.base_score;
    if (rt_objective_of(model) == RT_OBJECTIVE_BINARY && (given < 0 || given > 1))
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "for a binary objective, base-score is a probability from 0 to 1, not %s",
                       rt_spell_number(given).text);
    model->base_margins = RT_NEW(&model->arena, double, model->outputs);
    RT_TRY(rt_arena_status(&model->arena));

    for (size_t k = 0; k < model->outputs; k++) {
        double score = given;
        if (isnan(given))
            RT_TRY(rt_weighted_mean(&score, context, table, multiclass ? flag_class : NULL,
                                    &(double){(double)k}));
        if (!isfinite(score))
            return bad_label(table, "adds up to more than a double holds; scale it down");
        model->base_margins[k] = multiclass && !isnan(given) ? given : margin_of(model, score);
    }
    return RT_OK;
}
