#include "tree/loss/class_weights.h"

#include "runtime/collective/collective.h"
#include "table/text/number.h"
#include "tree/settings/words.h"

#include <strings.h>

typedef struct weighed_rows {
    double *codes, *weights;
    size_t count, classes;
} weighed_rows;

static rt_status parse_factors(double *factors, const rt_model *model)
{
    RT_SCOPED rt_arena scratch = {0};
    const char *text = model->settings.class_weight;
    rt_word_reader r = {"class-weight", "spam:5,ham:1, or as balanced", text,
                        RT_NEW(&scratch, char, strlen(text) + 1)};
    RT_TRY(rt_arena_status(&scratch));
    const char closer = rt_take_mark(&r, '{') ? '}' : '\0';
    for (; !rt_take_mark(&r, closer); rt_take_mark(&r, ',')) {
        if (!rt_take_name(&r, ",:") || !rt_take_mark(&r, ':'))
            return rt_malformed(&r);
        const int code = rt_model_find_class(model, r.word);
        if (code < 0 || factors[code])
            return RT_FAIL(RT_ERROR_ARGUMENT, "{class_weight} names %s, which %s",
                           rt_quote(r.word).text,
                           code < 0 ? "is none of the label's classes" : "it has named already");
        if (!rt_take_name(&r, ",}") || !rt_parse_real(&factors[code], r.word) ||
            !(factors[code] > 0) || isinf(factors[code]))
            return RT_FAIL(RT_ERROR_ARGUMENT, "{class_weight} needs numbers above 0, not %s",
                           rt_quote(r.word).text);
    }
    return rt_take_mark(&r, '\0') ? RT_OK : rt_malformed(&r);
}

/* By numbers of rows, as in LightGBM, so that their own weights keep their effect. `raises` leaves
 * the commonest class as it is. */
static rt_status balance(double *factors, const rt_context *context, weighed_rows rows, bool raises)
{
    RT_SCOPED rt_arena scratch = {0};
    int64_t *counts = RT_NEW(&scratch, int64_t, rows.classes);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t row = 0; row < rows.count; row++)
        counts[(size_t)rows.codes[row]]++;
    RT_TRY(rt_all_reduce(context, counts, rows.classes, RT_SUM_INT64));
    double most = 0, total = 0, present = 0;
    for (size_t k = 0; k < rows.classes; k++) {
        most = fmax(most, (double)counts[k]);
        total += (double)counts[k];
        present += counts[k] > 0;
    }
    for (size_t k = 0; k < rows.classes; k++)
        factors[k] = raises ? most / (double)counts[k] : total / (present * (double)counts[k]);
    return RT_OK;
}

static rt_status find_factors(double *factors, const rt_context *context, const rt_model *model,
                              weighed_rows rows)
{
    const bool raises = rt_raises_rarer_class(&model->settings);
    if (raises && rows.classes > 2)
        return RT_FAIL(
            RT_ERROR_ARGUMENT,
            "is_unbalance, or balanced-up, is for two classes; use {class_weight=balanced}");
    if (raises || !strcasecmp(model->settings.class_weight, "balanced"))
        return balance(factors, context, rows, raises);
    RT_TRY(parse_factors(factors, model));
    for (size_t k = 0; k < rows.classes; k++)
        factors[k] = factors[k] ? factors[k] : 1;
    return RT_OK;
}

rt_status rt_weigh_classes(rt_dataset *data, const rt_context *context, const rt_model *model)
{
    if (!model->settings.class_weight)
        return RT_OK;
    RT_SCOPED rt_arena scratch = {0};
    rt_table *table = &data->table;
    weighed_rows rows = {NULL, RT_NEW(&data->arena, double, table->rows), table->rows,
                         model->schema.label.levels->count};
    double *factors = RT_NEW(&scratch, double, rows.classes);
    RT_TRY(rt_arena_status(&data->arena));
    RT_TRY(rt_unpack_labels(&rows.codes, &scratch, table));
    rt_read_weights(rows.weights, table, 0, rows.count);
    RT_TRY(find_factors(factors, context, model, rows));
    for (size_t row = 0; row < rows.count; row++) {
        rows.weights[row] *= factors[(size_t)rows.codes[row]];
        if (!(rows.weights[row] > 0 && isfinite(rows.weights[row])))
            return RT_FAIL(RT_ERROR_DATA,
                           "%s: {class_weight} takes this row's weight beyond the doubles",
                           rt_name_label(data, row).text);
    }
    table->weight = (rt_column){.size = sizeof(rt_column), .name = table->weight.name};
    rt_set_cells(&table->weight, rows.weights);
    return RT_OK;
}
