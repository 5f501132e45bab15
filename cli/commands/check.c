/* `check`: whether some data made a model's rounds. */
#include "support/command.h"
#include "support/report.h"

#include <inttypes.h>
#include <sys/random.h> /* getentropy, on macOS */
#include <unistd.h>

static void print_draw(const rt_check *found, size_t rounds)
{
    printf("seed %" PRIu64 " drew the round%s", found->seed, rt_plural(found->round_count));
    for (size_t i = 0; i < found->round_count; i++)
        printf(" %zu", found->rounds[i]);
    printf("\nSuch a draw catches one altered round with a chance of %.3g%%, and %zu of the %zu "
           "with 95%%.\n",
           100.0 * (double)found->round_count / (double)rounds, found->rounds_caught, rounds);
}

static void print_verdict(const rt_check *found, size_t rounds)
{
    if (found->round_count < rounds)
        print_draw(found, rounds);
    if (found->holds)
        printf(found->round_count < rounds
                   ? "This data made each drawn round, %zu in all, given the rounds before it.\n"
                   : "This data made every round, %zu in all.\n",
               found->round_count);
    else if (found->in_tree)
        printf("This data did NOT make round %zu, output %zu, node %zu.\n", found->round,
               found->output, found->node);
    else
        puts("This data did NOT make the model's start.");
    if (!found->holds)
        printf("  the model has %s\n  the data gives %s\n", found->published, found->rebuilt);
}

static json_t *check_json(const rt_check *found, const char *fingerprint)
{
    json_t *rounds = json_array();
    for (size_t i = 0; i < found->round_count; i++)
        json_array_append_new(rounds, json_integer((json_int_t)found->rounds[i]));
    json_t *place = found->in_tree
                        ? json_pack("{sI sI sI}", "round", (json_int_t)found->round, "output",
                                    (json_int_t)found->output, "node", (json_int_t)found->node)
                        : NULL;
    return json_pack("{sb so sI sI so? ss? ss? ss}", "holds", found->holds, "rounds", rounds,
                     "seed", (json_int_t)found->seed, "rounds_caught",
                     (json_int_t)found->rounds_caught, "place", place, "published",
                     found->published, "rebuilt", found->rebuilt, "fingerprint", fingerprint);
}

static rt_status check(request *r, const rt_context *context)
{
    OWNED(rt_model) model = NULL;
    OWNED(rt_table) table = NULL;
    OWNED(rt_context) alone = NULL;
    OWNED(rt_check) found = NULL;
    uint32_t seed = 0;
    if (!r->has_seed && getentropy(&seed, sizeof seed) != 0)
        return RT_FAIL(RT_ERROR_UNAVAILABLE, "the system has no random numbers; give --seed");
    RT_TRY(read_model(&model, r, context));
    rt_execution own = *rt_context_execution(context); /* every rank reads all rows */
    own.collective = NULL;
    own.on_message = r->rank == 0 ? own.on_message : NULL;
    RT_TRY(rt_context_create(&alone, &own));
    rt_read_options reading = r->reading;
    reading.schema = rt_model_schema(model);
    reading.resuming = true;
    RT_TRY(rt_table_read(&table, alone, r->operands + 1, r->operand_count - 1, &reading));
    const rt_check_options options = {
        .size = sizeof options, .spot = r->spot, .seed = r->has_seed ? r->seed : seed};
    RT_TRY(rt_check_model(&found, context, model, table, &options));

    char fingerprint[RT_FINGERPRINT_BYTES];
    rt_model_fingerprint(fingerprint, model);
    r->found_difference = !found->holds;
    if (r->json)
        return print_json(check_json(found, fingerprint));
    print_verdict(found, rt_model_rounds(model));
    if (rt_model_used_rounds(model) < rt_model_rounds(model))
        printf(
            "Predictions and the fingerprint use only the first %zu. That choice is not checked.\n",
            rt_model_used_rounds(model));
    printf("fingerprint %s\n", fingerprint);
    return RT_OK;
}

enum { KEY_SPOT = KEY_FIRST_OWN, KEY_SEED };

static rt_status take(request *r, int key, const char *text)
{
    if (key == KEY_SPOT)
        return take_count(&r->spot, "spot", text, 1, INT32_MAX);
    return r->has_seed = true, take_count(&r->seed, "seed", text, 0, INT64_MAX);
}

const command check_command = {
    .name = "check",
    .operands = "MODEL DATA...",
    .summary = "Rebuild a model's rounds from its training rows, and compare them bit for bit",
    .details = "A round depends only on the rows and on the rounds before it, so each can be "
               "rebuilt alone. Under --mpi, every rank reads all of DATA and takes a share of the "
               "rounds. The exit status is 1 if the data did not make the model.",
    .least_operands = 2,
    .most_operands = SIZE_MAX,
    .takes = TAKES_FILES | TAKES_EXECUTION | TAKES_JSON | TAKES_MPI,
    .options =
        (const option[]){
            OPTION("spot", KEY_SPOT, "N", "Rebuild only N rounds, drawn at random, and the first"),
            OPTION("seed", KEY_SEED, "N", "Repeat an earlier draw (default: a new one)"),
            {0}},
    .take = take,
    .run = check};
