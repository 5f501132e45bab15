#include "tree/refit.h"

static int direction_at(const rt_growing_node *node, const rt_refit *refit)
{
    return node->left && refit->directions ? refit->directions[node->split.segment] : 0;
}

rt_status rt_refit_steps(rt_growing_node *nodes, size_t count, const rt_context *context,
                         const rt_refit *refit)
{
    RT_SCOPED rt_arena scratch = {0};
    rt_range *stretches = RT_NEW(&scratch, rt_range, count);
    double *steps = RT_NEW(&scratch, double, count);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t n = 0; n < count; n++)
        if (!nodes[n].left || (n > 0 && direction_at(&nodes[nodes[n].parent], refit)))
            stretches[n] = nodes[n].rows[RT_DRAWN];
    rt_row_sets sets = refit->rows;
    sets.stretches = stretches;
    sets.count = count;
    RT_TRY(rt_quantiles_of(steps, context, &sets, refit->alpha));

    for (size_t n = 0; n < count; n++) {
        const size_t left = nodes[n].left;
        nodes[n].step = steps[n];
        if (left)
            rt_divide_bounds(&nodes[left].bounds, &nodes[left + 1].bounds, nodes[n].bounds,
                             direction_at(&nodes[n], refit), steps[left], steps[left + 1]);
    }
    return RT_OK;
}
