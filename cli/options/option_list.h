/* All of a command's options. */
#ifndef CLI_OPTIONS_OPTION_LIST_H
#define CLI_OPTIONS_OPTION_LIST_H

#include "support/command.h"

typedef struct option_list {
    rt_arena *arena;
    option *options;
    size_t count;
} option_list;

/* Its own, and then the shared options and the settings that it takes. */
RT_CHECKED rt_status list_options(option_list *list, rt_arena *arena, const command *c);

static inline bool has_letter(const option *o)
{
    return o->key < KEY_JSON;
}

/* A setting has a key for each of its names. */
enum { KEYS_PER_SETTING = 16 };

#endif
