/* usage: unpack_table FILE OUTPUT LABEL WEIGHT IGNORE CATEGORICAL OBJECTIVE
 *        unpack_table FILE OUTPUT
 *
 * Reads a table as `train` would, so that every learner can be given the same numbers. An empty
 * argument is one that is not given. OUTPUT gets doubles, a column at a time: the features, the
 * label and any weight. A category or a class becomes its code. A line of JSON describes them.
 * The short form reads terms as `sum` would, and writes only those. */
#include "runtime/messages/error.h"
#include "support.h"

#include <errno.h>
#include <string.h>

enum { INPUT = 1, OUTPUT, LABEL, WEIGHT, IGNORE, CATEGORICAL, OBJECTIVE, ARGUMENTS };
enum { COPIES = 3 }; /* of the table, that an experiment may hold at once */

static const char *unless_empty(const char *text)
{
    return *text ? text : NULL;
}

static void write_column(FILE *file, double *values, size_t rows, const rt_column *column,
                         const rt_model *classes)
{
    rt_column_read(values, column, 0, rows);
    for (size_t row = 0; classes && column->levels && row < rows; row++)
        values[row] = rt_model_find_class(classes, column->levels[(size_t)values[row]]);
    if (fwrite(values, sizeof *values, rows, file) != rows || fflush(file) != 0)
        must(RT_FAIL(RT_ERROR_FILE, "cannot write the unpacked table: %s", strerror(errno)));
}

static FILE *create(const char *path)
{
    FILE *file = fopen(path, "wb");
    if (!file)
        must(RT_FAIL(RT_ERROR_FILE, "cannot write %s: %s", path, strerror(errno)));
    return file;
}

static int unpack_terms(const char *input, const char *output)
{
    const rt_table *read = table_in(input, (rt_read_options){.terms = RT_TERMS_COLUMN});
    const size_t rows = rt_table_rows(read);
    FILE *file = create(output);
    write_column(file, host_array(rows + 1, sizeof(double)), rows, rt_table_label(read), NULL);
    return fclose(file) != 0;
}

int main(int argc, char **argv)
{
    if (argc == LABEL)
        return unpack_terms(argv[INPUT], argv[OUTPUT]);
    if (argc != ARGUMENTS)
        must(RT_FAIL(RT_ERROR_ARGUMENT, "this program is for experiments/run"));
    const rt_table *read =
        table_in(argv[INPUT], (rt_read_options){.label = unless_empty(argv[LABEL]),
                                                .weight = unless_empty(argv[WEIGHT]),
                                                .ignore = unless_empty(argv[IGNORE]),
                                                .categorical = unless_empty(argv[CATEGORICAL])});
    const size_t rows = rt_table_rows(read), features = rt_table_features(read);
    if (rows * features > rt_machine()->memory_bytes / COPIES / sizeof(double))
        must(RT_FAIL(RT_ERROR_MEMORY,
                     "%s: the experiments hold a table densely, and %zu rows of %zu features "
                     "would take over a third of this machine's memory",
                     argv[INPUT], rows, features));

    const rt_context *context = context_of((rt_execution){0});
    rt_settings *settings = NULL;
    rt_model *model = NULL;
    rt_table *table = NULL;
    must(rt_settings_create(&settings, NULL));
    must(rt_settings_set(settings, "objective", *argv[OBJECTIVE] ? argv[OBJECTIVE] : "auto"));
    must(rt_model_create(&model, context, read, settings));
    must(rt_table_canonical(&table, context, read));

    FILE *file = create(argv[OUTPUT]);
    double *values = host_array(rows, sizeof *values);
    json_t *names = json_array();
    int categorical = 0;
    for (size_t f = 0; f < features; f++) {
        const rt_column *column = rt_table_feature(table, f);
        write_column(file, values, rows, column, NULL);
        json_array_append_new(names,
                              column->name ? json_string(column->name) : json_sprintf("f%zu", f));
        categorical += column->categorical;
    }
    write_column(file, values, rows, rt_table_label(read), model);
    if (rt_table_weight(read))
        write_column(file, values, rows, rt_table_weight(read), NULL);
    fclose(file);

    char objective[RT_SETTING_TEXT_BYTES];
    print_line(json_pack("{sI so si ss}", "rows", (json_int_t)rows, "names", names, "categorical",
                         categorical, "objective",
                         rt_settings_get(objective, rt_model_settings(model), "objective")));
    return 0;
}
