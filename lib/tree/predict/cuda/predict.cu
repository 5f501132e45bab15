/* Prediction: a thread takes one row down the trees of one output, in order. */
#include "tree/objectives/cuda/responses.cuh"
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

template <class View> struct walk {
    View table;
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

template <class View> RS_ROOMY_KERNEL add_trees(double *margins, size_t outputs, walk<View> w)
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

RS_KERNEL note_leaves(uint32_t *leaves, walk<table_view> w)
{
    const size_t item = simt::grid_thread();
    if (item < w.table.rows * w.tree_count)
        leaves[item] = w.leaf_of(item / w.tree_count, item % w.tree_count);
}

RS_KERNEL start_margins(double *margins, const double *base_margins, size_t outputs, size_t rows)
{
    const size_t item = simt::grid_thread();
    if (item < outputs * rows)
        margins[item] = base_margins[item / rows];
}

RS_KERNEL write_predictions(double *predictions, const double *margins, size_t rows, rt_link link,
                            response_room room)
{
    for (size_t row = simt::grid_thread(); row < rows; row += simt::grid_threads()) {
        const double *values = margins + row;
        size_t stride = rows;
        if (link != RT_LINK_IDENTITY) {
            values = room.respond(link, values, rows) + (room.count - room.outputs) * RT_BLOCK_ROWS;
            stride = RT_BLOCK_ROWS;
        }
        for (size_t k = 0; k < room.outputs; k++)
            predictions[row * room.outputs + k] = values[k * stride];
    }
}

size_t words_of(const rt_model *model, size_t feature)
{
    return rt_level_set_words(model->schema.features[feature].levels->count);
}

/* Sets all of the walk but its table. */
template <class View>
rt_status send_trees(walk<View> *w, forest *f, rt_arena *arena, const rt_context *context,
                     const rt_model *model, rt_range trees)
{
    const rt_tree *first = model->trees + trees.first, *end = first + trees.count;
    size_t node_count = 0, words = 0;
    for (const rt_tree *tree = first; tree < end; node_count += tree++->count)
        for (const rt_node *node = tree->nodes; node < tree->nodes + tree->count; node++)
            words += node->apart ? words_of(model, node->feature) : 0;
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
    *w = {w->table, f->roots.device, f->nodes.device, trees.count};
    RT_TRY(f->roots.send(context, trees.count));
    RT_TRY(f->nodes.send(context, node_count));
    return f->level_sets.send(context, words);
}

/* For one use, only the features that the trees split are sent. */
rt_status send_for_once(walk<table_view> *w, rt_arena *arena, const rt_context *context,
                        const rt_model *model, const rt_table *table, rt_range trees)
{
    bool *used = RT_NEW(arena, bool, table->feature_count);
    RT_TRY(rt_arena_status(arena));
    for (size_t t = trees.first; t < trees.first + trees.count; t++)
        for (size_t n = 0; n < model->trees[t].count; n++)
            if (!rt_is_leaf(model->trees[t].nodes, n))
                used[model->trees[t].nodes[n].feature] = true;
    forest sent = {};
    RT_TRY(send_features(&w->table, arena, context, table, used));
    return send_trees(w, &sent, arena, context, model, trees);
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
    walk<table_view> w = {.table = kept ? kept->table : table_view{}};
    RT_TRY(kept ? send_trees(&w, &kept->trees, &data->arena, context, model, trees)
                : send_for_once(&w, &scratch, context, model, &data->table, trees));
    RT_TRY(launch(add_trees<table_view>, threads(context, model->outputs * data->table.rows),
                  data->margins.device, model->outputs, w));
    return kept ? RT_OK : rt_finish(context); /* before the scratch memory goes */
}

rt_status predict_in_place(double *predictions, const rt_context *context, const rt_model *model,
                           const rt_array *array, rt_link link)
{
    RT_SCOPED rt_arena scratch = {};
    const size_t rows = array->rows, outputs = model->outputs;
    walk<array_view> w = {.table = {array->cells, array->row_stride, array->column_stride, rows,
                                    array->type == RT_FLOAT32}};
    forest sent = {};
    response_room room = {};
    double *margins = nullptr, *base_margins = nullptr;
    RT_TRY(send_trees(&w, &sent, &scratch, context, model, {0, rt_model_trees(model)}));
    RT_TRY(RT_NEW_ON_DEVICE(base_margins, &scratch, context, outputs));
    RT_TRY(rt_send(base_margins, context, model->base_margins, outputs * sizeof *base_margins));
    RT_TRY(RT_NEW_ON_DEVICE(margins, &scratch, context, outputs * rows));
    RT_TRY(room.create(&scratch, context, one_wave(context, rows), link, outputs));

    const simt::shape each_margin = threads(context, outputs * rows);
    RT_TRY(launch(start_margins, each_margin, margins, base_margins, outputs, rows));
    RT_TRY(launch(add_trees<array_view>, each_margin, margins, outputs, w));
    RT_TRY(
        launch(write_predictions, one_wave(context, rows), predictions, margins, rows, link, room));
    return rt_finish(context);
}

rt_status find_leaves(uint32_t *leaves, const rt_context *context, const rt_model *model,
                      const rt_table *table)
{
    RT_SCOPED rt_arena scratch = {};
    const size_t count = table->rows * rt_model_trees(model);
    walk<table_view> w = {};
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
    kernels->predict_in_place = rt::predict_in_place;
    kernels->find_leaves = rt::find_leaves;
}
