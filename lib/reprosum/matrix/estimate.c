/* The BLAS's part. With each line as a leading part and a rest,
 *
 *     a · b = a₁ · b₁ + (a₁ · bᵣ + aᵣ · b).
 *
 * The first product is exact in any order. The others are 2^-20 or so as large, and so are their
 * errors. Without slices there is only a₁ · bᵣ, which is all of it. */
#include "reprosum/matrix/product.h"

/* Where one of those products goes. The first to come is written there, and others are added. */
typedef struct destination {
    double *sums;
    bool is_high, is_begun;
} destination;

/* One panel of some lines, or of one of their parts. */
typedef struct panel {
    const double *first;
    size_t stride;
} panel;

typedef struct parts {
    panel whole, leading, rest;
} parts;

static parts cut_panel(double *room, const rs_product *p, const rs_lines *lines, rs_span terms)
{
    const panel whole = {lines->values + terms.first, lines->stride};
    if (!rs_is_sliced(p))
        return (parts){whole, whole, whole};
    const size_t stride = rs_panel_stride(p);
    double *rest = room + lines->count * stride;
    for (size_t i = 0; i < lines->count; i++)
        p->kernels->slice(room + i * stride, rest + i * stride, whole.first + i * whole.stride,
                          terms.count, lines->shifters[i]);
    return (parts){whole, {room, stride}, {rest, stride}};
}

static rs_status add_product(destination *to, const rs_product *p, const rs_block *b, panel rows,
                             panel columns, size_t count)
{
    const size_t m = b->rows->count, n = b->columns->count;
    if (!p->blas->multiply(p->blas->user, to->is_begun ? b->terms : to->sums, rows.first,
                           columns.first, m, n, count, rows.stride, columns.stride))
        return RS_ERROR_BLAS;
    if (to->is_begun)
        p->kernels->accumulate(to->is_high ? b->highs : NULL, b->lows, b->terms, m * n);
    to->is_begun = true;
    return RS_OK;
}

/* Integers have none. */
static bool any_has_rest(const rs_lines *lines)
{
    for (size_t i = 0; i < lines->count; i++)
        if (lines->facts.rests[i] != 0)
            return true;
    return false;
}

static rs_status add_panels(const rs_product *p, const rs_block *b)
{
    const rs_lines *rows = b->rows, *columns = b->columns;
    const bool rows_have_rest = any_has_rest(rows), columns_have_rest = any_has_rest(columns);
    destination highs = {b->highs, true, false}, lows = {b->lows, false, false};
    if (!rows_have_rest && !columns_have_rest)
        memset(b->lows, 0, rows->count * columns->count * sizeof *b->lows);
    for (size_t at = 0; at < p->rows.columns; at += RS_PANEL) {
        const size_t count = p->rows.columns - at < RS_PANEL ? p->rows.columns - at : RS_PANEL;
        const parts x = cut_panel(b->slices, p, rows, (rs_span){at, count});
        const parts y =
            cut_panel(b->slices + (rs_is_sliced(p) ? 2 * rows->count * rs_panel_stride(p) : 0), p,
                      columns, (rs_span){at, count});
        if (columns_have_rest)
            RS_TRY(add_product(&lows, p, b, x.leading, y.rest, count));
        if (rows_have_rest)
            RS_TRY(add_product(&lows, p, b, x.rest, y.whole, count));
        if (rs_is_sliced(p))
            RS_TRY(add_product(&highs, p, b, x.leading, y.leading, count));
    }
    return RS_OK;
}

static void certify_finished(const rs_product *p, const rs_estimated_row *r, size_t i, size_t first)
{
    memset(r->doubts, false, r->count);
    for (size_t j = i > first ? i - first : 0; j < r->count; j++) {
        const rs_estimate dot = {r->highs ? r->highs[j] : 0, r->lows[j],
                                 rs_error_of_blas(r->growth, r->row, rs_line_at(r->columns, j))};
        const double result =
            rs_certified(p->type, p->finisher->estimate(p->finisher, dot, i, first + j));
        r->doubts[j] = isnan(result);
        rs_store(p->type, rs_entry_at(p, i, first + j), result);
    }
}

rs_status rs_estimate_block(const rs_product *p, const rs_block *b)
{
    RS_TRY(add_panels(p, b));
    /* The BLAS's additions in a panel, and three of ours for each. */
    const size_t k = p->rows.columns, n = b->columns->count;
    const size_t additions = (k < RS_PANEL ? k : RS_PANEL) + 3 * (k / RS_PANEL + 1);
    for (size_t i = 0; i < b->rows->count; i++) {
        const rs_estimated_row row = {rs_is_sliced(p) ? b->highs + i * n : NULL,
                                      b->lows + i * n,
                                      n,
                                      (double)(additions + 2) * 0x1p-52,
                                      rs_line_at(b->rows->facts, i),
                                      b->columns->facts,
                                      rs_entry_at(p, b->rows->first + i, b->columns->first),
                                      b->doubts + i * n};
        if (p->finisher)
            certify_finished(p, &row, b->rows->first + i, b->columns->first);
        else
            p->kernels->certify(&row, p->type);
    }
    return RS_OK;
}
