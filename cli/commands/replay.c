/* `replay`: prints what differs from a record. */
#include "support/report.h"
#include "support/sets.h"

/* In the order of rt_record_part. */
static const struct {
    const char *name, *verdict;
} parts[] = {{"machine", "another, which is to change nothing"},
             {"data", "DIFFER"},
             {"settings", "DIFFER"},
             {"result", "DIFFERS"}};

static void print_changes(const rt_replay *replay, rt_record_part part)
{
    bool differs = false;
    const rt_change *c = NULL;
    for (size_t i = 0; (c = rt_replay_change(replay, i)); i++)
        differs |= c->part == part;
    printf("%-9s %s\n", parts[part].name, differs ? parts[part].verdict : "same");
    for (size_t i = 0; (c = rt_replay_change(replay, i)); i++)
        if (c->part == part)
            printf("  %s: %s, now %s\n", rt_quote(c->name).text, c->recorded, c->now);
}

static json_t *changes_json(const rt_replay *replay, rt_record_part part)
{
    json_t *changes = json_object();
    const rt_change *c = NULL;
    for (size_t i = 0; (c = rt_replay_change(replay, i)); i++)
        if (c->part == part)
            json_object_set_new(changes, c->name,
                                json_pack("{so so}", "recorded",
                                          json_loads(c->recorded, JSON_DECODE_ANY, NULL), "now",
                                          json_loads(c->now, JSON_DECODE_ANY, NULL)));
    return changes;
}

static rt_status report(const request *r, const rt_replay *replay)
{
    char fingerprint[RT_FINGERPRINT_BYTES];
    rt_model_fingerprint(fingerprint, rt_replay_model(replay));
    if (r->json)
        return print_json(json_pack("{sb so so so so ss}", "same", rt_replay_holds(replay), "data",
                                    changes_json(replay, RT_RECORDED_DATA), "settings",
                                    changes_json(replay, RT_RECORDED_SETTINGS), "result",
                                    changes_json(replay, RT_RECORDED_RESULT), "machine",
                                    changes_json(replay, RT_RECORDED_MACHINE), "fingerprint",
                                    fingerprint));
    for (rt_record_part part = RT_RECORDED_MACHINE; part <= RT_RECORDED_RESULT; part++)
        print_changes(replay, part);
    printf("fingerprint %s\n", fingerprint);
    return RT_OK;
}

static rt_status replay(request *r, const rt_context *context)
{
    OWNED(rt_record) record = NULL;
    OWNED(rt_replay) done = NULL;
    rt_fit fit;
    if (r->output)
        RT_TRY(check_model_output(r));
    RT_TRY(rt_record_load(&record, r->operands[0]));
    RT_TRY(describe_fit(&fit, r, 1, NULL));
    RT_TRY(rt_record_replay(&done, context, record, &fit, r->settings));
    if (r->output && r->rank == 0)
        RT_TRY(rt_model_save(rt_replay_model(done), r->output));
    r->found_difference = !rt_replay_holds(done);
    return report(r, done);
}

const command replay_command = {
    .name = "replay",
    .operands = "RECORD [DATA...]",
    .summary = "Rerun what train --record wrote, and compare data, settings and result",
    .details = "The recorded files are looked for where they were, and then from the record's "
               "folder. DATA, "
               "--valid and any option take the place of what is recorded. The exit status is 1 if "
               "the data, the settings or the result differ.",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .takes = TAKES_FILES | TAKES_TRAINING | TAKES_EXECUTION | TAKES_JSON | TAKES_MPI,
    .options = (const option[]){OPTION("output", KEY_OUTPUT, "MODEL", "Also write the model"),
                                VALID_OPTION,
                                {0}},
    .run = replay};
