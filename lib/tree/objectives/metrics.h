/* What is known of each metric, and sets of them. */
#ifndef RT_TREE_OBJECTIVES_METRICS_H
#define RT_TREE_OBJECTIVES_METRICS_H

#include "runtime/messages/phrase.h"

#include <reprotree/tree.h>

/* Each has a row in metrics.c. A mean of losses also has a case in metric_rule.h. */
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
    RT_METRIC_MSE,
    RT_METRIC_MAPE,
    RT_METRIC_RMSLE,
    RT_METRIC_AUCPR,
    RT_METRIC_AVERAGE_PRECISION,
    RT_METRIC_MAP,
    RT_METRIC_CUSTOM_LOSS,
    RT_METRIC_CUSTOM_SCORE,
    RT_METRIC_KINDS
} rt_metric_kind;

/* The numbers that a label may be. */
typedef enum rt_labels {
    RT_ANY_LABELS,
    RT_NON_NEGATIVE_LABELS,
    RT_POSITIVE_LABELS,
    RT_RELEVANCE_LABELS
} rt_labels;

/* What a metric judges: a model's one response, its classes, or whatever a callback does. */
typedef enum rt_judged { RT_OF_VALUES, RT_OF_CLASSES, RT_OF_CALLBACK } rt_judged;

typedef struct rt_metric_info {
    const char *name;
    rt_judged judges;
    rt_labels labels;
    bool higher_is_better;
    bool of_groups;         /* it then takes a cutoff, as in ndcg@10 */
    const char *aliases[4]; /* LightGBM's */
} rt_metric_info;

extern const rt_metric_info rt_metrics[RT_METRIC_KINDS];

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

static inline rt_metric rt_with_cutoff(rt_metric kind, size_t cutoff)
{
    return kind | (rt_metric)cutoff << 8;
}

static inline const rt_metric_info *rt_info_of(rt_metric metric)
{
    return &rt_metrics[rt_kind_of(metric)];
}

enum { RT_METRIC_NAME_BYTES = 24 };

RT_CHECKED rt_status rt_metric_by_name(rt_metric *metric, const char *name);
void rt_metric_name(char name[RT_METRIC_NAME_BYTES], rt_metric metric);

/* Those that may be asked for, for a message. */
rt_phrase rt_name_metrics(void);

enum { RT_MOST_METRICS = 12 };

/* Ascending, so that the order in which they were asked for decides nothing. */
typedef struct rt_metric_list {
    size_t count;
    rt_metric at[RT_MOST_METRICS];
    rt_metric first, last; /* to be added */
    char names[RT_MOST_METRICS][RT_METRIC_NAME_BYTES];
} rt_metric_list;

bool rt_metric_list_has(const rt_metric_list *list, rt_metric metric);

/* False if it is new and the list is full. */
bool rt_metric_list_add(rt_metric_list *list, rt_metric metric);

/* From names that are separated by commas. False if one is unknown, or they are too many. */
RT_CHECKED bool rt_metric_list_parse(rt_metric_list *list, const char *text);

#endif
