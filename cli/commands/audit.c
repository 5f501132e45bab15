#include "commands/audit.h"

#include "support/report.h"

#include <math.h>
#include <reprotree/oracle.h>

rt_status start_audit(audit *a, rt_trainer *trainer, const rt_model *model)
{
    a->first_tree = rt_model_rounds(model) * rt_model_outputs(model);
    return rt_oracle_create(&a->oracle, trainer);
}

void end_audit(audit *a)
{
    rt_oracle_free(a->oracle);
}

static json_t *errors_json(rt_cell_errors e)
{
    return json_pack("{so so so}", "largest_error", json_double(e.largest), "bound",
                     json_double(e.bound), "worst_share_of_bound", json_double(e.worst_share));
}

static json_t *choice_json(rt_choice_of_split c)
{
    if (!c.splits)
        return json_null();
    return json_pack("{sI so sb so}", "feature", (json_int_t)c.feature, "threshold",
                     isnan(c.threshold) ? json_null() : json_double(c.threshold), "missing_left",
                     c.missing_left, "gain", json_double(c.gain));
}

static json_t *findings_json(const rt_findings *f, size_t first_tree)
{
    json_t *dissents = json_array();
    for (size_t i = 0; i < f->dissent_count; i++) {
        const rt_dissent *d = &f->dissents[i];
        json_array_append_new(dissents,
                              json_pack("{sI sI so so}", "tree",
                                        (json_int_t)first_tree + (json_int_t)d->tree, "node",
                                        (json_int_t)d->node, "chosen", choice_json(d->chosen),
                                        "exact", choice_json(d->exact)));
    }
    return json_pack("{sI sI so so sI sI so}", "histograms", (json_int_t)f->histograms, "cells",
                     (json_int_t)f->cells, "gradients", errors_json(f->gradients), "hessians",
                     errors_json(f->hessians), "terms", (json_int_t)f->terms, "zeroed_gradients",
                     (json_int_t)f->zeroed_gradients, "other_splits", dissents);
}

static void print_errors(const char *what, rt_cell_errors e)
{
    printf("oracle: the largest error in a cell's %s is %.3g", what, e.largest);
    if (e.largest > 0 && isfinite(e.bound))
        printf(", and its bound %.3g; the worst cell uses %.3g%% of its own", e.bound,
               100 * e.worst_share);
    puts(e.worst_share > 1 ? ": BROKEN" : "");
}

static void print_choice(const char *who, rt_choice_of_split c, const rt_model *model)
{
    const char *name = rt_model_feature_name(model, c.feature);
    printf("  %s ", who);
    if (!c.splits) {
        puts("no split");
        return;
    }
    if (name)
        fputs(rt_quote(name).text, stdout);
    else
        printf("f%zu", c.feature);
    if (!isnan(c.threshold))
        printf(" <= %s", rt_spell_number(c.threshold).text);
    printf(", missing %s, exact gain %s\n", c.missing_left ? "left" : "right",
           rt_spell_number(c.gain).text);
}

void report_audit(json_t *result, request *r, const audit *a, const rt_model *model)
{
    const rt_findings *f = rt_oracle_findings(a->oracle);
    r->found_difference = f->gradients.worst_share > 1 || f->hessians.worst_share > 1;
    if (r->json) {
        json_object_set_new(result, "oracle", findings_json(f, a->first_tree));
        return;
    }
    printf("oracle: checked %zu cells in %zu histograms\n", f->cells, f->histograms);
    print_errors("gradient", f->gradients);
    print_errors("hessian", f->hessians);
    printf("oracle: %zu of %zu gradients rounded to zero\n", f->zeroed_gradients, f->terms);
    printf("oracle: exact arithmetic chooses otherwise at %zu of %zu nodes\n", f->dissent_count,
           f->histograms);
    for (size_t i = 0; i < f->dissent_count; i++) {
        printf("tree %zu, node %zu\n", a->first_tree + f->dissents[i].tree, f->dissents[i].node);
        print_choice("chosen", f->dissents[i].chosen, model);
        print_choice("exact ", f->dissents[i].exact, model);
    }
}
