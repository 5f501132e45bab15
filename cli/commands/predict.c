/* `predict`: responses, margins, leaves or contributions, as CSV. */
#include "ranks/ranks.h"
#include "support/outputs.h"
#include "support/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

typedef struct row_range {
    size_t first, count;
} row_range;

enum { BLOCK_CELLS = 1 << 23 };

typedef struct sheet {
    rt_arena *arena;
    const char **names;
    size_t columns;
    double *values; /* or else leaves */
    uint32_t *leaves;
    /* Contributions can be far larger than their table, so they are found as they are written, for
     * this many rows at a time. Otherwise 0. */
    size_t block_rows;

    const rt_context *context;
    const rt_model *model;
    const rt_table *table;
} sheet;

/* Every name has a prefix of ours, which keeps a spreadsheet from taking a class or feature such as
 * "=1+1" for a formula. */
RT_PRINTF(2) static rt_status add_column(sheet *s, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const size_t bytes = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *name = RT_NEW(s->arena, char, bytes);
    RT_TRY(RT_RESERVE(s->arena, s->names, s->columns + 1));
    RT_TRY(rt_arena_status(s->arena));
    va_start(arguments, format);
    vsnprintf(name, bytes, format, arguments);
    va_end(arguments);
    s->names[s->columns++] = name;
    return RT_OK;
}

static rt_status fill_predictions(sheet *s, bool margins)
{
    const rt_model *model = s->model;
    for (size_t k = 0; k < rt_model_outputs(model); k++) {
        char buffer[RT_SCORE_NAME_BYTES];
        const bool has_classes = rt_model_class(model, 0);
        const char *what = !has_classes ? "prediction" : margins ? "margin" : "p";
        RT_TRY(has_classes || rt_model_outputs(model) > 1
                   ? add_column(s, "%s_%s", what, rt_model_output_name(buffer, model, k))
                   : add_column(s, "%s", what));
    }
    s->values = rt_arena_array(s->arena, rt_table_rows(s->table), s->columns * sizeof *s->values);
    RT_TRY(rt_arena_status(s->arena));
    return rt_predict(s->values, s->context, model, s->table,
                      margins ? RT_PREDICT_MARGIN : RT_PREDICT_RESPONSE);
}

static rt_status explain_block(const sheet *s, row_range range)
{
    RT_SCOPED rt_arena scratch = {0};
    uint32_t *rows = RT_NEW(&scratch, uint32_t, range.count);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t i = 0; i < range.count; i++)
        rows[i] = (uint32_t)(range.first + i);
    OWNED(rt_table) block = NULL;
    RT_TRY(rt_table_take(&block, s->context, s->table, rows, range.count));
    return rt_predict_contributions(s->values, s->context, s->model, block);
}

static rt_status prepare_contributions(sheet *s)
{
    const rt_model *model = s->model;
    const bool several = rt_model_outputs(model) > 1;
    const char *colon = several ? ":" : "";
    for (size_t k = 0; k < rt_model_outputs(model); k++) {
        char buffer[RT_SCORE_NAME_BYTES];
        const char *output = several ? rt_model_output_name(buffer, model, k) : "";
        for (size_t f = 0; f < rt_model_features(model); f++) {
            const char *name = rt_model_feature_name(model, f);
            RT_TRY(name ? add_column(s, "shap_%s%s%s", output, colon, name)
                        : add_column(s, "shap_%s%sf%zu", output, colon, f));
        }
        RT_TRY(add_column(s, "bias%s%s", several ? "_" : "", output));
    }
    s->block_rows = MIN(rt_table_rows(s->table) + 1, howmany(BLOCK_CELLS, MAX(s->columns, 1)));
    s->values = rt_arena_array(s->arena, s->block_rows, s->columns * sizeof *s->values);
    double *margins = rt_arena_array(s->arena, rt_table_rows(s->table),
                                     rt_model_outputs(model) * sizeof *margins);
    RT_TRY(rt_arena_status(s->arena));
    /* These two fail before anything is written, and the first names a bad row's line. */
    RT_TRY(rt_predict(margins, s->context, model, s->table, RT_PREDICT_MARGIN));
    return explain_block(s, (row_range){0, MIN(rt_table_rows(s->table), 1)});
}

static rt_status fill_leaves(sheet *s)
{
    const rt_model *model = s->model;
    if (rt_model_trees(model) == 0)
        return RT_FAIL(RT_ERROR_ARGUMENT, "the model uses no tree, and so has no leaves");
    for (size_t t = 0; t < rt_model_trees(model); t++)
        RT_TRY(add_column(s, "tree_%zu", t));
    s->leaves = rt_arena_array(s->arena, rt_table_rows(s->table), s->columns * sizeof *s->leaves);
    RT_TRY(rt_arena_status(s->arena));
    return rt_predict_leaves(s->leaves, s->context, model, s->table);
}

static void write_cells(FILE *stream, const sheet *s, size_t first, size_t count)
{
    for (size_t i = first * s->columns; i < (first + count) * s->columns && !ferror(stream); i++) {
        if (!s->values)
            fprintf(stream, "%" PRIu32, s->leaves[i]);
        else if (s->values[i] == 0 && !signbit(s->values[i]))
            putc_unlocked('0', stream);
        else
            fprintf(stream, EVERY_DIGIT, s->values[i]);
        putc_unlocked((i + 1) % s->columns ? ',' : '\n', stream);
    }
}

static rt_status write_rows(FILE *stream, const void *content, size_t first, size_t count)
{
    const sheet *s = content;
    if (!s->block_rows)
        return write_cells(stream, s, first, count), RT_OK;
    for (size_t done = 0; done < count && !ferror(stream); done += s->block_rows) {
        const row_range block = {first + done, MIN(s->block_rows, count - done)};
        RT_TRY(explain_block(s, block));
        write_cells(stream, s, 0, block.count);
    }
    return RT_OK;
}

static rt_status write_sheet(FILE *stream, const void *content)
{
    const sheet *s = content;
    const bool on_terminal = isatty(fileno(stream));
    for (size_t k = 0; k < s->columns; k++) {
        write_csv_name(stream, s->names[k], strpbrk(s->names[k], ",;\t\"\r\n"), on_terminal);
        fputc(k + 1 < s->columns ? ',' : '\n', stream);
    }
    return write_all_rows(stream, s->context, s->table, write_rows, s);
}

static rt_status predict(request *r, const rt_context *context)
{
    if (r->leaves && (r->contributions || r->output_margin))
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "--leaves goes with neither --contribs nor --output-margin");
    RT_TRY(check_output(r, &predict_output));
    OWNED(rt_model) model = NULL;
    OWNED(rt_table) table = NULL;
    r->reading.features_only = true;
    RT_TRY(read_model_and_data(&model, &table, r, context));

    sheet s = {.arena = &r->arena, .context = context, .model = model, .table = table};
    RT_TRY(r->leaves          ? fill_leaves(&s)
           : r->contributions ? prepare_contributions(&s)
                              : fill_predictions(&s, r->output_margin));
    RT_TRY(rt_barrier(context)); /* nothing is written if any rank has failed */
    return r->output && r->rank == 0 ? rt_write_output(r->output, &predict_output, write_sheet, &s)
                                     : write_sheet(stdout, &s);
}

enum { KEY_OUTPUT_MARGIN = KEY_FIRST_OWN, KEY_CONTRIBS, KEY_LEAVES };

static rt_status take(request *r, int key, const char *text)
{
    (void)text;
    r->output_margin |= key == KEY_OUTPUT_MARGIN;
    r->contributions |= key == KEY_CONTRIBS;
    r->leaves |= key == KEY_LEAVES;
    return RT_OK;
}

const command predict_command = {
    .name = "predict",
    .operands = "MODEL DATA...",
    .summary = "Print a model's predictions as CSV",
    .details = "Columns are found by name, or by position where there are no names, and the label "
               "may be absent. The header is `prediction`, or `p_CLASS` for each class in sorted "
               "order; of two classes, only the later is given. Numbers read back exactly.",
    .least_operands = 2,
    .most_operands = SIZE_MAX,
    .takes = TAKES_FILES | TAKES_EXECUTION | TAKES_MPI,
    .options =
        (const option[]){
            OPTION("output", KEY_OUTPUT, "FILE", "Write to this file, not to standard output"),
            OPTION("output-margin", KEY_OUTPUT_MARGIN, NULL,
                   "Give sums of leaves, as `margin_CLASS`, in place of probabilities"),
            OPTION("contribs", KEY_CONTRIBS, NULL,
                   "Give each feature's Shapley value (TreeSHAP) and the bias, which add up to the "
                   "margin"),
            OPTION("leaves", KEY_LEAVES, NULL, "Give the node that the row reaches in each tree"),
            USED_ROUNDS_OPTION,
            {0}},
    .take = take,
    .run = predict};
