#include "runtime/device/device.h"
#include "runtime/loops.h"
#include "support/perturb.h"
#include "support/report.h"
#include "tree/model/model.h"

#include <string.h>

#define NO_FMA "new process, libm without FMA"
#define BY_COLUMN_ORDER "--column-order given, the default of --numerics 1, depends on their order"

static const perturbation usual_perturbations[] = {
    {"repeat", .rows = AS_READ},
    {"1 thread", .execution = {.threads = 1}},
    {"2 threads", .execution = {.threads = 2}},
    {"3 threads", .execution = {.threads = 3}},
    {"7 threads", .execution = {.threads = 7}},
    {"3 threads, static schedule", .execution = {.threads = 3, .schedule = RT_SCHEDULE_STATIC}},
    {"3 threads, guided schedule", .execution = {.threads = 3, .schedule = RT_SCHEDULE_GUIDED}},
    {"rows shuffled", .rows = SHUFFLED},
    {"rows reversed", .rows = REVERSED},
    {"rows sorted by label", .rows = BY_LABEL},
    {"columns shuffled", .columns = SHUFFLED},
    {"columns reversed", .columns = REVERSED},
    {"device-wide evaluator", .execution = {.evaluator = RT_EVALUATOR_DEVICE_WIDE}},
    {"per-segment evaluator", .execution = {.evaluator = RT_EVALUATOR_PER_SEGMENT}},
    {"trees grown depth-first", .execution = {.histogram_bytes = 1}},
    {"2 shards", .shards = 2},
    {"3 shards, sorted by label", .shards = 3, .rows = BY_LABEL},
    {"5 shards, shuffled", .shards = 5, .rows = SHUFFLED},
    {"resumed halfway from a file", .resumed = true},
    {"caller rounds upwards", .rounding_up = true},
};

static const perturbation on_each_device[] = {
    {"cpu", .on_cpu = true},
    {"cuda", .execution = {.device = RT_DEVICE_CUDA}},
    {"cuda, blocks of 32", .execution = {.device = RT_DEVICE_CUDA, .block_threads = 32}},
    {"cuda, blocks of 1024", .execution = {.device = RT_DEVICE_CUDA, .block_threads = 1024}},
};

static const perturbation without_fma = {NO_FMA, .in_new_process = true};

/* Each guarantee, and a perturbation that tends to show its loss. */
typedef struct control {
    const char *guarantee;
    const char *setting, *value; /* that give it up */
    perturbation exposure;
} control;

#define RELAX(guarantee) guarantee, "relax", guarantee

static const control controls[] = {
    {RELAX("sums"), {"rows shuffled", .rows = SHUFFLED}},
    {RELAX("sums32"), {"rows shuffled", .rows = SHUFFLED}},
    {RELAX("bins"), {"3 shards, sorted by label", .shards = 3, .rows = BY_LABEL}},
    {RELAX("sampling"), {"rows shuffled", .rows = SHUFFLED}},
    {RELAX("libm"), {NO_FMA, .in_new_process = true}},
    {"column-order", "column-order", "given", {"columns reversed", .columns = REVERSED}},
};

typedef struct verification {
    subject subject;
    fingerprint expected;
    size_t runs, differing, controls_run, controls_differing;
    json_t *run_list, *control_list; /* for --json */
} verification;

static void print_line(const verification *v, const char *indent, const char *name,
                       const char *result, const char *verdict)
{
    if (v->subject.request->json)
        return;
    printf("%s%-*s %s%s%s\n", indent, 31 - (int)strlen(indent), name, result, *verdict ? " " : "",
           verdict);
    fflush(stdout);
}

static rt_status try_perturbation(verification *v, const perturbation *p)
{
    fingerprint result;
    RT_TRY(train_perturbed(result, &v->subject, p));
    if (v->runs++ == 0)
        memcpy(v->expected, result, sizeof result);
    const bool same = !strcmp(result, v->expected);
    v->differing += !same;
    print_line(v, "", p->name, result, v->runs == 1 ? "" : same ? "same" : "DIFFERS");
    json_array_append_new(
        v->run_list, json_pack("{ss ss sb}", "name", p->name, "fingerprint", result, "same", same));
    return RT_OK;
}

static void skip_perturbation(verification *v, const perturbation *p, const char *why)
{
    print_line(v, "", p->name, "not run:", why);
    json_array_append_new(v->run_list, json_pack("{ss ss}", "name", p->name, "skipped", why));
}

/* A GPU that was not asked for may well be full. */
static rt_status try_devices(verification *v)
{
    const request *r = v->subject.request;
    for (size_t i = 0; i < RT_COUNT_OF(on_each_device); i++) {
        const rt_status status = try_perturbation(v, &on_each_device[i]);
        if (status != RT_ERROR_MEMORY || r->execution.device == RT_DEVICE_CUDA) {
            RT_TRY(status);
            continue;
        }
        skip_perturbation(v, &on_each_device[i], rt_error_message());
    }
    return RT_OK;
}

/* Why the settings excuse the model from a perturbation, or NULL. */
static const char *excuse_from(const perturbation *p, const rt_model *blank)
{
    if (p->shards && rt_model_depends_on_shards(blank))
        return "a vote depends on the shards";
    if (p->columns != AS_READ && rt_model_depends_on_column_order(blank))
        return BY_COLUMN_ORDER;
    return NULL;
}

static rt_status try_perturbations(verification *v)
{
    const request *r = v->subject.request;
    RT_TRY(try_perturbation(
        v, &(perturbation){"as given", .execution.on_message = r->execution.on_message}));
    for (size_t i = 0; i < RT_COUNT_OF(usual_perturbations); i++) {
        const char *excuse = excuse_from(&usual_perturbations[i], v->subject.blank);
        if (excuse)
            skip_perturbation(v, &usual_perturbations[i], excuse);
        else
            RT_TRY(try_perturbation(v, &usual_perturbations[i]));
    }
    for (rt_isa isa = RT_ISA_PORTABLE; isa < RT_ISA_COUNT; isa++) {
        perturbation p = {.execution.isa = isa, .on_cpu = true};
        snprintf(p.name, sizeof p.name, "%s kernels", rt_isa_name(isa));
        if (rt_isa_available(isa))
            RT_TRY(try_perturbation(v, &p));
    }
    if (rt_find_gpu(&(rt_gpu){0}) == RT_OK)
        RT_TRY(try_devices(v));
    return can_hide_fma(r) ? try_perturbation(v, &without_fma) : RT_OK;
}

static bool is_set_to(const rt_settings *settings, const char *name, const char *value)
{
    char text[RT_SETTING_TEXT_BYTES];
    return !strcmp(rt_settings_get(text, settings, name), value);
}

/* Why a control cannot show anything here, or NULL. */
static const char *obstacle_to(const control *c, const request *r, const rt_model *blank)
{
    if (!strcmp(c->guarantee, "sampling") && is_set_to(r->settings, "subsample", "1"))
        return "no rows are sampled; set --subsample below 1";
    if (c->exposure.in_new_process && rt_objective_of(blank)->link == RT_LINK_IDENTITY &&
        !rt_objective_of(blank)->ranks)
        return "this objective calls neither exp nor log";
    if (c->exposure.in_new_process && !can_hide_fma(r))
        return "it needs regular files, and glibc on a processor with FMA";
    if (c->exposure.columns != AS_READ && rt_model_depends_on_column_order(blank))
        return "it is given up already";
    if (c->exposure.columns != AS_READ && rt_model_features(blank) == 1)
        return "there is only one feature";
    return NULL;
}

static void skip_control(verification *v, const control *c, const char *title, const char *why)
{
    print_line(v, "", title, "not run:", why);
    json_array_append_new(v->control_list,
                          json_pack("{ss ss}", "relax", c->guarantee, "skipped", why));
}

static rt_status train_pair(fingerprint first, fingerprint second, const subject *s,
                            const control *c)
{
    OWNED(rt_settings) settings = NULL;
    RT_TRY(rt_settings_create(&settings, s->settings));
    RT_TRY(rt_settings_set(settings, c->setting, c->value));
    subject relaxed = *s;
    relaxed.settings = settings;
    relaxed.relax = !strcmp(c->setting, "relax") ? c->value : NULL;
    RT_TRY(train_perturbed(first, &relaxed, &(perturbation){0}));
    return train_perturbed(second, &relaxed, &c->exposure);
}

/* A control may fail where the real thing does not, as when floats overflow. */
static void try_control(verification *v, const control *c, const char *obstacle)
{
    char title[sizeof c->exposure.name];
    snprintf(title, sizeof title, "--%s %s", c->setting, c->value);
    fingerprint first, second;
    if (obstacle || train_pair(first, second, &v->subject, c) != RT_OK) {
        skip_control(v, c, title, obstacle ? obstacle : rt_error_message());
        return;
    }
    print_line(v, "", title, first, "");
    const bool same = !strcmp(first, second);
    print_line(v, "  ", c->exposure.name, second, same ? "same" : "differs");
    v->controls_run++;
    v->controls_differing += !same;
    json_array_append_new(v->control_list,
                          json_pack("{ss ss s[ss] sb}", "relax", c->guarantee, "perturbation",
                                    c->exposure.name, "fingerprints", first, second, "same", same));
}

static void try_controls(verification *v)
{
    const request *r = v->subject.request;
    if (!r->json)
        puts("\nControls. Each gives up one guarantee, so its two runs may differ:");
    for (const control *c = controls; c < controls + RT_COUNT_OF(controls); c++)
        try_control(v, c, obstacle_to(c, r, v->subject.blank));
}

static rt_status verify(request *r, const rt_context *context)
{
    OWNED(rt_context) silent = NULL;
    OWNED(rt_model) blank = NULL;
    SCOPED_TABLES table_list sets = {0};
    RT_TRY(open_table_list(&sets, r));
    RT_TRY(read_table(&sets.tables[0], r, context, r->operands, r->operand_count, r->reading));
    RT_TRY(create_silent_context(&silent, r));
    RT_TRY(rt_model_create(&blank, silent, sets.tables[0], r->settings));
    RT_TRY(read_validation_sets(&sets, r, context, blank));

    json_auto_t *runs = json_array();
    json_auto_t *control_list = json_array();
    verification v = {
        {r, &sets, blank, r->settings, NULL, 0}, .run_list = runs, .control_list = control_list};
    RT_TRY(try_perturbations(&v));
    if (is_set_to(r->settings, "relax", "none"))
        try_controls(&v);

    r->found_difference = v.differing > 0;
    if (r->json)
        return print_json(json_pack("{sb ss sO sO}", "reproducible", !v.differing, "fingerprint",
                                    v.expected, "runs", runs, "controls", control_list));
    if (v.differing)
        printf("\nNOT reproducible: %zu of %zu runs differ from the first.", v.differing, v.runs);
    else
        printf("\nReproducible: all %zu runs gave one fingerprint.", v.runs);
    if (rt_model_depends_on_column_order(blank))
        fputs(" The columns kept their order, as the settings ask.", stdout);
    if (v.controls_run)
        printf(" %zu of %zu controls differed.", v.controls_differing, v.controls_run);
    putchar('\n');
    return RT_OK;
}

const command verify_command = {
    .name = "verify",
    .operands = "DATA... --label COL",
    .summary = "Retrain under every perturbation at hand, and compare the fingerprints",
    .details =
        "It trains about 30 times: with other threads, schedules, orders of rows and of columns, "
        "instruction sets, devices, evaluators and shards, and by resuming. Constraints move with "
        "their columns, and under --column-order given the columns stay. The exit status is 1 if "
        "any run differs. "
        "Then each control gives up one guarantee, to show that the comparison can fail; on "
        "some tables, a control happens not to. With --relax, that setting itself is checked.",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .takes = TAKES_FILES | TAKES_TRAINING | TAKES_EXECUTION | TAKES_JSON,
    .options = (const struct argp_option[]){VALID_OPTION, {0}},
    .run = verify};
