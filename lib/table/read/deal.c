/* Which rank reads which file, or which part of the only one. */
#include "table/read/reader.h"

#include "runtime/accord.h"

#include <sys/stat.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define OWN_FILES "to give each rank a file of its own, use {own_files}"

static rt_status add_file(rt_reader *reader, const char *path, size_t owner)
{
    RT_TRY(RT_RESERVE(&reader->scratch, reader->files, reader->file_count + 1));
    path = rt_arena_string(&reader->table->arena, path); /* for the origins */
    RT_TRY(rt_arena_status(&reader->table->arena));
    reader->files[reader->file_count++] =
        (rt_file){rt_source_named(path, reader->options.encoding), .owner = owner};
    return RT_OK;
}

static rt_status list_own_files(rt_reader *reader, const char *const *paths, size_t count)
{
    RT_SCOPED_PACKET packet = {0};
    size_t owner = rt_rank(reader->context);
    for (size_t i = 0; i < count; i++) {
        rt_packet_put(&packet, &owner, sizeof owner);
        rt_packet_put_text(&packet, paths[i]);
    }
    RT_TRY(rt_packet_gather(&packet, reader->context));
    while (rt_packet_has_more(&packet)) {
        rt_packet_take(&owner, &packet, sizeof owner);
        RT_TRY(add_file(reader, rt_packet_take_text(&packet), owner));
    }
    return RT_OK;
}

static rt_status agree_on_paths(rt_reader *reader, const char *const *paths, size_t count)
{
    rt_fact *facts = RT_NEW(&reader->scratch, rt_fact, count);
    RT_TRY(rt_arena_status(&reader->scratch));
    for (size_t i = 0; i < count; i++)
        facts[i] = (rt_fact){"their files", paths[i]};
    const rt_status status = rt_agree_on_facts(reader->context, facts, count);
    return status == RT_ERROR_ARGUMENT ? RT_FAIL(status, "%s, or " OWN_FILES, rt_error_message())
                                       : status;
}

static bool is_stream(const char *path)
{
    struct stat file;
    return !strcmp(path, "-") || (stat(path, &file) == 0 && !S_ISREG(file.st_mode));
}

/* Streams go to rank 0, as mpirun gives standard input to no other. */
static rt_status list_shared_files(rt_reader *reader, const char *const *paths, size_t count)
{
    const rt_context *context = reader->context;
    RT_TRY(agree_on_paths(reader, paths, count));
    bool *streams = RT_NEW(&reader->scratch, bool, count);
    RT_TRY(rt_arena_status(&reader->scratch));
    for (size_t i = 0; rt_rank(context) == 0 && i < count; i++)
        streams[i] = is_stream(paths[i]);
    RT_TRY(rt_broadcast(context, 0, streams, count * sizeof *streams));
    for (size_t i = 0; i < count; i++)
        RT_TRY(add_file(reader, paths[i], streams[i] ? 0 : i % rt_ranks(context)));
    reader->is_divided = count == 1 && rt_ranks(context) > 1 && !streams[0];
    return RT_OK;
}

/* Hosts may hold different files under one name, and dividing those would lose rows unseen. */
static rt_status agree_on_content(const rt_reader *reader)
{
    enum { END_BYTES = 1 << 16 };
    const rt_text content = reader->files->source.content;
    const size_t end = rt_min(content.length, END_BYTES);
    const uint64_t marks[] = {content.length, XXH3_64bits(content.at, end),
                              XXH3_64bits(rt_text_end(content) - end, end)};
    const rt_phrase complaint = rt_phrase_of(
        "the contents of %.256s, which they are to divide; " OWN_FILES, reader->files->source.path);
    return rt_agree_on_bytes(reader->context, marks, sizeof marks, complaint.text);
}

rt_status rt_deal_files(rt_reader *reader, const char *const *paths, size_t path_count)
{
    const rt_context *context = reader->context;
    RT_TRY(reader->options.own_files ? list_own_files(reader, paths, path_count)
                                     : list_shared_files(reader, paths, path_count));
    if (!reader->file_count)
        return RT_FAIL(RT_ERROR_ARGUMENT, "no data file was given");
    if (rt_ranks(context) > 1)
        reader->table->title =
            rt_arena_string(&reader->table->arena,
                            rt_name_files(reader->files->source.path, reader->file_count - 1).text);

    if (reader->is_divided) {
        RT_TRY(
            rt_source_open(&reader->files->source, context, rt_rank(context), rt_ranks(context)));
        return agree_on_content(reader);
    }
    for (rt_file *file = reader->files; file < reader->files + reader->file_count; file++)
        if (rt_reads_file(reader, file))
            RT_TRY(rt_source_open(&file->source, context, 0, 1));
    return RT_OK;
}

rt_status rt_find_holdings(rt_reader *reader)
{
    rt_table *table = reader->table;
    const size_t count = reader->is_divided ? rt_ranks(reader->context) : reader->file_count;
    int64_t *rows = RT_NEW(&reader->scratch, int64_t, count);
    table->holdings = RT_NEW(&table->arena, rt_holding, count);
    RT_TRY(rt_arena_status(&reader->scratch));
    RT_TRY(rt_arena_status(&table->arena));
    for (size_t i = 0, f = 0; i < table->origin_count; i++) {
        while (reader->files[f].source.path != table->origins[i].path)
            f++;
        const size_t end =
            i + 1 < table->origin_count ? table->origins[i + 1].first_row : table->rows;
        rows[reader->is_divided ? rt_rank(reader->context) : f] +=
            (int64_t)(end - table->origins[i].first_row);
    }
    RT_TRY(rt_all_reduce(reader->context, rows, count, RT_SUM_INT64));
    for (size_t i = 0; i < count; i++)
        table->holdings[i] =
            (rt_holding){reader->is_divided ? i : reader->files[i].owner, (size_t)rows[i]};
    table->holding_count = count;
    return RT_OK;
}
