/* Depth-wise growth. A node's split depends on its rows alone, so nodes can be taken in any order
 * and any batches. Open nodes wait on a stack, each with its histogram. While the memory budget
 * allows, a batch is the whole stack, which is one level; after that, batches shrink and growth
 * turns depth-first. The finished tree is renumbered, so it shows no trace of either. */
#include "tree/grower.h"

#include "hist/pair_rule.h"
#include "runtime/collective.h"
#include "tree/route.h"

enum { DRAWN, DROPPED, ROW_KINDS }; /* dropped rows follow the splits, to get their margins */

typedef struct open_node {
    size_t index, depth;
    rt_range rows[ROW_KINDS];
    rt_pair total;
    size_t slot;
    rt_split split;
} open_node;

struct rt_grower {
    rt_arena arena;
    const rt_context *context;
    const rt_settings *settings;
    const rt_matrix *matrix;
    const rt_sampler *sampler;
    rt_tree_kernels kernels;
    rt_row_list list;
    rt_histograms *histograms;
    rt_splitter *splitter;
    size_t *free_slots, free_count;
    size_t reserve_slots; /* beyond the budget, for finishing depth-first */
    bool *apart;

    /* The tree in hand. */
    const rt_gradients *gradients;
    rt_arena *tree_arena;
    rt_node *nodes; /* in the order made */
    size_t node_count, depth;
    open_node *stack;
    size_t stack_count;
    rt_leaf_rows *leaves;
    size_t leaf_count;

    /* The batch in hand. */
    open_node *children;
    rt_row_split *row_splits;
    int64_t *row_surplus; /* of each left child over its sibling, on all ranks */
    rt_histogram_task *tasks;
    rt_subtraction *subtractions;
    rt_split_node *questions;
    rt_split *answers;
};

/* Enough for a whole level if the budget allows, and the same on every rank. */
static rt_status count_slots(size_t *slots, rt_grower *g)
{
    const size_t depth = g->settings->max_depth;
    const size_t bytes = rt_max(g->matrix->cuts->cells, 1) * sizeof(rt_pair);
    size_t rows = g->matrix->rows;
    RT_TRY(rt_all_reduce_size(g->context, &rows, RT_SUM_INT64));
    const size_t widest = depth > 32 ? rows : rt_min((size_t)1 << (depth - 1), rows);
    *slots = rt_min(g->context->execution.histogram_bytes / bytes, 2 * widest);
    RT_TRY(rt_all_reduce_size(g->context, slots, RT_MIN_INT64));
    g->reserve_slots = depth;
    *slots += g->reserve_slots;
    return RT_OK;
}

rt_status rt_grower_create(rt_grower **grower, const rt_context *context,
                           const rt_settings *settings, const rt_matrix *matrix,
                           const rt_sampler *sampler)
{
    rt_arena arena = {0};
    rt_grower *g = *grower = RT_NEW(&arena, rt_grower, 1);
    RT_TRY(rt_arena_status(&arena));
    *g = (rt_grower){.arena = arena,
                     .context = context,
                     .settings = settings,
                     .matrix = matrix,
                     .sampler = sampler,
                     .kernels = rt_tree_kernels_for(context),
                     .list.count = matrix->rows};
    g->list.rows = RT_NEW(&g->list.arena, uint32_t, matrix->rows);
    g->list.spare = RT_NEW(&g->list.arena, uint32_t, matrix->rows);
    RT_TRY(rt_arena_status(&g->list.arena));

    RT_TRY(count_slots(&g->free_count, g));
    g->free_slots = RT_NEW(&g->arena, size_t, g->free_count);
    g->apart = RT_NEW(&g->arena, bool, RT_MAX_LEVELS);
    RT_TRY(rt_arena_status(&g->arena));
    for (size_t i = 0; i < g->free_count; i++)
        g->free_slots[i] = g->free_count - 1 - i;

    RT_TRY(rt_histograms_create(&g->histograms, context, matrix, g->free_count));
    const rt_split_options options = {.size = sizeof options,
                                      .lambda = settings->reg_lambda,
                                      .alpha = settings->reg_alpha,
                                      .gamma = settings->gamma,
                                      .min_child_weight = settings->min_child_weight,
                                      .max_cat_to_onehot = settings->max_cat_to_onehot};
    return rt_splitter_create(&g->splitter, g->histograms, &options);
}

void rt_grower_free(rt_grower *g)
{
    if (!g)
        return;
    rt_splitter_free(g->splitter);
    rt_histograms_free(g->histograms);
    rt_arena_release(&g->list.arena);
    rt_arena_release(&g->arena);
}

/* Makes room for all that splitting `count` nodes can add. */
static rt_status reserve_batch(rt_grower *g, size_t count)
{
    rt_arena *arena = &g->arena;
    RT_TRY(RT_RESERVE(arena, g->nodes, g->node_count + 2 * count));
    RT_TRY(RT_RESERVE(arena, g->stack, g->stack_count + 2 * count));
    RT_TRY(RT_RESERVE(arena, g->leaves, g->leaf_count + 2 * count * ROW_KINDS));
    RT_TRY(RT_RESERVE(arena, g->children, 2 * count));
    RT_TRY(RT_RESERVE(arena, g->row_splits, count * ROW_KINDS));
    RT_TRY(RT_RESERVE(arena, g->row_surplus, count));
    RT_TRY(RT_RESERVE(arena, g->tasks, count));
    RT_TRY(RT_RESERVE(arena, g->subtractions, count));
    RT_TRY(RT_RESERVE(arena, g->questions, 2 * count));
    return RT_RESERVE(arena, g->answers, 2 * count);
}

static rt_status close_as_leaf(rt_grower *g, const open_node *node)
{
    const double value = rt_node_step(g->splitter, node->total) * g->settings->learning_rate + 0.0;
    if (!isfinite(value))
        return RT_FAIL(RT_ERROR_DATA, "a leaf is not finite; scale down the labels or the "
                                      "learning rate, or raise reg-lambda");
    g->nodes[node->index] =
        rt_leaf_node(node->index, value, rt_node_cover(g->splitter, node->total));
    g->depth = rt_max(g->depth, node->depth);
    for (size_t kind = 0; kind < ROW_KINDS; kind++)
        if (node->rows[kind].count)
            g->leaves[g->leaf_count++] = (rt_leaf_rows){node->rows[kind], value};
    return RT_OK;
}

/* Evaluates nodes that have their histograms. Each goes on the stack, or becomes a leaf. */
static rt_status open_nodes(rt_grower *g, open_node *nodes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        g->questions[i] = (rt_split_node){nodes[i].slot, nodes[i].total, g->sampler->mask};
    RT_TRY(
        rt_splitter_evaluate(g->answers, g->splitter, &g->gradients->summary, g->questions, count));
    for (size_t i = 0; i < count; i++) {
        nodes[i].split = g->answers[i];
        if (nodes[i].split.gain > 0) {
            g->stack[g->stack_count++] = nodes[i];
        } else {
            g->free_slots[g->free_count++] = nodes[i].slot;
            RT_TRY(close_as_leaf(g, &nodes[i]));
        }
    }
    return RT_OK;
}

static rt_status open_root(rt_grower *g)
{
    RT_TRY(reserve_batch(g, 1));
    g->kernels.list_rows(&g->list, g->context);
    rt_row_split draw = {.stretch = {0, g->list.count},
                         .route = rt_route_of_flags(g->sampler->dropped),
                         .left_count = g->list.count};
    if (g->sampler->dropped)
        RT_TRY(g->kernels.partition(&g->list, g->context, &draw, 1));

    open_node root = {.rows = {[DRAWN] = {0, draw.left_count},
                               [DROPPED] = {draw.left_count, g->list.count - draw.left_count}},
                      .total = g->gradients->summary.total,
                      .slot = g->free_slots[--g->free_count]};
    g->node_count = 1;
    RT_TRY(rt_histograms_build(g->histograms, g->gradients,
                               g->sampler->dropped ? g->list.rows : NULL, g->sampler->mask,
                               &(rt_histogram_task){root.slot, 0, draw.left_count}, 1));
    return open_nodes(g, &root, 1);
}

/* Writes a node's split into the tree, numbers its children, and gives the route of its rows. */
static rt_status record_split(rt_route *route, rt_grower *g, const open_node *node)
{
    const rt_split *split = &node->split;
    const rt_segment *segment = &g->matrix->cuts->segments[split->segment];
    uint64_t *apart = NULL;
    if (segment->categorical) {
        apart = RT_NEW(g->tree_arena, uint64_t, rt_level_set_words(segment->bins));
        RT_TRY(rt_arena_status(g->tree_arena));
        rt_split_levels(g->apart, g->splitter, node->slot, split);
        for (size_t level = 0; level < segment->bins; level++)
            if (g->apart[level])
                rt_level_set_add(apart, level);
    }
    g->nodes[node->index] = (rt_node){.threshold = apart ? 0 : segment->thresholds[split->bin],
                                      .apart = apart,
                                      .feature = (uint32_t)segment->feature,
                                      .left = (uint32_t)g->node_count,
                                      .missing_left = split->missing_left,
                                      .gain = rt_split_gain(g->splitter, split),
                                      .cover = rt_node_cover(g->splitter, node->total)};
    g->node_count += 2;

    *route = rt_route_of(g->matrix, split, apart);
    return RT_OK;
}

/* Fills `children`, in pairs. Both of a pair are given their parent's slot. */
static rt_status divide_nodes(rt_grower *g, const open_node *parents, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        rt_route route;
        RT_TRY(record_split(&route, g, &parents[i]));
        for (size_t kind = 0; kind < ROW_KINDS; kind++)
            g->row_splits[i * ROW_KINDS + kind] = (rt_row_split){parents[i].rows[kind], route, 0};
    }
    RT_TRY(g->kernels.partition(&g->list, g->context, g->row_splits, count * ROW_KINDS));

    for (size_t i = 0; i < count; i++) {
        const open_node *parent = &parents[i];
        open_node *left = &g->children[2 * i], *right = left + 1;
        *left = *right = (open_node){.index = g->nodes[parent->index].left,
                                     .depth = parent->depth + 1,
                                     .total = parent->split.left,
                                     .slot = parent->slot};
        right->index++;
        right->total = rt_pair_subtract(g->gradients->summary.sums, parent->total, left->total);
        for (size_t kind = 0; kind < ROW_KINDS; kind++) {
            const rt_range all = parent->rows[kind];
            const size_t lefts = g->row_splits[i * ROW_KINDS + kind].left_count;
            left->rows[kind] = (rt_range){all.first, lefts};
            right->rows[kind] = (rt_range){all.first + lefts, all.count - lefts};
        }
    }
    return RT_OK;
}

/* Builds the child with fewer rows in a new slot, and turns the parent into the other. */
static rt_status build_children(rt_grower *g, size_t pairs)
{
    for (size_t i = 0; i < pairs; i++)
        g->row_surplus[i] = (int64_t)g->children[2 * i].rows[DRAWN].count -
                            (int64_t)g->children[2 * i + 1].rows[DRAWN].count;
    RT_TRY(rt_all_reduce(g->context, g->row_surplus, pairs, RT_SUM_INT64));

    for (size_t i = 0; i < pairs; i++) {
        open_node *smaller = &g->children[2 * i + (g->row_surplus[i] > 0)];
        g->subtractions[i] = (rt_subtraction){smaller->slot, g->free_slots[--g->free_count]};
        smaller->slot = g->subtractions[i].child;
        g->tasks[i] = (rt_histogram_task){smaller->slot, smaller->rows[DRAWN].first,
                                          smaller->rows[DRAWN].count};
    }
    RT_TRY(rt_histograms_build(g->histograms, g->gradients, g->list.rows, g->sampler->mask,
                               g->tasks, pairs));
    return rt_histograms_subtract(g->histograms, g->subtractions, pairs);
}

/* Each split takes one more slot. A batch takes at most half of what the budget has left. With
 * none left, single nodes go depth-first, which takes less than a slot for each level. */
static rt_status split_batch(rt_grower *g)
{
    const size_t budget = g->free_count - rt_min(g->free_count, g->reserve_slots);
    const size_t count = rt_min(g->stack_count, rt_max(budget / 2, 1));
    RT_TRY(reserve_batch(g, count));
    g->stack_count -= count;
    RT_TRY(divide_nodes(g, g->stack + g->stack_count, count));

    size_t pairs = 0;
    for (const open_node *pair = g->children; pair < g->children + 2 * count; pair += 2) {
        if (pair->depth < g->settings->max_depth) {
            memmove(g->children + 2 * pairs++, pair, 2 * sizeof *pair);
        } else {
            g->free_slots[g->free_count++] = pair->slot;
            RT_TRY(close_as_leaf(g, &pair[0]));
            RT_TRY(close_as_leaf(g, &pair[1]));
        }
    }
    if (!pairs)
        return RT_OK;
    RT_TRY(build_children(g, pairs));
    return open_nodes(g, g->children, 2 * pairs);
}

/* Copies the nodes out level by level. The copy is its own queue: until a node's turn comes, its
 * `left` holds its index in the order made. */
static rt_status renumber(rt_tree *tree, const rt_grower *g)
{
    rt_node *nodes = RT_NEW(g->tree_arena, rt_node, g->node_count);
    RT_TRY(rt_arena_status(g->tree_arena));
    for (size_t n = 0, queued = 1; n < g->node_count; n++) {
        const size_t made = nodes[n].left;
        nodes[n] = g->nodes[made];
        if (rt_is_leaf(g->nodes, made)) {
            nodes[n].left = (uint32_t)n;
        } else {
            nodes[n].left = (uint32_t)queued;
            nodes[queued++].left = g->nodes[made].left;
            nodes[queued++].left = g->nodes[made].left + 1;
        }
    }
    *tree = (rt_tree){nodes, g->node_count, g->depth};
    return RT_OK;
}

rt_status rt_grow_tree(rt_tree *tree, rt_arena *arena, double *margins, rt_grower *g,
                       const rt_gradients *gradients)
{
    g->gradients = gradients;
    g->tree_arena = arena;
    g->node_count = g->leaf_count = g->depth = 0;
    RT_TRY(open_root(g));
    while (g->stack_count)
        RT_TRY(split_batch(g));
    g->kernels.add_leaves(margins, g->context, &g->list, g->leaves, g->leaf_count);
    return renumber(tree, g);
}
