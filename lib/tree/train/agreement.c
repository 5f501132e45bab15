#include "tree/train/agreement.h"

#include "runtime/collective/agree.h"
#include "tree/data/mean.h"
#include "tree/inputs/table_hash.h"
#include "tree/model/digest.h"
#include "tree/settings/setting_table.h"

#include <stdlib.h>

static rt_status agree_on(const rt_context *context, rt_digest *digest, const char *what)
{
    char hash[RT_FINGERPRINT_BYTES];
    rt_digest_end(hash, digest);
    return rt_agree_on_bytes(context, hash, sizeof hash, what);
}

static rt_status agree_on_settings(const rt_context *context, const rt_settings *settings)
{
    RT_SCOPED rt_arena scratch = {0};
    rt_fact *facts = RT_NEW(&scratch, rt_fact, rt_setting_count);
    char(*texts)[RT_SETTING_TEXT_BYTES] = rt_arena_array(&scratch, rt_setting_count, sizeof *texts);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t i = 0; i < rt_setting_count; i++) {
        const char *name = rt_setting_at(i)->name;
        facts[i] = (rt_fact){name, rt_settings_get(texts[i], settings, name)};
    }
    return rt_agree_on_facts(context, facts, rt_setting_count);
}

rt_status rt_agree_on_model(const rt_context *context, const rt_model *model)
{
    if (rt_ranks(context) == 1)
        return RT_OK;
    RT_TRY(agree_on_settings(context, &model->settings));
    char fingerprint[RT_FINGERPRINT_BYTES] = "";
    if (model->outputs)
        rt_model_fingerprint(fingerprint, model);
    rt_digest digest = rt_digest_begin();
    rt_digest_text(&digest, fingerprint);
    rt_digest_integer(&digest, model->rounds);
    return agree_on(context, &digest, "their models; give all the same");
}

rt_status rt_agree_on_round(const rt_context *context, const rt_model *model)
{
    if (rt_ranks(context) == 1)
        return RT_OK;
    rt_digest digest = rt_digest_begin();
    for (size_t k = 0; k < model->outputs; k++)
        rt_digest_tree(&digest, &model->trees[model->rounds * model->outputs + k], model);
    char complaint[RT_MESSAGE_BYTES];
    snprintf(complaint, sizeof complaint,
             "the trees of round %zu; look for a faulty host, or another build of reprotree",
             model->rounds);
    return agree_on(context, &digest, complaint);
}

static int by_bytes(const void *a, const void *b)
{
    return strcmp(a, b);
}

/* A hash of the ranks' own hashes, in any order and without those of ranks that have no rows. */
static rt_status hash_shards(char *hash, const rt_model *model, const rt_context *context,
                             const rt_table *table)
{
    RT_SCOPED rt_arena scratch = {0};
    char own[RT_FINGERPRINT_BYTES] = "";
    char(*all)[RT_FINGERPRINT_BYTES] = rt_arena_array(&scratch, rt_ranks(context), sizeof own);
    RT_TRY(rt_arena_status(&scratch));
    const rt_context alone = rt_alone(context);
    if (table->rows)
        RT_TRY(rt_hash_encoded_rows(own, &alone, model, table));
    RT_TRY(rt_all_gather_equal(all, context, own, sizeof own));
    qsort(all, rt_ranks(context), sizeof own, by_bytes);
    rt_digest digest = rt_digest_begin();
    for (size_t rank = 0; rank < rt_ranks(context); rank++)
        if (*all[rank])
            rt_digest_text(&digest, all[rank]);
    rt_digest_end(hash, &digest);
    return RT_OK;
}

static rt_status note_shards(rt_model *model, const rt_context *context, const rt_table *table)
{
    char hash[RT_FINGERPRINT_BYTES];
    RT_TRY(hash_shards(hash, model, context, table));
    if (model->rounds && strcmp(hash, model->shards_hash) != 0)
        rt_say(context, RT_WARNING,
               "the shards are not those that this voting model was last trained on, so no "
               "unbroken run would give this model");
    else if (rt_ranks(context) > 1)
        rt_say(context, RT_NOTE,
               "with tree-learner voting, the model depends on how the rows are divided among the "
               "ranks");
    memcpy(model->shards_hash, hash, sizeof hash);
    return RT_OK;
}

void rt_note_cuts(rt_model *model, const rt_inputs *inputs, const rt_cuts *cuts)
{
    rt_digest digest = rt_digest_begin();
    for (size_t s = 0; s < rt_cuts_segments(cuts); s++) {
        const rt_segment *segment = rt_cuts_segment(cuts, s);
        const rt_input *input = &inputs->columns[segment->feature];
        if (input->scores) /* they follow the labels and the seed */
            continue;
        const uint64_t rank = rt_feature_rank(model, input->feature);
        rt_digest_integer(&digest, 2 * rank + segment->has_missing);
        for (size_t bin = 0; segment->thresholds && bin < segment->bins; bin++)
            rt_digest_real(&digest, segment->thresholds[bin]);
    }
    rt_digest_end(model->cuts_hash, &digest);
}

rt_status rt_note_training_rows(rt_model *model, const rt_context *context, const rt_table *table)
{
    double mean = 0; /* for the check that the weights have a finite sum */
    RT_TRY(rt_weighted_mean(&mean, context, table, NULL, NULL));
    char hash[RT_FINGERPRINT_BYTES];
    RT_TRY(rt_hash_encoded_rows(hash, context, model, table));
    const bool changed = strcmp(hash, model->rows_hash) != 0;
    if (changed)
        model->stale_score_splits = model->score_split_count;
    if (changed && model->rounds)
        rt_say(context, RT_WARNING,
               "%s: the rows, labels or weights are not those that the model was last trained on, "
               "so no unbroken run would give this model",
               rt_name_table(table).text);
    memcpy(model->rows_hash, hash, sizeof hash);
    return model->settings.tree_learner == RT_LEARNER_VOTING ? note_shards(model, context, table)
                                                             : RT_OK;
}
