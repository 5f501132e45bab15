/* Adding rows to the moments, and their accumulator. */
#include "reprosum/statistics/moments.h"

#include "reprosum/exact/adder.h"
#include "reprosum/math/environment.h"
#include "reprosum/statistics/fixed.h"

enum { X, Y, NEITHER, TOTALS = 5 };

/* Each total is of one variable, or of the products of two. */
static const struct {
    size_t member;
    int left, right;
} totals[TOTALS] = {{offsetof(rs_moments, x), X, NEITHER},
                    {offsetof(rs_moments, y), Y, NEITHER},
                    {offsetof(rs_moments, xx), X, X},
                    {offsetof(rs_moments, yy), Y, Y},
                    {offsetof(rs_moments, xy), X, Y}};

enum { OF_X = 1, OF_Y = 2, OF_XX = 4, OF_YY = 8, OF_XY = 16 };

/* One of the totals, or NULL if the job has no need of it. */
static rs_exact *needed(rs_moments *moments, const rs_job *job, size_t total)
{
    static const unsigned needs[RS_OPERATION_COUNT] = {[RS_SUM] = OF_X,
                                                       [RS_ABS_SUM] = OF_X,
                                                       [RS_MEAN] = OF_X,
                                                       [RS_NORM] = OF_XX,
                                                       [RS_DOT] = OF_XY,
                                                       [RS_VAR] = OF_X | OF_XX,
                                                       [RS_STD] = OF_X | OF_XX,
                                                       [RS_COV] = OF_X | OF_Y | OF_XY,
                                                       [RS_CORR] =
                                                           OF_X | OF_Y | OF_XX | OF_YY | OF_XY,
                                                       [RS_WEIGHTED_MEAN] = OF_Y | OF_XY};
    return needs[job->operation] >> total & 1 ? (rs_exact *)((char *)moments + totals[total].member)
                                              : NULL;
}

/* ---- A row at a time ---- */

void rs_change_moments(rs_moments *moments, const rs_job *job, size_t row, int sign)
{
    const int parts = job->options.parts;
    double values[2][RS_MAX_PARTS];
    for (int p = 0; p < parts; p++) {
        values[X][p] = rs_part_of_term(&job->x, parts, row, p);
        values[Y][p] = rs_part_of_term(&job->y, parts, row, p);
    }
    if (job->options.skip_nan && (isnan(values[X][0]) || isnan(values[Y][0])))
        return;
    for (int p = parts - 1; job->operation == RS_ABS_SUM && p >= 0; p--)
        values[X][p] = signbit(values[X][0]) ? -values[X][p] : values[X][p];

    static const double one[] = {1};
    for (size_t t = 0; t < TOTALS; t++) {
        rs_exact *total = needed(moments, job, t);
        if (!total)
            continue;
        const bool is_product = totals[t].right != NEITHER;
        const double *a = values[totals[t].left], *b = is_product ? values[totals[t].right] : one;
        const unsigned kinds = rs_kinds_of_product(a[0], b[0]);
        for (int p = 0; !(kinds & RS_SAW_NOT_FINITE) && p < parts; p++)
            for (int q = 0; q < (is_product ? parts : 1); q++)
                rs_deposit_product(total, sign * a[p], b[q]);
        total->terms += sign;
        for (int k = 0; k < RS_TERM_KINDS; k++)
            total->seen[k] += kinds >> k & 1 ? sign : 0;
    }
}

/* ---- A block at a time ---- */

enum { BLOCK = RS_PRODUCT_BLOCK };

/* Points at copies of the rows that have no NaN, and counts them. */
static size_t drop_nans(const double *values[2], double buffers[2][BLOCK], size_t count)
{
    const double *x = values[X], *y = values[Y];
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const double a = x[i], b = y[i];
        buffers[X][kept] = a;
        buffers[Y][kept] = b;
        kept += !isunordered(a, b);
    }
    values[X] = buffers[X];
    values[Y] = buffers[Y];
    return kept;
}

static size_t read_block(const double *values[2], double buffers[2][BLOCK], const rs_job *job,
                         rs_span block)
{
    values[X] = values[Y] = rs_read_elements(buffers[X], job, &job->x, block);
    if (rs_takes_pairs(job->operation))
        values[Y] = rs_read_elements(buffers[Y], job, &job->y, block);
    if (job->operation == RS_ABS_SUM) {
        job->kernels->take_magnitudes(buffers[X], values[X], block.count);
        values[X] = values[Y] = buffers[X];
    }
    return job->options.skip_nan ? drop_nans(values, buffers, block.count) : block.count;
}

static void add_blocks(rs_moments *moments, const rs_job *job, rs_span rest)
{
    const rs_type types[] = {job->x.type, job->y.type};
    rs_multiplier adders[TOTALS];
    for (size_t t = 0; t < TOTALS; t++) {
        const int bits =
            rs_significand_bits(types[totals[t].left]) +
            (totals[t].right == NEITHER ? 0 : rs_significand_bits(types[totals[t].right]));
        rs_multiplier_begin(&adders[t], needed(moments, job, t), job->kernels, bits);
    }
    while (rest.count) {
        _Alignas(64) double buffers[2][BLOCK];
        const double *values[2];
        const size_t count = read_block(values, buffers, job, rs_next_block(&rest, job, BLOCK));
        for (size_t t = 0; t < TOTALS; t++) {
            if (!needed(moments, job, t))
                continue;
            const double *a = values[totals[t].left];
            if (totals[t].right == NEITHER)
                rs_adder_take(&adders[t].highs, a, count);
            else
                rs_multiplier_take(&adders[t], a, values[totals[t].right], count);
        }
    }
    for (size_t t = 0; t < TOTALS; t++)
        rs_multiplier_end(&adders[t]);
}

/* ---- The summer ---- */

static void begin(void *state, const rs_job *job)
{
    (void)job;
    memset(state, 0, sizeof(rs_moments));
}

static void add(void *state, const rs_job *job, rs_span span)
{
    if (job->options.parts == 1)
        add_blocks(state, job, span);
    for (size_t i = 0; job->options.parts > 1 && i < span.count; i++)
        rs_change_moments(state, job, span.first + i, 1);
}

static void merge(void *state, const void *later, const rs_job *job)
{
    (void)job;
    rs_moments_merge(state, later);
}

static double result(const void *state, const rs_job *job)
{
    return rs_statistic_of(state, job);
}

const rs_summer rs_moments_summer = {sizeof(rs_moments), begin, add, merge, result,
                                     .few = rs_fixed_few};

rs_status rs_moments_add(rs_moments *moments, rs_array x, const rs_array *y,
                         const rs_options *options)
{
    rs_job job;
    RS_TRY(rs_job_for(&job, y ? RS_CORR : RS_VAR, &x, y, options));
    if (!moments)
        return RS_ERROR_ARGUMENT;
    if (moments->y.terms != (y ? moments->x.terms : 0))
        return RS_ERROR_MISMATCH;
    rs_accumulate(moments, &rs_moments_summer, &job);
    return RS_OK;
}

void rs_moments_merge(rs_moments *moments, const rs_moments *other)
{
    for (size_t t = 0; t < TOTALS; t++)
        rs_exact_merge((rs_exact *)((char *)moments + totals[t].member),
                       (const rs_exact *)((const char *)other + totals[t].member));
}

rs_status rs_moments_value(double *result, const rs_moments *moments, rs_operation operation,
                           const rs_options *options)
{
    const rs_array none = rs_doubles(NULL, 0);
    rs_job job;
    RS_TRY(rs_job_for(&job, operation, &none, &none, options));
    if (!result || !moments)
        return RS_ERROR_ARGUMENT;
    if (operation == RS_ABS_SUM || job.options.method != RS_EXACT)
        return RS_ERROR_UNSUPPORTED;
    if (rs_takes_pairs(operation) && moments->y.terms != moments->x.terms)
        return RS_ERROR_MISMATCH;
    RS_DEFAULT_ENVIRONMENT();
    *result = rs_statistic_of(moments, &job);
    return RS_OK;
}
