/* Prediction. A block of rows is read once, for the features that the trees use, and then goes
 * down each tree a level at a time, so that many rows' loads are in flight together. */
#include "tree/cpu/cpu.h"

enum { MAX_BLOCK_ROWS = 256, MIN_BLOCK_ROWS = 16 };

typedef struct traverse_job {
    double *margins;
    const rt_model *model;
    const rt_table *table;
    rt_range trees;
    uint32_t *used; /* the features that the trees split */
    size_t used_count;
    size_t *start_of; /* for each feature, where its values are in a tile; 0 for the unused */
    size_t block_rows, tile_values;
    double *tiles; /* one for each thread */
} traverse_job;

static void add_tree(double *margins, const rt_tree *tree, const double *tile,
                     const size_t *start_of, size_t count)
{
    const rt_node *nodes = tree->nodes;
    uint32_t at[MAX_BLOCK_ROWS] = {0};
    for (size_t level = 0; level < tree->depth; level++) {
        for (size_t i = 0; i < count; i++) {
            const rt_node *node = &nodes[at[i]];
            at[i] = node->left + rt_value_goes_right(node, tile[start_of[node->feature] + i]);
        }
    }
    for (size_t i = 0; i < count; i++)
        margins[i] += nodes[at[i]].leaf;
}

static void traverse_block(void *job_, size_t item, size_t thread)
{
    const traverse_job *job = job_;
    const rt_table *table = job->table;
    const rt_range block = rt_block_of(table->rows, job->block_rows, item);
    double *tile = job->tiles + thread * job->tile_values;
    for (size_t u = 0; u < job->used_count; u++)
        rt_column_read(tile + job->start_of[job->used[u]], &table->features[job->used[u]],
                       block.first, block.count);
    for (size_t t = job->trees.first; t < job->trees.first + job->trees.count; t++)
        add_tree(job->margins + t % job->model->outputs * table->rows + block.first,
                 &job->model->trees[t], tile, job->start_of, block.count);
}

static void list_used_features(traverse_job *job, bool *seen)
{
    for (size_t t = job->trees.first; t < job->trees.first + job->trees.count; t++) {
        const rt_tree *tree = &job->model->trees[t];
        for (size_t n = 0; n < tree->count; n++) {
            const uint32_t feature = tree->nodes[n].feature;
            if (!rt_is_leaf(tree->nodes, n) && !seen[feature]) {
                seen[feature] = true;
                job->used[job->used_count++] = feature;
            }
        }
    }
}

rt_status rt_cpu_add_rounds(double *margins, const rt_context *context, const rt_model *model,
                            const rt_table *table, rt_range rounds)
{
    RT_SCOPED rt_arena scratch = {0};
    traverse_job job = {.margins = margins,
                        .model = model,
                        .table = table,
                        .trees = {rounds.first * model->outputs, rounds.count * model->outputs},
                        .used = RT_NEW(&scratch, uint32_t, table->feature_count),
                        .start_of = RT_NEW(&scratch, size_t, table->feature_count)};
    bool *seen = RT_NEW(&scratch, bool, table->feature_count);
    RT_TRY(rt_arena_status(&scratch));
    list_used_features(&job, seen);

    const size_t fitting = rt_tile_cache_bytes() / 2 / sizeof(double) / rt_max(job.used_count, 1);
    job.block_rows = rt_max(rt_min(fitting, MAX_BLOCK_ROWS), MIN_BLOCK_ROWS);
    job.tile_values = job.used_count * job.block_rows;
    for (size_t u = 0; u < job.used_count; u++)
        job.start_of[job.used[u]] = u * job.block_rows;
    job.tiles = RT_NEW(&scratch, double, rt_threads(context) * job.tile_values);
    RT_TRY(rt_arena_status(&scratch));
    rt_parallel_for(context, rt_ceil_div(table->rows, job.block_rows), traverse_block, &job);
    return RT_OK;
}
