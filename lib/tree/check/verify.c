/* The perturbations and the controls that a verification tries, and those that it cannot. */
#include "runtime/collective/collective.h"
#include "runtime/device/device.h"
#include "runtime/loops.h"
#include "tree/check/perturb.h"
#include "tree/model/model.h"

#include <string.h>

#define NO_FMA "new process, libm without FMA"

static const rt_perturbation usual_perturbations[] = {
    {"repeat", .rows = RT_AS_READ},
    {"1 thread", .execution = {.threads = 1}},
    {"2 threads", .execution = {.threads = 2}},
    {"3 threads", .execution = {.threads = 3}},
    {"7 threads", .execution = {.threads = 7}},
    {"3 threads, static schedule", .execution = {.threads = 3, .schedule = RT_SCHEDULE_STATIC}},
    {"3 threads, guided schedule", .execution = {.threads = 3, .schedule = RT_SCHEDULE_GUIDED}},
    {"3 threads, OpenMP", .execution = {.threads = 3, .schedule = RT_SCHEDULE_OPENMP}},
    {"rows shuffled", .rows = RT_SHUFFLED},
    {"rows reversed", .rows = RT_REVERSED},
    {"rows sorted by label", .rows = RT_BY_LABEL},
    {"columns shuffled", .columns = RT_SHUFFLED},
    {"columns reversed", .columns = RT_REVERSED},
    {"device-wide evaluator", .execution = {.evaluator = RT_EVALUATOR_DEVICE_WIDE}},
    {"per-segment evaluator", .execution = {.evaluator = RT_EVALUATOR_PER_SEGMENT}},
    {"trees grown depth-first", .execution = {.histogram_bytes = 1}},
    {"2 shards", .shards = 2},
    {"3 shards, sorted by label", .shards = 3, .rows = RT_BY_LABEL},
    {"5 shards, shuffled", .shards = 5, .rows = RT_SHUFFLED},
    {"resumed halfway from a file", .resumed = true},
    {"caller rounds upwards", .rounding_up = true},
};

static const rt_perturbation on_each_device[] = {
    {"cpu", .on_cpu = true},
    {"cuda", .execution = {.device = RT_DEVICE_CUDA}},
    {"cuda, blocks of 32", .execution = {.device = RT_DEVICE_CUDA, .block_threads = 32}},
    {"cuda, blocks of 1024", .execution = {.device = RT_DEVICE_CUDA, .block_threads = 1024}},
};

static const rt_perturbation without_fma = {NO_FMA, .in_new_process = true};

/* Each guarantee, and a perturbation that tends to show its loss. */
typedef struct control {
    const char *guarantee;
    const char *setting, *value; /* that give it up */
    rt_perturbation exposure;
} control;

#define RELAX(guarantee) guarantee, "relax", guarantee

static const control controls[] = {
    {RELAX("sums"), {"rows shuffled", .rows = RT_SHUFFLED}},
    {RELAX("sums32"), {"rows shuffled", .rows = RT_SHUFFLED}},
    {RELAX("bins"), {"3 shards, sorted by label", .shards = 3, .rows = RT_BY_LABEL}},
    {RELAX("sampling"), {"rows shuffled", .rows = RT_SHUFFLED}},
    {RELAX("libm"), {NO_FMA, .in_new_process = true}},
    {"column-order", "column-order", "given", {"columns reversed", .columns = RT_REVERSED}},
};

struct rt_verification {
    rt_arena arena;
    rt_trial *trials;
    size_t count;
};

typedef struct job {
    rt_verification *verification;
    rt_verify_options options;
    rt_subject subject;
} job;

static rt_status note(const job *j, rt_trial trial)
{
    rt_verification *v = j->verification;
    trial.perturbation = rt_arena_string(&v->arena, trial.perturbation);
    trial.skipped = rt_arena_string(&v->arena, trial.skipped);
    RT_TRY(rt_arena_status(&v->arena));
    RT_TRY(RT_RESERVE(&v->arena, v->trials, v->count + 1));
    if (!trial.guarantee)
        memcpy(trial.expected, v->count ? v->trials->fingerprint : trial.fingerprint,
               sizeof trial.expected);
    v->trials[v->count++] = trial;
    if (j->options.on_trial)
        j->options.on_trial(j->options.user, &trial);
    return RT_OK;
}

static rt_status train(rt_fingerprint result, const job *j, rt_subject *s, const rt_perturbation *p,
                       const char *relax)
{
    return p->in_new_process ? j->options.train_without_fma(j->options.user, result, relax)
                             : rt_train_perturbed(result, s, p);
}

/* ---- Perturbations ---- */

/* Why the settings excuse the model from one, or nothing. */
static rt_phrase excuse_from(const rt_perturbation *p, const rt_model *model)
{
    if (p->shards && rt_model_depends_on_shards(model))
        return rt_phrase_of("a vote depends on the shards");
    if (p->columns != RT_AS_READ && rt_model_depends_on_column_order(model))
        return rt_phrase_of(
            "{column_order=given}, the default of {numerics=1}, depends on their order");
    return (rt_phrase){""};
}

static rt_status try_perturbation(job *j, const rt_perturbation *p)
{
    const rt_phrase excuse = excuse_from(p, j->subject.fit->model);
    rt_trial trial = {p->name, .skipped = *excuse.text ? excuse.text : NULL};
    const rt_status status =
        trial.skipped ? RT_OK : train(trial.fingerprint, j, &j->subject, p, NULL);
    /* A GPU that was not asked for may well be full. */
    if (status == RT_ERROR_MEMORY && p->execution.device && !rt_on_gpu(j->subject.context))
        trial.skipped = rt_error_message();
    else
        RT_TRY(status);
    return note(j, trial);
}

static rt_status try_perturbations(job *j)
{
    const rt_execution speaking = {.on_message = j->subject.context->execution.on_message};
    RT_TRY(try_perturbation(j, &(rt_perturbation){"as given", .execution = speaking}));
    for (size_t i = 0; i < RT_COUNT_OF(usual_perturbations); i++)
        RT_TRY(try_perturbation(j, &usual_perturbations[i]));
    for (rt_isa isa = RT_ISA_PORTABLE; isa < RT_ISA_COUNT; isa++) {
        const rt_phrase name = rt_phrase_of("%s kernels", rt_isa_name(isa));
        if (rt_isa_available(isa) && isa != RT_ISA_NEON) /* which are the portable ones */
            RT_TRY(try_perturbation(
                j, &(rt_perturbation){name.text, .execution.isa = isa, .on_cpu = true}));
    }
    const bool has_gpu = rt_find_gpu(&(rt_gpu){0}) == RT_OK;
    for (size_t i = 0; has_gpu && i < RT_COUNT_OF(on_each_device); i++)
        RT_TRY(try_perturbation(j, &on_each_device[i]));
    return j->options.train_without_fma ? try_perturbation(j, &without_fma) : RT_OK;
}

/* ---- Controls ---- */

/* Why one cannot show anything here, or nothing. */
static rt_phrase obstacle_to(const control *c, const job *j)
{
    const rt_model *model = j->subject.fit->model;
    const rt_objective_info *objective = rt_objective_of(model);
    if (!strcmp(c->guarantee, "sampling") && rt_row_share(&model->settings) == 1)
        return rt_phrase_of("no rows are sampled; set {subsample} below 1");
    if (c->exposure.in_new_process && objective->link == RT_LINK_IDENTITY && !objective->ranks)
        return rt_phrase_of("this objective calls neither exp nor log");
    if (c->exposure.in_new_process && !j->options.train_without_fma)
        return rt_phrase_of(
            "it needs the command line, regular files, and glibc on a processor with FMA");
    if (c->exposure.columns != RT_AS_READ && rt_model_depends_on_column_order(model))
        return rt_phrase_of("it is given up already");
    if (c->exposure.columns != RT_AS_READ && rt_model_features(model) == 1)
        return rt_phrase_of("there is only one feature");
    return (rt_phrase){""};
}

static rt_status train_pair(rt_trial *trial, const job *j, const control *c)
{
    RT_SCOPED rt_arena scratch = {0};
    rt_settings *settings = NULL;
    RT_TRY(rt_settings_create(&settings, j->subject.settings));
    RT_TRY(rt_arena_adopt(&scratch, settings, rt_release_settings));
    RT_TRY(rt_settings_set(settings, c->setting, c->value));
    rt_subject relaxed = j->subject;
    relaxed.settings = settings;
    RT_TRY(rt_train_perturbed(trial->expected, &relaxed, &(rt_perturbation){0}));
    return train(trial->fingerprint, j, &relaxed, &c->exposure,
                 c->exposure.in_new_process ? c->guarantee : NULL);
}

/* A control may fail where the real thing does not, as when floats overflow. */
static rt_status try_control(const job *j, const control *c)
{
    const rt_phrase obstacle = obstacle_to(c, j);
    rt_trial trial = {c->exposure.name, .guarantee = c->guarantee, .setting = c->setting,
                      .value = c->value};
    const rt_status status = *obstacle.text ? RT_OK : train_pair(&trial, j, c);
    if (status != RT_OK && rt_is_cancelled(j->subject.context))
        return status;
    trial.skipped = *obstacle.text ? obstacle.text : status != RT_OK ? rt_error_message() : NULL;
    return note(j, trial);
}

/* ---- The API ---- */

static rt_status verify(job *j, rt_open_fit *open, const rt_fit *given)
{
    const rt_context *context = j->subject.context, silent = rt_alone(context);
    rt_fit fit;
    if (rt_ranks(context) > 1)
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "a verification divides the rows itself; give it one rank");
    RT_TRY(rt_copy_sized(&fit, sizeof fit, given, "rt_fit"));
    RT_TRY(rt_fit_open(open, context, &silent, &fit, j->subject.settings));
    RT_TRY(try_perturbations(j));
    for (size_t i = 0; !open->model->settings.relax && i < RT_COUNT_OF(controls); i++)
        RT_TRY(try_control(j, &controls[i]));
    return RT_OK;
}

rt_status rt_verify(rt_verification **verification, const rt_context *context, const rt_fit *fit,
                    const rt_settings *settings, const rt_verify_options *options)
{
    rt_arena arena = {0};
    rt_open_fit open = {0};
    job j = {.subject = {context, &open, .settings = settings}};
    RT_TRY(rt_copy_sized(&j.options, sizeof j.options, options, "rt_verify_options"));
    j.verification = RT_NEW(&arena, rt_verification, 1);
    RT_TRY(rt_arena_status(&arena));
    j.verification->arena = arena;
    const rt_status status = verify(&j, &open, fit);
    rt_arena_release(&open.arena);
    if (status == RT_OK)
        *verification = j.verification;
    else
        rt_verification_free(j.verification);
    return status;
}

void rt_verification_free(rt_verification *verification)
{
    if (verification)
        rt_arena_release(&verification->arena);
}

const rt_trial *rt_verification_trial(const rt_verification *verification, size_t index)
{
    return index < verification->count ? &verification->trials[index] : NULL;
}

bool rt_verification_holds(const rt_verification *v)
{
    bool holds = true;
    for (const rt_trial *t = v->trials; t < v->trials + v->count; t++)
        holds &= t->guarantee || t->skipped || !strcmp(t->fingerprint, t->expected);
    return holds;
}
