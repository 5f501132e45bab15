/* The files that a request names. */
#include "support/command.h"

#include <string.h>
#include <unistd.h>

bool has_suffix(const char *path, const char *suffix)
{
    const char *dot = path ? strrchr(path, '.') : NULL;
    return dot && !strcmp(dot, suffix);
}

rt_status read_table(rt_table **table, const request *r, const rt_context *context,
                     const char *const *paths, size_t count, rt_read_options options)
{
    options = options.terms ? options : rt_options_for_training(options, r->settings);
    return (r->mpi ? rt_table_read_by_rank : rt_table_read)(table, context, paths, count, &options);
}

static rt_status check_not_among(const request *r, const char *output, const char *flag,
                                 const char *const *inputs, size_t count)
{
    RT_SCOPED rt_arena scratch = {0};
    struct stat out, in;
    if (stat(output, &out) != 0 || !S_ISREG(out.st_mode))
        return RT_OK;
    for (size_t i = 0; i < count; i++) {
        const char *input = r->mpi ? rt_path_of_rank(&scratch, inputs[i], r->rank) : inputs[i];
        RT_TRY(rt_arena_status(&scratch));
        if ((strcmp(input, "-") != 0 ? stat(input, &in) : fstat(STDIN_FILENO, &in)) == 0 &&
            rt_is_same_file(&in, &out))
            return RT_FAIL(RT_ERROR_ARGUMENT,
                           "%s is an input, and would be overwritten; choose another path for %s",
                           output, flag);
    }
    return RT_OK;
}

/* `flag` is the option that names it. */
static rt_status check_path(const request *r, const char *output, const char *flag,
                            const rt_output_kind *kind)
{
    if (has_suffix(output, ".gz"))
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "%s: output is not compressed; leave off .gz, and run gzip", output);
    RT_TRY(check_not_among(r, output, flag, r->operands, r->operand_count));
    RT_TRY(check_not_among(r, output, flag, r->valid, r->valid_count));
    if (r->mpi && strstr(output, RT_RANK_MARK))
        return RT_FAIL(RT_ERROR_ARGUMENT, "%s: rank 0 writes one file for all; leave out %s",
                       output, RT_RANK_MARK);
    return r->rank == 0 ? rt_check_output(output, kind) : RT_OK;
}

rt_status check_output(request *r, const rt_output_kind *kind)
{
    if (r->output && !strcmp(r->output, "-"))
        r->output = NULL;
    return r->output ? check_path(r, r->output, "-o", kind) : RT_OK;
}

rt_status check_model_output(request *r)
{
    RT_TRY(check_output(r, &rt_model_output));
    if (!r->output)
        return RT_FAIL(RT_ERROR_ARGUMENT, "the model needs a file; add -o model.json");
    return RT_OK;
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return !strcmp(a, b) ||
           (stat(a, &first) == 0 && stat(b, &second) == 0 && rt_is_same_file(&first, &second));
}

rt_status check_record_output(const request *r)
{
    if (!r->record)
        return RT_OK;
    if (!strcmp(r->record, "-") || is_same_file(r->record, r->output) ||
        (r->resume && is_same_file(r->record, r->resume)))
        return RT_FAIL(RT_ERROR_ARGUMENT, "--record needs a file of its own");
    return check_path(r, r->record, "--record", &rt_record_output);
}

rt_status read_model(rt_model **model, const request *r, const rt_context *context)
{
    RT_TRY(rt_model_load_on_ranks(model, context, r->operands[0]));
    return r->has_used_rounds ? rt_model_use_rounds(*model, r->used_rounds) : RT_OK;
}

rt_status read_model_and_data(rt_model **model, rt_table **table, const request *r,
                              const rt_context *context)
{
    const rt_status status = read_model(model, r, context);
    if (status == RT_ERROR_DATA && has_suffix(r->operands[r->operand_count - 1], ".json"))
        return RT_FAIL(status, "%s is not a model; name the model first, and then the data",
                       r->operands[0]);
    RT_TRY(status);
    rt_read_options reading = r->reading;
    reading.schema = rt_model_schema(*model);
    return read_table(table, r, context, r->operands + 1, r->operand_count - 1, reading);
}
