/* Paths that name another file for each rank. */
#include "runtime/collective/collective.h"

#include <reprotree/frontend/table.h>
#include <string.h>
#include <unistd.h>

const char *rt_path_of_rank(rt_arena *arena, const char *path, size_t rank)
{
    enum { MOST_DIGITS = 10 };
    for (const char *mark; path && (mark = strstr(path, RT_RANK_MARK));) {
        const size_t bytes = strlen(path) + MOST_DIGITS;
        char *own = RT_NEW(arena, char, bytes);
        if (own)
            snprintf(own, bytes, "%.*s%zu%s", (int)(mark - path), path, rank,
                     mark + strlen(RT_RANK_MARK));
        path = own;
    }
    return path;
}

rt_status rt_table_read_by_rank(rt_table **table, const rt_context *context,
                                const char *const *paths, size_t path_count,
                                const rt_read_options *options)
{
    RT_SCOPED rt_arena scratch = {0};
    rt_read_options reading;
    RT_TRY(rt_copy_sized(&reading, sizeof reading, options, "rt_read_options"));
    const char **own = RT_NEW(&scratch, const char *, path_count);
    reading.own_files = path_count && strstr(paths[0], RT_RANK_MARK);
    for (size_t i = 0; own && i < path_count; i++) {
        if (!strstr(paths[i], RT_RANK_MARK) == reading.own_files)
            return RT_FAIL(RT_ERROR_ARGUMENT,
                           "put %s in the names of all of a table's files, or of none",
                           RT_RANK_MARK);
        own[i] = rt_path_of_rank(&scratch, paths[i], rt_rank(context));
        const char *next = rt_path_of_rank(&scratch, paths[i], rt_ranks(context));
        if (reading.own_files && next && access(next, F_OK) == 0)
            return RT_FAIL(RT_ERROR_ARGUMENT,
                           "%s has a file for rank %zu too, whose rows would be left out; start "
                           "more ranks, or list all of the files",
                           paths[i], rt_ranks(context));
    }
    RT_TRY(rt_arena_status(&scratch));
    return rt_table_read(table, context, own, path_count, &reading);
}
