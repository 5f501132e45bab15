#include "command.h"
#include "interrupt.h"
#include "progress.h"
#include "report.h"
#include "table/number.h"

#include <string.h>

/* One metric on one set of rows. Set 0 is the training table. */
typedef struct score {
    char name[64];
    size_t set;
    const char *metric;
    double value;
} score;

typedef struct training {
    const request *request;
    rt_arena arena;
    rt_table *table, **valid;
    rt_model *model;
    rt_trainer *trainer;
    score *scores; /* those of the training table first */
    size_t score_count, metric_count;
    json_t *history; /* for --json: each validation score after each round */
} training;

static void end_training(training *t)
{
    rt_trainer_free(t->trainer);
    rt_model_free(t->model);
    rt_table_free(t->table);
    for (size_t i = 0; t->valid && i < t->request->valid_count; i++)
        rt_table_free(t->valid[i]);
    json_decref(t->history);
    rt_arena_release(&t->arena);
}

static rt_status open_model(training *t, const rt_context *context)
{
    const request *r = t->request;
    rt_read_options reading = r->reading;
    if (r->resume) {
        RT_TRY(rt_model_load(&t->model, r->resume));
        RT_TRY(rt_model_amend(t->model, r->settings));
        reading.schema = rt_model_schema(t->model);
        reading.resuming = true;
    }
    RT_TRY(rt_table_read(&t->table, context, r->operands, r->operand_count, &reading));
    if (!r->resume)
        RT_TRY(rt_model_create(&t->model, context, t->table, r->settings));

    const rt_read_options matching = {.size = sizeof matching,
                                      .header = reading.header,
                                      .delimiter = reading.delimiter,
                                      .schema = rt_model_schema(t->model)};
    t->valid = RT_NEW(&t->arena, rt_table *, r->valid_count);
    RT_TRY(rt_arena_status(&t->arena));
    for (size_t i = 0; i < r->valid_count; i++)
        RT_TRY(rt_table_read(&t->valid[i], context, &r->valid[i], 1, &matching));
    return RT_OK;
}

static rt_status list_scores(training *t)
{
    while (rt_model_metric(t->model, t->metric_count))
        t->metric_count++;
    t->score_count = (1 + t->request->valid_count) * t->metric_count;
    t->scores = RT_NEW(&t->arena, score, t->score_count);
    RT_TRY(rt_arena_status(&t->arena));
    for (size_t i = 0; i < t->score_count; i++) {
        score *s = &t->scores[i];
        s->set = i / t->metric_count;
        s->metric = rt_model_metric(t->model, i % t->metric_count);
        if (s->set < 2)
            snprintf(s->name, sizeof s->name, "%s-%s", s->set ? "valid" : "train", s->metric);
        else
            snprintf(s->name, sizeof s->name, "valid%zu-%s", s->set, s->metric);
    }
    return RT_OK;
}

static rt_status measure_from(training *t, size_t first)
{
    for (score *s = t->scores + first; s < t->scores + t->score_count; s++)
        RT_TRY(rt_trainer_metric(&s->value, t->trainer, s->set, s->metric));
    return RT_OK;
}

/* Validation scores go on the bar, or without one on a line of their own. */
static rt_status report_round(training *t, progress *bar)
{
    RT_TRY(measure_from(t, t->metric_count));
    char note[RT_MESSAGE_BYTES] = "";
    for (const score *s = t->scores + t->metric_count; s < t->scores + t->score_count; s++) {
        snprintf(note + strlen(note), sizeof note - strlen(note), "%s%s %.6g", *note ? "  " : "",
                 s->name, s->value);
        if (t->history && !json_object_get(t->history, s->name))
            json_object_set_new(t->history, s->name, json_array());
        json_array_append_new(json_object_get(t->history, s->name), json_double(s->value));
    }
    show_progress(bar, rt_model_rounds(t->model), note);
    if (*note && !bar->visible && !t->request->quiet)
        fprintf(stderr, "round %zu  %s\n", rt_model_rounds(t->model), note);
    return RT_OK;
}

/* Returns RT_OK only with all rounds trained; the last of them is not yet saved. */
static rt_status run_rounds(training *t)
{
    const request *r = t->request;
    const size_t planned = rt_model_planned_rounds(t->model);
    progress bar = start_progress(rt_model_rounds(t->model), planned, r->quiet);
    defer_interrupts();
    while (rt_model_rounds(t->model) < planned) {
        RT_TRY(rt_trainer_step(t->trainer));
        RT_TRY(report_round(t, &bar));
        const size_t done = rt_model_rounds(t->model);
        const bool stop = was_interrupted();
        if (done == planned)
            break;
        if (stop || (r->checkpoint_every && done % r->checkpoint_every == 0))
            RT_TRY(rt_model_save(t->model, r->output));
        if (stop)
            return RT_FAIL(RT_ERROR_ABORTED,
                           "interrupted; %s holds %zu of %zu rounds; to finish, repeat the command "
                           "with --resume and that file",
                           r->output, done, planned);
    }
    erase_progress();
    return RT_OK;
}

static rt_status print_result(const training *t)
{
    char fingerprint[RT_FINGERPRINT_BYTES];
    rt_model_fingerprint(fingerprint, t->model);
    if (!t->request->json) {
        for (const score *s = t->scores; s < t->scores + t->score_count; s++)
            printf("%s %s\n", s->name, rt_spell_number(s->value).text);
        printf("fingerprint %s\n", fingerprint);
        return RT_OK;
    }
    json_t *metrics = json_object();
    for (const score *s = t->scores; s < t->scores + t->score_count; s++)
        json_object_set_new(metrics, s->name, json_double(s->value));
    return print_json(json_pack("{sI sI so sO ss}", "rows", (json_int_t)rt_table_rows(t->table),
                                "rounds", (json_int_t)rt_model_rounds(t->model), "metrics", metrics,
                                "history", t->history, "fingerprint", fingerprint));
}

static rt_status train(request *r, const rt_context *context)
{
    RT_TRY(check_model_output(r));

    __attribute__((cleanup(end_training)))
    training t = {.request = r, .history = r->json ? json_object() : NULL};
    RT_TRY(open_model(&t, context));
    RT_TRY(list_scores(&t));
    RT_TRY(rt_trainer_create(&t.trainer, context, t.model, t.table));
    for (size_t i = 0; i < r->valid_count; i++)
        RT_TRY(rt_trainer_watch(t.trainer, t.valid[i]));

    RT_TRY(run_rounds(&t));
    RT_TRY(measure_from(&t, 0));
    RT_TRY(rt_model_save(t.model, r->output));
    return print_result(&t);
}

enum { KEY_CHECKPOINT_EVERY = KEY_FIRST_OWN };

static rt_status take(request *r, int key, const char *text)
{
    (void)key;
    return take_count(&r->checkpoint_every, "checkpoint-every", text, 1, UINT32_MAX);
}

const command train_command = {
    .name = "train",
    .operands = "DATA... --label COL -o MODEL",
    .summary = "Train a model, and print its metrics and its fingerprint",
    .details = "DATA is delimited text, LibSVM or .npy, and may be gzipped; - is standard input. "
               "Several files are one table. For example:\n\n"
               "  reprotree train houses.csv --label price --ignore id --rounds 200 -o model.json",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .takes = TAKES_FILES | TAKES_TRAINING | TAKES_EXECUTION | TAKES_JSON,
    .options =
        (const struct argp_option[]){
            OPTION("output", KEY_OUTPUT, "MODEL", "The file to write"),
            OPTION("valid", KEY_VALID, "DATA", "Rows to measure after each round; may be repeated"),
            OPTION("resume", KEY_RESUME, "MODEL",
                   "Continue this model, with its settings, until it has --rounds in all"),
            OPTION("checkpoint-every", KEY_CHECKPOINT_EVERY, "N",
                   "Rewrite the output after every N rounds, for --resume. Ctrl-C and SIGTERM "
                   "always save the finished rounds"),
            {0}},
    .take = take,
    .run = train};
