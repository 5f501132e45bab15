/* The files that a request names. */
#include "command.h"
#include "tree/io/model_json.h"

#include <string.h>
#include <unistd.h>

bool has_suffix(const char *path, const char *suffix)
{
    const char *dot = path ? strrchr(path, '.') : NULL;
    return dot && !strcmp(dot, suffix);
}

#define RANK_MARK "{rank}"

static bool names_each_rank(const request *r, const char *path)
{
    return r->mpi && strstr(path, RANK_MARK);
}

/* NULL if the arena refuses. */
static const char *path_for(rt_arena *arena, const request *r, const char *path, size_t rank)
{
    enum { MOST_DIGITS = 10 };
    while (path && names_each_rank(r, path)) {
        const char *mark = strstr(path, RANK_MARK);
        const size_t bytes = strlen(path) + MOST_DIGITS;
        char *own = RT_NEW(arena, char, bytes);
        if (own)
            snprintf(own, bytes, "%.*s%zu%s", (int)(mark - path), path, rank,
                     mark + strlen(RANK_MARK));
        path = own;
    }
    return path;
}

bool file_exists(const request *r, const char *path, size_t rank)
{
    RT_SCOPED rt_arena scratch = {0};
    path = path_for(&scratch, r, path, rank);
    return path && access(path, F_OK) == 0;
}

rt_status read_table(rt_table **table, const request *r, const rt_context *context,
                     const char *const *paths, size_t count, rt_read_options options)
{
    RT_SCOPED rt_arena scratch = {0};
    const char **own = RT_NEW(&scratch, const char *, count);
    options.text_is_categories =
        !options.terms && r->settings->text_columns == RT_TEXT_AS_CATEGORIES;
    options.own_files = names_each_rank(r, paths[0]);
    for (size_t i = 0; own && i < count; i++) {
        if (names_each_rank(r, paths[i]) != options.own_files)
            return RT_FAIL(RT_ERROR_ARGUMENT,
                           "put " RANK_MARK " in the names of all of a table's files, or of none");
        own[i] = path_for(&scratch, r, paths[i], r->rank);
        if (options.own_files && file_exists(r, paths[i], rt_ranks(context)))
            return RT_FAIL(RT_ERROR_ARGUMENT,
                           "%s has a file for rank %zu too, whose rows would be left out; start "
                           "more ranks, or list all of the files",
                           paths[i], rt_ranks(context));
    }
    RT_TRY(rt_arena_status(&scratch));
    return rt_table_read(table, context, own, count, &options);
}

static rt_status check_not_among(const request *r, const char *output, const char *flag,
                                 const char *const *inputs, size_t count)
{
    RT_SCOPED rt_arena scratch = {0};
    struct stat out, in;
    if (stat(output, &out) != 0 || !S_ISREG(out.st_mode))
        return RT_OK;
    for (size_t i = 0; i < count; i++) {
        const char *input = path_for(&scratch, r, inputs[i], r->rank);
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
    if (names_each_rank(r, output))
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "%s: rank 0 writes one file for all; leave out " RANK_MARK, output);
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
    return check_path(r, r->record, "--record", &record_output);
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
