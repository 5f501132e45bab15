/* A random table, in any row order, division into files and dialect, reads back as it was. */
#include "reading.h"

#include "runtime/loops.h"

#include <math.h>
#include <stdlib.h>

#define ANY_OF(choices) (choices)[random_below(RT_COUNT_OF(choices))]

enum { MOST_COLUMNS = 6, MOST_FILES = 4 };

/* In byte order. */
static const char *const words[] = {"#tag", "a",        "a \"b\"", "a, b", "a;b",
                                    "b\tc", "b\n\n1,2", "c d",     "p|q",  "\u00E9t\u00E9"};
static const char *const names[MOST_COLUMNS] = {"y", "x", "size, cm", "a;b", "n \"q\"", "\u00E9"};

/* Column 0 is the label. A cell of a text column is an index into `words`. */
typedef struct grid {
    size_t rows, columns;
    bool is_text[MOST_COLUMNS];
    double (*cells)[MOST_COLUMNS];
} grid;

typedef struct dialect {
    char delimiter;
    bool decimal_comma, quote_all, trailing_delimiter;
    const char *line_end, *padding;
} dialect;

static double random_number(void)
{
    switch (random_below(8)) {
    case 0:
        return random_below(2) ? INFINITY : -0.0;
    case 1:
        return random_wide(1022);
    case 2:
    case 3:
        return (double)random_below(2000) - 1000;
    default:
        return random_normal();
    }
}

static grid random_grid(size_t rows)
{
    grid g = {rows, 2 + random_below(MOST_COLUMNS - 1), .cells = test_array(rows, sizeof *g.cells)};
    for (size_t c = 0; c < g.columns; c++) {
        g.is_text[c] = c > 0 && random_below(3) == 0;
        for (size_t r = 0; r < rows; r++) {
            g.cells[r][c] =
                g.is_text[c] ? (double)random_below(RT_COUNT_OF(words)) : random_number();
            if (c > 0 && r > 0 && random_below(5) == 0)
                g.cells[r][c] = NAN;
        }
    }
    return g;
}

static void write_cell(FILE *file, const dialect *d, const char *text, bool is_last)
{
    const bool quoted = d->quote_all || strchr(text, d->delimiter) || strpbrk(text, "\"\n");
    fprintf(file, "%s%s", d->padding, quoted ? "\"" : "");
    for (const char *c = text; *c; c++) {
        if (*c == '\n')
            fputs(d->line_end, file);
        else
            fprintf(file, *c == '"' ? "\"%c" : "%c", *c);
    }
    fprintf(file, "%s%s", quoted ? "\"" : "", d->padding);
    if (!is_last || d->trailing_delimiter)
        fputc(d->delimiter, file);
    if (is_last)
        fputs(d->line_end, file);
}

static void write_row(FILE *file, const dialect *d, const grid *g, const double *cells)
{
    static const char *const missing[] = {"", "NA", "n/a", "nan", "NULL", "?"};
    static const char *const formats[] = {"%.17g", "%+.17g", "%.16e", "%.20E"};
    for (size_t c = 0; c < g->columns; c++) {
        char number[40];
        snprintf(number, sizeof number, ANY_OF(formats), cells[c]);
        char *point = strchr(number, '.');
        if (point && d->decimal_comma)
            *point = ',';
        const char *text = number;
        if (isnan(cells[c]))
            text = ANY_OF(missing);
        else if (g->is_text[c])
            text = words[(size_t)cells[c]];
        write_cell(file, d, text, c + 1 == g->columns);
    }
}

static const char *write_file(size_t number, const grid *g, rt_range rows, bool decimal_comma)
{
    static const char delimiters[] = {',', ';', '\t', '|'};
    static const char *const line_ends[] = {"\n", "\r\n", "\r"}, *const paddings[] = {"", "", " "};
    static const char *const titles[] = {"",     "", "\uFEFF", "Report\n", "Sales, by region\n\n",
                                         "# a\n"};
    dialect d = {.decimal_comma = decimal_comma};
    d.delimiter = ANY_OF(delimiters);
    d.quote_all = random_below(4) == 0;
    d.trailing_delimiter = random_below(4) == 0;
    d.line_end = ANY_OF(line_ends);
    d.padding = ANY_OF(paddings);

    const char *path = scratch_path((char[]){(char)('a' + number), '\0'});
    FILE *file = fopen(path, "w");
    fputs(ANY_OF(titles), file);
    for (size_t c = 0; c < g->columns; c++)
        write_cell(file, &d, names[c], c + 1 == g->columns);
    for (size_t r = rows.first; r < rows.first + rows.count; r++) {
        if (random_below(20) == 0)
            fputs(d.line_end, file);
        write_row(file, &d, g, g->cells[r]);
    }
    assert_that(fclose(file) == 0);
    return path;
}

static void check_column(const rt_column *column, const grid *g, size_t c)
{
    assert_text(column->name, names[c]);
    assert_that(column->categorical == g->is_text[c]);
    double *values = ARRAY(double, g->rows), code_of[RT_COUNT_OF(words)] = {0};
    rt_column_read(values, column, 0, g->rows);
    size_t levels = 0;
    for (size_t w = 0; g->is_text[c] && w < RT_COUNT_OF(words); w++) {
        size_t r = 0;
        while (r < g->rows && g->cells[r][c] != (double)w)
            r++;
        if (r == g->rows)
            continue;
        code_of[w] = (double)levels;
        assert_text(levels < column->level_count ? column->levels[levels++] : "", words[w]);
    }
    assert_that(column->level_count == levels);
    for (size_t r = 0; r < g->rows; r++) {
        const double cell = g->cells[r][c];
        assert_same_bits(isnan(values[r]) ? NAN : values[r],
                         g->is_text[c] && !isnan(cell) ? code_of[(size_t)cell] : cell);
    }
}

static void check_round_trip(const grid *g)
{
    shuffle(g->cells, g->rows, sizeof *g->cells);
    const size_t files = 1 + random_below(MOST_FILES);
    const bool decimal_comma = random_below(3) == 0;
    const char *paths[MOST_FILES];
    for (size_t i = 0, first = 0; i < files; i++) {
        const size_t count = i + 1 < files ? random_below(g->rows - first + 1) : g->rows - first;
        paths[i] = write_file(i, g, (rt_range){first, count}, decimal_comma);
        first += count;
    }
    assert_ok(read_paths(paths, files, OPTIONS(.label = "y")));
    const rt_table *table = last_table();
    assert_that(rt_table_rows(table) == g->rows && rt_table_features(table) == g->columns - 1);
    for (size_t c = 0; c < g->columns; c++)
        check_column(c ? rt_table_feature(table, c - 1) : rt_table_label(table), g, c);
}

Test(round_trip, short_tables)
{
    for (size_t i = 0; i < trials(500); i++) {
        const grid g = random_grid(1 + random_below(i % 2 ? 5 : 150));
        check_round_trip(&g);
    }
}

Test(round_trip, tables_of_many_chunks)
{
    for (size_t i = 0; i < trials(3); i++) {
        const grid g = random_grid(30000);
        check_round_trip(&g);
    }
}

/* The sanitizers watch this one most closely. */
Test(round_trip, jumbled_text_gives_a_table_or_a_message_with_the_file)
{
    static const char *const pieces[] = {"1",  "2.5", "0",   "x",  "y",    "y",    ",",     ",",
                                         ",",  ";",   "\t",  " ",  "\"",   "\n",   "\n",    "\n",
                                         "\r", "# ",  "0:1", "NA", "\xE9", "sep=", "1,234", "size"};
    const rt_schema *models[] = {NULL, NULL, schema_of("x,size,y\n1,x,0\n", OPTIONS(.label = "y")),
                                 schema_of("1 0:1 2:1\n", OPTIONS(.label = NULL))};
    static const char *const labels[] = {NULL, "y", "0", "1"};
    for (size_t i = 0; i < trials(1500); i++) {
        char text[256] = "";
        for (size_t left = random_below(30), used = 0; left; left--)
            used += (size_t)sprintf(text + used, "%s", ANY_OF(pieces));
        rt_read_options *options = OPTIONS(.schema = models[random_below(4)]);
        options->label = ANY_OF(labels);
        options->weight = random_below(4) ? NULL : "1";
        options->header = (rt_header)random_below(3);
        options->features_only = options->schema && random_below(2);
        const char *path = scratch_file("jumble", text, strlen(text));
        if (read_paths(&path, 1, options) == RT_OK)
            assert_that(rt_table_rows(last_table()) > 0 && *spell_table(last_table()));
        else if (!strstr(rt_error_message(), "both name"))
            check_text(rt_error_message(), path, false, __FILE__, __LINE__);
    }
}
