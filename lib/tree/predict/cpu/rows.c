/* Prediction straight from an array's rows. Each is spread out by feature, and then walks several
 * trees abreast, so that their loads are in flight together. */
#include "table/columns/array.h"
#include "tree/predict/cpu/cpu.h"

enum { ABREAST = 8, ITEM_ROWS = 128 };
enum { CHECK_EVERY = 8 }; /* moves between looks at whether all have arrived */

typedef struct row_job {
    double *margins;
    const rt_model *model;
    const rt_array *array;
    double *values; /* of every feature, for each thread; all 0 between a sparse array's rows */
    size_t ahead;   /* bytes of the next row to prefetch for each tree */
} row_job;

/* Fills in the leaves that a row reaches. Without missing values, a move is half the work. */
RT_INLINE void walk(const rt_node *at[ABREAST], const rt_tree *trees, size_t count,
                    const double *values, bool complete)
{
    const rt_node *nodes[ABREAST];
    size_t depth = 0;
    for (size_t k = 0; k < ABREAST; k++) {
        const rt_tree *tree = &trees[rt_min(k, count - 1)];
        at[k] = nodes[k] = tree->nodes;
        depth = rt_max(depth, tree->depth);
    }
    for (size_t level = 1; level <= depth; level++) {
        for (size_t k = 0; k < ABREAST; k++) {
            const double x = values[at[k]->feature];
            /* Turned so that the comparison's carry flag is added. */
            const bool right = complete ? !(at[k]->threshold >= x) : rt_number_goes_right(at[k], x);
            at[k] = &nodes[k][at[k]->left + right];
        }
        if (level % CHECK_EVERY)
            continue;
        bool arrived = true;
        for (size_t k = 0; k < ABREAST; k++)
            arrived &= &nodes[k][at[k]->left] == at[k];
        if (arrived)
            return;
    }
}

/* Asks for some trees' share of a dense row, so that their walks hide the wait for it. */
RT_INLINE void prefetch_row(const row_job *job, size_t row, rt_range trees)
{
    const rt_array *a = job->array;
    if (row == a->rows)
        return;
    const size_t end =
        rt_min((trees.first + trees.count) * job->ahead, a->columns * rt_cell_bytes(a->type));
    for (size_t byte = trees.first * job->ahead; byte < end; byte += RT_CACHE_LINE)
        __builtin_prefetch((const char *)a->cells + (ptrdiff_t)row * a->row_stride + byte, 0, 2);
}

RT_INLINE void add_trees(const row_job *job, size_t row, const double *values, bool complete)
{
    const rt_model *model = job->model;
    const size_t trees = rt_model_trees(model);
    for (size_t first = 0, output = 0; first < trees; first += ABREAST) {
        const size_t count = rt_min(ABREAST, trees - first);
        prefetch_row(job, row + 1, (rt_range){first, count});
        const rt_node *at[ABREAST];
        if (complete)
            walk(at, model->trees + first, count, values, true);
        else
            walk(at, model->trees + first, count, values, false);
        for (size_t k = 0; k < count; k++) {
            job->margins[output * job->array->rows + row] += at[k]->leaf;
            output = output + 1 < model->outputs ? output + 1 : 0;
        }
    }
}

/* Returns whether no value is missing. */
RT_INLINE bool spread_cells(double *values, const rt_array *a, size_t row)
{
    const rt_column cells = {.type = a->type,
                             .cells = (const char *)a->cells + (ptrdiff_t)row * a->row_stride,
                             .stride = a->column_stride};
    rt_dense_read(values, &cells, 0, a->columns);
    size_t missing = 0;
    for (size_t c = 0; c < a->columns; c++)
        missing += values[c] != values[c];
    return !missing;
}

/* Likewise. */
RT_INLINE bool spread_entries(double *values, const rt_array *a, size_t row)
{
    const rt_column entries = rt_entries_of(a);
    bool complete = true;
    for (int64_t e = a->starts[row]; e < a->starts[row + 1]; e++)
        complete &= !isnan(values[a->indices[e]] = rt_stored_cell(&entries, (size_t)e));
    return complete;
}

RT_INLINE void add_to_block(void *job_, size_t item, size_t thread)
{
    const row_job *job = job_;
    const rt_array *a = job->array;
    double *values = job->values + thread * a->columns;
    const rt_range rows = rt_block_of(a->rows, ITEM_ROWS, item);
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        add_trees(job, row, values,
                  a->starts ? spread_entries(values, a, row) : spread_cells(values, a, row));
        if (a->starts)
            for (int64_t e = a->starts[row]; e < a->starts[row + 1]; e++)
                values[a->indices[e]] = 0;
    }
}
RT_TASK_PER_ISA(add_to_block);

rt_status rt_cpu_add_to_rows(double *margins, const rt_context *context, const rt_model *model,
                             const rt_array *array)
{
    RT_SCOPED rt_arena scratch = {0};
    const size_t items = rt_ceil_div(array->rows, ITEM_ROWS);
    const size_t ahead = rt_has_whole_rows(array)
                             ? rt_ceil_div(array->columns * rt_cell_bytes(array->type),
                                           rt_max(rt_model_trees(model), 1))
                             : 0;
    row_job job = {margins, model, array,
                   RT_NEW(&scratch, double, (items > 1 ? rt_threads(context) : 1) * array->columns),
                   ahead};
    RT_TRY(rt_arena_status(&scratch));
    return rt_parallel_for_unless_cancelled(context, items,
                                            add_to_block_for[context->execution.isa], &job);
}
