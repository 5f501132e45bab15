/* The model in memory. */
#ifndef RT_TREE_MODEL_MODEL_H
#define RT_TREE_MODEL_MODEL_H

#include "table/schema/schema.h"
#include "tree/model/route_rule.h"
#include "tree/settings/settings.h"

/* Nodes are numbered depth by depth, from left to right. */
typedef struct rt_tree {
    rt_node *nodes;
    size_t count, depth;
} rt_tree;

/* A level's score is a whole number up to this, for one of its statistics: how many rows it has, or
 * their mean label for an output. */
enum { RT_TOP_SCORE = 255 };
enum { RT_COUNT_STATISTIC, RT_FIRST_MEAN_STATISTIC };

/* A split of a feature's levels by their scores. Its set is large, and many nodes share it. The
 * statistic and the threshold decide no prediction: they route the training rows, whose scores are
 * out of fold. */
typedef struct rt_score_split {
    uint32_t feature, statistic, threshold;
    bool missing_left;
    const uint64_t *apart;
    char hash[RT_FINGERPRINT_BYTES]; /* of the levels apart */
} rt_score_split;

#define RT_UNRANKED UINT32_MAX

typedef struct rt_tracked_curve {
    rt_curve shown;
    rt_metric metric;
    double *values;     /* one for each of the model's rounds */
    size_t best_rounds; /* up to and including its last improvement */
} rt_tracked_curve;

/* The rt_stop that fired on a rank's own rows, or else that it lacks the rows to tell. */
typedef int8_t rt_vote;
enum { RT_ABSTAINS = -1 };

/* What prediction has made of these trees, for later calls. It changes no result, so a reader of a
 * constant model may replace it, while that reader holds `taken`. */
typedef struct rt_prepared {
    bool taken;
    rt_arena arena;
    const rt_tree *trees;
    size_t tree_count;
    size_t rows; /* that have gone down these trees without `content` */
    const void *content;
} rt_prepared;

struct rt_model {
    rt_arena arena;
    rt_settings settings;
    rt_schema schema;
    /* Each feature's place in the learner's order, or RT_UNRANKED while it has never varied. NULL
     * if that is its index. */
    const uint32_t *ranks;
    size_t outputs;
    double *base_margins;
    double *gradient_scales; /* of each output: the deviation of its first round's gradients */
    rt_tree *trees;          /* round after round, one for each output */
    size_t rounds;
    size_t used_rounds; /* the first ones, which decide predictions */
    rt_score_split *score_splits;
    size_t score_split_count;
    size_t stale_score_splits; /* the first ones, which came from other rows than the latest */
    rt_tracked_curve *curves;
    size_t curve_count;
    rt_stop stop;
    size_t stop_curve;
    rt_vote *votes; /* of each rank, if a vote stopped it */
    size_t vote_count;
    /* By rt_note_training_rows, and empty until then. */
    char rows_hash[RT_FINGERPRINT_BYTES], cuts_hash[RT_FINGERPRINT_BYTES];
    char shards_hash[RT_FINGERPRINT_BYTES]; /* only of a voting learner */
    rt_prepared *prepared;                  /* never NULL */
};

/* A model that is all zeros. */
RT_CHECKED rt_status rt_model_blank(rt_model **model);

/* The code of the level that a text spells, or -1. `levels` may be NULL. */
int rt_find_among(const rt_levels *levels, const char *text);

/* Counts the outputs, and finds the positive class, once the objective and the classes are known.
 */
RT_CHECKED rt_status rt_settle_outputs(rt_model *model);

static inline const rt_objective_info *rt_objective_of(const rt_model *model)
{
    return rt_objective_in(&model->settings);
}

/* Several quantiles are put in order, but only once they have been predicted. */
static inline rt_link rt_link_of_predictions(const rt_model *model)
{
    return model->settings.quantiles.count > 1 && rt_objective_of(model)->centre == RT_QUANTILE
               ? RT_LINK_SORTED
               : rt_objective_of(model)->link;
}

/* How many outputs have one loss between them: all classes, or else each output alone. */
static inline size_t rt_joint_outputs(const rt_model *model)
{
    return rt_objective_of(model)->link == RT_LINK_SOFTMAX ? model->outputs : 1;
}

static inline uint32_t rt_feature_rank(const rt_model *model, size_t feature)
{
    return model->ranks ? model->ranks[feature] : (uint32_t)feature;
}

static inline rt_rarity rt_rarity_of(const rt_settings *settings)
{
    const rt_rarity rarity = {settings->many_levels, settings->min_level_rows};
    return rarity;
}

/* Tells the schema what the binding must know of the settings. */
static inline void rt_follow_settings(rt_schema *schema, const rt_settings *settings)
{
    schema->learns_levels = settings->keep_levels == RT_KEEP_USED;
    schema->text_is_categories = settings->text_columns == RT_TEXT_AS_CATEGORIES;
}

#endif
