#include "hist/sorting/weights.h"

#include "reprosum/math/grid_rule.h"
#include "runtime/collective/collective.h"
#include "runtime/sums.h"
#include "table/columns/storage.h"

rt_status rt_weights_in_steps(const int64_t **rounded, rt_arena *arena, const rt_context *context,
                              const rt_table *table)
{
    *rounded = NULL;
    if (!rt_table_weight(table))
        return RT_OK;
    const size_t rows = table->rows;
    RT_SCOPED rt_arena scratch = {0};
    double *weights = RT_NEW(&scratch, double, rows);
    RT_TRY(rt_arena_status(&scratch));
    int64_t *steps = RT_NEW(arena, int64_t, rows);
    RT_TRY(rt_arena_status(arena));

    rt_column_read(weights, &table->weight, 0, rows);
    for (size_t row = 0; row < rows; row++)
        if (!(weights[row] > 0))
            return RT_FAIL(RT_ERROR_DATA, "%s: cuts need positive weights",
                           rt_name_cell(table, &table->weight, row).text);
    rs_bound bound = {0};
    rs_grid grid;
    rt_bound_add(&bound, context, weights, rows);
    RT_TRY(rt_all_add(context, &bound, sizeof bound));
    if (rs_grid_choose(&grid, &bound, RS_MAX_GRID_BITS) != RS_OK)
        return RT_FAIL(RT_ERROR_DATA, "cuts need finite weights");

    const rs_scale scale = rs_scale_of(grid);
    for (size_t row = 0; row < rows; row++)
        steps[row] = rs_nearest_positive_step(weights[row], scale);
    *rounded = steps;
    return RT_OK;
}
