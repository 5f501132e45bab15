#include "runtime/arena.h"

#include "runtime/loops.h"
#include "runtime/messages/error.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

typedef struct rt_block {
    _Alignas(RT_CACHE_LINE) struct rt_block *older;
    struct rt_block *newer;
    size_t bytes;
    void *adopted;
    void (*release)(void *adopted);
} rt_block;

#ifdef RT_SANITIZE /* AddressSanitizer guards only what comes from malloc. */
static const size_t mapped_from = SIZE_MAX;
#else
static const size_t mapped_from = (size_t)1 << 20;
#endif

static size_t footprint(size_t bytes)
{
    return sizeof(rt_block) + bytes;
}

static rt_block *block_create(size_t bytes)
{
    void *memory = NULL;
    if (bytes < mapped_from) {
        if (posix_memalign(&memory, RT_CACHE_LINE, footprint(bytes)) != 0)
            return NULL;
        return memset(memory, 0, footprint(bytes));
    }
    memory =
        mmap(NULL, footprint(bytes), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
#ifdef MADV_HUGEPAGE
    madvise(memory, footprint(bytes), MADV_HUGEPAGE);
#endif
    return memory;
}

static void block_free(rt_block *block)
{
    if (block->release)
        block->release(block->adopted);
    if (block->bytes < mapped_from)
        free(block);
    else
        munmap(block, footprint(block->bytes));
}

void *rt_arena_array(rt_arena *arena, size_t count, size_t size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes))
        bytes = SIZE_MAX;
    /* The system may promise more than it has, and then kill the process that touches it. */
    rt_block *block = bytes <= rt_machine()->memory_bytes ? block_create(bytes) : NULL;
    if (!block) {
        if (!arena->refused_bytes)
            arena->refused_bytes = rt_max(bytes, 1);
        return NULL;
    }
    *block = (rt_block){.older = arena->newest, .bytes = bytes};
    if (arena->newest)
        arena->newest->newer = block;
    arena->newest = block;
    return block + 1;
}

char *rt_arena_string(rt_arena *arena, const char *text)
{
    if (!text)
        return NULL;
    const size_t bytes = strlen(text) + 1;
    char *copy = RT_NEW(arena, char, bytes);
    return copy ? memcpy(copy, text, bytes) : NULL;
}

static rt_status grow(rt_arena *arena, void *pointer, size_t count, size_t size, bool keeps_old)
{
    void *old = NULL;
    memcpy(&old, pointer, sizeof old);
    const size_t old_bytes = old ? ((rt_block *)old - 1)->bytes : 0;
    if (old && count <= old_bytes / size)
        return RT_OK;
    void *grown = rt_arena_array(arena, rt_max(count, 2 * (old_bytes / size)), size);
    if (!grown)
        return rt_arena_status(arena);
    if (old)
        memcpy(grown, old, old_bytes);
    if (!keeps_old)
        rt_arena_free(arena, old);
    memcpy(pointer, &grown, sizeof grown);
    return RT_OK;
}

rt_status rt_arena_reserve(rt_arena *arena, void *pointer, size_t count, size_t size)
{
    return grow(arena, pointer, count, size, false);
}

rt_status rt_arena_reserve_shared(rt_arena *arena, void *pointer, size_t count, size_t size)
{
    return grow(arena, pointer, count, size, true);
}

rt_status rt_arena_status(const rt_arena *arena)
{
    if (arena->refused_bytes)
        return RT_FAIL(RT_ERROR_MEMORY, "out of memory: a buffer of %zu MiB was refused",
                       rt_ceil_div(arena->refused_bytes, (size_t)1 << 20));
    return RT_OK;
}

rt_status rt_arena_adopt(rt_arena *arena, void *resource, void (*release)(void *))
{
    if (!rt_arena_array(arena, 0, 1)) {
        release(resource);
        return rt_arena_status(arena);
    }
    arena->newest->adopted = resource;
    arena->newest->release = release;
    return RT_OK;
}

void rt_arena_free(rt_arena *arena, void *buffer)
{
    if (!buffer)
        return;
    rt_block *block = (rt_block *)buffer - 1;
    if (block->older)
        block->older->newer = block->newer;
    if (block->newer)
        block->newer->older = block->older;
    else
        arena->newest = block->older;
    block_free(block);
}

void rt_arena_release(rt_arena *arena)
{
    /* The arena may live in one of its own buffers. */
    rt_block *block = rt_arena_take(arena).newest;
    while (block) {
        rt_block *older = block->older;
        block_free(block);
        block = older;
    }
}

rt_arena rt_arena_take(rt_arena *arena)
{
    const rt_arena taken = *arena;
    *arena = (rt_arena){0};
    return taken;
}

void rt_arena_merge(rt_arena *arena, rt_arena *other)
{
    rt_block *newest = rt_arena_take(other).newest, *oldest = newest;
    if (!newest)
        return;
    while (oldest->older)
        oldest = oldest->older;
    oldest->older = arena->newest;
    if (arena->newest)
        arena->newest->newer = oldest;
    arena->newest = newest;
}
