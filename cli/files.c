/* The files that a request names. */
#include "command.h"
#include "runtime/file.h"

#include <sys/stat.h>

static rt_status check_not_among(const char *output, const char *const *inputs, size_t count)
{
    struct stat out, in;
    if (stat(output, &out) != 0 || !S_ISREG(out.st_mode))
        return RT_OK;
    for (size_t i = 0; i < count; i++)
        if (stat(inputs[i], &in) == 0 && in.st_dev == out.st_dev && in.st_ino == out.st_ino)
            return RT_FAIL(RT_ERROR_ARGUMENT,
                           "%s is an input, and would be overwritten; choose another path for -o",
                           output);
    return RT_OK;
}

rt_status check_output(const request *r)
{
    RT_TRY(check_not_among(r->output, r->operands, r->operand_count));
    RT_TRY(check_not_among(r->output, r->valid, r->valid_count));
    return rt_check_writable(r->output);
}

rt_status read_model_and_data(rt_model **model, rt_table **table, const request *r,
                              const rt_context *context)
{
    RT_TRY(rt_model_load(model, r->operands[0]));
    rt_read_options reading = r->reading;
    reading.schema = rt_model_schema(*model);
    return rt_table_read(table, context, r->operands + 1, r->operand_count - 1, &reading);
}
