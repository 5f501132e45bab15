/* `generate`: synthetic tables, and ill-conditioned terms. */
#include "support/command.h"
#include "support/outputs.h"

#include <math.h>
#include <string.h>

#ifdef HAVE_ORACLE
#include <reprosum_oracle.h>
#endif

enum { BLOCK_CELLS = 1 << 20, NPY_HEADER_BYTES = 128 };

typedef struct order {
    const rt_context *context;
    rt_synthesis synthesis;
    bool npy;
    double *terms; /* of an ill-conditioned list */
} order;

/* The features, then the weight and the group if there are any, then the label. */
static const rt_column *column_at(const rt_table *table, size_t index)
{
    if (index < rt_table_features(table))
        return rt_table_feature(table, index);
    index -= rt_table_features(table);
    if (rt_table_weight(table) && index-- == 0)
        return rt_table_weight(table);
    return rt_table_group(table) && index == 0 ? rt_table_group(table) : rt_table_label(table);
}

static size_t count_columns(const rt_table *table)
{
    return rt_table_features(table) + (rt_table_weight(table) != NULL) +
           (rt_table_group(table) != NULL) + 1;
}

static void write_npy_header(FILE *stream, size_t rows, size_t columns)
{
    static const char start[] = {'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, NPY_HEADER_BYTES - 10, 0};
    char description[NPY_HEADER_BYTES];
    snprintf(description, sizeof description, OWN_NPY_DICT "(%zu, %zu), }", rows, columns);
    fwrite(start, sizeof start, 1, stream);
    fprintf(stream, "%-*s\n", (int)(NPY_HEADER_BYTES - sizeof start - 1), description);
}

static void write_header(FILE *stream, const order *o, const rt_table *table)
{
    const size_t columns = count_columns(table);
    if (o->npy)
        write_npy_header(stream, o->synthesis.rows, columns);
    for (size_t c = 0; c < columns && !o->npy; c++)
        fprintf(stream, "%s%c", column_at(table, c)->name, c + 1 < columns ? ',' : '\n');
}

static void write_rows(FILE *stream, bool npy, const rt_table *table)
{
    const size_t columns = count_columns(table);
    for (size_t row = 0; row < rt_table_rows(table); row++) {
        for (size_t c = 0; c < columns; c++) {
            const rt_column *column = column_at(table, c);
            double cell;
            rt_column_read(&cell, column, row, 1);
            if (npy) {
                fwrite(&cell, sizeof cell, 1, stream);
                continue;
            }
            if (!isnan(cell))
                fputs(column->levels ? column->levels[(size_t)cell] : rt_spell_number(cell).text,
                      stream);
            fputc(c + 1 < columns ? ',' : '\n', stream);
        }
    }
}

static rt_status write_table(FILE *stream, const void *content)
{
    const order *o = content;
    const size_t block_rows = howmany(BLOCK_CELLS, MAX(o->synthesis.features, 1));
    rt_synthesis block = o->synthesis;
    for (; block.first_row < o->synthesis.rows && !ferror(stream); block.first_row += block.rows) {
        block.rows = MIN(block_rows, o->synthesis.rows - block.first_row);
        OWNED(rt_table) table = NULL;
        RT_TRY(rt_table_generate(&table, o->context, &block));
        if (block.first_row == 0)
            write_header(stream, o, table);
        write_rows(stream, o->npy, table);
    }
    return RT_OK;
}

static rt_status write_list(FILE *stream, const void *content)
{
    const order *o = content;
    if (o->npy) {
        write_npy_header(stream, o->synthesis.rows, 1);
        fwrite(o->terms, sizeof *o->terms, o->synthesis.rows, stream);
    }
    for (size_t i = 0; i < o->synthesis.rows && !o->npy && !ferror(stream); i++)
        fprintf(stream, EVERY_DIGIT "\n", o->terms[i]);
    return RT_OK;
}

static rt_status make_terms(order *o, request *r)
{
    const rt_synthesis *s = &r->synthesis;
    if (s->features || s->classes || s->mixed || s->weight_spread != 0)
        return RT_FAIL(RT_ERROR_ARGUMENT, "ill-conditioned is a list, so it takes no --features, "
                                          "--classes, --mixed or --weight-spread");
    if (!(r->condition >= 1))
        return RT_FAIL(
            RT_ERROR_ARGUMENT,
            "ill-conditioned needs a condition number of 1 or more; add --condition 1e20");
    o->terms = RT_NEW(&r->arena, double, s->rows);
    RT_TRY(rt_arena_status(&r->arena));
#ifdef HAVE_ORACLE
    const rs_status status = rs_generate_sum(o->terms, RS_DOUBLE, s->rows, r->condition, s->seed);
    if (status == RS_OK)
        return RT_OK;
    return RT_FAIL(
        RT_ERROR_ARGUMENT, "cannot reach --condition %g with --rows %zu: %s", r->condition, s->rows,
        status == RS_ERROR_MEMORY ? rs_status_text(status) : "lower the condition, or add rows");
#else
    return LACKS_ORACLE("ill-conditioned");
#endif
}

static rt_status deliver(const request *r, rt_writer *write, const order *o)
{
    return r->output ? rt_write_output(r->output, &generate_output, write, o) : write(stdout, o);
}

static rt_status generate(request *r, const rt_context *context)
{
    if (!r->synthesis.rows)
        return RT_FAIL(RT_ERROR_ARGUMENT, "generate needs a number of rows; add --rows 1000");
    RT_TRY(check_output(r, &generate_output));
    order o = {context, r->synthesis, has_suffix(r->output, ".npy"), NULL};
    if (!strcmp(r->operands[0], "ill-conditioned")) {
        RT_TRY(make_terms(&o, r));
        return deliver(r, write_list, &o);
    }
    if (r->condition != 0)
        return RT_FAIL(RT_ERROR_ARGUMENT, "--condition is only for the kind ill-conditioned");
    o.synthesis.objective = r->operands[0];
    o.synthesis.features = o.synthesis.features ? o.synthesis.features : RT_SYNTHETIC_FEATURES;
    return deliver(r, write_table, &o);
}

enum {
    KEY_ROWS = KEY_FIRST_OWN,
    KEY_FEATURES,
    KEY_CLASSES,
    KEY_MIXED,
    KEY_WEIGHT_SPREAD,
    KEY_CONDITION,
    KEY_SEED
};

static rt_status take(request *r, int key, const char *text)
{
    rt_synthesis *s = &r->synthesis;
    rt_status status = RT_OK;
    uint64_t n = 0;
    switch (key) {
    case KEY_ROWS:
        return TAKE(s->rows, take_count(&n, "rows", text, 1, RT_MAX_ROWS));
    case KEY_FEATURES:
        return TAKE(s->features, take_count(&n, "features", text, 1, RT_MAX_COLUMNS - 2));
    case KEY_CLASSES:
        return TAKE(s->classes, take_count(&n, "classes", text, 2, RT_MAX_CLASSES));
    case KEY_MIXED:
        return s->mixed = true, RT_OK;
    case KEY_WEIGHT_SPREAD:
        return take_number(&s->weight_spread, "weight-spread", text);
    case KEY_CONDITION:
        return take_number(&r->condition, "condition", text);
    default:
        return take_count(&s->seed, "seed", text, 0, UINT64_MAX);
    }
}

const command generate_command = {
    .name = "generate",
    .operands = "KIND --rows N [-o FILE]",
    .summary = "Write a seeded synthetic table",
    .details = "KIND is an objective, such as regression, binary, poisson or ranking, which adds a "
               "column `group`. The features x0, x1 and so on are "
               "standard normal, and the last column, y, is a noisy non-linear function of the "
               "first eight. The KIND ill-conditioned is instead a list of terms for `sum`. The "
               "same options give the same bytes on every machine.",
    .least_operands = 1,
    .most_operands = 1,
    .takes = TAKES_EXECUTION,
    .options =
        (const option[]){
            OPTION("output", KEY_OUTPUT, "FILE",
                   "CSV, or an array if it ends in .npy (default: standard output)"),
            OPTION("rows", KEY_ROWS, "N", "The number of rows"),
            OPTION("features", KEY_FEATURES, "N", "The number of features (default: 10)"),
            OPTION("classes", KEY_CLASSES, "N", "For multiclass (default: 4)"),
            OPTION("mixed", KEY_MIXED, NULL,
                   "Include categories, counts, missing cells and duplicate rows"),
            OPTION("weight-spread", KEY_WEIGHT_SPREAD, "X",
                   "Add a column `weight` of exp(X N(0,1))"),
            OPTION("condition", KEY_CONDITION, "X",
                   "For ill-conditioned: the sum of |x| over |the sum|, within a factor of 2"),
            OPTION("seed", KEY_SEED, "N", "Another seed gives other rows (default: 0)"),
            {0}},
    .take = take,
    .run = generate};
