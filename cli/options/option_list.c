#include "options/option_list.h"

#include <string.h>

typedef struct shared_option {
    unsigned needs;
    const char *heading;
    option option;
} shared_option;

static const shared_option before_settings[] = {
    {TAKES_FILES, "Data",
     OPTION("label", KEY_LABEL, "COL",
            "The column to predict, or several for a regression. COL is a name, else an index from "
            "0. LibSVM needs none")},
    {TAKES_FILES, "Data", OPTION("weight", KEY_WEIGHT, "COL", "The column of row weights")},
    {TAKES_FILES, "Data",
     OPTION("group", KEY_GROUP, "COL", "The column of query ids, for ranking. LibSVM has qid:")},
    {TAKES_FILES, "Data",
     OPTION("base-margin", KEY_BASE_MARGIN, "COLS",
            "The columns of the margins that rows start from, one for each output")},
    {TAKES_FILES, "Data",
     OPTION("ignore", KEY_IGNORE, "COLS", "Columns to leave out, separated by commas")},
    {TAKES_TRAINING, "Data",
     OPTION("categorical", KEY_CATEGORICAL, "COLS",
            "Columns that are categories even if they hold numbers")},
    {TAKES_FILES, "Data",
     OPTION("missing", KEY_MISSING, "LIST",
            "The spellings of a missing cell, in place of NA, NaN, null and the like")},
    {TAKES_FILES, "Data", HEADER_OPTION},
    {TAKES_FILES, "Data", DELIMITER_OPTION},
    {TAKES_FILES, "Data", ENCODING_OPTION},
    {TAKES_FILES, "Data", DECIMAL_OPTION},
    {TAKES_FILES, "Data",
     OPTION("date-order", KEY_DATE_ORDER, "NAME",
            "dmy, mdy or ymd, where the cells leave it open, as 03/04/2024 does")},
    {TAKES_FILES, "Data", AS_IS_OPTION},
};

#define EXECUTION "Execution (none of these changes a result)"

static const shared_option after_settings[] = {
    {TAKES_EXECUTION, EXECUTION,
     OPTION("threads", KEY_THREADS, "N",
            "Threads to use (default: one for each core that it may use)")},
    {TAKES_EXECUTION | TAKES_MPI, EXECUTION, MPI_OPTION},
    {TAKES_EXECUTION | TAKES_MPI, EXECUTION, TIMEOUT_OPTION},
    {TAKES_EXECUTION, EXECUTION, ISA_OPTION},
    {TAKES_EXECUTION, EXECUTION, DEVICE_OPTION},
    {TAKES_EXECUTION, EXECUTION, BLOCK_THREADS_OPTION},
    {TAKES_EXECUTION, EXECUTION,
     OPTION("schedule", KEY_SCHEDULE, "NAME", "dynamic, static, guided or openmp")},
    {TAKES_TRAINING, EXECUTION,
     OPTION("evaluator", KEY_EVALUATOR, "NAME", "auto, device-wide or per-segment")},
    {TAKES_TRAINING, EXECUTION,
     OPTION("histogram-mib", KEY_HISTOGRAM_MIB, "N",
            "Memory for the histograms of open nodes (default: 64; more on a GPU)")},
    {TAKES_JSON, "Output", OPTION("json", KEY_JSON, NULL, "Print the result as JSON")},
    {TAKES_FILES, "Output", QUIET_OPTION},
    {0, "Output", OPTION("help", KEY_HELP, NULL, "Print this help")},
};

static rt_status add_option(option_list *list, const char *heading, option o)
{
    RT_TRY(RT_RESERVE(list->arena, list->options, list->count + 1));
    o.heading = heading;
    list->options[list->count++] = o;
    return RT_OK;
}

static rt_status add_shared(option_list *list, unsigned takes, const shared_option *shared,
                            size_t count)
{
    for (size_t i = 0; i < count; i++)
        if ((takes & shared[i].needs) == shared[i].needs)
            RT_TRY(add_option(list, shared[i].heading, shared[i].option));
    return RT_OK;
}

enum { SHOWN_ALIASES = 2 };

static rt_status add_settings(option_list *list)
{
    const rt_setting_info *info = NULL;
    for (size_t i = 0; (info = rt_setting_at(i)); i++) {
        char range[RT_SETTING_TEXT_BYTES], help[RT_MESSAGE_BYTES];
        rt_setting_range(range, i);
        snprintf(help, sizeof help, "%s. Takes %s (default: %s)", info->help, range,
                 info->default_value);
        option o = OPTION(info->name, KEY_FIRST_SETTING + (int)i * KEYS_PER_SETTING,
                          info->placeholder, rt_arena_string(list->arena, help));
        RT_TRY(add_option(list, info->group, o));
        o.help = NULL;
        for (const char *const *alias = info->aliases; (o.name = *alias); alias++) {
            o.key++;
            o.is_hidden = alias - info->aliases >= SHOWN_ALIASES;
            RT_TRY(add_option(list, info->group, o));
        }
    }
    return rt_arena_status(list->arena);
}

/* They come last, so that an option of ours keeps its name. */
static rt_status add_peer_settings(option_list *list)
{
    option o = {.key = KEY_FIRST_PEER_SETTING, .value = "VALUE", .is_hidden = true};
    for (; (o.name = rt_peer_setting_at((size_t)(o.key - KEY_FIRST_PEER_SETTING))); o.key++)
        RT_TRY(add_option(list, "", o));
    return RT_OK;
}

rt_status list_options(option_list *list, rt_arena *arena, const command *c)
{
    *list = (option_list){.arena = arena};
    const char *heading = "";
    for (const option *own = c->options; own && (own->name || own->heading); own++) {
        if (own->name)
            RT_TRY(add_option(list, heading, *own));
        else
            heading = own->heading;
    }
    RT_TRY(add_shared(list, c->takes, before_settings, COUNT_OF(before_settings)));
    if (c->takes & TAKES_TRAINING)
        RT_TRY(add_settings(list));
    RT_TRY(add_shared(list, c->takes, after_settings, COUNT_OF(after_settings)));
    return c->takes & TAKES_TRAINING ? add_peer_settings(list) : RT_OK;
}
