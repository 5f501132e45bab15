/* `train`: a fit with its progress, checkpoints and record. */
#include "commands/audit.h"
#include "ranks/ranks.h"
#include "support/interrupt.h"
#include "support/progress.h"
#include "support/report.h"
#include "support/sets.h"

#include <math.h>
#include <string.h>

typedef struct training {
    request *request;
    table_list sets;
    rt_model *model;
    rt_trainer *trainer;
    rt_saver *saver; /* on rank 0 */
    audit audit;
    json_t *scores; /* by name, for the rounds that the model uses */
    json_t *traffic;
} training;

static void end_training(training *t)
{
    rt_saver_free(t->saver);
    rt_trainer_free(t->trainer);
#ifdef HAVE_ORACLE
    end_audit(&t->audit);
#endif
    rt_model_free(t->model);
    close_table_list(&t->sets);
    json_decref(t->scores);
    json_decref(t->traffic);
}

static rt_status open_model(training *t, const rt_context *context)
{
    const request *r = t->request;
    rt_read_options reading = r->reading;
    if (r->resume) {
        RT_TRY(rt_model_load_on_ranks(&t->model, context, r->resume));
        RT_TRY(rt_model_amend(t->model, r->settings));
        reading.schema = rt_model_schema(t->model);
        reading.resuming = true;
    }
    RT_TRY(open_table_list(&t->sets, r));
    RT_TRY(read_table(&t->sets.tables[0], r, context, r->operands, r->operand_count, reading));
    if (!r->resume)
        RT_TRY(rt_model_create(&t->model, context, t->sets.tables[0], r->settings));
    return read_validation_sets(&t->sets, r, context, t->model);
}

/* Validation scores go on the bar, or without one on a line of their own. */
static void report_round(const training *t, progress *bar)
{
    const size_t round = rt_model_rounds(t->model) - 1;
    char note[RT_MESSAGE_BYTES] = "";
    const rt_curve *curve = NULL;
    for (size_t c = 0; (curve = rt_model_curve(t->model, c)); c++)
        if (!isnan(curve->values[round]))
            snprintf(note + strlen(note), sizeof note - strlen(note), "%s%s %.6g",
                     *note ? "  " : "", curve->name, curve->values[round]);
    show_progress(bar, round + 1, note);
    if (*note && !bar->visible && !t->request->quiet)
        fprintf(stderr, "round %zu  %s\n", round, note);
}

static rt_status save_model(const training *t)
{
    return t->saver ? rt_saver_save(t->saver) : RT_OK;
}

/* Returns RT_OK only for a finished model, whose last round is not yet saved. */
static rt_status run_rounds(training *t, const rt_context *context)
{
    const request *r = t->request;
    const size_t planned = rt_model_planned_rounds(t->model);
    progress bar = start_progress(rt_model_rounds(t->model), planned, r->quiet);
    defer_interrupts();
    while (!rt_model_finished(t->model)) {
        RT_TRY(rt_trainer_step(t->trainer));
        report_round(t, &bar);
        const size_t done = rt_model_rounds(t->model);
        bool stop = was_interrupted();
        RT_TRY(rt_any(context, &stop));
        if (rt_model_finished(t->model))
            break;
        if (stop)
            RT_TRY(save_model(t));
        else if (t->saver && r->checkpoint_every && done % r->checkpoint_every == 0)
            RT_TRY(rt_saver_start(t->saver));
        if (stop)
            return RT_FAIL(RT_ERROR_ABORTED,
                           "interrupted; %s holds %zu of %zu rounds; to finish, repeat the command "
                           "with --resume and that file",
                           r->output, done, planned);
    }
    erase_progress();
    return RT_OK;
}

static rt_status measure(training *t)
{
    const char *metric = NULL;
    for (size_t set = 0; set < t->sets.count + rt_model_holds_out(t->model); set++) {
        for (size_t m = 0; (metric = rt_model_metric(t->model, m)); m++) {
            double value = 0;
            RT_TRY(rt_trainer_evaluate(&value, t->trainer, set, metric));
            char name[RT_SCORE_NAME_BYTES];
            rt_score_name(name, set, metric);
            json_object_set_new(t->scores, name, json_double(value));
        }
    }
    return RT_OK;
}

static rt_status print_result(const training *t, const rt_context *context)
{
    size_t rows = rt_table_rows(t->sets.tables[0]);
    RT_TRY(rt_all_reduce_size(context, &rows, RT_SUM_INT64));
    char fingerprint[RT_FINGERPRINT_BYTES];
    rt_model_fingerprint(fingerprint, t->model);
    json_t *result = t->request->json
                         ? json_pack("{sI sI sO so sO*}", "rows", (json_int_t)rows, "rounds",
                                     (json_int_t)rt_model_rounds(t->model), "metrics", t->scores,
                                     "curves", curves_json(t->model), "traffic", t->traffic)
                         : json_copy(t->scores);
#ifdef HAVE_ORACLE
    if (t->request->oracle)
        report_audit(result, t->request, &t->audit, t->model);
#endif
    add_stopping_json(result, t->model);
    json_object_set_new(result, "fingerprint", json_string(fingerprint));
    return t->request->json ? print_json(result) : print_members(result, 0);
}

/* A replay reads the data by the options alone, where a resumed run has a model to go by. */
static rt_status check_replayable(const training *t)
{
    const request *r = t->request;
    OWNED(rt_context) silent = NULL;
    OWNED(rt_table) table = NULL;
    OWNED(rt_model) blank = NULL;
    char ours[RT_FINGERPRINT_BYTES], theirs[RT_FINGERPRINT_BYTES];
    RT_TRY(create_silent_context(&silent, r));
    RT_TRY(rt_hash_rows(ours, silent, t->model, t->sets.tables[0]));
    if (read_table(&table, r, silent, r->operands, r->operand_count, r->reading) != RT_OK ||
        rt_model_create(&blank, silent, table, rt_model_settings(t->model)) != RT_OK ||
        rt_hash_rows(theirs, silent, blank, table) != RT_OK || strcmp(ours, theirs) != 0)
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "with --resume, --record needs files, and all of the first run's data "
                       "options again, such as --label and --ignore");
    return RT_OK;
}

static rt_status write_record(const training *t, const rt_context *context)
{
    request *r = t->request;
    OWNED(rt_record) record = NULL;
    rt_fit fit;
    RT_TRY(check_record_output(r)); /* now that the model's file exists */
    RT_TRY(describe_fit(&fit, r, 0, &t->sets));
    RT_TRY(rt_record_create(&record, context, t->model, &fit));
    return r->rank == 0 ? rt_record_save(record, r->record) : RT_OK;
}

static rt_status train(request *r, const rt_context *context)
{
    RT_TRY(check_model_output(r));
    RT_TRY(check_record_output(r));
    const size_t threads = (size_t)rt_context_execution(context)->threads;
    if (r->mpi)
        rt_say(context, RT_NOTE, "%zu rank%s; rank 0 has %zu thread%s", rank_count(context),
               rt_plural(rank_count(context)), threads, rt_plural(threads));

    __attribute__((cleanup(end_training))) training t = {.request = r, .scores = json_object()};
    RT_TRY(open_model(&t, context));
    if (r->record && r->resume)
        RT_TRY(check_replayable(&t));
    RT_TRY(start_trainer(&t.trainer, context, t.model, &t.sets));
#ifdef HAVE_ORACLE
    if (r->oracle)
        RT_TRY(start_audit(&t.audit, t.trainer, t.model));
#endif
    if (rt_model_stop(t.model))
        print_message(r, RT_WARNING, "the model had stopped early, so it gets no more rounds");
    if (r->rank == 0)
        RT_TRY(rt_saver_create(&t.saver, t.model, r->output));
    const rt_traffic setup = *rt_context_traffic(context);
    RT_TRY(run_rounds(&t, context));
    t.traffic = r->mpi ? traffic_json(context, &setup) : NULL;
    RT_TRY(save_model(&t));
    if (r->record)
        RT_TRY(write_record(&t, context));
    RT_TRY(measure(&t));
    return print_result(&t, context);
}

enum { KEY_CHECKPOINT_EVERY = KEY_FIRST_OWN, KEY_RESUME, KEY_RECORD, KEY_ORACLE };

static rt_status take(request *r, int key, const char *text)
{
    if (key == KEY_RESUME)
        return r->resume = text, RT_OK;
    if (key == KEY_RECORD)
        return r->record = text, RT_OK;
    if (key == KEY_ORACLE)
#ifdef HAVE_ORACLE
        return r->oracle = true, RT_OK;
#else
        return LACKS_ORACLE("--oracle");
#endif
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
    .takes = TAKES_FILES | TAKES_TRAINING | TAKES_EXECUTION | TAKES_JSON | TAKES_MPI,
    .options =
        (const option[]){
            OPTION("output", KEY_OUTPUT, "MODEL", "The file to write"),
            VALID_OPTION,
            OPTION("resume", KEY_RESUME, "MODEL",
                   "Continue this model, with its settings, until it has --rounds in all"),
            OPTION("checkpoint-every", KEY_CHECKPOINT_EVERY, "N",
                   "Rewrite the output after every N rounds, for --resume. Ctrl-C and SIGTERM "
                   "always save the finished rounds"),
            OPTION("record", KEY_RECORD, "FILE",
                   "Also write the settings, the data's hash, the machine and the fingerprint, for "
                   "`replay`"),
            OPTION("oracle", KEY_ORACLE, NULL,
                   "Check every histogram and split against exact arithmetic, about 100 times as "
                   "slowly"),
            {0}},
    .take = take,
    .run = train};
