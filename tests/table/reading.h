/* Reading text that a test spells out, and spelling the table that it gives. */
#ifndef TEST_TABLE_READING_H
#define TEST_TABLE_READING_H

#include "support/support.h"
#include "table/schema/schema.h"

#include <stdio.h>
#include <string.h>

#define OPTIONS(...) (&(rt_read_options){.size = sizeof(rt_read_options), __VA_ARGS__})

/* A form feed in `text` starts another file. The files are called a, b, c... */
rt_status read_text(const char *text, const rt_read_options *options);
rt_status read_paths(const char *const *paths, size_t count, const rt_read_options *options);

/* What the latest read gave. Both last until the next. */
const rt_table *last_table(void);
const char *last_remarks(void); /* lines that start with "note: " or "warning: " */

/* Reading small files also reads them on a random number of shards, and compares. */
void read_again_on_shards(int shards, const char *const *paths, size_t count,
                          const rt_read_options *options);
const char *last_shard_remarks(void);
const char *last_shard_error(void);

/* As `x=1,? c~a,b -> y=0,1 * w=2,3 @ q~7,7 + m=4,5`: features, label, weight, group and base
 * margins, with `~` for categories. */
const char *spell_table(const rt_table *spelled);

/* The schema of a model trained on this text. A label of text gets its classes. */
const rt_schema *schema_of(const char *text, const rt_read_options *options);

/* `count` copies of `format`, which is given the number of the copy as a size_t, then `tail`. */
const char *repeat(const char *head, const char *format, size_t count, const char *tail);

void check_text(const char *got, const char *expected, bool whole, const char *file, int line);

#define assert_text(got, expected) check_text(got, expected, true, __FILE__, __LINE__)
#define assert_said(part) check_text(last_remarks(), part, false, __FILE__, __LINE__)
#define assert_no_warning() cr_assert(!strstr(last_remarks(), "warning"), "%s", last_remarks())

#define assert_reads(text, expected, ...)                                                          \
    assert_text(read_text(text, OPTIONS(__VA_ARGS__)) == RT_OK ? spell_table(last_table())         \
                                                               : rt_error_message(),               \
                expected)
#define assert_refused(text, part, ...)                                                            \
    assert_fails(read_text(text, OPTIONS(__VA_ARGS__)), RT_ERROR_DATA, part)
#define assert_misused(text, part, ...)                                                            \
    assert_fails(read_text(text, OPTIONS(__VA_ARGS__)), RT_ERROR_ARGUMENT, part)

#endif
