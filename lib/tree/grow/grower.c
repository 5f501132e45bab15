/* A node's split depends on its rows and its path alone, so without a limit on leaves, nodes can be
 * taken in any order and any batches. Open nodes wait on a stack, each with its histogram. While
 * the memory budget allows, a batch is the whole stack, which is one depth; after that, batches
 * shrink and growth turns depth-first.
 *
 * With a limit, nodes are split one at a time, in the order of the policy. Either way, a node that
 * the pool has no room for waits without its histogram. The finished tree is renumbered, so it
 * shows no trace of any of this. */
#include "tree/grow/grower.h"

#include "runtime/collective/collective.h"
#include "split/voting.h"
#include "tree/grow/frontier.h"
#include "tree/grow/histogram_pool.h"
#include "tree/grow/input_splits.h"
#include "tree/grow/kernels.h"
#include "tree/grow/steps.h"

struct rt_grower {
    rt_arena arena;
    const rt_growth_rules *rules;
    const rt_context *context;
    const rt_settings *settings;
    const rt_matrix *matrix;
    rt_grow_kernels kernels;
    rt_row_list list;
    bool divides_ahead; /* a node's rows as it is evaluated, and not once it is split */
    rt_pool pool;
    rt_splitter *splitter;
    rt_voter *voter;    /* or NULL */
    int8_t *directions; /* for each segment, or NULL */
    rt_charge *charges; /* for each segment */
    bool *flags;        /* scratch, for each feature */

    /* The tree in hand. */
    const rt_gradients *gradients;
    rt_gradient_summary summary; /* theirs, with the noise that charges go by */
    double least_hessian;        /* of a side, in their steps */
    rt_arena sets;               /* of the levels apart */
    rt_growing_node *nodes;
    size_t node_count;
    rt_frontier frontier;
    rt_leaf_rows *leaves;
    uint32_t *made, *numbers; /* from a node's place in the tree to that in `nodes`, and back */

    /* The batch in hand. */
    size_t *parents, *children;
    rt_row_split *row_splits;
    int64_t *child_rows; /* on all ranks */
    rt_histogram_task *tasks;
    size_t *parent_slots; /* for each task */
    bool *masks;
    rt_split_node *questions;
    rt_split *answers;
};

static const rt_input *input_of(const rt_grower *g, size_t segment)
{
    return &g->rules->inputs->columns[g->matrix->cuts->segments[segment].feature];
}

/* A batch splits no more nodes than there are slots. */
static rt_status prepare_list(rt_grower *g)
{
    rt_row_list *list = &g->list;
    RT_TRY(RT_NEW_MIRROR(list->rows, &list->arena, g->context, list->count));
    RT_TRY(RT_NEW_ON_DEVICE(list->spare, &list->arena, g->context, list->count));
    RT_TRY(g->kernels.prepare_list(list, g->context, RT_ROW_KINDS * g->pool.histograms->slots,
                                   g->splitter->most_levels));
    /* Among ranks the host chooses a split, and under the exact method it moves the threshold. */
    g->divides_ahead = g->kernels.partition_ahead && rt_ranks(g->context) == 1 &&
                       g->settings->tree_method != RT_METHOD_EXACT &&
                       g->matrix->cuts->segment_count;
    return g->divides_ahead ? g->kernels.prepare_routes(list, g->matrix, g->context) : RT_OK;
}

rt_status rt_grower_create(rt_grower **grower, const rt_growth_rules *rules,
                           const rt_matrix *matrix)
{
    const rt_settings *settings = &rules->model->settings;
    const rt_cuts *cuts = matrix->cuts;
    rt_arena arena = {0};
    rt_grower *g = *grower = RT_NEW(&arena, rt_grower, 1);
    RT_TRY(rt_arena_status(&arena));
    *g = (rt_grower){.arena = arena,
                     .rules = rules,
                     .context = rules->context,
                     .settings = settings,
                     .matrix = matrix,
                     .kernels = rt_grow_kernels_for(rules->context),
                     .list.count = matrix->rows,
                     .frontier.ranked = settings->max_leaves > 0};
    g->flags = RT_NEW(&g->arena, bool, rules->model->schema.feature_count);
    const int8_t *directions = rules->constraints.directions;
    if (directions)
        g->directions = RT_NEW(&g->arena, int8_t, cuts->segment_count);
    g->charges = RT_NEW(&g->arena, rt_charge, cuts->segment_count);
    RT_TRY(rt_arena_status(&g->arena));
    for (size_t s = 0; s < cuts->segment_count; s++) {
        g->charges[s] = input_of(g, s)->charge;
        if (directions)
            g->directions[s] = directions[input_of(g, s)->feature];
    }

    RT_TRY(rt_pool_open(&g->pool, g->context, settings, matrix));
    const rt_split_options options = {.size = sizeof options,
                                      .lambda = settings->reg_lambda,
                                      .alpha = settings->reg_alpha,
                                      .gamma = settings->gamma,
                                      .min_child_weight = settings->min_child_weight,
                                      .max_cat_to_onehot = settings->max_cat_to_onehot,
                                      .monotone = g->directions,
                                      .min_child_samples = settings->min_child_samples,
                                      .counts = g->pool.counts,
                                      .charges = g->charges};
    RT_TRY(rt_splitter_create_with(&g->splitter, g->pool.histograms, &options,
                                   g->context->execution.evaluator,
                                   g->pool.node_rows.of_slots ? &g->pool.node_rows : NULL));
    if (g->pool.histograms->sharing == RT_OWN_ROWS)
        RT_TRY(rt_voter_create(&g->voter, g->splitter, g->pool.histograms, g->pool.counts,
                               settings->top_k));
    return prepare_list(g);
}

void rt_grower_free(rt_grower *g)
{
    if (!g)
        return;
    rt_voter_free(g->voter);
    rt_splitter_free(g->splitter);
    rt_pool_close(&g->pool);
    rt_arena_release(&g->sets);
    rt_arena_release(&g->list.arena);
    rt_arena_release(&g->arena);
}

static bool masks_nodes(const rt_grower *g)
{
    return rt_draws_below_trees(g->settings) || g->rules->constraints.set_count;
}

/* Makes room for all that splitting `count` nodes can add. */
static rt_status reserve_batch(rt_grower *g, size_t count)
{
    rt_arena *arena = &g->arena;
    RT_TRY(RT_RESERVE(arena, g->nodes, g->node_count + 2 * count));
    RT_TRY(RT_RESERVE(arena, g->frontier.at, g->frontier.count + 2 * count));
    RT_TRY(RT_RESERVE(arena, g->parents, count));
    RT_TRY(RT_RESERVE(arena, g->children, 2 * count));
    RT_TRY(RT_RESERVE(arena, g->row_splits, 2 * count * RT_ROW_KINDS));
    RT_TRY(RT_RESERVE(arena, g->child_rows, 2 * count));
    RT_TRY(RT_RESERVE(arena, g->tasks, 2 * count));
    RT_TRY(RT_RESERVE(arena, g->parent_slots, 2 * count));
    RT_TRY(RT_RESERVE(arena, g->masks,
                      masks_nodes(g) ? 2 * count * g->matrix->cuts->segment_count : 0));
    RT_TRY(RT_RESERVE(arena, g->questions, 2 * count));
    return RT_RESERVE(arena, g->answers, 2 * count);
}

static void release_slot(rt_grower *g, rt_growing_node *node)
{
    if (node->slot != RT_NO_SLOT)
        rt_pool_return(&g->pool, node->slot);
    node->slot = RT_NO_SLOT;
}

static const rt_segment *segment_of(const rt_grower *g, const rt_growing_node *node)
{
    return &g->matrix->cuts->segments[node->split.segment];
}

/* Orders each node's rows by the sides of its split. */
static rt_status divide_rows(rt_grower *g, const size_t *nodes, size_t count)
{
    rt_row_split *splits = g->row_splits;
    for (size_t i = 0; i < count; i++) {
        const rt_growing_node *node = &g->nodes[nodes[i]];
        const rt_route route =
            g->divides_ahead ? (rt_route){0} : rt_route_of(g->matrix, &node->split, node->apart);
        for (size_t kind = 0; kind < RT_ROW_KINDS; kind++)
            splits[i * RT_ROW_KINDS + kind] = (rt_row_split){node->rows[kind], route, 0};
    }
    RT_TRY(g->divides_ahead
               ? g->kernels.partition_ahead(&g->list, g->splitter, splits, count * RT_ROW_KINDS)
               : g->kernels.partition(&g->list, g->context, splits, count * RT_ROW_KINDS));
    for (size_t i = 0; i < count * RT_ROW_KINDS; i++)
        g->nodes[nodes[i / RT_ROW_KINDS]].left_rows[i % RT_ROW_KINDS] = splits[i].left_count;
    return RT_OK;
}

/* ---- Evaluating nodes ---- */

static void mask_node(bool *mask, rt_grower *g, const rt_growing_node *node)
{
    rt_sampler_draw_for_node(mask, g->rules->sampler, node->depth, node->name);
    if (!g->rules->constraints.set_count || node->depth == 0)
        return;
    size_t path[RT_MAX_DEPTH], length = 0;
    for (; node->depth > 0; node = &g->nodes[node->parent])
        path[length++] = input_of(g, g->nodes[node->parent].split.segment)->feature;
    memset(g->flags, 0, g->rules->model->schema.feature_count);
    rt_flag_partners(g->flags, &g->rules->constraints, path, length);
    for (size_t s = 0; s < g->matrix->cuts->segment_count; s++)
        mask[s] &= g->flags[input_of(g, s)->feature];
}

static rt_split_node ask_about(rt_grower *g, size_t place)
{
    const rt_growing_node *node = &g->nodes[g->children[place]];
    const bool bounded = node->bounds.lower > -INFINITY || node->bounds.upper < INFINITY;
    if (g->pool.node_rows.of_slots)
        g->pool.node_rows.of_slots[node->slot] = node->rows[RT_DRAWN];
    rt_split_node question = {node->slot, node->total, g->rules->sampler->mask,
                              bounded ? &node->bounds : NULL};
    if (masks_nodes(g)) {
        bool *mask = g->masks + place * g->matrix->cuts->segment_count;
        mask_node(mask, g, node);
        question.mask = mask;
    }
    return question;
}

/* Takes all that a split will need from its place in the latest evaluation. */
static rt_status describe_split(rt_grower *g, rt_growing_node *node, size_t place)
{
    const rt_segment *segment = segment_of(g, node);
    if (!segment->categorical) {
        node->threshold = rt_settle_threshold(&node->split, g->splitter, place);
        return RT_OK;
    }
    uint64_t *apart = RT_NEW(&g->sets, uint64_t, rt_level_set_words(segment->bins));
    RT_TRY(rt_arena_status(&g->sets));
    const bool *flags = rt_split_levels(g->splitter, place);
    for (size_t level = 0; level < segment->bins; level++)
        if (flags[level])
            rt_level_set_add(apart, level);
    node->apart = apart;
    return RT_OK;
}

static rt_status answer_questions(rt_grower *g, size_t count)
{
    if (g->voter)
        return rt_voter_evaluate(g->answers, g->voter, &g->summary, g->questions, count);
    if (!g->divides_ahead)
        return rt_splitter_evaluate(g->answers, g->splitter, &g->summary, g->questions, count);
    RT_TRY(rt_splitter_start(g->splitter, &g->summary, g->questions, count));
    RT_TRY(divide_rows(g, g->children, count));
    rt_splitter_collect(g->answers, g->splitter);
    return RT_OK;
}

/* Evaluates `children`, which have their histograms. Those with a split join the frontier. */
static rt_status open_nodes(rt_grower *g, size_t count)
{
    const rt_observer *observer = g->rules->observer;
    for (size_t i = 0; i < count; i++)
        g->questions[i] = ask_about(g, i);
    RT_TRY(answer_questions(g, count));
    if (observer)
        RT_TRY(RT_FETCH(g->context, g->list.rows));
    for (size_t i = 0; i < count; i++) {
        rt_growing_node *node = &g->nodes[g->children[i]];
        node->split = g->answers[i];
        if (node->split.gain > 0) {
            RT_TRY(describe_split(g, node, i));
            const bool by_gain = g->settings->grow_policy != RT_GROW_DEPTHWISE;
            rt_frontier_add(&g->frontier,
                            (rt_waiting){by_gain ? node->split.gain : 0, g->children[i]});
        }
        if (observer)
            RT_TRY(observer->on_node(observer->self, g->splitter, &g->questions[i], g->nodes,
                                     g->children[i], g->list.rows.host));
        if (node->split.gain == 0 || g->pool.free_count < RT_SLOTS_TO_SPLIT ||
            (g->frontier.ranked && !rt_pool_bytes_left(&g->pool)))
            release_slot(g, node);
    }
    return RT_OK;
}

static rt_status build_tasks(rt_grower *g, const uint32_t *rows, size_t count)
{
    return rt_pool_build(&g->pool,
                         (rt_histogram_batch){g->gradients, rows, g->rules->sampler->mask, g->tasks,
                                              count, g->parent_slots, g->least_hessian});
}

static void add_task(rt_grower *g, size_t place, rt_growing_node *node, size_t parent_slot)
{
    const rt_range rows = node->rows[RT_DRAWN];
    node->slot = rt_pool_take(&g->pool);
    g->tasks[place] = (rt_histogram_task){node->slot, rows.first, rows.count};
    g->parent_slots[place] = parent_slot;
}

/* False if no split could leave both sides enough, though the sums may have been rounded. An
 * observer is shown every node. */
static bool has_enough(const rt_grower *g, const rt_growing_node *node, int64_t rows)
{
    const double hessian = rt_sum_value(g->summary.sums, node->total.hessian);
    return g->rules->observer || ((uint64_t)rows / 2 >= rt_max(g->settings->min_child_samples, 1) &&
                                  hessian * (0.5 + 0x1p-20) >= g->least_hessian);
}

static rt_status open_root(rt_grower *g)
{
    const rt_sampler *sampler = g->rules->sampler;
    RT_TRY(reserve_batch(g, 1));
    RT_TRY(g->kernels.list_rows(&g->list, g->context));
    rt_row_split draw = {.stretch = {0, g->list.count},
                         .route = rt_route_of_flags(sampler->dropped),
                         .left_count = g->list.count};
    if (sampler->dropped)
        RT_TRY(g->kernels.partition(&g->list, g->context, &draw, 1));

    const double reach = rt_largest_step(g->settings);
    rt_growing_node *root = &g->nodes[g->node_count++];
    *root = (rt_growing_node){
        .name = sampler->output,
        .rows = {[RT_DRAWN] = {0, draw.left_count},
                 [RT_DROPPED] = {draw.left_count, g->list.count - draw.left_count}},
        .total = g->summary.total,
        .bounds = {-reach, reach},
        .slot = RT_NO_SLOT};
    if (has_enough(g, root, INT64_MAX)) { /* other ranks' rows are not counted */
        add_task(g, 0, root, RT_NO_SLOT);
        RT_TRY(build_tasks(g, sampler->dropped ? g->list.rows.device : NULL, 1));
        g->children[0] = 0;
        RT_TRY(open_nodes(g, 1));
    } else { /* the splitter must still take this tree's grids */
        RT_TRY(rt_splitter_evaluate(NULL, g->splitter, &g->summary, NULL, 0));
    }
    root->step = rt_node_step(g->splitter, root->total);
    return RT_OK;
}

/* ---- Splitting nodes ---- */

static void add_children(rt_grower *g, size_t index)
{
    rt_growing_node *parent = &g->nodes[index], *left = &g->nodes[g->node_count], *right = left + 1;
    parent->left = g->node_count;
    g->node_count += 2;
    const rt_pair totals[2] = {
        parent->split.left, rt_pair_subtract(g->summary.sums, parent->total, parent->split.left)};
    for (size_t side = 0; side < 2; side++)
        left[side] = (rt_growing_node){.parent = index,
                                       .depth = parent->depth + 1,
                                       .name = rt_child_name(parent->name, side),
                                       .total = totals[side],
                                       .step = rt_node_step(g->splitter, totals[side]),
                                       .slot = RT_NO_SLOT};
    rt_divide_bounds(&left->bounds, &right->bounds, parent->bounds,
                     g->directions ? g->directions[parent->split.segment] : 0, left->step,
                     right->step);
    for (size_t kind = 0; kind < RT_ROW_KINDS; kind++) {
        const rt_range all = parent->rows[kind];
        const size_t lefts = parent->left_rows[kind];
        left->rows[kind] = (rt_range){all.first, lefts};
        right->rows[kind] = (rt_range){all.first + lefts, all.count - lefts};
    }
}

/* Lists as `children` those that may split, with their histograms. The child with fewer rows is
 * built in a new slot, and the parent's, if it has one, turns into the other's. */
static rt_status build_children(size_t *opened, rt_grower *g, size_t count)
{
    for (size_t i = 0; i < 2 * count; i++)
        g->child_rows[i] =
            (int64_t)g->nodes[g->nodes[g->parents[i / 2]].left + i % 2].rows[RT_DRAWN].count;
    RT_TRY(rt_all_reduce(g->context, g->child_rows, 2 * count, RT_SUM_INT64));

    size_t built = 0;
    for (size_t i = 0; i < count; i++) {
        rt_growing_node *parent = &g->nodes[g->parents[i]], *child = &g->nodes[parent->left];
        const int64_t *rows = g->child_rows + 2 * i;
        const bool opens[2] = {has_enough(g, &child[0], rows[0]),
                               has_enough(g, &child[1], rows[1])};
        const size_t smaller = rows[0] > rows[1], larger = !smaller;
        const bool subtracts = opens[larger] && parent->slot != RT_NO_SLOT;
        if (opens[smaller] || subtracts)
            add_task(g, built++, &child[smaller], subtracts ? parent->slot : RT_NO_SLOT);
        if (subtracts) {
            child[larger].slot = parent->slot;
            parent->slot = RT_NO_SLOT;
        } else if (opens[larger]) {
            add_task(g, built++, &child[larger], RT_NO_SLOT);
        }
        release_slot(g, parent);
        for (size_t side = 0; side < 2; side++)
            if (opens[side])
                g->children[(*opened)++] = parent->left + side;
    }
    RT_TRY(build_tasks(g, g->list.rows.device, built));
    for (size_t i = 0; i < 2 * count; i++) {
        rt_growing_node *child = &g->nodes[g->nodes[g->parents[i / 2]].left + i % 2];
        if (!has_enough(g, child, g->child_rows[i]))
            release_slot(g, child);
    }
    return RT_OK;
}

static bool is_full(const rt_grower *g)
{
    return (g->node_count + 1) / 2 == g->settings->max_leaves;
}

static bool children_may_split(const rt_grower *g, size_t node)
{
    return g->nodes[node].depth + 1 < rt_depth_limit(g->settings);
}

/* Each split takes one more slot, unless its children are leaves. A batch takes at most half of
 * what the budget has left. With none left, single nodes go depth-first, which takes less than a
 * slot for each depth. */
static size_t batch_size(const rt_grower *g)
{
    const rt_frontier *f = &g->frontier;
    if (f->ranked)
        return 1;
    const size_t budget = g->pool.free_count - rt_min(g->pool.free_count, g->pool.reserve);
    const size_t most = rt_min(f->count, g->pool.histograms->slots);
    size_t last = 0;
    while (last < most && !children_may_split(g, f->at[f->count - 1 - last].node))
        last++;
    size_t count = 1;
    for (size_t bytes = 0; count < rt_min(f->count, budget / 2); count++) {
        const rt_growing_node *node = &g->nodes[f->at[f->count - 1 - count].node];
        bytes += rt_pool_bytes_for(&g->pool, node->rows[RT_DRAWN].count / 2);
        if (bytes > rt_pool_bytes_left(&g->pool) / 2)
            break;
    }
    return rt_max(last, count);
}

static rt_status split_batch(rt_grower *g)
{
    const size_t count = batch_size(g);
    RT_TRY(reserve_batch(g, count));
    for (size_t i = count; i-- > 0;)
        g->parents[i] = rt_frontier_take(&g->frontier);
    if (!g->divides_ahead)
        RT_TRY(divide_rows(g, g->parents, count));
    for (size_t i = 0; i < count; i++)
        add_children(g, g->parents[i]);

    size_t growing = 0;
    for (size_t i = 0; i < count; i++) {
        rt_growing_node *parent = &g->nodes[g->parents[i]];
        if (children_may_split(g, g->parents[i]) && !is_full(g))
            g->parents[growing++] = g->parents[i];
        else
            release_slot(g, parent);
    }
    if (!growing)
        return RT_OK;
    size_t opened = 0;
    RT_TRY(build_children(&opened, g, growing));
    return opened ? open_nodes(g, opened) : RT_OK;
}

/* ---- The finished tree ---- */

static rt_node finish_node(const rt_grower *g, const rt_growing_node *node, size_t number,
                           size_t left)
{
    const double cover = rt_node_cover(g->splitter, node->total);
    if (!node->left)
        return rt_leaf_node(number, rt_leaf_value(node, g->settings), cover);
    return (rt_node){.threshold = node->threshold,
                     .apart = node->apart,
                     .feature = (uint32_t)segment_of(g, node)->feature,
                     .left = (uint32_t)left,
                     .missing_left = node->split.missing_left,
                     .gain = rt_split_gain(g->splitter, &node->split),
                     .cover = cover};
}

/* Copies the nodes out depth by depth, and adds the leaves to the margins. */
static rt_status finish_tree(rt_tree *tree, double *margins, rt_grower *g)
{
    rt_model *model = g->rules->model;
    *tree = (rt_tree){RT_NEW(&model->arena, rt_node, g->node_count), g->node_count, 0};
    RT_TRY(rt_arena_status(&model->arena));
    RT_TRY(RT_RESERVE(&g->arena, g->made, g->node_count));
    RT_TRY(RT_RESERVE(&g->arena, g->numbers, g->node_count));
    RT_TRY(RT_RESERVE(&g->arena, g->leaves, g->node_count + 1));
    size_t stretches = 0;
    for (size_t n = 0, queued = 1; n < g->node_count; n++) {
        const rt_growing_node *node = &g->nodes[g->made[n]];
        g->numbers[g->made[n]] = (uint32_t)n;
        tree->nodes[n] = finish_node(g, node, n, queued);
        tree->depth = node->depth;
        if (node->left)
            RT_TRY(rt_state_split(&tree->nodes[n], model, g->rules->inputs));
        if (!isfinite(tree->nodes[n].leaf))
            return RT_FAIL(RT_ERROR_DATA, "a leaf is not finite; scale down the labels or the "
                                          "learning rate, or raise reg-lambda");
        for (size_t side = 0; node->left && side < 2; side++)
            g->made[queued++] = (uint32_t)(node->left + side);
        for (size_t kind = 0; !node->left && kind < RT_ROW_KINDS; kind++)
            if (node->rows[kind].count)
                g->leaves[stretches++] = (rt_leaf_rows){node->rows[kind], tree->nodes[n].leaf};
    }
    RT_TRY(g->kernels.add_leaves(margins, g->context, &g->list, g->leaves, stretches));
    const rt_observer *observer = g->rules->observer;
    return observer ? observer->on_tree(observer->self, g->gradients, g->numbers) : RT_OK;
}

/* Quantiles are found on the host. */
static rt_status refit_leaves(rt_grower *g, rt_margins margins)
{
    rt_refit refit = {g->settings, &g->rules->inputs->table, g->directions, g->rules->residuals,
                      g->rules->refitted_quantile};
    RT_TRY(RT_FETCH(g->context, margins));
    RT_TRY(RT_FETCH(g->context, g->list.rows));
    refit.rows.margins = margins.host;
    refit.rows.rows = g->list.rows.host;
    return rt_refit_steps(g->nodes, g->node_count, g->context, &refit);
}

rt_status rt_grow_tree(rt_tree *tree, rt_margins margins, rt_grower *g,
                       const rt_gradients *gradients, rt_noise noise)
{
    g->gradients = gradients;
    g->summary = gradients->summary;
    g->summary.noise = noise.unit;
    g->least_hessian = rt_least_hessian(g->splitter, &g->summary);
    if (g->pool.node_rows.of_slots) {
        g->pool.node_rows.list = g->list.rows.host;
        RT_TRY(rt_greatest_hessian(&g->pool.node_rows.greatest_hessian, gradients));
    }
    rt_arena_release(&g->sets);
    g->node_count = 0;
    RT_TRY(open_root(g));
    while (g->frontier.count && !is_full(g))
        RT_TRY(split_batch(g));
    while (g->frontier.count)
        release_slot(g, &g->nodes[g->frontier.at[--g->frontier.count].node]);
    if (g->rules->refitted_quantile > 0)
        RT_TRY(refit_leaves(g, margins));
    else
        rt_temper_steps(g->nodes, g->node_count, g->settings, g->summary.sums, noise);
    rt_redraw_bounds(g->nodes, g->node_count, g->directions);
    return finish_tree(tree, margins.device, g);
}
