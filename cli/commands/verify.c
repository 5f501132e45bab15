/* `verify`: prints each trial as it ends, and the verdict. */
#include "support/new_process.h"
#include "support/report.h"
#include "support/sets.h"

#include <string.h>

static bool is_same(const rt_trial *t)
{
    return !strcmp(t->fingerprint, t->expected);
}

static void print_line(const char *indent, const char *name, const char *result,
                       const char *verdict)
{
    printf("%s%-*s %s%s%s\n", indent, 31 - (int)strlen(indent), name, result, *verdict ? " " : "",
           verdict);
    fflush(stdout);
}

typedef struct printing {
    request *request;
    size_t perturbations, controls; /* so far */
} printing;

static void print_trial(void *printing_, const rt_trial *t)
{
    printing *p = printing_;
    if (t->guarantee && !p->controls++)
        puts("\nControls. Each gives up one guarantee, so its two runs may differ:");
    const rt_phrase title = t->guarantee ? rt_phrase_of("--%s %s", t->setting, t->value)
                                         : rt_phrase_of("%s", t->perturbation);
    if (t->skipped) {
        print_line("", title.text, "not run:", t->skipped);
    } else if (t->guarantee) {
        print_line("", title.text, t->expected, "");
        print_line("  ", t->perturbation, t->fingerprint, is_same(t) ? "same" : "differs");
    } else {
        print_line("", title.text, t->fingerprint,
                   !p->perturbations++ ? ""
                   : is_same(t)        ? "same"
                                       : "DIFFERS");
    }
}

static void print_verdict(const rt_verification *v)
{
    size_t run[2] = {0}, differing[2] = {0}; /* of perturbations, and of controls */
    bool moved_columns = false;
    const rt_trial *t = NULL;
    for (size_t i = 0; (t = rt_verification_trial(v, i)); i++) {
        run[t->guarantee != NULL] += !t->skipped;
        differing[t->guarantee != NULL] += !t->skipped && !is_same(t);
        moved_columns |= !t->skipped && strstr(t->perturbation, "columns");
    }
    if (differing[0])
        printf("\nNOT reproducible: %zu of %zu runs differ from the first.", differing[0], run[0]);
    else
        printf("\nReproducible: all %zu runs gave one fingerprint.", run[0]);
    if (!moved_columns)
        fputs(" The columns kept their order, as the settings ask.", stdout);
    if (run[1])
        printf(" %zu of %zu controls differed.", differing[1], run[1]);
    putchar('\n');
}

static json_t *trial_json(const rt_trial *t)
{
    if (t->skipped)
        return json_pack("{ss ss}", t->guarantee ? "relax" : "name",
                         t->guarantee ? t->guarantee : t->perturbation, "skipped", t->skipped);
    return t->guarantee ? json_pack("{ss ss s[ss] sb}", "relax", t->guarantee, "perturbation",
                                    t->perturbation, "fingerprints", t->expected, t->fingerprint,
                                    "same", is_same(t))
                        : json_pack("{ss ss sb}", "name", t->perturbation, "fingerprint",
                                    t->fingerprint, "same", is_same(t));
}

static json_t *verification_json(const rt_verification *v)
{
    json_t *runs = json_array(), *controls = json_array();
    const rt_trial *t = NULL;
    for (size_t i = 0; (t = rt_verification_trial(v, i)); i++)
        json_array_append_new(t->guarantee ? controls : runs, trial_json(t));
    return json_pack("{sb ss so so}", "reproducible", rt_verification_holds(v), "fingerprint",
                     rt_verification_trial(v, 0)->fingerprint, "runs", runs, "controls", controls);
}

static rt_status train_elsewhere(void *printing_, char *fingerprint, const char *relax)
{
    return train_without_fma(fingerprint, ((const printing *)printing_)->request, relax);
}

static rt_status verify(request *r, const rt_context *context)
{
    OWNED(rt_verification) v = NULL;
    rt_fit fit;
    const rt_verify_options options = {sizeof options, &(printing){.request = r},
                                       r->json ? NULL : print_trial,
                                       can_hide_fma(r) ? train_elsewhere : NULL};
    RT_TRY(describe_fit(&fit, r, 0, NULL));
    RT_TRY(rt_verify(&v, context, &fit, r->settings, &options));
    r->found_difference = !rt_verification_holds(v);
    if (r->json)
        return print_json(verification_json(v));
    print_verdict(v);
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
    .options = (const option[]){VALID_OPTION, {0}},
    .run = verify};
