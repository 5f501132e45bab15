/* Scratch memory, for the few operations that need any. */
#ifndef RS_JOB_MEMORY_H
#define RS_JOB_MEMORY_H

#include <stdlib.h>

enum { RS_PAGE_BYTES = 4096 };

/* Aligned to a cache line, and not cleared. NULL only if it is refused. */
void *rs_allocate(size_t count, size_t size);

/* Frees a `void *` at the end of its scope. */
#define RS_SCOPED __attribute__((cleanup(rs_free_at)))
void rs_free_at(void **memory);

#endif
