/* From the words of a command line to a request. */
#include "options/option_list.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* ---- One option ---- */

static rt_status take_delimiter(char *delimiter, const char *text)
{
    const bool tab = !strcasecmp(text, "tab") || !strcmp(text, "\\t");
    if (!tab && strlen(text) != 1)
        return RT_FAIL(RT_ERROR_ARGUMENT, "--delimiter must be one character or `tab`, not %s",
                       rt_quote(text).text);
    *delimiter = tab ? '\t' : *text;
    return RT_OK;
}

/* A list may be given whole, or by repeating its option. */
rt_status extend_list(const char **list, rt_arena *arena, const char *more)
{
    const size_t bytes = (*list ? strlen(*list) + 1 : 0) + strlen(more) + 1;
    char *joined = RT_NEW(arena, char, bytes);
    RT_TRY(rt_arena_status(arena));
    snprintf(joined, bytes, "%s%s%s", *list ? *list : "", *list ? "," : "", more);
    *list = joined;
    return RT_OK;
}

static rt_status append(const char ***items, size_t *count, rt_arena *arena, const char *item)
{
    RT_TRY(RT_RESERVE(arena, *items, *count + 1));
    (*items)[(*count)++] = item;
    return RT_OK;
}

typedef struct parser {
    request *request;
    const command *command;
    const option_list *list;
    const char **settings; /* the text of each */
    rt_status status;
} parser;

static rt_status take_setting(parser *p, size_t key, const char *text)
{
    const size_t index = key / KEYS_PER_SETTING, alias = key % KEYS_PER_SETTING;
    const rt_setting_info *info = rt_setting_at(index);
    if (strcmp(info->placeholder, "LIST") != 0)
        p->settings[index] = NULL;
    RT_TRY(extend_list(&p->settings[index], &p->request->arena, text));
    return rt_settings_set(p->request->settings, alias ? info->aliases[alias - 1] : info->name,
                           p->settings[index]);
}

static rt_status take_option(parser *p, option_key key, const char *text)
{
    request *r = p->request;
    rt_execution *x = &r->execution;
    rt_status status = RT_OK;
    uint64_t n = 0;
    switch (key) {
    case KEY_HELP:
        return r->help = true, RT_OK;
    case KEY_OUTPUT:
        return r->output = text, RT_OK;
    case KEY_QUIET:
        return r->quiet = true, RT_OK;
    case KEY_JSON:
        return r->json = true, RT_OK;
    case KEY_LABEL:
        return r->reading.label = text, RT_OK;
    case KEY_WEIGHT:
        return r->reading.weight = text, RT_OK;
    case KEY_GROUP:
        return r->reading.group = text, RT_OK;
    case KEY_BASE_MARGIN:
        return extend_list(&r->reading.base_margin, &r->arena, text);
    case KEY_IGNORE:
        return extend_list(&r->reading.ignore, &r->arena, text);
    case KEY_CATEGORICAL:
        return extend_list(&r->reading.categorical, &r->arena, text);
    case KEY_MISSING:
        return extend_list(&r->reading.missing, &r->arena, text);
    case KEY_HEADER:
        return TAKE(r->reading.header, take_choice(&n, "header", text, "auto|yes|no"));
    case KEY_DELIMITER:
        return take_delimiter(&r->reading.delimiter, text);
    case KEY_ENCODING:
        return r->reading.encoding = text, RT_OK;
    case KEY_DECIMAL:
        return r->reading.decimal = text, RT_OK;
    case KEY_DATE_ORDER:
        return r->reading.date_order = text, RT_OK;
    case KEY_AS_IS:
        return r->reading.as_is = true, RT_OK;
    case KEY_VALID:
        return append(&r->valid, &r->valid_count, &r->arena, text);
    case KEY_USED_ROUNDS:
        return r->has_used_rounds = true, take_count(&r->used_rounds, "rounds", text, 0, INT32_MAX);
    case KEY_MPI:
        return r->mpi = true, RT_OK;
    case KEY_THREADS:
        return TAKE(x->threads, take_count(&n, "threads", text, 1, RT_MAX_THREADS));
    case KEY_ISA:
        return TAKE(x->isa, take_choice(&n, "isa", text, "auto|portable|avx2|avx512|neon"));
    case KEY_DEVICE:
        return TAKE(x->device, take_choice(&n, "device", text, "cpu|cuda"));
    case KEY_BLOCK_THREADS:
        return TAKE(x->block_threads, take_count(&n, "block-threads", text, 32, 1024));
    case KEY_SCHEDULE:
        return TAKE(x->schedule, take_choice(&n, "schedule", text, "dynamic|static|guided|openmp"));
    case KEY_EVALUATOR:
        return TAKE(x->evaluator,
                    take_choice(&n, "evaluator", text, "auto|device-wide|per-segment"));
    case KEY_HISTOGRAM_MIB:
        status = take_count(&n, "histogram-mib", text, 1, SIZE_MAX >> 20);
        return x->histogram_bytes = n << 20, status;
    case KEY_TIMEOUT:
        return TAKE(x->timeout_seconds, take_count(&n, "timeout", text, 1, INT32_MAX));
    default:
        if (key >= KEY_FIRST_PEER_SETTING)
            return rt_settings_set(r->settings, rt_peer_setting_at(key - KEY_FIRST_PEER_SETTING),
                                   text);
        return key < KEY_FIRST_SETTING ? p->command->take(r, (int)key, text)
                                       : take_setting(p, key - KEY_FIRST_SETTING, text);
    }
}

/* The library compares the settings, by their values. */
static rt_status note_choice(const parser *p, int key, const char *text)
{
    if (key == KEY_QUIET || (key >= KEY_THREADS && key <= KEY_HISTOGRAM_MIB) ||
        key >= KEY_FIRST_SETTING)
        return RT_OK;
    size_t index = 0;
    while (p->list->options[index].key != key)
        index++;
    return extend_list(&p->request->choices[1 + index].value, &p->request->arena,
                       text ? text : "given");
}

static rt_status list_choices(request *r, const command *c, const option_list *list)
{
    r->choices = RT_NEW(&r->arena, rt_fact, 1 + list->count);
    RT_TRY(rt_arena_status(&r->arena));
    r->choices[r->choice_count++] = (rt_fact){"their command", c->name};
    for (size_t i = 0; i < list->count; i++) {
        char flag[RT_SETTING_TEXT_BYTES];
        snprintf(flag, sizeof flag, "--%s", list->options[i].name ? list->options[i].name : "");
        r->choices[r->choice_count++].name = rt_arena_string(&r->arena, flag);
    }
    return rt_arena_status(&r->arena);
}

static error_t on_key(int key, char *text, struct argp_state *state)
{
    parser *p = state->input;
    request *r = p->request;
    if (key >= ARGP_KEY_END)
        return ARGP_ERR_UNKNOWN;
    p->status = key == ARGP_KEY_ARG ? append(&r->operands, &r->operand_count, &r->arena, text)
                                    : take_option(p, (option_key)key, text);
    if (p->status == RT_OK && key != ARGP_KEY_ARG)
        p->status = note_choice(p, key, text);
    return p->status == RT_OK ? 0 : EINVAL;
}

/* ---- The whole line ---- */

static bool spells(const char *word, const struct argp_option *option)
{
    if (word[1] != '-')
        return word[1] == option->key;
    const size_t length = strcspn(word + 2, "=");
    return strlen(option->name) == length && !strncmp(word + 2, option->name, length);
}

/* Reads --max_depth as --max-depth. Refuses the abbreviations that argp would take, since a later
 * option could make one ambiguous and so break a script. */
static rt_status check_spelling(char **words, const option_list *list, const command *c)
{
    for (char *word = NULL; (word = *words) && strcmp(word, "--") != 0; words++) {
        if (word[0] != '-' || !word[1])
            continue;
        const bool is_long = word[1] == '-';
        for (char *at = word; is_long && *at && *at != '='; at++)
            *at = *at == '_' ? '-' : *at;
        const struct argp_option *option = list->options, *end = option + list->count;
        while (option < end && !(option->name && spells(word, option)))
            option++;
        const bool has_value = is_long ? strchr(word, '=') != NULL : word[2] != '\0';
        if (option == end || (has_value && !option->arg))
            return RT_FAIL(RT_ERROR_ARGUMENT, "%s has no option %s; see reprotree %s --help",
                           c->name, rt_quote(word).text, c->name);
        if (option->arg && !has_value && !*++words)
            return RT_FAIL(RT_ERROR_ARGUMENT, "%s needs a value, as in %s %s", word, word,
                           option->arg);
    }
    return RT_OK;
}

static void print_help(struct argp argp, const command *c)
{
    char name[RT_SETTING_TEXT_BYTES], text[2 * RT_MESSAGE_BYTES];
    snprintf(name, sizeof name, "reprotree %s", c->name);
    snprintf(text, sizeof text, "%s.\v%s", c->summary, c->details);
    argp.doc = text;
    setenv("ARGP_HELP_FMT", "no-dup-args-note,opt-doc-col=31,rmargin=99", false);
    argp_help(&argp, stdout, ARGP_HELP_SHORT_USAGE | ARGP_HELP_LONG | ARGP_HELP_DOC, name);
}

rt_status parse_request(request *r, const command *c, int argc, char **argv)
{
    r->words = argv + 1;
    r->reading.size = sizeof r->reading;
    r->execution.size = sizeof r->execution;
    r->synthesis.size = sizeof r->synthesis;
    RT_TRY(rt_settings_create(&r->settings, NULL));

    option_list list;
    RT_TRY(list_options(&list, &r->arena, c));
    RT_TRY(check_spelling(r->words, &list, c));
    RT_TRY(list_choices(r, c, &list));
    parser p = {r, c, &list, RT_NEW(&r->arena, const char *, list.count), RT_OK};
    RT_TRY(rt_arena_status(&r->arena));

    const struct argp argp = {.options = list.options, .parser = on_key, .args_doc = c->operands};
    if (argp_parse(&argp, argc, argv, ARGP_IN_ORDER | ARGP_SILENT, NULL, &p) != 0)
        return p.status != RT_OK ? p.status : RT_FAIL(RT_ERROR_MEMORY, "out of memory");
    if (r->help)
        print_help(argp, c);
    else if (r->operand_count < c->least_operands || r->operand_count > c->most_operands)
        return RT_FAIL(RT_ERROR_ARGUMENT, "expected `reprotree %s%s%s`; see reprotree %s --help",
                       c->name, c->operands ? " " : "", c->operands ? c->operands : "", c->name);
    return RT_OK;
}

void release_request(request *r)
{
    rt_settings_free(r->settings);
    rt_arena_release(&r->arena);
}
