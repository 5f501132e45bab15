#include "tree/data/dataset.h"

#include "runtime/collective/collective.h"
#include "runtime/threads/parallel.h"
#include "table/binding/binding.h"
#include "table/gpu/features.h"
#include "table/text/number.h"
#include "tree/objectives/ranking_rule.h"

void rt_read_weights(double *weights, const rt_table *table, size_t first, size_t count)
{
    if (rt_table_weight(table))
        rt_column_read(weights, &table->weight, first, count);
    else
        for (size_t i = 0; i < count; i++)
            weights[i] = 1;
}

static rt_status check_row(const rt_table *table, size_t row, double weight)
{
    if (isnan(weight))
        return RT_FAIL(RT_ERROR_DATA, "%s: the weight is missing; fill it in, or remove the row",
                       rt_name_cell(table, &table->weight, row).text);
    if (weight < 0 || isinf(weight))
        return RT_FAIL(RT_ERROR_DATA, "%s: the weight %s is %s; correct it, or remove the row",
                       rt_name_cell(table, &table->weight, row).text, rt_spell_number(weight).text,
                       weight < 0 ? "negative" : "not finite");
    for (size_t k = 0; weight > 0 && k < rt_table_labels(table); k++) {
        const double label = rt_cell_at(rt_label_for(table, k), row);
        if (!isfinite(label))
            return RT_FAIL(RT_ERROR_DATA, "%s: the label is %s, or remove the row",
                           rt_name_cell(table, rt_label_for(table, k), row).text,
                           isnan(label) ? "missing; fill it in" : "not finite; correct it");
    }
    return RT_OK;
}

typedef struct screening {
    const rt_table *table;
    bool all_count;
} screening;

static void screen_block(void *screening_, rt_range block, size_t thread)
{
    (void)thread;
    screening *s = screening_;
    double labels[RT_BLOCK_ROWS], weights[RT_BLOCK_ROWS];
    rt_read_weights(weights, s->table, block.first, block.count);
    for (size_t k = 0; k < rt_table_labels(s->table); k++) {
        rt_column_read(labels, rt_label_for(s->table, k), block.first, block.count);
        for (size_t i = 0; i < block.count; i++)
            if (!(weights[i] > 0 && isfinite(weights[i]) && isfinite(labels[i])))
                __atomic_store_n(&s->all_count, false, __ATOMIC_RELAXED);
    }
}

static rt_status take_rows(rt_dataset *data, const rt_context *context, const uint32_t *rows,
                           size_t count)
{
    const rt_table *table = data->source;
    rt_table_free(data->copy);
    data->copy = NULL;
    RT_TRY(rt_fetch_features(&table, &data->arena, context));
    RT_TRY(rt_table_take(&data->copy, context, table, rows, count));
    data->source_rows = rows;
    data->table = *data->copy;
    return RT_OK;
}

/* Or fails at the first row that is wrong. */
static rt_status drop_weightless_rows(rt_dataset *data, const rt_context *context)
{
    const rt_table *table = data->source;
    uint32_t *rows = RT_NEW(&data->arena, uint32_t, table->rows);
    RT_TRY(rt_arena_status(&data->arena));
    size_t count = 0;
    for (size_t row = 0; row < table->rows; row++) {
        double weight = 0;
        rt_read_weights(&weight, table, row, 1);
        RT_TRY(check_row(table, row, weight));
        rows[count] = (uint32_t)row;
        count += weight > 0;
    }
    return take_rows(data, context, rows, count);
}

rt_status rt_dataset_keep(rt_dataset *data, const rt_context *context, const uint32_t *folds,
                          uint32_t fold, bool inside)
{
    uint32_t *rows = RT_NEW(&data->arena, uint32_t, data->table.rows);
    RT_TRY(rt_arena_status(&data->arena));
    size_t count = 0;
    for (size_t row = 0; row < data->table.rows; row++)
        if ((folds[row] == fold) == inside)
            rows[count++] = (uint32_t)rt_source_row(data, row);
    return take_rows(data, context, rows, count);
}

/* Numbers may stand for times, and the reverse, but only as seconds. Years, days and milliseconds
 * show by being many times smaller or larger than the times on the other side. */
static rt_status check_seconds(const rt_model *model, const rt_table *table, size_t feature)
{
    const double many = 30;
    const rt_column *column = &table->features[feature];
    double cut = 0, cell = 0;
    for (const rt_tree *tree = model->trees; tree < model->trees + rt_model_trees(model); tree++)
        for (size_t n = 0; n < tree->count; n++)
            if (!rt_is_leaf(tree->nodes, n) && tree->nodes[n].feature == feature &&
                isfinite(tree->nodes[n].threshold))
                cut = fmax(cut, fabs(tree->nodes[n].threshold));
    for (size_t i = 0; i < rt_stored_cells(column, table->rows); i++)
        cell = fmax(cell, fabs(rt_stored_cell(column, i)));
    if (!cut || !cell || (cell < many * cut && cut < many * cell))
        return RT_OK;
    return RT_FAIL(
        RT_ERROR_DATA,
        "%s: %s holds %s, where the model was trained on %s, and the numbers do not look "
        "like seconds; convert the column",
        rt_name_table(table).text, rt_name_column(table, column).text,
        column->holds == RT_TIME ? "times" : "numbers",
        column->holds == RT_TIME ? "numbers" : "times");
}

static rt_status check_times(const rt_model *model, const rt_table *table)
{
    for (size_t f = 0; f < model->schema.feature_count; f++) {
        const rt_field *field = &model->schema.features[f];
        if (!field->levels && (field->type == RT_TIME) != (table->features[f].holds == RT_TIME))
            RT_TRY(check_seconds(model, table, f));
    }
    return RT_OK;
}

/* Labels go by position, and may have other names than the model's, but not each other's. */
static rt_status check_label_order(const rt_schema *schema, const rt_table *table)
{
    for (size_t k = 0; k < rt_table_labels(table); k++) {
        const char *name = rt_label_for(table, k)->name;
        const char *own = rt_schema_side_name(schema, rt_side_of_label(k));
        for (size_t j = 0; name && own && strcmp(name, own) != 0 && j <= schema->later_label_count;
             j++) {
            const char *other = rt_schema_side_name(schema, rt_side_of_label(j));
            if (other && !strcmp(name, other))
                return RT_FAIL(RT_ERROR_DATA,
                               "%s has the label %s where the model has %s; give the labels in the "
                               "model's order",
                               rt_name_table(table).text, rt_quote(name).text, rt_quote(own).text);
        }
    }
    return RT_OK;
}

rt_status rt_dataset_open(rt_dataset *data, const rt_context *context, const rt_model *model,
                          const rt_table *table, bool to_learn_from)
{
    if (!rt_table_label(table))
        return RT_FAIL(RT_ERROR_DATA, "%s has no label", rt_name_table(table).text);
    const rt_schema *schema = model->schema.feature_count ? &model->schema : NULL;
    data->given = table;
    RT_TRY(rt_ensure_bound(&table, &data->arena, context,
                           (rt_read_options){.schema = schema,
                                             .resuming = schema && to_learn_from,
                                             .text_is_categories = model->settings.text_columns}));
    RT_TRY(rt_agree_on_columns(context, table));
    RT_TRY(check_times(model, table));
    RT_TRY(check_label_order(&model->schema, table));
    data->source = table;
    data->table = *table;

    screening screened = {table, true};
    rt_parallel_for_blocks(context, table->rows, RT_BLOCK_ROWS, screen_block, &screened);
    if (!screened.all_count)
        RT_TRY(drop_weightless_rows(data, context));
    size_t count = data->table.rows;
    RT_TRY(rt_all_reduce_size(context, &count, RT_SUM_INT64));
    if (count == 0)
        return RT_FAIL(RT_ERROR_DATA, "%s has no rows%s", rt_name_table(table).text,
                       rt_table_weight(table) ? " with a weight above zero" : "");
    return RT_OK;
}

void rt_dataset_close(rt_dataset *data)
{
    rt_table_free(data->copy);
    rt_arena_release(&data->arena);
}

rt_phrase rt_name_label(const rt_dataset *data, size_t row)
{
    return rt_name_cell(data->source, &data->source->label, rt_source_row(data, row));
}

static rt_status unknown_class(const rt_dataset *data, size_t row)
{
    const rt_column *label = &data->source->label;
    double cell;
    rt_column_read(&cell, label, rt_source_row(data, row), 1);
    return RT_FAIL(RT_ERROR_DATA,
                   "%s: the label %s is none of the model's classes; correct it, or remove the row",
                   rt_name_label(data, row).text,
                   label->levels ? rt_quote(label->levels[(size_t)cell]).text
                                 : rt_spell_number(cell).text);
}

/* What is needed, if the label is not that. */
static const char *label_lacks(rt_labels needed, double y)
{
    if (needed == RT_RELEVANCE_LABELS)
        return y >= 0 && y <= RT_MOST_RELEVANCE && y == floor(y) ? NULL
                                                                 : "whole numbers from 0 to 31";
    if (needed == RT_POSITIVE_LABELS)
        return y > 0 ? NULL : "numbers above 0 (tweedie takes 0 too)";
    return y >= 0 ? NULL : "numbers of at least 0";
}

rt_status rt_check_labels(const rt_dataset *data, rt_labels needed, const char *by)
{
    for (size_t k = 0; needed != RT_ANY_LABELS && k < rt_table_labels(&data->table); k++) {
        for (size_t row = 0; row < data->table.rows; row++) {
            const double y = rt_cell_at(rt_label_for(&data->table, k), row);
            if (label_lacks(needed, y))
                return RT_FAIL(
                    RT_ERROR_DATA,
                    "%s: the label is %s, and %s needs %s; correct it, or choose another "
                    "objective or metric",
                    rt_name_cell(data->source, rt_label_for(data->source, k),
                                 rt_source_row(data, row))
                        .text,
                    rt_spell_number(y).text, by, label_lacks(needed, y));
        }
    }
    return RT_OK;
}

rt_status rt_unpack_labels(double **values, rt_arena *arena, const rt_table *table)
{
    *values = rt_arena_array(arena, table->rows, rt_table_labels(table) * sizeof **values);
    RT_TRY(rt_arena_status(arena));
    for (size_t k = 0; k < rt_table_labels(table); k++)
        rt_column_read(*values + k * table->rows, rt_label_for(table, k), 0, table->rows);
    return RT_OK;
}

void rt_margins_by_row(double *margins, const rt_dataset *data, size_t outputs)
{
    const size_t rows = data->table.rows;
    for (size_t k = 0; k < outputs; k++)
        for (size_t row = 0; row < rows; row++)
            margins[row * outputs + k] = data->margins.host[k * rows + row];
}

rt_status rt_dataset_encode(rt_dataset *data, const rt_context *context, const rt_schema *schema)
{
    const rt_table plain = data->table;
    RT_TRY(rt_schema_encode(&data->table, &data->arena, context, schema, &plain));
    for (size_t first = 0; schema->label.levels && first < plain.rows; first += RT_BLOCK_ROWS) {
        const size_t length = rt_min(RT_BLOCK_ROWS, plain.rows - first);
        double codes[RT_BLOCK_ROWS];
        rt_column_read(codes, &data->table.label, first, length);
        for (size_t i = 0; i < length; i++)
            if (isnan(codes[i]))
                return unknown_class(data, first + i);
    }
    return RT_OK;
}

rt_status rt_dataset_open_features(rt_dataset *data, const rt_context *context,
                                   const rt_model *model, const rt_table *table)
{
    const rt_context alone = rt_alone(context); /* as each rank may predict by itself */
    data->given = table;
    RT_TRY(rt_ensure_bound(&table, &data->arena, &alone,
                           (rt_read_options){.schema = &model->schema, .features_only = true}));
    RT_TRY(check_times(model, table));
    data->source = table;
    rt_table features = *table;
    features.label = features.weight = features.group = (rt_column){0};
    features.later_label_count = 0;
    return rt_schema_encode(&data->table, &data->arena, context, &model->schema, &features);
}
