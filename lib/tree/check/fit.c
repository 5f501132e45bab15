#include "tree/check/fit.h"

#include "tree/settings/settings.h"

rt_read_options rt_options_for_training(rt_read_options given, const rt_settings *settings)
{
    given.text_is_categories = settings && settings->text_columns == RT_TEXT_AS_CATEGORIES;
    return given;
}

rt_read_options rt_options_for_validation(rt_read_options given, const rt_model *model)
{
    return (rt_read_options){.size = sizeof given,
                             .header = given.header,
                             .delimiter = given.delimiter,
                             .encoding = given.encoding,
                             .decimal = given.decimal,
                             .date_order = given.date_order,
                             .as_is = given.as_is,
                             .schema = rt_model_schema(model)};
}

void rt_release_table(void *table)
{
    rt_table_free(table);
}

void rt_release_model(void *model)
{
    rt_model_free(model);
}

void rt_release_settings(void *settings)
{
    rt_settings_free(settings);
}

static rt_status open_set(rt_open_fit *open, const rt_context *context, const rt_fit *fit,
                          rt_read_options options)
{
    const rt_data *data = &fit->sets[open->count];
    rt_table *table = NULL;
    if (data->table && rt_table_label(data->table))
        options.label = options.weight = options.group = options.base_margin = options.ignore =
            options.categorical = NULL;
    if (data->table)
        RT_TRY(rt_table_bind(&table, context, data->table, &options));
    else
        RT_TRY((fit->by_rank ? rt_table_read_by_rank : rt_table_read)(&table, context, data->paths,
                                                                      data->path_count, &options));
    open->tables[open->count++] = table;
    return rt_arena_adopt(&open->arena, table, rt_release_table);
}

rt_status rt_fit_open(rt_open_fit *open, const rt_context *context, const rt_context *of_model,
                      const rt_fit *fit, const rt_settings *settings)
{
    if (!fit->set_count)
        return RT_FAIL(RT_ERROR_ARGUMENT, "the fit has no set of rows");
    open->tables = RT_NEW(&open->arena, const rt_table *, fit->set_count);
    RT_TRY(rt_arena_status(&open->arena));
    rt_read_options first, own;
    RT_TRY(rt_copy_sized(&first, sizeof first, fit->sets->reading, "rt_read_options"));
    RT_TRY(open_set(open, context, fit, rt_options_for_training(first, settings)));
    RT_TRY(rt_model_create(&open->model, of_model, open->tables[0], settings));
    RT_TRY(rt_arena_adopt(&open->arena, open->model, rt_release_model));
    while (open->count < fit->set_count) {
        const rt_read_options *given = fit->sets[open->count].reading;
        RT_TRY(rt_copy_sized(&own, sizeof own, given, "rt_read_options"));
        own.schema = rt_model_schema(open->model);
        RT_TRY(open_set(open, context, fit,
                        given ? own : rt_options_for_validation(first, open->model)));
    }
    return RT_OK;
}

rt_status rt_train_up_to(size_t rounds, rt_model *model, const rt_context *context,
                         const rt_open_fit *fit, const rt_context *owner)
{
    rt_trainer *trainer = NULL;
    rt_status status = rt_trainer_create(&trainer, context, model, fit->tables[0]);
    for (size_t set = 1; status == RT_OK && set < fit->count; set++)
        status = rt_trainer_watch(trainer, fit->tables[set]);
    while (status == RT_OK && rt_model_rounds(model) < rounds && !rt_model_finished(model))
        status = rt_is_cancelled(owner) ? rt_cancellation() : rt_trainer_step(trainer);
    rt_trainer_free(trainer);
    return status;
}
