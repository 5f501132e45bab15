/* `export`: a model for XGBoost, or as C. */
#include "support/command.h"

static rt_status export_c(request *r, const rt_context *context)
{
    RT_TRY(check_output(r, &rt_c_output));
    if (!r->output)
        return RT_FAIL(RT_ERROR_ARGUMENT, "name the file to write with -o, as in -o model.c");
    OWNED(rt_model) model = NULL;
    RT_TRY(read_model(&model, r, context));
    return rt_model_export_c(model, r->output, r->c_name);
}

static rt_status export_model(request *r, const rt_context *context)
{
    if (r->as_c)
        return export_c(r, context);
    if (r->c_name || has_suffix(r->output, ".c"))
        return RT_FAIL(RT_ERROR_ARGUMENT, "for a file of C, add --format c");
    RT_TRY(check_output(r, &rt_xgboost_output));
    if (!has_suffix(r->output, ".json"))
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "XGBoost tells a model's format by its name; give -o a name that ends in "
                       ".json");
    OWNED(rt_model) model = NULL;
    RT_TRY(read_model(&model, r, context));
    return rt_model_export_xgboost(context, model, r->output);
}

enum { KEY_FORMAT = KEY_FIRST_OWN, KEY_NAME };

static rt_status take(request *r, int key, const char *text)
{
    if (key == KEY_NAME)
        return r->c_name = text, RT_OK;
    rt_status status = RT_OK;
    uint64_t n = 0;
    return TAKE(r->as_c, take_choice(&n, "format", text, "xgboost|c"));
}

const command export_command = {
    .name = "export",
    .operands = "MODEL --format xgboost|c -o FILE",
    .summary = "Write a model that XGBoost loads, or one file of C that predicts",
    .details = "The C has no dependency, and gives the same bits as predict. On dense float32 "
               "rows, XGBoost reaches the same leaves, and predicts the same "
               "but for its rounding. It takes XGBoost 2.1 or later, or 3.1 if the model splits "
               "categories. A model that XGBoost would get wrong is refused.",
    .least_operands = 1,
    .most_operands = 1,
    .options =
        (const option[]){OPTION("output", KEY_OUTPUT, "FILE", "The file to write"),
                         OPTION("format", KEY_FORMAT, "NAME", "xgboost, the default, or c"),
                         OPTION("name", KEY_NAME, "NAME",
                                "For c, what replaces `model` in model_predict and the rest"),
                         USED_ROUNDS_OPTION,
                         {0}},
    .take = take,
    .run = export_model};
