/* XGBoost's JSON models ("Export" in docs/examining.md). */
#ifndef RT_TREE_IO_XGBOOST_XGBOOST_H
#define RT_TREE_IO_XGBOOST_XGBOOST_H

#include "runtime/messages/phrase.h"
#include "tree/io/model_json.h"

/* Before 3.1, XGBoost has one base score for all outputs, and reads a list of them as 0.5. Only
 * `diff` asks for a list, to match a model that has one. */
typedef enum rt_xgboost_scores { RT_ONE_BASE_SCORE, RT_LIST_OF_BASE_SCORES } rt_xgboost_scores;

/* The caller releases the document. Needs the standard state. */
RT_CHECKED rt_status rt_xgboost_document(json_t **document, const rt_model *model,
                                         rt_xgboost_scores scores);

/* Fails where the document is known to predict otherwise than the model. Needs the standard
 * state. */
RT_CHECKED rt_status rt_xgboost_check(const rt_model *model);

/* For a message: its name in quotes, or else f and its index. */
rt_phrase rt_xgboost_name_feature(const rt_schema *schema, size_t feature);

/* For a float x, x <= threshold just when x < this. XGBoost takes no infinite x. */
static inline float rt_xgboost_threshold(double threshold)
{
    const float nearest = (float)fmax(fmin(threshold, FLT_MAX), -FLT_MAX);
    return nearest > threshold ? nearest : nextafterf(nearest, FLT_MAX);
}

/* False if XGBoost would refuse or misread some feature's name. */
bool rt_xgboost_takes_names(const rt_schema *schema);

/* Level i has the code `first` + i. The other codes below `count` are for unnamed categories. */
typedef struct rt_xgboost_codes {
    size_t first, count;
} rt_xgboost_codes;

/* The member "cats", by which XGBoost recodes a data frame, or NULL if memory ran out. It fills in
 * the `codes` of each categorical feature. */
json_t *rt_xgboost_categories(rt_xgboost_codes *codes, const rt_schema *schema);

#endif
