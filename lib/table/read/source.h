/* The bytes of a file, pipe or gzip stream. */
#ifndef RT_TABLE_READ_SOURCE_H
#define RT_TABLE_READ_SOURCE_H

#include "table/read/text.h"

#define RT_BOM "\uFEFF"
#define RT_NPY_MAGIC "\x93NUMPY"

typedef struct rt_source {
    const char *path; /* as messages spell it */
    rt_text content;  /* a .npy array, or else text with no BOM and no NUL */
    void *mapping;    /* of a plain file; NULL if the content is in the arena */
    size_t mapping_bytes;
} rt_source;

/* "-" is standard input. Close the source even if this fails. */
RT_CHECKED rt_status rt_source_open(rt_source *source, rt_arena *arena, const char *path);
void rt_source_close(rt_source *source);

#endif
