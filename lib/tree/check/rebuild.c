/* A new model is begun on the data, with only the published one's settings. It takes over the
 * rounds that are passed over, so nothing else in the file is believed. */
#include "tree/check/rebuild.h"

#include "table/text/number.h"
#include "tree/check/fit.h"
#include "tree/grow/input_splits.h"
#include "tree/model/digest.h"
#include "tree/train/trainer.h"

/* ---- Descriptions, which are equal only if what they describe is ---- */

/* Enough of a hash to tell two lists apart in a message, and too much to forge. */
static rt_phrase shorten(rt_digest *digest)
{
    char hash[RT_FINGERPRINT_BYTES];
    rt_digest_end(hash, digest);
    return rt_phrase_of("%.32s", hash);
}

static rt_phrase describe_classes(const rt_model *model)
{
    rt_digest digest = rt_digest_begin();
    const rt_levels *classes = model->schema.label.levels;
    rt_digest_levels(&digest, classes);
    rt_listing names = {0};
    for (size_t k = 0; classes && k < classes->count; k++)
        rt_listing_add(&names, rt_quote(classes->names[k]).text);
    return rt_phrase_of("the list of classes %s: %s", shorten(&digest).text,
                        rt_listing_phrase(&names).text);
}

static rt_phrase describe_base(const rt_model *model, size_t output)
{
    return rt_phrase_of("the base margin %s", rt_spell_number(model->base_margins[output]).text);
}

static rt_phrase name_feature(const rt_model *model, size_t feature)
{
    const char *name = rt_model_feature_name(model, feature);
    return name ? rt_quote(name) : rt_phrase_of("f%zu", feature);
}

static rt_phrase describe_test(const rt_model *model, const rt_node *node)
{
    if (!node->apart)
        return rt_phrase_of("at %s", rt_spell_number(node->threshold).text);
    if (node->score_split) {
        const rt_score_split *split = &model->score_splits[node->score_split - 1];
        return rt_phrase_of("at %u of its score %u, by the set %.32s", split->threshold,
                            split->statistic, split->hash);
    }
    rt_digest digest = rt_digest_begin();
    rt_digest_level_set(&digest, model->schema.features[node->feature].levels, node->apart);
    return rt_phrase_of("by the set %s", shorten(&digest).text);
}

static rt_phrase describe_node(const rt_model *model, size_t tree, size_t n)
{
    const rt_node *nodes = model->trees[tree].nodes, *node = &nodes[n];
    if (rt_is_leaf(nodes, n))
        return rt_phrase_of("the leaf %s", rt_spell_number(node->leaf).text);
    return rt_phrase_of("a split %s, with missing values to the %s, of feature %u, %s",
                        describe_test(model, node).text, node->missing_left ? "left" : "right",
                        node->feature, name_feature(model, node->feature).text);
}

static rt_phrase describe_record(const rt_model *model, size_t tree, size_t n)
{
    const rt_node *nodes = model->trees[tree].nodes, *node = &nodes[n];
    const uint32_t rank = rt_is_leaf(nodes, n) ? 0 : rt_feature_rank(model, node->feature);
    return rt_phrase_of("the gain %s and the cover %s, for a feature of rank %u",
                        rt_spell_number(node->gain).text, rt_spell_number(node->cover).text, rank);
}

/* ---- Comparing ---- */

static bool differ(rt_fault *fault, rt_phrase published, rt_phrase rebuilt)
{
    fault->published = published;
    fault->rebuilt = rebuilt;
    return strcmp(published.text, rebuilt.text) != 0;
}

static void compare_starts(rt_fault *fault, const rt_model *published, const rt_model *own)
{
    bool differs = differ(fault, describe_classes(published), describe_classes(own));
    for (size_t k = 0; !differs && k < own->outputs; k++)
        differs = differ(fault, describe_base(published, k), describe_base(own, k));
    fault->where = differs ? RT_FAULT_AT_START : RT_NO_FAULT;
}

/* Most nodes are seen to be equal without spelling them. */
static bool are_plainly_equal(const rt_model *a, const rt_node *x, const rt_model *b,
                              const rt_node *y)
{
    return !x->apart && !y->apart && x->left == y->left && x->feature == y->feature &&
           rt_feature_rank(a, x->feature) == rt_feature_rank(b, y->feature) &&
           x->missing_left == y->missing_left &&
           rs_bits_of(x->threshold) == rs_bits_of(y->threshold) &&
           rs_bits_of(x->leaf) == rs_bits_of(y->leaf) && x->gain == y->gain && x->cover == y->cover;
}

/* Trees of two sizes differ at a node that both have, where one splits and the other does not. */
static void compare_round(rt_fault *fault, const rt_model *published, const rt_model *own,
                          size_t round)
{
    for (size_t t = round * own->outputs; t < (round + 1) * own->outputs; t++) {
        for (size_t n = 0; n < own->trees[t].count; n++) {
            if (are_plainly_equal(published, &published->trees[t].nodes[n], own,
                                  &own->trees[t].nodes[n]) ||
                !(differ(fault, describe_node(published, t, n), describe_node(own, t, n)) ||
                  differ(fault, describe_record(published, t, n), describe_record(own, t, n))))
                continue;
            *fault = (rt_fault){RT_FAULT_IN_TREE, round,         t % own->outputs, n,
                                fault->published, fault->rebuilt};
            return;
        }
    }
}

/* ---- Rebuilding ---- */

static rt_status rebuild_round(rt_fault *fault, rt_trainer *t, const rt_rebuilding *job,
                               size_t round)
{
    if (rt_is_cancelled(job->owner))
        return rt_cancellation();
    RT_TRY(rt_adopt_rounds(t->model, &t->inputs, job->model, round));
    RT_TRY(rt_retrace_rounds(t->sets, t->context, t->model, &t->inputs));
    RT_TRY(rt_grow_round(t));
    t->model->used_rounds = ++t->model->rounds;
    compare_round(fault, job->model, t->model, round);
    return RT_OK;
}

static void release_trainer(void *trainer)
{
    rt_trainer_free(trainer);
}

rt_status rt_rebuild_rounds(rt_fault *fault, const rt_context *context, const rt_rebuilding *job,
                            const size_t *rounds, size_t count)
{
    RT_SCOPED rt_arena owned = {0}, borrowing = {0}; /* the latter ends first */
    rt_settings settings = job->model->settings;
    rt_never_stop(&settings);
    settings.metrics.count = 0;
    rt_model *own = NULL;
    const rt_status begun = rt_model_create(&own, context, job->table, &settings);
    if (begun == RT_ERROR_DATA) {
        *fault = (rt_fault){.where = RT_FAULT_AT_START,
                            .published =
                                rt_phrase_of("the objective %s", rt_objective_of(job->model)->name),
                            .rebuilt = rt_phrase_of("no such model: %s", rt_error_message())};
        return RT_OK;
    }
    RT_TRY(begun);
    RT_TRY(rt_arena_adopt(&owned, own, rt_release_model));
    compare_starts(fault, job->model, own);
    if (fault->where || !job->model->rounds)
        return RT_OK;

    rt_trainer *trainer = NULL;
    RT_TRY(rt_trainer_create_with(&trainer, context, own, job->table, job->callbacks));
    RT_TRY(rt_arena_adopt(&borrowing, trainer, release_trainer));
    RT_TRY(rebuild_round(fault, trainer, job, 0));
    for (size_t i = 0; !fault->where && i < count; i++)
        if (rounds[i] > 0)
            RT_TRY(rebuild_round(fault, trainer, job, rounds[i]));
    return RT_OK;
}
