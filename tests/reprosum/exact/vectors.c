/* Published cases for correctly rounded sums. */
#include "problems.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Among -0s, which change no sum that has a term. */
static problem padded(problem p, size_t count)
{
    const problem longer = {RS_SUM, RS_DOUBLE, count, ARRAY(double, count), NULL};
    for (size_t i = 0; i < count; i++)
        longer.x[i] = i < p.count ? p.x[i] : -0.0;
    return longer;
}

/* Followed by copies of its finite terms that cancel in pairs. */
static problem repeated(problem p, size_t pairs)
{
    const problem longer = padded(p, p.count + 2 * pairs);
    for (size_t i = 0; i < pairs; i++) {
        const double term = p.x[i % p.count];
        if (isfinite(term) && term != 0) {
            longer.x[p.count + i] = term;
            longer.x[p.count + pairs + i] = -term;
        }
    }
    return longer;
}

static void assert_passes(problem p, double expected)
{
    assert_same_bits(true_value(p, RS_DOUBLE, RS_NEAREST), expected);
    for_each_isa(isa) {
        const rs_options *options = RS_OPTIONS(.isa = isa);
        assert_solves(p, options, expected);
        if (!p.count)
            continue;
        assert_solves(shuffled(padded(p, p.count + 100)), options, expected);
        assert_solves(shuffled(padded(p, p.count + 3 * BLOCK)), options, expected);
        assert_solves(repeated(p, 2 * BLOCK), options, expected);
        assert_solves(shuffled(repeated(p, BLOCK)), options, expected);

        double *scanned = ARRAY(double, p.count);
        assert_done(rs_scan(scanned, rs_doubles(p.x, p.count), options));
        assert_same_bits(scanned[p.count - 1], expected);
    }
}

/* Each line is `expected : term term ...`. */
static void assert_passes_file(const char *name, size_t cases)
{
    FILE *file = fopen(outside_file(name), "r");
    assert_that(file);
    char *line = NULL;
    size_t capacity = 0, lines = 0;
    for (; getline(&line, &capacity, file) > 0; lines++) {
        const size_t most = strlen(line);
        problem p = {RS_SUM, RS_DOUBLE, 0, ARRAY(double, most), NULL};
        char *next = strchr(line, ':') + 1;
        while (next[strspn(next, " \n")] && p.count < most)
            p.x[p.count++] = strtod(next, &next);
        assert_passes(p, strtod(line, NULL));
    }
    free(line);
    fclose(file);
    assert_that(lines == cases);
}

Test(vectors, pass_on_every_instruction_set)
{
    assert_passes_file("vectors/test262.txt", 42);
    assert_passes_file("vectors/cpython.txt", 15);
    assert_passes_file("vectors/nist_strd.txt", 7);
}
