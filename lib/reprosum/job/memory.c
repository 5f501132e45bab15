#include "reprosum/job/memory.h"

#include <stdint.h>

#ifdef _WIN32
#include <malloc.h>
#define aligned_alloc(alignment, bytes) _aligned_malloc(bytes, alignment)
#define free _aligned_free
#elif defined(__linux__)
#include <sys/mman.h>
#endif

enum { LINE_BYTES = 64, HUGE_PAGE_BYTES = 2 << 20 };

/* The first touch of small pages would take longer than the work that is done in them. */
void *rs_allocate(size_t count, size_t size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX)
        return NULL;
    const size_t alignment = bytes >= 2 * HUGE_PAGE_BYTES ? HUGE_PAGE_BYTES : LINE_BYTES;
    void *memory = aligned_alloc(alignment, (bytes / alignment + 1) * alignment);
#ifdef MADV_HUGEPAGE
    if (memory && alignment == HUGE_PAGE_BYTES)
        madvise(memory, bytes, MADV_HUGEPAGE);
#endif
    return memory;
}

void rs_free_at(void **memory)
{
    free(*memory);
}
