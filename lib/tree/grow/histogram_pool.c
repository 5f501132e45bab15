#include "tree/grow/histogram_pool.h"

#include "runtime/collective/collective.h"
#include "split/voting.h"

enum { DEPTH_FIRST_SLOTS = 8 }; /* with no budget, nodes deeper than this may be built twice */

static bool is_one_cpu(const rt_context *context)
{
    return rt_ranks(context) == 1 && !rt_on_gpu(context);
}

/* The device-wide evaluator scans every cell by design. */
rt_packing rt_pool_packing(const rt_context *context, const rt_settings *settings)
{
    return (rt_packing){is_one_cpu(context) &&
                            context->execution.evaluator != RT_EVALUATOR_DEVICE_WIDE,
                        settings->min_child_samples};
}

/* Enough for every node that can be open at once, if the budget allows. */
static rt_status count_slots(rt_pool *pool, const rt_context *context, const rt_settings *settings,
                             const rt_matrix *matrix, bool counted)
{
    const size_t depth = rt_depth_limit(settings);
    const size_t bytes =
        rt_max(rt_whole_cell_count(matrix), 1) * sizeof(rt_pair) * (counted ? 2 : 1);
    size_t rows = matrix->rows;
    RT_TRY(rt_all_reduce_size(context, &rows, RT_SUM_INT64));
    size_t widest = depth > 32 ? rows : rt_min((size_t)1 << (depth - 1), rows);
    widest = settings->max_leaves ? rt_min(widest, settings->max_leaves) : widest;
    pool->free_count = rt_min(context->execution.histogram_bytes / bytes, 2 * widest);
    RT_TRY(rt_all_reduce_size(context, &pool->free_count, RT_MIN_INT64));
    pool->reserve =
        RT_SLOTS_TO_SPLIT + (settings->max_leaves ? 0 : rt_min(depth, DEPTH_FIRST_SLOTS));
    pool->free_count += pool->reserve;
    return RT_OK;
}

static rt_status create_histograms(rt_histograms **histograms, const rt_context *context,
                                   const rt_settings *settings, const rt_matrix *matrix,
                                   size_t slots)
{
    if (rt_ranks(context) == 1) /* where a vote would elect the best split's feature anyway */
        return rt_histograms_create(histograms, context, matrix, slots);
    const bool votes = settings->tree_learner == RT_LEARNER_VOTING;
    return rt_histograms_create_shared(histograms, context, matrix, slots,
                                       votes ? RT_OWN_ROWS : RT_OWN_SEGMENTS,
                                       votes ? RT_SEATS_PER_NOMINEE * settings->top_k : 1);
}

static rt_status prepare_counts(rt_pool *pool, const rt_context *context,
                                const rt_settings *settings, const rt_matrix *matrix)
{
    RT_SCOPED rt_arena scratch = {0};
    double *ones = RT_NEW(&scratch, double, matrix->rows);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t row = 0; row < matrix->rows; row++)
        ones[row] = 1;
    RT_TRY(rt_gradients_create(&pool->ones, context, matrix->rows, NULL));
    RT_TRY(rt_gradients_set(pool->ones, ones, ones));
    return create_histograms(&pool->counts, context, settings, matrix, pool->free_count);
}

rt_status rt_pool_open(rt_pool *pool, const rt_context *context, const rt_settings *settings,
                       const rt_matrix *matrix)
{
    const bool counted = settings->min_child_samples > 1; /* a child has a row anyway */
    RT_TRY(count_slots(pool, context, settings, matrix, counted && !is_one_cpu(context)));
    pool->free_slots = RT_NEW(&pool->arena, size_t, pool->free_count);
    RT_TRY(rt_arena_status(&pool->arena));
    for (size_t i = 0; i < pool->free_count; i++)
        pool->free_slots[i] = pool->free_count - 1 - i;
    RT_TRY(create_histograms(&pool->histograms, context, settings, matrix, pool->free_count));
    if (counted && !is_one_cpu(context))
        return prepare_counts(pool, context, settings, matrix);
    if (counted)
        pool->node_rows.of_slots = RT_NEW(&pool->arena, rt_range, pool->free_count);
    return rt_arena_status(&pool->arena);
}

void rt_pool_close(rt_pool *pool)
{
    rt_histograms_free(pool->counts);
    rt_gradients_free(pool->ones);
    rt_histograms_free(pool->histograms);
    rt_arena_release(&pool->arena);
}

size_t rt_pool_bytes_for(const rt_pool *pool, size_t rows)
{
    const rt_matrix *m = pool->histograms->matrix;
    size_t cells = 0;
    for (size_t p = 0; m->packed && p < m->panel_count; p++)
        cells += rt_min(m->panels[p].cells.count,
                        rows * rt_ceil_div(m->panels[p].entries, m->rows) + m->panels[p].count);
    return cells * RT_PACKED_CELL_BYTES;
}

/* As with whole slots, there is room beyond the budget to split a node. */
size_t rt_pool_bytes_left(const rt_pool *pool)
{
    const rt_histograms *h = pool->histograms;
    if (!h->packed)
        return SIZE_MAX;
    const size_t all = rt_min(h->context->execution.histogram_bytes, SIZE_MAX / 2) +
                       RT_SLOTS_TO_SPLIT * rt_pool_bytes_for(pool, h->matrix->rows);
    return all - rt_min(all, h->spare_room.lent_bytes);
}

rt_status rt_pool_build(rt_pool *pool, rt_histogram_batch batch)
{
    RT_TRY(rt_histograms_build_batch(pool->histograms, &batch));
    batch.gradients = pool->ones;
    return pool->counts ? rt_histograms_build_batch(pool->counts, &batch) : RT_OK;
}
