/* Reading JSON. Jansson parses all but the arrays of a model's trees, which are packed
 * (tree_columns.h). To reach those, the three containers round them are walked here. */
#include "tree/io/json_text.h"
#include "tree/io/model_json.h"
#include "tree/io/tree_columns.h"

#include <errno.h>

typedef struct parser {
    const char *at, *end;
    rt_arena scratch;
    char *room;
} parser;

typedef enum role { DOCUMENT, TREES, TREE, COLUMN, OTHER } role;

static bool take(parser *p, char mark)
{
    p->at = rt_json_skip_space(p->at, p->end);
    const bool found = p->at < p->end && *p->at == mark;
    p->at += found;
    return found;
}

static json_t *parse(parser *p, role what);

static bool parse_member(json_t *object, parser *p, role what)
{
    json_auto_t *key = parse(p, OTHER);
    const char *name = json_string_value(key);
    if (!name || json_object_get(object, name) || !take(p, ':'))
        return false;
    const role inner = what == TREE ? COLUMN : !strcmp(name, "trees") ? TREES : OTHER;
    return json_object_set_new(object, name, parse(p, inner)) == 0;
}

/* After its opening bracket. */
static json_t *parse_container(parser *p, role what)
{
    json_auto_t *container = what == TREES ? json_array() : json_object();
    const char closing = what == TREES ? ']' : '}';
    if (take(p, closing))
        return json_incref(container);
    do {
        if (what == TREES ? json_array_append_new(container, parse(p, TREE)) != 0
                          : !parse_member(container, p, what))
            return NULL;
    } while (take(p, ','));
    return take(p, closing) ? json_incref(container) : NULL;
}

static json_t *parse(parser *p, role what)
{
    if (what < COLUMN && take(p, what == TREES ? '[' : '{'))
        return parse_container(p, what);
    json_t *value = what == COLUMN ? rt_pack_array(&p->at, p->end, &p->scratch, &p->room) : NULL;
    if (value)
        return value;
    json_error_t error;
    value = json_loadb(p->at, (size_t)(p->end - p->at),
                       JSON_REJECT_DUPLICATES | JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &error);
    p->at += value ? error.position : 0;
    return value;
}

rt_status rt_json_parse(json_t **document, const char *text, size_t bytes, const char *name)
{
    parser p = {.at = text, .end = text + bytes};
    json_auto_t *parsed = parse(&p, DOCUMENT);
    const rt_status status = rt_arena_status(&p.scratch);
    rt_arena_release(&p.scratch);
    RT_TRY(status);
    if (json_is_object(parsed) && rt_json_skip_space(p.at, p.end) == p.end)
        return *document = json_incref(parsed), RT_OK;

    json_error_t error; /* jansson can say what is wrong */
    if ((*document = json_loadb(text, bytes, JSON_REJECT_DUPLICATES, &error)))
        return RT_OK;
    return RT_FAIL(RT_ERROR_DATA,
                   "%s, line %d, column %d: %s; the file is cut short, damaged or not a model; "
                   "restore it, or train it again",
                   name, error.line, error.column, error.text);
}

/* What plainly is no JSON object is not read to its end, as it may have none. */
static rt_status read_stream(char **text, size_t *bytes, rt_arena *arena, FILE *stream)
{
    struct stat facts;
    const size_t expected = fstat(fileno(stream), &facts) == 0 ? (size_t)facts.st_size + 1 : 0;
    for (size_t room = BUFSIZ;; room = rt_max(2 * room, expected)) {
        RT_TRY(RT_RESERVE(arena, *text, room));
        *bytes += fread(*text + *bytes, 1, room - *bytes, stream);
        const char *first = rt_json_skip_space(*text, *text + *bytes);
        if (*bytes < room || (first < *text + *bytes && *first != '{'))
            return RT_OK;
    }
}

rt_status rt_json_read_text(char **text, size_t *bytes, rt_arena *arena, const char *path)
{
    FILE *stream = fopen(path, "rb");
    *text = NULL;
    *bytes = 0;
    const rt_status status = stream ? read_stream(text, bytes, arena, stream) : RT_OK;
    const int cause = !stream || ferror(stream) ? errno : 0;
    if (stream)
        fclose(stream);
    if (!stream || cause)
        return RT_FAIL(RT_ERROR_FILE, "%s: cannot read: %s; check the path", path, strerror(cause));
    return status;
}

rt_status rt_json_read_file(json_t **document, const char *path)
{
    RT_SCOPED rt_arena scratch = {0};
    char *text = NULL;
    size_t bytes = 0;
    RT_TRY(rt_json_read_text(&text, &bytes, &scratch, path));
    return rt_json_parse(document, text, bytes, path);
}
