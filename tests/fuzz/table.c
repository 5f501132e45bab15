/* Reads a table, and then other files for a model of it.
 *
 * An input has five parts, between form feeds: options, files, options for the model's data, its
 * files, and a column for Arrow (arrow.h). Vertical tabs separate the files. An option is a line
 * that starts with its letter. */
#include "arrow.h"
#include "harness.h"

#include "runtime/loops.h"
#include "support/sharded_read.h"
#include "table/columns/groups.h"
#include "table/text/text.h"

#include <math.h>

typedef struct reading {
    rt_read_options options;
    const char *paths[3];
    size_t path_count;
    int shards; /* on which to read it again, or 0 */
} reading;

static rt_text take_until(rt_text *rest, char separator)
{
    const char *end = memchr(rest->at, separator, rest->length);
    const rt_text taken = rt_text_between(rest->at, end ? end : rt_text_end(*rest));
    *rest = rt_text_between(rt_text_end(taken) + (end != NULL), rt_text_end(*rest));
    return taken;
}

static void take_option(rt_read_options *o, char letter, const char *value)
{
    static const char letters[] = "lwgbicmkepo";
    const char **const texts[] = {&o->label,    &o->weight,      &o->group,     &o->base_margin,
                                  &o->ignore,   &o->categorical, &o->missing,   &o->group_by,
                                  &o->encoding, &o->decimal,     &o->date_order};
    const char *found = memchr(letters, letter, RT_COUNT_OF(texts));
    if (found)
        *texts[found - letters] = value;
    else if (letter == 'd')
        o->delimiter = *value;
    else if (letter == 'h')
        o->header = (rt_header)(*value & 3);
    else if (letter == 't')
        o->terms = (rt_terms)(*value & 3);
    o->features_only |= letter == 'f';
    o->resuming |= letter == 'r';
    o->skip_missing |= letter == 's';
    o->as_is |= letter == 'a';
    o->text_is_categories |= letter == 'x';
}

static reading take_reading(rt_text *input, rt_arena *arena, const char *const names[3])
{
    reading r = {.options.size = sizeof r.options};
    for (rt_text lines = take_until(input, '\f'); lines.length;) {
        const char *line = rt_text_copy(arena, take_until(&lines, '\n'));
        REQUIRE(line);
        if (*line)
            take_option(&r.options, *line, line + 1);
    }
    rt_text files = take_until(input, '\f');
    r.shards =
        files.length % 8 < 2 ? 2 + (int)(files.length % 8) : 0; /* threads are slow to start */
    for (; files.length && r.path_count < RT_COUNT_OF(r.paths); r.path_count++) {
        const rt_text file = take_until(&files, '\v');
        write_file(r.paths[r.path_count] = names[r.path_count], file.at, file.length);
    }
    return r;
}

/* A LibSVM index in the millions is allowed, but takes seconds. */
static bool has_slow_index(rt_text input)
{
    for (; input.length; input.at++, input.length--) {
        size_t index;
        if (rt_parse_index(&index, rt_take_digits(&input)) && index > 2000 &&
            index < RT_MAX_COLUMNS && rt_starts_with(input, ":"))
            return true;
        if (!input.length)
            break;
    }
    return false;
}

/* A checked table, or NULL. */
static rt_table *read_table(const reading *r, rt_arena *arena)
{
    rt_table *table = NULL, *copy = NULL;
    const bool read =
        succeeds(rt_table_read(&table, fuzz_context(), r->paths, r->path_count, &r->options));
    REQUIRE(!r->shards || !difference_on_shards(fuzz_context(), r->shards, r->paths, r->path_count,
                                                &r->options, table));
    if (!read)
        return NULL;
    check_table(table);
    const uint32_t rows[] = {(uint32_t)table->rows - 1, 0, 0};
    REQUIRE(rt_table_take(&copy, fuzz_context(), table, rows, table->rows ? 3 : 0) == RT_OK);
    check_table(copy);
    rt_table_free(copy);

    rt_groups groups;
    if (r->options.group_by)
        REQUIRE(rt_groups_find(&groups, arena, fuzz_context(), table, table->features) == RT_OK);
    if (rt_table_group(table))
        succeeds(rt_group_keys(rt_arena_array(arena, table->rows, sizeof(uint64_t[2])), table));
    return table;
}

static bool infer_schema(rt_schema *schema, rt_arena *arena, const rt_table *table)
{
    if (!succeeds(rt_schema_infer(schema, arena, fuzz_context(), table, (rt_rarity){0})))
        return false;
    rt_levels *classes = NULL;
    if (table->label.size && table->label.categorical)
        REQUIRE(rt_levels_collect(&classes, arena, fuzz_context(), table, &table->label,
                                  RT_MAX_LEVELS) == RT_OK);
    schema->label.levels = classes;
    REQUIRE(!classes || rt_name_classes(schema, arena, table) == RT_OK);
    return true;
}

static void read_for_model(reading r, const rt_schema *schema, rt_arena *arena)
{
    r.options.schema = schema;
    rt_table *table = read_table(&r, arena), view;
    if (table && succeeds(rt_schema_encode(&view, arena, fuzz_context(), schema, table))) {
        REQUIRE(table->base_margin_count >= schema->base_margin_count || r.options.base_margin);
        check_table(&view);
    }
    rt_table_free(table);
}

/* Resuming on the files of training must refuse them, or give the same cells. */
static void check_resuming(reading r, const rt_schema *schema, const rt_table *table,
                           rt_arena *arena)
{
    r.options.schema = schema;
    r.options.resuming = true;
    rt_table *again = read_table(&r, arena), views[2];
    if (!again)
        return;
    REQUIRE(rt_schema_encode(&views[0], arena, fuzz_context(), schema, table) == RT_OK &&
            rt_schema_encode(&views[1], arena, fuzz_context(), schema, again) == RT_OK);
    REQUIRE(again->rows == table->rows && rt_column_count(again) == rt_column_count(table));
    for (size_t column_id = 0; column_id < rt_column_count(table); column_id++) {
        const rt_column *a = rt_column_by_id(&views[0], column_id),
                        *b = rt_column_by_id(&views[1], column_id);
        for (size_t row = 0; a->size && b->size && row < table->rows; row++) {
            double x, y;
            rt_column_read(&x, a, row, 1);
            rt_column_read(&y, b, row, 1);
            REQUIRE(x == y || (isnan(x) && isnan(y)));
        }
    }
    rt_table_free(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    rt_text input = {(const char *)data, size};
    if (has_slow_index(input))
        return 0;
    RT_SCOPED rt_arena arena = {0};
    rt_text last_part = input;
    for (int part = 0; part < 4; part++)
        take_until(&last_part, '\f');
    const reading training = take_reading(&input, &arena, (const char *[]){"a", "b", "c"});
    rt_table *table = read_table(&training, &arena);
    rt_schema schema;
    if (table && !training.options.terms && infer_schema(&schema, &arena, table)) {
        schema.text_is_categories = training.options.text_is_categories;
        check_resuming(training, &schema, table, &arena);
        read_for_model(take_reading(&input, &arena, (const char *[]){"d", "e", "f"}), &schema,
                       &arena);
    }
    rt_table_free(table);
    fuzz_arrow(&arena, last_part);
    return 0;
}
