#include "reading.h"

#include "runtime/messages/error.h"
#include "support/sharded_read.h"
#include "table/text/number.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static rt_table *table;

enum { REMARK_BYTES = 1 << 14 };
static char remarks[REMARK_BYTES], shard_remarks[REMARK_BYTES], shard_error[RT_MESSAGE_BYTES];

static void keep_remark(void *kept, rt_severity severity, const char *text)
{
    const size_t used = strlen(kept);
    snprintf((char *)kept + used, REMARK_BYTES - used, "%s: %s\n",
             severity == RT_NOTE ? "note" : "warning", text);
}

static const rt_context *keeping_remarks_in(char *kept)
{
    rt_execution execution = *rt_context_execution(random_context());
    execution.on_message = keep_remark;
    execution.user = kept;
    kept[0] = '\0';
    return test_context(execution);
}

static bool are_small_files(const char *const *paths, size_t count)
{
    struct stat file;
    for (size_t i = 0; i < count; i++)
        if (stat(paths[i], &file) != 0 || !S_ISREG(file.st_mode) || file.st_size > 1 << 20)
            return false;
    return true;
}

void read_again_on_shards(int shards, const char *const *paths, size_t count,
                          const rt_read_options *options)
{
    const char *difference = difference_on_shards(keeping_remarks_in(shard_remarks), shards, paths,
                                                  count, options, table);
    cr_assert(!difference, "on %d shards: %s (%s)", shards, difference, replay());
    snprintf(shard_error, sizeof shard_error, "%s", rt_error_message());
}

/* So every test of the readers is also a test of reading on several ranks. */
rt_status read_paths(const char *const *paths, size_t count, const rt_read_options *options)
{
    rt_table_free(table);
    const rt_status status =
        rt_table_read(&table, keeping_remarks_in(remarks), paths, count, options);
    char message[RT_MESSAGE_BYTES];
    snprintf(message, sizeof message, "%s", rt_error_message());
    if (are_small_files(paths, count) && (!table || table->feature_count < 10000))
        read_again_on_shards(2 + (int)random_below(MOST_READING_SHARDS - 1), paths, count, options);
    rt_set_error("%s", message);
    return status;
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

const char *last_shard_remarks(void)
{
    return shard_remarks;
}

const char *last_shard_error(void)
{
    return shard_error;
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
    assert_ok(rt_schema_infer(schema, &arena, context, table, (rt_rarity){0}));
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
