/* Judging a claimed result, or every method, against the oracle. */
#include "sum/sum.h"
#include "support/report.h"

#include <reprosum_oracle.h>
#include <stdlib.h>
#include <string.h>

DEFINE_RELEASE(rs_oracle)

static const char *yes_or_no(bool answer)
{
    return answer ? "yes" : "no";
}

/* What both reports start with. It is printed, or with --json returned. */
static json_t *describe_truth(const problem *p, const rs_oracle *oracle)
{
    const sum_request *s = &p->request->sum;
    const double exact = rs_oracle_value(oracle, s->type, s->options.rounding);
    const double condition = rs_oracle_condition(oracle);
    if (p->request->json)
        return json_pack("{ss sI so so}", "operation", operation_name(s), "count",
                         (json_int_t)p->count, "condition", json_double(condition), "exact",
                         json_result(p, exact));
    printf("count      %zu\n", p->count);
    if (s->operation <= RS_DOT)
        printf("condition  %.3g\n", condition);
    printf("exact      %s\n", spell_result(p, exact).text);
    return NULL;
}

static json_t *json_verdict(const problem *p, const char *method, double value, rs_verdict v)
{
    return json_pack("{ss so so so sb sb}", "method", method, "value", json_result(p, value),
                     "error_ulps", json_double(v.ulps), "bound_ulps", json_double(v.bound_ulps),
                     "correctly_rounded", v.correctly_rounded, "bound_held", v.bound_held);
}

/* ---- One claim ---- */

static rt_status check_claim(const problem *p, const rs_oracle *oracle)
{
    request *r = p->request;
    const rs_options options = options_for(p, r->sum.options.method);
    const char *method = rs_method_name(options.method);
    const double claim = rounded_to(r->sum.type, r->sum.claim);
    rs_verdict v;
    RT_TRY(adopt_status(rs_oracle_judge(&v, oracle, claim, &options), p));
    r->found_difference = !v.bound_held;

    json_t *report = describe_truth(p, oracle);
    if (r->json) {
        json_object_update_new(report, json_verdict(p, method, claim, v));
        return print_json(report);
    }
    printf("claim      %s\nerror      %.3g ulps%s\nbound      %.3g ulps, for the method %s\n"
           "held       %s\n",
           spell_result(p, claim).text, v.ulps, v.correctly_rounded ? ", correctly rounded" : "",
           v.bound_ulps, method, yes_or_no(v.bound_held));
    return RT_OK;
}

/* ---- Every method ---- */

enum { USUAL_SHUFFLES = 20, GRID_BOUNDS = 3, TRIALS = RS_METHOD_COUNT + GRID_BOUNDS - 1 };

static const int thread_counts[] = {1, 2, 3, 7};

typedef struct trial {
    char name[32];
    rs_options options;
    rs_status status; /* of its first failure */
    double *results;  /* the first is for the order and the threads given */
    size_t runs;
    rs_verdict verdict; /* on that first result, but `bound_held` is for all */
} trial;

typedef struct contest {
    rs_operation operation;
    const rs_oracle *oracle;
    trial trials[TRIALS];
} contest;

static void run_trial(trial *t, const contest *c, rs_array x, rs_array y, int threads)
{
    rs_options options = t->options;
    options.threads = threads;
    double *result = &t->results[t->runs];
    rs_verdict verdict = {0};
    if (t->status == RS_OK)
        t->status = rs_reduce(result, c->operation, x, &y, &options);
    if (t->status == RS_OK)
        t->status = rs_oracle_judge(&verdict, c->oracle, *result, &options);
    if (t->runs++ == 0)
        t->verdict = verdict;
    t->verdict.bound_held &= verdict.bound_held;
}

/* The audit serves only to shuffle, once for all methods: a control's bound depends on its threads,
 * so each result is judged here. */
static double run_trials(rs_array x, rs_array y, void *contest_)
{
    contest *c = contest_;
    for (trial *t = c->trials; t < c->trials + TRIALS; t++)
        for (size_t i = 0; i < COUNT_OF(thread_counts); i++)
            run_trial(t, c, x, y, thread_counts[i]);
    return 0;
}

static rt_status start_trials(contest *c, const problem *p, size_t runs)
{
    static const char *const bounds[GRID_BOUNDS] = {" (signs)", " (absolute)", " (largest)"};
    trial *t = c->trials;
    for (rs_method method = 0; method < RS_METHOD_COUNT; method++) {
        for (int bound = 0; bound < (method == RS_GRID ? GRID_BOUNDS : 1); bound++, t++) {
            snprintf(t->name, sizeof t->name, "%s%s", rs_method_name(method),
                     method == RS_GRID ? bounds[bound] : "");
            t->options = options_for(p, method);
            t->options.bound = (rs_grid_bound)bound;
            t->results = RT_NEW(&p->request->arena, double, runs);
            RT_TRY(rt_arena_status(&p->request->arena));
            run_trial(t, c, p->x, p->y, t->options.threads);
        }
    }
    return RT_OK;
}

static int by_bits(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(double));
}

/* Reorders the results. */
static size_t count_distinct(trial *t)
{
    qsort(t->results, t->runs, sizeof *t->results, by_bits);
    size_t count = 1;
    for (size_t i = 1; i < t->runs; i++)
        count += by_bits(&t->results[i - 1], &t->results[i]) != 0;
    return count;
}

static void report_trial(json_t *list, const problem *p, trial *t)
{
    request *r = p->request;
    if (t->status != RS_OK) {
        const char *reason = rs_status_text(t->status);
        if (r->json)
            json_array_append_new(list, json_pack("{ss ss}", "method", t->name, "skipped", reason));
        else
            printf("%-15s  not run: %s\n", t->name, reason);
        return;
    }
    const double value = t->results[0];
    const size_t distinct = count_distinct(t);
    const bool reproducible = rs_method_is_reproducible(t->options.method);
    const bool varied = reproducible && distinct > 1;
    r->found_difference |= varied || !t->verdict.bound_held;
    if (!r->json) {
        printf("%-15s  %-24s  %10.3g  %10.3g  %-4s  %7zu%s\n", t->name, spell_result(p, value).text,
               t->verdict.ulps, t->verdict.bound_ulps, t->verdict.bound_held ? "yes" : "NO",
               distinct, varied ? "  VARIED" : "");
        return;
    }
    json_t *entry = json_verdict(p, t->name, value, t->verdict);
    json_object_update_new(entry, json_pack("{sb sI}", "reproducible", reproducible,
                                            "distinct_results", (json_int_t)distinct));
    json_array_append_new(list, entry);
}

static rt_status compare_methods(const problem *p, const rs_oracle *oracle)
{
    const request *r = p->request;
    const size_t shuffles = r->sum.has_shuffles ? r->sum.shuffles : USUAL_SHUFFLES;
    contest c = {.operation = r->sum.operation, .oracle = oracle};
    RT_TRY(start_trials(&c, p, 1 + (shuffles + 1) * COUNT_OF(thread_counts)));
    rs_audit unused;
    RT_TRY(adopt_status(
        rs_oracle_audit(&unused, oracle, run_trials, &c, shuffles, 0, &c.trials->options), p));
    for (const trial *t = c.trials; t < c.trials + TRIALS; t++)
        if (t->status != RS_ERROR_BITS) /* only a grid that is too narrow may be left out */
            RT_TRY(adopt_status(t->status, p));

    json_t *report = describe_truth(p, oracle);
    json_auto_t *list = json_array();
    if (!r->json)
        printf("\n%-15s  %-24s  %10s  %10s  %-4s  %7s\n", "method", "value", "error", "bound",
               "held", "results");
    for (trial *t = c.trials; t < c.trials + TRIALS; t++)
        report_trial(list, p, t);
    if (r->json) {
        json_object_update_new(
            report, json_pack("{sI sO}", "shuffles", (json_int_t)shuffles, "methods", list));
        return print_json(report);
    }
    printf("\nErrors and bounds are in ulps. Results are the different ones from the order given\n"
           "and %zu shuffle%s, each on 1, 2, 3 and 7 threads.\n",
           shuffles, rt_plural(shuffles));
    return RT_OK;
}

rt_status judge_sum(const problem *p)
{
    const sum_request *s = &p->request->sum;
    OWNED(rs_oracle) oracle = NULL;
    const rs_options options = options_for(p, RS_EXACT);
    RT_TRY(adopt_status(rs_oracle_create_with(&oracle, s->operation, p->x, &p->y, &options), p));
    return s->has_claim ? check_claim(p, oracle) : compare_methods(p, oracle);
}
