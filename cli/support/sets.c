#include "support/sets.h"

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
    const rt_read_options matching = {.size = sizeof matching,
                                      .header = r->reading.header,
                                      .delimiter = r->reading.delimiter,
                                      .encoding = r->reading.encoding,
                                      .decimal = r->reading.decimal,
                                      .date_order = r->reading.date_order,
                                      .as_is = r->reading.as_is,
                                      .schema = rt_model_schema(model)};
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

rt_status train_up_to(size_t rounds, rt_model *model, const rt_context *context,
                      const table_list *sets)
{
    OWNED(rt_trainer) trainer = NULL;
    RT_TRY(start_trainer(&trainer, context, model, sets));
    while (rt_model_rounds(model) < rounds && !rt_model_finished(model))
        RT_TRY(rt_trainer_step(trainer));
    return RT_OK;
}

rt_status create_silent_context(rt_context **context, const request *r)
{
    rt_execution execution = r->execution;
    execution.on_message = NULL;
    return rt_context_create(context, &execution);
}
