/* Prediction. A tile goes down each tree's top at once (tree_tops.h), and down the rest a depth at
 * a time, so that many rows' loads are in flight together. A tree whose top is cut short by splits
 * on levels divides the tile instead (divide.h). A few rows just walk. */
#include "tree/predict/cpu/cpu.h"
#include "tree/predict/cpu/divide.h"
#include "tree/predict/cpu/tree_tops.h"

typedef struct traverse_job {
    const rt_tree *trees; /* of whole rounds */
    size_t tree_count, outputs, rows;
    double *margins;        /* to add to, */
    uint32_t *leaves;       /* or else to fill */
    size_t *rows_to_divide; /* for each tree */
    rt_tree_tops tops;
    rt_descend_top *descend_top;
} traverse_job;

/* Those that a tree adds to. */
RT_INLINE double *margins_of(const traverse_job *job, size_t t, rt_range rows)
{
    return job->margins + t % job->outputs * job->rows + rows.first;
}

/* Some rows have reached the leaves `at` of a tree. */
RT_INLINE void arrive(const traverse_job *job, size_t t, rt_range rows, const uint32_t *at)
{
    if (!job->margins) {
        for (size_t i = 0; i < rows.count; i++)
            job->leaves[(rows.first + i) * job->tree_count + t] = at[i];
        return;
    }
    double *margins = margins_of(job, t, rows);
    for (size_t i = 0; i < rows.count; i++)
        margins[i] += job->trees[t].nodes[at[i]].leaf;
}

static void walk_row(const traverse_job *job, const rt_table *table, size_t row)
{
    for (size_t t = 0; t < job->tree_count; t++) {
        const rt_node *nodes = job->trees[t].nodes;
        uint32_t at = 0;
        while (!rt_is_leaf(nodes, at)) {
            double value;
            rt_column_read(&value, &table->features[nodes[at].feature], row, 1);
            at = nodes[at].left + rt_value_goes_right(&nodes[at], value);
        }
        arrive(job, t, (rt_range){row, 1}, &at);
    }
}

static void walk_tile(const traverse_job *job, size_t t, const rt_tile *tile, uint32_t *at,
                      size_t levels)
{
    const rt_node *nodes = job->trees[t].nodes;
    for (size_t level = 0; level < levels; level++)
        for (size_t i = 0; i < tile->rows.count; i++)
            at[i] = nodes[at[i]].left + rt_tile_goes_right(tile, i, &nodes[at[i]]);
    arrive(job, t, tile->rows, at);
}

RT_INLINE void descend(const traverse_job *job, size_t t, const rt_tile *tile, const int8_t *lines)
{
    const rt_tree_top *top = &job->tops.of_tree[t];
    const rt_range rows = tile->rows;
    _Alignas(RT_CACHE_LINE) uint8_t places[RT_MAX_TILE_ROWS];
    job->descend_top(places, top, lines);
    if (job->margins && !top->depth_left) {
        double *restrict margins = margins_of(job, t, rows);
        const double *restrict leaves = top->leaves;
        int32_t wide[RT_MAX_TILE_ROWS]; /* bytes would not vectorise as indices */
        for (size_t i = 0; i < RT_MAX_TILE_ROWS; i++)
            wide[i] = places[i];
        for (size_t i = 0; i < rows.count; i++)
            margins[i] += leaves[wide[i]];
        return;
    }
    uint32_t at[RT_MAX_TILE_ROWS];
    for (size_t i = 0; i < rows.count; i++)
        at[i] = top->nodes[places[i]];
    walk_tile(job, t, tile, at, top->depth_left);
}

static void divide_tile(const traverse_job *job, size_t t, const rt_tile *tile)
{
    uint32_t at[RT_MAX_TILE_ROWS];
    rt_divide_tile(at, job->trees[t].nodes, tile);
    arrive(job, t, tile->rows, at);
}

RT_INLINE void traverse_tile(void *tile_, size_t item, size_t thread)
{
    (void)item;
    const rt_tile *tile = tile_;
    const traverse_job *job = tile->job;
    const int8_t *lines = job->tops.of_tree ? rt_rank_tile(&job->tops, tile, thread) : NULL;
    for (size_t t = 0; t < job->tree_count; t++) {
        rt_tile_prefetch(tile, job->tree_count, t);
        if (tile->rows.count >= job->rows_to_divide[t])
            divide_tile(job, t, tile);
        else if (lines)
            descend(job, t, tile, lines);
        else
            walk_tile(job, t, tile, (uint32_t[RT_MAX_TILE_ROWS]){0}, job->trees[t].depth);
    }
}
RT_TASK_PER_ISA(traverse_tile);

static rt_status traverse(traverse_job job, const rt_context *context, const rt_model *model,
                          const rt_table *table)
{
    if (table->rows <= RT_FEW_ROWS) {
        for (size_t row = 0; row < table->rows; row++)
            walk_row(&job, table, row);
        return RT_OK;
    }
    RT_SCOPED rt_arena scratch = {0};
    job.descend_top = rt_predict_kernels_for(context).descend_top;
    const rt_range trees = {job.tree_count ? (size_t)(job.trees - model->trees) : 0,
                            job.tree_count};
    RT_TRY(rt_tree_tops_prepare(&job.tops, &scratch, context, model, trees, table->rows));
    job.rows_to_divide = RT_NEW(&scratch, size_t, job.tree_count);
    RT_TRY(rt_arena_status(&scratch));
    const rt_tree_top *tops = job.tops.of_tree;
    for (size_t t = 0; t < job.tree_count; t++) {
        const bool has_top = tops && tops[t].depth_left <= job.trees[t].depth / 2;
        const bool may_divide = !has_top && table->rows >= RT_LEAST_DIVIDED_ROWS;
        job.rows_to_divide[t] = may_divide ? rt_rows_to_divide(&job.trees[t]) : SIZE_MAX;
    }
    return rt_for_each_tile(context, table, job.trees, job.tree_count,
                            tops ? RT_READ_ONCE : RT_READ_OFTEN,
                            traverse_tile_for[context->execution.isa], &job);
}

/* Tiles are read from the table itself. */
rt_status rt_cpu_keep_features(rt_dataset *data, const rt_context *context, const rt_model *model)
{
    (void)data, (void)context, (void)model;
    return RT_OK;
}

rt_status rt_cpu_add_rounds(rt_dataset *data, const rt_context *context, const rt_model *model,
                            rt_range rounds)
{
    traverse_job job = {.trees = model->trees + rounds.first * model->outputs,
                        .tree_count = rounds.count * model->outputs,
                        .outputs = model->outputs,
                        .rows = data->table.rows,
                        .margins = data->margins.host};
    return traverse(job, context, model, &data->table);
}

rt_status rt_cpu_find_leaves(uint32_t *leaves, const rt_context *context, const rt_model *model,
                             const rt_table *table)
{
    traverse_job job = {.trees = model->trees,
                        .tree_count = rt_model_trees(model),
                        .outputs = model->outputs,
                        .leaves = leaves};
    return traverse(job, context, model, table);
}
