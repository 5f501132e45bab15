#include "tree/grow/sampling.h"

#include <stdlib.h>

struct rt_ticket {
    uint64_t number;
    size_t segment;
};

static const rt_input *input_of(const rt_sampler *s, size_t segment)
{
    return &s->inputs->columns[s->cuts->segments[segment].feature];
}

rt_status rt_sampler_init(rt_sampler *s, rt_arena *arena)
{
    const rt_settings *settings = &s->model->settings;
    const size_t segments = s->cuts->segment_count;
    s->tickets = RT_NEW(arena, struct rt_ticket, segments);
    s->depth_mask = RT_NEW(arena, bool, segments);
    if (settings->colsample_bytree < 1 || (s->model->outputs > 1 && s->inputs->has_scores))
        s->mask = RT_NEW(arena, bool, segments);
    if (rt_row_share(settings) < 1)
        RT_TRY(RT_NEW_ON_DEVICE(s->dropped, arena, s->context, s->inputs->table.rows));
    return rt_arena_status(arena);
}

rt_status rt_sampler_draw_rows(rt_sampler *s, size_t round)
{
    const rt_settings *settings = &s->model->settings;
    if (!s->dropped)
        return RT_OK;
    return rt_grow_kernels_for(s->context)
        .draw_rows(s->dropped, s->context, s->identities, s->inputs->table.rows,
                   rt_row_draw_of(settings->seed, round - round % settings->subsample_freq,
                                  settings->subsample));
}

static int by_number(const void *a_, const void *b_)
{
    const struct rt_ticket *a = a_, *b = b_;
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    return a->segment < b->segment ? -1 : 1;
}

/* Flags a share of the features in `pool`, where NULL holds them all. A feature's scores go with
 * it, if they suit the output. */
static void draw_share(bool *mask, const rt_sampler *s, const bool *pool, double share,
                       rt_purpose purpose, uint64_t name)
{
    const uint64_t key = rt_round_key(s->model->settings.seed, s->round, purpose);
    size_t count = 0;
    for (size_t i = 0; i < s->cuts->segment_count; i++) {
        mask[i] = !pool || pool[i];
        const uint32_t rank = rt_feature_rank(s->model, input_of(s, i)->feature);
        if (mask[i] && share < 1 && !input_of(s, i)->scores)
            s->tickets[count++] = (struct rt_ticket){rt_feature_ticket(key, name, rank), i};
    }
    qsort(s->tickets, count, sizeof *s->tickets, by_number);
    for (size_t i = rt_max((size_t)(share * (double)count), 1); i < count; i++)
        mask[s->tickets[i].segment] = false;
    for (size_t i = 0, own = 0; s->inputs->has_scores && i < s->cuts->segment_count; i++) {
        own = input_of(s, i)->scores ? own : i;
        mask[i] = mask[own] && rt_serves_output(input_of(s, i), s->output);
    }
}

void rt_sampler_draw_features(rt_sampler *s, size_t round, size_t output)
{
    s->round = round;
    s->output = output;
    s->masked_depth = SIZE_MAX;
    if (s->mask)
        draw_share(s->mask, s, NULL, s->model->settings.colsample_bytree, RT_DRAW_FOR_TREE, output);
}

void rt_sampler_draw_for_node(bool *mask, rt_sampler *s, size_t depth, uint64_t name)
{
    if (s->masked_depth != depth)
        draw_share(s->depth_mask, s, s->mask, s->model->settings.colsample_bylevel,
                   RT_DRAW_FOR_DEPTH, (uint64_t)depth << 32 | s->output);
    s->masked_depth = depth;
    draw_share(mask, s, s->depth_mask, s->model->settings.colsample_bynode, RT_DRAW_FOR_NODE, name);
}
