/* `export`: a model in another program's format. */
#include "support/command.h"

static rt_status export_model(request *r, const rt_context *context)
{
    RT_TRY(check_output(r, &rt_xgboost_output));
    if (!has_suffix(r->output, ".json"))
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "XGBoost tells a model's format by its name; give -o a name that ends in "
                       ".json");
    OWNED(rt_model) model = NULL;
    RT_TRY(read_model(&model, r, context));
    return rt_model_export_xgboost(context, model, r->output);
}

enum { KEY_FORMAT = KEY_FIRST_OWN };

static rt_status take(request *r, int key, const char *text)
{
    (void)r, (void)key;
    uint64_t format = 0;
    return take_choice(&format, "format", text, "xgboost");
}

const command export_command = {
    .name = "export",
    .operands = "MODEL --format xgboost -o FILE.json",
    .summary = "Write a model that XGBoost loads",
    .details = "On dense float32 rows, XGBoost then reaches the same leaves, and predicts the same "
               "but for its rounding. It takes XGBoost 2.1 or later, or 3.1 if the model splits "
               "categories. A model that XGBoost would get wrong is refused.",
    .least_operands = 1,
    .most_operands = 1,
    .options =
        (const struct argp_option[]){OPTION("output", KEY_OUTPUT, "FILE", "The file to write"),
                                     OPTION("format", KEY_FORMAT, "NAME", "xgboost, the default"),
                                     USED_ROUNDS_OPTION,
                                     {0}},
    .take = take,
    .run = export_model};
