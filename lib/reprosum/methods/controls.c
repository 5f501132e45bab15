/* The ordinary methods, whose results depend on the order of the terms. */
#include "reprosum/job/job.h"

RS_INLINE void take_term(rs_method method, rs_type type, rs_control *c, double term)
{
    const double addend = method == RS_KAHAN ? rs_narrow(type, term - c->correction) : term;
    const double sum = rs_narrow(type, c->sum + addend);
    if (method == RS_KAHAN) {
        c->correction = rs_narrow(type, rs_narrow(type, sum - c->sum) - addend);
    } else if (method == RS_NEUMAIER) {
        const double error =
            fabs(c->sum) >= fabs(term) ? (c->sum - sum) + term : (term - sum) + c->sum;
        c->correction = rs_narrow(type, c->correction + error);
    }
    c->sum = sum;
}

RS_INLINE double value_of(rs_method method, rs_type type, const rs_control *c)
{
    const double sum = method == RS_NEUMAIER ? rs_narrow(type, c->sum + c->correction) : c->sum;
    return isnan(sum) ? rs_nan() : sum;
}

RS_INLINE void take_block(rs_type type, rs_method method, rs_control *state, double *sums,
                          const double *x, size_t count)
{
    rs_control c = *state;
    for (size_t i = 0; i < count; i++) {
        take_term(method, type, &c, x[i]);
        if (sums)
            sums[i] = value_of(method, type, &c);
    }
    *state = c;
}

/* With the method and type constant, each loop is the one that a user would write. */
#define TAKE_BLOCK(method)                                                                         \
    RS_WITH_TYPE(take_block, job->precision, method, state, out, x, block.count)

static void run_in_order(double *sums, void *state, const rs_job *job, rs_span span)
{
    RS_BUFFER(double, buffer, RS_BLOCK);
    for (rs_span rest = span; rest.count;) {
        const rs_span block = rs_next_block(&rest, job, RS_BLOCK);
        const double *x = rs_read_terms(buffer, job, block);
        double *out = sums ? sums + (block.first - span.first) : NULL;
        if (job->options.method == RS_KAHAN)
            TAKE_BLOCK(RS_KAHAN);
        else if (job->options.method == RS_NEUMAIER)
            TAKE_BLOCK(RS_NEUMAIER);
        else
            TAKE_BLOCK(RS_PLAIN);
    }
}

/* Adds neighbours, level by level, and passes an odd one up. */
__attribute__((noinline)) static double pair_block(const rs_job *job, rs_span span)
{
    RS_BUFFER(double, buffer, RS_BLOCK);
    RS_BUFFER(double, halves, RS_BLOCK / 2);
    const rs_type type = job->precision;
    const double *x = rs_read_terms(buffer, job, span);
    for (size_t count = span.count; count > 1; count -= count / 2) {
        double *next = x == halves ? buffer : halves;
        for (size_t i = 0; i < count / 2; i++)
            /* NOLINTNEXTLINE(clang-analyzer-core.*): it cannot relate `count` to `count / 2` */
            next[i] = rs_narrow(type, x[2 * i] + x[2 * i + 1]);
        if (count % 2)
            next[count / 2] = x[count - 1];
        x = next;
    }
    return x[0];
}

__attribute__((noinline)) static double vector_block(const rs_job *job, rs_span span)
{
    RS_BUFFER(double, buffer, RS_BLOCK);
    RS_BUFFER(float, narrow, RS_BLOCK);
    const double *x = rs_read_terms(buffer, job, span);
    if (job->precision == RS_DOUBLE)
        return job->kernels->add_doubles(x, span.count);
    for (size_t i = 0; i < span.count; i++)
        narrow[i] = (float)x[i];
    return rs_narrow(job->precision, job->kernels->add_floats(narrow, span.count));
}

/* The leaves are never inlined, which keeps their buffers out of the recursion's frames. */
static double add_as_tree(double (*leaf)(const rs_job *, rs_span), const rs_job *job, rs_span span)
{
    if (span.count <= RS_BLOCK)
        return leaf(job, span);
    const size_t left = (size_t)1 << (63 - __builtin_clzll(span.count - 1));
    return rs_narrow(job->precision,
                     add_as_tree(leaf, job, (rs_span){span.first, left}) +
                         add_as_tree(leaf, job, (rs_span){span.first + left, span.count - left}));
}

static double add_by_vectors(const rs_job *job, rs_span span)
{
    if (job->form != RS_VALUES || !rs_is_packed(&job->x) || job->x.type != job->precision ||
        rs_is_16_bits(job->precision))
        return add_as_tree(vector_block, job, span);
    if (job->precision == RS_FLOAT)
        return job->kernels->add_floats((const float *)job->x.data + span.first, span.count);
    return job->kernels->add_doubles((const double *)job->x.data + span.first, span.count);
}

static void begin(void *state, const rs_job *job)
{
    (void)job;
    *(rs_control *)state = (rs_control){.sum = -0.0}; /* the identity of addition */
}

/* A control's state is added to only once. */
static void add(void *state, const rs_job *job, rs_span span)
{
    rs_control *c = state;
    c->terms = span.count;
    if (span.count && job->options.method == RS_VECTOR)
        c->sum = add_by_vectors(job, span);
    else if (span.count && job->options.method == RS_PAIRWISE)
        c->sum = add_as_tree(pair_block, job, span);
    else
        run_in_order(NULL, c, job, span);
}

/* As an OpenMP reduction would. */
static void merge(void *state, const void *later_, const rs_job *job)
{
    rs_control *c = state;
    const rs_control *later = later_;
    const double sum = c->sum + value_of(job->options.method, job->precision, later);
    *c = (rs_control){rs_narrow(job->precision, sum), 0, c->terms + later->terms};
}

static double result(const void *state, const rs_job *job)
{
    const rs_control *c = state;
    const rs_type type = job->precision;
    double value = c->terms ? value_of(job->options.method, type, c) : 0;
    if (job->finish == RS_AVERAGE)
        value = rs_narrow(type, value / (double)c->terms);
    else if (job->finish == RS_ROOT)
        value = rs_narrow(type, ldexp(rs_narrow(type, rs_sqrt(value)), job->scaling));
    return isnan(value) ? rs_nan() : value;
}

const rs_summer rs_control_summer = {sizeof(rs_control),  begin, add, merge, result,
                                     .scan = run_in_order};
