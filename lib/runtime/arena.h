/* More of arenas, for the layers. frontend/runtime.h has the rest. */
#ifndef RT_RUNTIME_ARENA_H
#define RT_RUNTIME_ARENA_H

#include <reprotree/frontend/runtime.h>

/* As rt_arena_reserve, but an array that is outgrown stays in the arena, for those who still read
 * it. All of those together are smaller than the last. */
RT_CHECKED rt_status rt_arena_reserve_shared(rt_arena *arena, void *pointer, size_t count,
                                             size_t size);
#define RT_RESERVE_SHARED(arena, array, count)                                                     \
    rt_arena_reserve_shared(arena, &(array), count, sizeof *(array))

/* Makes the arena the owner of something else, which is released at once if that fails. */
RT_CHECKED rt_status rt_arena_adopt(rt_arena *arena, void *resource, void (*release)(void *));

/* Frees one buffer early. */
void rt_arena_free(rt_arena *arena, void *buffer);

/* Moves the arena's buffers to a new owner, and leaves it empty. An object is built in a scoped
 * arena, which it takes over once nothing more can fail. */
rt_arena rt_arena_take(rt_arena *arena);

/* Adds the buffers of `other` to the arena's, and leaves it empty. */
void rt_arena_merge(rt_arena *arena, rt_arena *other);

#endif
