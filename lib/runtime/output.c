/* Telling a writer's own earlier output from any other file. */
#include "runtime/file.h"

#include "runtime/arena.h"
#include "runtime/messages/error.h"

#include <errno.h>
#include <string.h>

enum { TOP_BYTES = 1 << 16 };

static bool is_of_kind(const char *top, size_t bytes, const rt_output_kind *kind)
{
    return kind->json_mark ? top[strspn(top, " \t\r\n")] == '{' && strstr(top, kind->json_mark)
                           : kind->recognises(top, bytes);
}

rt_status rt_check_output(const char *path, const rt_output_kind *kind)
{
    RT_TRY(rt_check_writable(path));
    if (!rt_would_discard_bytes(path))
        return RT_OK;
    RT_SCOPED rt_arena scratch = {0};
    char *top = RT_NEW(&scratch, char, TOP_BYTES + 1);
    RT_TRY(rt_arena_status(&scratch));
    FILE *old = fopen(path, "rb");
    if (!old)
        return RT_FAIL(RT_ERROR_FILE,
                       "%s: cannot see what would be overwritten: %s; choose another path", path,
                       strerror(errno));
    const size_t bytes = fread(top, 1, TOP_BYTES, old);
    fclose(old);
    if (!is_of_kind(top, bytes, kind))
        return RT_FAIL(RT_ERROR_FILE,
                       "%s is not %s, and would be overwritten; choose another path for the "
                       "output, or remove that file first",
                       path, kind->name);
    return RT_OK;
}

rt_status rt_write_output(const char *path, const rt_output_kind *kind, rt_writer *write,
                          const void *content)
{
    RT_TRY(rt_check_output(path, kind));
    return rt_replace_file(path, write, content);
}
