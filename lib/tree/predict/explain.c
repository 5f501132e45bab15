/* Why a model predicts what it does: importances, leaves and Shapley values. */
#include "runtime/host_state.h"
#include "tree/data/dataset.h"
#include "tree/predict/kernels.h"
#include "tree/predict/margins.h"

rt_status rt_model_importances(double *importances, const rt_model *model, rt_importance kind)
{
    RT_STANDARD_STATE();
    if ((unsigned)kind > RT_IMPORTANCE_TOTAL_COVER)
        return RT_FAIL(RT_ERROR_ARGUMENT, "unknown kind of importance %d", (int)kind);
    const size_t features = model->schema.feature_count;
    RT_SCOPED rt_arena scratch = {0};
    size_t *splits = RT_NEW(&scratch, size_t, features);
    RT_TRY(rt_arena_status(&scratch));

    const bool of_gain = kind == RT_IMPORTANCE_GAIN || kind == RT_IMPORTANCE_TOTAL_GAIN;
    memset(importances, 0, features * sizeof *importances);
    for (size_t t = 0; t < rt_model_trees(model); t++) {
        const rt_node *nodes = model->trees[t].nodes;
        for (size_t n = 0; n < model->trees[t].count; n++) {
            if (rt_is_leaf(nodes, n))
                continue;
            splits[nodes[n].feature]++;
            importances[nodes[n].feature] += of_gain ? nodes[n].gain : nodes[n].cover;
        }
    }
    for (size_t f = 0; f < features; f++) {
        if (kind == RT_IMPORTANCE_WEIGHT)
            importances[f] = (double)splits[f];
        else if (splits[f] && (kind == RT_IMPORTANCE_GAIN || kind == RT_IMPORTANCE_COVER))
            importances[f] /= (double)splits[f];
    }
    return RT_OK;
}

rt_status rt_predict_leaves(uint32_t *leaves, const rt_context *context, const rt_model *model,
                            const rt_table *table)
{
    RT_STANDARD_STATE();
    RT_SCOPED_DATASET rt_dataset data = {0};
    RT_TRY(rt_dataset_open_features(&data, context, model, table));
    return rt_predict_kernels_for(context).find_leaves(leaves, context, model, &data.table);
}

/* The mean of the leaves below a node, by cover. NaN if the covers are unusable: in a tree grown on
 * a grid, a leaf has at least 2^-62 of the root's. */
static double mean_leaf(const rt_node *nodes, size_t n, double share)
{
    if (rt_is_leaf(nodes, n))
        return nodes[n].leaf;
    double mean = 0;
    for (size_t child = nodes[n].left; child <= nodes[n].left + 1; child++) {
        const double kept = rt_share_of_cover(nodes, &nodes[n], child);
        mean += share * kept > 0x1p-900 ? kept * mean_leaf(nodes, child, share * kept) : NAN;
    }
    return mean;
}

rt_status rt_predict_contributions(double *contributions, const rt_context *context,
                                   const rt_model *model, const rt_table *table)
{
    RT_STANDARD_STATE();
    RT_SCOPED_DATASET rt_dataset data = {0};
    RT_TRY(rt_dataset_open_features(&data, context, model, table));
    const size_t features = model->schema.feature_count, outputs = model->outputs;
    double *biases = RT_NEW(&data.arena, double, outputs);
    RT_TRY(rt_arena_status(&data.arena));
    RT_TRY(rt_dataset_predict(&data, context, model, 0));
    for (size_t t = 0; t < rt_model_trees(model); t++) {
        biases[t % outputs] += mean_leaf(model->trees[t].nodes, 0, 1);
        if (isnan(biases[t % outputs]))
            return RT_FAIL(RT_ERROR_DATA,
                           "tree %zu has a cover that is zero or infinite, so it has no Shapley "
                           "values; scale the weights towards 1, and train again",
                           t);
    }

    for (size_t margin = 0; margin < table->rows * outputs; margin++) {
        double *credits = contributions + margin * (features + 1);
        memset(credits, 0, features * sizeof *credits);
        credits[features] = data.margins.host[margin % outputs * table->rows + margin / outputs] +
                            biases[margin % outputs];
    }
    return rt_predict_kernels_for(context).add_contributions(contributions, context, model,
                                                             &data.table);
}
