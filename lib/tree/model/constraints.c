#include "tree/model/constraints.h"

#include "runtime/collective/packet.h"
#include "runtime/messages/error.h"
#include "tree/settings/words.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

typedef struct parser {
    rt_word_reader text;
    const rt_schema *schema;
    rt_arena *arena;
    bool by_position;
} parser;

static size_t count_named(size_t *feature, const parser *p,
                          int (*compare)(const char *, const char *))
{
    size_t count = 0;
    for (size_t f = 0; f < p->schema->feature_count && p->schema->features[f].name; f++) {
        if (!compare(p->schema->features[f].name, p->text.word)) {
            *feature = f;
            count++;
        }
    }
    return count;
}

/* By its name, in any case if that is unambiguous, or else as 3 or f3. */
static rt_status find_feature(size_t *feature, parser *p)
{
    if (count_named(feature, p, strcmp) == 1 || count_named(feature, p, strcasecmp) == 1)
        return RT_OK;
    p->by_position = true;
    const char *digits = p->text.word + (*p->text.word == 'f');
    char *end = NULL;
    *feature = strtoul(digits, &end, 10);
    if (isdigit((unsigned char)*digits) && !*end && *feature < p->schema->feature_count)
        return RT_OK;
    return RT_FAIL(RT_ERROR_ARGUMENT,
                   "%s: there is no feature %s; give a feature's name, or its index from 0 to %zu, "
                   "which does not count the label or other columns",
                   p->text.setting, rt_quote(p->text.word).text, p->schema->feature_count - 1);
}

static rt_status set_direction(int8_t *directions, size_t feature, const parser *p)
{
    const char *sign = p->text.word + (*p->text.word == '+');
    const int direction = !strcmp(sign, "1") ? 1 : !strcmp(sign, "-1") ? -1 : 0;
    if (!direction && strcmp(sign, "0") != 0)
        return RT_FAIL(RT_ERROR_ARGUMENT, "%s: %s is not 1, -1 or 0; write it as in %s",
                       p->text.setting, rt_quote(p->text.word).text, p->text.example);
    if (feature >= p->schema->feature_count)
        return RT_OK;
    const rt_field *field = &p->schema->features[feature];
    if ((direction && field->levels) || (directions[feature] && directions[feature] != direction))
        return RT_FAIL(RT_ERROR_ARGUMENT, "%s: feature %zu%s%s %s", p->text.setting, feature,
                       field->name ? ", " : "", field->name ? rt_quote(field->name).text : "",
                       field->levels ? "is a category, and so has no order" : "has two directions");
    directions[feature] = (int8_t)direction;
    return RT_OK;
}

static rt_status parse_directions(rt_constraints *c, parser *p)
{
    c->directions = RT_NEW(p->arena, int8_t, p->schema->feature_count);
    RT_TRY(rt_arena_status(p->arena));
    const char *closer = rt_take_mark(&p->text, '(')   ? ")"
                         : rt_take_mark(&p->text, '[') ? "]"
                         : rt_take_mark(&p->text, '{') ? "}"
                                                       : "";
    const bool named = strchr(p->text.at, ':');
    size_t count = 0;
    while (!rt_take_mark(&p->text, *closer)) {
        size_t feature = count++;
        p->by_position |= !named;
        if (named && !(rt_take_name(&p->text, ",:") && rt_take_mark(&p->text, ':')))
            return rt_malformed(&p->text);
        if (named)
            RT_TRY(find_feature(&feature, p));
        if (!rt_take_name(&p->text, ",)]}"))
            return rt_malformed(&p->text);
        RT_TRY(set_direction(c->directions, feature, p));
        rt_take_mark(&p->text, ',');
    }
    if (!rt_take_mark(&p->text, '\0'))
        return rt_malformed(&p->text);
    if (!named && count && count != p->schema->feature_count)
        return RT_FAIL(
            RT_ERROR_ARGUMENT,
            "%s has %zu signs for %zu features; give one for each, or name them as in %s",
            p->text.setting, count, p->schema->feature_count, p->text.example);
    return RT_OK;
}

static int ascending(const void *a, const void *b)
{
    return (*(const size_t *)a > *(const size_t *)b) - (*(const size_t *)a < *(const size_t *)b);
}

static rt_status parse_set(rt_feature_set *set, parser *p)
{
    if (!rt_take_mark(&p->text, '['))
        return rt_malformed(&p->text);
    do {
        RT_TRY(RT_RESERVE(p->arena, set->features, set->count + 1));
        if (!rt_take_name(&p->text, ",[]"))
            return rt_malformed(&p->text);
        RT_TRY(find_feature(&set->features[set->count++], p));
    } while (rt_take_mark(&p->text, ','));
    qsort(set->features, set->count, sizeof *set->features, ascending);
    return rt_take_mark(&p->text, ']') ? RT_OK : rt_malformed(&p->text);
}

/* The outer brackets may be left out, as in LightGBM. */
static rt_status parse_sets(rt_constraints *c, parser *p)
{
    rt_word_reader ahead = p->text;
    const bool nested = rt_take_mark(&ahead, '[') &&
                        (rt_take_mark(&ahead, ']') || rt_take_mark(&ahead, '[')) &&
                        rt_take_mark(&p->text, '[');
    while (!rt_take_mark(&p->text, nested ? ']' : '\0')) {
        RT_TRY(RT_RESERVE(p->arena, c->sets, c->set_count + 1));
        RT_TRY(parse_set(&c->sets[c->set_count++], p));
        rt_take_mark(&p->text, ',');
    }
    return rt_take_mark(&p->text, '\0') ? RT_OK : rt_malformed(&p->text);
}

rt_status rt_constraints_parse(rt_constraints *constraints, rt_arena *arena, const rt_model *model)
{
    *constraints = (rt_constraints){0};
    const char *monotone = model->settings.monotone_constraints,
               *sets = model->settings.interaction_constraints;
    parser first = {
        {"monotone-constraints", "age:1,debt:-1", monotone, rt_arena_string(arena, monotone)},
        &model->schema,
        .arena = arena};
    parser second = {
        {"interaction-constraints", "[[age,debt],[2,3]]", sets, rt_arena_string(arena, sets)},
        &model->schema,
        .arena = arena};
    RT_TRY(rt_arena_status(arena));
    if (monotone)
        RT_TRY(parse_directions(constraints, &first));
    if (sets)
        RT_TRY(parse_sets(constraints, &second));
    constraints->by_position = first.by_position || second.by_position;
    return RT_OK;
}

rt_status rt_check_constraints(const rt_model *model, const rt_table *table)
{
    RT_SCOPED rt_arena scratch = {0};
    rt_constraints constraints;
    RT_TRY(rt_constraints_parse(&constraints, &scratch, model));
    if (constraints.by_position && table->orders_differ)
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "the files have their columns in different orders, so a constraint must "
                       "name its features");
    return RT_OK;
}

static void put(rt_packet *text, const char *more)
{
    rt_packet_put(text, more, strlen(more));
}

static rt_status set_to(rt_settings *settings, const char *name, rt_packet *text)
{
    rt_packet_put_text(text, "");
    RT_TRY(rt_arena_status(&text->arena));
    return rt_settings_set(settings, name, rt_packet_take_text(text));
}

/* A name goes before an index, so this has more leading zeros than any name has. */
static void put_index(rt_packet *text, size_t index, size_t zeros)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%zu", index);
    while (zeros--)
        put(text, "0");
    put(text, digits);
}

rt_status rt_reorder_constraints(rt_settings *settings, const rt_model *model,
                                 const uint32_t *order)
{
    RT_SCOPED rt_arena scratch = {0};
    rt_constraints c;
    RT_TRY(rt_constraints_parse(&c, &scratch, model));
    size_t *places = RT_NEW(&scratch, size_t, model->schema.feature_count), zeros = 0;
    RT_TRY(rt_arena_status(&scratch));
    RT_SCOPED_PACKET signs = {0}, sets = {0};
    for (size_t i = 0; i < model->schema.feature_count; i++) {
        const char *name = model->schema.features[i].name;
        if (name && strspn(name, "0") >= zeros)
            zeros = strspn(name, "0") + 1;
        places[order[i]] = i;
        if (c.directions)
            put(&signs, (const char *[]){"-1,", "0,", "1,"}[c.directions[order[i]] + 1]);
    }
    for (const rt_feature_set *set = c.sets; set && set < c.sets + c.set_count; set++) {
        for (size_t i = 0; i < set->count; i++) {
            put(&sets, i ? "," : "[");
            put_index(&sets, places[set->features[i]], zeros);
        }
        put(&sets, "],");
    }
    if (c.directions)
        RT_TRY(set_to(settings, "monotone-constraints", &signs));
    return c.set_count ? set_to(settings, "interaction-constraints", &sets) : RT_OK;
}

void rt_flag_partners(bool *allowed, const rt_constraints *c, const size_t *path, size_t length)
{
    for (const rt_feature_set *set = c->sets; set < c->sets + c->set_count; set++) {
        size_t held = 0;
        while (held < length &&
               bsearch(&path[held], set->features, set->count, sizeof *path, ascending))
            held++;
        for (size_t i = 0; held == length && i < set->count; i++)
            allowed[set->features[i]] = true;
    }
    for (size_t i = 0; i < length; i++)
        allowed[path[i]] = true;
}
