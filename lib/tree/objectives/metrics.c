#include "tree/objectives/metrics.h"

#include "runtime/loops.h"
#include "runtime/messages/error.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

const rt_metric_info rt_metrics[RT_METRIC_KINDS] = {
    [RT_METRIC_RMSE] = {"rmse", .aliases = {"l2_root", "root_mean_squared_error"}},
    [RT_METRIC_MAE] = {"mae", .aliases = {"l1", "mean_absolute_error", "regression_l1"}},
    [RT_METRIC_LOGLOSS] = {"logloss", .judges = RT_OF_CLASSES,
                           .aliases = {"binary_logloss", "binary"}},
    [RT_METRIC_ERROR] = {"error", .judges = RT_OF_CLASSES, .aliases = {"binary_error"}},
    [RT_METRIC_MLOGLOSS] = {"mlogloss", .judges = RT_OF_CLASSES,
                            .aliases = {"multi_logloss", "multiclass", "softmax"}},
    [RT_METRIC_MERROR] = {"merror", .judges = RT_OF_CLASSES, .aliases = {"multi_error"}},
    [RT_METRIC_AUC] = {"auc", .judges = RT_OF_CLASSES, .higher_is_better = true},
    [RT_METRIC_POISSON] = {"poisson-nloglik", .labels = RT_NON_NEGATIVE_LABELS},
    [RT_METRIC_GAMMA] = {"gamma-deviance", .labels = RT_POSITIVE_LABELS},
    [RT_METRIC_TWEEDIE] = {"tweedie-nloglik", .labels = RT_NON_NEGATIVE_LABELS,
                           .aliases = {"tweedie"}},
    [RT_METRIC_HUBER] = {.name = "mphe"},
    [RT_METRIC_QUANTILE] = {.name = "quantile"},
    [RT_METRIC_NDCG] = {"ndcg", .labels = RT_RELEVANCE_LABELS, .higher_is_better = true,
                        .of_groups = true, .aliases = {"lambdarank"}},
    [RT_METRIC_MSE] = {"mse",
                       .aliases = {"l2", "mean_squared_error", "regression_l2", "regression"}},
    [RT_METRIC_MAPE] = {"mape", .aliases = {"mean_absolute_percentage_error"}},
    [RT_METRIC_RMSLE] = {"rmsle", .labels = RT_NON_NEGATIVE_LABELS},
    [RT_METRIC_AUCPR] = {"aucpr", .judges = RT_OF_CLASSES, .higher_is_better = true},
    [RT_METRIC_AVERAGE_PRECISION] = {"average-precision", .judges = RT_OF_CLASSES,
                                     .higher_is_better = true, .aliases = {"average_precision"}},
    [RT_METRIC_MAP] = {"map", .labels = RT_RELEVANCE_LABELS, .higher_is_better = true,
                       .of_groups = true, .aliases = {"mean_average_precision"}},
    [RT_METRIC_CUSTOM_LOSS] = {"custom-loss", .judges = RT_OF_CALLBACK},
    [RT_METRIC_CUSTOM_SCORE] = {"custom-score", .judges = RT_OF_CALLBACK, .higher_is_better = true},
};

rt_phrase rt_name_metrics(void)
{
    rt_listing names = {0};
    for (const rt_metric_info *m = rt_metrics; m < rt_metrics + RT_METRIC_KINDS; m++) {
        if (m->judges != RT_OF_CALLBACK)
            rt_listing_add(&names, m->name);
        if (m->of_groups)
            rt_listing_add(&names, rt_phrase_of("%s@K", m->name).text);
    }
    return rt_listing_phrase(&names);
}

void rt_metric_name(char name[RT_METRIC_NAME_BYTES], rt_metric metric)
{
    const char *kind = rt_info_of(metric)->name;
    if (rt_cutoff_of(metric))
        snprintf(name, RT_METRIC_NAME_BYTES, "%s@%zu", kind, rt_cutoff_of(metric));
    else
        snprintf(name, RT_METRIC_NAME_BYTES, "%s", kind);
}

static bool spells(const char *text, size_t length, const char *name)
{
    return name && strlen(name) == length && !strncasecmp(name, text, length);
}

/* The name ends at a comma, if not before. */
static bool parse_metric(rt_metric *metric, const char *text)
{
    const size_t length = strcspn(text, ",");
    char name[RT_METRIC_NAME_BYTES];
    const char *mark = memchr(text, '@', length);
    const uint64_t cutoff = mark ? (uint32_t)strtoul(mark + 1, NULL, 10) : 0;
    for (rt_metric kind = 0; kind < RT_METRIC_KINDS; kind++) {
        *metric = rt_metrics[kind].of_groups ? rt_with_cutoff(kind, cutoff) : kind;
        rt_metric_name(name, *metric);
        bool is_it = spells(text, length, name);
        for (size_t i = 0; i < RT_COUNT_OF(rt_metrics[kind].aliases); i++)
            is_it |= spells(text, length, rt_metrics[kind].aliases[i]);
        if (is_it)
            return true;
    }
    return false;
}

rt_status rt_metric_by_name(rt_metric *metric, const char *name)
{
    if (strchr(name, ',') || !parse_metric(metric, name))
        return RT_FAIL(RT_ERROR_ARGUMENT, "there is no metric %s; choose from %s",
                       rt_quote(name).text, rt_name_metrics().text);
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
    list->first = list->count ? list->first : metric;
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
