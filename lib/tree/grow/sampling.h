/* Which rows take part in a round, and which features in a tree and in a node. */
#ifndef RT_TREE_GROW_SAMPLING_H
#define RT_TREE_GROW_SAMPLING_H

#include "tree/grow/kernels.h"
#include "tree/inputs/inputs.h"

typedef struct rt_sampler {
    const rt_context *context;
    const rt_model *model;
    const rt_inputs *inputs;
    const rt_cuts *cuts;
    const rt_identity *identities; /* on the device, if rows are drawn */
    struct rt_ticket *tickets;

    /* The latest draws, each NULL if everything always takes part. */
    uint8_t *dropped; /* for each row, on the device */
    bool *mask;       /* for each segment */
    size_t round, output;
    bool *depth_mask;
    size_t masked_depth;
} rt_sampler;

/* Completes a sampler that has its first five members. */
RT_CHECKED rt_status rt_sampler_init(rt_sampler *sampler, rt_arena *arena);
RT_CHECKED rt_status rt_sampler_draw_rows(rt_sampler *sampler, size_t round);
void rt_sampler_draw_features(rt_sampler *sampler, size_t round, size_t output);

static inline bool rt_draws_below_trees(const rt_settings *settings)
{
    return settings->colsample_bylevel < 1 || settings->colsample_bynode < 1;
}

/* Flags the segments that a node of the latest tree draws. */
void rt_sampler_draw_for_node(bool *mask, rt_sampler *sampler, size_t depth, uint64_t name);

#endif
