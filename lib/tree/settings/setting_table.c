/* The table of settings, from which the API, the command line and the reference page follow. */
#include "tree/settings/setting_table.h"

#include "runtime/loops.h"

#include <math.h>

static const rt_choice relaxations[] = {
    {"sums", RT_RELAX_SUMS},         {"sums32", RT_RELAX_SUMS32}, {"bins", RT_RELAX_BINS},
    {"sampling", RT_RELAX_SAMPLING}, {"libm", RT_RELAX_LIBM},     {0},
};

static const rt_choice bounds[] = {
    {"signs", RT_GRID_BOUND_SIGNS}, {"largest", RT_GRID_BOUND_LARGEST}, {0}};

static const rt_choice sources[] = {{"objective", 0}, {"callback", 1}, {0}};

static const rt_choice methods[] = {{"hist", RT_METHOD_HIST},     {"approx", RT_METHOD_APPROX},
                                    {"exact", RT_METHOD_EXACT},   {"auto", RT_METHOD_HIST},
                                    {"gpu_hist", RT_METHOD_HIST}, {0}};

static const rt_choice policies[] = {{"auto", RT_GROW_AUTO},
                                     {"depthwise", RT_GROW_DEPTHWISE},
                                     {"lossguide", RT_GROW_LOSSGUIDE},
                                     {0}};

static const rt_choice learners[] = {{"data", RT_LEARNER_DATA},
                                     {"voting", RT_LEARNER_VOTING},
                                     {"serial", RT_LEARNER_DATA},
                                     {"feature", RT_LEARNER_DATA},
                                     {"data_parallel", RT_LEARNER_DATA},
                                     {"voting_parallel", RT_LEARNER_VOTING},
                                     {0}};

static const rt_choice step_rules[] = {
    {"guarded", RT_STEPS_GUARDED}, {"newton", RT_STEPS_NEWTON}, {0}};

static const rt_choice column_orders[] = {
    {"content", RT_ORDER_BY_CONTENT}, {"given", RT_ORDER_AS_GIVEN}, {0}};

static const rt_choice text_columns[] = {
    {"inferred", RT_TEXT_INFERRED}, {"categories", RT_TEXT_AS_CATEGORIES}, {0}};

static const rt_choice kept_levels[] = {{"used", RT_KEEP_USED}, {"all", RT_KEEP_ALL}, {0}};

static const rt_choice deciders[] = {
    {"last", RT_STOP_ON_LAST}, {"any", RT_STOP_ON_ANY}, {"first", RT_STOP_ON_FIRST}, {0}};

/* As LightGBM spells no limit, and no metric but a callback's. */
static const rt_choice no_depth[] = {{"-1", 0}, {0}};
static const rt_choice no_metrics[] = {{"none", 0}, {"custom", 0}, {0}};

static const rt_choice quorums[] = {{"any", 0}, {"all", 1}, {0}};

#define ALIASES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define NO_ALIAS ((const char *const[]){NULL})
#define SETTING(member, ...)                                                                       \
    {sizeof(rt_setting_info), __VA_ARGS__}, offsetof(rt_settings, member),                         \
        sizeof(((rt_settings *)0)->member)

enum { MOST_ROUNDS = 10000000, MOST_FOLDS = 64 };

const rt_setting rt_setting_table[] = {
    {SETTING(objective, "objective", ALIASES("application"), "Task", "NAME", "auto",
             "The loss to minimise, also by XGBoost's name. With auto, a group means ranking, two "
             "label values binary, other text multiclass, and anything else regression"),
     .type = RT_OBJECTIVE, .resolved = true},
    {SETTING(base_score, "base-score", NO_ALIAS, "Task", "X", "auto",
             "The prediction before any tree: a value, a probability for binary, or each class's "
             "margin for multiclass. With auto, it is fitted"),
     .type = RT_REAL, .low = -INFINITY, .high = INFINITY, .unset = "auto"},
    {SETTING(metrics, "metric", ALIASES("eval-metric", "metrics"), "Task", "LIST", "auto",
             "What to report. With auto, the objective's own loss"),
     .type = RT_METRICS, .choices = no_metrics, .unset = "auto", .amendable = true},
    {SETTING(cutoffs, "eval-at", ALIASES("ndcg-eval-at", "ndcg-at", "map-eval-at", "map-at"),
             "Task", "K,...", "none",
             "The numbers of first places that ndcg and map judge, where they have no @K"),
     .type = RT_REALS, .low = 1, .high = INT32_MAX, .most = INT32_MAX, .unset = "none",
     .amendable = true},
    {SETTING(positive_class, "positive-class", NO_ALIAS, "Task", "NAME", "auto",
             "For binary, the class whose probability is predicted. With auto, the later one"),
     .type = RT_STRING, .form = "one of the two classes", .unset = "auto"},
    {SETTING(class_weight, "class-weight", NO_ALIAS, "Task", "LIST", "none",
             "Factors on the classes' weights, in training only. Two words make up for their "
             "numbers of rows: balanced keeps the total, and balanced-up raises the rarer of two"),
     .type = RT_STRING, .form = "balanced, balanced-up, pairs as in spam:5,ham:1", .unset = "none"},
    {SETTING(scale_pos_weight, "scale-pos-weight", NO_ALIAS, "Task", "X", "1",
             "For binary, a factor on the weights of the positive class, in training only"),
     .type = RT_REAL, .high = INFINITY, .above_low = true},
    {SETTING(tweedie_power, "tweedie-variance-power", NO_ALIAS, "Task", "X", "1.5",
             "Near 1, tweedie is like poisson, and near 2 like gamma"),
     .type = RT_REAL, .low = 1, .high = 2, .above_low = true, .below_high = true},
    {SETTING(huber_slope, "huber-slope", NO_ALIAS, "Task", "X", "1",
             "The error at which pseudo-huber turns from squared to absolute"),
     .type = RT_REAL, .high = INFINITY, .above_low = true},
    {SETTING(quantiles, "quantile-alpha", NO_ALIAS, "Task", "X,...", "0.5",
             "The quantiles to predict. Several never cross"),
     .type = RT_REALS, .high = 1, .above_low = true, .below_high = true},
    {SETTING(top_places, "lambdarank-num-pair-per-sample", ALIASES("lambdarank-truncation-level"),
             "Task", "N", "32", "Ranking learns from pairs with a row in this many first places"),
     .type = RT_WHOLE, .least = 1, .most = INT32_MAX},
    {SETTING(callback_gradients, "gradients", NO_ALIAS, "Task", "NAME", "objective",
             "Where gradients come from. A trainer that is given a callback sets this itself"),
     .type = RT_CHOICE, .choices = sources},

    {SETTING(rounds, "rounds",
             ALIASES("n-estimators", "num-round", "num-iterations", "num-boost-round", "num-rounds",
                     "num-iteration", "num-trees", "num-tree", "nrounds", "n-iter", "max-iter"),
             "Trees", "N", "100", "Boosting rounds in all, counting those of a resumed model"),
     .type = RT_WHOLE, .most = MOST_ROUNDS, .amendable = true},
    {SETTING(learning_rate, "learning-rate", ALIASES("eta", "shrinkage-rate"), "Trees", "X", "0.1",
             "The factor on every leaf"),
     .type = RT_REAL, .high = INFINITY, .above_low = true},
    {SETTING(max_depth, "max-depth", NO_ALIAS, "Trees", "N", "auto",
             "The most splits from a root to a leaf; 0 is the most that a model can hold. With "
             "auto, 7, or 0 if max-leaves is set"),
     .type = RT_WHOLE, .most = RT_MAX_DEPTH, .choices = no_depth, .unset = "auto",
     .in_numerics_1 = "6"},
    {SETTING(max_leaves, "max-leaves",
             ALIASES("num-leaves", "num-leaf", "max-leaf", "max-leaf-nodes"), "Trees", "N", "0",
             "The most leaves of a tree, or 0 for any number"),
     .type = RT_WHOLE, .most = INT32_MAX},
    {SETTING(grow_policy, "grow-policy", NO_ALIAS, "Trees", "NAME", "auto",
             "Which splits max-leaves keeps: the shallowest, or with lossguide or auto, one after "
             "another the best"),
     .type = RT_CHOICE, .choices = policies},
    {SETTING(
         tree_method, "tree-method", NO_ALIAS, "Trees", "NAME", "hist",
         "Cut the features once, cut them each round by hessian, or split between any two values"),
     .type = RT_CHOICE, .choices = methods},
    {SETTING(max_bin, "max-bin", ALIASES("max-bins"), "Trees", "N", "256",
             "The most bins of a numeric feature, counting one for its missing values"),
     .type = RT_WHOLE, .least = 2, .most = RT_MAX_BINS},
    {SETTING(reg_lambda, "reg-lambda", ALIASES("lambda", "lambda-l2", "l2-regularization"), "Trees",
             "X", "auto",
             "The L2 penalty on leaves. With auto, 1, or less for small weights or rates"),
     .type = RT_REAL, .high = INFINITY, .unset = "auto", .in_numerics_1 = "1", .resolved = true},
    {SETTING(reg_alpha, "reg-alpha", ALIASES("alpha", "lambda-l1", "l1-regularization"), "Trees",
             "X", "0", "The L1 penalty on leaves"),
     .type = RT_REAL, .high = INFINITY},
    {SETTING(gamma, "gamma", ALIASES("min-split-loss", "min-gain-to-split", "min-split-gain"),
             "Trees", "X", "0", "The gain that a split must exceed"),
     .type = RT_REAL, .high = INFINITY},
    {SETTING(
         min_child_weight, "min-child-weight",
         ALIASES("min-sum-hessian-in-leaf", "min-sum-hessian-per-leaf", "min-sum-hessian",
                 "min-hessian"),
         "Trees", "X", "auto",
         "The least sum of hessians in a child. With auto, 1, or less for small weights or rates"),
     .type = RT_REAL, .high = INFINITY, .unset = "auto", .in_numerics_1 = "1", .resolved = true},
    {SETTING(min_child_samples, "min-child-samples",
             ALIASES("min-data-in-leaf", "min-samples-leaf", "min-data-per-leaf", "min-data"),
             "Trees", "N", "0", "The fewest rows in a child, whatever their weights"),
     .type = RT_WHOLE, .most = INT64_MAX},
    {SETTING(split_shrinkage, "split-shrinkage", NO_ALIAS, "Trees", "X", "auto",
             "A split has half its effect if its gain is this many times what noise would gain; 0 "
             "leaves every split whole. With auto, 10, or 0 if reg-lambda is 0"),
     .type = RT_REAL, .high = INFINITY, .unset = "auto", .in_numerics_1 = "0"},
    {SETTING(step_rule, "step-rule", NO_ALIAS, "Trees", "NAME", "guarded",
             "Keep leaves from overshooting where the loss is far from quadratic, or take plain "
             "Newton steps"),
     .type = RT_CHOICE, .choices = step_rules, .in_numerics_1 = "newton"},
    {SETTING(max_delta_step, "max-delta-step", ALIASES("max-leaf-output", "max-tree-output"),
             "Trees", "X", "auto",
             "The largest leaf before the learning rate, or 0 for any. With auto, step-rule "
             "decides"),
     .type = RT_REAL, .high = INFINITY, .unset = "auto"},
    {SETTING(monotone_constraints, "monotone-constraints",
             ALIASES("monotonic-cst", "monotone-constraint"), "Trees", "LIST", "none",
             "Features with which the margin may only rise (1) or fall (-1)"),
     .type = RT_STRING, .form = "pairs as in age:1,debt:-1, a sign for each feature as in (1,0,-1)",
     .unset = "none"},
    {SETTING(interaction_constraints, "interaction-constraints", NO_ALIAS, "Trees", "LIST", "none",
             "The sets of features that may share a path from root to leaf"),
     .type = RT_STRING, .form = "lists of names or indices as in [[age,debt],[2,3]]",
     .unset = "none"},
    {SETTING(column_order, "column-order", NO_ALIAS, "Trees", "NAME", "content",
             "The order of features in ties and draws. With given, the model depends on the order "
             "of the columns"),
     .type = RT_CHOICE, .choices = column_orders, .in_numerics_1 = "given"},

    {SETTING(max_cat_to_onehot, "max-cat-to-onehot", NO_ALIAS, "Categories", "N", "4",
             "A feature with fewer categories than this splits one from the rest; others split "
             "into two sets"),
     .type = RT_WHOLE, .least = 1, .most = INT32_MAX},
    {SETTING(many_levels, "many-levels", NO_ALIAS, "Categories", "N", "9",
             "A feature with this many categories or more is many-levelled, and the next four "
             "settings apply to it. With 0, none is"),
     .type = RT_WHOLE, .most = RT_MAX_LEVELS, .in_numerics_1 = "0"},
    {SETTING(min_level_rows, "min-level-rows", NO_ALIAS, "Categories", "N", "2",
             "A category with fewer rows is a missing value. Above 1, it counts five times over in "
             "a column that is mostly identifiers"),
     .type = RT_WHOLE, .least = 1, .most = INT32_MAX},
    {SETTING(max_set_levels, "max-set-levels", NO_ALIAS, "Categories", "N", "auto",
             "Only so many of the commonest categories are split into sets. With auto, as many as "
             "have 40 rows, from 255 to 4095"),
     .type = RT_WHOLE, .least = 2, .most = RT_MAX_LEVELS, .unset = "auto"},
    {SETTING(level_folds, "level-folds", NO_ALIAS, "Categories", "N", "5",
             "The folds for each category's label statistics. With 1, there are no statistics"),
     .type = RT_WHOLE, .least = 1, .most = MOST_FOLDS},
    {SETTING(level_penalty, "level-penalty", NO_ALIAS, "Categories", "X", "3",
             "What each category in a set takes from a split's gain, in units of what noise would "
             "gain"),
     .type = RT_REAL, .high = INFINITY},
    {SETTING(keep_levels, "keep-levels", NO_ALIAS, "Categories", "NAME", "used",
             "The categories that a saved model names. With all, a resumed model learns no new "
             "ones"),
     .type = RT_CHOICE, .choices = kept_levels, .in_numerics_1 = "all"},
    {SETTING(text_columns, "text-columns", NO_ALIAS, "Categories", "NAME", "inferred",
             "Whether text may be read as booleans, dates, times and numbers such as $5, or is "
             "always categories"),
     .type = RT_CHOICE, .choices = text_columns, .in_numerics_1 = "categories"},

    {SETTING(subsample, "subsample", ALIASES("bagging-fraction", "sub-row", "bagging"), "Sampling",
             "X", "1", "The chance that a row takes part in a round"),
     .type = RT_REAL, .high = 1, .above_low = true},
    {SETTING(subsample_freq, "subsample-freq", ALIASES("bagging-freq"), "Sampling", "N", "1",
             "Rows are drawn once for this many rounds. With 0, which LightGBM's names for "
             "subsample default to, they never are"),
     .type = RT_WHOLE, .most = MOST_ROUNDS},
    {SETTING(colsample_bytree, "colsample-bytree", ALIASES("feature-fraction", "sub-feature"),
             "Sampling", "X", "1", "The share of features that each tree may use"),
     .type = RT_REAL, .high = 1, .above_low = true},
    {SETTING(colsample_bylevel, "colsample-bylevel", NO_ALIAS, "Sampling", "X", "1",
             "The share of its tree's features that each depth may use"),
     .type = RT_REAL, .high = 1, .above_low = true},
    {SETTING(colsample_bynode, "colsample-bynode",
             ALIASES("feature-fraction-bynode", "sub-feature-bynode"), "Sampling", "X", "1",
             "The share of its depth's features that each node may use"),
     .type = RT_REAL, .high = 1, .above_low = true},
    {SETTING(seed, "seed", ALIASES("random-state", "random-seed"), "Sampling", "N", "0",
             "Decides which rows and features are drawn, and all folds"),
     .type = RT_WHOLE, .most = UINT64_MAX},

    {SETTING(validation_fraction, "validation-fraction", NO_ALIAS, "Holding out", "X", "0",
             "The share of the rows to set aside as the validation set. They are drawn by their "
             "contents, class by class, with groups and copies kept whole"),
     .type = RT_REAL, .high = 1, .below_high = true},
    {SETTING(folds, "folds", ALIASES("nfold"), "Holding out", "N", "0",
             "Deal the rows into this many folds, likewise"),
     .type = RT_WHOLE, .most = RT_MOST_FOLDS},
    {SETTING(fold, "fold", NO_ALIAS, "Holding out", "N", "0",
             "The one of those folds to set aside, counted from 1"),
     .type = RT_WHOLE, .most = RT_MOST_FOLDS},

    {SETTING(early_stopping_rounds, "early-stopping-rounds",
             ALIASES("early-stopping-round", "early-stopping", "n-iter-no-change"), "Stopping", "N",
             "0",
             "Stop once a validation metric has not improved for this many rounds; 0 never does"),
     .type = RT_WHOLE, .most = MOST_ROUNDS},
    {SETTING(min_delta, "min-delta", ALIASES("early-stopping-min-delta"), "Stopping", "X", "0",
             "A metric improves when it gets better by more than this"),
     .type = RT_REAL, .high = INFINITY},
    {SETTING(stopping_threshold, "stopping-threshold", NO_ALIAS, "Stopping", "X", "none",
             "Stop once the metric is this good"),
     .type = RT_REAL, .low = -INFINITY, .high = INFINITY, .unset = "none"},
    {SETTING(divergence_threshold, "divergence-threshold", NO_ALIAS, "Stopping", "X", "none",
             "Stop once the metric is worse than this"),
     .type = RT_REAL, .low = -INFINITY, .high = INFINITY, .unset = "none"},
    {SETTING(stop_metrics, "stop-metric", NO_ALIAS, "Stopping", "LIST", "auto",
             "The metrics of which any may stop training. With auto, stop-on decides"),
     .type = RT_METRICS, .unset = "auto", .resolved = true},
    {SETTING(stop_set, "stop-set", NO_ALIAS, "Stopping", "N", "0",
             "The validation set that may stop training, counted from 1. With 0, stop-on decides"),
     .type = RT_WHOLE, .most = INT32_MAX},
    {SETTING(stop_on, "stop-on", NO_ALIAS, "Stopping", "NAME", "last",
             "Whether only the last metric and the last validation set may stop training, or any, "
             "or the first metric on any set"),
     .type = RT_CHOICE, .choices = deciders, .in_numerics_1 = "any"},

    {SETTING(tree_learner, "tree-learner", NO_ALIAS, "Across ranks", "NAME", "data",
             "Add up the histograms of all features, or only of those that the ranks vote for. A "
             "voting model depends on how the rows are divided"),
     .type = RT_CHOICE, .choices = learners},
    {SETTING(
         top_k, "top-k", NO_ALIAS, "Across ranks", "N", "20",
         "For voting, the features that a rank nominates for a node. Twice as many are elected"),
     .type = RT_WHOLE, .least = 1, .most = RT_MAX_COLUMNS},
    {SETTING(stop_vote, "stop-vote", NO_ALIAS, "Across ranks", "SHARE", "none",
             "Stop once this share of the ranks would, each by its own validation rows. With none, "
             "the metric of all rows decides"),
     .type = RT_REAL, .high = 1, .choices = quorums, .unset = "none"},

    {SETTING(grid_bits, "grid-bits", NO_ALIAS, "Research", "N", "62",
             "The width of a whole sum of gradients"),
     .type = RT_WHOLE, .least = RS_MIN_GRID_BITS, .most = RS_MAX_GRID_BITS},
    {SETTING(grid_bound, "grid-bound", NO_ALIAS, "Research", "NAME", "signs",
             "What a grid has room for: the larger of the positive and negative sums, or n times "
             "the largest term"),
     .type = RT_CHOICE, .choices = bounds},
    {SETTING(relax, "relax", NO_ALIAS, "Research", "LIST", "none",
             "Guarantees to give up, as controls: sum in double or in float, cut a positional "
             "sample, draw rows by position, or use the system's exp and log"),
     .type = RT_FLAGS, .choices = relaxations, .unset = "none"},
    {SETTING(numerics, "numerics", NO_ALIAS, "Research", "N", "2",
             "The version of the rules. With 1, other settings default to what gives the "
             "fingerprints of reprotree 0.1"),
     .type = RT_WHOLE, .least = 1, .most = RT_NUMERICS_VERSION},
};

_Static_assert(RT_COUNT_OF(rt_setting_table) <= 64, "rt_settings.given has a bit for each setting");

const size_t rt_setting_count = RT_COUNT_OF(rt_setting_table);
