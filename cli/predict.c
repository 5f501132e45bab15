#include "command.h"
#include "runtime/file.h"

#include <csv.h>
#include <string.h>

typedef struct sheet {
    const char **names;
    const double *cells;
    size_t rows, columns;
} sheet;

/* The prefix also keeps a spreadsheet from taking a class such as "=1+1" for a formula. */
static rt_status name_output(const char **name, request *r, const char *class_name)
{
    *name = "prediction";
    if (!class_name)
        return RT_OK;
    const size_t bytes = sizeof "margin_" + strlen(class_name);
    char *text = RT_NEW(&r->arena, char, bytes);
    RT_TRY(rt_arena_status(&r->arena));
    snprintf(text, bytes, "%s_%s", r->output_margin ? "margin" : "p", class_name);
    *name = text;
    return RT_OK;
}

static rt_status write_sheet(FILE *stream, const void *content)
{
    const sheet *s = content;
    for (size_t k = 0; k < s->columns; k++) {
        if (strpbrk(s->names[k], ",;\t\"\r\n"))
            csv_fwrite(stream, s->names[k], strlen(s->names[k]));
        else
            fputs(s->names[k], stream);
        fputc(k + 1 < s->columns ? ',' : '\n', stream);
    }
    for (size_t i = 0; i < s->rows * s->columns && !ferror(stream); i++)
        fprintf(stream, "%.17g%c", s->cells[i], (i + 1) % s->columns ? ',' : '\n');
    return RT_OK;
}

static rt_status predict(request *r, const rt_context *context)
{
    RT_TRY(check_output(r));
    OWNED(rt_model) model = NULL;
    OWNED(rt_table) table = NULL;
    r->reading.features_only = true;
    RT_TRY(read_model_and_data(&model, &table, r, context));

    sheet s = {.rows = rt_table_rows(table), .columns = rt_model_outputs(model)};
    double *cells = rt_arena_array(&r->arena, s.rows, s.columns * sizeof *cells);
    s.cells = cells;
    s.names = RT_NEW(&r->arena, const char *, s.columns);
    RT_TRY(rt_arena_status(&r->arena));
    for (size_t k = 0; k < s.columns; k++)
        RT_TRY(name_output(&s.names[k], r, rt_model_output_class(model, k)));
    RT_TRY(rt_predict(cells, context, model, table,
                      r->output_margin ? RT_PREDICT_MARGIN : RT_PREDICT_RESPONSE));
    return r->output ? rt_replace_file(r->output, write_sheet, &s) : write_sheet(stdout, &s);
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
    .takes = TAKES_FILES | TAKES_EXECUTION,
    .options =
        (const struct argp_option[]){
            OPTION("output", KEY_OUTPUT, "FILE", "Write to this file, not to standard output"),
            OPTION("output-margin", KEY_OUTPUT_MARGIN, NULL,
                   "Give sums of leaves, as `margin_CLASS`, in place of probabilities"),
            {0}},
    .run = predict};
