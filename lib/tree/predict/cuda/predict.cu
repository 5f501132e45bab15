/* Prediction: a thread takes one row down the trees of one output, in order. */
#include "tree/predict/cuda/features.cuh"

namespace rt
{
namespace
{

constexpr size_t most_reserved_bytes = size_t{64} << 20; /* for the trees of a round */

/* Trees end to end, each with its own numbering, and the sets of levels that they point to. */
struct forest {
    parcel<size_t> roots;
    parcel<rt_node> nodes;
    parcel<uint64_t> level_sets;

    RT_CHECKED rt_status reserve(rt_arena *arena, const rt_context *context, size_t trees,
                                 size_t node_count, size_t words)
    {
        RT_TRY(roots.reserve(arena, context, trees));
        RT_TRY(nodes.reserve(arena, context, node_count));
        return level_sets.reserve(arena, context, words);
    }
};

struct predictor {
    table_view table;
    forest trees;
};

struct walk {
    table_view table;
    const size_t *roots;
    const rt_node *nodes;
    size_t tree_count;

    RS_DEVICE uint32_t leaf_of(size_t row, size_t tree) const
    {
        const rt_node *own = nodes + roots[tree];
        uint32_t at = 0;
        while (!rt_is_leaf(own, at))
            at = own[at].left +
                 (rt_value_goes_right(&own[at], table.value(row, own[at].feature)) ? 1 : 0);
        return at;
    }
};

RS_ROOMY_KERNEL add_trees(double *margins, size_t outputs, walk w)
{
    const size_t item = simt::grid_thread();
    if (item >= outputs * w.table.rows)
        return;
    const size_t row = item % w.table.rows;
    double margin = margins[item];
    for (size_t tree = item / w.table.rows; tree < w.tree_count; tree += outputs)
        margin += w.nodes[w.roots[tree] + w.leaf_of(row, tree)].leaf;
    margins[item] = margin;
}

RS_KERNEL note_leaves(uint32_t *leaves, walk w)
{
    const size_t item = simt::grid_thread();
    if (item < w.table.rows * w.tree_count)
        leaves[item] = w.leaf_of(item / w.tree_count, item % w.tree_count);
}

size_t words_of(const rt_model *model, size_t feature)
{
    return rt_level_set_words(model->schema.features[feature].levels->count);
}

rt_status send_trees(walk *w, predictor *p, rt_arena *arena, const rt_context *context,
                     const rt_model *model, rt_range trees)
{
    const rt_tree *first = model->trees + trees.first, *end = first + trees.count;
    size_t node_count = 0, words = 0;
    for (const rt_tree *tree = first; tree < end; node_count += tree++->count)
        for (const rt_node *node = tree->nodes; node < tree->nodes + tree->count; node++)
            words += node->apart ? words_of(model, node->feature) : 0;
    forest *f = &p->trees;
    RT_TRY(f->reserve(arena, context, trees.count, node_count, words));

    rt_node *copied = f->nodes.host;
    for (const rt_tree *tree = first; tree < end; tree++) {
        f->roots.host[tree - first] = (size_t)(copied - f->nodes.host);
        copied = std::copy_n(tree->nodes, tree->count, copied);
    }
    size_t word = 0;
    for (rt_node *node = f->nodes.host; node < copied; node++) {
        if (node->apart) {
            std::copy_n(node->apart, words_of(model, node->feature), f->level_sets.host + word);
            node->apart = f->level_sets.device + word;
            word += words_of(model, node->feature);
        }
    }
    *w = {p->table, f->roots.device, f->nodes.device, trees.count};
    RT_TRY(f->roots.send(context, trees.count));
    RT_TRY(f->nodes.send(context, node_count));
    return f->level_sets.send(context, words);
}

/* For one use, only the features that the trees split are sent. */
rt_status send_for_once(walk *w, rt_arena *arena, const rt_context *context, const rt_model *model,
                        const rt_table *table, rt_range trees)
{
    bool *used = RT_NEW(arena, bool, table->feature_count);
    RT_TRY(rt_arena_status(arena));
    for (size_t t = trees.first; t < trees.first + trees.count; t++)
        for (size_t n = 0; n < model->trees[t].count; n++)
            if (!rt_is_leaf(model->trees[t].nodes, n))
                used[model->trees[t].nodes[n].feature] = true;
    predictor p = {};
    RT_TRY(send_features(&p.table, arena, context, table, used));
    return send_trees(w, &p, arena, context, model, trees);
}

} // namespace

/* There is room for the largest round that the settings allow, unless that is out of all reason. */
rt_status keep_features(rt_dataset *data, const rt_context *context, const rt_model *model)
{
    predictor *p = nullptr;
    RT_TRY(create(&p, &data->kept_features, &data->arena));
    RT_TRY(send_features(&p->table, &data->arena, context, &data->table, nullptr));

    const rt_settings *settings = &model->settings;
    size_t leaves = size_t{1} << rt_min(rt_depth_limit(settings), 31), words = 0;
    leaves =
        model->outputs * (settings->max_leaves ? rt_min(leaves, settings->max_leaves) : leaves);
    for (size_t f = 0; f < model->schema.feature_count; f++)
        words = rt_max(words, model->schema.features[f].levels ? words_of(model, f) : 0);
    leaves = rt_min(leaves, most_reserved_bytes / (2 * sizeof(rt_node) + words * sizeof(uint64_t)));
    return p->trees.reserve(&data->arena, context, model->outputs, 2 * leaves, leaves * words);
}

rt_status add_rounds(rt_dataset *data, const rt_context *context, const rt_model *model,
                     rt_range rounds)
{
    RT_SCOPED rt_arena scratch = {};
    auto *kept = static_cast<predictor *>(data->kept_features);
    const rt_range trees = {rounds.first * model->outputs, rounds.count * model->outputs};
    walk w = {};
    RT_TRY(kept ? send_trees(&w, kept, &data->arena, context, model, trees)
                : send_for_once(&w, &scratch, context, model, &data->table, trees));
    RT_TRY(launch(add_trees, threads(context, model->outputs * data->table.rows),
                  data->margins.device, model->outputs, w));
    return kept ? RT_OK : rt_finish(context); /* before the scratch memory goes */
}

rt_status find_leaves(uint32_t *leaves, const rt_context *context, const rt_model *model,
                      const rt_table *table)
{
    RT_SCOPED rt_arena scratch = {};
    const size_t count = table->rows * rt_model_trees(model);
    walk w = {};
    uint32_t *found = nullptr;
    RT_TRY(send_for_once(&w, &scratch, context, model, table, {0, rt_model_trees(model)}));
    RT_TRY(RT_NEW_ON_DEVICE(found, &scratch, context, count));
    RT_TRY(launch(note_leaves, threads(context, count), found, w));
    return rt_fetch(leaves, context, found, count * sizeof *leaves);
}

} // namespace rt

/* Shapley values stay on the host. */
void rt_predict_use_cuda(rt_predict_kernels *kernels)
{
    kernels->keep_features = rt::keep_features;
    kernels->add_rounds = rt::add_rounds;
    kernels->find_leaves = rt::find_leaves;
}
