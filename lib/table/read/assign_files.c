/* Which rank reads which file, or which part of the only one. */
#include "table/read/reader.h"

#include "runtime/collective/agree.h"

#include <sys/stat.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define OWN_FILES "to give each rank a file of its own, use {own_files}"

static void close_source(void *source)
{
    rt_arena_release(&((rt_source *)source)->arena);
}

static rt_status add_file(rt_binding *binding, const char *path, size_t owner)
{
    rt_source *source = RT_NEW(&binding->scratch, rt_source, 1);
    RT_TRY(RT_RESERVE(&binding->scratch, binding->files, binding->file_count + 1));
    path = rt_arena_string(&binding->table->arena, path); /* for the origins */
    RT_TRY(rt_arena_status(&binding->table->arena));
    RT_TRY(rt_arena_status(&binding->scratch));
    *source = rt_source_named(path, binding->options.encoding);
    binding->files[binding->file_count++] = (rt_file){source->path, source, .owner = owner};
    return rt_arena_adopt(&binding->scratch, source, close_source);
}

static rt_status list_own_files(rt_binding *binding, const char *const *paths, size_t count)
{
    RT_SCOPED_PACKET packet = {0};
    size_t owner = rt_rank(binding->context);
    for (size_t i = 0; i < count; i++) {
        rt_packet_put(&packet, &owner, sizeof owner);
        rt_packet_put_text(&packet, paths[i]);
    }
    RT_TRY(rt_packet_gather(&packet, binding->context));
    while (rt_packet_has_more(&packet)) {
        rt_packet_take(&owner, &packet, sizeof owner);
        RT_TRY(add_file(binding, rt_packet_take_text(&packet), owner));
    }
    return RT_OK;
}

static rt_status agree_on_paths(rt_binding *binding, const char *const *paths, size_t count)
{
    rt_fact *facts = RT_NEW(&binding->scratch, rt_fact, count);
    RT_TRY(rt_arena_status(&binding->scratch));
    for (size_t i = 0; i < count; i++)
        facts[i] = (rt_fact){"their files", paths[i]};
    const rt_status status = rt_agree_on_facts(binding->context, facts, count);
    return status == RT_ERROR_ARGUMENT ? RT_FAIL(status, "%s, or " OWN_FILES, rt_error_message())
                                       : status;
}

static bool is_stream(const char *path)
{
    struct stat file;
    return !strcmp(path, "-") || (stat(path, &file) == 0 && !S_ISREG(file.st_mode));
}

/* Streams go to rank 0, as mpirun gives standard input to no other. */
static rt_status list_shared_files(rt_binding *binding, const char *const *paths, size_t count)
{
    const rt_context *context = binding->context;
    RT_TRY(agree_on_paths(binding, paths, count));
    bool *streams = RT_NEW(&binding->scratch, bool, count);
    RT_TRY(rt_arena_status(&binding->scratch));
    for (size_t i = 0; rt_rank(context) == 0 && i < count; i++)
        streams[i] = is_stream(paths[i]);
    RT_TRY(rt_broadcast(context, 0, streams, count * sizeof *streams));
    for (size_t i = 0; i < count; i++)
        RT_TRY(add_file(binding, paths[i], streams[i] ? 0 : i % rt_ranks(context)));
    binding->is_divided = count == 1 && rt_ranks(context) > 1 && !streams[0];
    return RT_OK;
}

/* Hosts may hold different files under one name, and dividing those would lose rows unseen. */
static rt_status agree_on_content(const rt_binding *binding)
{
    enum { END_BYTES = 1 << 16 };
    const rt_text content = binding->files->source->content;
    const size_t end = rt_min(content.length, END_BYTES);
    const uint64_t marks[] = {content.length, XXH3_64bits(content.at, end),
                              XXH3_64bits(rt_text_end(content) - end, end)};
    const rt_phrase complaint = rt_phrase_of(
        "the contents of %.256s, which they are to divide; " OWN_FILES, binding->files->path);
    return rt_agree_on_bytes(binding->context, marks, sizeof marks, complaint.text);
}

rt_status rt_assign_files(rt_binding *binding, const char *const *paths, size_t path_count)
{
    const rt_context *context = binding->context;
    RT_TRY(binding->options.own_files ? list_own_files(binding, paths, path_count)
                                      : list_shared_files(binding, paths, path_count));
    if (!binding->file_count)
        return RT_FAIL(RT_ERROR_ARGUMENT, "no data file was given");
    if (rt_ranks(context) > 1)
        binding->table->title =
            rt_arena_string(&binding->table->arena,
                            rt_name_files(binding->files->path, binding->file_count - 1).text);

    if (binding->is_divided) {
        RT_TRY(
            rt_source_open(binding->files->source, context, rt_rank(context), rt_ranks(context)));
        return agree_on_content(binding);
    }
    for (rt_file *file = binding->files; file < binding->files + binding->file_count; file++)
        if (rt_reads_file(binding, file))
            RT_TRY(rt_source_open(file->source, context, 0, 1));
    return RT_OK;
}
