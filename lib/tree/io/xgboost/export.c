/* Writing a model for XGBoost, and warning of how its input must differ from ours. */
#include "runtime/context.h"
#include "runtime/file.h"
#include "runtime/host_state.h"
#include "tree/io/json_text.h"
#include "tree/io/xgboost/xgboost.h"
#include "tree/model/vocabulary.h"

/* Rounding moves any value a little, but past 2^24 it moves integers too. */
static void warn_of_large_thresholds(const rt_context *context, const rt_model *model)
{
    for (size_t t = 0; t < rt_model_trees(model); t++) {
        for (size_t n = 0; n < model->trees[t].count; n++) {
            const rt_node *node = &model->trees[t].nodes[n];
            if (!node->apart && isfinite(node->threshold) && fabs(node->threshold) > 0x1p24) {
                rt_say(context, RT_WARNING,
                       "XGBoost rounds its input to float32, which moves integers as large as "
                       "those of %s; it predicts for the rounded row, so round the feature before "
                       "training to get the same on both sides",
                       rt_xgboost_name_feature(&model->schema, node->feature).text);
                return;
            }
        }
    }
}

static rt_status write_document(FILE *stream, const void *document)
{
    rt_json_write_rounded(stream, document, RT_JSON_COMPACT, FLT_DECIMAL_DIG);
    return RT_OK;
}

const rt_output_kind rt_xgboost_output = {"an earlier export",
                                          .json_mark = "\"reprotree_fingerprint\""};

rt_status rt_model_export_xgboost(const rt_context *context, const rt_model *model,
                                  const char *path)
{
    RT_STANDARD_STATE();
    RT_SCOPED_SNAPSHOT *trimmed = NULL;
    RT_TRY(rt_trimmed_snapshot(&trimmed, model));
    RT_TRY(rt_xgboost_check(trimmed));
    json_auto_t *document = NULL;
    RT_TRY(rt_xgboost_document(&document, trimmed, RT_ONE_BASE_SCORE));
    RT_TRY(rt_write_output(path, &rt_xgboost_output, write_document, document));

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
    for (size_t f = 0, warned = 0; f < model->schema.feature_count; f++)
        if (model->schema.features[f].type == RT_TIME && !model->schema.features[f].levels &&
            !warned++)
            rt_say(context, RT_WARNING,
                   "XGBoost has no times; give it those such as %s as seconds, since 1970 in UTC "
                   "for a date",
                   rt_xgboost_name_feature(&model->schema, f).text);
    warn_of_large_thresholds(context, model);
    return RT_OK;
}
