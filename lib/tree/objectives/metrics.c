#include "tree/objectives/metrics.h"

#include "runtime/error.h"
#include "runtime/loops.h"
#include "table/columns/storage.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *const kind_names[] = {
    [RT_METRIC_RMSE] = "rmse",
    [RT_METRIC_MAE] = "mae",
    [RT_METRIC_LOGLOSS] = "logloss",
    [RT_METRIC_ERROR] = "error",
    [RT_METRIC_MLOGLOSS] = "mlogloss",
    [RT_METRIC_MERROR] = "merror",
    [RT_METRIC_AUC] = "auc",
    [RT_METRIC_POISSON] = "poisson-nloglik",
    [RT_METRIC_GAMMA] = "gamma-deviance",
    [RT_METRIC_TWEEDIE] = "tweedie-nloglik",
    [RT_METRIC_HUBER] = "mphe",
    [RT_METRIC_QUANTILE] = "quantile",
    [RT_METRIC_NDCG] = "ndcg",
    [RT_METRIC_CUSTOM_LOSS] = "custom-loss",
    [RT_METRIC_CUSTOM_SCORE] = "custom-score",
};

const char *rt_metric_kind_name(rt_metric_kind kind)
{
    return kind_names[kind];
}

void rt_metric_name(char name[RT_METRIC_NAME_BYTES], rt_metric metric)
{
    const char *kind = kind_names[rt_kind_of(metric)];
    if (rt_cutoff_of(metric))
        snprintf(name, RT_METRIC_NAME_BYTES, "%s@%zu", kind, rt_cutoff_of(metric));
    else
        snprintf(name, RT_METRIC_NAME_BYTES, "%s", kind);
}

/* The name ends at a comma, if not before. */
static bool parse_metric(rt_metric *metric, const char *text)
{
    const size_t length = strcspn(text, ",");
    char name[RT_METRIC_NAME_BYTES];
    const char *mark = memchr(text, '@', length);
    const uint64_t cutoff = mark ? (uint32_t)strtoul(mark + 1, NULL, 10) : 0;
    for (rt_metric kind = 0; kind < RT_COUNT_OF(kind_names); kind++) {
        *metric = kind == RT_METRIC_NDCG ? kind | cutoff << 8 : kind;
        rt_metric_name(name, *metric);
        if (strlen(name) == length && !strncasecmp(name, text, length))
            return true;
    }
    return false;
}

rt_status rt_metric_by_name(rt_metric *metric, const char *name)
{
    if (strchr(name, ',') || !parse_metric(metric, name))
        return RT_FAIL(RT_ERROR_ARGUMENT, "there is no metric %s; choose from " RT_METRIC_CHOICES,
                       rt_quote(name).text);
    return RT_OK;
}

bool rt_metric_list_has(const rt_metric_list *list, rt_metric metric)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->at[i] == metric)
            return true;
    return false;
}

bool rt_metric_list_add(rt_metric_list *list, rt_metric metric)
{
    list->last = metric;
    if (rt_metric_list_has(list, metric))
        return true;
    if (list->count == RT_MOST_METRICS)
        return false;
    size_t place = list->count++;
    for (; place > 0 && list->at[place - 1] > metric; place--)
        list->at[place] = list->at[place - 1];
    list->at[place] = metric;
    for (; place < list->count; place++)
        rt_metric_name(list->names[place], list->at[place]);
    return true;
}

bool rt_metric_list_parse(rt_metric_list *list, const char *text)
{
    for (list->count = 0;; text += strcspn(text, ",") + 1) {
        rt_metric metric = 0;
        text += strspn(text, " ");
        if (!parse_metric(&metric, text) || !rt_metric_list_add(list, metric))
            return false;
        if (!strchr(text, ','))
            return true;
    }
}
