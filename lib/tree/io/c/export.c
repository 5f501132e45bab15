/* A model as one file of C: the text of model.c.in, with its marks filled in. */
#include "runtime/file.h"
#include "runtime/host_state.h"
#include "tree/io/c/tables.h"
#include "tree/model/vocabulary.h"

#include <reprotree/frontend/tree.h>

static const char template[] = {
#include "model_template.inc"
    0};

typedef struct c_file {
    const rt_model *model;
    const char *name;
} c_file;

static bool is_an_export(const char *top, size_t bytes)
{
    const size_t mark = strlen("/* A reprotree model, as C99.");
    return bytes >= mark && !memcmp(top, template, mark);
}

const rt_output_kind rt_c_output = {"an earlier export", .recognises = is_an_export};

static rt_status write_file(FILE *stream, const void *content)
{
    const c_file *file = content;
    char fingerprint[RT_FINGERPRINT_BYTES];
    rt_model_fingerprint(fingerprint, file->model);
    const char *text = template;
    for (const char *mark = NULL; (mark = strchr(text, '@')); text = strchr(mark + 1, '@') + 1) {
        fwrite(text, 1, (size_t)(mark - text), stream);
        if (!strncmp(mark, "@TABLES@", strlen("@TABLES@")))
            RT_TRY(rt_write_c_tables(stream, file->model, file->name));
        else
            fputs(strncmp(mark, "@NAME@", strlen("@NAME@")) ? fingerprint : file->name, stream);
    }
    fputs(text, stream);
    return RT_OK;
}

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

rt_status rt_model_export_c(const rt_model *model, const char *path, const char *name)
{
    RT_STANDARD_STATE();
    name = name ? name : "model";
    if (!strspn(name, LETTERS) || name[strspn(name, LETTERS "0123456789_")])
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "{name} must be a letter and then letters, digits or _, not %s",
                       rt_quote(name).text);
    RT_SCOPED_SNAPSHOT *trimmed = NULL;
    RT_TRY(rt_trimmed_snapshot(&trimmed, model));
    return rt_write_output(path, &rt_c_output, write_file, &(c_file){trimmed, name});
}
