#include "tree/settings/peer_names.h"

#include "runtime/loops.h"
#include "runtime/messages/error.h"
#include "tree/settings/setting_table.h"

#include <strings.h>

/* A list ends with NULL. With a `setting`, the names are flags for it. With a `reason`, they are
 * refused, but for the `values` that ask for what we do anyway. With neither, they are idle. */
typedef struct peer_setting {
    const char *const *names, *const *values;
    const char *reason;
    const char *setting, *if_true, *if_false;
} peer_setting;

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

static const char *const yes[] = {"true", "1", NULL}, *const no[] = {"false", "0", NULL};

static const peer_setting peer_settings[] = {
    {.names = NAMES("is-unbalance", "unbalance", "unbalanced-sets"),
     .setting = "class-weight",
     .if_true = "balanced-up"},
    {.names = NAMES("first-metric-only"),
     .setting = "stop-on",
     .if_true = "first",
     .if_false = "any"},

    /* What is printed, and where and how the work is done. */
    {.names = NAMES("verbosity", "verbose", "silent", "metric-freq", "output-freq",
                    "is-provide-training-metric", "is-training-metric", "training-metric",
                    "train-metric", "validate-parameters")},
    {.names = NAMES("nthread", "nthreads", "num-threads", "num-thread", "n-jobs", "device",
                    "device-type", "predictor", "gpu-id", "gpu-device-id", "gpu-platform-id",
                    "gpu-use-dp", "num-gpu")},
    {.names = NAMES("deterministic", "force-col-wise", "force-row-wise", "histogram-pool-size",
                    "hist-pool-size", "max-cached-hist-node", "two-round", "enable-bundle",
                    "is-enable-sparse", "feature-pre-filter", "pre-partition",
                    "bin-construct-sample-cnt", "subsample-for-bin")},

    /* What the table shows. */
    {.names = NAMES("num-class", "num-classes", "enable-categorical", "use-label-encoder")},

    {.names = NAMES("booster", "boosting", "boosting-type", "boost"),
     .values = NAMES("gbtree", "gbdt"),
     .reason = "only plain gradient-boosted trees are grown"},
    {.names = NAMES("drop-rate", "rate-drop", "skip-drop", "max-drop", "one-drop", "uniform-drop",
                    "xgboost-dart-mode", "sample-type", "normalize-type"),
     .reason = "no trees are dropped, as DART does"},
    {.names = NAMES("num-parallel-tree"),
     .values = NAMES("1"),
     .reason = "a round has one tree for each output"},
    {.names = NAMES("multi-strategy"),
     .values = NAMES("one_output_per_tree"),
     .reason = "a tree has one output"},
    {.names = NAMES("linear-tree", "linear-trees", "linear-lambda"),
     .values = no,
     .reason = "leaves are constants"},
    {.names = NAMES("extra-trees", "extra-tree", "use-quantized-grad"),
     .values = no,
     .reason = "a node takes its best split, by exact sums"},
    {.names = NAMES("path-smooth", "monotone-penalty"),
     .values = no,
     .reason = "splits are tempered only by split-shrinkage, which has another rule"},
    {.names = NAMES("monotone-constraints-method"),
     .values = NAMES("basic"),
     .reason = "there is only that method"},
    {.names = NAMES("sampling-method", "data-sample-strategy"),
     .values = NAMES("uniform", "bagging"),
     .reason = "all rows have one chance of being drawn"},
    {.names = NAMES("top-rate", "other-rate", "pos-bagging-fraction", "neg-bagging-fraction",
                    "pos-subsample", "neg-subsample", "bagging-by-query"),
     .reason = "all rows have one chance of being drawn"},
    {.names = NAMES("feature-weights", "feature-contri", "feature-penalty", "cegb-tradeoff",
                    "cegb-penalty-split"),
     .reason = "all features count alike"},
    {.names =
         NAMES("bagging-seed", "bagging-fraction-seed", "feature-fraction-seed", "data-random-seed",
               "data-seed", "drop-seed", "extra-seed", "objective-seed", "seed-per-iteration"),
     .reason = "seed alone decides all draws"},
    {.names = NAMES("cat-smooth", "cat-l2", "max-cat-threshold", "min-data-per-group"),
     .reason = "categories are split by other rules, with settings of their own"},
    {.names = NAMES("min-data-in-bin", "max-bin-by-feature"),
     .reason = "bins are exact quantiles, up to max-bin of them for every feature"},
    {.names = NAMES("use-missing"),
     .values = yes,
     .reason = "missing values always have a route of their own"},
    {.names = NAMES("zero-as-missing"),
     .values = no,
     .reason = "give 0 as missing, and dense rows"},
    {.names = NAMES("boost-from-average"),
     .values = yes,
     .reason = "to start from another prediction, give base-score"},
    {.names = NAMES("sigmoid"),
     .values = NAMES("1"),
     .reason = "the logistic function has no parameter here"},
    {.names = NAMES("reg-sqrt"), .values = no, .reason = "take the root of the label yourself"},
    {.names = NAMES("poisson-max-delta-step"),
     .reason = "steps are guarded by step-rule, which has another rule"},
    {.names = NAMES("lambdarank-pair-method"),
     .values = NAMES("topk"),
     .reason = "ranking learns from every pair with a row in the first places"},
    {.names = NAMES("ndcg-exp-gain", "lambdarank-norm", "lambdarank-normalization"),
     .values = yes,
     .reason = "ranking has one rule"},
    {.names = NAMES("lambdarank-unbiased", "label-gain"),
     .values = no,
     .reason = "ranking has one rule"},
    {.names = NAMES("task"),
     .values = NAMES("train"),
     .reason = "other tasks have commands and functions of their own"},
    {.names = NAMES("feature-types", "categorical-feature", "categorical-features",
                    "categorical-column", "cat-feature"),
     .values = NAMES("auto"),
     .reason = "give those columns with the table, as categorical"},
    {.names = NAMES("num-iteration-predict"),
     .reason = "it is for predicting, where the rounds to use are an argument"},
};

const char *rt_peer_setting_at(size_t index)
{
    for (const peer_setting *p = peer_settings; p < peer_settings + RT_COUNT_OF(peer_settings); p++)
        for (const char *const *name = p->names; *name; name++)
            if (!index--)
                return *name;
    return NULL;
}

static const peer_setting *find(const char *typed)
{
    for (const peer_setting *p = peer_settings; p < peer_settings + RT_COUNT_OF(peer_settings); p++)
        for (const char *const *name = p->names; *name; name++)
            if (rt_is_typed_as(typed, *name))
                return p;
    return NULL;
}

static bool is_among(const char *value, const char *const *values)
{
    while (values && *values && strcasecmp(*values, value) != 0)
        values++;
    return values && *values;
}

rt_status rt_translate_setting(const char **name, const char **value)
{
    const peer_setting *p = find(*name);
    if (!p)
        return RT_OK;
    if (p->reason && !is_among(*value, p->values))
        return RT_FAIL(RT_ERROR_ARGUMENT, "%s %s is refused: %s", *name, rt_quote(*value).text,
                       p->reason);
    if (p->setting && !is_among(*value, yes) && !is_among(*value, no))
        return RT_FAIL(RT_ERROR_ARGUMENT, "%s must be true or false, not %s", *name,
                       rt_quote(*value).text);
    *value = is_among(*value, yes) ? p->if_true : p->if_false;
    *name = *value ? p->setting : NULL;
    return RT_OK;
}
