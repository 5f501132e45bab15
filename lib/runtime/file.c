#include "runtime/file.h"

#include "runtime/messages/error.h"

#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static rt_status cannot_write(const char *path, int error)
{
    const bool full = error == ENOSPC || error == EDQUOT || error == EFBIG;
    return RT_FAIL(RT_ERROR_FILE, "%s: cannot write: %s; %schoose another path", path,
                   strerror(error), full ? "free some space, or " : "");
}

static rt_status write_and_close(FILE *stream, const char *path, bool sync, rt_writer *write,
                                 const void *content)
{
    rt_status status = write(stream, content);
    if (fflush(stream) != 0 || ferror(stream) || (sync && fsync(fileno(stream)) != 0))
        status = cannot_write(path, errno);
    if (fclose(stream) != 0 && status == RT_OK)
        status = cannot_write(path, errno);
    return status;
}

static const char *name_in(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* One temporary file of the process, from just before it is created, so that no signal finds it
 * unnamed. A second one at the same time goes unnoted. */
static char unfinished[PATH_MAX];
static atomic_int unfinished_state;
enum { UNUSED, BUSY, NOTED };
static _Thread_local bool is_noted;

static bool change_state(int from, int to)
{
    return atomic_compare_exchange_strong(&unfinished_state, &from, to);
}

static void note_unfinished(const char temporary[PATH_MAX])
{
    if (!(is_noted = change_state(UNUSED, BUSY)))
        return;
    memcpy(unfinished, temporary, strlen(temporary) + 1);
    unfinished_state = NOTED;
}

static void forget_unfinished(void)
{
    if (is_noted)
        change_state(NOTED, UNUSED);
    is_noted = false;
}

void rt_remove_unfinished_file(void)
{
    if (change_state(NOTED, BUSY))
        unlink(unfinished);
}

/* mkstemp would ignore the umask. The target's own name may be too long to add to. */
static FILE *create_beside(char temporary[PATH_MAX], const char *target)
{
    const int folder_length = (int)(name_in(target) - target);
    for (unsigned attempt = 0;; attempt++) {
        if (snprintf(temporary, PATH_MAX, "%.*sreprotree-%ld-%u.tmp", folder_length, target,
                     (long)getpid(), attempt) >= PATH_MAX) {
            errno = ENAMETOOLONG;
            return NULL;
        }
        note_unfinished(temporary);
        FILE *stream = fopen(temporary, "wbx");
        if (stream || errno != EEXIST)
            return stream;
        forget_unfinished();
    }
}

/* Such as /dev/stdout, which a shell may have opened on a file for appending. */
static bool is_standard_output(const char *path, const struct stat *file)
{
    struct stat link, out;
    return lstat(path, &link) == 0 && !S_ISREG(link.st_mode) && fstat(STDOUT_FILENO, &out) == 0 &&
           rt_is_same_file(&out, file);
}

static bool is_written_directly(const char *path, const struct stat *file)
{
    return !S_ISREG(file->st_mode) || is_standard_output(path, file);
}

/* The file that is replaced, which is not a symbolic link to it. */
static const char *target_of(char resolved[PATH_MAX], const char *path)
{
    return realpath(path, resolved) ? resolved : path;
}

static rt_status write_and_rename(const char *path, const struct stat *old,
                                  char temporary[PATH_MAX], rt_writer *write, const void *content)
{
    char resolved[PATH_MAX];
    const char *target = target_of(resolved, path);
    FILE *stream = create_beside(temporary, target);
    if (!stream)
        return cannot_write(path, errno);
    if (old)
        fchmod(fileno(stream), old->st_mode & 0777);
    rt_status status = write_and_close(stream, path, true, write, content);
    if (status == RT_OK && rename(temporary, target) != 0)
        status = cannot_write(path, errno);
    if (status != RT_OK)
        unlink(temporary);
    return status;
}

rt_status rt_replace_file(const char *path, rt_writer *write, const void *content)
{
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    if (exists && is_written_directly(path, &old)) {
        FILE *stream = fopen(path, "ab");
        return stream ? write_and_close(stream, path, false, write, content)
                      : cannot_write(path, errno);
    }

    char temporary[PATH_MAX];
    const rt_status status =
        write_and_rename(path, exists ? &old : NULL, temporary, write, content);
    forget_unfinished();
    return status;
}

rt_status rt_check_writable(const char *path)
{
    struct stat old;
    if (stat(path, &old) != 0) {
        if (errno != ENOENT || !*name_in(path))
            return cannot_write(path, errno);
    } else if (is_written_directly(path, &old)) {
        return S_ISDIR(old.st_mode) ? cannot_write(path, EISDIR) : RT_OK;
    }
    char resolved[PATH_MAX], folder[PATH_MAX];
    const char *target = target_of(resolved, path);
    snprintf(folder, sizeof folder, "%.*s.", (int)(name_in(target) - target), target);
    return access(folder, W_OK | X_OK) == 0 ? RT_OK : cannot_write(path, errno);
}

bool rt_would_discard_bytes(const char *path)
{
    struct stat old;
    return stat(path, &old) == 0 && !is_written_directly(path, &old) && old.st_size > 0;
}
