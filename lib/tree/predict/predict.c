/* The API's predictions and metrics of a table. */
#include "runtime/collective/collective.h"
#include "runtime/host_state.h"
#include "table/columns/array.h"
#include "tree/metrics/measure.h"
#include "tree/objectives/objective_rule.h"
#include "tree/predict/kernels.h"
#include "tree/predict/margins.h"

static rt_status check_kind(rt_prediction kind)
{
    if ((unsigned)kind > RT_PREDICT_MARGIN)
        return RT_FAIL(RT_ERROR_ARGUMENT, "unknown kind of prediction %d", (int)kind);
    return RT_OK;
}

static rt_link link_for(const rt_model *model, rt_prediction kind)
{
    return kind == RT_PREDICT_MARGIN ? RT_LINK_IDENTITY : rt_link_of_predictions(model);
}

rt_status rt_predict(double *predictions, const rt_context *context, const rt_model *model,
                     const rt_table *table, rt_prediction kind)
{
    RT_STANDARD_STATE();
    RT_TRY(check_kind(kind));
    RT_SCOPED_DATASET rt_dataset data = {0};
    RT_TRY(rt_dataset_open_features(&data, context, model, table));
    RT_TRY(rt_dataset_predict(&data, context, model, model->used_rounds));
    RT_TRY(RT_FETCH(context, data.margins));
    return rt_responses_by_row(predictions, context, &data, model->outputs, link_for(model, kind));
}

/* Whether binding the array to the model would neither change a cell nor have anything to say. */
static bool needs_no_binding(const rt_array *array, const rt_schema *schema)
{
    bool plain = !array->names && array->holds != RT_TIME &&
                 array->columns == schema->feature_count && !schema->layout.missing &&
                 !schema->base_margin_count;
    for (size_t f = 0; f < schema->feature_count; f++)
        plain &= !schema->features[f].levels & (schema->features[f].type != RT_TIME);
    return plain;
}

/* Tiles of a table go much faster than single rows, unless there are more features to read than
 * moves to make. A dense row is read whole, which is a waste if the trees have too few nodes to
 * split most of its columns. */
static bool is_quicker_by_row(const rt_array *array, const rt_model *model)
{
    if (array->starts && array->by_column)
        return false;
    if (array->rows <= RT_FEW_ROWS)
        return true;
    size_t moves = 0, nodes = 0;
    for (size_t t = 0; t < rt_model_trees(model); t++) {
        moves += model->trees[t].depth;
        nodes += model->trees[t].count;
    }
    return array->columns >= 2 * moves &&
           (array->starts || (rt_has_whole_rows(array) && array->columns <= nodes));
}

static rt_status predict_rows(double *predictions, const rt_context *context, const rt_model *model,
                              const rt_array *array, rt_prediction kind)
{
    RT_SCOPED_DATASET rt_dataset data = {.table.rows = array->rows};
    double *margins = data.margins.host = RT_NEW(&data.arena, double, array->rows * model->outputs);
    RT_TRY(rt_arena_status(&data.arena));
    for (size_t k = 0; k < model->outputs; k++)
        for (size_t row = 0; row < array->rows; row++)
            margins[k * array->rows + row] = model->base_margins[k];
    RT_TRY(rt_predict_kernels_for(context).add_to_rows(margins, context, model, array));
    return rt_responses_by_row(predictions, context, &data, model->outputs, link_for(model, kind));
}

rt_status rt_predict_array(double *predictions, const rt_context *context, const rt_model *model,
                           const rt_array *array, rt_prediction kind)
{
    RT_STANDARD_STATE();
    rt_array a;
    RT_TRY(check_kind(kind));
    RT_TRY(rt_take_array(&a, array));
    if (rt_predict_kernels_for(context).add_to_rows && is_quicker_by_row(&a, model) &&
        needs_no_binding(&a, &model->schema))
        return predict_rows(predictions, context, model, &a, kind);
    rt_table *table = NULL;
    RT_TRY(rt_table_from_array(&table, &a));
    const rt_status status = rt_predict(predictions, context, model, table, kind);
    rt_table_free(table);
    return status;
}

bool rt_can_predict_on_gpu(const rt_model *model, const rt_array *array)
{
    rt_array a;
    return rt_take_array(&a, array) == RT_OK && rt_suits_kernels(&a) &&
           needs_no_binding(&a, &model->schema);
}

rt_status rt_predict_on_gpu(double *predictions, const rt_context *context, const rt_model *model,
                            const rt_array *array, rt_prediction kind)
{
    RT_STANDARD_STATE();
    rt_array a;
    RT_TRY(check_kind(kind));
    RT_TRY(rt_take_array(&a, array));
    if (!rt_on_gpu(context) || !rt_can_predict_on_gpu(model, &a))
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "rt_predict_on_gpu needs the cuda device, and an array that "
                       "rt_can_predict_on_gpu accepts; give any other to rt_predict_array");
    if (!a.rows)
        return RT_OK;
    RT_TRY(rt_check_on_device(context, predictions, "the predictions"));
    RT_TRY(rt_check_on_device(context, a.cells, "the array's cells"));
    return rt_predict_kernels_for(context).predict_in_place(predictions, context, model, &a,
                                                            link_for(model, kind));
}

static rt_status evaluate(double *values, const rt_context *context, const rt_model *model,
                          const rt_table *table, const char *const *metrics, size_t count)
{
    RT_SCOPED_DATASET rt_dataset data = {0};
    RT_TRY(rt_dataset_load(&data, context, model, table, model->used_rounds));
    for (size_t m = 0; m < count; m++) {
        rt_metric metric = 0;
        RT_TRY(rt_metric_by_name(&metric, metrics[m]));
        RT_TRY(rt_measure(&values[m], context, model, &data, metric));
    }
    return RT_OK;
}

rt_status rt_evaluate(double *values, const rt_context *context, const rt_model *model,
                      const rt_table *table, const char *const *metrics, size_t count)
{
    RT_STANDARD_STATE();
    return rt_abort_on_failure(context, evaluate(values, context, model, table, metrics, count));
}
