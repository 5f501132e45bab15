#include "tree/sampling.h"

#include "runtime/collective.h"
#include "tree/identity.h"

#include <stdlib.h>

struct rt_ticket {
    uint64_t number;
    size_t segment;
};

rt_status rt_sampler_init(rt_sampler *s, rt_arena *arena, const rt_context *context,
                          const rt_settings *settings, const rt_table *table, const rt_cuts *cuts)
{
    *s = (rt_sampler){.context = context, .settings = settings, .cuts = cuts, .rows = table->rows};
    if (settings->colsample_bytree < 1) {
        s->tickets = RT_NEW(arena, struct rt_ticket, cuts->segment_count);
        s->mask = RT_NEW(arena, bool, cuts->segment_count);
    }
    if (settings->subsample == 1)
        return rt_arena_status(arena);

    s->identities = RT_NEW(arena, rt_identity, s->rows);
    s->dropped = RT_NEW(arena, uint8_t, s->rows);
    RT_TRY(rt_arena_status(arena));
    if (!rt_relaxes(settings, RT_RELAX_SAMPLING))
        return rt_identify_rows(s->identities, context, table, cuts);
    for (size_t row = 0; row < s->rows; row++)
        s->identities[row] = (rt_identity){row, rt_rank(context)};
    return RT_OK;
}

void rt_sampler_draw_rows(rt_sampler *s, size_t round)
{
    if (s->dropped)
        rt_tree_kernels_for(s->context)
            .draw_rows(s->dropped, s->context, s->identities, s->rows,
                       rt_row_draw_of(s->settings->seed, round, s->settings->subsample));
}

static int by_number(const void *a_, const void *b_)
{
    const struct rt_ticket *a = a_, *b = b_;
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    return a->segment < b->segment ? -1 : 1;
}

void rt_sampler_draw_features(rt_sampler *s, size_t round, size_t output)
{
    if (!s->mask)
        return;
    const size_t count = s->cuts->segment_count;
    const uint64_t key = rt_round_key(s->settings->seed, round, RT_DRAW_FEATURES);
    for (size_t i = 0; i < count; i++)
        s->tickets[i] =
            (struct rt_ticket){rt_feature_ticket(key, output, s->cuts->segments[i].feature), i};
    qsort(s->tickets, count, sizeof *s->tickets, by_number);

    const size_t drawn = rt_max((size_t)(s->settings->colsample_bytree * (double)count), 1);
    for (size_t i = 0; i < count; i++)
        s->mask[s->tickets[i].segment] = i < drawn;
}
