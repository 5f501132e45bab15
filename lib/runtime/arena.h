/* Arenas own buffers that are released together.
 *
 * A failed allocation returns NULL and is remembered, so a run of allocations needs one check:
 *
 *     RT_SCOPED rt_arena scratch = {0};
 *     double *x = RT_NEW(&scratch, double, n), *y = RT_NEW(&scratch, double, n);
 *     RT_TRY(rt_arena_status(&scratch));
 *
 * An arena belongs to one thread at a time, and may be moved by assignment. */
#ifndef RT_RUNTIME_ARENA_H
#define RT_RUNTIME_ARENA_H

#include <reprotree/runtime.h>

typedef struct rt_arena {
    struct rt_block *newest;
    size_t refused_bytes; /* of the first allocation that failed */
} rt_arena;

/* Releases a local arena when it goes out of scope. */
#define RT_SCOPED __attribute__((cleanup(rt_arena_release)))

/* Zeroed, and aligned to a cache line. A large buffer takes memory only as it is touched, in huge
 * pages where the system has them. */
enum { RT_CACHE_LINE = 64 };
void *rt_arena_array(rt_arena *arena, size_t count, size_t size);
#define RT_NEW(arena, type, count) ((type *)rt_arena_array(arena, count, sizeof(type)))

char *rt_arena_string(rt_arena *arena, const char *text); /* NULL stays NULL */

/* Makes the array at `*pointer` (NULL at first) hold at least `count` items, by doubling. New
 * items are zero. On failure the array is unchanged. */
RT_CHECKED rt_status rt_arena_reserve(rt_arena *arena, void *pointer, size_t count, size_t size);
#define RT_RESERVE(arena, array, count) rt_arena_reserve(arena, &(array), count, sizeof *(array))

/* The same, but an array that is outgrown stays in the arena, for those who still read it. All of
 * those together are smaller than the last. */
RT_CHECKED rt_status rt_arena_reserve_shared(rt_arena *arena, void *pointer, size_t count,
                                             size_t size);
#define RT_RESERVE_SHARED(arena, array, count)                                                     \
    rt_arena_reserve_shared(arena, &(array), count, sizeof *(array))

RT_CHECKED rt_status rt_arena_status(const rt_arena *arena);

/* Makes the arena the owner of something else, which is released at once if that fails. */
RT_CHECKED rt_status rt_arena_adopt(rt_arena *arena, void *resource, void (*release)(void *));

/* Frees one buffer early. */
void rt_arena_free(rt_arena *arena, void *buffer);
void rt_arena_release(rt_arena *arena);

/* Moves the arena's buffers to a new owner, and leaves it empty. An object is built in a scoped
 * arena, which it takes over once nothing more can fail. */
rt_arena rt_arena_take(rt_arena *arena);

/* Adds the buffers of `other` to the arena's, and leaves it empty. */
void rt_arena_merge(rt_arena *arena, rt_arena *other);

#endif
