/* An entry at a time, with as much precision as it needs. */
#include "reprosum/matrix/product.h"

enum {
    CACHED_BYTES = 1 << 18, /* of columns, which all of the rows then meet */
    RETRY_PERIOD = 32       /* neighbours need the same effort, but now and then less is tried */
};

/* The first is sized by the lines' norms, and the others by the terms' own magnitudes. Each level
 * adds about 50 - log2 k bits. */
static const struct {
    bool measures;
    int levels;
} efforts[] = {{false, 2}, {true, 2}, {true, 3}, {true, 4}};

enum { EFFORTS = sizeof efforts / sizeof *efforts };

typedef struct pair {
    const double *x, *y;
    rs_line row, column;
    size_t length, i, j;
} pair;

/* `size` is about the sum of the terms' magnitudes, or more. A level's shifter is 3 2^e, with 2^e
 * over twice the size that the level is given. It leaves at most half an ulp of each of 2 k terms,
 * which is the next level's size. The last level rounds, by at most (k/4 + 8) 2^-53 of its size. */
static rs_estimate estimate_dot(const rs_product *p, const pair *lines, double size, int levels)
{
    if (size == 0 && rs_cannot_round(0, lines->row.grain, lines->column.grain))
        return (rs_estimate){0, 0, 0};
    if (!(size >= 0x1p-800 && size <= 0x1p1000))
        return (rs_estimate){0, 0, INFINITY};
    const double k = (double)lines->length;
    double shifters[RS_MOST_LEVELS], sums[RS_MOST_LEVELS];
    for (int l = 0; l < levels - 1; l++) {
        const double power = 4 * rs_from_bits(rs_bits_of(size) & RS_INFINITY_BITS);
        shifters[l] = 3 * power;
        size = k * power * 0x1p-51;
    }
    p->kernels->dot(sums, lines->x, lines->y, lines->length, shifters, levels);

    rs_running total = {0};
    for (int l = 0; l < levels; l++)
        rs_advance(&total, sums[l]);
    rs_estimate estimate = {.error = 2 * total.lost};
    estimate.high = rs_two_sum(&estimate.low, total.high, total.low);
    if (!rs_cannot_round(size, lines->row.grain, lines->column.grain))
        estimate.error += (k / 4 + 8) * 0x1p-53 * size + 0x1p-1000; /* with any underflow */
    return estimate;
}

/* Terms that add up to 0 are all -0 if none is positive. */
static double signed_zero(const pair *lines, size_t terms)
{
    uint64_t signs = terms ? RS_SIGN_BIT : 0;
    for (size_t first = 0; signs && first < terms; first += RS_LINE_STEP)
        for (size_t t = first; t < first + RS_LINE_STEP && t < terms; t++)
            signs &= rs_bits_of(lines->x[t]) ^ rs_bits_of(lines->y[t]);
    return rs_from_bits(signs);
}

static double exactly(const rs_product *p, const pair *lines)
{
    if (p->finisher)
        return p->finisher->exactly(p->finisher, lines->i, lines->j);
    const size_t terms = p->rows.columns;
    double result = 0;
    const rs_status status =
        rs_dot(&result, rs_doubles(lines->x, terms), rs_doubles(lines->y, terms), &p->options);
    return status == RS_OK ? result : rs_nan(); /* the options were checked */
}

/* Starts at an effort, and leaves it at the one that sufficed. */
static double settle(const rs_product *p, const pair *lines, size_t *effort)
{
    if (lines->row.has_nan || lines->column.has_nan)
        return rs_nan();
    double measured = -1;
    for (; p->kernels->dot && p->options.rounding == RS_NEAREST && *effort < EFFORTS; ++*effort) {
        if (efforts[*effort].measures && measured < 0)
            measured = p->kernels->magnitude(lines->x, lines->y, lines->length);
        const double size =
            efforts[*effort].measures ? measured : lines->row.norm * lines->column.norm;
        rs_estimate e = estimate_dot(p, lines, size, efforts[*effort].levels);
        if (p->finisher)
            e = p->finisher->estimate(p->finisher, e, lines->i, lines->j);
        if (e.high == 0 && e.error == 0)
            return signed_zero(lines, p->rows.columns);
        const double result = rs_certified(p->type, e);
        if (!isnan(result))
            return result;
    }
    *effort -= *effort == EFFORTS;
    return exactly(p, lines);
}

/* The first doubt of a row from column j on, or `end`. */
static size_t next_doubt(const rs_block *b, size_t i, size_t j, size_t end)
{
    if (!b->doubts)
        return j;
    const bool *row = b->doubts + i * b->columns->count, *found = memchr(row + j, true, end - j);
    return found ? (size_t)(found - row) : end;
}

void rs_refine(const rs_product *p, const rs_block *b, rs_span rows)
{
    const rs_lines *r = b->rows, *c = b->columns;
    const size_t at_once = CACHED_BYTES / sizeof(double) / c->stride + 1;
    size_t effort = 0, settled = 0;
    for (size_t first = 0; first < c->count; first += at_once) {
        const size_t end = first + at_once < c->count ? first + at_once : c->count;
        for (size_t i = rows.first; i < rows.first + rows.count; i++) {
            for (size_t j = first; (j = next_doubt(b, i, j, end)) < end; j++) {
                if (p->finisher && c->first + j < r->first + i)
                    continue;
                const pair lines = {r->values + i * r->stride,
                                    c->values + j * c->stride,
                                    rs_line_at(r->facts, i),
                                    rs_line_at(c->facts, j),
                                    r->length,
                                    r->first + i,
                                    c->first + j};
                effort -= effort && ++settled % RETRY_PERIOD == 0;
                rs_store(p->type, rs_entry_at(p, lines.i, lines.j), settle(p, &lines, &effort));
            }
        }
    }
}
