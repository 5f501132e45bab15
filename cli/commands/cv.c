/* `cv`: the scores of a model for each fold. */
#include "support/command.h"
#include "support/report.h"

static json_t *reals_json(const double *values, size_t count)
{
    json_t *reals = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(reals, json_double(values[i]));
    return reals;
}

static void add_curve(json_t *result, json_t *curves, const rt_cv *cv, const rt_cv_curve *curve)
{
    const char *const kinds[] = {"mean", "std"};
    const double *const values[] = {curve->means, curve->deviations};
    for (size_t k = 0; k < COUNT_OF(kinds); k++) {
        char name[2 * RT_SCORE_NAME_BYTES];
        snprintf(name, sizeof name, "%s-%s", curve->name, kinds[k]);
        if (cv->best_rounds)
            json_object_set_new(result, name, json_double(values[k][cv->best_rounds - 1]));
        json_object_set_new(curves, name, reals_json(values[k], cv->rounds));
    }
}

static rt_status cross_validate(request *r, const rt_context *context)
{
    OWNED(rt_table) table = NULL;
    OWNED(rt_cv) cv = NULL;
    RT_TRY(read_table(&table, r, context, r->operands, r->operand_count, r->reading));
    RT_TRY(rt_cross_validate(&cv, context, table, r->settings, NULL));

    json_t *result = json_pack("{sI}", "rounds", (json_int_t)cv->best_rounds);
    json_auto_t *curves = json_object();
    for (size_t c = 0; c < cv->curve_count; c++)
        add_curve(result, curves, cv, &cv->curves[c]);
    for (size_t f = 0; f < cv->folds; f++) {
        char name[RT_SCORE_NAME_BYTES], fingerprint[RT_FINGERPRINT_BYTES];
        snprintf(name, sizeof name, "fold-%zu", f + 1);
        rt_model_fingerprint(fingerprint, cv->models[f]);
        json_object_set_new(result, name, json_string(fingerprint));
    }
    if (!r->json)
        return print_members(result, 0);
    json_object_set(result, "curves", curves);
    return print_json(result);
}

const command cv_command = {
    .name = "cv",
    .operands = "DATA... --label COL",
    .summary = "Cross-validate, on folds that no order of the rows can change",
    .details = "There are 5 folds unless --folds says otherwise. It prints the best number of "
               "rounds, each metric's mean and deviation there, and "
               "each fold's fingerprint. Early stopping goes by the means. `train --folds N --fold "
               "I --rounds BEST` gives one fold's model.",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .takes = TAKES_FILES | TAKES_TRAINING | TAKES_EXECUTION | TAKES_JSON | TAKES_MPI,
    .run = cross_validate};
