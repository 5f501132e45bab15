#include "reading.h"

#include "table/number.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static rt_table *table;
static char remarks[1 << 14];

static void keep_remark(void *user, rt_severity severity, const char *text)
{
    (void)user;
    const size_t used = strlen(remarks);
    snprintf(remarks + used, sizeof remarks - used, "%s: %s\n",
             severity == RT_NOTE ? "note" : "warning", text);
}

rt_status read_paths(const char *const *paths, size_t count, const rt_read_options *options)
{
    rt_execution execution = *rt_context_execution(random_context());
    execution.on_message = keep_remark;
    remarks[0] = '\0';
    rt_table_free(table);
    return rt_table_read(&table, test_context(execution), paths, count, options);
}

rt_status read_text(const char *text, const rt_read_options *options)
{
    static const char *const names[] = {"a", "b", "c", "d"};
    cr_assert_eq(chdir(scratch_path("")), 0);
    for (size_t count = 1;; count++) {
        const size_t length = strcspn(text, "\f");
        scratch_file(names[count - 1], text, length);
        if (!text[length])
            return read_paths(names, count, options);
        text += length + 1;
    }
}

const rt_table *last_table(void)
{
    return table;
}

const char *last_remarks(void)
{
    return remarks;
}

/* A string that is written as a stream, and lasts until the test ends. */
typedef struct draft {
    FILE *stream;
    char *bytes;
    size_t length;
} draft;

static FILE *begin(draft *d)
{
    return d->stream = open_memstream(&d->bytes, &d->length);
}

static const char *finish(draft *d)
{
    fclose(d->stream);
    const char *kept = memcpy(ARRAY(char, d->length + 1), d->bytes, d->length);
    free(d->bytes);
    return kept;
}

static void spell_column(FILE *out, const char *before, const rt_column *column, size_t rows)
{
    if (!column)
        return;
    fprintf(out, "%s%s%c", before, column->name ? column->name : "",
            column->categorical ? '~' : '=');
    for (size_t row = 0; row < rows; row++) {
        double value;
        rt_column_read(&value, column, row, 1);
        fputs(row ? "," : "", out);
        if (isnan(value))
            fputs("?", out);
        else
            fputs(column->levels ? column->levels[(size_t)value] : rt_spell_number(value).text,
                  out);
    }
}

const char *spell_table(const rt_table *spelled)
{
    draft d;
    FILE *out = begin(&d);
    const size_t rows = rt_table_rows(spelled);
    for (size_t f = 0; f < rt_table_features(spelled); f++)
        spell_column(out, f ? " " : "", rt_table_feature(spelled, f), rows);
    spell_column(out, " -> ", rt_table_label(spelled), rows);
    spell_column(out, " * ", rt_table_weight(spelled), rows);
    spell_column(out, " @ ", rt_table_group(spelled), rows);
    for (size_t k = 0; k < rt_table_base_margins(spelled); k++)
        spell_column(out, " + ", rt_table_base_margin(spelled, k), rows);
    return finish(&d);
}

const rt_schema *schema_of(const char *text, const rt_read_options *options)
{
    static rt_arena arena;
    const rt_context *context = random_context();
    rt_schema *schema = ARRAY(rt_schema, 1);
    assert_ok(read_text(text, options));
    assert_ok(rt_schema_infer(schema, &arena, context, table));
    if (table->label.categorical) {
        rt_levels *classes;
        assert_ok(
            rt_levels_collect(&classes, &arena, context, table, &table->label, RT_MAX_LEVELS));
        schema->label.levels = classes;
    }
    return schema;
}

const char *repeat(const char *head, const char *format, size_t count, const char *tail)
{
    draft d;
    FILE *out = begin(&d);
    fputs(head, out);
    for (size_t i = 0; i < count; i++)
        fprintf(out, format, i);
    fputs(tail, out);
    return finish(&d);
}

void check_text(const char *got, const char *expected, bool whole, const char *file, int line)
{
    if (whole ? strcmp(got, expected) != 0 : !strstr(got, expected))
        cr_assert_fail("%s:%d (%s)\n     got: %.900s\nexpected: %.900s", file, line, replay(), got,
                       expected);
}
