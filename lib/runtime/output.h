/* Keeping a mistaken path, such as `-o part*.csv` expands to, from replacing a user's file. */
#ifndef RT_RUNTIME_OUTPUT_H
#define RT_RUNTIME_OUTPUT_H

#include "runtime/file.h"

/* What one writer makes. Both ways of telling it see only the top of a file, which is cut
 * anywhere and then has a null byte. */
typedef struct rt_output_kind {
    const char *name;                                  /* as in "is not a model" */
    const char *json_mark;                             /* a text that such a JSON object holds; */
    bool (*recognises)(const char *top, size_t bytes); /* or else a test */
} rt_output_kind;

/* Fails if `path` cannot be written, or would replace anything but an empty file or this kind. */
RT_CHECKED rt_status rt_check_output(const char *path, const rt_output_kind *kind);

/* That check, and then rt_replace_file. */
RT_CHECKED rt_status rt_write_output(const char *path, const rt_output_kind *kind, rt_writer *write,
                                     const void *content);

#endif
