/* Prediction straight from an array's rows. Each is spread out by feature, and then walks several
 * trees abreast, so that their loads are in flight together. */
#include "table/columns/array.h"
#include "tree/predict/cpu/cpu.h"

enum { ABREAST = 8, ITEM_ROWS = 128 };

typedef struct row_job {
    double *margins;
    const rt_model *model;
    const rt_array *array;
    double *values; /* of every feature, for each thread; all 0 between a sparse array's rows */
} row_job;

static void add_trees(double *margins, size_t stride, const rt_model *model, const double *values)
{
    const size_t trees = rt_model_trees(model);
    for (size_t first = 0, output = 0; first < trees; first += ABREAST) {
        const rt_node *nodes[ABREAST], *at[ABREAST];
        for (size_t k = 0; k < ABREAST; k++)
            at[k] = nodes[k] = model->trees[rt_min(first + k, trees - 1)].nodes;
        for (bool moved = true; moved;) {
            moved = false;
            for (size_t k = 0; k < ABREAST; k++) {
                const rt_node *next =
                    &nodes[k][at[k]->left + rt_number_goes_right(at[k], values[at[k]->feature])];
                moved |= next != at[k];
                at[k] = next;
            }
        }
        for (size_t k = 0; k < rt_min(ABREAST, trees - first); k++) {
            margins[output * stride] += at[k]->leaf;
            output = output + 1 < model->outputs ? output + 1 : 0;
        }
    }
}

static void add_to_row(const row_job *job, double *values, size_t row)
{
    const rt_array *a = job->array;
    if (!a->starts) {
        const rt_column cells = {.type = a->type,
                                 .cells = (const char *)a->cells + (ptrdiff_t)row * a->row_stride,
                                 .stride = a->column_stride};
        rt_column_read(values, &cells, 0, a->columns);
        add_trees(job->margins + row, a->rows, job->model, values);
        return;
    }
    const rt_column entries = rt_entries_of(a);
    for (int64_t e = a->starts[row]; e < a->starts[row + 1]; e++)
        values[a->indices[e]] = rt_stored_cell(&entries, (size_t)e);
    add_trees(job->margins + row, a->rows, job->model, values);
    for (int64_t e = a->starts[row]; e < a->starts[row + 1]; e++)
        values[a->indices[e]] = 0;
}

static void add_to_block(void *job_, size_t item, size_t thread)
{
    const row_job *job = job_;
    const rt_range rows = rt_block_of(job->array->rows, ITEM_ROWS, item);
    for (size_t row = rows.first; row < rows.first + rows.count; row++)
        add_to_row(job, job->values + thread * job->array->columns, row);
}

rt_status rt_cpu_add_to_rows(double *margins, const rt_context *context, const rt_model *model,
                             const rt_array *array)
{
    RT_SCOPED rt_arena scratch = {0};
    const size_t items = rt_ceil_div(array->rows, ITEM_ROWS);
    row_job job = {
        margins, model, array,
        RT_NEW(&scratch, double, (items > 1 ? rt_threads(context) : 1) * array->columns)};
    RT_TRY(rt_arena_status(&scratch));
    return rt_parallel_for_unless_cancelled(context, items, add_to_block, &job);
}
