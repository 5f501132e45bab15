/* XGBoost's JSON models ("Export" in docs/examining.md). */
#ifndef RT_TREE_XGBOOST_H
#define RT_TREE_XGBOOST_H

#include "tree/model_json.h"

/* The caller releases the document. Needs the standard state. */
RT_CHECKED rt_status rt_xgboost_document(json_t **document, const rt_model *model);

/* For a float x, x <= threshold just when x < this. XGBoost takes no infinite x. */
static inline float rt_xgboost_threshold(double threshold)
{
    const float nearest = (float)fmax(fmin(threshold, FLT_MAX), -FLT_MAX);
    return nearest > threshold ? nearest : nextafterf(nearest, FLT_MAX);
}

/* False if XGBoost would refuse or misread some feature's name. */
bool rt_xgboost_takes_names(const rt_schema *schema);

#endif
