/* The names of metrics, and sets of them. */
#ifndef RT_TREE_OBJECTIVES_METRICS_H
#define RT_TREE_OBJECTIVES_METRICS_H

#include <reprotree/tree.h>

typedef enum rt_metric_kind {
    RT_METRIC_RMSE,
    RT_METRIC_MAE,
    RT_METRIC_LOGLOSS,
    RT_METRIC_ERROR,
    RT_METRIC_MLOGLOSS,
    RT_METRIC_MERROR,
    RT_METRIC_AUC,
    RT_METRIC_POISSON,
    RT_METRIC_GAMMA,
    RT_METRIC_TWEEDIE,
    RT_METRIC_HUBER,
    RT_METRIC_QUANTILE,
    RT_METRIC_NDCG,
    RT_METRIC_CUSTOM_LOSS,
    RT_METRIC_CUSTOM_SCORE
} rt_metric_kind;

/* A kind in the low byte, and above it the K of ndcg@K, or 0. */
typedef uint64_t rt_metric;

static inline rt_metric_kind rt_kind_of(rt_metric metric)
{
    return (rt_metric_kind)(metric & UINT8_MAX);
}

static inline size_t rt_cutoff_of(rt_metric metric)
{
    return metric >> 8;
}

static inline bool rt_higher_is_better(rt_metric metric)
{
    const rt_metric_kind kind = rt_kind_of(metric);
    return kind == RT_METRIC_AUC || kind == RT_METRIC_NDCG || kind == RT_METRIC_CUSTOM_SCORE;
}

#define RT_METRIC_CHOICES                                                                          \
    "rmse, mae, logloss, error, mlogloss, merror, auc, poisson-nloglik, gamma-deviance, "          \
    "tweedie-nloglik, mphe, quantile, ndcg, ndcg@K"

enum { RT_METRIC_NAME_BYTES = 24 };

RT_CHECKED rt_status rt_metric_by_name(rt_metric *metric, const char *name);
void rt_metric_name(char name[RT_METRIC_NAME_BYTES], rt_metric metric);
const char *rt_metric_kind_name(rt_metric_kind kind);

enum { RT_MOST_METRICS = 12 };

/* Ascending, so that the order in which they were asked for decides nothing. */
typedef struct rt_metric_list {
    size_t count;
    rt_metric at[RT_MOST_METRICS];
    rt_metric last; /* to be added */
    char names[RT_MOST_METRICS][RT_METRIC_NAME_BYTES];
} rt_metric_list;

bool rt_metric_list_has(const rt_metric_list *list, rt_metric metric);

/* False if it is new and the list is full. */
bool rt_metric_list_add(rt_metric_list *list, rt_metric metric);

/* From names that are separated by commas. False if one is unknown, or they are too many. */
RT_CHECKED bool rt_metric_list_parse(rt_metric_list *list, const char *text);

#endif
