/* Writing files so that a failure loses nothing. */
#ifndef RT_RUNTIME_FILE_H
#define RT_RUNTIME_FILE_H

#include <reprotree/frontend/runtime.h>

/* Writes a temporary file beside `path`, syncs it, and renames it to `path`, so that a reader, a
 * crash or a full disk finds the old file or the new one, whole. The old file's permissions and
 * any symbolic link to it are kept. A device, a pipe or standard output is written directly. */
RT_CHECKED rt_status rt_replace_file(const char *path, rt_writer *write, const void *content);

/* Fails now if rt_replace_file plainly would later. */
RT_CHECKED rt_status rt_check_writable(const char *path);

/* Whether rt_replace_file would take the place of a file that is not empty. */
bool rt_would_discard_bytes(const char *path);

#endif
