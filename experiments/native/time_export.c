/* Linked with an exported model and with tl2cgen's code for the same trees. For each turn it prints
 * the seconds that each takes for one row of a file of doubles, and their largest difference. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_FEATURES = 64, ROWS = 20000, TURNS = 7 };

void model_predict(double *out, const double *row);
extern const int model_features;

union entry {
    int missing;
    float value;
};
void predict(union entry *row, int as_margin, float *out);

static double rows[ROWS * MOST_FEATURES], ours[ROWS];
static float theirs[ROWS];

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void predict_theirs(float *out, const double *row)
{
    union entry entries[MOST_FEATURES];
    for (int f = 0; f < model_features; f++)
        entries[f].value = (float)row[f];
    *out = 0;
    predict(entries, 0, out);
}

int main(void)
{
    const size_t width = (size_t)model_features;
    const size_t count = width > MOST_FEATURES ? 0 : fread(rows, width * sizeof *rows, ROWS, stdin);
    for (int turn = 0; count && turn < TURNS; turn++) {
        const double start = now();
        for (size_t r = 0; r < count; r++)
            model_predict(&ours[r], rows + r * width);
        const double middle = now();
        for (size_t r = 0; r < count; r++)
            predict_theirs(&theirs[r], rows + r * width);
        const double end = now();
        double apart = 0;
        for (size_t r = 0; r < count; r++)
            apart = fmax(apart, fabs(ours[r] - theirs[r]));
        printf("%g %g %g\n", (middle - start) / (double)count, (end - middle) / (double)count,
               apart);
    }
    return count ? EXIT_SUCCESS : EXIT_FAILURE;
}
