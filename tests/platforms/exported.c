/* Drives a model that was exported as C. It reads a cell from each line, and prints each row's
 * predictions in hexadecimal; or with an argument, the features' names. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void model_predict(double *out, const double *row);
double model_level(int feature, const char *text);
int model_self_test(void);
extern const char *const model_feature_names[];
extern const int model_features, model_base_margins, model_outputs;

/* A short number goes in as itself even among words, so that both ways are tried. */
static double read_cell(int column, const char *text)
{
    char *end = NULL;
    const double number = strtod(text, &end);
    const int is_short_number = end != text && !*end && strlen(text) < 4;
    const double level = is_short_number ? NAN : model_level(column, text);
    return !isnan(level) || end == text || *end ? level : number;
}

int main(int argc, char **argv)
{
    (void)argv;
    for (int f = 0; argc > 1 && model_feature_names[f]; f++)
        printf("%s%c", model_feature_names[f], '\0');
    static double row[256], out[256];
    char line[256];
    for (int column = 0; argc == 1 && fgets(line, sizeof line, stdin);) {
        line[strcspn(line, "\n")] = '\0';
        row[column] = read_cell(column, line);
        if (++column < model_features + model_base_margins)
            continue;
        column = 0;
        model_predict(out, row);
        for (int k = 0; k < model_outputs; k++)
            printf("%a%c", out[k], k + 1 < model_outputs ? ' ' : '\n');
    }
    return model_self_test() != 0;
}
