#include "tree/agreement.h"

#include "runtime/collective.h"
#include "tree/digest.h"
#include "tree/mean.h"
#include "tree/table_hash.h"

static rt_status agree_on(const rt_context *context, rt_digest *digest, const char *what)
{
    char hash[RT_FINGERPRINT_BYTES];
    rt_digest_end(hash, digest);
    return rt_all_agree(context, hash, sizeof hash, what);
}

rt_status rt_agree_on_columns(const rt_context *context, const rt_table *table)
{
    if (rt_ranks(context) == 1)
        return RT_OK;
    rt_digest digest = rt_digest_begin();
    for (size_t slot = 0; slot < rt_slot_count(table); slot++) {
        const rt_column *column = rt_slot(table, slot);
        rt_digest_integer(&digest, column->size ? 1 + column->categorical : 0);
        rt_digest_text(&digest, column->name ? column->name : "");
    }
    return agree_on(context, &digest, "the number, order, names or kinds of their columns");
}

rt_status rt_agree_on_model(const rt_context *context, const rt_model *model)
{
    if (rt_ranks(context) == 1)
        return RT_OK;
    rt_digest digest = rt_digest_begin();
    for (size_t i = 0; rt_setting_at(i); i++) {
        char buffer[RT_SETTING_TEXT_BYTES];
        rt_digest_text(&digest, rt_settings_get(buffer, &model->settings, rt_setting_at(i)->name));
    }
    char fingerprint[RT_FINGERPRINT_BYTES] = "";
    if (model->outputs)
        rt_model_fingerprint(fingerprint, model);
    rt_digest_text(&digest, fingerprint);
    rt_digest_integer(&digest, model->rounds);
    return agree_on(context, &digest, "their settings or models");
}

rt_status rt_note_training_rows(rt_model *model, const rt_context *context, const rt_table *table,
                                const rt_cuts *cuts)
{
    double mean = 0; /* for the check that the weights have a finite sum */
    RT_TRY(rt_weighted_mean(&mean, context, table, NULL, NULL));
    rt_digest digest = rt_digest_begin();
    for (size_t s = 0; s < rt_cuts_segments(cuts); s++) {
        const rt_segment *segment = rt_cuts_segment(cuts, s);
        rt_digest_integer(&digest, 2 * segment->feature + segment->has_missing);
        for (size_t bin = 0; segment->thresholds && bin < segment->bins; bin++)
            rt_digest_real(&digest, segment->thresholds[bin]);
    }
    rt_digest_end(model->cuts_hash, &digest);

    char hash[RT_FINGERPRINT_BYTES];
    RT_TRY(rt_hash_encoded_rows(hash, context, model, table));
    if (model->rounds && strcmp(hash, model->rows_hash) != 0)
        rt_say(context, RT_WARNING,
               "%s: the rows, labels or weights are not those that the model was last trained on, "
               "so no unbroken run would give this model",
               rt_name_table(table).text);
    memcpy(model->rows_hash, hash, sizeof hash);
    return RT_OK;
}
