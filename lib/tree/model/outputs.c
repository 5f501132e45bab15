/* What a model's outputs stand for: classes, labels or quantiles. */
#include "runtime/host_state.h"
#include "runtime/messages/error.h"
#include "table/text/number.h"
#include "tree/model/model.h"

static rt_status find_positive_class(rt_model *model)
{
    const char *name = model->settings.positive_class;
    rt_field *label = &model->schema.label;
    if (!name)
        return RT_OK;
    if (rt_objective_of(model)->link != RT_LINK_LOGIT)
        return RT_FAIL(RT_ERROR_ARGUMENT, "{positive_class} is for the objective binary, not %s",
                       rt_objective_of(model)->name);
    const int code = rt_find_among(label->levels, name);
    if (code < 0)
        return RT_FAIL(RT_ERROR_ARGUMENT, "{positive_class} must be %s or %s, not %s",
                       rt_quote(rt_model_class(model, 0)).text,
                       rt_quote(rt_model_class(model, 1)).text, rt_quote(name).text);
    label->is_reversed = code == 0;
    return RT_OK;
}

rt_status rt_settle_outputs(rt_model *model)
{
    const rt_objective_info *o = rt_objective_of(model);
    const size_t labels = 1 + model->schema.later_label_count;
    const size_t quantiles = model->settings.quantiles.count;
    if (labels > 1 && (rt_has_classes(o) || o->ranks))
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "the objective %s takes one label; train a model for each", o->name);
    if (quantiles > 1 && (labels > 1 || o->centre != RT_QUANTILE))
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "several quantiles need the objective quantile, and one label");
    if (labels > RT_MAX_CLASSES)
        return RT_FAIL(RT_ERROR_DATA, "%zu labels are more than the limit of %d", labels,
                       RT_MAX_CLASSES);
    model->outputs =
        o->link == RT_LINK_SOFTMAX ? model->schema.label.levels->count : labels * quantiles;
    return find_positive_class(model);
}

const char *rt_model_class(const rt_model *model, size_t index)
{
    const rt_schema *schema = &model->schema;
    if (!schema->label.levels || index >= schema->label.levels->count)
        return NULL;
    return (schema->class_names ? schema->class_names
                                : schema->label.levels->names)[index ^ schema->label.is_reversed];
}

int rt_model_find_class(const rt_model *model, const char *text)
{
    const int code = rt_find_among(model->schema.label.levels, text);
    return code < 0 ? code : code ^ model->schema.label.is_reversed;
}

const char *rt_model_output_class(const rt_model *model, size_t output)
{
    const rt_levels *classes = model->schema.label.levels;
    if (!classes || output >= model->outputs)
        return NULL;
    return rt_model_class(model, classes->count - model->outputs + output);
}

const char *rt_model_output_name(char buffer[RT_SCORE_NAME_BYTES], const rt_model *model,
                                 size_t output)
{
    RT_STANDARD_STATE();
    if (output >= model->outputs || model->schema.label.levels)
        return rt_model_output_class(model, output);
    const bool is_quantile = model->settings.quantiles.count > 1;
    const char *label =
        is_quantile ? NULL : rt_schema_side_name(&model->schema, rt_side_of_label(output));
    const double number = is_quantile ? model->settings.quantiles.at[output] : (double)output;
    snprintf(buffer, RT_SCORE_NAME_BYTES, "%s", rt_spell_number(number).text);
    return label ? label : buffer;
}
