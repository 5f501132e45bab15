/* Writing files so that a failure loses nothing. */
#ifndef RT_RUNTIME_FILE_H
#define RT_RUNTIME_FILE_H

#include <reprotree/runtime.h>

#include <stdio.h>
#include <sys/stat.h>

static inline bool rt_is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Need not check its writes: the stream's error flag is checked afterwards. */
typedef rt_status rt_writer(FILE *stream, const void *content);

/* Writes a temporary file beside `path`, syncs it, and renames it to `path`, so that a reader, a
 * crash or a full disk finds the old file or the new one, whole. The old file's permissions and
 * any symbolic link to it are kept. A device, a pipe or standard output is written directly. */
RT_CHECKED rt_status rt_replace_file(const char *path, rt_writer *write, const void *content);

/* For a signal handler that ends the process: removes the temporary file of a call of
 * rt_replace_file that the signal interrupted on this thread. */
void rt_remove_unfinished_file(void);

/* Fails now if rt_replace_file plainly would later. */
RT_CHECKED rt_status rt_check_writable(const char *path);

/* Whether rt_replace_file would take the place of a file that is not empty. */
bool rt_would_discard_bytes(const char *path);

#endif
