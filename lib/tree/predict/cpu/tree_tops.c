#include "tree/predict/cpu/tree_tops.h"

#include "hist/sorting/sort.h"

#include <limits.h>

/* Rough times, in moves of one row from a node to its child. */
enum { PREPARING_A_SPLIT = 24, A_FORK_OF_A_TILE = 8, RANKS_IN_A_MOVE = 2 };

enum { LEAST_ROWS = 32 }; /* a fork takes as long for fewer as for a whole tile */

/* A split of some tree top. */
typedef struct listed_split {
    const rt_node *node;
    size_t fork, member;
    size_t ruler, rank;
} listed_split;

/* The splits and the forks of all tree tops, end to end. */
typedef struct split_list {
    listed_split *at;
    size_t count;
    rt_fork *forks;
    size_t fork_count;
} split_list;

/* ---- Cutting tree tops ---- */

/* A node that some rows have come to. The rest is unused unless it `exists`. */
typedef struct reached {
    uint32_t node;
    uint8_t place, depth;
    bool exists;
} reached;

typedef struct cutting {
    const rt_tree *tree;
    split_list *list;
    size_t splits; /* of this tree top */
    reached queue[2 * RT_TOP_SPLITS + 1];
    size_t queued;
} cutting;

static uint32_t in_each_byte(int value)
{
    return (uint8_t)value * UINT32_C(0x01010101);
}

static bool may_split(const cutting *c, reached r)
{
    return r.exists && c->splits < RT_TOP_SPLITS && !rt_is_leaf(c->tree->nodes, r.node) &&
           !c->tree->nodes[r.node].apart;
}

/* Queues the fork's exits. Its splits' lines and ranks are left open. */
static void add_fork(cutting *c, reached top, size_t depths)
{
    split_list *list = c->list;
    rt_fork *fork = &list->forks[list->fork_count];
    reached heap[RT_FORK_SPLITS + RT_FORK_EXITS] = {top};
    for (size_t s = 0; s < RT_FORK_SPLITS; s++) {
        fork->last_left[s] = in_each_byte(INT8_MAX);
        heap[2 * s + 1] = heap[s];
        const size_t wanted_splits = ((size_t)1 << depths) - 1;
        if (s >= wanted_splits || !may_split(c, heap[s]))
            continue;
        const rt_node *node = &c->tree->nodes[heap[s].node];
        const uint8_t depth = (uint8_t)(heap[s].depth + 1);
        list->at[list->count++] =
            (listed_split){.node = node, .fork = list->fork_count, .member = s};
        heap[2 * s + 1] = (reached){node->left, heap[s].place, depth, true};
        heap[2 * s + 2] = (reached){node->left + 1, (uint8_t)++c->splits, depth, true};
    }
    for (size_t e = 0; e < RT_FORK_EXITS; e++) {
        const reached exit = heap[RT_FORK_SPLITS + e];
        fork->exits[e] = in_each_byte(exit.place);
        if (exit.exists)
            c->queue[c->queued++] = exit;
    }
    list->fork_count++;
}

/* Most splits are at the last depths, so those get whole forks, and the first takes what remains.
 */
static void cut_top(rt_tree_top *top, split_list *list, const rt_tree *tree)
{
    const size_t full_depth = rt_min(tree->depth, CHAR_BIT), earlier_forks = list->fork_count;
    cutting c = {.tree = tree, .list = list, .queue[0].exists = true, .queued = 1};
    for (size_t q = 0; q < c.queued; q++) {
        const reached r = c.queue[q];
        if (may_split(&c, r)) {
            add_fork(&c, r, q ? RT_FORK_DEPTH : (full_depth - 1) % RT_FORK_DEPTH + 1);
            continue;
        }
        top->nodes[r.place] = r.node;
        top->leaves[r.place] = tree->nodes[r.node].leaf;
        if (!rt_is_leaf(tree->nodes, r.node))
            top->depth_left = rt_max(top->depth_left, tree->depth - r.depth);
    }
    top->fork_count = list->fork_count - earlier_forks;
}

static size_t most_splits(const rt_tree *tree)
{
    return rt_min(tree->count / 2, RT_TOP_SPLITS);
}

/* `room` is for the most splits of all trees. */
static rt_status cut_tops(rt_tree_top *tops, split_list *list, rt_arena *arena,
                          const rt_tree *trees, size_t tree_count, size_t room)
{
    uint32_t *nodes = RT_NEW(arena, uint32_t, room + tree_count);
    double *leaves = RT_NEW(arena, double, room + tree_count);
    RT_TRY(rt_arena_status(arena));
    for (size_t t = 0; t < tree_count; t++) {
        RT_TRY(RT_RESERVE(arena, list->forks, list->fork_count + most_splits(&trees[t])));
        tops[t] =
            (rt_tree_top){.nodes = nodes + list->count + t, .leaves = leaves + list->count + t};
        cut_top(&tops[t], list, &trees[t]);
    }
    for (size_t t = 0, first = 0; t < tree_count; first += tops[t++].fork_count)
        tops[t].forks = list->forks + first;
    return RT_OK;
}

/* ---- Rulers ---- */

/* Takes the splits by rising threshold, and gives each its ruler and its rank there. */
static rt_status assign_rulers(rt_tree_tops *tops, rt_arena *arena, const split_list *list,
                               size_t features)
{
    RT_SCOPED rt_arena scratch = {0};
    rt_keys sorted[2];
    for (size_t k = 0; k < 2; k++)
        sorted[k] = (rt_keys){RT_NEW(&scratch, int64_t, list->count),
                              RT_NEW(&scratch, int64_t, list->count)};
    struct latest {
        int64_t key;
        size_t ruler;
        bool exists;
    } *latest = RT_NEW(&scratch, struct latest, features);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t s = 0; s < list->count; s++) {
        sorted->keys[s] = rt_key_of(list->at[s].node->threshold);
        sorted->weights[s] = (int64_t)s;
    }
    rt_sort_keys(&sorted[0], &sorted[1], list->count, true);

    for (size_t i = 0; i < list->count; i++) {
        listed_split *split = &list->at[sorted->weights[i]];
        const rt_node *node = split->node;
        struct latest *own = &latest[node->feature];
        const bool is_new = !own->exists || own->key != sorted->keys[i];
        if (!own->exists || (is_new && tops->rulers[own->ruler].count == RT_RULER_THRESHOLDS)) {
            RT_TRY(RT_RESERVE(arena, tops->rulers, tops->ruler_count + 1));
            own->ruler = tops->ruler_count++;
            tops->rulers[own->ruler].feature = node->feature;
        }
        *own = (struct latest){sorted->keys[i], own->ruler, true};
        tops->rulers[own->ruler].count += is_new;
        split->ruler = own->ruler;
        split->rank = tops->rulers[own->ruler].count - 1;
    }
    return RT_OK;
}

static rt_status mark_rulers(rt_tree_tops *tops, rt_arena *arena, const split_list *list,
                             size_t rows)
{
    double **thresholds = RT_NEW(arena, double *, tops->ruler_count);
    RT_TRY(rt_arena_status(arena));
    for (size_t r = 0; r < tops->ruler_count; r++)
        thresholds[r] = rt_new_thresholds(arena, tops->rulers[r].count);
    RT_TRY(rt_arena_status(arena));
    for (const listed_split *s = list->at; s < list->at + list->count; s++) {
        thresholds[s->ruler][s->rank] = s->node->threshold;
        list->forks[s->fork].lines[s->member] = (uint32_t)(2 * s->ruler + s->node->missing_left);
        list->forks[s->fork].last_left[s->member] = in_each_byte(INT8_MIN + (int)s->rank);
    }
    for (size_t r = 0; r < tops->ruler_count; r++) {
        rt_ruler *ruler = &tops->rulers[r];
        const size_t buckets = rt_search_buckets(ruler->count, rows);
        uint16_t *table = RT_NEW(arena, uint16_t, buckets);
        RT_TRY(rt_arena_status(arena));
        ruler->search = rt_search_of(thresholds[r], ruler->count, table, buckets);
    }
    return RT_OK;
}

/* ---- Tree tops or walks ---- */

/* Before any work: whether there are enough rows for the splits, and enough depth for the
 * features, of which perhaps half are used. */
static bool may_pay(const rt_model *model, rt_range trees, size_t rows)
{
    size_t splits = 0, depths = 0;
    for (size_t t = trees.first; t < trees.first + trees.count; t++) {
        splits += most_splits(&model->trees[t]);
        depths += model->trees[t].depth;
    }
    return rows * depths >= splits * PREPARING_A_SPLIT &&
           depths >= rt_min(splits, model->schema.feature_count) / 2 / RANKS_IN_A_MOVE;
}

/* Whether a row's ranks and forks take less time than walking the nodes that they replace. */
static bool pays(size_t rulers, size_t forks, size_t depth_replaced)
{
    return rulers / RANKS_IN_A_MOVE +
               forks * A_FORK_OF_A_TILE / rt_tile_rows(rulers, RT_READ_ONCE) <
           depth_replaced;
}

static rt_status make_tops(rt_tree_tops *tops, rt_arena *arena, const rt_model *model,
                           rt_range range, size_t rows)
{
    const rt_tree *trees = model->trees + range.first;
    size_t splits = 0, depth_replaced = 0;
    for (size_t t = 0; t < range.count; t++)
        splits += most_splits(&trees[t]);
    RT_SCOPED rt_arena scratch = {0};
    rt_tree_top *of_tree = RT_NEW(arena, rt_tree_top, range.count);
    split_list list = {.at = RT_NEW(&scratch, listed_split, splits)};
    RT_TRY(rt_arena_status(arena));
    RT_TRY(rt_arena_status(&scratch));
    RT_TRY(cut_tops(of_tree, &list, arena, trees, range.count, splits));
    RT_TRY(assign_rulers(tops, arena, &list, model->schema.feature_count));
    for (size_t t = 0; t < range.count; t++)
        depth_replaced += trees[t].depth - of_tree[t].depth_left;
    if (!pays(tops->ruler_count, list.fork_count, depth_replaced))
        return RT_OK;
    tops->of_tree = of_tree;
    return mark_rulers(tops, arena, &list, rows);
}

/* Readers that run at once all use the same trees, so none still needs tops that are replaced. Many
 * small batches repay the tops as well as a large one. */
static rt_status reuse_tops(rt_tree_tops *tops, const rt_model *model, rt_range trees, size_t rows)
{
    rt_prepared *kept = model->prepared;
    if (kept->trees != model->trees || kept->tree_count != trees.count) {
        rt_arena_release(&kept->arena);
        kept->content = NULL;
        kept->rows = 0;
        kept->trees = model->trees;
        kept->tree_count = trees.count;
    }
    if (rows < LEAST_ROWS)
        return RT_OK;
    if (!kept->content) {
        kept->rows = rt_min(kept->rows + rows, RT_MAX_ROWS);
        if (!may_pay(model, trees, kept->rows))
            return RT_OK;
        rt_arena_release(&kept->arena);
        rt_tree_tops *made = RT_NEW(&kept->arena, rt_tree_tops, 1);
        RT_TRY(rt_arena_status(&kept->arena));
        RT_TRY(make_tops(made, &kept->arena, model, trees, RT_MAX_ROWS));
        kept->content = made;
    }
    *tops = *(const rt_tree_tops *)kept->content;
    return RT_OK;
}

rt_status rt_tree_tops_prepare(rt_tree_tops *tops, rt_arena *arena, const rt_context *context,
                               const rt_model *model, rt_range trees, size_t rows)
{
    *tops = (rt_tree_tops){0};
    bool *taken = &model->prepared->taken;
    if (trees.first == 0 && trees.count == rt_model_trees(model) &&
        !__atomic_test_and_set(taken, __ATOMIC_ACQUIRE)) {
        const rt_status status = reuse_tops(tops, model, trees, rows);
        __atomic_clear(taken, __ATOMIC_RELEASE);
        RT_TRY(status);
    } else if (may_pay(model, trees, rows)) {
        RT_TRY(make_tops(tops, arena, model, trees, rows));
    }
    if (tops->of_tree)
        tops->lines =
            RT_NEW(arena, int8_t, rt_threads(context) * tops->ruler_count * 2 * RT_MAX_TILE_ROWS);
    return rt_arena_status(arena);
}
