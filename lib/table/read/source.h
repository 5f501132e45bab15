/* The content of a file or pipe, unpacked and in UTF-8. */
#ifndef RT_TABLE_READ_SOURCE_H
#define RT_TABLE_READ_SOURCE_H

#include "runtime/context.h"
#include "table/text/text.h"

#define RT_BOM "\uFEFF"
#define RT_NPY_MAGIC "\x93NUMPY"

typedef struct rt_source {
    const char *path; /* as messages spell it */
    bool is_standard_input;
    const char *encoding; /* or NULL for UTF-8 */
    rt_text content;      /* a .npy array, or else text with no BOM and no NUL */
    rt_text part;         /* the whole lines of a text that this rank reads; all of an array */
    rt_arena arena;       /* holds the content, or a plain file's mapping */
} rt_source;

/* A source with no content, as that of another rank. "-" is standard input. */
rt_source rt_source_named(const char *path, const char *encoding);

/* Takes one of so many parts of about equal length. Only that part of a plain file is read, and
 * checked for NUL. Release its arena even if this fails. */
RT_CHECKED rt_status rt_source_open(rt_source *source, const rt_context *context, size_t part,
                                    size_t parts);

/* Fails, with the format's name, if a file that starts so is of a known one that has no reader. */
RT_CHECKED rt_status rt_refuse_foreign_format(rt_text head, const char *path);

#endif
