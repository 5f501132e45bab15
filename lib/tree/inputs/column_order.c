#include "tree/inputs/column_order.h"

#include "hist/sorting/entries.h"
#include "runtime/collective/collective.h"
#include "tree/inputs/colouring.h"
#include "tree/inputs/kernels.h"
#include "tree/objectives/objective_rule.h"

#include <stdlib.h>

static bool varies(rt_spread s)
{
    return ~s.not_least < s.greatest;
}

/* That of enough cells to show whether two differ. */
static rt_spread spread_of(const rt_column *column, size_t rows)
{
    const size_t stored = rt_stored_cells(column, rows);
    rt_spread s = rt_no_spread();
    if (stored < rows)
        s = rt_widen(s, 0);
    for (size_t first = 0; first < stored && !varies(s); first += RT_BLOCK_ROWS) {
        double values[RT_BLOCK_ROWS];
        const rt_range block = {first, rt_min(RT_BLOCK_ROWS, stored - first)};
        rt_entries_read(values, column, block);
        for (size_t i = 0; i < block.count; i++)
            s = rt_widen(s, values[i]);
    }
    return s;
}

/* Those that the cuts will give a segment, by index. */
static rt_status list_used(rt_feature_list *used, rt_arena *arena, const rt_context *context,
                           const rt_table *table)
{
    RT_SCOPED rt_arena scratch = {0};
    rt_spread *spreads = RT_NEW(&scratch, rt_spread, table->feature_count);
    *used = (rt_feature_list){RT_NEW(arena, uint32_t, table->feature_count), 0};
    RT_TRY(rt_arena_status(&scratch));
    RT_TRY(rt_arena_status(arena));
    for (size_t f = 0; f < table->feature_count; f++)
        spreads[f] = table->on_gpu ? rt_no_spread() : spread_of(&table->features[f], table->rows);
    if (table->on_gpu)
        RT_TRY(rt_cuda_widen_spreads(spreads, context, table->features, table->feature_count,
                                     table->rows));
    RT_TRY(rt_all_reduce(context, spreads, 2 * table->feature_count, RT_MAX_INT64));
    for (uint32_t f = 0; f < table->feature_count; f++) {
        const size_t levels = table->features[f].level_count;
        const bool all_missing = (uint64_t)spreads[f].greatest == RS_NAN_BITS;
        if (varies(spreads[f]) || levels + all_missing >= 2)
            used->at[used->count++] = f;
    }
    return RT_OK;
}

/* The features in `order` that have no rank take the next ones. */
static rt_status extend_ranks(rt_model *model, const uint32_t *old, rt_feature_list order)
{
    const size_t features = model->schema.feature_count;
    uint32_t *ranks = RT_NEW(&model->arena, uint32_t, features), next = 0;
    RT_TRY(rt_arena_status(&model->arena));
    for (size_t f = 0; f < features; f++) {
        ranks[f] = old ? old[f] : RT_UNRANKED;
        next += ranks[f] != RT_UNRANKED;
    }
    for (size_t i = 0; i < order.count; i++)
        if (ranks[order.at[i]] == RT_UNRANKED)
            ranks[order.at[i]] = next++;
    model->ranks = ranks;
    return RT_OK;
}

static rt_status sort_by_rank(rt_feature_list *list, const rt_model *model)
{
    RT_SCOPED rt_arena scratch = {0};
    uint32_t *after = RT_NEW(&scratch, uint32_t, model->schema.feature_count); /* 1 + a feature */
    RT_TRY(rt_arena_status(&scratch));
    for (size_t i = 0; i < list->count; i++)
        after[model->ranks[list->at[i]]] = list->at[i] + 1;
    for (size_t rank = 0, i = 0; i < list->count; rank++)
        if (after[rank])
            list->at[i++] = after[rank] - 1;
    return RT_OK;
}

rt_status rt_order_features(rt_feature_list *used, rt_arena *arena, rt_model *model,
                            const rt_context *context, const rt_table *table,
                            const rt_constraints *constraints, const uint32_t *places)
{
    RT_TRY(list_used(used, arena, context, table));
    if (model->settings.column_order == RT_ORDER_AS_GIVEN)
        return RT_OK;
    const uint32_t *old = model->rounds ? model->ranks : NULL;
    bool complete = old;
    for (size_t i = 0; complete && i < used->count; i++)
        complete = old[used->at[i]] != RT_UNRANKED;
    if (!complete) {
        RT_TRY(rt_sort_by_content(used, model, context, table, constraints, places));
        RT_TRY(extend_ranks(model, old, *used));
    }
    return sort_by_rank(used, model);
}
