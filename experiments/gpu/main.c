/* The sections of scripts/gpu-check that are in C.
 * Exit status: 0, or 1 if any bits differ, or 2 for a failure. */
#include "check.h"
#include "runtime/file.h"
#include "tree/io/json_text.h"

#include <argp.h>
#include <stdlib.h>
#include <string.h>

plan asked = {.repeats = 7};

static json_t *describe_machine(void)
{
    const rt_context *context = gpu_with(0);
    const rt_gpu *gpu = rt_context_gpu(context);
    printf("%s\n", gpu->name);
    return json_pack("{ss s{ss si si sI si} s{ss si si}}", "version", rt_version(), "device",
                     "name", gpu->name, "capability", gpu->capability, "processors",
                     gpu->processors, "memory_mib", (json_int_t)(gpu->memory_bytes >> 20), "driver",
                     gpu->driver, "host", "processor", rt_machine()->processor, "cores",
                     rt_machine()->cores, "threads", rt_context_execution(context)->threads);
}

static const struct {
    const char *name;
    json_t *(*check)(void);
} sections[] = {{"machine", describe_machine},
                {"goldens", check_goldens},
                {"paths", check_paths},
                {"sums", check_sums},
                {"histograms", check_histograms},
                {"evaluators", check_evaluators},
                {"fits", check_fits},
                {"shapes", check_shapes},
                {"kernels", time_kernels},
                {"threads", check_threads}};

static const char *output = "gpu-check.json";
static bool named[RT_COUNT_OF(sections)], any_named;

static const struct argp_option options[] = {
    {"output", 'o', "FILE", 0, "Where the results go, as JSON (default: gpu-check.json)", 0},
    {"small", 's', NULL, 0, "Run tiny problems, and time nothing", 0},
    {"goldens", 'g', "FILE", 0, "Check the fingerprints in this file", 0},
    {"repeats", 'r', "N", 0, "Runs of each golden (default: 7)", 0},
    {"tables", 't', "FOLDER", 0, "Leave the tables of the fits here, for a peer", 0},
    {0}};

static error_t on_option(int key, char *text, struct argp_state *state)
{
    switch (key) {
    case 'o':
        return output = text, 0;
    case 's':
        return asked.small = true, 0;
    case 'g':
        return asked.goldens = text, 0;
    case 't':
        return asked.tables = text, 0;
    case 'r':
        if (!(asked.repeats = strtoul(text, NULL, 10)))
            argp_error(state, "--repeats needs a number above 0");
        return 0;
    case ARGP_KEY_ARG:
        for (size_t s = 0; s < RT_COUNT_OF(sections); s++)
            if (!strcmp(text, sections[s].name))
                return any_named = named[s] = true, 0;
        argp_error(state, "there is no section %s", text);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static rt_status write_results(FILE *stream, const void *content)
{
    rt_json_write_rounded(stream, content, 1, 4);
    fputc('\n', stream);
    return RT_OK;
}

int main(int argc, char **argv)
{
    const struct argp parser = {
        .options = options, .parser = on_option, .args_doc = "[SECTION...]"};
    argp_err_exit_status = 2;
    if (argp_parse(&parser, argc, argv, 0, NULL, NULL))
        return 2;
    setlinebuf(stdout);
    must(rt_check_writable(output));

    json_t *results = json_pack("{sO}", "targets", targets());
    for (size_t s = 0; s < RT_COUNT_OF(sections); s++) {
        if (any_named && !named[s])
            continue;
        json_object_set_new(results, sections[s].name, sections[s].check());
        must(rt_replace_file(output, write_results, results));
    }
    json_decref(results);
    return differences() > 0;
}
