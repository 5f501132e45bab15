/* All of a command's options, as argp takes them. */
#ifndef CLI_OPTIONS_OPTION_LIST_H
#define CLI_OPTIONS_OPTION_LIST_H

#include "support/command.h"

typedef struct option_list {
    rt_arena *arena;
    struct argp_option *options; /* ends with zeros */
    size_t count;
    const char *heading;
    int group; /* argp keeps groups in order, and sorts within each */
} option_list;

/* Its own, and then the shared options and the settings that it takes. */
RT_CHECKED rt_status list_options(option_list *list, rt_arena *arena, const command *c);

/* A setting has a key for each of its names. */
enum { KEYS_PER_SETTING = 16 };

#endif
