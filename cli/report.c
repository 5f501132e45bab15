#include "report.h"

#include "command.h"
#include "progress.h"
#include "table/number.h"

#include <math.h>

void print_error(const char *text)
{
    erase_progress();
    fprintf(stderr, "reprotree: error: %s\n", text);
}

void print_message(void *user, rt_severity severity, const char *text)
{
    const request *r = user;
    if (severity == RT_NOTE && r->quiet)
        return;
    erase_progress();
    fprintf(stderr, "%s%s\n", severity == RT_WARNING ? "reprotree: warning: " : "", text);
}

json_t *json_double(double value)
{
    return isfinite(value) ? json_real(value) : json_string(rt_spell_number(value).text);
}

rt_status print_json(json_t *value)
{
    if (!value)
        return RT_FAIL(RT_ERROR_MEMORY, "out of memory");
    json_dumpf(value, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(17));
    putchar('\n');
    json_decref(value);
    return RT_OK;
}
