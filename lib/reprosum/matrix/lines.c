/* Copying lines out of a matrix of any type and layout, and finding what the bounds need of them.
 */
#include "reprosum/math/environment.h"
#include "reprosum/matrix/product.h"

enum { GROUP = 16 }; /* lines that are copied together, to use whole cache lines of a column */

/* A panel of two leading parts has a dot product of at most 2^(26 + 27) steps. */
enum { ROW_BITS = 26, COLUMN_BITS = 27 };
_Static_assert(RS_PANEL <= 4096, "rounding adds at most 2^5 steps to the norm of a panel");

enum { FACTS = 8 };

size_t rs_line_room(const rs_product *p)
{
    return FACTS + (p->finisher ? 0 : rs_line_stride(p->rows.columns));
}

rs_lines rs_lines_in(double *room, size_t capacity, const rs_product *p)
{
    return (rs_lines){
        .capacity = capacity,
        .length = rs_padded_length(p->rows.columns),
        .stride = rs_line_stride(p->rows.columns),
        .values = room + FACTS * capacity,
        .shifters = room + 3 * capacity,
        .facts = {room, room + capacity, room + 2 * capacity, (bool *)(room + 4 * capacity)}};
}

rs_lines rs_some_lines(rs_lines l, rs_span some)
{
    const size_t skipped = some.first;
    l.first += skipped;
    l.count = some.count;
    l.values += skipped * l.stride;
    l.shifters += skipped;
    l.facts = (rs_line_facts){l.facts.norms + skipped, l.facts.rests + skipped,
                              l.facts.grains + skipped, l.facts.have_nan + skipped};
    return l;
}

/* A tile is read along the matrix's other axis, and turned where the cache has no conflicts. */
RS_INLINE void copy_tile(rs_type type, double *lines, size_t stride, const char *first, rs_matrix m)
{
    double tile[GROUP][GROUP];
    for (size_t p = 0; p < m.columns; p++) {
        const char *column = first + (ptrdiff_t)p * m.column_stride;
        const uintptr_t ahead = (uintptr_t)column + 2 * GROUP * (uintptr_t)m.column_stride;
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the address may be past the matrix */
        __builtin_prefetch((const void *)ahead, 0, 2);
        for (size_t i = 0; i < m.rows; i++)
            tile[p][i] = rs_load(type, column + (ptrdiff_t)i * m.row_stride);
    }
    for (size_t i = 0; i < m.rows; i++)
        for (size_t p = 0; p < m.columns; p++)
            lines[i * stride + p] = tile[p][i];
}

/* A whole tile of adjacent lines has constant bounds, and so vectorises. */
RS_INLINE void copy_across(rs_type type, double *lines, size_t stride, rs_matrix m)
{
    const ptrdiff_t size = (ptrdiff_t)rs_size_of(type);
    for (size_t p = 0; p < m.columns; p += GROUP) {
        const char *first = (const char *)m.data + (ptrdiff_t)p * m.column_stride;
        rs_matrix tile = m;
        tile.columns = rs_min(GROUP, m.columns - p);
        if (tile.rows == GROUP && tile.columns == GROUP && m.row_stride == size)
            copy_tile(type, lines + p, stride, first,
                      (rs_matrix){NULL, GROUP, GROUP, size, m.column_stride, type});
        else
            copy_tile(type, lines + p, stride, first, tile);
    }
}

static void copy_lines(double *lines, const rs_lines *l, const rs_product *p, rs_matrix m)
{
    if (m.column_stride != (ptrdiff_t)rs_size_of(m.type))
        RS_WITH_TYPE(copy_across, m.type, lines, l->stride, m);
    else
        for (size_t i = 0; i < m.rows; i++)
            p->sum_kernels->widen(lines + i * l->stride,
                                  (const char *)m.data + (ptrdiff_t)i * m.row_stride, m.type,
                                  m.columns);
    for (size_t i = 0; i < m.rows; i++)
        memset(lines + i * l->stride + m.columns, 0, (l->length - m.columns) * sizeof *lines);
}

/* From a computed sum of so many squares. */
static double norm_above(double squares, size_t count)
{
    return sqrt(squares) * (1 + (double)(count + 4) * 0x1p-52);
}

static double squares_of_rest(const rs_lines *l, const rs_matrix_kernels *kernels, size_t i)
{
    double squares = 0;
    for (size_t first = 0; first < l->length; first += RS_PANEL) {
        RS_BUFFER(double, leading, RS_PANEL);
        RS_BUFFER(double, rest, RS_PANEL);
        const size_t count = l->length - first < RS_PANEL ? l->length - first : RS_PANEL;
        kernels->slice(leading, rest, l->values + i * l->stride + first, count, l->shifters[i]);
        squares += kernels->magnitude(rest, rest, count);
    }
    return squares;
}

/* Within 2^±300 nothing overflows, and what underflows is far below the bounds' slack. */
static void describe_line(const rs_lines *l, const rs_matrix_kernels *kernels, size_t i, rs_cut cut)
{
    const size_t at = i * l->stride;
    double grain = INFINITY, squares = 0, fullest = 0, panels = 0;
    for (size_t first = 0; first < l->length; first += RS_PANEL, panels++) {
        const size_t count = l->length - first < RS_PANEL ? l->length - first : RS_PANEL;
        const double own = kernels->survey(&grain, l->values + at + first, count);
        squares += own;
        fullest = own > fullest ? own : fullest;
    }
    const bool in_range = squares <= 0x1p600 && (squares >= 0x1p-600 || isinf(grain));
    double norm = in_range ? norm_above(squares, l->length) : INFINITY;
    double rest = cut == RS_ALL_REST ? norm : 0;
    if (cut >= RS_ROW_SLICES) {
        const int bits = cut == RS_ROW_SLICES ? ROW_BITS : COLUMN_BITS;
        const int step = in_range && norm ? ilogb(sqrt(fullest) * (1 + 0x1p-20)) + 1 - bits : 0;
        l->shifters[i] = rs_shifter_for(step);
        /* The floor pays for the errors of adding the panels' exact sums. */
        if (!in_range)
            rest = INFINITY;
        else if (grain < rs_power_of_two(step))
            rest = norm_above(squares_of_rest(l, kernels, i), l->length) + norm * panels * 0x1p-50;
        norm += rest;
    }
    l->facts.norms[i] = norm;
    l->facts.rests[i] = rest;
    l->facts.grains[i] = grain;
    l->facts.have_nan[i] = isnan(squares);
}

static void load_group(const rs_lines *l, const rs_product *p, rs_matrix m, size_t first,
                       rs_cut cut)
{
    RS_DEFAULT_ENVIRONMENT();
    m.data = m.columns ? (const char *)m.data + (ptrdiff_t)(l->first + first) * m.row_stride : NULL;
    m.rows = l->count - first < GROUP ? l->count - first : GROUP;
    if (m.columns && !p->finisher)
        copy_lines(l->values + first * l->stride, l, p, m);
    for (size_t i = first; i < first + m.rows; i++)
        describe_line(l, p->kernels, i, cut);
}

void rs_lines_load(rs_lines *l, const rs_product *p, const rs_matrix *side, size_t first,
                   rs_cut cut, int threads)
{
    l->first = first;
    if (p->finisher)
        l->values = (double *)side->data + first * l->stride;
    l->count = side->rows - first < l->capacity ? side->rows - first : l->capacity;
    for (size_t i = 0; threads == 1 && i < l->count; i += GROUP)
        load_group(l, p, *side, i, cut);
    if (threads == 1)
        return;
#pragma omp parallel for schedule(dynamic, 2) num_threads(threads)
    for (size_t i = 0; i < l->count; i += GROUP)
        load_group(l, p, *side, i, cut);
}
