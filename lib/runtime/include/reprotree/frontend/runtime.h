/* For writing a front end, such as the command line: the library's own ways of raising errors,
 * keeping memory, replacing files and calling other ranks.
 *
 * Unlike the other headers, those in frontend/ may change with each minor version. */
#ifndef REPROTREE_FRONTEND_RUNTIME_H
#define REPROTREE_FRONTEND_RUNTIME_H

#include <reprotree/runtime.h>

#include <stdio.h>
#include <sys/stat.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* ---- Errors and messages ----
 *
 * A format marks an option as {base_margin}, or with a value as {header=yes}, by its name in the C
 * API. Only formats are searched for marks, so users' text is never taken for one. */

enum { RT_MESSAGE_BYTES = 1024, RT_OPTION_BYTES = 64 };

/* `value` is NULL for the option alone. It may be a conversion such as %s, and must be copied as it
 * is; the rest of the text may hold no '%'. */
typedef void rt_option_speller(char text[RT_OPTION_BYTES], const char *option, const char *value);

/* By default an option is an argument, as C and Python have it: `label`, `header="yes"`. A front
 * end with other words calls this before it starts a thread. */
void rt_spell_options_with(rt_option_speller *speller);

#define RT_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Sets this thread's message, with its marks spelled and its control characters escaped. An
 * argument may be rt_error_message() itself. */
RT_PRINTF(1) void rt_set_error(const char *format, ...);

#define RT_FAIL(status, ...) (rt_set_error(__VA_ARGS__), (status))

#define RT_TRY(call)                                                                               \
    do {                                                                                           \
        const rt_status tried = (call);                                                            \
        if (tried != RT_OK)                                                                        \
            return tried;                                                                          \
    } while (0)

/* Tells the user something, as a rule from rank 0 only. Not for worker threads. */
RT_PRINTF(3) void rt_say(const rt_context *context, rt_severity severity, const char *format, ...);

/* A phrase for a message, returned by value so that it can stand in an argument list. */
typedef struct rt_phrase {
    char text[400];
} rt_phrase;

/* Composed as a message is, and cut short if it must be. */
RT_PRINTF(1) rt_phrase rt_phrase_of(const char *format, ...);

/* Users' text in quotes, escaped and cut short at a character boundary. */
rt_phrase rt_quote(const char *text);

static inline const char *rt_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* Users' text, with each control character spelled as in JSON, so that a terminal obeys none. */
void rt_write_escaped(FILE *stream, const char *text);

/* ---- Memory ----
 *
 * Arenas own buffers that are released together.
 *
 * A failed allocation returns NULL and is remembered, so a run of allocations needs one check:
 *
 *     RT_SCOPED rt_arena scratch = {0};
 *     double *x = RT_NEW(&scratch, double, n), *y = RT_NEW(&scratch, double, n);
 *     RT_TRY(rt_arena_status(&scratch));
 *
 * An arena belongs to one thread at a time, and may be moved by assignment. */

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

RT_CHECKED rt_status rt_arena_status(const rt_arena *arena);
void rt_arena_release(rt_arena *arena);

/* ---- Files ---- */

static inline bool rt_is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Need not check its writes: the stream's error flag is checked afterwards. */
typedef rt_status rt_writer(FILE *stream, const void *content);

/* What one writer makes. Both ways of telling it see only the top of a file, which is cut
 * anywhere and then has a null byte. */
typedef struct rt_output_kind {
    const char *name;                                  /* as in "is not a model" */
    const char *json_mark;                             /* a text that such a JSON object holds; */
    bool (*recognises)(const char *top, size_t bytes); /* or else a test */
} rt_output_kind;

/* Fails if `path` cannot be written, or would replace anything but an empty file or this kind. */
RT_CHECKED rt_status rt_check_output(const char *path, const rt_output_kind *kind);

/* That check. It then writes a temporary file and renames it, so that a failure loses nothing. */
RT_CHECKED rt_status rt_write_output(const char *path, const rt_output_kind *kind, rt_writer *write,
                                     const void *content);

/* For a signal handler that ends the process: removes the temporary file of a call of
 * rt_write_output that is under way, on any thread. */
void rt_remove_unfinished_file(void);

/* ---- Ranks. All make the same calls. ---- */

RT_CHECKED rt_status rt_all_reduce(const rt_context *context, void *values, size_t count,
                                   rt_reduction op);

/* The sum, minimum or maximum of one size over the ranks. */
RT_CHECKED rt_status rt_all_reduce_size(const rt_context *context, size_t *value, rt_reduction op);

/* Sets the flag on every rank if it is set on any. */
RT_CHECKED rt_status rt_any(const rt_context *context, bool *flag);

/* Returns once every rank has called it, or one has failed. */
RT_CHECKED rt_status rt_barrier(const rt_context *context);

/* Every rank's object, of as many bytes, end to end in rank order. */
RT_CHECKED rt_status rt_all_gather_equal(void *all, const rt_context *context, const void *mine,
                                         size_t bytes);

/* All ranks make the call, but only those two pass a buffer, and they may be one. */
RT_CHECKED rt_status rt_hand_over(const rt_context *context, size_t to, void *in, size_t from,
                                  const void *out, size_t bytes);

typedef struct rt_fact {
    const char *name, *value; /* a value of NULL was not given */
} rt_fact;

/* Names the first fact that differs, with both of its values. The lists may differ in length. */
RT_CHECKED rt_status rt_agree_on_facts(const rt_context *context, const rt_fact *facts,
                                       size_t count);

/* ---- Memory on the context's device ---- */

/* Sets the pointer at `pointer` to a new array that the arena owns. Its contents are unknown. */
RT_CHECKED rt_status rt_device_array(void *pointer, rt_arena *arena, const rt_context *context,
                                     size_t count, size_t size);
#define RT_NEW_ON_DEVICE(array, arena, context, count)                                             \
    rt_device_array(&(array), arena, context, count, sizeof *(array))

/* Moves one of the arena's own buffers to the device, and changes the pointer at `pointer`. */
RT_CHECKED rt_status rt_move_to_device(void *pointer, rt_arena *arena, const rt_context *context,
                                       size_t bytes);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
