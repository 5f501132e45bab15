/* From the files that `sum` names to the calls of reprosum. */
#include "sum/sum.h"

#include <string.h>

_Static_assert((int)RS_ISA_AVX2 == RT_ISA_AVX2 && (int)RS_ISA_AVX512 == RT_ISA_AVX512 &&
                   (int)RS_ISA_NEON == RT_ISA_NEON && (int)RS_MAX_THREADS == RT_MAX_THREADS,
               "the context's choices are passed on as they are");

rs_options options_for(const problem *p, rs_method method)
{
    const request *r = p->request;
    const rt_execution *execution = rt_context_execution(p->context);
    rs_options options = r->sum.options;
    options.size = sizeof options;
    options.method = method;
    options.rounding = method == RS_EXACT ? options.rounding : RS_NEAREST;
    options.threads = rs_method_is_reproducible(method) ? execution->threads : r->execution.threads;
    options.isa = (rs_isa)execution->isa;
    options.widen = r->sum.type == RS_DOUBLE;
    options.parts = parts_are_terms(&r->sum) ? 1 : (int)p->parts;
    options.ddof = r->sum.has_ddof ? options.ddof : r->sum.operation == RS_COV;
    return options;
}

rt_status adopt_status(rs_status status, const problem *p)
{
    if (status == RS_OK)
        return RT_OK;
    return RT_FAIL(status == RS_ERROR_MEMORY ? RT_ERROR_MEMORY : RT_ERROR_ARGUMENT,
                   "cannot take the %s of %zu terms: %s%s", operation_name(&p->request->sum),
                   p->count, rs_status_text(status),
                   status == RS_ERROR_BITS ? " with --grid-bits" : "");
}

static bool is_index(const char *column)
{
    return !column[strspn(column, "0123456789,")];
}

/* A header that was only inferred may be a stray word, so not even --quiet hides it. */
static void report_terms(const problem *p, const rt_table *table)
{
    const request *r = p->request;
    const rt_column *column = rt_table_label(table);
    const bool is_named = column && column->name;
    const char *label = r->reading.label, *key = r->reading.group_by;
    const bool asked_by_name = (label && !is_index(label)) || (key && !is_index(key));
    if (is_named && r->quiet && r->reading.header == RT_HEADER_AUTO && !asked_by_name)
        rt_say(p->context, RT_WARNING, "%s: %s is read as a header; confirm with --header yes",
               rt_name_table(table).text, rt_quote(column->name).text);
    if (rt_table_labels(table) > 1)
        rt_say(p->context, RT_NOTE, "read %zu row%s", p->count, rt_plural(p->count));
    else
        rt_say(p->context, RT_NOTE, "read %zu term%s%s%s", p->count, rt_plural(p->count),
               is_named ? " from " : "", is_named ? rt_name_column(table, column).text : "");
}

static rt_status operate(double *results, const problem *p)
{
    const sum_request *s = &p->request->sum;
    const rs_options options = options_for(p, s->options.method);
#ifdef HAVE_MPI
    if (p->request->mpi)
        return operate_on_ranks(results, p, &options);
#endif
    if (rt_context_gpu(p->context))
        return operate_on_gpu(results, p, &options);
    return adopt_status(s->scans ? rs_scan(results, p->x, &options)
                                 : rs_reduce(results, s->operation, p->x, &p->y, &options),
                        p);
}

static rt_status sum_columns(problem p, const rt_table *table)
{
    const sum_request *s = &p.request->sum;
    if (s->scans || s->all_methods || s->has_claim)
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "--operation scan, --method all and --check take one --column");
    double *results = RT_NEW(&p.request->arena, double, rt_table_labels(table));
    RT_TRY(rt_arena_status(&p.request->arena));
    for (size_t c = 0; c < rt_table_labels(table); c++) {
        RT_SCOPED rt_arena scratch = {0};
        RT_TRY(take_terms(&p, &scratch, table, c, NULL));
        RT_TRY(operate(&results[c], &p));
    }
    return print_columns(&p, table, results);
}

rt_status run_sum(request *r, const rt_context *context)
{
    RT_TRY(check_sum_request(r));
    if (!r->reading.terms)
        r->reading.terms = RT_TERMS_COLUMN;
    OWNED(rt_table) table = NULL;
    RT_TRY(read_table(&table, r, context, r->operands, r->operand_count, r->reading));
    problem p = {.request = r, .context = context, .count = rt_table_rows(table), .parts = 1};
    RT_TRY(rt_all_reduce_size(context, &p.count, RT_SUM_INT64));
    report_terms(&p, table);
    if (r->reading.group_by)
        return sum_groups(&p, table);
    if (rt_table_labels(table) > 1)
        return sum_columns(p, table);

    RT_TRY(take_terms(&p, &r->arena, table, 0, NULL));
#ifdef HAVE_ORACLE
    if (r->sum.all_methods || r->sum.has_claim)
        return judge_sum(&p);
#endif
    double *results = RT_NEW(&r->arena, double, r->sum.scans ? p.x.count : 1);
    RT_TRY(rt_arena_status(&r->arena));
    RT_TRY(operate(results, &p));
    return r->sum.scans ? print_scan(&p, results) : print_result(&p, *results);
}
