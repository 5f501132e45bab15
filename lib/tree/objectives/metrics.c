#include "tree/objectives/metrics.h"

#include "runtime/messages/error.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

const rt_metric_info rt_metrics[RT_METRIC_KINDS] = {
    [RT_METRIC_RMSE] = {.name = "rmse"},
    [RT_METRIC_MAE] = {.name = "mae"},
    [RT_METRIC_LOGLOSS] = {"logloss", .judges = RT_OF_CLASSES},
    [RT_METRIC_ERROR] = {"error", .judges = RT_OF_CLASSES},
    [RT_METRIC_MLOGLOSS] = {"mlogloss", .judges = RT_OF_CLASSES},
    [RT_METRIC_MERROR] = {"merror", .judges = RT_OF_CLASSES},
    [RT_METRIC_AUC] = {"auc", .judges = RT_OF_CLASSES, .higher_is_better = true},
    [RT_METRIC_POISSON] = {"poisson-nloglik", .labels = RT_NON_NEGATIVE_LABELS},
    [RT_METRIC_GAMMA] = {"gamma-deviance", .labels = RT_POSITIVE_LABELS},
    [RT_METRIC_TWEEDIE] = {"tweedie-nloglik", .labels = RT_NON_NEGATIVE_LABELS},
    [RT_METRIC_HUBER] = {.name = "mphe"},
    [RT_METRIC_QUANTILE] = {.name = "quantile"},
    [RT_METRIC_NDCG] = {"ndcg", .labels = RT_RELEVANCE_LABELS, .higher_is_better = true,
                        .of_groups = true},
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

/* The name ends at a comma, if not before. */
static bool parse_metric(rt_metric *metric, const char *text)
{
    const size_t length = strcspn(text, ",");
    char name[RT_METRIC_NAME_BYTES];
    const char *mark = memchr(text, '@', length);
    const uint64_t cutoff = mark ? (uint32_t)strtoul(mark + 1, NULL, 10) : 0;
    for (rt_metric kind = 0; kind < RT_METRIC_KINDS; kind++) {
        *metric = rt_metrics[kind].of_groups ? kind | cutoff << 8 : kind;
        rt_metric_name(name, *metric);
        if (strlen(name) == length && !strncasecmp(name, text, length))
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
