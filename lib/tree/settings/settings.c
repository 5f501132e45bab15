/* Reading and spelling the values of settings. */
#include "tree/settings/setting_table.h"

#include "runtime/host_state.h"
#include "runtime/loops.h"
#include "runtime/messages/error.h"
#include "table/columns/storage.h"
#include "table/text/number.h"
#include "tree/settings/peer_names.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static void *member_of(const rt_settings *settings, const rt_setting *s)
{
    return (char *)settings + s->offset;
}

/* ---- Names ---- */

bool rt_is_typed_as(const char *typed, const char *name)
{
    for (; *name; typed++, name++)
        if ((*typed == '_' ? '-' : *typed) != *name)
            return false;
    return !*typed;
}

static rt_status find_setting(const rt_setting **found, const char *name)
{
    for (*found = rt_setting_table; *found < rt_setting_table + rt_setting_count; ++*found) {
        if (rt_is_typed_as(name, (*found)->info.name))
            return RT_OK;
        for (const char *const *alias = (*found)->info.aliases; *alias; alias++)
            if (rt_is_typed_as(name, *alias))
                return RT_OK;
    }
    return RT_FAIL(RT_ERROR_ARGUMENT, "there is no setting %s", rt_quote(name).text);
}

static const rt_choice *find_choice(const rt_choice *choices, const char *text, size_t length)
{
    for (const rt_choice *c = choices; c && c->spelling; c++)
        if (strlen(c->spelling) == length && strncasecmp(c->spelling, text, length) == 0)
            return c;
    return NULL;
}

static void append(char text[RT_SETTING_TEXT_BYTES], const char *first, const char *second)
{
    const size_t length = strlen(text);
    snprintf(text + length, RT_SETTING_TEXT_BYTES - length, "%s%s", first, second);
}

/* Appends the names of the choices whose bits are set. */
static void append_names(char text[RT_SETTING_TEXT_BYTES], const rt_choice *choices, uint64_t bits,
                         const char *separator)
{
    const char *before = "";
    for (unsigned i = 0; choices[i].spelling && choices[i].value == i; i++) {
        if (bits >> i & 1) {
            append(text, before, choices[i].spelling);
            before = separator;
        }
    }
}

/* ---- Values ---- */

static bool parse_integer(uint64_t *value, const rt_setting *s, const char *text)
{
    char *end = NULL;
    errno = 0;
    *value = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && !errno && *value >= s->least &&
           *value <= s->most;
}

static bool parse_real(double *value, const rt_setting *s, const char *text, size_t length)
{
    if (!rt_parse_number(value, text, length, '.') || !isfinite(*value) ||
        (s->most && *value != floor(*value)))
        return false;
    *value += 0.0; /* -0 is 0 */
    return (s->above_low ? *value > s->low : *value >= s->low) &&
           (s->below_high ? *value < s->high : *value <= s->high);
}

/* With or without brackets. */
static bool parse_reals(rt_real_list *list, const rt_setting *s, const char *text)
{
    char *spelled = list->text;
    for (text += strspn(text, "[( "); !list->count || *text; text += strspn(text, ",]) ")) {
        const size_t length = strcspn(text, ",]) ");
        double *next = list->at + list->count;
        if (list->count == RT_MOST_REALS || !parse_real(next, s, text, length) ||
            (list->count && *next <= next[-1]))
            return false;
        spelled = stpcpy(stpcpy(spelled, list->count++ ? "," : ""), rt_spell_number(*next).text);
        text += length;
    }
    return true;
}

static bool parse_flags(uint64_t *bits, const rt_setting *s, const char *text)
{
    for (*bits = 0;; text += strcspn(text, ",") + 1) {
        text += strspn(text, " ");
        const rt_choice *c = find_choice(s->choices, text, strcspn(text, ","));
        if (!c)
            return false;
        *bits |= UINT64_C(1) << c->value;
        if (!strchr(text, ','))
            return true;
    }
}

/* A text is borrowed. */
static bool parse(rt_settings *settings, const rt_setting *s, const char *text)
{
    uint64_t *word = member_of(settings, s);
    double *real = member_of(settings, s);
    const bool unset = s->unset && strcasecmp(text, s->unset) == 0;
    const rt_choice *choice = find_choice(s->choices, text, strlen(text));
    switch (s->type) {
    case RT_WHOLE:
        *word = choice ? choice->value : RT_OPEN_INTEGER;
        return unset || choice || parse_integer(word, s, text);
    case RT_REAL:
        *real = choice ? (double)choice->value : NAN;
        return unset || choice || parse_real(real, s, text, strlen(text));
    case RT_CHOICE:
        *word = choice ? choice->value : 0;
        return choice != NULL;
    case RT_OBJECTIVE: {
        rt_objective objective;
        return rt_find_objective(&objective, text) && (*word = objective, true);
    }
    case RT_FLAGS:
        *word = 0;
        return unset || parse_flags(word, s, text);
    case RT_METRICS: {
        rt_metric_list *list = member_of(settings, s);
        list->count = 0;
        return unset || choice || rt_metric_list_parse(list, text);
    }
    case RT_REALS: {
        rt_real_list *list = member_of(settings, s);
        list->count = 0;
        return unset || parse_reals(list, s, text);
    }
    case RT_STRING:
        *(const char **)member_of(settings, s) = unset || !*text ? NULL : text;
        return true;
    }
    return false;
}

static rt_spelling spell_real(double value, const rt_setting *s)
{
    rt_spelling spelling = rt_spell_number(value);
    for (const rt_choice *c = s->choices; c && c->spelling; c++)
        if (value == c->value)
            snprintf(spelling.text, sizeof spelling.text, "%s", c->spelling);
    return spelling;
}

/* Returns `text`, or the setting's own, which may be longer. */
static const char *spell(char text[RT_SETTING_TEXT_BYTES], const rt_settings *settings,
                         const rt_setting *s)
{
    const uint64_t *word = member_of(settings, s);
    const double *real = member_of(settings, s);
    const rt_metric_list *list = member_of(settings, s);
    const char *const *own = member_of(settings, s);
    text[0] = '\0';
    if (s->type == RT_WHOLE && !(s->unset && *word == RT_OPEN_INTEGER))
        snprintf(text, RT_SETTING_TEXT_BYTES, "%" PRIu64, *word);
    else if (s->type == RT_REAL && !isnan(*real))
        append(text, "", spell_real(*real, s).text);
    else if (s->type == RT_OBJECTIVE)
        append(text, "", rt_objectives[*word].name);
    else if (s->type == RT_CHOICE || s->type == RT_FLAGS)
        append_names(text, s->choices, s->type == RT_FLAGS ? *word : UINT64_C(1) << *word, ",");
    for (size_t i = 0; s->type == RT_METRICS && i < list->count; i++)
        append(text, i ? "," : "", list->names[i]);
    const rt_real_list *reals = member_of(settings, s);
    if (s->type == RT_REALS && reals->count)
        return reals->text;
    return s->type == RT_STRING && *own ? *own : text[0] ? text : s->unset;
}

const rt_setting_info *rt_setting_at(size_t index)
{
    return index < rt_setting_count ? &rt_setting_table[index].info : NULL;
}

static void append_bounds(char text[RT_SETTING_TEXT_BYTES], const rt_setting *s)
{
    if (isfinite(s->low))
        append(text, s->above_low ? " above " : " of at least ", rt_spell_number(s->low).text);
    if (isfinite(s->high))
        append(text, s->below_high ? " and below " : ", up to ", rt_spell_number(s->high).text);
}

void rt_setting_range(char text[RT_SETTING_TEXT_BYTES], size_t index)
{
    RT_STANDARD_STATE();
    text[0] = '\0';
    if (index >= rt_setting_count)
        return;
    const rt_setting *s = &rt_setting_table[index];
    if (s->type == RT_WHOLE) {
        snprintf(text, RT_SETTING_TEXT_BYTES, "a whole number from %" PRIu64 " to %" PRIu64,
                 s->least, s->most);
    } else if (s->type == RT_REAL) {
        if (s->choices)
            append_names(text, s->choices, UINT64_MAX, ", ");
        append(text, s->choices ? ", " : "", "a number");
        append_bounds(text, s);
    } else if (s->type == RT_REALS) {
        snprintf(text, RT_SETTING_TEXT_BYTES, "up to %d ascending %s", RT_MOST_REALS,
                 s->most ? "whole numbers" : "numbers");
        append_bounds(text, s);
    } else if (s->type == RT_METRICS) {
        snprintf(text, RT_SETTING_TEXT_BYTES, "up to %d of ", RT_MOST_METRICS);
        append(text, "", rt_name_metrics().text);
    } else if (s->type == RT_OBJECTIVE) {
        for (size_t i = 0; i < RT_OBJECTIVE_COUNT; i++)
            append(text, i ? ", " : "one of ", rt_objectives[i].name);
    } else if (s->type == RT_STRING) {
        append(text, "", s->form);
    } else {
        append(text, "", s->type == RT_FLAGS ? "any of " : "one of ");
        append_names(text, s->choices, UINT64_MAX, ", ");
    }
    if (s->unset)
        append(text, ", or ", s->unset);
}

/* ---- The settings object ---- */

rt_settings rt_default_settings(void)
{
    RT_STANDARD_STATE();
    rt_settings settings = {.alpha = NAN};
    for (size_t i = 0; i < rt_setting_count; i++)
        parse(&settings, &rt_setting_table[i], rt_setting_table[i].info.default_value);
    return settings;
}

static rt_status own_text(rt_settings *settings, const rt_setting *s)
{
    const char **text = member_of(settings, s);
    if (s->type == RT_STRING)
        *text = rt_arena_string(&settings->texts, *text);
    return rt_arena_status(&settings->texts);
}

rt_status rt_settings_copy(rt_settings *copy, const rt_settings *source)
{
    *copy = source ? *source : rt_default_settings();
    copy->texts = (rt_arena){0};
    for (size_t i = 0; i < rt_setting_count; i++)
        RT_TRY(own_text(copy, &rt_setting_table[i]));
    return RT_OK;
}

rt_status rt_settings_create(rt_settings **settings, const rt_settings *source)
{
    rt_settings *made = malloc(sizeof *made);
    const rt_status status =
        made ? rt_settings_copy(made, source) : RT_FAIL(RT_ERROR_MEMORY, "out of memory");
    if (status == RT_OK)
        *settings = made;
    else
        rt_settings_free(made);
    return status;
}

void rt_settings_free(rt_settings *settings)
{
    if (settings)
        rt_arena_release(&settings->texts);
    free(settings);
}

/* A version of the numerics is nothing but defaults, so a setting that was given stays. */
static void follow_numerics(rt_settings *settings)
{
    for (size_t i = 0; i < rt_setting_count; i++) {
        const rt_setting *s = &rt_setting_table[i];
        if (s->in_numerics_1 && !(settings->given >> i & 1))
            parse(settings, s, settings->numerics == 1 ? s->in_numerics_1 : s->info.default_value);
    }
}

static uint64_t bit_of(const rt_setting *s)
{
    return UINT64_C(1) << (s - rt_setting_table);
}

static bool is_flagged(uint64_t bits, const char *name)
{
    const rt_setting *s = NULL;
    return find_setting(&s, name) == RT_OK && bits & bit_of(s);
}

static rt_status take_value(rt_settings *settings, const rt_setting *s, const char *value)
{
    if (parse(settings, s, value))
        return RT_OK;
    char range[RT_SETTING_TEXT_BYTES];
    rt_setting_range(range, (size_t)(s - rt_setting_table));
    return RT_FAIL(RT_ERROR_ARGUMENT, "%s must be %s, not %s", s->info.name, range,
                   rt_quote(value).text);
}

static rt_status imply(rt_settings *settings, const char *name, const char *value)
{
    const rt_setting *s = NULL;
    RT_TRY(find_setting(&s, name));
    if (settings->given & bit_of(s))
        return RT_OK;
    settings->implied |= bit_of(s);
    return take_value(settings, s, value);
}

/* Some spellings mean what other settings make them mean, in whichever order those come. `alpha` is
 * XGBoost's L1 penalty, or else LightGBM's quantile. LightGBM limits the leaves where it does not
 * limit the depth, and draws no rows unless asked to. */
static rt_status follow_peers(rt_settings *settings)
{
    for (const rt_setting *s = rt_setting_table; s < rt_setting_table + rt_setting_count; s++)
        if (settings->implied & ~settings->given & bit_of(s))
            parse(settings, s, s->info.default_value);
    settings->implied = 0;
    const bool is_quantile = settings->objective == RT_OBJECTIVE_QUANTILE && settings->alpha > 0 &&
                             settings->alpha < 1 && !is_flagged(settings->given, "quantile-alpha");
    if (!isnan(settings->alpha))
        RT_TRY(imply(settings, is_quantile ? "quantile-alpha" : "reg-alpha",
                     rt_spell_number(settings->alpha).text));
    if (settings->has_lightgbms_depth)
        RT_TRY(imply(settings, "max-leaves", "31"));
    return is_flagged(settings->aliased, "subsample") ? imply(settings, "subsample-freq", "0")
                                                      : RT_OK;
}

rt_status rt_settings_set(rt_settings *settings, const char *name, const char *value)
{
    RT_STANDARD_STATE();
    RT_TRY(rt_translate_setting(&name, &value));
    if (!name)
        return RT_OK;
    const rt_setting *s = NULL;
    RT_TRY(find_setting(&s, name));
    rt_settings changed = *settings;
    RT_TRY(take_value(&changed, s, value));
    if (rt_relaxes(&changed, RT_RELAX_SUMS) && rt_relaxes(&changed, RT_RELAX_SUMS32))
        return RT_FAIL(RT_ERROR_ARGUMENT, "relax takes sums or sums32, but not both");
    if (settings->class_weight && changed.class_weight &&
        rt_raises_rarer_class(settings) != rt_raises_rarer_class(&changed))
        return RT_FAIL(RT_ERROR_ARGUMENT, "give is_unbalance or class-weight, but not both");
    if (member_of(settings, s) == &settings->max_depth)
        changed.has_lightgbms_depth = *value == '-';
    if (!strcmp(name, "alpha")) {
        changed.alpha = changed.reg_alpha;
        changed.reg_alpha = settings->reg_alpha;
    } else {
        changed.given |= bit_of(s);
        changed.aliased = rt_is_typed_as(name, s->info.name) ? changed.aliased & ~bit_of(s)
                                                             : changed.aliased | bit_of(s);
    }
    RT_TRY(follow_peers(&changed));
    follow_numerics(&changed);
    RT_TRY(own_text(&changed, s));
    *settings = changed;
    return RT_OK;
}

const char *rt_settings_get(char buffer[RT_SETTING_TEXT_BYTES], const rt_settings *settings,
                            const char *name)
{
    RT_STANDARD_STATE();
    const rt_setting *s = NULL;
    return find_setting(&s, name) == RT_OK ? spell(buffer, settings, s) : NULL;
}

bool rt_settings_were_given(const rt_settings *settings, const char *name)
{
    return is_flagged(settings->given | settings->implied, name);
}

rt_status rt_settings_amend(rt_settings *settings, const rt_settings *changes)
{
    rt_settings wanted = *changes;
    if (!wanted.stop_set && settings->stop_on == RT_STOP_ON_LAST)
        wanted.stop_set = settings->stop_set;
    if (rt_depth_limit(&wanted) == rt_depth_limit(settings))
        wanted.max_depth = settings->max_depth;
    for (size_t i = 0; i < rt_setting_count; i++) {
        const rt_setting *s = &rt_setting_table[i];
        if (!((wanted.given | wanted.implied) & bit_of(s)))
            continue;
        char buffers[2][RT_SETTING_TEXT_BYTES];
        const char *kept = spell(buffers[0], settings, s), *asked = spell(buffers[1], &wanted, s);
        if (s->amendable)
            memcpy(member_of(settings, s), member_of(&wanted, s), s->bytes);
        else if (strcmp(kept, asked) != 0 && !(s->resolved && !strcmp(asked, "auto")))
            return RT_FAIL(
                RT_ERROR_ARGUMENT,
                "the model was trained with %s %.300s, and cannot resume with %.300s; leave "
                "that setting out, or train a new model",
                s->info.name, kept, asked);
    }
    return RT_OK;
}
