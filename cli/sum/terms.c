/* From a table's columns to the arrays that reprosum takes. */
#include "sum/sum.h"

#include <math.h>
#include <string.h>

enum { SAFE_MAGNITUDE = 65504 }; /* which every type holds */

/* Some rows of a column, in the order listed, or else all. */
typedef struct selection {
    const rt_table *table;
    const size_t *rows;
    size_t count;
} selection;

/* A cell as two doubles of one sign that add up to it, which then also holds of their magnitudes.
 */
static void split_cell(double parts[2], double remainder)
{
    const double cell = parts[0];
    parts[0] = remainder && (remainder < 0) != (cell < 0) ? nextafter(cell, 0) : cell;
    parts[1] = remainder ? cell - parts[0] + remainder : copysign(0, cell);
}

static rt_status narrow(rs_array *terms, rt_arena *arena, const problem *p, selection s,
                        const rt_column *column)
{
    const rs_type type = p->request->sum.type;
    const double *wide = terms->data;
    char *narrowed = rt_arena_array(arena, terms->count, rs_size_of(type));
    RT_TRY(rt_arena_status(arena));
    RT_TRY(adopt_status(rs_convert(narrowed, type, *terms), p));
    for (size_t i = 0; i < terms->count; i++)
        if (fabs(wide[i]) > SAFE_MAGNITUDE && isfinite(wide[i]) && isinf(rounded_to(type, wide[i])))
            return RT_FAIL(RT_ERROR_DATA, "%s: %s is beyond the range of %s; leave out %s",
                           rt_name_cell(s.table, column, s.rows ? s.rows[i] : i).text,
                           rt_spell_number(wide[i]).text, rs_type_name(type),
                           type == RS_FLOAT ? "--float or --type" : "--type");
    *terms = rs_array_of(type, narrowed, terms->count);
    return RT_OK;
}

static rt_status take_column(rs_array *terms, rt_arena *arena, const problem *p, selection s,
                             const rt_column *column)
{
    const rs_type type = p->request->sum.type;
    *terms = rs_array_of(type, NULL, 0);
    if (!column || !s.count)
        return RT_OK;
    const rs_type stored = column->type == RT_FLOAT32 ? RS_FLOAT : RS_DOUBLE;
    if (!s.rows && p->parts == 1 && (type == RS_DOUBLE || type == stored)) {
        *terms = (rs_array){column->cells, s.count, column->stride, stored};
        return RT_OK;
    }
    double *cells = RT_NEW(arena, double, s.count * p->parts);
    RT_TRY(rt_arena_status(arena));
    for (size_t i = 0; i < s.count; i++) {
        const size_t row = s.rows ? s.rows[i] : i;
        rt_column_read(cells + i * p->parts, column, row, 1);
        if (p->parts > 1)
            split_cell(cells + 2 * i, column->remainders ? column->remainders[row] : 0);
    }
    *terms = rs_doubles(cells, s.count * p->parts);
    return type == RS_DOUBLE ? RT_OK : narrow(terms, arena, p, s, column);
}

/* To a sum, parts are just more terms. Anything else needs the exact method, on a CPU. */
static rt_status count_parts(problem *p, const rt_table *table, const rt_column *column)
{
    const request *r = p->request;
    const sum_request *s = &r->sum;
    const rt_column *factors = rt_table_weight(table);
    bool has_long =
        s->type == RS_DOUBLE && (column->remainders || (factors && factors->remainders));
    RT_TRY(rt_any(p->context, &has_long));
    const bool can_split =
        parts_are_terms(s) || (s->options.method == RS_EXACT && !s->all_methods && !s->has_claim &&
                               !rt_context_gpu(p->context));
    if (has_long && !can_split && !r->reading.as_is)
        return RT_FAIL(RT_ERROR_DATA,
                       "%s has integers that float64 would round, and only --method exact takes "
                       "their %s, without a check or a GPU; give --as-is to round them",
                       rt_name_table(table).text, operation_name(s));
    p->parts = has_long && can_split ? 2 : 1;
    return RT_OK;
}

bool has_term(const rt_column *column, size_t row)
{
    double cell = 0;
    rt_column_read(&cell, column, row, 1);
    return !rt_is_missing_term(cell);
}

rt_status take_terms(problem *p, rt_arena *arena, const rt_table *table, size_t index,
                     const size_t *order)
{
    const rt_column *column = rt_table_label_at(table, index);
    selection s = {table, order, rt_table_rows(table)};
    if (p->request->reading.skip_missing && rt_table_labels(table) > 1) {
        size_t *rows = RT_NEW(arena, size_t, s.count), kept = 0;
        RT_TRY(rt_arena_status(arena));
        for (size_t i = 0; i < s.count; i++) {
            rows[kept] = order ? order[i] : i;
            kept += has_term(column, rows[kept]);
        }
        s = (selection){table, rows, kept};
    }
    RT_TRY(count_parts(p, table, column));
    RT_TRY(take_column(&p->x, arena, p, s, column));
    return take_column(&p->y, arena, p, s, rt_table_weight(table));
}

double rounded_to(rs_type type, double value)
{
    double narrowed = 0, wide = NAN;
    if (rs_convert(&narrowed, type, rs_doubles(&value, 1)) != RS_OK ||
        rs_convert(&wide, RS_DOUBLE, rs_array_of(type, &narrowed, 1)) != RS_OK)
        return NAN;
    return wide;
}
