/* The table of settings, from which the API, the command line and the reference page follow. */
#include "tree/settings.h"

#include "runtime/error.h"
#include "runtime/host_state.h"
#include "runtime/loops.h"
#include "table/number.h"
#include "table/storage.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A list ends with a NULL spelling. A value's first spelling is its name, and names ascend by
 * value before any other spelling. */
typedef struct choice {
    const char *spelling;
    unsigned value;
} choice;

static const choice objectives[] = {
    {"auto", RT_OBJECTIVE_AUTO},
    {"regression", RT_OBJECTIVE_REGRESSION},
    {"binary", RT_OBJECTIVE_BINARY},
    {"multiclass", RT_OBJECTIVE_MULTICLASS},
    {"reg:squarederror", RT_OBJECTIVE_REGRESSION},
    {"reg:linear", RT_OBJECTIVE_REGRESSION},
    {"binary:logistic", RT_OBJECTIVE_BINARY},
    {"multi:softprob", RT_OBJECTIVE_MULTICLASS},
    {"multi:softmax", RT_OBJECTIVE_MULTICLASS},
    {0},
};

static const choice metrics[] = {
    {"rmse", RT_METRIC_RMSE},
    {"mae", RT_METRIC_MAE},
    {"logloss", RT_METRIC_LOGLOSS},
    {"error", RT_METRIC_ERROR},
    {"mlogloss", RT_METRIC_MLOGLOSS},
    {"merror", RT_METRIC_MERROR},
    {0},
};

static const choice relaxations[] = {
    {"sums", RT_RELAX_SUMS},         {"sums32", RT_RELAX_SUMS32}, {"bins", RT_RELAX_BINS},
    {"sampling", RT_RELAX_SAMPLING}, {"libm", RT_RELAX_LIBM},     {0},
};

typedef enum value_type { INTEGER, REAL, CHOICE, LIST } value_type;

typedef struct setting {
    rt_setting_info info;
    size_t offset;
    value_type type;
    uint64_t least, most;  /* of an integer */
    double low, high;      /* of a real, which is finite */
    bool above_low;        /* `low` itself is refused */
    const choice *choices; /* of a choice or list */
    const char *unset;     /* the word for a real that is NaN, or for an empty list */
    bool amendable;        /* it changes no tree */
} setting;

#define ALIASES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define NO_ALIAS ((const char *const[]){NULL})
#define SETTING(member, ...) {sizeof(rt_setting_info), __VA_ARGS__}, offsetof(rt_settings, member)

enum { MOST_ROUNDS = 10000000 };

static const setting table[] = {
    {SETTING(objective, "objective", NO_ALIAS, "Task", "NAME", "auto",
             "The loss to minimise, also by XGBoost's name. With auto, two label values mean "
             "binary, other text multiclass, and anything else regression"),
     .type = CHOICE, .choices = objectives},
    {SETTING(base_score, "base-score", NO_ALIAS, "Task", "X", "auto",
             "The prediction before any tree: a value, a probability for binary, or each class's "
             "margin for multiclass. With auto, it is fitted"),
     .type = REAL, .low = -INFINITY, .high = INFINITY, .unset = "auto"},
    {SETTING(metrics, "metric", ALIASES("eval-metric"), "Task", "LIST", "auto",
             "What to report. With auto, the objective's own loss"),
     .type = LIST, .choices = metrics, .unset = "auto", .amendable = true},

    {SETTING(rounds, "rounds", ALIASES("n-estimators", "num-round"), "Trees", "N", "100",
             "Boosting rounds in all, counting those of a resumed model"),
     .type = INTEGER, .most = MOST_ROUNDS, .amendable = true},
    {SETTING(learning_rate, "learning-rate", ALIASES("eta"), "Trees", "X", "0.1",
             "The factor on every leaf"),
     .type = REAL, .high = INFINITY, .above_low = true},
    {SETTING(max_depth, "max-depth", NO_ALIAS, "Trees", "N", "6",
             "The most splits from a root to a leaf"),
     .type = INTEGER, .least = 1, .most = RT_MAX_DEPTH},
    {SETTING(max_bin, "max-bin", NO_ALIAS, "Trees", "N", "256",
             "The most bins of a numeric feature, counting one for its missing values"),
     .type = INTEGER, .least = 2, .most = RT_MAX_BINS},
    {SETTING(reg_lambda, "reg-lambda", ALIASES("lambda"), "Trees", "X", "1",
             "The L2 penalty on leaves"),
     .type = REAL, .high = INFINITY},
    {SETTING(reg_alpha, "reg-alpha", ALIASES("alpha"), "Trees", "X", "0",
             "The L1 penalty on leaves"),
     .type = REAL, .high = INFINITY},
    {SETTING(gamma, "gamma", ALIASES("min-split-loss"), "Trees", "X", "0",
             "The gain that a split must exceed"),
     .type = REAL, .high = INFINITY},
    {SETTING(min_child_weight, "min-child-weight", NO_ALIAS, "Trees", "X", "1",
             "The least sum of hessians in a child"),
     .type = REAL, .high = INFINITY},
    {SETTING(max_cat_to_onehot, "max-cat-to-onehot", NO_ALIAS, "Trees", "N", "4",
             "A feature with fewer categories than this splits one from the rest; others split "
             "into two sets"),
     .type = INTEGER, .least = 1, .most = INT32_MAX},

    {SETTING(subsample, "subsample", NO_ALIAS, "Sampling", "X", "1",
             "The chance that a row takes part in a round"),
     .type = REAL, .high = 1, .above_low = true},
    {SETTING(colsample_bytree, "colsample-bytree", NO_ALIAS, "Sampling", "X", "1",
             "The share of features that each tree may use"),
     .type = REAL, .high = 1, .above_low = true},
    {SETTING(seed, "seed", ALIASES("random-state"), "Sampling", "N", "0",
             "Decides which rows and features are drawn"),
     .type = INTEGER, .most = UINT64_MAX},

    {SETTING(early_stopping_rounds, "early-stopping-rounds", NO_ALIAS, "Stopping", "N", "0",
             "Stop once a validation metric has not improved for this many rounds; 0 never does"),
     .type = INTEGER, .most = MOST_ROUNDS},
    {SETTING(min_delta, "min-delta", NO_ALIAS, "Stopping", "X", "0",
             "A metric improves when it falls by more than this"),
     .type = REAL, .high = INFINITY},
    {SETTING(stopping_threshold, "stopping-threshold", NO_ALIAS, "Stopping", "X", "none",
             "Stop once the metric is this or less"),
     .type = REAL, .low = -INFINITY, .high = INFINITY, .unset = "none"},
    {SETTING(divergence_threshold, "divergence-threshold", NO_ALIAS, "Stopping", "X", "none",
             "Stop once the metric is above this"),
     .type = REAL, .low = -INFINITY, .high = INFINITY, .unset = "none"},
    {SETTING(stop_metrics, "stop-metric", NO_ALIAS, "Stopping", "LIST", "auto",
             "The metrics of which any may stop training. With auto, all that are reported"),
     .type = LIST, .choices = metrics, .unset = "auto"},
    {SETTING(stop_set, "stop-set", NO_ALIAS, "Stopping", "N", "0",
             "The validation set that may stop training, counted from 1. With 0, any may"),
     .type = INTEGER, .most = INT32_MAX},

    {SETTING(grid_bits, "grid-bits", NO_ALIAS, "Research", "N", "62",
             "The width of a whole sum of gradients"),
     .type = INTEGER, .least = RS_MIN_GRID_BITS, .most = RS_MAX_GRID_BITS},
    {SETTING(relax, "relax", NO_ALIAS, "Research", "LIST", "none",
             "Guarantees to give up, as controls: sum in double or in float, cut a positional "
             "sample, draw rows by position, or use the system's exp and log"),
     .type = LIST, .choices = relaxations, .unset = "none"},
    {SETTING(numerics, "numerics", NO_ALIAS, "Research", "N", "1", "The version of the arithmetic"),
     .type = INTEGER, .least = 1, .most = RT_NUMERICS_VERSION},
};

_Static_assert(RT_COUNT_OF(table) <= 64, "rt_settings.given has a bit for each setting");

static void *member_of(const rt_settings *settings, const setting *s)
{
    return (char *)settings + s->offset;
}

/* ---- Names ---- */

static bool same_name(const char *typed, const char *name)
{
    for (; *name; typed++, name++)
        if ((*typed == '_' ? '-' : *typed) != *name)
            return false;
    return !*typed;
}

static rt_status find_setting(const setting **found, const char *name)
{
    for (*found = table; *found < table + RT_COUNT_OF(table); ++*found) {
        if (same_name(name, (*found)->info.name))
            return RT_OK;
        for (const char *const *alias = (*found)->info.aliases; *alias; alias++)
            if (same_name(name, *alias))
                return RT_OK;
    }
    return RT_FAIL(RT_ERROR_ARGUMENT, "there is no setting %s", rt_quote(name).text);
}

static const choice *find_choice(const choice *choices, const char *text, size_t length)
{
    for (const choice *c = choices; c->spelling; c++)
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
static void append_names(char text[RT_SETTING_TEXT_BYTES], const choice *choices, uint64_t bits,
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

const char *rt_objective_name(rt_objective objective)
{
    return objectives[objective].spelling;
}

const char *rt_metric_name(rt_metric metric)
{
    return metrics[metric].spelling;
}

rt_status rt_metric_by_name(rt_metric *metric, const char *name)
{
    const choice *found = find_choice(metrics, name, strlen(name));
    if (!found) {
        char known[RT_SETTING_TEXT_BYTES] = "";
        append_names(known, metrics, UINT64_MAX, ", ");
        return RT_FAIL(RT_ERROR_ARGUMENT, "there is no metric %s; choose from %s",
                       rt_quote(name).text, known);
    }
    *metric = (rt_metric)found->value;
    return RT_OK;
}

/* ---- Values ---- */

static bool parse_integer(uint64_t *value, const setting *s, const char *text)
{
    char *end = NULL;
    errno = 0;
    *value = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && !errno && *value >= s->least &&
           *value <= s->most;
}

static bool parse_real(double *value, const setting *s, const char *text)
{
    if (!rt_parse_number(value, text, strlen(text), '.') || !isfinite(*value))
        return false;
    *value += 0.0; /* -0 is 0 */
    return (s->above_low ? *value > s->low : *value >= s->low) && *value <= s->high;
}

static bool parse_list(uint64_t *bits, const setting *s, const char *text)
{
    for (*bits = 0;; text += strcspn(text, ",") + 1) {
        text += strspn(text, " ");
        const choice *c = find_choice(s->choices, text, strcspn(text, ","));
        if (!c)
            return false;
        *bits |= UINT64_C(1) << c->value;
        if (!strchr(text, ','))
            return true;
    }
}

static bool parse(rt_settings *settings, const setting *s, const char *text)
{
    uint64_t *word = member_of(settings, s);
    double *real = member_of(settings, s);
    const bool unset = s->unset && strcasecmp(text, s->unset) == 0;
    switch (s->type) {
    case INTEGER:
        return parse_integer(word, s, text);
    case REAL:
        *real = NAN;
        return unset || parse_real(real, s, text);
    case CHOICE: {
        const choice *c = find_choice(s->choices, text, strlen(text));
        *word = c ? c->value : 0;
        return c != NULL;
    }
    case LIST:
        *word = 0;
        return unset || parse_list(word, s, text);
    }
    return false;
}

static void spell(char text[RT_SETTING_TEXT_BYTES], const rt_settings *settings, const setting *s)
{
    const uint64_t *word = member_of(settings, s);
    const double *real = member_of(settings, s);
    text[0] = '\0';
    if (s->type == INTEGER)
        snprintf(text, RT_SETTING_TEXT_BYTES, "%" PRIu64, *word);
    else if (s->type == REAL && !isnan(*real))
        append(text, "", rt_spell_number(*real).text);
    else if (s->type != REAL)
        append_names(text, s->choices, s->type == LIST ? *word : UINT64_C(1) << *word, ",");
    if (!text[0])
        append(text, "", s->unset);
}

const rt_setting_info *rt_setting_at(size_t index)
{
    return index < RT_COUNT_OF(table) ? &table[index].info : NULL;
}

void rt_setting_range(char text[RT_SETTING_TEXT_BYTES], size_t index)
{
    RT_STANDARD_STATE();
    text[0] = '\0';
    if (index >= RT_COUNT_OF(table))
        return;
    const setting *s = &table[index];
    if (s->type == INTEGER && s->least == s->most) {
        snprintf(text, RT_SETTING_TEXT_BYTES, "%" PRIu64, s->least);
    } else if (s->type == INTEGER) {
        snprintf(text, RT_SETTING_TEXT_BYTES, "a whole number from %" PRIu64 " to %" PRIu64,
                 s->least, s->most);
    } else if (s->type == REAL) {
        append(text, "", "a number");
        if (isfinite(s->low))
            append(text, s->above_low ? " above " : " of at least ", rt_spell_number(s->low).text);
        if (isfinite(s->high))
            append(text, ", up to ", rt_spell_number(s->high).text);
    } else {
        append(text, "", s->type == LIST ? "any of " : "one of ");
        append_names(text, s->choices, UINT64_MAX, ", ");
    }
    if (s->unset)
        append(text, ", or ", s->unset);
}

/* ---- The settings object ---- */

rt_settings rt_default_settings(void)
{
    RT_STANDARD_STATE();
    rt_settings settings = {0};
    for (size_t i = 0; i < RT_COUNT_OF(table); i++)
        parse(&settings, &table[i], table[i].info.default_value);
    return settings;
}

rt_status rt_settings_create(rt_settings **settings, const rt_settings *source)
{
    *settings = malloc(sizeof **settings);
    if (!*settings)
        return RT_FAIL(RT_ERROR_MEMORY, "out of memory");
    **settings = source ? *source : rt_default_settings();
    return RT_OK;
}

void rt_settings_free(rt_settings *settings)
{
    free(settings);
}

rt_status rt_settings_set(rt_settings *settings, const char *name, const char *value)
{
    RT_STANDARD_STATE();
    const setting *s = NULL;
    RT_TRY(find_setting(&s, name));
    const size_t index = (size_t)(s - table);
    rt_settings changed = *settings;
    if (!parse(&changed, s, value)) {
        char range[RT_SETTING_TEXT_BYTES];
        rt_setting_range(range, index);
        return RT_FAIL(RT_ERROR_ARGUMENT, "%s must be %s, not %s", s->info.name, range,
                       rt_quote(value).text);
    }
    if (rt_relaxes(&changed, RT_RELAX_SUMS) && rt_relaxes(&changed, RT_RELAX_SUMS32))
        return RT_FAIL(RT_ERROR_ARGUMENT, "relax takes sums or sums32, but not both");
    changed.given |= UINT64_C(1) << index;
    *settings = changed;
    return RT_OK;
}

rt_status rt_settings_get(char value[RT_SETTING_TEXT_BYTES], const rt_settings *settings,
                          const char *name)
{
    RT_STANDARD_STATE();
    const setting *s = NULL;
    RT_TRY(find_setting(&s, name));
    spell(value, settings, s);
    return RT_OK;
}

rt_status rt_settings_amend(rt_settings *settings, const rt_settings *changes)
{
    rt_settings wanted = *changes;
    if (wanted.objective == RT_OBJECTIVE_AUTO)
        wanted.objective = settings->objective;
    if (!wanted.stop_metrics)
        wanted.stop_metrics = settings->stop_metrics;
    for (size_t i = 0; i < RT_COUNT_OF(table); i++) {
        const setting *s = &table[i];
        if (!(wanted.given >> i & 1))
            continue;
        char kept[RT_SETTING_TEXT_BYTES], asked[RT_SETTING_TEXT_BYTES];
        spell(kept, settings, s);
        spell(asked, &wanted, s);
        if (!s->amendable && strcmp(kept, asked) != 0)
            return RT_FAIL(RT_ERROR_ARGUMENT,
                           "the model was trained with %s %s, and cannot resume with %s; leave "
                           "that setting out, or train a new model",
                           s->info.name, kept, asked);
        memcpy(member_of(settings, s), member_of(&wanted, s), sizeof(uint64_t));
    }
    return RT_OK;
}
