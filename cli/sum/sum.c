/* From the files that `sum` names to the calls of reprosum. */
#include "sum/sum.h"

#include <math.h>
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
    options.widen = !r->sum.floats;
    return options;
}

rs_status operate(double *results, operation op, rs_array x, rs_array y, const rs_options *options)
{
    switch (op) {
    case OPERATION_ABS_SUM:
        return rs_abs_sum(results, x, options);
    case OPERATION_MEAN:
        return rs_mean(results, x, options);
    case OPERATION_NORM:
        return rs_norm(results, x, options);
    case OPERATION_DOT:
        return rs_dot(results, x, y, options);
    case OPERATION_SCAN:
        return rs_scan(results, x, options);
    default:
        return rs_sum(results, x, options);
    }
}

rt_status adopt_status(rs_status status, const problem *p)
{
    if (status == RS_OK)
        return RT_OK;
    return RT_FAIL(status == RS_ERROR_MEMORY ? RT_ERROR_MEMORY : RT_ERROR_ARGUMENT,
                   "cannot take the %s of %zu terms: %s%s",
                   operation_name(p->request->sum.operation), p->count, rs_status_text(status),
                   status == RS_ERROR_BITS ? " with --grid-bits" : "");
}

/* ---- Terms ---- */

static rt_status take_terms(rs_array *terms, request *r, const rt_table *table,
                            const rt_column *column)
{
    const size_t rows = rt_table_rows(table);
    *terms = r->sum.floats ? rs_floats(NULL, 0) : rs_doubles(NULL, 0);
    if (!column || !rows)
        return RT_OK;
    const rs_type type = column->type == RT_FLOAT32 ? RS_FLOAT : RS_DOUBLE;
    *terms = (rs_array){column->cells, rows, column->stride, type};
    if (!r->sum.floats || type == RS_FLOAT)
        return RT_OK;

    float *floats = RT_NEW(&r->arena, float, rows);
    RT_TRY(rt_arena_status(&r->arena));
    for (size_t row = 0; row < rows; row++) {
        double term;
        rt_column_read(&term, column, row, 1);
        floats[row] = (float)term;
        if (isinf(floats[row]) && !isinf(term))
            return RT_FAIL(RT_ERROR_DATA,
                           "%s: %s is beyond the range of float32; leave out --float",
                           rt_name_cell(table, column, row).text, rt_spell_number(term).text);
    }
    *terms = rs_floats(floats, rows);
    return RT_OK;
}

/* A cell as two doubles of one sign that add up to it, which then also holds of their magnitudes.
 */
static void split_cell(double parts[2], const rt_column *column, size_t row)
{
    double cell;
    rt_column_read(&cell, column, row, 1);
    const double remainder = column->remainders ? column->remainders[row] : 0;
    parts[0] = remainder && (remainder < 0) != (cell < 0) ? nextafter(cell, 0) : cell;
    parts[1] = remainder ? cell - parts[0] + remainder : copysign(0, cell);
}

/* Gives each row several terms that make up its own exactly. For a mean they are doubled, as their
 * count is. */
static rt_status split_long_integers(problem *p, const rt_table *table)
{
    request *r = p->request;
    const bool is_dot = r->sum.operation == OPERATION_DOT;
    const rt_column *factors = rt_table_weight(table);
    bool is_needed =
        !r->sum.floats && (rt_table_label(table)->remainders || (factors && factors->remainders));
    RT_TRY(rt_any(p->context, &is_needed));
    if (is_needed && r->sum.operation == OPERATION_NORM && !r->reading.as_is)
        return RT_FAIL(RT_ERROR_DATA,
                       "%s has integers that float64 would round; give --as-is for the norm of the "
                       "rounded ones",
                       rt_name_table(table).text);
    if (!is_needed || r->sum.operation == OPERATION_NORM)
        return RT_OK;
    p->parts = is_dot ? 4 : 2;
    const size_t count = p->parts * rt_table_rows(table);
    double *x = RT_NEW(&r->arena, double, count),
           *y = RT_NEW(&r->arena, double, is_dot ? count : 0);
    RT_TRY(rt_arena_status(&r->arena));
    for (size_t i = 0; i < count; i++) {
        double a[2], b[2] = {1, 1};
        split_cell(a, rt_table_label(table), i / p->parts);
        if (is_dot)
            split_cell(b, rt_table_weight(table), i / p->parts);
        const bool is_idle =
            (i % 2 && !a[1]) || (i % p->parts > 1 && !b[1]); /* or it might meet infinity */
        x[i] =
            is_idle ? copysign(0, a[0]) : a[i % 2] * (r->sum.operation == OPERATION_MEAN ? 2 : 1);
        if (is_dot)
            y[i] = is_idle ? copysign(0, b[0]) : b[i % 4 / 2];
        if (isinf(x[i]) && !isinf(a[0]))
            return RT_FAIL(RT_ERROR_DATA, "%s is too large for a mean with long integers",
                           rt_name_cell(table, rt_table_label(table), i / 2).text);
    }
    p->x = rs_doubles(x, count);
    p->y = rs_doubles(y, is_dot ? count : 0);
    return RT_OK;
}

static bool is_index(const char *column)
{
    return !column[strspn(column, "0123456789")];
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
    rt_say(p->context, RT_NOTE, "read %zu term%s%s%s", p->count, rt_plural(p->count),
           is_named ? " from " : "", is_named ? rt_name_column(table, column).text : "");
}

/* ---- Groups ---- */

static size_t element_bytes(rs_array x)
{
    return x.type == RS_FLOAT ? sizeof(float) : sizeof(double);
}

rt_status pack_terms(rs_array *x, rt_arena *arena, const size_t *places)
{
    const size_t bytes = element_bytes(*x);
    char *packed = rt_arena_array(arena, x->count, bytes);
    RT_TRY(rt_arena_status(arena));
    for (size_t i = 0; i < x->count; i++)
        memcpy(packed + (places ? places[i] : i) * bytes,
               (const char *)x->data + (ptrdiff_t)i * x->stride, bytes);
    *x = (rs_array){packed, x->count, (ptrdiff_t)bytes, x->type};
    return RT_OK;
}

static rs_array slice(rs_array x, size_t first, size_t end)
{
    if (!x.count)
        return x;
    return (rs_array){(const char *)x.data + (ptrdiff_t)first * x.stride, end - first, x.stride,
                      x.type};
}

/* Each group gets the result that its rows would give alone, in their order. */
static rt_status operate_on_groups(double *results, const problem *p, const rt_groups *groups,
                                   const rs_options *options)
{
    RT_SCOPED rt_arena scratch = {0};
    size_t *ends = RT_NEW(&scratch, size_t, groups->count + 1);
    size_t *places = RT_NEW(&scratch, size_t, p->x.count);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t i = 0; i < p->x.count; i++)
        ends[groups->of_row[i / p->parts] + 1]++;
    for (size_t g = 0; g < groups->count; g++)
        ends[g + 1] += ends[g];
    for (size_t i = 0; i < p->x.count; i++)
        places[i] = ends[groups->of_row[i / p->parts]]++;

    rs_array x = p->x, y = p->y;
    RT_TRY(pack_terms(&x, &scratch, places));
    RT_TRY(pack_terms(&y, &scratch, places));
    for (size_t g = 0, first = 0; g < groups->count; first = ends[g++])
        RT_TRY(adopt_status(operate(&results[g], p->request->sum.operation,
                                    slice(x, first, ends[g]), slice(y, first, ends[g]), options),
                            p));
    return RT_OK;
}

static rt_status sum_groups(const problem *p, const rt_table *table, const rs_options *options)
{
    request *r = p->request;
    const rt_column *keys = rt_table_feature(table, 0);
    rt_groups groups = {0};
    if (p->x.count)
        RT_TRY(rt_groups_find(&groups, &r->arena, p->context, table, keys));
    double *results = RT_NEW(&r->arena, double, groups.count);
    RT_TRY(rt_arena_status(&r->arena));
    RT_TRY(operate_on_groups(results, p, &groups, options));
    return print_groups(p, keys && keys->name ? keys->name : "group", &groups, results);
}

/* ---- The command ---- */

static rt_status operate_wherever_asked(double *results, const problem *p,
                                        const rs_options *options)
{
#ifdef HAVE_MPI
    if (p->request->mpi)
        return operate_on_ranks(results, p, options);
#endif
    if (rt_context_gpu(p->context))
        return operate_on_gpu(results, p, options);
    return adopt_status(operate(results, p->request->sum.operation, p->x, p->y, options), p);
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
    RT_TRY(take_terms(&p.x, r, table, rt_table_label(table)));
    RT_TRY(take_terms(&p.y, r, table, rt_table_weight(table)));
    RT_TRY(split_long_integers(&p, table));
    report_terms(&p, table);

#ifdef HAVE_ORACLE
    if (r->sum.all_methods || r->sum.has_claim)
        return judge_sum(&p);
#endif
    const rs_options options = options_for(&p, r->sum.options.method);
    if (r->reading.group_by)
        return sum_groups(&p, table, &options);
    const bool scan = r->sum.operation == OPERATION_SCAN;
    double *results = RT_NEW(&r->arena, double, scan ? p.x.count : 1);
    RT_TRY(rt_arena_status(&r->arena));
    RT_TRY(operate_wherever_asked(results, &p, &options));
    return scan ? print_scan(&p, results) : print_result(&p, *results);
}
