/* From the words of a command line to a request. */
#include "options/help.h"
#include "options/option_list.h"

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
static rt_status note_choice(const parser *p, const option *o, const char *text)
{
    if (o->key == KEY_QUIET || (o->key >= KEY_THREADS && o->key <= KEY_HISTOGRAM_MIB) ||
        o->key >= KEY_FIRST_SETTING)
        return RT_OK;
    return extend_list(&p->request->choices[1 + (o - p->list->options)].value, &p->request->arena,
                       text ? text : "given");
}

static rt_status list_choices(request *r, const command *c, const option_list *list)
{
    r->choices = RT_NEW(&r->arena, rt_fact, 1 + list->count);
    RT_TRY(rt_arena_status(&r->arena));
    r->choices[r->choice_count++] = (rt_fact){"their command", c->name};
    for (size_t i = 0; i < list->count; i++) {
        char flag[RT_SETTING_TEXT_BYTES];
        snprintf(flag, sizeof flag, "--%s", list->options[i].name);
        r->choices[r->choice_count++].name = rt_arena_string(&r->arena, flag);
    }
    return rt_arena_status(&r->arena);
}

/* ---- The whole line ---- */

/* No name is abbreviated, since a later option could make it ambiguous and so break a script. */
static bool spells(const char *word, const option *o)
{
    if (word[1] != '-')
        return has_letter(o) && word[1] == o->key;
    const size_t length = strcspn(word + 2, "=");
    return strlen(o->name) == length && !strncmp(word + 2, o->name, length);
}

/* Takes the option at *words, and moves to its value if that is the next word. --max_depth is read
 * as --max-depth. */
static rt_status take_flag(parser *p, char ***words)
{
    char *word = **words;
    const bool is_long = word[1] == '-';
    for (char *at = word; is_long && *at && *at != '='; at++)
        *at = *at == '_' ? '-' : *at;
    const option *o = p->list->options, *end = o + p->list->count;
    while (o < end && !spells(word, o))
        o++;
    const char *equals = strchr(word, '=');
    const char *text = is_long ? (equals ? equals + 1 : NULL) : word[2] ? word + 2 : NULL;
    if (o == end || (text && !o->value))
        return RT_FAIL(RT_ERROR_ARGUMENT, "%s has no option %s; see reprotree %s --help",
                       p->command->name, rt_quote(word).text, p->command->name);
    if (o->value && !text && !(text = *++*words))
        return RT_FAIL(RT_ERROR_ARGUMENT, "%s needs a value, as in %s %s", word, word, o->value);
    RT_TRY(take_option(p, (option_key)o->key, text));
    return note_choice(p, o, text);
}

static rt_status take_words(parser *p, char **words)
{
    request *r = p->request;
    for (bool only_operands = false; *words; words++) {
        if (only_operands || (*words)[0] != '-' || !(*words)[1])
            RT_TRY(append(&r->operands, &r->operand_count, &r->arena, *words));
        else if (!strcmp(*words, "--"))
            only_operands = true;
        else
            RT_TRY(take_flag(p, &words));
    }
    return RT_OK;
}

rt_status parse_request(request *r, const command *c, char **words)
{
    r->words = words;
    r->reading.size = sizeof r->reading;
    r->execution.size = sizeof r->execution;
    r->synthesis.size = sizeof r->synthesis;
    RT_TRY(rt_settings_create(&r->settings, NULL));

    option_list list;
    RT_TRY(list_options(&list, &r->arena, c));
    RT_TRY(list_choices(r, c, &list));
    parser p = {r, c, &list, RT_NEW(&r->arena, const char *, list.count)};
    RT_TRY(rt_arena_status(&r->arena));

    RT_TRY(take_words(&p, words));
    if (r->help)
        print_help(c, &list);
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
