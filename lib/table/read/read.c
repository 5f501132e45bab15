/* Opening the files, and choosing their reader. */
#include "table/read/reader.h"

#include "runtime/accord.h"
#include "runtime/host_state.h"

#include <stdio.h>

_Static_assert(sizeof(rt_read_options) == offsetof(rt_read_options, encoding) + sizeof(char *),
               "a later member could lie in padding at the end, where `size` would not show it");

static const struct {
    const char *name;
    rt_status (*read)(rt_reader *);
} formats[] = {
    [RT_DELIMITED] = {"delimited text", rt_read_delimited},
    [RT_LIBSVM] = {"LibSVM", rt_read_libsvm},
    [RT_NPY] = {"a .npy array", rt_read_npy},
};

static rt_status agree_on_options(const rt_context *context, const rt_read_options *o)
{
    char others[64];
    snprintf(others, sizeof others, "%d %d %d %d %d %d %d %d %d", (int)o->header, o->delimiter,
             o->schema != NULL, o->features_only, (int)o->terms, o->skip_missing, o->resuming,
             o->own_files, o->as_is);
    const rt_fact facts[] = {{"the label", o->label},
                             {"the weight", o->weight},
                             {"the group", o->group},
                             {"the base margins", o->base_margin},
                             {"the keys", o->group_by},
                             {"the ignored columns", o->ignore},
                             {"the categorical columns", o->categorical},
                             {"the spellings of a missing cell", o->missing},
                             {"the encoding", o->encoding},
                             {"their options for reading", others}};
    return rt_agree_on_facts(context, facts, RT_COUNT_OF(facts));
}

static rt_status take_options(rt_reader *reader, const rt_read_options *given)
{
    rt_read_options *options = &reader->options;
    RT_TRY(rt_copy_sized(options, sizeof *options, given, "rt_read_options"));
    RT_TRY(agree_on_options(reader->context, options));
    if ((unsigned)options->header > RT_HEADER_NO)
        return RT_FAIL(RT_ERROR_ARGUMENT, "unknown header choice %d", (int)options->header);
    if (options->delimiter & 0x80 || (options->delimiter && strchr("\"\r\n", options->delimiter)))
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "{delimiter} must be an ASCII character, and not a quote or a line end");
    RT_TRY(rt_check_terms_options(options));
    if (options->resuming && (!options->schema || options->features_only))
        return RT_FAIL(RT_ERROR_ARGUMENT, "resuming needs a schema, and excludes features_only");
    reader->levels_may_look_missing = !options->missing && options->schema;
    if (reader->levels_may_look_missing)
        options->missing = options->schema->layout.missing;
    RT_TRY(rt_missing_create(&reader->missing, &reader->scratch, options->missing, options->terms));
    reader->missing_target = reader->missing;
    if (!options->terms)
        reader->missing_target.value_count = 0;
    return options->resuming ? rt_check_resumed_missing(reader) : RT_OK;
}

static bool is_empty(rt_text content)
{
    while (content.length)
        if (rt_trim(rt_take_line(&content)).length)
            return false;
    return true;
}

/* What a file holds: one of the formats, or else one of these. */
enum { EITHER_TEXT = RT_NPY + 1, NOTHING, VERDICTS };

static int64_t verdict_on(rt_text part, const rt_read_options *options)
{
    if (is_empty(part))
        return NOTHING;
    if (rt_starts_with(part, RT_NPY_MAGIC))
        return RT_NPY;
    const rt_answer libsvm = options->delimiter ? RT_NO : rt_is_libsvm(part);
    return libsvm == RT_MAYBE ? EITHER_TEXT : libsvm == RT_YES ? RT_LIBSVM : RT_DELIMITED;
}

/* The first line that shows a format decides, and so the first part that has such a line. The ranks
 * find it as the least of numbers that have a rank above a verdict. */
static rt_status judge_files(int64_t *verdicts, const rt_reader *reader)
{
    const rt_context *context = reader->context;
    for (size_t i = 0; i < reader->file_count; i++) {
        const int64_t own = verdict_on(reader->files[i].source.part, &reader->options);
        verdicts[i] =
            (int64_t)(own < EITHER_TEXT ? rt_rank(context) : rt_ranks(context)) * VERDICTS + own;
    }
    RT_TRY(rt_all_reduce(context, verdicts, reader->file_count, RT_MIN_INT64));
    for (size_t i = 0; i < reader->file_count; i++)
        verdicts[i] %= VERDICTS;
    return RT_OK;
}

static rt_status remove_empty_files(rt_reader *reader, int64_t *verdicts)
{
    size_t kept = 0;
    for (size_t i = 0; i < reader->file_count; i++) {
        rt_source *source = &reader->files[i].source;
        if (verdicts[i] != NOTHING) {
            reader->files[kept] = reader->files[i];
            verdicts[kept++] = verdicts[i];
            continue;
        }
        rt_source_close(source);
        if (!kept && i + 1 == reader->file_count && !reader->options.terms)
            return RT_FAIL(RT_ERROR_DATA, "%s is empty%s", source->path,
                           i ? ", like the files before it" : "");
        if (rt_may_remark(reader))
            rt_say(reader->context, RT_NOTE, "%s is empty", source->path);
    }
    reader->file_count = kept;
    return RT_OK;
}

static rt_status mixed_formats(const rt_file *a, rt_format a_format, const rt_file *b,
                               rt_format b_format)
{
    return RT_FAIL(RT_ERROR_DATA, "%s is %s, but %s is %s; the files of one table need one format",
                   a->source.path, formats[a_format].name, b->source.path, formats[b_format].name);
}

static rt_status choose_format(rt_reader *reader)
{
    int64_t *verdicts = RT_NEW(&reader->scratch, int64_t, reader->file_count);
    RT_TRY(rt_arena_status(&reader->scratch));
    RT_TRY(judge_files(verdicts, reader));
    RT_TRY(remove_empty_files(reader, verdicts));

    const rt_file *certain = NULL, *either_text = NULL;
    for (const rt_file *file = reader->files; file < reader->files + reader->file_count; file++) {
        if (verdicts[file - reader->files] == EITHER_TEXT) {
            either_text = file;
            continue;
        }
        const rt_format format = (rt_format)verdicts[file - reader->files];
        if (certain && format != reader->format)
            return mixed_formats(certain, reader->format, file, format);
        certain = file;
        reader->format = format;
    }
    if (certain && either_text && reader->format == RT_NPY)
        return mixed_formats(certain, RT_NPY, either_text, RT_DELIMITED);

    const rt_schema *schema = reader->options.schema;
    if (!certain && schema && rt_trained_without_columns(schema) && !rt_schema_has_names(schema) &&
        schema->feature_count > 1)
        reader->format = RT_LIBSVM;
    return RT_OK;
}

static rt_status read_table(rt_reader *reader, const char *const *paths, size_t path_count,
                            const rt_read_options *options)
{
    RT_TRY(take_options(reader, options));
    RT_TRY(rt_deal_files(reader, paths, path_count));
    RT_TRY(choose_format(reader));
    RT_TRY(formats[reader->format].read(reader));
    if (reader->options.terms)
        return rt_settle_missing_terms(reader);
    if (reader->options.schema)
        RT_TRY(rt_check_weights_found(reader));
    RT_TRY(rt_report_table(reader));
    return rt_find_holdings(reader);
}

rt_status rt_table_read(rt_table **table, const rt_context *context, const char *const *paths,
                        size_t path_count, const rt_read_options *options)
{
    RT_STANDARD_STATE();
    *table = NULL;
    rt_reader reader = {0};
    const rt_context keeping = rt_keeping_remarks(&reader, context);
    reader.context = &keeping;
    RT_TRY(rt_abort_on_failure(context, rt_table_create(&reader.table, 0)));
    const rt_status status =
        rt_tell_remarks(&reader, context, read_table(&reader, paths, path_count, options));

    for (size_t i = 0; i < reader.file_count; i++)
        rt_source_close(&reader.files[i].source);
    rt_arena_release(&reader.scratch);
    if (status == RT_OK)
        *table = reader.table;
    else
        rt_table_free(reader.table);
    return rt_abort_on_failure(context, status);
}
