#include "support/sets.h"
#include "ranks/ranks.h"

rt_status open_table_list(table_list *list, const request *r)
{
    list->tables = RT_NEW(&list->arena, rt_table *, 1 + r->valid_count);
    RT_TRY(rt_arena_status(&list->arena));
    list->count = 1 + r->valid_count;
    return RT_OK;
}

void close_table_list(table_list *list)
{
    for (size_t set = 0; set < list->count; set++)
        rt_table_free(list->tables[set]);
    rt_arena_release(&list->arena);
}

rt_status read_validation_sets(table_list *list, const request *r, const rt_context *context,
                               const rt_model *model)
{
    const rt_read_options matching = rt_options_for_validation(r->reading, model);
    for (size_t i = 0; i < r->valid_count; i++)
        RT_TRY(read_table(&list->tables[1 + i], r, context, &r->valid[i], 1, matching));
    return RT_OK;
}

rt_status start_trainer(rt_trainer **trainer, const rt_context *context, rt_model *model,
                        const table_list *list)
{
    RT_TRY(rt_trainer_create(trainer, context, model, list->tables[0]));
    for (size_t set = 1; set < list->count; set++)
        RT_TRY(rt_trainer_watch(*trainer, list->tables[set]));
    return RT_OK;
}

rt_status create_silent_context(rt_context **context, const request *r)
{
    rt_execution execution = r->execution;
    execution.on_message = NULL;
    return rt_context_create(context, &execution);
}

rt_status describe_fit(rt_fit *fit, request *r, size_t first_operand, const table_list *list)
{
    rt_data *sets = RT_NEW(&r->arena, rt_data, 1 + r->valid_count);
    const char *mpi = rt_arena_string(&r->arena, mpi_library().text);
    RT_TRY(rt_arena_status(&r->arena));
    sets[0] =
        (rt_data){NULL, r->operands + first_operand, r->operand_count - first_operand, &r->reading};
    for (size_t i = 0; i < r->valid_count; i++)
        sets[1 + i] = (rt_data){.paths = &r->valid[i], .path_count = 1};
    for (size_t set = 0; list && set < list->count; set++)
        sets[set].table = list->tables[set];
    *fit = (rt_fit){sizeof *fit, sets, 1 + r->valid_count, r->mpi, mpi};
    return RT_OK;
}
