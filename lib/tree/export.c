/* Writing a model for XGBoost, and warning of what does not carry over. */
#include "runtime/context.h"
#include "runtime/file.h"
#include "runtime/host_state.h"
#include "tree/xgboost.h"

#include <stdlib.h>

typedef struct cut {
    size_t feature;
    double threshold;
} cut;

static int in_order(const void *a_, const void *b_)
{
    const cut *a = a_, *b = b_;
    if (a->feature != b->feature)
        return a->feature < b->feature ? -1 : 1;
    return (a->threshold > b->threshold) - (a->threshold < b->threshold);
}

/* The model does not hold the values, but two signs show that floats would merge some: a threshold
 * among integers that floats lack, and two thresholds that become one. */
static bool is_too_fine(const cut *cuts, size_t i)
{
    const double t = cuts[i].threshold;
    return (isfinite(t) && fabs(t) > 0x1p24) ||
           (i > 0 && cuts[i - 1].feature == cuts[i].feature && cuts[i - 1].threshold != t &&
            rt_xgboost_threshold(cuts[i - 1].threshold) == rt_xgboost_threshold(t));
}

static rt_status warn_of_fine_thresholds(const rt_context *context, const rt_model *model)
{
    RT_SCOPED rt_arena scratch = {0};
    cut *cuts = NULL;
    size_t count = 0;
    for (size_t t = 0; t < rt_model_trees(model); t++) {
        const rt_node *nodes = model->trees[t].nodes;
        RT_TRY(RT_RESERVE(&scratch, cuts, count + model->trees[t].count));
        for (size_t n = 0; n < model->trees[t].count; n++)
            if (!rt_is_leaf(nodes, n) && !nodes[n].apart)
                cuts[count++] = (cut){nodes[n].feature, nodes[n].threshold};
    }
    if (count)
        qsort(cuts, count, sizeof *cuts, in_order);
    size_t features = 0, last = 0;
    for (size_t i = 0; i < count; i++) {
        if (is_too_fine(cuts, i) && (!features || cuts[i].feature != last)) {
            features++;
            last = cuts[i].feature;
        }
    }
    const char *name = model->schema.features[last].name;
    if (features)
        rt_say(context, RT_WARNING,
               "XGBoost rounds its input to float32, which is too coarse for %zu of the features, "
               "such as %s (f%zu); rows near their thresholds may take another branch",
               features, name ? rt_quote(name).text : "one", last);
    return RT_OK;
}

/* XGBoost finds the levels of a pandas frame by their characters, but ours by their bytes. */
static void warn_of_wide_characters(const rt_context *context, const rt_schema *schema)
{
    for (const rt_field *f = schema->features; f < schema->features + schema->feature_count; f++) {
        for (size_t level = 0; f->levels && level < f->levels->count; level++) {
            const char *c = f->levels->names[level];
            while (*c && !(*c & 0x80))
                c++;
            if (*c) {
                rt_say(context, RT_WARNING,
                       "XGBoost mistakes one category of a pandas frame for another if a name is "
                       "not ASCII, such as %s; give it an array of codes, in the order of the "
                       "model's file",
                       rt_quote(f->levels->names[level]).text);
                return;
            }
        }
    }
}

static rt_status write_document(FILE *stream, const void *document)
{
    const int failed =
        json_dumpf(document, stream, JSON_COMPACT | JSON_REAL_PRECISION(FLT_DECIMAL_DIG));
    return failed && !ferror(stream) ? RT_FAIL(RT_ERROR_MEMORY, "out of memory") : RT_OK;
}

rt_status rt_model_export_xgboost(const rt_context *context, const rt_model *model,
                                  const char *path)
{
    RT_STANDARD_STATE();
    json_t *document = NULL;
    RT_TRY(rt_xgboost_document(&document, model));
    const rt_status status = rt_replace_file(path, write_document, document);
    json_decref(document);
    RT_TRY(status);

    if (!rt_xgboost_takes_names(&model->schema))
        rt_say(context, RT_WARNING,
               "XGBoost takes no feature name with [, ], < or a control character, so the names "
               "are left out; give it the columns in the model's order");
    rt_say(context, RT_WARNING,
           "XGBoost reads an absent sparse entry as missing, where reprotree reads 0; give it "
           "dense rows");
    if (model->schema.base_margin_count)
        rt_say(context, RT_WARNING,
               "the model needs each row's base margin; give it to XGBoost as base_margin, and not "
               "as a feature");
    warn_of_wide_characters(context, &model->schema);
    return warn_of_fine_thresholds(context, model);
}
