/* The values of options: counts, numbers and choices. */
#include "support/command.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

rt_status take_count(uint64_t *value, const char *name, const char *text, uint64_t least,
                     uint64_t most)
{
    char *end = NULL;
    errno = 0;
    *value = strtoull(text, &end, 10);
    if (isdigit((unsigned char)*text) && !*end && !errno && *value >= least && *value <= most)
        return RT_OK;
    return RT_FAIL(RT_ERROR_ARGUMENT,
                   "--%s must be a whole number from %" PRIu64 " to %" PRIu64 ", not %s", name,
                   least, most, rt_quote(text).text);
}

rt_status take_number(double *value, const char *name, const char *text)
{
    if (rt_parse_real(value, text))
        return RT_OK;
    return RT_FAIL(RT_ERROR_ARGUMENT, "--%s must be a number, not %s", name, rt_quote(text).text);
}

rt_status take_choice(uint64_t *place, const char *name, const char *text, const char *choices)
{
    const char *choice = choices;
    for (*place = 0; *choice; ++*place) {
        const size_t length = strcspn(choice, "|");
        if (strlen(text) == length && !strncasecmp(choice, text, length))
            return RT_OK;
        choice += length + (choice[length] == '|');
    }
    return RT_FAIL(RT_ERROR_ARGUMENT, "--%s must be one of %s, not %s", name, choices,
                   rt_quote(text).text);
}
