/* Which rows take part in a round, and which features in a tree. */
#ifndef RT_TREE_SAMPLING_H
#define RT_TREE_SAMPLING_H

#include "tree/kernels.h"

typedef struct rt_sampler {
    const rt_context *context;
    const rt_settings *settings;
    const rt_cuts *cuts;
    size_t rows;
    rt_identity *identities;
    struct rt_ticket *tickets;

    /* The latest draws, each NULL if everything always takes part. */
    uint8_t *dropped; /* for each row */
    bool *mask;       /* for each segment */
} rt_sampler;

RT_CHECKED rt_status rt_sampler_init(rt_sampler *sampler, rt_arena *arena,
                                     const rt_context *context, const rt_settings *settings,
                                     const rt_table *table, const rt_cuts *cuts);
void rt_sampler_draw_rows(rt_sampler *sampler, size_t round);
void rt_sampler_draw_features(rt_sampler *sampler, size_t round, size_t output);

#endif
