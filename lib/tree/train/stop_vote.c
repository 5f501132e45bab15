#include "tree/train/stop_vote.h"

#include "runtime/collective/collective.h"
#include "runtime/messages/phrase.h"
#include "tree/metrics/measure.h"
#include "tree/predict/kernels.h"
#include "tree/predict/margins.h"
#include "tree/train/stopping.h"

struct rt_ballot {
    rt_context alone;
    rt_dataset data; /* as if this rank's rows were all */
    rt_tracked_curve curves[RT_MOST_METRICS];
    size_t count;
};

static void close_ballot(void *ballot)
{
    rt_dataset_close(&((struct rt_ballot *)ballot)->data);
}

static rt_status measure_round(struct rt_ballot *b, const rt_model *model, size_t round)
{
    RT_TRY(rt_dataset_predict(&b->data, &b->alone, model, round + 1));
    for (rt_tracked_curve *curve = b->curves; curve < b->curves + b->count; curve++) {
        double value = NAN;
        RT_TRY(RT_RESERVE(&b->data.arena, curve->values, round + 1));
        RT_TRY(rt_measure(&value, &b->alone, model, &b->data, curve->metric));
        rt_extend_curve(curve, &model->settings, round, value);
    }
    return RT_OK;
}

rt_status rt_ballot_open(rt_dataset *data, const rt_context *context, const rt_model *model,
                         size_t set)
{
    const rt_metric_list *metrics = &model->settings.stop_metrics;
    if (!data->table.rows || !rt_decides(&model->settings, set, metrics->at[0]))
        return RT_OK;
    struct rt_ballot *b = data->ballot = RT_NEW(&data->arena, struct rt_ballot, 1);
    RT_TRY(rt_arena_status(&data->arena));
    RT_TRY(rt_arena_adopt(&data->arena, b, close_ballot));
    b->alone = rt_alone(context);
    b->data.callbacks = data->callbacks;
    for (; b->count < metrics->count; b->count++)
        b->curves[b->count].metric = metrics->at[b->count];
    RT_TRY(rt_dataset_load(&b->data, &b->alone, model, data->source, 0));
    b->data.given = data->given;
    RT_TRY(rt_predict_kernels_for(context).keep_features(&b->data, &b->alone, model));
    for (size_t round = 0; round < model->rounds; round++)
        RT_TRY(measure_round(b, model, round));
    return RT_OK;
}

static rt_status vote_on(rt_vote *vote, const rt_tracked_curve *curve, const rt_model *model,
                         const rt_dataset *sets)
{
    *vote = RT_ABSTAINS;
    struct rt_ballot *b = rt_decides(&model->settings, curve->shown.set, curve->metric)
                              ? sets[curve->shown.set].ballot
                              : NULL;
    if (b && b->data.rounds == model->rounds)
        RT_TRY(measure_round(b, model, model->rounds));
    for (size_t i = 0; b && i < b->count; i++) {
        const rt_tracked_curve *own = &b->curves[i];
        /* As with auc on rows of one class, where the other ranks have the other. */
        const bool lacks_rows =
            isnan(own->values[model->rounds]) && !isnan(curve->values[model->rounds]);
        if (own->metric == curve->metric && !lacks_rows)
            *vote = (rt_vote)rt_check_curve(own, &model->settings, model->rounds);
    }
    return RT_OK;
}

rt_status rt_take_votes(rt_votes *votes, rt_arena *arena, rt_model *model,
                        const rt_context *context, const rt_dataset *sets)
{
    const size_t ranks = rt_ranks(context), curves = model->curve_count;
    *votes = (rt_votes){RT_NEW(arena, rt_vote, ranks * curves), ranks, curves};
    rt_vote *own = RT_NEW(arena, rt_vote, curves);
    RT_TRY(rt_arena_status(arena));
    RT_TRY(RT_RESERVE(&model->arena, model->votes, ranks)); /* so that recording cannot fail */
    for (size_t c = 0; c < curves; c++)
        RT_TRY(vote_on(&own[c], &model->curves[c], model, sets));
    return rt_all_gather_equal(votes->at, context, own, curves * sizeof *own);
}

rt_stop rt_count_votes(const rt_votes *votes, const rt_settings *settings, size_t curve)
{
    size_t voters = 0, in_favour = 0;
    rt_stop earliest = RT_STOP_PATIENCE;
    for (size_t rank = 0; rank < votes->ranks; rank++) {
        const rt_vote vote = votes->at[rank * votes->curves + curve];
        voters += vote != RT_ABSTAINS;
        in_favour += vote > RT_STOP_NONE;
        if (vote > RT_STOP_NONE && (rt_stop)vote < earliest)
            earliest = (rt_stop)vote;
    }
    return in_favour && (double)in_favour / (double)voters >= settings->stop_vote ? earliest
                                                                                  : RT_STOP_NONE;
}

/* ---- Who voted how ---- */

const char *rt_vote_name(int vote)
{
    return vote == RT_ABSTAINS    ? "abstain"
           : vote == RT_STOP_NONE ? "continue"
                                  : rt_stop_name((rt_stop)vote);
}

const char *rt_model_stop_vote(const rt_model *model, size_t rank)
{
    return rank < model->vote_count ? rt_vote_name(model->votes[rank]) : NULL;
}

static void report_voters(const rt_model *model, const rt_context *context, int vote)
{
    rt_listing ranks = {0};
    for (size_t rank = 0; rank < model->vote_count; rank++) {
        char number[24];
        snprintf(number, sizeof number, "%zu", rank);
        if (model->votes[rank] == vote)
            rt_listing_add(&ranks, number);
    }
    if (ranks.count)
        rt_say(context, RT_NOTE, "  rank%s %s %s%s", rt_plural(ranks.count),
               rt_listing_phrase(&ranks).text,
               vote == RT_ABSTAINS    ? "abstained, for want of rows"
               : vote == RT_STOP_NONE ? "voted to continue"
                                      : "voted to stop, by the check for ",
               vote > RT_STOP_NONE ? rt_vote_name(vote) : "");
}

void rt_record_votes(rt_model *model, const rt_context *context, const rt_votes *votes)
{
    for (model->vote_count = 0; model->vote_count < votes->ranks; model->vote_count++)
        model->votes[model->vote_count] =
            votes->at[model->vote_count * votes->curves + model->stop_curve];
    for (int vote = RT_STOP_PATIENCE; vote >= RT_ABSTAINS; vote--)
        report_voters(model, context, vote);
}
