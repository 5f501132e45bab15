#include "support/pipeline.h"

#include "hist/bins/matrix.h"

pipeline pipeline_of_rows(const problem *whole, const uint32_t *rows, size_t count)
{
    pipeline p = {.problem = whole,
                  .gradient = take_values(whole->gradient, rows, count),
                  .hessian = take_values(whole->hessian, rows, count)};
    p.table = store_rows(&whole->table, rows, count);
    return p;
}

rt_status pipeline_start(pipeline *p, const rt_context *context, size_t slots)
{
    const rt_cut_options options = {.size = sizeof options,
                                    .max_bin = p->problem->max_bin,
                                    .every_value = p->problem->every_value};
    const rt_rounding rounding = {.size = sizeof rounding,
                                  .sums = p->problem->sums,
                                  .grid_bits = p->problem->grid_bits,
                                  .bound = p->problem->bound,
                                  .prerounded = p->problem->prerounded};
    RT_SCOPED rt_arena sent = {0};
    const rt_table *table = p->table;
    if (rt_table_rows(table) % 2) /* so a GPU cuts and bins about half of the shards */
        RT_TRY(rt_send_for_binning(&table, &sent, context));
    RT_TRY(rt_cuts_compute(&p->cuts, context, table, &options));
    RT_TRY(rt_matrix_create(&p->matrix, context, table, p->cuts));
    RT_TRY(rt_gradients_create(&p->gradients, context, rt_table_rows(p->table), &rounding));
    RT_TRY(rt_gradients_set(p->gradients, p->gradient, p->hessian));
    return rt_histograms_create(&p->histograms, context, p->matrix, slots);
}

pipeline started_pipeline(const problem *whole, const rt_context *context, size_t slots)
{
    pipeline p = pipeline_of_rows(whole, identity_order(whole->table.rows), whole->table.rows);
    assert_ok(pipeline_start(&p, context, slots));
    return p;
}

void pipeline_free(pipeline *p)
{
    rt_histograms_free(p->histograms);
    rt_gradients_free(p->gradients);
    rt_matrix_free(p->matrix);
    rt_cuts_free(p->cuts);
    rt_table_free(p->table);
}

rt_pair *read_slot(const pipeline *p, size_t slot)
{
    rt_pair *cells = ARRAY(rt_pair, rt_cuts_cells(p->cuts));
    assert_ok(rt_histograms_read(cells, p->histograms, slot));
    return cells;
}
