#include "options/flags.h"

#include <string.h>

static const command *running;

/* Those whose flag is not their name with hyphens. */
static const struct {
    const command *only_in;
    const char *name, *spelling;
    bool drops_value;
} exceptions[] = {
    {&sum_command, "label", .spelling = "--column"},
    {&sum_command, "weight", .spelling = "--times"},
    {&sum_command, "terms", "--list", .drops_value = true},
    {NULL, "own_files", .spelling = "{rank} in the name"},
};

static void spell_flag(char text[RT_OPTION_BYTES], const char *name, const char *value)
{
    snprintf(text, RT_OPTION_BYTES, "--%s", name);
    for (char *c = text; (c = strchr(c, '_'));)
        *c = '-';
    for (size_t i = 0; i < COUNT_OF(exceptions); i++) {
        if (strcmp(name, exceptions[i].name) != 0 ||
            (exceptions[i].only_in && exceptions[i].only_in != running))
            continue;
        snprintf(text, RT_OPTION_BYTES, "%s", exceptions[i].spelling);
        value = exceptions[i].drops_value ? NULL : value;
    }
    if (value)
        snprintf(text + strlen(text), RT_OPTION_BYTES - strlen(text), " %s", value);
}

void spell_options_as_flags(const command *c)
{
    running = c;
    rt_spell_options_with(spell_flag);
}
