/* "The fingerprint" in docs/numerics.md. People cite these values: this encoding never changes. */
#include "tree/model/digest.h"

enum { LEAF, NUMERIC_SPLIT, CATEGORICAL_SPLIT, SCORE_SPLIT };

void rt_hash_score_split(rt_score_split *split, const rt_schema *schema)
{
    rt_digest digest = rt_digest_begin();
    rt_digest_level_set(&digest, schema->features[split->feature].levels, split->apart);
    rt_digest_end(split->hash, &digest);
}

void rt_digest_tree(rt_digest *digest, const rt_tree *tree, const rt_model *model)
{
    for (size_t n = 0; n < tree->count; n++) {
        const rt_node *node = &tree->nodes[n];
        if (rt_is_leaf(tree->nodes, n)) {
            rt_digest_integer(digest, LEAF);
            rt_digest_real(digest, node->leaf);
            continue;
        }
        rt_digest_integer(digest, node->score_split ? SCORE_SPLIT
                                  : node->apart     ? CATEGORICAL_SPLIT
                                                    : NUMERIC_SPLIT);
        rt_digest_integer(digest, rt_feature_rank(model, node->feature));
        rt_digest_integer(digest, node->missing_left);
        if (node->score_split)
            rt_digest_text(digest, model->score_splits[node->score_split - 1].hash);
        else if (node->apart)
            rt_digest_level_set(digest, model->schema.features[node->feature].levels, node->apart);
        else
            rt_digest_real(digest, node->threshold);
    }
}

void rt_model_fingerprint(char fingerprint[RT_FINGERPRINT_BYTES], const rt_model *model)
{
    rt_digest digest = rt_digest_begin();
    rt_digest_text(&digest, "reprotree");
    rt_digest_integer(&digest, model->settings.numerics);
    rt_digest_text(&digest, rt_objective_of(model)->name);
    rt_digest_levels(&digest, model->schema.label.levels);
    if (model->schema.label.is_reversed)
        rt_digest_text(&digest, "reversed");
    for (size_t k = 0; k < model->outputs; k++)
        rt_digest_real(&digest, model->base_margins[k]);
    rt_digest_integer(&digest, model->used_rounds);
    for (size_t t = 0; t < rt_model_trees(model); t++)
        rt_digest_tree(&digest, &model->trees[t], model);
    rt_digest_end(fingerprint, &digest);
}
